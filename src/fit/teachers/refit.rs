//! New weights for a trained network, from more rows than its search could afford, or from rows with weights.

use rayon::prelude::*;

use crate::data::Examples;
use crate::error::{Error, ErrorKind, Result};
use crate::network::Network;
use crate::numeric::{Cholesky, Matrix, activations, axpy, sum_in_order};

const BLOCK: usize = 2048;

/// Keeps the units, and corrects the weights, the intercept and any linear term by least squares on all rows.
///
/// The correction is damped towards the present weights, so that directions which the normal equations cannot
/// resolve keep their values. It costs O(Nh²), in blocks of rows, so memory grows only with √N.
pub fn refit_weights(network: &Network, examples: &Examples, weights: &[f64]) -> Result<Network> {
    let normal_equations = |first: usize| {
        let rows = first..examples.rows().min(first + BLOCK);
        let roots: Vec<f64> = weights[rows.clone()].iter().map(|weight| weight.sqrt()).collect();
        let (x, y) = (examples.x().row_range(rows.clone()), examples.y().row_range(rows));
        let z = network.coordinates(&x);
        let mut design = activations(&network.units, &z).beside(&Matrix::from_column(&vec![1.0; x.rows()]));
        if network.linear.is_some() {
            design = design.beside(&z);
        }
        let (design, residuals) =
            (design.with_rows_scaled(&roots), y.minus(&network.evaluate(&x)).with_rows_scaled(&roots));
        [design.lower_gram(), design.transposed_times(&residuals), Matrix::from_row(&[residuals.sum_of_squares()])]
    };
    let firsts: Vec<usize> = (0..examples.rows()).step_by(BLOCK).collect();
    let batch = |firsts: &[usize]| sum_in_order(firsts.par_iter().copied().map(normal_equations));
    let [gram, correlations, squares] = sum_in_order(firsts.par_chunks(firsts.len().isqrt()).map(batch));
    let damping = (squares[(0, 0)] / examples.y().values().len() as f64).max(1e-11 * examples.rows() as f64);
    let mut network = network.clone();
    let singular = || Error::new(ErrorKind::IllConditioned, "the output weights on all rows are lost in rounding");
    let (steps, units) =
        (Cholesky::ridged(gram, damping).ok_or_else(singular)?.solve(correlations), network.units.len());
    for output in 0..steps.columns() {
        let step = steps.column(output);
        axpy(network.weights.column_mut(output), 1.0, step);
        network.intercept[output] += step[units];
        network.linear.iter_mut().for_each(|linear| axpy(linear.column_mut(output), 1.0, &step[units + 1..]));
    }
    Ok(network)
}
