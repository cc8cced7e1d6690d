//! Finds a column's type where its source does not say.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use super::column::Kind;
use super::dates::{self, DateOrder, Dates, is_date};
use super::dialect::Notation;
use super::field::Content;
use super::numbers::{Decimal, is_missing, is_number, open_end, outlasts_its_number};
use super::reading::Reading;
use crate::error::{Result, invalid};
use crate::numeric::stats;
use crate::text::{exact, quoted};

/// The most numbers and words that pass for the levels of one scale.
const MOST_LEVELS: usize = 12;

/// A column's content, and how it was read if that was not plain: words that follow "Read COLUMN".
pub type Judged = (Content, Option<String>);

impl<'a> Reading<'a> {
    /// Numbers or dates if most cells are, and then any other cell is an error; otherwise categories.
    pub fn judge(self) -> Result<Judged> {
        self.check()?;
        let categories = |remark: Option<&str>| {
            let content = self.categories(&[])?;
            let remark = remark.map(String::from).or_else(|| self.remark_on_spellings(&content));
            Ok((content, remark))
        };
        let kind = self.column.kind;
        if kind == Kind::Categories {
            return categories(None);
        }
        // No number starts as 07.2024 does.
        let is_padded = |cell: &str| matches!(cell.as_bytes(), [b'0', b'1'..=b'9', b'.', ..]);
        if self.column.texts().any(is_padded)
            && let Ok(dates) = self.dates(None, None)
        {
            let remark = remark_on_dates(&dates).unwrap_or("as dates".into());
            return Ok((Content::Dates(dates.days, dates.order), Some(remark)));
        }
        let as_levels = || categories(Some("as categories, since a few numbers and words recur there"));
        let not_numbers = match self.numbers() {
            Ok(_) if self.open_end().is_some() && are_levels(&self.counts()) => return as_levels(),
            Ok(_)
                if kind == Kind::Text && self.holds_codes() && self.flags().is_none() && self.open_end().is_none() =>
            {
                return categories(Some("as categories, since the file stores text there"));
            }
            Ok(numbers) => {
                let remark = self.remark_on_numbers(&numbers);
                return Ok((Content::Numbers(numbers), remark));
            }
            Err(error) => error,
        };
        let not_dates = match self.dates(None, None) {
            Ok(dates) => {
                let remark = remark_on_dates(&dates);
                return Ok((Content::Dates(dates.days, dates.order), remark));
            }
            Err(error) => error,
        };
        let counts = self.counts();
        let are_many = counts.len() > MOST_LEVELS || 2 * counts.len() > counts.values().sum();
        if let Some(days) = are_many.then(|| self.clocks()).flatten() {
            return Ok((Content::Numbers(days), Some("as times, in days".into())));
        }
        let mostly = |is_of_kind: fn(&str) -> bool| {
            let fitting: Vec<usize> =
                counts.iter().filter(|(cell, _)| is_of_kind(cell)).map(|(_, &count)| count).collect();
            2 * fitting.iter().sum::<usize>() >= counts.values().sum() || 2 * fitting.len() > counts.len()
        };
        match kind != Kind::Text && mostly(is_number) {
            true if are_levels(&counts) => as_levels(),
            true => Err(invalid!("{not_numbers}; or take the column as categories with --category")),
            false if mostly(|cell| is_date(cell, false)) => Err(not_dates),
            false => categories(None),
        }
    }

    /// The same for a column whose values are given back to the user, so that booleans must stay words.
    pub fn judge_as_written(self) -> Result<Judged> {
        if self.flags().is_some() { Ok((self.categories(&[])?, None)) } else { self.judge() }
    }

    /// The same for a target, which `classify` makes classes in any case.
    pub fn judge_target(self, classify: bool) -> Result<Judged> {
        let (content, remark) = match self.judge_as_written() {
            Ok((Content::Numbers(numbers), remark)) if classify && !self.column.texts().any(outlasts_its_number) => (
                Content::of_cells(numbers.into_iter().map(|number| exact(number).into()), |class| class, false),
                remark,
            ),
            _ if classify => (self.categories(&[])?, None),
            judged => judged?,
        };
        let (Content::Categories { levels, codes }, Kind::Untyped) = (&content, self.column.kind) else {
            return Ok((content, remark));
        };
        // "None" is a common class, and so is NA among codes such as EU and AS.
        let is_gap = |level: &str| is_missing(level) && !level.eq_ignore_ascii_case("none");
        let gaps: Vec<&String> = levels.iter().filter(|level| !level.is_empty() && is_gap(level)).collect();
        let is_code = |level: &String| {
            level.is_empty() || level.len() == 2 && level.bytes().all(|letter| letter.is_ascii_uppercase())
        };
        Ok(if gaps.is_empty() {
            (content, remark)
        } else if levels.iter().all(is_code) {
            (content, Some("with \"NA\" as a class; --missing NA says that it is none".into()))
        } else {
            let classes = codes.iter().map(|&code| levels[code].as_str().into());
            (
                Content::of_cells(classes, |class| if is_gap(&class) { String::new() } else { class }, false),
                Some(format!("with {} as missing; --category keeps every class", quoted(gaps))),
            )
        })
    }

    /// What a new file may leave open about this column.
    pub fn notation(self, content: &Content) -> Notation {
        let decimal = self.decimal().ok().filter(|_| matches!(content, Content::Numbers(_)));
        let group = if decimal == Some(Decimal::Comma) { '.' } else { ',' };
        let grouped = decimal.is_some()
            && self.column.text.contains(group)
            && self.column.texts().any(|cell| cell.contains(group) && is_number(cell));
        let decimal = decimal.filter(|&mark| grouped || mark == Decimal::Comma);
        let sign = content.numbers().and_then(|numbers| self.sign(numbers)).map(String::from);
        Notation { decimal, grouped, missing: self.missing_words().cloned().collect(), sign }
    }

    /// The first row with a cell such as `>20`.
    fn open_end(self) -> Option<usize> {
        let may_have_one = self.column.text.contains(['<', '>', '≤', '≥', '+']);
        let mut cells = self.column.texts().take_while(|_| may_have_one);
        cells.position(|cell| open_end(cell).is_some() && !self.is_missing(cell))
    }

    /// Numbers that are stored as text are labels, unless they have decimals and differ in most rows.
    fn holds_codes(self) -> bool {
        let counts = self.counts();
        !counts.is_empty() && (2 * counts.len() <= counts.values().sum() || !self.column.text.contains(['.', ',']))
    }

    fn remark_on_numbers(self, numbers: &[f64]) -> Option<String> {
        let Notation { decimal, grouped, .. } = self.notation(&Content::Numbers(Vec::new()));
        let marks = decimal.map(|mark| match (mark, grouped) {
            (Decimal::Comma, false) => "decimal commas".into(),
            (Decimal::Comma, true) => "decimal commas, and points between thousands".into(),
            (Decimal::Point, _) => "commas between thousands".into(),
        });
        let gaps = (0..numbers.len()).filter(|&row| numbers[row].is_nan()).map(|row| self.column.text(row));
        let words: BTreeSet<&str> = gaps.filter(|word| !["", "NA", "NaN", "?", "#N/A"].contains(word)).collect();
        let gaps = (!words.is_empty()).then(|| format!("{} as missing", quoted(words)));
        let open_end = self
            .open_end()
            .map(|row| format!("open ends as numbers, such as {:?} as {}", self.column.text(row), numbers[row] as f32));
        let found: Vec<String> = marks.into_iter().chain(gaps).chain(open_end).collect();
        (!found.is_empty()).then(|| format!("with {}", found.join(", and ")))
    }

    fn remark_on_spellings(self, content: &Content) -> Option<String> {
        let Content::Categories { levels, codes } = content else { return None };
        let mut cells = self.column.texts().map(str::trim).zip(codes.iter().map(|&code| &levels[code]));
        let (cell, level) = cells.find(|(cell, level)| cell != level && !level.is_empty() && !is_number(level))?;
        Some(format!("with spellings such as {cell:?} and {level:?} as one category; --category keeps them apart"))
    }

    /// How often each cell occurs that is not missing.
    fn counts(self) -> HashMap<Cow<'a, str>, usize> {
        let mut counts = HashMap::new();
        (0..self.table.rows()).for_each(|row| *counts.entry(self.column.cell(row)).or_insert(0) += 1);
        counts.retain(|cell, _| !self.is_missing(cell));
        counts
    }
}

/// Whether numbers and words are the levels of one scale. A slip would not recur, and measurements would not all repeat.
fn are_levels(counts: &HashMap<Cow<'_, str>, usize>) -> bool {
    counts.len() <= MOST_LEVELS
        && counts.values().sum::<usize>() >= 3 * counts.len()
        && counts.iter().all(|(cell, &count)| count > 1 || is_number(cell))
        && !counts.keys().all(|cell| is_number(cell))
}

fn remark_on_dates(Dates { days, order, has_short_years }: &Dates) -> Option<String> {
    let order = order.map(|order| match order {
        DateOrder::DayFirst => " with the day first",
        DateOrder::MonthFirst => " with the month first",
        DateOrder::YearFirst => " with the year first",
    });
    let years = has_short_years.then(|| {
        let (first, last) = stats::range(&stats::known(days));
        format!(" from {} to {}, though the file gives no century", dates::format(first), dates::format(last))
    });
    (order.is_some() || years.is_some())
        .then(|| format!("as dates{}{}", order.unwrap_or(""), years.unwrap_or_default()))
}
