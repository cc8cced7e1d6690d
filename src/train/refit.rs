//! New weights for a trained network, from more rows than its search could afford.

use rayon::prelude::*;

use crate::data::Examples;
use crate::network::Network;
use crate::numeric::{Cholesky, Matrix, activations, axpy};

const BLOCK: usize = 2048;

/// Keeps the units, and corrects the weights, the intercept and any linear term by least squares on all rows.
///
/// The correction is damped towards the present weights, so that directions which the normal equations cannot
/// resolve keep their values. It costs O(Nh²), in blocks of rows, so memory does not grow with N.
pub fn refit_weights(network: &Network, examples: &Examples) -> Network {
    let all: Vec<usize> = (0..examples.rows()).collect();
    let normal_equations = |rows: &[usize]| {
        let block = examples.select(rows);
        let mut design = activations(&network.units, block.x()).beside(&Matrix::from_column(&vec![1.0; rows.len()]));
        if network.linear.is_some() {
            design = design.beside(block.x());
        }
        let residuals = block.y().clone().minus(&network.evaluate(block.x()));
        [design.gram(), design.transposed_times(&residuals), Matrix::from_row(&[residuals.sum_of_squares()])]
    };
    let mut sums = normal_equations(&[]);
    for batch in all.chunks(16 * BLOCK) {
        for terms in batch.par_chunks(BLOCK).map(normal_equations).collect::<Vec<_>>() {
            sums.iter_mut().zip(&terms).for_each(|(sum, term)| axpy(sum.values_mut(), 1.0, term.values()));
        }
    }
    let [gram, correlations, squares] = sums;
    let damping = (squares[(0, 0)] / examples.y().values().len() as f64).max(1e-11 * examples.rows() as f64);
    let mut network = network.clone();
    if let Some(factor) = Cholesky::ridged(gram, damping) {
        let (steps, units) = (factor.solve(correlations), network.units.len());
        for output in 0..steps.columns() {
            let step = steps.column(output);
            axpy(network.weights.column_mut(output), 1.0, step);
            network.intercept[output] += step[units];
            network.linear.iter_mut().for_each(|linear| axpy(linear.column_mut(output), 1.0, &step[units + 1..]));
        }
    }
    network
}
