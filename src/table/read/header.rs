//! Finds the header under any titles, or sees that there is none.

use std::collections::HashSet;

use super::rows::Row;
use crate::error::{Result, ensure};
use crate::numeric::stats;
use crate::table::column::NO_RESULT;
use crate::table::dates::is_date;
use crate::table::dialect::Dialect;
use crate::table::field::key;
use crate::table::numbers::{Decimal, is_missing, is_number};
use crate::text::count;

fn is_value(cell: &str) -> bool {
    is_number(cell) || is_date(cell, true) || cell.starts_with(NO_RESULT)
}

/// The first rows of a file, and what the lower half of them shows of its columns.
struct Top<'a> {
    rows: &'a [Row],
    width: usize,
    /// The columns of numbers or dates.
    valued: Vec<usize>,
    /// Whether runs of spaces part the cells.
    spaces: bool,
}

/// Takes the titles, the header and any units off the first rows of a file, and returns the header's cells. Where it
/// is in doubt, the header is the line that has all the `expected` names.
pub fn take_header(
    rows: &mut Vec<Row>,
    dialect: &Dialect,
    expected: &[String],
    notes: &mut Vec<String>,
) -> Result<Vec<String>> {
    ensure!(!rows.is_empty(), "it is empty");
    let top = Top::new(rows, dialect.delimiter == Some(' '));
    let (header, mut first_data) = match dialect.header {
        Some(0) => (None, 0),
        Some(line) => {
            ensure!(rows[0].line == line, "line {line} is empty, so it cannot be the header");
            (Some(0), 1)
        }
        None => top.find(expected)?,
    };
    let (width, titles) = (top.width, header.unwrap_or(first_data));
    notes.extend((titles > 0).then(|| format!("Skipped {} above the table.", count(titles, "line"))));
    let Some(header) = header else {
        notes.extend(dialect.header.is_none().then(|| "Found no header; --header names its line.".into()));
        rows.drain(..first_data);
        return Ok(vec![String::new(); width]);
    };
    let mut names: Vec<String> = top.names(header).into_iter().map(String::from).collect();
    if dialect.header.is_none() && names.iter().any(|name| is_number(name)) {
        notes.push(format!(
            "Line {} is taken as the header, though it holds numbers; --header 0 says that there is none.",
            rows[header].line
        ));
    }
    while first_data < (header + 3).min(rows.len().saturating_sub(2)) && top.holds_units(first_data) {
        notes.push(format!(
            "Skipped line {}, which holds words where the columns hold numbers, as units would.",
            rows[first_data].line
        ));
        first_data += 1;
    }
    let body = top.body();
    let labels: HashSet<&str> = body.iter().map(|row| row.cell(0)).filter(|cell| !cell.contains(['.', ','])).collect();
    let may_lack_a_name = matches!(dialect.delimiter, Some(' ' | '\t')) && body.iter().any(|row| row.reach() == width);
    if names.len() + 1 == width && labels.len() == body.len() && may_lack_a_name {
        // R names every column but that of its row labels.
        names.insert(0, String::new());
    }
    rows.drain(..first_data);
    Ok(names)
}

impl<'a> Top<'a> {
    fn new(rows: &'a [Row], spaces: bool) -> Self {
        let body = &rows[rows.len() / 2..];
        let mut lengths: Vec<usize> = body.iter().map(|row| row.record.len()).collect();
        lengths.sort_unstable();
        let width = lengths[lengths.len() / 2];
        let holds_values = |&column: &usize| {
            let present = body.iter().map(|row| row.cell(column)).filter(|cell| !is_missing(cell)).take(25);
            present.map(|cell| if is_value(cell) { 1 } else { -1 }).sum::<i32>() > 0
        };
        Self { rows, width, valued: (0..width).filter(holds_values).collect(), spaces }
    }

    fn body(&self) -> &'a [Row] {
        &self.rows[self.rows.len() / 2..]
    }

    /// The places of the header, if there is one, and of the first row after it.
    fn find(&self, expected: &[String]) -> Result<(Option<usize>, usize)> {
        let (rows, width) = (self.rows, self.width);
        let is_full = |row: &Row| 2 * row.filled() > width;
        let first_data = if self.valued.is_empty() {
            // Among words alone, a header is a full row that does not come again in its columns.
            let full = rows.iter().position(is_full).unwrap_or(0);
            full + usize::from(!(0..width).all(|column| self.recurs(full, column)))
        } else {
            rows.iter().position(|row| self.is_data(row)).unwrap_or(1)
        };
        // The header is the fullest line above the data, where a number counts half.
        // What lies between the two is data, and is judged as such.
        let fullness = |&index: &usize| match self.names(index) {
            names if self.spaces => (usize::from(names.len() == width), index),
            names => (
                2 * rows[index].filled().min(width) - names.iter().take(width).filter(|name| is_value(name)).count(),
                if self.valued.is_empty() { index } else { usize::MAX - index },
            ),
        };
        let is_title = |index: usize| {
            width > 2 && rows[index].reach() == 1
                || self.spaces && !(width - 1..=width).contains(&self.names(index).len())
        };
        let mut header = (0..first_data).max_by_key(fullness).filter(|&index| !is_title(index));
        let wanted: Vec<String> = expected
            .iter()
            .filter(|name| !name.parse().is_ok_and(|place: usize| place <= width))
            .map(|name| key(name))
            .collect();
        let has_all = |&index: &usize| {
            let names: HashSet<String> = self.names(index).into_iter().map(key).collect();
            !wanted.is_empty() && is_full(&rows[index]) && wanted.iter().all(|name| names.contains(name))
        };
        header = header.filter(has_all).or_else(|| (0..rows.len().min(first_data + 1)).rfind(has_all)).or(header);
        if !header.is_some_and(|index| is_full(&rows[index]))
            && first_data < rows.len()
            && self.names_by_numbers(first_data)?
        {
            header = Some(first_data);
        }
        Ok((header, header.map_or(first_data, |index| index + 1)))
    }

    /// A row's cells as names. NumPy and gnuplot write the header as a comment, and others put `Data:` or `%` before it.
    fn names(&self, index: usize) -> Vec<&'a str> {
        let mut names: Vec<&str> = self.rows[index].cells().collect();
        let is_label = names[0].ends_with(':') || ["#", "%", "!", "//"].contains(&names[0]);
        match names[0].strip_prefix('#') {
            _ if is_label && self.rows[index].reach() > self.width => drop(names.remove(0)),
            Some(name) if name.starts_with(' ') || self.spaces && !name.is_empty() => names[0] = name.trim(),
            _ => {}
        }
        names
    }

    fn is_data(&self, row: &Row) -> bool {
        let (length, cells) = (row.record.len(), || self.valued.iter().map(|&column| row.cell(column)));
        let counts_columns = length >= 3
            && row.cells().skip_while(|cell| cell.is_empty()).zip(0..).all(|(cell, index)| cell == index.to_string());
        let is_comment = row.cell(0).starts_with('#') && !is_missing(row.cell(0)) && length != self.width;
        !is_comment
            && !counts_columns
            && cells().all(|cell| is_missing(cell) || is_value(cell))
            && (cells().any(is_value) || length == self.width && row.filled() > 1)
    }

    fn recurs(&self, index: usize, column: usize) -> bool {
        self.rows[index + 1..].iter().any(|row| row.cell(column) == self.rows[index].cell(column))
    }

    /// Words and no value in the columns of values, and nothing that the other columns hold further down.
    fn holds_units(&self, index: usize) -> bool {
        let (row, mut columns) = (&self.rows[index], 0..self.width);
        // A reading such as "<1" is no unit.
        let is_reading =
            |cell: &str| cell.contains(|sign: char| sign.is_ascii_digit()) && !cell.contains(char::is_alphabetic);
        self.valued.iter().any(|&column| !is_missing(row.cell(column)))
            && !self.valued.iter().any(|&column| is_reading(row.cell(column)))
            && columns
                .all(|column| row.cell(column).is_empty() || !is_value(row.cell(column)) && !self.recurs(index, column))
    }

    /// Whether a row of numbers or dates, such as wavelengths or years, names the columns.
    fn names_by_numbers(&self, index: usize) -> Result<bool> {
        let (row, below) = (&self.rows[index], &self.rows[index + 1..]);
        let number = |cell: &str| Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell));
        let numbers = |row: &Row| self.valued.iter().filter_map(|&column| number(row.cell(column))).collect::<Vec<_>>();
        let steps = |row: &Row| numbers(row).windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>();
        let is_monotone = |row: &Row| [1.0, -1.0].iter().any(|sign| steps(row).iter().all(|step| sign * step > 0.0));
        let is_even = |row: &Row| steps(row).windows(2).all(|pair| (pair[1] - pair[0]).abs() <= 1e-6 * pair[0].abs());
        let is_whole = |row: &Row| numbers(row).iter().all(|number| number.fract() == 0.0);
        let dates = |row: &Row| self.valued.iter().filter(|&&column| is_date(row.cell(column), true)).count();
        if dates(row) > 1 && !below.is_empty() && below.iter().all(|other| dates(other) + 1 < dates(row)) {
            return Ok(true);
        }
        // An index has no name.
        let named: Vec<usize> =
            self.valued.iter().copied().filter(|&column| column > 0 || !row.cell(0).is_empty()).collect();
        if below.len() < 5 || numbers(row).len() < named.len().max(2) || steps(row).contains(&0.0) {
            return Ok(false);
        }
        let is_far = |&column: &usize| {
            let (low, high) =
                stats::range(&below.iter().filter_map(|row| number(row.cell(column))).collect::<Vec<_>>());
            number(row.cell(column))
                .is_some_and(|value| (value - value.clamp(low.min(high), high.max(low))).abs() > high - low)
        };
        let is_lone_label = |column: usize| {
            let labels: HashSet<&str> = below.iter().map(|row| row.cell(column)).collect();
            !self.valued.contains(&column) && 5 * labels.len() <= below.len() && !labels.contains(row.cell(column))
        };
        let sets_apart = |test: &dyn Fn(&Row) -> bool| test(row) && !below.iter().any(test);
        // The signs: it lies far outside every column, has a label that no row has, or is evenly spaced or whole.
        let far = named.iter().all(is_far);
        let label = (0..self.width).any(is_lone_label);
        let even = sets_apart(&|row| is_monotone(row) && is_even(row));
        let signs = [far, far && named.len() > 2, label && (far || is_monotone(row)), even, sets_apart(&is_whole)];
        let is_header = signs.iter().filter(|&&sign| sign).count() > 1;
        ensure!(
            is_header || !(far || even || label && sets_apart(&is_monotone)),
            "line {0} may be a header of numbers or a row of data; say which with --header {0} or --header 0",
            row.line
        );
        Ok(is_header)
    }
}
