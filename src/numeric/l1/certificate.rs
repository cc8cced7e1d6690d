//! Proves how near an answer is to the optimum, without trusting the solver that found it.
//!
//! For any vector θ, `½‖r − θ‖² + t‖Hᵀθ‖∞ − θᵀHw` is at least the excess of `½‖r‖²`, where
//! `r = y − Hw`, over its least value under `‖w‖₁ ≤ t`.

use crate::numeric::{Matrix, axpy, dot};

/// The triangular factor of `[H | y]`, on which errors and correlations equal those of the data.
#[derive(Clone, Debug)]
pub struct System(pub Matrix);

impl System {
    pub fn units(&self) -> usize {
        self.0.columns() - 1
    }

    /// The part of a column that is not zero.
    pub fn column(&self, column: usize) -> &[f64] {
        &self.0.column(column)[..self.0.rows().min(column + 1)]
    }

    pub fn residual(&self, weights: &[f64]) -> Vec<f64> {
        let mut residual = self.0.column(self.units()).to_vec();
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
        let distance: f64 = residual.iter().zip(witness).map(|(r, theta)| (r - theta).powi(2)).sum();
        // No weights reach the last row of the triangle, so that row is a witness for any budget.
        let reachable = &residual[..self.units().min(residual.len())];
        (0.5 * dot(reachable, reachable)).min(0.5 * distance + budget * largest - spent)
    }
}
