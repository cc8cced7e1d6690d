//! The bounds that a numeric target keeps.

use super::pilot::centre_and_scale;
use crate::fit::constants::bounds::{CORNER, LEAST_ROWS, PILE, STRAIGHT, ZERO_WITHIN};
use crate::model::Link;
use crate::numeric::{Matrix, least_squares, stats};

/// From the rows that are more likely sound than not, by their `weights`. `x` has the plain features of the first ones.
pub fn of(x: &Matrix, values: &[f64], weights: &[f64]) -> Link {
    let sound: Vec<usize> = (0..values.len()).filter(|&row| weights[row] > 0.5).collect();
    let first = &sound[..sound.partition_point(|&row| row < x.rows())];
    bounds(&x.select_rows(first), &sound.iter().map(|&row| values[row]).collect::<Vec<_>>())
}

/// Bounds where the values pile up, and one at zero for values that never cross it. A straight line gets none, since
/// it is expected to go on.
fn bounds(x: &Matrix, values: &[f64]) -> Link {
    if let (..0.0, ..=0.0) = stats::range(values) {
        let mirrored = bounds(x, &values.iter().map(|value| -value).collect::<Vec<_>>());
        let Link::Bounded { floor, ceiling, corner } = mirrored else { return mirrored };
        let [floor, ceiling] = [ceiling, floor].map(|bound| bound.map(|bound| 0.0 - bound));
        return Link::Bounded { floor, ceiling, corner };
    }
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let runs: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
    if values.len() < LEAST_ROWS || runs.len() < 2 || is_straight(x, values) {
        return Link::Identity;
    }
    let pile = |end: &[f64], next: &[f64]| {
        (runs.len() == 2 || end.len() >= (PILE.0 * next.len()).max(values.len() / PILE.1).max(PILE.2)).then_some(end[0])
    };
    let (floor, ceiling) = (pile(runs[0], runs[1]), pile(runs[runs.len() - 1], runs[runs.len() - 2]));
    let (least, spread) = (sorted[0], centre_and_scale(values).1.min(stats::deviation(values)));
    // Zero is out of reach for values that lie many standard deviations above it.
    let nears_zero = (0.0..ZERO_WITHIN * stats::deviation(values)).contains(&least);
    match (floor, ceiling) {
        (None, None) if !nears_zero => Link::Identity,
        // The corner ends below the least value, so that nothing changes within the data.
        (None, _) if nears_zero => {
            let corner = (0.4 * least).clamp(1e-5 * spread, CORNER * spread);
            Link::Bounded { floor: Some(1e-3 * least), ceiling, corner }
        }
        _ => Link::Bounded { floor, ceiling, corner: CORNER * spread },
    }
}

fn is_straight(x: &Matrix, values: &[f64]) -> bool {
    let rows = x.rows().min(500);
    let (mut x, mut y) = (x.row_range(0..rows), Matrix::from_column(&values[..rows]));
    x.centre_columns();
    y.centre_columns();
    let left = |weights: Matrix| x.times(&weights).minus(&y).sum_of_squares();
    2 * x.columns() < rows && least_squares(&x, &y).is_ok_and(|line| left(line.weights) < STRAIGHT * y.sum_of_squares())
}
