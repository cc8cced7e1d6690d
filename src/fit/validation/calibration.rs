//! The gain and offsets that make outputs right on average on held-out rows.

use crate::fit::problem::{Judge, Loss};
use crate::numeric::{Lbfgs, Matrix, dot, stats, sum};
use crate::progress::Deadline;

/// `gain · output + offset`.
#[derive(Clone, Debug)]
pub struct Calibration {
    pub gain: f64,
    pub offsets: Vec<f64>,
}

impl Calibration {
    /// A logarithm gets the offset that turns a typical value into the mean, as in Duan's smearing. Classes get
    /// Platt's scaling, which turns any scores into logits. Other numbers stay as they are.
    pub fn of(loss: &Loss, outputs: &Matrix, judge: &Judge) -> Self {
        let all_weights = judge.row_weights();
        let rows: Vec<usize> = (0..all_weights.len()).filter(|&row| all_weights[row] > 0.0).collect();
        let weights = &rows.iter().map(|&row| all_weights[row]).collect::<Vec<_>>();
        let (outputs, truth) = (&outputs.select_rows(&rows), &judge.truth.select_rows(&rows));
        if loss.has_classes() {
            return Self::of_classes(loss, outputs, truth, weights);
        }
        let offset = |output: usize| {
            let factor = loss.logarithm(output)?;
            let ratio = |(truth, output): (&f64, &f64)| truth * (-factor * output).exp();
            let ratios: Vec<f64> = truth.column(output).iter().zip(outputs.column(output)).map(ratio).collect();
            let mean = dot(&ratios, weights) / sum(weights);
            // What a few rows show only by luck is left out.
            let share = 1.0 - 2.0 * (stats::standard_error(&ratios) / (mean * mean.ln())).powi(2);
            Some(share.max(0.0) * mean.ln() / factor).filter(|offset| offset.is_finite())
        };
        Self { gain: 1.0, offsets: (0..truth.columns()).map(|output| offset(output).unwrap_or(0.0)).collect() }
    }

    fn of_classes(loss: &Loss, outputs: &Matrix, truth: &Matrix, weights: &[f64]) -> Self {
        // Smoothing the labels by half a row keeps the gain finite when no held-out row is wrong.
        let (smoothing, classes) = (0.5 / (truth.rows() + 1) as f64, truth.columns().max(2) as f64);
        let truth = truth.clone().mapped(|share| (1.0 - smoothing) * share + smoothing / classes);
        let at = |point: &[f64]| Self { gain: point[0].exp(), offsets: vec![point[1]; truth.columns()] };
        let mut objective = |point: &[f64], gradient: &mut [f64]| {
            let (value, slopes) = loss.total(at(point).apply(outputs.clone()), &truth, weights);
            gradient[0] = point[0].exp() * dot(slopes.values(), outputs.values()) + 0.2 * point[0];
            gradient[1] = if truth.columns() == 1 { sum(slopes.values()) } else { 0.0 } + 0.02 * point[1];
            value + 0.1 * point[0].powi(2) + 0.01 * point[1].powi(2)
        };
        let mut search = Lbfgs::new(vec![0.0; 2], &mut objective);
        search.run(&mut objective, 20, 0.01, Deadline::default());
        at(&search.point)
    }

    pub fn apply(&self, outputs: Matrix) -> Matrix {
        Matrix::from_fn(outputs.rows(), outputs.columns(), |row, output| {
            self.gain * outputs[(row, output)] + self.offsets[output]
        })
    }
}
