//! Rows whose inputs are nearly equal, such as one run saved at two precisions.

use std::collections::HashSet;

use crate::numeric::stats;
use crate::table::{Content, Field};

/// Twins lie within this share of the usual gap between rows, and within this share of each input's spread.
const OF_GAP: f64 = 0.02;
const OF_SPREAD: f64 = 0.002;

/// The tolerance may double so many times, up to these shares, if the rows come in tight clusters.
const DOUBLINGS: usize = 7;
const AT_MOST: (f64, f64) = (0.5, 0.1);

/// Twice the distance holds at least twice the pairs along any curve. Less than this factor shows empty space around clusters.
const GROWTH: f64 = 1.4;

/// The least rows that follow a row along one axis and are compared with it; and the comparisons that a short table gets.
const WINDOW: usize = 16;
const COMPARISONS: usize = 2_000_000;

/// The pairs among different `rows` that are far closer in every input than chance would put them.
///
/// Twins are neighbours along any axis, so one sort finds them, in O(N log N + Nd).
pub fn twins(inputs: &[&Field], rows: &[usize]) -> Vec<(usize, usize)> {
    let spread = |input: &&Field| {
        let Some(values) = input.content.numbers() else { return 1.0 };
        let known: Vec<f64> = rows.iter().map(|&row| values[row]).filter(|value| !value.is_nan()).collect();
        let between = |tail: f64| stats::quantile(&known, 1.0 - tail) - stats::quantile(&known, tail);
        [0.1, 0.0].into_iter().map(between).find(|&spread| spread > 0.0).unwrap_or(1.0)
    };
    let spreads: Vec<f64> = inputs.iter().map(spread).collect();
    let place = |input: usize, row: usize| match &inputs[input].content {
        content @ (Content::Numbers(_) | Content::Dates(..)) if content.is_missing(row) => -1e3,
        content => content.rank(row) / spreads[input],
    };
    let gap = (rows.len() as f64).powf(-1.0 / inputs.len() as f64);
    let least = (OF_GAP * gap).min(OF_SPREAD);
    // Close levels of an input with few values were chosen so.
    let is_fine = |input: usize| {
        let values: HashSet<u64> = rows.iter().take(1000).map(|&row| place(input, row).to_bits()).collect();
        inputs[input].content.numbers().is_some() && 2 * values.len() > rows.len().min(1000)
    };
    let are_fine: &Vec<bool> = &(0..inputs.len()).map(is_fine).collect();
    // Uneven factors keep the points of a grid apart on the axis.
    let height =
        |row: usize| (0..inputs.len()).map(|input| (2.0 + input as f64).sqrt().sin() * place(input, row)).sum();
    let mut sorted: Vec<(f64, usize)> = rows.iter().map(|&row| (height(row), row)).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (sorted, window) = (&sorted, WINDOW.max(COMPARISONS / rows.len().max(1)));
    let within = |tolerance: f64| {
        let is_twin = move |&(row, other): &(usize, usize)| {
            let allowed = |input: usize| if are_fine[input] { tolerance } else { least };
            (0..inputs.len()).all(|input| (place(input, row) - place(input, other)).abs() <= allowed(input))
        };
        let near = move |(index, &(low, row)): (usize, &(f64, usize))| {
            let later = sorted[index + 1..].iter().take(window);
            later
                .take_while(move |(high, _)| high - low <= tolerance * inputs.len() as f64)
                .map(move |&(_, other)| (row, other))
        };
        sorted.iter().enumerate().flat_map(near).filter(is_twin)
    };
    // Long tables leave no room for clusters that the window could see.
    let tolerances = (0..=DOUBLINGS).map(|doublings| least * f64::from(1 << doublings));
    let tolerances =
        tolerances.take_while(|&tolerance| window > WINDOW && tolerance <= (AT_MOST.0 * gap).min(AT_MOST.1));
    let counts: Vec<(f64, f64)> = tolerances.map(|tolerance| (tolerance, within(tolerance).count() as f64)).collect();
    let count = rows.len() as f64;
    // Many rows must have a twin, and enough clusters must be left to hold some out.
    let are_clusters = |pair: &&[(f64, f64)]| {
        pair[0].1 >= (0.2 * count).max(8.0)
            && pair[1].1 < GROWTH * pair[0].1
            && count * count > 12.0 * (count + 2.0 * pair[1].1)
    };
    within(counts.windows(2).find(are_clusters).map_or(least, |pair| pair[1].0)).collect()
}
