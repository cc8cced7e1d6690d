//! Rows whose inputs are nearly equal, such as one setting whose readings jitter, or one run saved at two precisions.

use crate::data::Inputs;
use crate::data::constants::clusters::{COMPARISONS, GROWTH, LEAST_PAIRS, WIDEST};
use crate::numeric::stats;

/// The distances that are told apart, each twice the one before.
const DOUBLINGS: usize = 24;

/// The pairs among different `rows` that lie in tight clusters with empty space around them.
///
/// Distance is the greatest difference in any input, on a scale that resists far values. Close rows are close along any
/// axis, so one sort finds them, in O(Nd + N log N). Among very many rows, only very tight clusters are seen.
pub fn close_pairs(inputs: &Inputs, rows: &[usize]) -> Vec<(usize, usize)> {
    let place = |input: usize, row: usize| match (inputs.described[input].coding.span(), inputs.cells(input)[row]) {
        (_, cell) if cell.is_nan() => -1e3,
        (span, cell) => span.map_or(cell, |span| span.scale.standardised(cell)),
    };
    // Uneven factors keep the points of a grid apart on the axis. Their sizes sum to 1, so no height outruns the distance.
    let factors: Vec<f64> = (0..inputs.order.len()).map(|turn| (2.0 + turn as f64).sqrt().sin()).collect();
    let total = crate::numeric::l1_norm(&factors);
    let height =
        |row| inputs.order.iter().zip(&factors).map(|(&input, factor)| factor / total * place(input, row)).sum();
    let mut sorted: Vec<(f64, usize)> = rows.iter().map(|&row| (height(row), row)).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let window = (COMPARISONS / rows.len().max(1)).max(4);
    let spans: Vec<f64> = sorted.windows(window + 1).map(|some| some[window].0 - some[0].0).collect();
    // Beyond what the window spans, pairs would go uncounted, and that would look like empty space.
    let widest = stats::quantile(&spans, 0.1).min(WIDEST);

    let mut pairs = Vec::new();
    for (index, &(low, row)) in sorted.iter().enumerate() {
        for &(_, other) in sorted[index + 1..].iter().take(window).take_while(|(high, _)| high - low <= widest) {
            let mut differences = inputs.order.iter().map(|&input| (place(input, row) - place(input, other)).abs());
            let distance = differences.try_fold(0.0, |most: f64, own| (own <= widest).then_some(most.max(own)));
            pairs.extend(distance.map(|distance| (distance, (row, other))));
        }
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let within = |doublings: usize| pairs.partition_point(|pair| pair.0 <= widest / (1 << doublings) as f64);
    let has_space_around = |&doublings: &usize| {
        let [inner, outer] = [doublings + 1, doublings].map(|doublings| within(doublings) as f64);
        inner >= (LEAST_PAIRS * rows.len() as f64).max(8.0) && outer < GROWTH * inner
    };
    let count = (0..DOUBLINGS).rev().find(has_space_around).map_or(0, within);
    pairs[..count].iter().map(|(_, pair)| *pair).collect()
}
