//! Numbers as people write them. Decimal commas are recognised here and nowhere else.

use serde::{Deserialize, Serialize};

/// The mark before the decimals. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    /// As in 1,234.5.
    Point,
    /// As in 1.234,5.
    Comma,
}

/// Currencies that are written as a word beside the amount.
const CURRENCIES: [&str; 8] = ["USD", "EUR", "GBP", "CHF", "kr.", "kr", "zł", "Kč"];

/// Whether a cell is empty or a spreadsheet's error, which no column takes for a value.
pub fn is_void(cell: &str) -> bool {
    const ERRORS: [&str; 9] = ["N/A", "DIV/0!", "VALUE!", "REF!", "NAME?", "NUM!", "NULL!", "SPILL!", "CALC!"];
    cell.strip_prefix('#').map_or(cell.is_empty(), |name| ERRORS.iter().any(|error| name.eq_ignore_ascii_case(error)))
}

/// Whether a cell among numbers or dates is a missing one. A dash is not, since accounts write zero so.
pub fn is_missing(cell: &str) -> bool {
    const WORDS: [&str; 13] =
        ["NA", "NaN", "-NaN", "NaT", "<NA>", "N/A", "n.a.", "NULL", "\\N", "None", "missing", "?", "."];
    is_void(cell) || WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether a cell is a whole number with more digits than a float keeps.
pub fn is_long_code(cell: &str) -> bool {
    cell.len() > 15 && cell.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit())
}

/// `true` or `false`, in any letter case.
pub fn boolean(cell: &str) -> Option<bool> {
    let is_true = cell.trim().eq_ignore_ascii_case("true");
    (is_true || cell.trim().eq_ignore_ascii_case("false")).then_some(is_true)
}

/// Whether a cell that reads as a number could not be written back from it.
pub fn outlasts_its_number(cell: &str) -> bool {
    is_long_code(cell) || boolean(cell).is_some() || open_end(cell).is_some()
}

/// The bound in a cell such as `>20`, `<0.5` or `65+`, and the side of it that is meant: 1, −1, or 0 for the bound too.
pub fn open_end(cell: &str) -> Option<(&str, f64)> {
    const SIDES: [(&str, f64); 6] = [("<=", 0.0), (">=", 0.0), ("≤", 0.0), ("≥", 0.0), ("<", -1.0), (">", 1.0)];
    let signed = SIDES.iter().find_map(|&(sign, side)| Some((cell.strip_prefix(sign)?.trim_start(), side)));
    signed.or_else(|| Some((cell.strip_suffix('+')?, 0.0))).filter(|(bound, _)| is_number(bound))
}

/// The currency or percent sign of a cell that is a number.
pub fn sign_of(cell: &str) -> Option<&str> {
    let symbol = cell.matches(|letter| letter == '%' || is_currency(letter)).next();
    CURRENCIES
        .into_iter()
        .chain(["R$"])
        .find(|name| cell.contains(name))
        .map(|name| name.trim_end_matches('.'))
        .or(symbol)
}

fn is_currency(letter: char) -> bool {
    matches!(letter, '$' | '¢'..='¥' | '₠'..='₿')
}

/// Whether a cell is a number with either mark.
pub fn is_number(cell: &str) -> bool {
    Decimal::Point.parse(cell).or_else(|| Decimal::Comma.parse(cell)).is_some()
}

impl Decimal {
    /// A finite number, perhaps with grouped thousands, a currency or percent sign, or brackets for a minus.
    pub(crate) fn parse(self, cell: &str) -> Option<f64> {
        let plain = (self == Self::Point || !cell.contains('.')).then(|| cell.parse::<f64>().ok()).flatten();
        plain.or_else(|| self.parse_dressed(cell)).filter(|number| number.is_finite())
    }

    /// An [`open_end`] as a number. Half of the bound's last digit keeps `>20` apart from 20, and `<1` above zero.
    pub(crate) fn parse_open_end(self, cell: &str) -> Option<f64> {
        let (bound, side) = open_end(cell)?;
        let number = self.parse(bound)?;
        let fraction = bound.split_once(if self == Self::Point { '.' } else { ',' }).map_or("", |parts| parts.1);
        let decimals = fraction.bytes().take_while(u8::is_ascii_digit).count() + 2 * usize::from(bound.contains('%'));
        let last_digit = 10f64.powi(decimals as i32).recip();
        // With an exponent, the whole number may be smaller than that.
        let step = if number == 0.0 { last_digit } else { last_digit.min(number.abs()) };
        Some(number + side * step / 2.0)
    }

    fn parse_dressed(self, cell: &str) -> Option<f64> {
        let (mark, group) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let dressing = |letter: char| is_currency(letter) || letter.is_whitespace();
        let named = |name: &&str| {
            cell.strip_prefix(name)
                .filter(|rest| rest.starts_with(dressing))
                .or_else(|| cell.strip_suffix(name)?.strip_suffix(dressing))
        };
        let cell = CURRENCIES.iter().find_map(named).or_else(|| cell.strip_prefix("R$")).unwrap_or(cell);
        if let Some(inside) = cell.trim_matches(dressing).strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            let size = (!inside.contains('(')).then(|| self.parse_dressed(inside)).flatten();
            return size.filter(|size| size.is_sign_positive()).map(|size| -size);
        }
        let (cell, shift) = cell.strip_suffix('%').map_or((cell, ""), |share| (share, "e-2"));
        let cell = cell.trim_matches(dressing);
        let negative = cell.strip_prefix(['-', '−']);
        // Accounts write the minus last.
        let negative =
            negative.or(cell.strip_suffix('-').filter(|size| size.starts_with(|first: char| first.is_ascii_digit())));
        let digits = negative.or(cell.strip_prefix('+')).unwrap_or(cell).trim_start_matches(dressing);
        if !digits.starts_with(|first: char| first.is_ascii_digit() || first == mark) {
            return None;
        }
        let (whole, decimals) =
            digits.split_once(mark).map_or((digits, None), |(whole, decimals)| (whole, Some(decimals)));
        let groups: Vec<&str> = whole.split([group, '\'', '’', ' ', '\u{a0}', '\u{202f}']).collect();
        let is_group = |group: &&str| group.len() == 3 && group.bytes().all(|digit| digit.is_ascii_digit());
        if groups.len() > 1
            && !((1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0') && groups[1..].iter().all(is_group))
        {
            return None;
        }
        let point = if decimals.is_some() { "." } else { "" };
        let size: f64 = format!("{}{point}{}{shift}", groups.concat(), decimals.unwrap_or("")).parse().ok()?;
        Some(if negative.is_some() { -size } else { size })
    }
}

/// What cells tell of their decimal mark.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    /// The cells that are numbers only with a decimal point, and only with a decimal comma.
    pub points: usize,
    pub commas: usize,
    /// A cell such as `1,234` or `1.234`, which is a different number with each mark.
    pub doubtful: Option<String>,
}

impl Marks {
    pub fn add<'a>(&mut self, cells: impl Iterator<Item = &'a str>, has_commas: bool) {
        for cell in cells.filter(|cell| cell.contains(['.', ','])) {
            // Most columns have no comma at all, and one clear cell settles them.
            if !has_commas && self.points > 0 {
                break;
            }
            match (Decimal::Point.parse(cell), Decimal::Comma.parse(cell)) {
                (Some(_), None) => self.points += 1,
                (None, Some(_)) => self.commas += 1,
                (Some(_), Some(_)) if self.doubtful.is_none() => self.doubtful = Some(cell.into()),
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Decimal::{Comma, Point};

    #[test]
    fn each_mark_reads_its_own_spellings() {
        let cases = [
            ("1.5e3", Some(1500.0), None),
            ("1,5E-1", None, Some(0.15)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("0,234", None, Some(0.234)),
            ("−1.234,5", None, Some(-1234.5)),
            ("-$1,234.50", Some(-1234.5), None),
            ("1 234,5 €", None, Some(1234.5)),
            ("R$ 3,05", None, Some(3.05)),
            ("-3,05 kr", None, Some(-3.05)),
            ("CHF 3’050.00", Some(3050.0), None),
            ("₹12.5", Some(12.5), None),
            ("EUR1", None, None),
            ("12.3%", Some(0.123), None),
            ("1.2.2024", None, None),
            ("inf", None, None),
            ("--1", None, None),
            ("-", None, None),
            ("$(1,234.50)", Some(-1234.5), None),
            ("(6,9 %)", None, Some(-0.069)),
            ("(-1)", None, None),
            ("1.95-", Some(-1.95), None),
            ("-1-", None, None),
        ];
        for (cell, point, comma) in cases {
            assert_eq!((Point.parse(cell), Comma.parse(cell)), (point, comma), "{cell}");
        }
    }
}
