//! The part of a table that is shown, with its numbers rounded.

use super::grid::{Cell, Grid, cell};
use crate::table::{Table, Values};
use crate::text::{exact, list, number, shortened};

const MOST_COLUMNS: usize = 20;

/// The last columns hold targets and predictions.
const LAST_COLUMNS: usize = 4;

/// To leave out fewer rows than this would save no room.
const FEWEST_CUT: usize = 9;

const MOST_DECIMALS: usize = 6;

/// Evenly spaced rows from the first to the last, the chosen one, and a sentence on what is missing.
pub fn excerpt(table: &Table, most_rows: usize, chosen: Option<usize>) -> (Grid, Option<String>) {
    let (all_rows, all_columns) = (table.rows(), table.names().len());
    let spaced = if all_rows.saturating_sub(most_rows) < FEWEST_CUT { all_rows } else { most_rows };
    let chosen = chosen.filter(|&row| row < all_rows);
    let mut rows: Vec<usize> =
        (0..spaced).map(|step| step * (all_rows - 1) / (spaced - 1).max(1)).chain(chosen).collect();
    rows.sort_unstable();
    rows.dedup();
    let mut columns = table.columns();
    if all_columns > MOST_COLUMNS {
        columns.drain(MOST_COLUMNS - LAST_COLUMNS..all_columns - LAST_COLUMNS);
    }

    let mut shown: Vec<(&str, Vec<Cell>)> = Vec::new();
    let is_cut = rows.len() < all_rows;
    shown.extend(is_cut.then(|| ("row", rows.iter().map(|row| cell(row + 1)).collect())));
    shown.extend(columns.iter().map(|(name, values)| (name.as_str(), cells(values, &rows))));
    let mark = |&row: &usize| if Some(row) == chosen { cell("chosen").marked(true) } else { cell("") };
    shown.extend(chosen.map(|_| ("", rows.iter().map(mark).collect())));
    let line = |row: usize| shown.iter().map(|(_, cells)| cells[row].clone()).collect();
    let grid = Grid::new(shown.iter().map(|(name, _)| name), (0..rows.len()).map(line));

    let cuts = [
        is_cut.then(|| format!("{spaced} evenly spaced rows of {all_rows}")),
        (is_cut && rows.len() > spaced).then(|| "the chosen one".into()),
        (columns.len() < all_columns).then(|| format!("{} columns of {all_columns}", columns.len())),
    ];
    let cuts = list(cuts.into_iter().flatten());
    (grid, (!cuts.is_empty()).then(|| format!("Shown: {cuts}.")))
}

fn cells(values: &Values, rows: &[usize]) -> Vec<Cell> {
    match values {
        Values::Numbers(numbers) => {
            in_one_format(&rows.iter().map(|&row| numbers[row]).collect::<Vec<_>>()).into_iter().map(cell).collect()
        }
        _ => rows.iter().map(|&row| cell(shortened(&values.text(row), 200))).collect(),
    }
}

/// Numbers with their points in line. Short ones stay exact. Otherwise the largest keeps four digits and the smallest
/// two, and where that takes too many decimals, all get an exponent.
fn in_one_format(numbers: &[f64]) -> Vec<String> {
    let sizes = || numbers.iter().map(|number| number.abs()).filter(|size| size.is_finite() && *size > 0.0);
    let (least, greatest) = (sizes().fold(f64::INFINITY, f64::min), sizes().fold(0.0, f64::max));
    let for_digits = |size: f64, digits: f64| (digits - 1.0 - size.log10().floor()).max(0.0) as usize;
    let all = sizes().map(|size| size.to_string().split_once('.').map_or(0, |(_, tail)| tail.len())).max().unwrap_or(0);
    let is_short = sizes().all(|size| exact(size).len() <= 7);
    let decimals = if is_short { all } else { all.min(for_digits(greatest, 4.0).max(for_digits(least, 2.0))) };
    let has_exponents = decimals > MOST_DECIMALS || greatest >= 1e15;
    let text = |&value: &f64| match value {
        _ if !value.is_finite() => number(value),
        0.0 if has_exponents => "0".into(),
        _ if has_exponents => format!("{value:.2e}"),
        _ => format!("{:.decimals$}", value + 0.0),
    };
    numbers.iter().map(text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_has_one_format_and_no_number_is_rounded_to_nothing() {
        assert_eq!(in_one_format(&[540.0, -0.0, f64::NAN]), ["540", "0", "–"]);
        assert_eq!(in_one_format(&[1040.5, 2.25]), ["1040.50", "2.25"]);
        assert_eq!(in_one_format(&[79.98611076, 8.0]), ["79.99", "8.00"]);
        assert_eq!(in_one_format(&[31.4159265, -0.00271828]), ["31.4159", "-0.0027"]);
        assert_eq!(in_one_format(&[0.5, 1e-9, 0.0]), ["5.00e-1", "1.00e-9", "0"]);
        assert_eq!(in_one_format(&[1e300]), ["1.00e300"]);
    }
}
