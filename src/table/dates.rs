//! Dates and times as days since 1970-01-01.

use std::borrow::Cow;
use std::collections::BTreeSet;

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::{SignedDuration, Span, SpanTotal, Unit};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::numeric::stats;

pub const SECONDS_IN_A_DAY: f64 = 86_400.0;
const EPOCH: Date = Date::constant(1970, 1, 1);

/// What comes first in a date such as 01/02/03.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    /// 1 February 2003.
    DayFirst,
    /// 2 January 2003.
    MonthFirst,
    /// 3 February 2001.
    YearFirst,
}

pub const ORDERS: [DateOrder; 3] = [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst];

const CLEAR: &str = "%Y-%m-%d|%Y/%m/%d|%Y.%m.%d|%d.%m.%Y|%d %b %Y|%d %B %Y|%d-%b-%Y|%d%b%Y|%b %d, %Y|%B %d, %Y|\
                     %b %d %Y|%B %d %Y|%a, %d %b %Y|%A, %B %d, %Y|%d-%b-%y|%d %b %y|\
                     %d. %m. %Y|%Y. %m. %d.|%Y年%m月%d日";
const ORDERED: [&str; 3] = [
    "%d/%m/%Y|%d-%m-%Y|%d/%m/%y|%d-%m-%y|%d.%m.%y",
    "%m/%d/%Y|%m-%d-%Y|%m/%d/%y|%m-%d-%y|%m.%d.%y",
    "%y/%m/%d|%y-%m-%d|%y.%m.%d",
];
const MONTHS: &str = "%Y-%m|%Y/%m|%YM%m|%m/%Y|%m-%Y|%b %Y|%B %Y|%b-%Y|%b-%y|%YQ%m|%Y-Q%m|%Y Q%m|Q%m %Y";
/// These also read as numbers.
const NUMERIC_MONTHS: &str = "%m.%Y";
const TIMES: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// A cell with plain spaces and digits, and without the marks of direction that Windows puts around each number.
fn plain(cell: &str) -> Cow<'_, str> {
    let is_shown = |letter: &char| !matches!(letter, '\u{200e}' | '\u{200f}');
    if cell.is_ascii() { cell.into() } else { cell.nfkc().filter(is_shown).collect() }
}

fn formats(order: DateOrder) -> impl Iterator<Item = &'static str> {
    [CLEAR, ORDERED[order as usize], MONTHS, NUMERIC_MONTHS].into_iter().flat_map(|formats| formats.split('|'))
}

/// A date, and the seconds from its midnight in UTC. A month or a quarter stands for its first day.
fn parse(cell: &str, format: &str) -> Option<(Date, f64)> {
    let (mut parts, length) = BrokenDownTime::parse_prefix(format, cell).ok()?;
    let is_month = parts.day().is_none();
    parts.set_day(parts.day().or(Some(1))).ok()?;
    if format.contains('Q') {
        parts.set_month(Some(3 * parts.month()? - 2)).ok()?;
    }
    // `%Y` also takes the first digits of a day, a short year or a code.
    let years = if is_month { 1800..=2200 } else { 1000..=9999 };
    let date = parts.to_date().ok().filter(|date| years.contains(&date.year()))?;
    match cell.get(length..)? {
        "" => Some((date, 0.0)),
        _ if is_month => None,
        rest => Some((date, seconds(rest.strip_prefix(['T', ' ', ','])?.trim_start())?)),
    }
}

fn seconds(text: &str) -> Option<f64> {
    // ISO 8601 allows a decimal comma, and 24:00 for the end of a day. The parser knows neither, nor "p.m.".
    if let Some(rest) = text.strip_prefix("24:") {
        return Some(seconds(&format!("00:{rest}"))? + SECONDS_IN_A_DAY);
    }
    let text =
        if text.contains([',', 'm']) { text.replace(',', ".").replace(".m.", "m").into() } else { Cow::from(text) };
    let (parts, length) = TIMES.iter().find_map(|format| BrokenDownTime::parse_prefix(format, &*text).ok())?;
    let zone = text.get(length..)?.trim_start();
    let offset = match ["Z", "UTC", "GMT"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone) {
        "" => 0,
        // A zone's name after its offset adds nothing.
        zone => {
            let offset = zone.split([' ', '[']).next()?;
            ["%:z", "%z", "%:::z"]
                .iter()
                .find_map(|format| BrokenDownTime::parse(format, offset).ok())?
                .offset()?
                .seconds()
        }
    };
    Some(parts.to_time().ok()?.duration_since(Time::midnight()).as_secs_f64() - f64::from(offset))
}

/// A time of day such as `6:30 PM`, or a duration such as `9 days` or `2 days 26:30:00`, in days.
pub fn clock(cell: &str) -> Option<f64> {
    let cell = &plain(cell);
    // Other units are left alone, since `5 m` may be a length.
    let is_duration = cell.contains(':') || cell.ends_with(" day") || cell.ends_with(" days");
    let span = || cell.parse::<Span>().or_else(|_| format!("{cell}:00").parse()).ok().filter(|_| is_duration);
    let duration = || span()?.total(SpanTotal::from(Unit::Day).days_are_24_hours()).ok();
    seconds(cell).map(|seconds| seconds / SECONDS_IN_A_DAY).or_else(duration)
}

fn could_be_date(cell: &str) -> bool {
    (6..=60).contains(&cell.len()) && cell.bytes().filter(u8::is_ascii_digit).count() >= 2
}

/// Whether a cell is a date in any order. A month alone counts only with `months`, since codes look alike.
pub fn is_date(cell: &str, months: bool) -> bool {
    let mut formats = [CLEAR].into_iter().chain(ORDERED).chain(months.then_some(MONTHS)).flat_map(|all| all.split('|'));
    let cell = &plain(cell);
    could_be_date(cell) && formats.any(|format| parse(cell, format).is_some())
}

/// A column of dates, as one order reads it.
pub struct Dates {
    /// NaN is missing.
    pub days: Vec<f64>,
    pub order: Option<DateOrder>,
    pub has_short_years: bool,
}

impl Dates {
    /// `None` is a missing cell, and the error is the first row that is no date. Years of two digits lie within fifty
    /// years of the day `near`, or else as close together as they can.
    pub fn read(
        cells: impl Iterator<Item = Option<impl AsRef<str>>>,
        order: DateOrder,
        near: Option<f64>,
    ) -> Result<Self, usize> {
        let (mut dates, mut last, mut is_ordered) = (Vec::new(), "%Y-%m-%d", false);
        for (row, cell) in cells.enumerate() {
            let read = |cell: &str| {
                let mut formats = [last].into_iter().chain(formats(order)).filter(|_| could_be_date(cell));
                formats.find_map(|format| Some((parse(cell, format)?, format))).ok_or(row)
            };
            let date = cell.map(|cell| read(&plain(cell.as_ref()))).transpose()?;
            if let Some((_, format)) = date.filter(|&(_, format)| format != last) {
                last = format;
                is_ordered |= ORDERED[order as usize].split('|').any(|ordered| ordered == format);
            }
            dates.push(date.map(|((date, seconds), _)| (date, seconds, last.contains('y'))));
        }
        let short: BTreeSet<i16> = dates.iter().flatten().filter(|date| date.2).map(|date| date.0.year()).collect();
        let latest =
            near.map_or_else(|| latest_year(&short), |days| (2020.0 + days / 365.25).clamp(1100.0, 9000.0) as i16);
        let days = |&(date, seconds, is_short): &(Date, f64, bool)| {
            let centuries = if is_short { (latest - date.year()).div_euclid(100) } else { 0 };
            let date = if centuries == 0 { date } else { date.saturating_add(Span::new().years(100 * centuries)) };
            date.duration_since(EPOCH).as_secs_f64() / SECONDS_IN_A_DAY + seconds / SECONDS_IN_A_DAY
        };
        let days = dates.iter().map(|date| date.as_ref().map_or(f64::NAN, days)).collect();
        Ok(Self { days, order: is_ordered.then_some(order), has_short_years: !short.is_empty() })
    }

    /// Nearly any date with a short year can also be read year first. That reading counts only where it makes more
    /// sense than another: its dates lie closer together, or they alone are in order.
    pub fn rivals(&self, other: &Self) -> bool {
        let (own, others) = (stats::known(&self.days), stats::known(&other.days));
        let span = |days: &[f64]| Some(stats::range(days)).map_or(0.0, |(low, high)| high - low);
        let in_order = |days: &[f64]| days.is_sorted() || days.iter().rev().is_sorted();
        self.order != Some(DateOrder::YearFirst)
            || if in_order(&own) == in_order(&others) { span(&own) < span(&others) } else { in_order(&own) }
    }
}

/// The year before the widest gap in a century's circle, from 1950 to 2049.
fn latest_year(years: &BTreeSet<i16>) -> i16 {
    let gaps = years.iter().zip(years.iter().cycle().skip(1));
    gaps.max_by_key(|&(year, next)| (next - year).rem_euclid(100)).map_or(0, |(year, _)| 1950 + (year - 1950) % 100)
}

/// Days since 1970 in ISO 8601, with the time only if there is one.
pub fn format(days: f64) -> String {
    let since = SignedDuration::from_millis((days * SECONDS_IN_A_DAY * 1e3).round() as i64);
    let moment = EPOCH.at(0, 0, 0, 0).checked_add(since).ok().filter(|_| days.is_finite());
    moment.map_or(String::new(), |moment| {
        moment.strftime(if days.fract() == 0.0 { "%F" } else { "%F %T%.f" }).to_string()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_its_day() {
        // 1 April 1970 is day 31 + 28 + 31.
        for (cells, day) in [
            (&["1970-04", "Apr 1970", "1970Q2", "Q2 1970", "01APR1970", "Wed, 01 Apr 1970 00:00:00 GMT"][..], 90.0),
            (&["1970-04-01 06:00", "1/4/70 6:00 AM", "1970-04-01T11:30+05:30", "1970-04-01 07:00:00 +0100 CET"], 90.25),
        ] {
            let dates = Dates::read(cells.iter().map(Some), DateOrder::DayFirst, None).unwrap();
            assert_eq!(dates.days, vec![day; cells.len()]);
        }
        assert!(!["1970Q5", "1970-13", "1970-02-30", "1970-04-01 06:00 PST"].iter().any(|cell| is_date(cell, true)));
    }
}
