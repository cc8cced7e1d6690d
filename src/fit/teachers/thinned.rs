//! A Gaussian regularization network, tuned by marginal likelihood and thinned: the teacher for smooth tables with little
//! noise, and small enough to ship.

use crate::data::Examples;
use crate::error::Result;
use crate::fit::teachers::least_squares::{Algorithm, Networks, sizes};
use crate::fit::validation::Limits;
use crate::methods::Thinning;
use crate::network::{Axes, Curve};
use crate::numeric::{Cholesky, Gaussian, Lbfgs, Matrix, activations, dot, sum};
use crate::progress::Deadline;

/// A smaller ridge would be lost in the rounding of the kernel matrix.
const LEAST_RIDGE: f64 = 1e-11;

const MOST_UNITS: usize = 512;

#[derive(Debug)]
pub struct ThinnedNetworks;

impl Algorithm for ThinnedNetworks {
    fn name(&self) -> &'static str {
        "thinned regularization network"
    }

    fn networks(&self, train: Examples, limits: Limits) -> Result<Networks> {
        let (widths, inputs) = (Widths::most_likely(&train, limits.deadline.share(0.6)), train.x().columns());
        let mut thinning =
            Thinning::new(1.0, widths.ridge / train.rows() as f64).max_units(limits.max_units.min(MOST_UNITS));
        thinning.max_rank = MOST_UNITS;
        let thinned =
            thinning.deadline(limits.deadline).train(&Examples::new(widths.stretch(train.x()), train.y().clone())?)?;
        let axes = Axes::of_curves(
            widths.factors.iter().enumerate().map(|(input, &factor)| Curve::straight(input, factor)).collect(),
        );
        Ok(Box::new(
            sizes(thinned.steps().len().max(1)).map(move |size| thinned.network(size)?.on_axes(axes.clone(), inputs)),
        ))
    }
}

/// The most likely settings for `y ~ Normal(0, s²(K + ridge · I))`, on standardised examples.
///
/// An evaluation costs O(N³), so the search starts on the first 150 rows and ends on the first 600.
struct Widths {
    /// One over each input's width.
    factors: Vec<f64>,
    ridge: f64,
}

impl Widths {
    fn most_likely(examples: &Examples, deadline: Deadline) -> Self {
        let inputs = examples.x().columns();
        let start = -0.5 * (inputs as f64).ln();
        let mut point = [vec![start; inputs], vec![-3.0]].concat();
        let mut rows_done = 0;
        for (rows, iterations) in [(150, 100), (300, 30), (600, 15)] {
            let rows = examples.rows().min(rows);
            if rows == std::mem::replace(&mut rows_done, rows) || deadline.has_passed() {
                break;
            }
            let sample = examples.select(&(0..rows).collect::<Vec<_>>());
            let mut objective = |point: &[f64], gradient: &mut [f64]| {
                negative_log_likelihood(&sample, start, point, gradient).unwrap_or(f64::INFINITY)
            };
            let mut search = Lbfgs::new(point, &mut objective);
            search.run(&mut objective, iterations, 0.1, deadline);
            point = search.point;
        }
        Self::at(&point)
    }

    fn at(point: &[f64]) -> Self {
        let inputs = point.len() - 1;
        Self {
            factors: point[..inputs].iter().map(|log| log.exp()).collect(),
            ridge: LEAST_RIDGE + (2.0 * point[inputs]).exp(),
        }
    }

    /// The inputs in which every unit is round, with width 1.
    fn stretch(&self, x: &Matrix) -> Matrix {
        Matrix::from_fn(x.rows(), x.columns(), |row, input| x[(row, input)] * self.factors[input])
    }
}

/// Minus the log likelihood with the best `s²` for each target, plus a weak prior that keeps widths finite.
fn negative_log_likelihood(sample: &Examples, start: f64, point: &[f64], gradient: &mut [f64]) -> Option<f64> {
    let (settings, y) = (Widths::at(point), sample.y());
    let (x, rows, targets) = (settings.stretch(sample.x()), sample.rows(), y.columns() as f64);
    let kernel = activations(&Gaussian::at_rows(&x, 1.0), &x);
    let factor = Cholesky::ridged(kernel.clone(), settings.ridge)?;
    let mut coefficients = factor.solve(y.clone());
    let mut value = 0.5 * targets * factor.log_determinant();
    for target in 0..y.columns() {
        let variance = dot(coefficients.column(target), y.column(target)) / rows as f64 + 1e-30;
        value += 0.5 * rows as f64 * variance.ln();
        coefficients.column_mut(target).iter_mut().for_each(|coefficient| *coefficient /= (targets * variance).sqrt());
    }
    // The derivative by any entry of the system is half of this, for each target.
    let mut slopes = factor.inverse().minus(&coefficients.times(&coefficients.transposed()));
    let trace: f64 = (0..rows).map(|row| slopes[(row, row)]).sum();
    slopes.values_mut().iter_mut().zip(kernel.values()).for_each(|(slope, entry)| *slope *= entry);
    // Over all pairs, ½ Σ slope (x − x′)² is Σ x² (the row's total) − xᵀ slopes x.
    (0..rows).for_each(|row| slopes[(row, row)] = 0.0);
    (0..rows).for_each(|row| slopes[(row, row)] = -sum(slopes.column(row)));
    let pulled = slopes.times(&x);
    for input in 0..x.columns() {
        let pull = (point[input] - start) / 3.0;
        value += 0.5 * pull * pull;
        gradient[input] = pull / 3.0 + targets * dot(x.column(input), pulled.column(input));
    }
    gradient[x.columns()] = targets * trace * (settings.ridge - LEAST_RIDGE);
    Some(value)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_gradient_matches_finite_differences() {
        let sample = crate::data::Builtin::Glass.examples().unwrap().select(&(60..90).collect::<Vec<_>>());
        let point: Vec<f64> = (0..10).map(|index| 0.8 - 0.3 * f64::from(index)).collect();
        let sample = crate::data::Examples::new(sample.x().clone(), sample.y().select_columns(&[0, 1])).unwrap();
        crate::numeric::assert_gradient(&point, &mut |point, gradient| {
            super::negative_log_likelihood(&sample, -1.0, point, gradient).unwrap()
        });
    }
}
