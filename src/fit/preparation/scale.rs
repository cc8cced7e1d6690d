//! The scale on which a numeric target is learned, and the bounds that it keeps.

use super::pilot::{Pilot, centre_and_scale};
use crate::fit::constants::preparation;
use crate::model::Link;
use crate::numeric::{Matrix, least_squares, squared_distance, stats};

/// Minus the held-out log likelihood of a row, up to a constant, if residuals follow Laplace's law with scales in
/// proportion to `spreads`.
fn negative_log_likelihood(
    pilot: &Pilot,
    beliefs: &[(f64, f64)],
    rows: &[usize],
    spread: impl Fn(usize) -> f64,
) -> f64 {
    let spreads: Vec<f64> = rows.iter().map(|&row| spread(row) * beliefs[row].1.sqrt()).collect();
    let sizes: Vec<f64> =
        rows.iter().zip(&spreads).map(|(&row, spread)| (pilot.y[row] - beliefs[row].0).abs() / spread).collect();
    (pilot.scale * stats::mean(&sizes)).ln()
        + stats::mean(&spreads.iter().map(|spread| spread.ln()).collect::<Vec<_>>())
}

/// Whether the logarithm is clearly likelier on some rows than both the plain pilot and a straight `line`. Those may let
/// their noise grow with the prediction, as intervals do anyway, so it must also make the function or the residuals simpler.
pub fn prefers_logarithm(plain: &Pilot, line: &[(f64, f64)], of_logs: &Pilot, rows: &[usize]) -> bool {
    let log = |standardised: f64| of_logs.centre + of_logs.scale * standardised;
    let jacobian = stats::mean(&rows.iter().map(|&row| log(of_logs.y[row])).collect::<Vec<_>>());
    let by_power = |beliefs: &[(f64, f64)], power: f64| {
        negative_log_likelihood(plain, beliefs, rows, |row| (power * (log(of_logs.beliefs[row].0) - jacobian)).exp())
    };
    let rivals = [&plain.beliefs[..], line].into_iter().filter(|beliefs| !beliefs.is_empty());
    let least =
        rivals.flat_map(|beliefs| [0.0, 0.5, 1.0].map(|power| by_power(beliefs, power))).fold(f64::INFINITY, f64::min);
    let gain = least - negative_log_likelihood(of_logs, &of_logs.beliefs, rows, |_| 1.0) - jacobian;
    gain > preparation::LOGARITHM_GAIN + 3.0 / rows.len() as f64
}

/// Whether the values that have no logarithm are one code, or dropouts. A true zero stands beside the least values; most of
/// these stand beside far greater ones, which are fitted closely.
pub fn are_codes(of_logs: &Pilot, x: &Matrix, values: &[f64]) -> bool {
    let judged = of_logs.beliefs.len();
    let (positive, unfit): (Vec<usize>, Vec<usize>) = (0..judged).partition(|&row| values[row] > 0.0);
    let is_one_code = unfit.iter().all(|&row| values[row] == values[unfit[0]].round());
    if unfit.is_empty() || !is_one_code || of_logs.error() * of_logs.scale > 0.25 {
        return false;
    }
    let points = of_logs.curves(&x.row_range(0..judged)).to_rows();
    let beside = |&row: &usize| {
        let nearest = stats::least(positive.iter().map(|&other| squared_distance(&points[row], &points[other])));
        nearest.map_or(0.0, |nearest| values[positive[nearest]])
    };
    let least = positive.iter().map(|&row| values[row]).fold(f64::INFINITY, f64::min);
    stats::median(&unfit.iter().map(beside).collect::<Vec<_>>()) > 10.0 * least
}

/// Bounds where the values pile up, and one at zero for values that never cross it. A straight line gets none, since
/// it is expected to go on.
pub fn bounds(x: &Matrix, values: &[f64]) -> Link {
    if let (..0.0, ..=0.0) = stats::range(values) {
        let mirrored = bounds(x, &values.iter().map(|value| -value).collect::<Vec<_>>());
        let Link::Bounded { floor, ceiling, corner } = mirrored else { return mirrored };
        let [floor, ceiling] = [ceiling, floor].map(|bound| bound.map(|bound| 0.0 - bound));
        return Link::Bounded { floor, ceiling, corner };
    }
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let runs: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
    if values.len() < 20 || runs.len() < 2 || is_straight(x, values) {
        return Link::Identity;
    }
    let pile = |end: &[f64], next: &[f64]| {
        (runs.len() == 2 || end.len() >= (3 * next.len()).max(values.len() / 50).max(5)).then_some(end[0])
    };
    let (floor, ceiling) = (pile(runs[0], runs[1]), pile(runs[runs.len() - 1], runs[runs.len() - 2]));
    let (least, spread) = (sorted[0], centre_and_scale(values).1.min(stats::deviation(values)));
    // Zero is out of reach for values that lie many standard deviations above it.
    let nears_zero = (0.0..10.0 * stats::deviation(values)).contains(&least);
    match (floor, ceiling) {
        (None, None) if !nears_zero => Link::Identity,
        // The corner ends below the least value, so that nothing changes within the data.
        (None, _) if nears_zero => {
            let corner = (0.4 * least).clamp(1e-5 * spread, 0.05 * spread);
            Link::Bounded { floor: Some(1e-3 * least), ceiling, corner }
        }
        _ => Link::Bounded { floor, ceiling, corner: 0.05 * spread },
    }
}

fn is_straight(x: &Matrix, values: &[f64]) -> bool {
    let rows = values.len().min(500);
    let (mut x, mut y) = (x.row_range(0..rows), Matrix::from_column(&values[..rows]));
    x.centre_columns();
    y.centre_columns();
    let left = |weights: Matrix| x.times(&weights).minus(&y).sum_of_squares();
    2 * x.columns() < rows && least_squares(&x, &y).is_ok_and(|line| left(line.weights) < 0.01 * y.sum_of_squares())
}
