//! How a table is written.

use serde::{Deserialize, Serialize};

use super::dates::DateOrder;
use super::numbers::Decimal;

/// How a table is written. What is not said here is found from the file, or else is an error that names the setting.
///
/// ```
/// # use rbfront::prelude::*;
/// let dialect = Dialect::new().missing("-999").category("age");
/// let samples = Roles::new().target("strength").dialect(dialect).read("data/concrete.csv")?;
/// assert!(samples.table()?.numbers("age").is_err());
/// # Ok::<(), rbfront::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dialect {
    pub(super) header: Option<usize>,
    pub(super) sheet: Option<String>,
    pub(super) delimiter: Option<char>,
    pub(super) encoding: Option<String>,
    pub(super) decimal: Option<Decimal>,
    pub(super) date_order: Option<DateOrder>,
    pub(super) missing: Vec<String>,
    pub(super) category: Vec<String>,
}

impl Dialect {
    /// Everything is found from the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// The line that holds the columns' names, from 1; or 0 if there is none.
    pub fn header(self, line: usize) -> Self {
        Self { header: Some(line), ..self }
    }

    /// The worksheet of a workbook, by name or by position from 1.
    pub fn sheet(self, sheet: &str) -> Self {
        Self { sheet: Some(sheet.into()), ..self }
    }

    /// What parts two cells. A space stands for any run of spaces and tabs.
    pub fn delimiter(self, delimiter: char) -> Self {
        Self { delimiter: Some(delimiter), ..self }
    }

    /// The encoding, by any of its names on the web, such as `latin1`, `utf-16le` or `shift_jis`.
    pub fn encoding(self, name: &str) -> Self {
        Self { encoding: Some(name.into()), ..self }
    }

    /// The mark before the decimals.
    pub fn decimal(self, mark: Decimal) -> Self {
        Self { decimal: Some(mark), ..self }
    }

    /// What comes first in a date such as 01/02/03.
    pub fn date_order(self, order: DateOrder) -> Self {
        Self { date_order: Some(order), ..self }
    }

    /// Adds a word or a number that stands for a missing value, in any column.
    pub fn missing(mut self, word: &str) -> Self {
        self.missing.push(word.trim().into());
        self
    }

    /// Adds a column whose cells are categories, whatever they look like.
    pub fn category(mut self, column: &str) -> Self {
        self.category.push(column.into());
        self
    }
}

/// How a column was written in training. It settles what a new file leaves open.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Notation {
    /// Set where the numbers had commas, or grouped thousands.
    pub decimal: Option<Decimal>,
    /// Whether the other mark grouped thousands.
    pub grouped: bool,
    /// The words that were said to be missing values.
    pub missing: Vec<String>,
    /// The currency or percent sign of its numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sign: Option<String>,
}

impl Notation {
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}
