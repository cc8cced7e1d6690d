//! Proves how near an answer is to the optimum, without trusting the solver that found it.
//!
//! For any vector θ, `½‖r − θ‖² + t‖Hᵀθ‖∞ − θᵀHw` is at least the excess of `½‖r‖²`, where
//! `r = y − Hw`, over its least value under `‖w‖₁ ≤ t`.

use std::ops::Range;

use crate::numeric::householder::compress;
use crate::numeric::{Cholesky, Matrix, axpy, dot, squared_distance};

/// Rounding moves an entry of a Gram matrix by at most about this share of its columns' lengths.
const GRAM_ROUNDING: f64 = 8.0 * f64::EPSILON;

/// This share of its diagonal is added to a Gram matrix, so that nearly dependent columns still have a factor.
const GRAM_SHIFT: f64 = 100.0 * f64::EPSILON;

/// The rows that join a Gram matrix at a time, so that they stay in the cache.
const BLOCK: usize = 256;

/// The triangular factor of `[H | y]`, on which errors and correlations equal those of the data.
#[derive(Clone, Debug)]
pub struct System {
    pub triangle: Matrix,
    /// The means that were taken off the columns; zeros without an intercept.
    pub means: Vec<f64>,
    /// The columns' lengths, if the factor is that of their Gram matrix.
    lengths: Option<Vec<f64>>,
}

/// The problem, whose H need never be held whole.
pub struct Regression<'a> {
    /// Gives a stretch of the rows of `[H | y]`.
    pub block: &'a dyn Fn(Range<usize>) -> Matrix,
    pub rows: usize,
    pub units: usize,
    pub intercept: bool,
}

impl Regression<'_> {
    /// Some rows about their own means, and those.
    fn centred(&self, rows: Range<usize>) -> (Matrix, Vec<f64>) {
        let mut block = (self.block)(rows);
        let means = if self.intercept { block.centre_columns() } else { vec![0.0; self.units + 1] };
        (block, means)
    }
}

impl System {
    /// By reflections, which lose no digit that matters.
    pub fn reflected(regression: &Regression<'_>) -> Self {
        let (whole, means) = regression.centred(0..regression.rows);
        Self { triangle: compress(&whole), means, lengths: None }
    }

    /// From the Gram matrix: several times as fast, but good only for small budgets, as its gaps show.
    pub fn squared(regression: &Regression<'_>) -> Option<Self> {
        let size = regression.units + 1;
        let (mut gram, mut means) = (Matrix::zeros(size, size), vec![0.0; size]);
        // Each block's step from the means so far adds one more row's worth of scatter.
        let mut steps = Matrix::zeros(size, regression.rows.div_ceil(BLOCK));
        for (place, first) in (0..regression.rows).step_by(BLOCK).enumerate() {
            let (block, own) = regression.centred(first..regression.rows.min(first + BLOCK));
            gram.add_lower_gram(&block);
            let share = block.rows() as f64 / (first + block.rows()) as f64;
            for ((step, mean), own) in steps.column_mut(place).iter_mut().zip(&mut means).zip(own) {
                *step = (own - *mean) * (first as f64 * share).sqrt();
                *mean += (own - *mean) * share;
            }
        }
        gram.add_lower_outer(&steps, 1.0);
        let lengths = (0..size).map(|column| gram[(column, column)].sqrt()).collect();
        (0..size).for_each(|column| gram[(column, column)] *= 1.0 + GRAM_SHIFT);
        Some(Self { triangle: Cholesky::new(gram)?.upper(), means, lengths: Some(lengths) })
    }

    /// Whether the factor is good to its last digits, so that a better witness can gain from them.
    pub fn is_exact(&self) -> bool {
        self.lengths.is_none()
    }

    pub fn units(&self) -> usize {
        self.triangle.columns() - 1
    }

    /// The part of a column that is not zero.
    pub fn column(&self, column: usize) -> &[f64] {
        &self.triangle.column(column)[..self.triangle.rows().min(column + 1)]
    }

    pub fn residual(&self, weights: &[f64]) -> Vec<f64> {
        let mut residual = self.triangle.column(self.units()).to_vec();
        for (column, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            axpy(&mut residual, -weight, self.column(column));
        }
        residual
    }

    /// A bound on the excess error of `weights`, whose residual is given, from the witness θ.
    pub fn gap(&self, weights: &[f64], residual: &[f64], witness: &[f64], budget: f64) -> f64 {
        let (mut largest, mut spent) = (0.0f64, 0.0);
        for (column, weight) in weights.iter().enumerate() {
            let correlation = dot(self.column(column), witness);
            largest = largest.max(correlation.abs());
            spent += weight * correlation;
        }
        let distance = squared_distance(residual, witness);
        // No weights reach the last row of the triangle, so that row is a witness for any budget.
        let reachable = &residual[..self.units().min(residual.len())];
        (0.5 * dot(reachable, reachable)).min(0.5 * distance + budget * largest - spent) + self.doubt(weights)
    }

    /// How far the rounding and the shift of a Gram matrix can have moved the error, here and at the optimum.
    fn doubt(&self, weights: &[f64]) -> f64 {
        let terms = weights
            .iter()
            .chain([&1.0])
            .zip(self.lengths.iter().flatten())
            .map(|(weight, length)| weight.abs() * length);
        let (sum, squares) = terms.fold((0.0, 0.0), |(sum, squares), term| (sum + term, squares + term * term));
        GRAM_ROUNDING * sum * sum + GRAM_SHIFT * squares
    }
}
