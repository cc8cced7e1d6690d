//! Which inputs a model's variation comes from.

use super::factors::{Factors, Measure};
use super::sobol::Variances;
use crate::data::Coding;
use crate::error::Result;
use crate::model::Model;
use crate::numeric::stats;
use crate::table::{Table, Values};
use crate::text::{list, percent};

/// Smaller shares are not told.
const LEAST_PAIR: f64 = 0.001;

/// Sobol indices: shares of a model's variance, as its inputs vary evenly and independently over their training ranges.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// For each output and input, the greatest total first.
    pub indices: Vec<Indices>,
    /// The strongest pairs of each output, the strongest first.
    pub pairs: Vec<Pair>,
    /// Whether they come from the units' closed form. Otherwise they are good to about 0.01.
    pub is_exact: bool,
    /// The picture of the first of the pairs.
    pub interaction: Option<Interaction>,
}

/// One input's shares of the variance of one output.
#[derive(Clone, Debug)]
pub struct Indices {
    /// The input's name.
    pub input: String,
    /// The share that it explains alone.
    pub first_order: f64,
    /// The share that it has any part in.
    pub total: f64,
    /// The target, or the class whose probability it is.
    pub output: String,
}

/// Two inputs that act together.
#[derive(Clone, Debug)]
pub struct Pair {
    /// Their names.
    pub inputs: [String; 2],
    /// The share that they explain together, beyond their first orders.
    pub second_order: f64,
    /// The target, or the class whose probability it is.
    pub output: String,
}

/// A mean output on a grid of two inputs.
#[derive(Clone, Debug)]
pub struct Interaction {
    /// The names of the two inputs, and their values: many of the first, and a few of the second.
    pub axes: [(String, Values); 2],
    /// What the means are of.
    pub output: String,
    /// For each value of the second input, the means along the first.
    pub means: Vec<Vec<f64>>,
}

impl Model {
    /// The Sobol indices of each input, and of the strongest pairs. For classes they are those of the probabilities.
    ///
    /// They describe the model. Where inputs were tied to each other in training, the ranges hold combinations that it never saw.
    ///
    /// ```
    /// # use rbfront::prelude::*;
    /// let x = Matrix::from_rows(&[vec![0.0, 0.0], vec![0.0, 1.0], vec![1.0, 0.0], vec![1.0, 1.0], vec![0.5, 0.5]])?;
    /// let model = AutoFit::new().fit(&Samples::from_matrix(&x, &[0.0, 1.0, 2.0, 3.0, 1.5])?)?.best()?;
    /// assert!((model.explain().indices[0].first_order - 0.8).abs() < 0.001);
    /// # Ok::<(), rbfront::Error>(())
    /// ```
    pub fn explain(&self) -> Explanation {
        let (factors, inputs) = (Factors::of(self), self.input_names());
        let variances = Variances::of(&factors);
        let (mut indices, mut pairs) = (Vec::new(), Vec::new());
        for (output, name) in self.explained_outputs() {
            let share =
                |parts: &[f64]| (1e4 * (parts[output] / variances.whole[output]).max(0.0)).round().min(1e4) / 1e4;
            let of_input =
                |input: &String| Indices { input: input.clone(), first_order: 0.0, total: 0.0, output: name.clone() };
            let mut own: Vec<Indices> = inputs.iter().map(of_input).collect();
            for (factor, (first, total)) in factors.each.iter().zip(variances.first.iter().zip(&variances.total)) {
                // Of two estimates of one share, that of the total is the better.
                (own[factor.input].first_order, own[factor.input].total) =
                    (share(first).min(share(total)), share(total));
            }
            own.sort_by(|a, b| b.total.total_cmp(&a.total));
            indices.extend(own);
            pairs.extend(variances.pairs.iter().map(|(pair, parts)| (share(parts), *pair, output, name.clone())));
        }
        pairs.retain(|pair| pair.0 >= LEAST_PAIR);
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let interaction = pairs.first().map(|&(_, pair, output, _)| interaction(&factors, pair, output));
        let named = |(second_order, pair, _, output): (f64, [usize; 2], usize, String)| Pair {
            inputs: pair.map(|factor| inputs[factors.each[factor].input].clone()),
            second_order,
            output,
        };
        Explanation {
            indices,
            pairs: pairs.into_iter().map(named).collect(),
            is_exact: variances.is_exact,
            interaction,
        }
    }

    /// The place and name of each output. Of two classes, the second says it all.
    pub(super) fn explained_outputs(&self) -> impl Iterator<Item = (usize, String)> {
        self.output_names().into_iter().enumerate().skip(usize::from(self.classes().is_some_and(|all| all.len() == 2)))
    }
}

fn interaction(factors: &Factors<'_>, mut pair: [usize; 2], output: usize) -> Interaction {
    pair.sort_by_key(|&factor| factors.coding(factor).span().is_none());
    let grid = |factor: usize, most: usize| match factors.coding(factor) {
        Coding::Category(coding) => {
            let shown = &coding.levels[..coding.levels.len().min(most.clamp(6, 12))];
            ((0..shown.len()).map(|level| level as f64).collect(), Values::Text(shown.to_vec()))
        }
        coding => {
            let domain = factors.model.coverage.inputs.iter().find(|domain| domain.input == factors.each[factor].input);
            let even = factors.values(factor, Measure::Even, (0..most).map(|step| step as f64 / (most - 1) as f64));
            let values = domain.map(|domain| domain.levels.clone()).filter(|levels| levels.len() > 1).unwrap_or(even);
            let shown =
                |&value: &f64| if matches!(coding, Coding::Date { .. }) { 1970.0 + value / 365.2425 } else { value };
            (values.clone(), Values::Numbers(values.iter().map(shown).collect()))
        }
    };
    let ((along, first), (across, second)) = (grid(pair[0], 40), grid(pair[1], 4));
    let mut x = factors.draws(128, Measure::Even, 0);
    let mut mean = |values: [f64; 2]| {
        pair.iter().zip(values).for_each(|(&factor, value)| factors.set(&mut x, factor, &[value; 128]));
        stats::mean(factors.outputs(&x).column(output))
    };
    let means = across.iter().map(|&b| along.iter().map(|&a| mean([a, b])).collect()).collect();
    let (model, name) = (factors.model, &factors.model.output_names()[output]);
    let [a, b] = pair.map(|factor| model.encoder.inputs[factors.each[factor].input].name.clone());
    let output = if model.classes().is_some() { format!("probability of {name}") } else { name.clone() };
    Interaction { axes: [(a, first), (b, second)], output, means }
}

impl Explanation {
    /// Whether more than one output is explained.
    pub(crate) fn has_several_outputs(&self) -> bool {
        self.indices.iter().any(|one| one.output != self.indices[0].output)
    }

    fn with_outputs<'a>(
        &self,
        mut columns: Vec<(String, Values)>,
        outputs: impl Iterator<Item = &'a String>,
    ) -> Result<Table> {
        columns.extend(self.has_several_outputs().then(|| ("output".into(), Values::Text(outputs.cloned().collect()))));
        Table::new(columns)
    }

    /// The columns `input`, `first_order` and `total`; and `output`, if there are several.
    pub fn table(&self) -> Result<Table> {
        let all = || self.indices.iter();
        let columns = vec![
            ("input".into(), Values::Text(all().map(|one| one.input.clone()).collect())),
            ("first_order".into(), Values::Numbers(all().map(|one| one.first_order).collect())),
            ("total".into(), Values::Numbers(all().map(|one| one.total).collect())),
        ];
        self.with_outputs(columns, all().map(|one| &one.output))
    }

    /// The columns `input`, `partner` and `second_order`; and `output`, if there are several.
    pub fn pairs_table(&self) -> Result<Table> {
        let names = |side: usize| Values::Text(self.pairs.iter().map(|pair| pair.inputs[side].clone()).collect());
        let shares = Values::Numbers(self.pairs.iter().map(|pair| pair.second_order).collect());
        let columns = vec![("input".into(), names(0)), ("partner".into(), names(1)), ("second_order".into(), shares)];
        self.with_outputs(columns, self.pairs.iter().map(|pair| &pair.output))
    }

    /// The three strongest pairs, in a sentence.
    pub fn summary(&self) -> String {
        let pair = |Pair { inputs: [a, b], second_order, output }: &Pair| {
            let of = if self.has_several_outputs() { format!(" of {output}") } else { String::new() };
            format!("{a} with {b} ({}{of})", percent(*second_order))
        };
        match list(self.pairs.iter().take(3).map(pair)) {
            pairs if pairs.is_empty() => format!("No pair of inputs adds {} of the variance.", percent(LEAST_PAIR)),
            pairs => format!("The pairs that add most to the variance: {pairs}."),
        }
    }
}
