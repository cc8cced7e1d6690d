//! The parts of a model's variance: exact where its units allow, and else from quasi-random rows.

use super::factors::{Factors, Measure};
use super::separable::Separable;
use super::tilted::Tilted;
use crate::numeric::{Matrix, dot, squared_distance};

const DRAWS: usize = 8192;

/// Pairs are sought among this many factors: those that interact most.
const PAIRED: usize = 6;

/// Variances, each with one entry per output.
pub(super) struct Variances {
    pub whole: Vec<f64>,
    /// For each factor: what it explains alone, and all that is left without it.
    pub first: Vec<Vec<f64>>,
    pub total: Vec<Vec<f64>>,
    /// What two factors explain together, beyond what they do alone.
    pub pairs: Vec<([usize; 2], Vec<f64>)>,
    pub is_exact: bool,
}

fn minus(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

impl Variances {
    pub fn of(factors: &Factors<'_>) -> Self {
        match Separable::of(factors, Measure::Even) {
            Some(separable) => Self::exact(&separable, factors.each.len()),
            None => Self::sampled(factors),
        }
    }

    fn exact(separable: &Separable<'_>, count: usize) -> Self {
        let explained = separable.explained();
        let whole = explained(&|_| true);
        let first: Vec<_> = (0..count).map(|factor| explained(&|other| other == factor)).collect();
        let total = (0..count).map(|factor| minus(&whole, &explained(&|other| other != factor))).collect();
        let pair =
            |[a, b]: [usize; 2]| minus(&minus(&explained(&|other| other == a || other == b), &first[a]), &first[b]);
        Self { whole, first: first.clone(), total, pairs: Vec::new(), is_exact: true }.with_pairs(pair)
    }

    /// Saltelli's estimate of the first order and Jansen's of the total, from two sets of rows and their crosses.
    fn sampled(factors: &Factors<'_>) -> Self {
        let [a, b] = [0, 1].map(|part| factors.draws(DRAWS, Measure::Even, part));
        let (at_a, mut at_b) = (factors.outputs(&a), factors.outputs(&b));
        at_b.centre_columns();
        let by_output = |sum: &dyn Fn(usize) -> f64| -> Vec<f64> {
            (0..at_a.columns()).map(|output| sum(output) / DRAWS as f64).collect()
        };
        let change = |crossed: &[usize]| factors.outputs(&factors.crossed(&a, &b, crossed)).minus(&at_a);
        let explained = |change: &Matrix| by_output(&|output| dot(at_b.column(output), change.column(output)));
        let mut centred = at_a.clone();
        centred.centre_columns();
        let mut whole = by_output(&|output| 0.5 * squared_distance(centred.column(output), at_b.column(output)));
        let single = |factor: usize| {
            let change = change(&[factor]);
            (explained(&change), by_output(&|output| 0.5 * dot(change.column(output), change.column(output))))
        };
        let (mut first, mut total): (Vec<_>, Vec<_>) = (0..factors.each.len()).map(single).unzip();
        let tilted: Vec<_> =
            (0..at_a.columns()).filter_map(|output| Tilted::of(factors, output, at_a.column(output))).collect();
        for own in &tilted {
            whole[own.output] = own.explained(|_| true);
            for factor in 0..factors.each.len() {
                first[factor][own.output] = own.explained(|other| other == factor);
                total[factor][own.output] = whole[own.output] - own.explained(|other| other != factor);
            }
        }
        let pair = |pair: [usize; 2]| {
            let mut both = explained(&change(&pair));
            tilted.iter().for_each(|own| both[own.output] = own.explained(|factor| pair.contains(&factor)));
            minus(&minus(&both, &first[pair[0]]), &first[pair[1]])
        };
        Self { whole, first: first.clone(), total, pairs: Vec::new(), is_exact: false }.with_pairs(pair)
    }

    fn with_pairs(self, pair: impl Fn([usize; 2]) -> Vec<f64>) -> Self {
        let interaction = |factor: usize| {
            let joint = minus(&self.total[factor], &self.first[factor]);
            joint.iter().zip(&self.whole).map(|(joint, whole)| joint / whole).fold(0.0, f64::max)
        };
        let mut paired: Vec<usize> = (0..self.first.len()).filter(|&factor| interaction(factor) > 5e-4).collect();
        paired.sort_by(|&a, &b| interaction(b).total_cmp(&interaction(a)));
        paired.truncate(PAIRED);
        paired.sort_unstable();
        let pairs = paired.iter().enumerate().flat_map(|(place, &a)| paired[place + 1..].iter().map(move |&b| [a, b]));
        Self { pairs: pairs.map(|factors| (factors, pair(factors))).collect(), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prelude::*;

    #[test]
    fn sampling_agrees_with_the_closed_form() {
        let samples = Builtin::Concrete.samples().unwrap().take(&(0..300).collect::<Vec<_>>()).unwrap();
        let model = AutoFit::new().method(Method::ThreeStep).max_units(6).fit(&samples).unwrap().best().unwrap();
        let factors = Factors::of(&model);
        let (exact, sampled) = (Variances::of(&factors), Variances::sampled(&factors));
        assert!(exact.is_exact && model.units() > 0);
        for (a, b) in [(&exact.first, &sampled.first), (&exact.total, &sampled.total)] {
            assert!(a.iter().zip(b).all(|(a, b)| (a[0] / exact.whole[0] - b[0] / sampled.whole[0]).abs() < 0.01));
        }
    }
}
