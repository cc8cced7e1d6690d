//! A column's cells as numbers, dates or categories.

use std::collections::HashMap;

use super::column::{Column, Kind, NO_RESULT};
use super::dates::{DateOrder, Dates, ORDERS, clock};
use super::dialect::Notation;
use super::field::{Content, level_finder};
use super::numbers::{Decimal, boolean, is_long_code, is_missing, is_void, sign_of};
use super::sheet::Table;
use crate::error::{Error, Result, ensure, invalid};
use crate::text::{exact, shortened};

/// One column of a table, with all that bears on what its cells mean.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub(super) table: &'a Table,
    pub(super) column: &'a Column,
    usual: Option<&'a Notation>,
}

impl Table {
    pub(crate) fn reading(&self, column: usize) -> Reading<'_> {
        Reading { table: self, column: &self.columns[column], usual: None }
    }
}

impl<'a> Reading<'a> {
    /// What the file leaves open is settled as it was in training.
    pub fn as_usual(self, usual: &'a Notation) -> Self {
        Self { usual: Some(usual), ..self }
    }

    /// Every cell must be a number or missing. A boolean is 0 or 1.
    pub fn numbers(self) -> Result<Vec<f64>> {
        self.check()?;
        self.quantities().or_else(|error| self.flags().ok_or(error))
    }

    /// The 0s and 1s of a column that has `true` or `false`, and else only those numbers and missing cells.
    pub(super) fn flags(self) -> Option<Vec<f64>> {
        let flag = |row: usize| match self.column.cell(row) {
            cell if self.is_missing(&cell) => Some(f64::NAN),
            cell => boolean(&cell).map(f64::from).or_else(|| cell.parse().ok().filter(|bit| [0.0, 1.0].contains(bit))),
        };
        let flags = (0..self.table.rows()).map(flag).collect::<Option<_>>()?;
        self.column.texts().any(|cell| boolean(cell).is_some()).then_some(flags)
    }

    fn quantities(self) -> Result<Vec<f64>> {
        let decimal = self.decimal().map_err(|cell| {
            let advice = "its mark may part decimals or thousands, and no other cell tells which; say which with --decimal point or --decimal comma";
            invalid!("column {:?}: {cell:?} is ambiguous: {advice}", self.column.name)
        })?;
        let codes: Vec<f64> =
            self.missing_words().filter_map(|word| decimal.parse(word).or(word.parse().ok())).collect();
        let parse = |cell: &str| {
            decimal.parse(cell).or_else(|| decimal.parse_open_end(cell).filter(|_| !self.is_missing(cell)))
        };
        let number = |row| {
            match self.column.number(row).or_else(|| parse(self.column.text(row))) {
            Some(number) if codes.contains(&number) => Ok(f64::NAN),
            Some(number) if number.abs() < 1e100 => Ok(number),
            Some(_) => Err(self.misfit(row, "is beyond the limit of 1e100; correct it or rescale the column")),
            None if self.is_missing(self.column.text(row).trim()) => Ok(f64::NAN),
            None => Err(self.misfit(row, "is not a number like the others; correct it, or name it with --missing if it means that there is no value")),
        }
        };
        let numbers: Vec<f64> = (0..self.table.rows()).map(number).collect::<Result<_>>()?;
        self.check_signs(&numbers).map(|()| numbers)
    }

    /// The first currency or percent sign among the column's `numbers`.
    pub(super) fn sign(self, numbers: &[f64]) -> Option<&'a str> {
        let is_plain = self.column.text.bytes().all(|byte| matches!(byte, b'+'..=b'9' | b'e' | b'E'));
        let cells = self.column.texts().zip(numbers).take_while(|_| !is_plain);
        cells.filter(|(_, number)| number.abs() > 0.0).find_map(|(cell, _)| sign_of(cell))
    }

    /// Refuses numbers in two units. Accounts show a currency only in some rows, but a hundredth must always be marked.
    fn check_signs(self, numbers: &[f64]) -> Result<()> {
        let Some(sign) = self.sign(numbers) else { return Ok(()) };
        let usual = self.usual.and_then(|usual| usual.sign.as_deref()).unwrap_or(sign);
        let written = (0..numbers.len()).filter(|&row| numbers[row].abs() > 0.0 && self.column.number(row).is_none());
        for row in written {
            let complaint = match sign_of(self.column.text(row)) {
                Some(own) if own != sign => format!("is in {own}, but other cells are in {sign}; write them all alike"),
                Some(own) if own != usual => format!("is in {own}, but the model learned from cells in {usual}"),
                None if sign == "%" => "has no percent sign, though other cells have one; write them all alike".into(),
                None if sign == "¢" => "has no ¢, though other cells have one; write them all alike".into(),
                _ => continue,
            };
            return Err(self.misfit(row, &complaint));
        }
        Ok(())
    }

    /// The days of a column that holds only times of day and durations.
    pub fn clocks(self) -> Option<Vec<f64>> {
        let days = |row: usize| {
            Some(self.column.cell(row))
                .filter(|cell| !self.is_missing(cell))
                .map_or(Some(f64::NAN), |cell| clock(&cell))
        };
        (0..self.table.rows()).map(days).collect()
    }

    /// Every cell must be a date or missing. `usual` and `near` are the order and a typical day in training.
    pub fn dates(self, usual: Option<DateOrder>, near: Option<f64>) -> Result<Dates> {
        self.check()?;
        let cells =
            || (0..self.table.rows()).map(|row| Some(self.column.cell(row)).filter(|cell| !self.is_missing(cell)));
        let given = self.table.dialect.date_order;
        let (mut readings, mut misfit) = (Vec::<Dates>::new(), 0);
        for order in given.or(usual).into_iter().chain(ORDERS.into_iter().filter(|_| given.is_none())) {
            match Dates::read(cells(), order, near) {
                Ok(dates) if dates.order.is_none() || dates.order == given.or(usual) => return Ok(dates),
                Ok(dates) => readings.push(dates),
                Err(row) => misfit = misfit.max(row),
            }
        }
        let mut readings = readings.into_iter();
        let advice =
            "is not a date like the others; correct it, or name it with --missing if it means that there is no value";
        let first = readings.next().ok_or_else(|| self.misfit(misfit, advice))?;
        for other in readings.filter(|other| other.rivals(&first)) {
            if let Some(row) = first.days.iter().zip(&other.days).position(|(a, b)| a.total_cmp(b).is_ne()) {
                let year = other.order == Some(DateOrder::YearFirst);
                let (parts, orders) =
                    if year { ("the year from the day", "dmy, mdy or ymd") } else { ("day from month", "dmy or mdy") };
                let complaint = format!(
                    "is ambiguous: no date in the column tells {parts}; say which comes first with --date-order {orders}"
                );
                return Err(self.misfit(row, &complaint));
            }
        }
        Ok(first)
    }

    /// A cell that is the same number as one of the `known` levels, as 1 is for "01", is that level.
    pub fn categories(self, known: &[String]) -> Result<Content> {
        self.check()?;
        let decimal = self.decimal().unwrap_or(Decimal::Point);
        let number = |cell: &str, decimal: Decimal| {
            let value = decimal.parse(cell).filter(|_| !is_long_code(cell));
            value.or_else(|| boolean(cell).map(f64::from)).map(f64::to_bits)
        };
        let place_of = level_finder(known);
        let by_number: HashMap<u64, &String> =
            known.iter().filter_map(|level| Some((number(level, Decimal::Point)?, level))).collect();
        let shown = |cell: String| {
            let value = number(&cell, decimal);
            let is_code = |word: &String| value.is_some() && number(word, Decimal::Point) == value;
            if is_void(&cell) || self.missing_words().any(|word| cell.eq_ignore_ascii_case(word) || is_code(word)) {
                return String::new();
            }
            match (place_of(&cell).map(|place| &known[place]).or_else(|| by_number.get(&value?).copied()), value) {
                (Some(level), _) => level.clone(),
                // 1, 1.0 and 1,0 are one class, unless the column is known to hold text.
                (None, Some(bits)) if self.column.kind == Kind::Untyped && cell.contains(['.', ',']) => {
                    exact(f64::from_bits(bits))
                }
                _ => cell,
            }
        };
        let merges = known.is_empty() && self.column.kind != Kind::Categories;
        Ok(Content::of_cells((0..self.table.rows()).map(|row| self.column.cell(row)), shown, merges))
    }

    /// The dialect decides; or else the column's own cells, the other columns, and training, in that order. The error
    /// is a cell that nothing settles.
    pub(super) fn decimal(self) -> std::result::Result<Decimal, &'a str> {
        let (own, dialect) = (&self.column.marks, &self.table.dialect);
        let clear =
            if own.commas > own.points { Some(Decimal::Comma) } else { (own.points > 0).then_some(Decimal::Point) };
        let (None, Some(cell)) = (dialect.decimal.or(clear), &own.doubtful) else {
            return Ok(dialect.decimal.or(clear).unwrap_or(Decimal::Point));
        };
        // Between commas, "1,2" in another column may be a list, and tells nothing of `1.234`.
        let may_group = dialect.delimiter != Some(',') || self.table.columns.len() == 1;
        let shown = if cell.contains(',') { Decimal::Comma } else { Decimal::Point };
        match (self.table.marks, self.usual) {
            _ if shown == Decimal::Point && !may_group => Ok(shown),
            ((true, false), _) => Ok(Decimal::Point),
            ((false, true), _) => Ok(Decimal::Comma),
            (_, Some(&Notation { decimal: Some(mark), grouped, .. })) => {
                (grouped || mark == shown).then_some(mark).ok_or(cell)
            }
            ((false, false), None) if dialect.delimiter == Some(';') => Err(cell),
            _ => (shown == Decimal::Point).then_some(shown).ok_or(cell),
        }
    }

    pub(super) fn missing_words(self) -> impl Iterator<Item = &'a String> {
        self.table.dialect.missing.iter().chain(self.usual.into_iter().flat_map(|usual| &usual.missing))
    }

    pub(super) fn is_missing(self, cell: &str) -> bool {
        is_missing(cell) || self.missing_words().any(|word| cell.eq_ignore_ascii_case(word))
    }

    /// Refuses cells whose values the file does not give.
    pub(super) fn check(self) -> Result<()> {
        let Column { name, kind, text, .. } = self.column;
        ensure!(
            *kind != Kind::Unreadable,
            "column {name:?} holds lists, records, bytes, or numbers of 16 or 256 bits; save it as ordinary numbers or text"
        );
        let formula =
            text.contains(NO_RESULT).then(|| self.column.texts().find_map(|cell| cell.strip_prefix(NO_RESULT)));
        formula.flatten().map_or(Ok(()), |address| {
            Err(invalid!("the formula in cell {address} of column {name:?} was saved without its result; open the workbook in a spreadsheet, recalculate it and save it"))
        })
    }

    fn misfit(self, row: usize, complaint: &str) -> Error {
        let cell = shortened(&self.column.cell(row), 60);
        invalid!("{} of column {:?}: {cell:?} {complaint}", self.table.places[row], self.column.name)
    }
}
