//! A table's columns as plain values, and to and from polars.

pub use polars::prelude::DataFrame;
use polars::prelude::{Column as Series, DataType, PolarsError, TimeUnit};

use super::column::{Column, Kind, Values};
use super::dates::SECONDS_IN_A_DAY;
use super::field::{find_name, unique_names};
use super::numbers::outlasts_its_number;
use super::sheet::Table;
use crate::error::{Error, ErrorKind, Result, Within, invalid};

impl Table {
    /// A copy of a numeric column, with NaN for missing cells.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        let names = self.names();
        match find_name(&names, name)? {
            Some(column) => {
                self.numbers_at(column).ok_or_else(|| invalid!("the column {name:?} does not hold numbers"))
            }
            None => Err(invalid!("there is no column {name:?}; the columns are {}", crate::text::list(names))),
        }
    }

    /// A copy of each column, with its name.
    pub fn columns(&self) -> Vec<(String, Values)> {
        let rows = 0..self.rows();
        let values = |(index, column): (usize, &Column)| {
            let text = |row| column.number(row).map_or_else(|| column.text(row).into(), crate::text::exact);
            match self.numbers_at(index).filter(|_| !column.texts().any(outlasts_its_number)) {
                Some(numbers) => Values::Numbers(numbers),
                None if column.kind == Kind::Flags => {
                    Values::Flags(column.texts().map(|flag| flag == "true").collect())
                }
                None => Values::Text(rows.clone().map(text).collect()),
            }
        };
        self.names().into_iter().zip(self.columns.iter().enumerate().map(values)).collect()
    }

    /// The same without a copy of the numbers.
    pub fn into_columns(mut self) -> Vec<(String, Values)> {
        let is_plain = |column: &Column| column.kind == Kind::Numbers && self.dialect.missing.is_empty();
        let taken: Vec<Option<Vec<f64>>> = self
            .columns
            .iter_mut()
            .map(|column| is_plain(column).then(|| std::mem::take(&mut column.numbers)))
            .collect();
        let restored = |((name, values), taken): (_, Option<_>)| (name, taken.map_or(values, Values::Numbers));
        self.columns().into_iter().zip(taken).map(restored).collect()
    }

    fn numbers_at(&self, column: usize) -> Option<Vec<f64>> {
        match self.columns[column].kind {
            Kind::Numbers if self.dialect.missing.is_empty() => Some(self.columns[column].numbers.clone()),
            Kind::Numbers | Kind::Untyped if self.is_read => self.reading(column).numbers().ok(),
            _ => None,
        }
    }

    /// A table from a `DataFrame`, whose columns keep their types. Dates become ISO 8601 text, and durations days.
    pub fn from_frame(frame: &DataFrame) -> Result<Self> {
        let names = unique_names(frame.columns().iter().map(|series| series.name().as_str()));
        let columns = names.iter().zip(frame.columns()).map(|(name, series)| column_of(name, series, series.dtype()));
        Ok(Self { is_read: true, ..Self::of_columns(columns.collect::<Result<_>>()?, frame.height()).weighed(&[]) })
    }

    /// A table to show, in which lists, durations and the like are written as polars writes them.
    pub(crate) fn for_reading(frame: &DataFrame) -> Result<Self> {
        let mut table = Self::from_frame(frame)?;
        for (column, series) in table.columns.iter_mut().zip(frame.columns()) {
            if column.kind == Kind::Unreadable || series.dtype().is_duration() {
                let cells = series.as_materialized_series().rechunk();
                *column = Column::of_texts(&column.name, Kind::Text, cells.iter().map(|cell| cell.to_string()));
            }
        }
        Ok(table)
    }

    /// The table as a `DataFrame`, with nulls for missing cells.
    pub fn to_frame(&self) -> DataFrame {
        let series = |(name, values): (String, Values)| match values {
            Values::Flags(flags) => Series::new(name.into(), flags),
            Values::Numbers(numbers) => {
                let cells = numbers.into_iter().map(|number| (!number.is_nan()).then_some(number));
                Series::new(name.into(), cells.collect::<Vec<_>>())
            }
            Values::Text(texts) => {
                let cells = texts.iter().map(|text| (!text.is_empty()).then_some(text.as_str()));
                Series::new(name.into(), cells.collect::<Vec<_>>())
            }
        };
        // A table's columns are equally long and differently named, which is all that a frame asks.
        DataFrame::new(self.rows(), self.columns().into_iter().map(series).collect()).unwrap_or_default()
    }
}

/// `declared` is the type that the cells stand for: Parquet keeps categories as plain values.
pub(super) fn column_of(name: &str, series: &Series, declared: &DataType) -> Result<Column> {
    let texts = |kind| -> Result<Column> {
        Ok(Column::of_texts(name, kind, series.cast(&DataType::String)?.str()?.iter().map(Option::unwrap_or_default)))
    };
    let numbers = |series: &Series, change: &dyn Fn(f64) -> f64| -> Result<Column> {
        let numbers =
            series.cast(&DataType::Float64)?.f64()?.iter().map(|cell| cell.map_or(f64::NAN, change)).collect();
        Ok(Column::of_numbers(name, numbers))
    };
    let column = match declared {
        DataType::Categorical(..) | DataType::Enum(..) => texts(Kind::Categories),
        DataType::String | DataType::Boolean | DataType::Null | DataType::Time => texts(Kind::Text),
        DataType::Date | DataType::Datetime(..) => texts(Kind::Untyped),
        DataType::Duration(unit) => {
            let in_a_second = match unit {
                TimeUnit::Nanoseconds => 1e9,
                TimeUnit::Microseconds => 1e6,
                TimeUnit::Milliseconds => 1e3,
            };
            numbers(&series.to_physical_repr(), &|ticks| ticks / in_a_second / SECONDS_IN_A_DAY)
        }
        // Through its shortest text, 0.1 stays 0.1 and does not become 0.10000000149.
        DataType::Float32 => numbers(series, &|wide| zmij::Buffer::new().format(wide as f32).parse().unwrap_or(wide)),
        DataType::Float64 => numbers(series, &|number| number),
        // A float would round a long id, so such a column keeps its digits.
        kind if kind.is_integer() || kind.is_decimal() => numbers(series, &|number| number).and_then(|column| {
            if column.numbers.iter().any(|number| number.abs() >= 1e15) { texts(Kind::Untyped) } else { Ok(column) }
        }),
        _ => Ok(Column::of_texts(name, Kind::Unreadable, [""; 0])),
    };
    column.within(format!("column {name:?}"))
}

impl From<PolarsError> for Error {
    fn from(error: PolarsError) -> Self {
        Self::new(ErrorKind::Input, error)
    }
}
