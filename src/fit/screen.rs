//! The few inputs of a very wide table that a search can afford.

use std::collections::BTreeSet;

use crate::data::{Features, Logarithms};
use crate::error::Result;
use crate::numeric::{ForwardSelection, Matrix, check_size};

/// Up to this many inputs are all kept, unless they outnumber the rows.
const MOST_INPUTS: usize = 64;

/// The products that the search for pairs may add up. It takes as many rows as the first number allows, but at least
/// `PAIR_ROWS`, on fewer of which luck would hide a pair. It gives up where even those would pass the second.
const PAIR_WORK: (f64, f64) = (5e9, 5e10);
const PAIR_ROWS: usize = 250;

/// An input, or the product of two.
type Term = (usize, Option<usize>);

/// The most values that a screen looks at. It takes as many rows as that allows.
const MOST_VALUES: usize = 25_000_000;

/// The variables that matter to `y` on some rows: all of them, unless they are too many.
///
/// Forward selection runs on each input and its square, so that a symmetric effect counts as well as a trend; then on
/// products of two inputs, for those that act only together.
pub fn screen(features: &Features, rows: &[usize], y: &Matrix) -> Result<Vec<usize>> {
    let (inputs, mut kept) = (features.variables.len(), BTreeSet::new());
    let all: Vec<usize> = (0..inputs).collect();
    if inputs <= MOST_INPUTS.min(rows.len().max(8)) {
        return Ok(all);
    }
    let rows = &rows[..rows.len().min((MOST_VALUES / inputs).max(2000))];
    check_size(rows.len(), 2 * inputs)?;
    let x = features.x.select(rows, &features.columns(&all, Logarithms::Skewed)).rounded();
    let mut y = y.select_rows(rows).rounded();
    y.centre_columns();
    let singles: Vec<Term> = (0..inputs).flat_map(|input| [(input, None), (input, Some(input))]).collect();
    let left = select(&x, &y, &singles, inputs, &mut kept);
    select(&x, &left, &likely_pairs(&x, &left), inputs * inputs, &mut kept);
    Ok(if kept.is_empty() { vec![0] } else { kept.into_iter().collect() })
}

/// Keeps the inputs of each term that explains more than the luckiest of `rivals` useless ones would, and at least one
/// input. Returns what those terms leave of `y`.
fn select(x: &Matrix, y: &Matrix, terms: &[Term], rivals: usize, kept: &mut BTreeSet<usize>) -> Matrix {
    let value = |row: usize, (one, other): Term| x[(row, one)] * other.map_or(1.0, |other| x[(row, other)]);
    let design = |terms: &[Term]| {
        let mut design = Matrix::from_fn(x.rows(), terms.len(), |row, term| value(row, terms[term]));
        design.centre_columns();
        design
    };
    let mut selection = ForwardSelection::new(design(terms), y);
    let luck = 2.0 * (rivals as f64).ln() / y.values().len() as f64;
    let (mut remaining, mut count) = (selection.remaining(), 0);
    while let Some(term) = selection.step().filter(|_| kept.len() < MOST_INPUTS) {
        if selection.remaining() > (-luck).exp() * remaining && !kept.is_empty() {
            break;
        }
        (remaining, count) = (selection.remaining(), count + 1);
        kept.extend([terms[term].0].into_iter().chain(terms[term].1));
    }
    let chosen: Vec<Term> = selection.chosen()[..count].iter().map(|&term| terms[term]).collect();
    y.clone().minus(&design(&chosen).times(&selection.weights(count)))
}

/// The pairs of inputs whose products go most with the residuals.
fn likely_pairs(x: &Matrix, residuals: &Matrix) -> Vec<Term> {
    let (inputs, outputs) = (x.columns(), residuals.columns());
    let of_a_row = 0.5 * (inputs as f64).powi(2) * outputs as f64;
    let rows = x.rows().min(((PAIR_WORK.0 / of_a_row) as usize).max(PAIR_ROWS));
    if rows < 100 || rows as f64 * of_a_row > PAIR_WORK.1 {
        return Vec::new();
    }
    let (mut earlier, mut best, mut least) = (Matrix::zeros(rows, 0), Vec::<(f64, Term)>::new(), 0.0);
    for first in (0..inputs).step_by(MOST_INPUTS) {
        let block = Matrix::from_fn(rows, MOST_INPUTS.min(inputs - first), |row, input| x[(row, first + input)]);
        earlier = earlier.beside(&block);
        let mut scores = Matrix::zeros(block.columns(), earlier.columns());
        for output in 0..outputs {
            let weighted = block.clone().with_rows_scaled(residuals.column(output));
            scores.add(&weighted.transposed().times(&earlier).mapped(|moment| moment * moment));
        }
        for other in 0..earlier.columns() {
            let pairs = scores.column(other).iter().zip(first..).filter(|&(&score, one)| score > least && other < one);
            best.extend(pairs.map(|(&score, one)| (score, (one, Some(other)))));
        }
        if best.len() > MOST_INPUTS {
            least = best.select_nth_unstable_by(MOST_INPUTS, |a, b| b.0.total_cmp(&a.0)).1.0;
            best.truncate(MOST_INPUTS);
        }
    }
    best.into_iter().map(|(_, pair)| pair).collect()
}
