//! The pairs of features whose products go most with some residuals.

use crate::fit::constants::selection::{PAIR_ROWS, PAIR_WORK, PAIRS};
use crate::numeric::Matrix;

/// The features whose products with all earlier ones are summed at a time.
const BLOCK: usize = 64;

/// It costs O(Nd²), and gives none if that is too much even on few rows.
pub fn likely_pairs(x: &Matrix, residuals: &Matrix) -> Vec<[usize; 2]> {
    let (columns, outputs) = (x.columns(), residuals.columns());
    let of_a_row = 0.5 * (columns as f64).powi(2) * outputs as f64;
    let rows = x.rows().min(((PAIR_WORK.0 / of_a_row) as usize).max(PAIR_ROWS));
    if rows as f64 * of_a_row > PAIR_WORK.1 {
        return Vec::new();
    }
    let (mut earlier, mut best, mut least) = (Matrix::zeros(rows, 0), Vec::<(f64, [usize; 2])>::new(), 0.0);
    for first in (0..columns).step_by(BLOCK) {
        let mut block = Matrix::from_fn(rows, BLOCK.min(columns - first), |row, column| x[(row, first + column)]);
        block.centre_columns();
        for column in 0..block.columns() {
            let scale = crate::data::scale_of(block.column(column));
            block.column_mut(column).iter_mut().for_each(|value| *value /= scale);
        }
        earlier = earlier.beside(&block);
        let mut scores = Matrix::zeros(block.columns(), earlier.columns());
        for output in 0..outputs {
            let weighted = block.clone().with_rows_scaled(residuals.column(output));
            scores.add(&weighted.transposed().times(&earlier).mapped(|moment| moment * moment));
        }
        for other in 0..earlier.columns() {
            let pairs = scores.column(other).iter().zip(first..).filter(|&(&score, one)| score > least && other < one);
            best.extend(pairs.map(|(&score, one)| (score, [one, other])));
        }
        if best.len() > PAIRS {
            least = best.select_nth_unstable_by(PAIRS, |a, b| b.0.total_cmp(&a.0)).1.0;
            best.truncate(PAIRS);
        }
    }
    best.into_iter().map(|(_, pair)| pair).collect()
}
