//! The kinds of input, and what they have in common.

use serde::{Deserialize, Serialize};

use super::{CategoryCoding, NumberCoding};
use crate::error::Result;
use crate::table::dates::{self, DateOrder};
use crate::table::{Content, Reading};
use crate::text::{brief, list};

/// How one input becomes one or more features.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Coding {
    Number(NumberCoding),
    /// Days since 1970-01-01.
    Date {
        days: NumberCoding,
        order: Option<DateOrder>,
    },
    Category(CategoryCoding),
}

impl Coding {
    pub fn features(&self) -> usize {
        match self {
            Self::Number(coding) | Self::Date { days: coding, .. } => coding.features(),
            Self::Category(coding) => coding.unseen.len(),
        }
    }

    pub fn number(&self) -> Option<&NumberCoding> {
        match self {
            Self::Number(coding) | Self::Date { days: coding, .. } => Some(coding),
            Self::Category(_) => None,
        }
    }

    /// Reads a column as the type that this input had in training. `earlier` is the order of dates in rows above.
    pub fn read(&self, cells: Reading<'_>, earlier: Option<DateOrder>) -> Result<Content> {
        match self {
            Self::Number(_) => cells.numbers().or_else(|error| cells.clocks().ok_or(error)).map(Content::Numbers),
            Self::Date { days, order } => cells
                .dates(earlier.or(*order), Some(days.low.midpoint(days.high)))
                .map(|dates| Content::Dates(dates.days, dates.order)),
            Self::Category(coding) => cells.categories(&coding.levels),
        }
    }

    /// The rows of a category that training did not have.
    pub fn unseen<'a>(&self, content: &'a Content) -> impl Iterator<Item = usize> + 'a {
        let (places, codes) = match (self, content) {
            (Self::Category(coding), Content::Categories { levels, codes }) => (coding.places(levels), &codes[..]),
            _ => (Vec::new(), &[][..]),
        };
        (0..codes.len()).filter(move |&row| places[codes[row]].is_none())
    }
}

impl std::fmt::Display for Coding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (coding, kind, show): (_, _, fn(f64) -> String) = match self {
            Self::Number(coding) => (coding, "a number", brief),
            Self::Date { days, .. } => (days, "a date", dates::format),
            Self::Category(coding) => {
                let levels = list(coding.levels.iter().map(|level| if level.is_empty() { "(missing)" } else { level }));
                return match coding.uses_means() {
                    true => write!(f, "{} categories, each replaced by its shrunken mean target", coding.levels.len()),
                    false => write!(f, "a category: {levels}"),
                };
            }
        };
        let steps = if coding.forms.iter().any(|form| form.log_offset.is_some()) {
            "logarithm taken, standardised"
        } else {
            "standardised"
        };
        let flag = if coding.flags_missing { ", with a flag" } else { "" };
        write!(
            f,
            "{kind} from {} to {}; {steps}; {} where missing{flag}",
            show(coding.low),
            show(coding.high),
            show(coding.fill)
        )
    }
}
