//! Derivatives of a network's error with respect to its parameters.

use super::Network;
use crate::data::Examples;
use crate::error::Result;
use crate::numeric::{Gaussian, Matrix, activations, check_size, unit_gradients};

/// The summed squared error over rows and outputs, and its derivatives.
#[derive(Clone, Debug)]
pub struct ErrorGradient {
    /// The error, with no factor ½ or 1/N.
    pub sse: f64,
    /// For each unit, the derivative by each of its numbers, in that number's place.
    pub units: Vec<Gaussian>,
    /// The derivative by each weight.
    pub weights: Matrix,
    /// The derivative by each intercept.
    pub intercept: Vec<f64>,
}

impl Network {
    /// The summed squared error and its gradient, in O(Nh(d + m)) for N rows, h units, d inputs and
    /// m outputs; d² in place of d with full norms.
    pub fn error_gradient(&self, examples: &Examples) -> Result<ErrorGradient> {
        self.check_examples(examples)?;
        check_size(examples.rows(), self.units.len())?;
        Ok(self.backpropagate(examples))
    }

    pub(crate) fn backpropagate(&self, examples: &Examples) -> ErrorGradient {
        let x = examples.x();
        let hidden = activations(&self.units, x);
        let mut slopes = self.add_affine(hidden.times(&self.weights), x).minus(examples.y());
        let sse = slopes.sum_of_squares();
        slopes.values_mut().iter_mut().for_each(|residual| *residual *= 2.0);
        ErrorGradient {
            sse,
            units: unit_gradients(&self.units, x, &hidden, &self.weights, &slopes),
            weights: hidden.transposed_times(&slopes),
            intercept: (0..slopes.columns()).map(|output| slopes.column(output).iter().sum()).collect(),
        }
    }
}
