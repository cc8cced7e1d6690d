//! What people write under and beside a table, which would otherwise pass for data.

use crate::numeric::sum;
use crate::table::numbers::is_missing;
use crate::table::{Table, key};

const LABELS: [&str; 11] =
    ["total", "totals", "grand total", "sum", "mean", "average", "avg", "all", "summe", "gesamt", "somme"];

/// The most rows of a summary.
const SUMMARY_ROWS: usize = 6;

/// The rows above a summary: one that has a label, or that follows a blank line and holds the columns' sums or means.
pub fn rows_before_totals(sheet: &Table) -> usize {
    let (rows, columns) = (sheet.rows(), sheet.names().len());
    let is_labelled = |row: usize| {
        let label = (0..columns).map(|column| (column, sheet.cell(row, column))).find(|(_, cell)| !is_missing(cell));
        label.is_some_and(|(column, cell)| {
            LABELS.contains(&key(&cell).trim_end_matches(':'))
                && (0..row).all(|above| sheet.cell(above, column) != cell)
        })
    };
    let follows_a_gap = |row: usize| {
        sheet.places[row].line.zip(sheet.places[row - 1].line).is_some_and(|(line, above)| line > above + 1)
    };
    let sums_up = |first: usize| {
        let all: Vec<Vec<f64>> = (0..columns).filter_map(|column| sheet.reading(column).numbers().ok()).collect();
        (first..rows).any(|row| {
            let mut filled = all.iter().filter(|numbers| !numbers[row].is_nan()).peekable();
            filled.peek().is_some() && filled.all(|numbers| is_sum_or_mean(numbers[row], &numbers[..first]))
        })
    };
    let is_summary = |&row: &usize| is_labelled(row) || follows_a_gap(row) && sums_up(row);
    (rows.saturating_sub(SUMMARY_ROWS).max(3)..rows).find(is_summary).unwrap_or(rows)
}

/// To about the three digits that a saved summary keeps.
fn is_sum_or_mean(value: f64, column: &[f64]) -> bool {
    let known: Vec<f64> = column.iter().copied().filter(|number| !number.is_nan()).collect();
    [1.0, known.len() as f64].iter().any(|count| (sum(&known) / count - value).abs() <= 2e-3 * value.abs())
}

/// Whether a column has no heading, follows an empty one without any, and is mostly empty itself.
pub fn is_note(sheet: &Table, column: usize) -> bool {
    let is_unnamed = |column: usize| sheet.name(column) == format!("column_{}", column + 1);
    let filled = |column: usize| (0..sheet.rows()).filter(|&row| !sheet.cell(row, column).is_empty()).count();
    let mut before = (0..column).rev().take_while(|&column| is_unnamed(column));
    is_unnamed(column)
        && !(0..column).all(is_unnamed)
        && before.any(|column| filled(column) == 0)
        && (1..sheet.rows().div_ceil(2)).contains(&filled(column))
}
