//! The kinds of input, and what training saw of each.

use serde::{Deserialize, Serialize};

use super::{Bend, Scale};
use crate::data::constants::inputs::FAR;
use crate::error::Result;
use crate::numeric::stats;
use crate::table::dates::{self, DateOrder};
use crate::table::{Content, Reading, level_finder};
use crate::text::{brief, list};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Coding {
    Number(Span),
    /// Days since 1970-01-01.
    Date {
        days: Span,
        order: Option<DateOrder>,
    },
    Category(Category),
}

/// The training values of a number.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Span {
    pub low: f64,
    pub high: f64,
    pub median: f64,
    /// The scale on which distances between its values are measured.
    pub scale: Scale,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Category {
    /// The empty one is a blank.
    pub levels: Vec<String>,
    /// Each level's share of the training rows.
    pub shares: Vec<f64>,
}

/// The values that are not blank, rising; a zero if there are none.
pub fn known_sorted(values: &[f64]) -> Vec<f64> {
    let mut known: Vec<f64> = values.iter().filter(|value| !value.is_nan()).map(|value| value + 0.0).collect();
    known.sort_unstable_by(f64::total_cmp);
    if known.is_empty() { vec![0.0] } else { known }
}

impl Span {
    pub fn of(sorted: &[f64], scale: Scale) -> Self {
        Self { low: sorted[0], high: sorted[sorted.len() - 1], median: stats::median(sorted), scale }
    }

    /// The places of the values that lie far from a core which holds all others.
    pub fn far_rows(&self, values: &[f64]) -> Vec<usize> {
        let Bend::Tails { low, high, .. } = self.scale.bend else { return Vec::new() };
        let is_far = |value: f64| low < high && (value - value.clamp(low, high)).abs() > FAR * (high - low);
        (0..values.len()).filter(|&row| is_far(values[row])).collect()
    }

    /// The range without far values: a bend's core, or else three standard deviations on its scale.
    pub fn bulk(&self) -> (f64, f64) {
        match self.scale.bend {
            Bend::Tails { low, high, .. } if low < high => (low, high),
            Bend::Tails { .. } => (self.scale.value(-3.0).max(self.low), self.scale.value(3.0).min(self.high)),
            _ => (self.low, self.high),
        }
    }
}

impl Category {
    fn of(levels: &[String], codes: &[usize]) -> Self {
        let mut counts = vec![0.0; levels.len()];
        codes.iter().for_each(|&code| counts[code] += 1.0);
        let present = levels.iter().zip(counts).filter(|(_, count)| *count > 0.0);
        let (levels, shares) = present.map(|(level, count)| (level.clone(), count / codes.len() as f64)).unzip();
        Self { levels, shares }
    }

    /// The place of a blank: that of its own level, or else the one after all levels.
    pub fn blank(&self) -> usize {
        self.levels.iter().position(String::is_empty).unwrap_or(self.levels.len())
    }
}

impl Coding {
    /// `sorted` has the [`known_sorted`] values of a number or a date.
    pub fn of(content: &Content, sorted: &[f64]) -> Self {
        let span = || Span::of(sorted, Scale::resisting(sorted));
        match content {
            Content::Numbers(_) => Self::Number(span()),
            Content::Dates(_, order) => Self::Date { days: span(), order: *order },
            Content::Categories { levels, codes } => Self::Category(Category::of(levels, codes)),
        }
    }

    pub fn span(&self) -> Option<&Span> {
        match self {
            Self::Number(span) | Self::Date { days: span, .. } => Some(span),
            Self::Category(_) => None,
        }
    }

    pub fn category(&self) -> Option<&Category> {
        let Self::Category(category) = self else { return None };
        Some(category)
    }

    /// Reads a column as the type that this input had in training. `earlier` is the order of dates in rows above.
    pub fn read(&self, cells: Reading<'_>, earlier: Option<DateOrder>) -> Result<Content> {
        match self {
            Self::Number(_) => cells.numbers().or_else(|error| cells.clocks().ok_or(error)).map(Content::Numbers),
            Self::Date { days, order } => cells
                .dates(earlier.or(*order), Some(days.low.midpoint(days.high)))
                .map(|dates| Content::Dates(dates.days, dates.order)),
            Self::Category(category) => cells.categories(&category.levels),
        }
    }

    pub fn holds(&self, content: &Content) -> bool {
        matches!(
            (self, content),
            (Self::Number(_), Content::Numbers(_))
                | (Self::Date { .. }, Content::Dates(..))
                | (Self::Category(_), Content::Categories { .. })
        )
    }

    /// A column as the cells that features read. A level that training did not have gets the place after all others.
    pub fn cells(&self, content: &Content) -> Vec<f64> {
        let (Self::Category(Category { levels: own, .. }), Content::Categories { levels, codes }) = (self, content)
        else {
            return content.numbers().unwrap_or_default().to_vec();
        };
        let places: Vec<Option<usize>> = levels.iter().map(String::as_str).map(level_finder(own)).collect();
        codes.iter().map(|&code| places[code].unwrap_or(own.len()) as f64).collect()
    }

    /// The cell of a plain number. For a category, NaN is a blank, and any number but a level's place is an unseen level.
    pub fn cell(&self, number: f64) -> f64 {
        match self {
            Self::Category(category) if number.is_nan() => category.blank() as f64,
            Self::Category(category) if number < 0.0 || number.fract() != 0.0 => category.levels.len() as f64,
            _ => number,
        }
    }

    pub fn is_sound(&self) -> bool {
        match self {
            Self::Number(span) | Self::Date { days: span, .. } => span.low <= span.high && span.scale.is_sound(),
            Self::Category(Category { levels, shares }) => !levels.is_empty() && levels.len() == shares.len(),
        }
    }
}

impl std::fmt::Display for Coding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(span) if span.low == span.high => write!(f, "{} or blank", brief(span.low)),
            Self::Number(span) => {
                let tails = if span.scale.bend == Bend::Straight { "" } else { ", with a long tail" };
                write!(f, "a number from {} to {}{tails}", brief(span.low), brief(span.high))
            }
            Self::Date { days, .. } => {
                write!(f, "a date from {} to {}", dates::format(days.low), dates::format(days.high))
            }
            Self::Category(Category { levels, .. }) => {
                let shown = levels.iter().map(|level| if level.is_empty() { "(missing)" } else { level });
                write!(f, "a category: {}", list(shown))
            }
        }
    }
}
