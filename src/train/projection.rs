//! Growth by variable projection: the default fit's family for noisy or rough tables.

use rand::Rng;
use rand::seq::SliceRandom;

use crate::data::{Examples, distinct_rows};
use crate::network::{Network, mean_square};
use crate::numeric::{
    Cholesky, ForwardSelection, Gaussian, Generator, Lbfgs, Matrix, Norm, activations, dot, generator, unit_gradients,
};
use crate::progress::Deadline;

/// The priors, as factors on the squared distance of `s` from its start and of a centre from its row, and on
/// `TAIL · ln(1 + u²/TAIL)`. That heavy tail lets a unit ignore an input altogether.
const SHARED_PRIOR: f64 = 0.5;
const CENTRE_PRIOR: f64 = 0.5;
const OWN_PRIOR: f64 = 1.0;
const TAIL: f64 = 3.0;

/// The prior variance of a weight, on standardised targets.
const WEIGHT_VARIANCE: f64 = 0.15;

/// The determinant guards against overfitting few rows. On more than this it only doubles the cost.
const DETERMINANT_ROWS: usize = 2000;

/// Grows `f = b + β·x + Σⱼ wⱼ exp(−½ Σₖ e^{2(sₖ + uⱼₖ)} (xₖ − cⱼₖ)²)` on standardised examples.
///
/// New units are the best of a pool drawn where the error is large. L-BFGS then moves the shared log
/// factors `s`, each unit's own `u` and the centres to lower `(N/2) ln(RSS + λ‖θ‖²) + ½ ln det(HᵀH + λI)` plus
/// their priors. That is the marginal likelihood with `θ = (w, β, b)` integrated out; each evaluation solves for
/// θ, at O(Nh(h + d)). λ follows the last size's error, so the priors count for more where the noise is large.
pub struct ProjectedGrowth {
    examples: Examples,
    /// `[x, 1]`.
    affine: Matrix,
    /// The rows on which no unit has started yet.
    places: Vec<usize>,
    /// `s`, divided by `shared_step`; then `u` and `c` of each unit.
    point: Vec<f64>,
    /// Where each centre's prior lies.
    anchors: Vec<Vec<f64>>,
    /// A step in `s` moves every unit, so it is made smaller to keep the problem well scaled.
    shared_step: f64,
    ridge: f64,
    random: Generator,
}

/// The best weights for some units.
struct Projection {
    units: Vec<Gaussian>,
    design: Matrix,
    factor: Cholesky,
    weights: Matrix,
    /// Outputs minus targets.
    misses: Matrix,
}

impl ProjectedGrowth {
    pub fn new(examples: Examples, seed: u64) -> Self {
        let x = examples.x();
        Self {
            affine: x.clone().beside(&Matrix::from_column(&vec![1.0; x.rows()])),
            places: distinct_rows(x),
            point: vec![Self::first_log_factor(x); x.columns()],
            anchors: Vec::new(),
            shared_step: 1.0,
            ridge: mean_square(examples.y()).max(1e-9) / WEIGHT_VARIANCE,
            random: generator(seed, 7),
            examples,
        }
    }

    fn first_log_factor(x: &Matrix) -> f64 {
        -0.5 * (x.sum_of_squares() / x.rows() as f64).max(1.0).ln()
    }

    /// Trains a network of this family further, on other examples.
    pub fn retrain(network: &Network, examples: Examples, deadline: Deadline) -> Option<Network> {
        let mut growth = Self::new(examples, 0);
        let logs: Vec<Vec<f64>> =
            network.units.iter().map(|unit| unit.norm.entries().iter().map(|factor| factor.ln()).collect()).collect();
        if !logs.is_empty() {
            let mut own = Matrix::from_rows(&logs).ok()?;
            growth.point = own.centre_columns();
            for (index, unit) in network.units.iter().enumerate() {
                growth.point.extend(own.row(index).iter().chain(&unit.centre));
                growth.anchors.push(unit.centre.clone());
            }
        }
        growth.follow_the_noise(network.mse(&growth.examples));
        growth.train(deadline);
        growth.network()
    }

    /// Adds units up to `size` and trains them all; `None` when no unit can be added.
    pub fn grow_to(&mut self, size: usize, deadline: Deadline) -> Option<Network> {
        if size > self.anchors.len() {
            self.add_units(size - self.anchors.len())?;
            self.train(deadline);
        }
        self.network()
    }

    fn train(&mut self, deadline: Deadline) {
        let (inputs, step) = (self.examples.x().columns(), (self.anchors.len().max(1) as f64).powf(-0.5));
        self.point[..inputs].iter_mut().for_each(|shared| *shared *= self.shared_step / step);
        self.shared_step = step;
        let mut objective =
            |point: &[f64], gradient: &mut [f64]| self.objective(point, gradient).unwrap_or(f64::INFINITY);
        let mut search = Lbfgs::new(self.point.clone(), &mut objective);
        // Each size starts from the last, so a short search is enough; more rows can repay a longer one.
        search.run(&mut objective, (self.examples.rows() / 20).clamp(120, 300), 0.1, deadline);
        self.point = search.point;
    }

    fn follow_the_noise(&mut self, mse: f64) {
        // The floor keeps the normal equations well inside what Cholesky's method can solve.
        self.ridge = (mse / WEIGHT_VARIANCE).max(1e-12 * self.examples.rows() as f64);
    }

    fn network(&mut self) -> Option<Network> {
        self.follow_the_noise(mean_square(&self.project(&self.point)?.misses));
        let Projection { units, weights, .. } = self.project(&self.point)?;
        let (size, inputs) = (units.len(), self.examples.x().columns());
        let part = |rows: std::ops::Range<usize>| weights.select_rows(&rows.collect::<Vec<_>>());
        Some(Network {
            inputs,
            units,
            weights: part(0..size),
            linear: Some(part(size..size + inputs)),
            intercept: weights.row(size + inputs),
        })
    }

    fn unit(&self, shared: &[f64], own: &[f64], centre: &[f64]) -> Gaussian {
        let factors = shared.iter().zip(own).map(|(shared, own)| (shared * self.shared_step + own).exp()).collect();
        Gaussian { centre: centre.to_vec(), width: 1.0, norm: Norm::Diagonal(factors) }
    }

    fn project(&self, point: &[f64]) -> Option<Projection> {
        let (x, y) = (self.examples.x(), self.examples.y());
        let (shared, rest) = point.split_at(x.columns());
        let units: Vec<Gaussian> = rest
            .chunks(2 * x.columns())
            .map(|unit| self.unit(shared, &unit[..x.columns()], &unit[x.columns()..]))
            .collect();
        let design = activations(&units, x).beside(&self.affine);
        let factor = Cholesky::ridged(design.gram(), self.ridge)?;
        let weights = factor.solve(design.transposed_times(y));
        Some(Projection { misses: design.times(&weights).minus(y), units, design, factor, weights })
    }

    fn objective(&self, point: &[f64], gradient: &mut [f64]) -> Option<f64> {
        let Projection { units, design, weights, mut misses, factor } = self.project(point)?;
        let (x, inputs) = (self.examples.x(), self.examples.x().columns());
        let count = misses.values().len() as f64;
        let total = misses.sum_of_squares() + self.ridge * weights.sum_of_squares() + 1e-30;
        let mut value = 0.5 * count * total.ln();
        misses.values_mut().iter_mut().for_each(|miss| *miss *= count / total);
        // The weights are at their optimum, so their own change adds nothing to the gradient.
        let by_determinant = (x.rows() <= DETERMINANT_ROWS).then(|| {
            let (targets, mut inverse) = (misses.columns() as f64, factor.inverse());
            value += 0.5 * targets * factor.log_determinant();
            inverse.values_mut().iter_mut().for_each(|entry| *entry *= targets);
            design.times(&inverse)
        });
        let derivatives = unit_gradients(&units, x, &design, &weights, &misses, by_determinant.as_ref());
        let (by_shared, by_units) = gradient.split_at_mut(inputs);
        let first = Self::first_log_factor(x);
        for (slope, shared) in by_shared.iter_mut().zip(point) {
            let away = shared * self.shared_step - first;
            value += SHARED_PRIOR * away * away;
            *slope = 2.0 * SHARED_PRIOR * away * self.shared_step;
        }
        for (index, (slopes, own)) in
            by_units.chunks_mut(2 * inputs).zip(point[inputs..].chunks(2 * inputs)).enumerate()
        {
            let (unit, by) = (&units[index], &derivatives[index]);
            for input in 0..inputs {
                let (by_log_factor, moved) = (
                    by.norm.entries()[input] * unit.norm.entries()[input],
                    unit.centre[input] - self.anchors[index][input],
                );
                let u = own[input];
                value += OWN_PRIOR * TAIL * (u * u / TAIL).ln_1p() + CENTRE_PRIOR * moved * moved;
                by_shared[input] += by_log_factor * self.shared_step;
                slopes[input] = by_log_factor + 2.0 * OWN_PRIOR * u / (1.0 + u * u / TAIL);
                slopes[inputs + input] = by.centre[input] + 2.0 * CENTRE_PRIOR * moved;
            }
        }
        Some(value)
    }

    fn add_units(&mut self, count: usize) -> Option<()> {
        let Projection { design, factor, misses, .. } = self.project(&self.point)?;
        let (x, inputs) = (self.examples.x(), self.examples.x().columns());
        let error_at = |&row: &usize| dot(&misses.row(row), &misses.row(row)) + 1e-300;
        let rows: Vec<usize> = self
            .places
            .choose_multiple_weighted(&mut self.random, (3 * count).max(64), error_at)
            .ok()?
            .copied()
            .collect();
        let narrowing: Vec<f64> =
            rows.iter().map(|_| if self.random.r#gen() { std::f64::consts::LN_2 } else { 0.0 }).collect();
        let pool: Vec<Gaussian> = rows
            .iter()
            .zip(&narrowing)
            .map(|(&row, &own)| self.unit(&self.point[..inputs], &vec![own; inputs], &x.row(row)))
            .collect();

        // What the pool adds to the present columns, as a small least-squares problem of its own.
        let values = activations(&pool, x);
        let overlap = factor.forward(design.transposed_times(&values));
        let rest = Cholesky::ridged(values.gram().minus(&overlap.gram()), self.ridge)?;
        let mut selection = ForwardSelection::new(rest.upper(), &rest.forward(values.transposed_times(&misses)));
        let chosen: Vec<usize> = std::iter::from_fn(|| selection.step()).take(count).collect();
        for &index in &chosen {
            self.point.extend(vec![narrowing[index]; inputs].iter().chain(&pool[index].centre));
            self.anchors.push(pool[index].centre.clone());
        }
        self.places.retain(|&place| chosen.iter().all(|&index| rows[index] != place));
        (!chosen.is_empty()).then_some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut growth = ProjectedGrowth::new(crate::data::Builtin::Glass.examples().unwrap(), 0);
        growth.grow_to(2, Deadline::default()).unwrap();
        let point: Vec<f64> = growth.point.iter().map(|value| 0.9 * value + 0.05).collect();
        crate::numeric::assert_gradient(&point, &mut |point, gradient| growth.objective(point, gradient).unwrap());
    }
}
