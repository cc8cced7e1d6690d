//! How far beyond the data a model follows each input, before it levels off.
//!
//! The outer quarter of an input's range is treated as if it lay beyond the data. If levelling off before it makes the
//! held-out deviance there `1 + g` times as large, the trend goes on for g such quarters. So a precise law goes on
//! almost without end, and a weak or noisy effect stops soon.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::fit::constants::EXACT;
use crate::fit::constants::extrapolation::{LEAST, MOST_OF_A_NETWORK, MOST_OF_A_POLYNOMIAL, OUTER, ROWS};
use crate::fit::problem::{FeatureNetwork, Problem, level_off};
use crate::fit::validation::{Role, Step};
use crate::numeric::{dot, sum};

/// For each input: below and above its range, in shares of that range.
pub struct Reach(BTreeMap<usize, [f64; 2]>);

/// The g of one side of one input, given each split's network.
fn gain(problem: &Problem<'_>, networks: &[FeatureNetwork], input: usize, side: usize) -> f64 {
    let (mut following, mut level, mut total) = (0.0, 0.0, 0.0);
    for (network, split) in networks.iter().zip(&problem.folds.splits) {
        let reach = |own: usize| std::array::from_fn(|end| if (own, end) == (input, side) { -OUTER } else { 0.0 });
        let levelled = network.clone().reaching(problem.inputs, reach);
        let features = network.features.iter().zip(&levelled.features);
        let Some((free, limited)) = { features }.find(|(free, limited)| free.input == input && free != limited) else {
            continue;
        };
        let is_outer = |&&row: &&usize| {
            let cell = problem.inputs.cells(input)[row];
            !cell.is_nan() && problem.weights[row] > 0.0 && free.transform.at(cell) != limited.transform.at(cell)
        };
        let rows: Vec<usize> = split.held_out.iter().filter(is_outer).take(ROWS).copied().collect();
        if rows.is_empty() {
            continue;
        }
        let (truth, weights) = problem.targets(&rows);
        let deviance = |network: &FeatureNetwork| {
            dot(&problem.loss.deviances(&problem.loss.means(network.outputs(problem.inputs, &rows)), &truth), &weights)
        };
        (following, level, total) = (following + deviance(network), level + deviance(&levelled), total + sum(&weights));
    }
    (level - following) / (following + total * EXACT * EXACT)
}

impl Reach {
    /// From the networks of one step.
    pub fn of(problem: &Problem<'_>, step: &Step) -> Self {
        let networks = step.models.iter().filter_map(|model| model.network(problem.inputs));
        let networks: Vec<_> =
            networks.map(|own| own.rescaled(step.calibration.gain, &step.calibration.offsets)).collect();
        let mut inputs: Vec<usize> = networks.iter().flat_map(FeatureNetwork::inputs).collect();
        inputs.sort_unstable();
        inputs.dedup();
        let reach = |input: usize| [0, 1].map(|side| OUTER * gain(problem, &networks, input, side).max(0.0));
        Self(inputs.into_par_iter().map(|input| (input, reach(input))).collect())
    }

    /// Gaussian units cannot hold a law, so a network stops sooner than a polynomial.
    pub fn apply(&self, problem: &Problem<'_>, network: &mut FeatureNetwork, role: Role) {
        let most = if role.is_polynomial() { MOST_OF_A_POLYNOMIAL } else { MOST_OF_A_NETWORK };
        // Two rows leave nothing to hold out, and their line is all that the user can want.
        let unknown = if problem.folds.all.len() <= 2 { most } else { 0.0 };
        // In eighths of a doubling, so that the last bits of a deviance do not reach the model.
        let rounded = |reach: f64| LEAST * ((8.0 * (1.0 + reach / LEAST).log2()).round() / 8.0).exp2();
        let reach = |input| self.0.get(&input).unwrap_or(&[unknown; 2]).map(|own| rounded(own.max(unknown)).min(most));
        level_off(&mut network.features, problem.inputs, reach);
    }
}
