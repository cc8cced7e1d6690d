//! Values that can only be slips or codes. A gap parts them from all others, and the heavier the tail that the
//! others already have, the wider that gap must be.

use std::collections::HashSet;

use super::pilot::{Pilot, UNKNOWN, scores};
use crate::fit::constants::preparation::JUDGED_ROWS;
use crate::numeric::{Matrix, squared_distance, stats};

/// Fewer rows than this cannot outvote one.
const LEAST_ROWS: usize = 8;

/// Suspects that stand together are real if luck would put them so less often than this.
const LUCK: f64 = 0.02;

/// The rows whose value of an input lies beyond the others by many times their own reach.
pub fn in_input(values: &[f64]) -> Vec<usize> {
    let mut sorted: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let count = sorted.len();
    if count < 20 {
        return Vec::new();
    }
    let (median, spread) = (sorted[count / 2], sorted[3 * count / 4] - sorted[count / 4]);
    let limit = |from_end: &dyn Fn(usize) -> f64| {
        let distance = |place: usize| (from_end(place) - median).abs();
        let is_gap =
            |&far: &usize| distance(far - 1) > distance(far).max(spread) * (distance(far) / spread).powi(2).max(20.0);
        (1..=count / 20).rev().find(is_gap).filter(|_| spread > 0.0).map_or(from_end(0), from_end)
    };
    let (low, high) = (limit(&|place| sorted[place]), limit(&|place| sorted[count - 1 - place]));
    (0..values.len()).filter(|&row| values[row] < low || values[row] > high).collect()
}

/// The rows, at most a tenth, whose targets the pilot misses by far more than all others. A straight `line`, which
/// reaches further than the pilot, can vouch for one.
pub fn in_target(pilot: &Pilot, line: &[(f64, f64)], x: &Matrix, has_gap: &dyn Fn(usize) -> bool) -> Vec<usize> {
    let (beliefs, y) = (pilot.all_beliefs(x), &pilot.y);
    if y.len() < LEAST_ROWS || stats::quantile(y, 0.1) == stats::quantile(y, 0.9) {
        return Vec::new();
    }
    let (scores, mut order) = (scores(y, &beliefs), (0..y.len()).collect::<Vec<_>>());
    let residual = |row: usize| y[row] - beliefs[row].0;
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    // What is small beside the target's own spread steers nothing.
    let large = order
        .iter()
        .take((y.len() / 10).max(1))
        .take_while(|&&row| scores[row] > 8.0 && residual(row).abs() > 0.5)
        .count();
    let is_gap = |&count: &usize| {
        let next = scores[order[count]];
        // Few rows show little of their tail.
        scores[order[count - 1]] > next * (next / 3.0).powf(1.5).max(2.0) * (1.0 + 40.0 / y.len() as f64)
    };
    let suspects = &order[..(1..=large).rev().find(is_gap).unwrap_or(0)];
    let others: Vec<f64> = order[suspects.len()..].iter().map(|&row| y[row]).collect();
    let ((low, high), spread) =
        (stats::range(&others), stats::quantile(&others, 0.75) - stats::quantile(&others, 0.25));
    // The only targets that differ are all there is to learn.
    if low == high {
        return Vec::new();
    }
    // Where the pilot is rough, a value that only carries on a long tail of the targets themselves may be real.
    let continues_a_tail = |row: usize| {
        let reach = if y[row] > 0.0 { high } else { low };
        scores[row] < 50.0 && reach.abs() > 2.0 * spread && y[row] / reach < reach.abs() / spread
    };
    // Far values that lead up to each other are a tail, however far it goes.
    let (mut reach, mut absurd) = ((low, high), HashSet::new());
    for &row in suspects.iter().rev() {
        match (y[row] - y[row].clamp(reach.0, reach.1)).abs() > 30.0 * (reach.1 - reach.0) {
            true => drop(absurd.insert(row)),
            false => reach = (reach.0.min(y[row]), reach.1.max(y[row])),
        }
    }
    let mut values: Vec<f64> = absurd.iter().map(|&row| y[row]).collect();
    values.sort_unstable_by(f64::total_cmp);
    let codes: Vec<f64> = values.chunk_by(|a, b| a == b).filter(|same| same.len() > 1).map(|same| same[0]).collect();

    let (in_runs, paired) = (in_runs(x, suspects, &residual), paired_share(pilot, x, suspects, &residual));
    let is_explained = |row: usize| in_runs.contains(&row) || paired == 1.0 && suspects.len() > 3;
    // Where most targets are equal, the usual residual says nothing of the others.
    let are_real = paired > 1.0 / 3.0 || 3 * in_runs.len() > 2 * suspects.len() || spread == 0.0;
    // A row with an empty cell is poorly predicted anyway.
    let is_excused = |row: usize| continues_a_tail(row) || has_gap(row) && (low..=high).contains(&y[row]);
    let noise = pilot.error();
    let is_on_the_line = |row: usize| {
        line.get(row).is_some_and(|&(mean, variance)| {
            variance < UNKNOWN && (y[row] - mean).abs() < 5.0 * noise * variance.sqrt()
        })
    };
    let is_glitch = |&row: &usize| match () {
        _ if is_explained(row) || is_on_the_line(row) => codes.contains(&y[row]),
        _ if are_real => absurd.contains(&row),
        _ => !is_excused(row),
    };
    suspects.iter().copied().filter(is_glitch).collect()
}

/// The share of suspects that lie beside another which errs the same way. The inputs then explain them, as at a narrow peak.
fn paired_share(pilot: &Pilot, x: &Matrix, suspects: &[usize], residual: &dyn Fn(usize) -> f64) -> f64 {
    let asked = &suspects[..suspects.len().min(100)];
    let others: Vec<usize> = (0..x.rows().min(10 * JUDGED_ROWS)).collect();
    if asked.len() < 2 {
        return 0.0;
    }
    let (own, all) = (pilot.curves(&x.select_rows(asked)).to_rows(), pilot.curves(&x.select_rows(&others)).to_rows());
    let has_like_neighbour = |(&row, point): (&usize, &Vec<f64>)| {
        let distances =
            others.iter().map(|&other| if other == row { f64::NAN } else { squared_distance(point, &all[other]) });
        stats::least(distances)
            .is_some_and(|nearest| suspects.contains(&nearest) && residual(nearest) * residual(row) > 0.0)
    };
    asked.iter().zip(&own).filter(|&pair| has_like_neighbour(pair)).count() as f64 / asked.len() as f64
}

/// The suspects that have a stretch of some input to themselves, and all err the same way there: a narrow band, the
/// far side of a threshold, or a rare category.
fn in_runs(x: &Matrix, suspects: &[usize], residual: &dyn Fn(usize) -> f64) -> HashSet<usize> {
    let (mut signs, mut found) = (vec![0.0; x.rows()], HashSet::new());
    suspects.iter().for_each(|&row| signs[row] = residual(row).signum());
    for values in (0..x.columns()).filter(|_| suspects.len() > 1).map(|input| x.column(input)) {
        let mut order: Vec<usize> = (0..x.rows()).collect();
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        let sign = |level: &[usize]| {
            if level.iter().all(|&row| signs[row] == signs[level[0]]) { signs[level[0]] } else { 0.0 }
        };
        let levels: Vec<(f64, &[usize])> =
            order.chunk_by(|&a, &b| values[a] == values[b]).map(|level| (sign(level), level)).collect();
        for run in levels.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0 != 0.0) {
            let rows: Vec<usize> = run.iter().flat_map(|(_, level)| *level).copied().collect();
            let is_at_an_end = rows[0] == order[0] || rows.last() == order.last();
            let places = x.columns() * if is_at_an_end { 2 } else { levels.len() };
            let chance: f64 =
                (0..rows.len()).map(|drawn| (suspects.len() - drawn) as f64 / (x.rows() - drawn) as f64).product();
            if rows.len() > 1 && places as f64 * chance < LUCK {
                found.extend(rows);
            }
        }
    }
    found
}
