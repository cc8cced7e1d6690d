//! What people write under and beside a table, which would otherwise pass for data.

use crate::numeric::{stats, sum};
use crate::table::numbers::is_missing;
use crate::table::{Table, key};

const LABELS: [&str; 11] =
    ["total", "totals", "grand total", "sum", "mean", "average", "avg", "all", "summe", "gesamt", "somme"];

/// The most rows of a summary.
const SUMMARY_ROWS: usize = 6;

/// The rows above a summary, which holds the columns' sums or means, and has a label or follows a blank line.
pub fn rows_before_totals(sheet: &Table) -> usize {
    let (rows, columns) = (sheet.rows(), sheet.names().len());
    let is_labelled = |row: usize| {
        let label = (0..columns).map(|column| (column, sheet.cell(row, column))).find(|(_, cell)| !is_missing(cell));
        label.is_some_and(|(column, cell)| {
            LABELS.contains(&key(&cell).trim_end_matches(':'))
                && (0..rows).all(|other| other == row || sheet.cell(other, column) != cell)
        })
    };
    let follows_a_gap = |row: usize| {
        sheet.places[row].line.zip(sheet.places[row - 1].line).is_some_and(|(line, above)| line > above + 1)
    };
    let sums_up = |first: usize| {
        let all: Vec<Vec<f64>> = (0..columns).filter_map(|column| sheet.reading(column).numbers().ok()).collect();
        (first..rows).any(|row| {
            let mut filled = all.iter().filter(|numbers| !numbers[row].is_nan()).peekable();
            filled.peek().is_some()
                && filled.all(|numbers| is_sum_or_mean(numbers[row], &stats::known(&numbers[..first])))
        })
    };
    let is_summary =
        |&row: &usize| is_labelled(row) && ends_in_totals(&sheet.head(row + 1)) || follows_a_gap(row) && sums_up(row);
    (rows.saturating_sub(SUMMARY_ROWS).max(3)..rows).find(is_summary).unwrap_or(rows)
}

/// Whether the last row holds only means of the numbers above, or sums that outvote its other numbers, which may be
/// ratios or counts.
fn ends_in_totals(sheet: &Table) -> bool {
    let (mut sums, mut means, mut others) = (0, 0, 0);
    for numbers in (0..sheet.names().len()).filter_map(|column| sheet.reading(column).numbers().ok()) {
        let (value, above) = (numbers[sheet.rows() - 1], stats::known(&numbers[..sheet.rows() - 1]));
        // Any row has the mean of a constant column.
        if value.is_nan() || above.iter().all(|&number| number == value) {
            continue;
        }
        let is_rounded = |total: f64| (total - value).abs() <= half_the_last_digit(value);
        // A sum goes stale when a row is added, but stays far nearer to the true one than to any cell.
        let from_sum = (sum(&above) - value).abs();
        if above.iter().all(|number| (number - value).abs() > 2.0 * from_sum) {
            sums += 1;
        } else if is_sum_or_mean(value, &above) || is_rounded(sum(&above)) || is_rounded(stats::mean(&above)) {
            means += 1;
        } else {
            others += 1;
        }
    }
    // The centre of a design has the mean of each input, but a sum is hardly ever met by chance.
    if sums > 0 { 2 * sums + means > others } else { means > 0 && others == 0 }
}

fn half_the_last_digit(value: f64) -> f64 {
    let decimals = value.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
    0.5 / 10f64.powi(decimals as i32)
}

/// To about the three digits that a saved summary keeps.
fn is_sum_or_mean(value: f64, known: &[f64]) -> bool {
    [1.0, known.len() as f64].iter().any(|count| (sum(known) / count - value).abs() <= 2e-3 * value.abs())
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
