//! Named columns, kept in a polars `DataFrame`. This is the only user of polars.

use polars::prelude::{Column, DataFrame, DataType, PolarsError};

use crate::error::{Error, ErrorKind, Result, ensure};

/// The cells of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers; NaN is a missing one.
    Numbers(Vec<f64>),
    /// Text; an empty string is a missing one.
    Text(Vec<String>),
}

impl Values {
    /// The number of cells.
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Text(texts) => texts.len(),
        }
    }
}

/// A table of named columns, each of numbers or of text.
#[derive(Clone, Debug)]
pub struct Table {
    /// Every column is `Float64` or `String`.
    frame: DataFrame,
}

impl Table {
    /// A table from equally long columns with different names.
    pub fn new(columns: Vec<(String, Values)>) -> Result<Self> {
        let rows = columns.first().map_or(0, |(_, values)| values.rows());
        let mut converted = Vec::with_capacity(columns.len());
        for (name, values) in columns {
            ensure!(
                values.rows() == rows,
                "column {name:?} has {} rows, but the first column has {rows}",
                values.rows()
            );
            converted.push(match values {
                Values::Numbers(numbers) => {
                    let cells: Vec<Option<f64>> =
                        numbers.into_iter().map(|number| (!number.is_nan()).then_some(number)).collect();
                    Column::new(name.into(), cells)
                }
                Values::Text(texts) => {
                    let cells: Vec<Option<&str>> =
                        texts.iter().map(|text| (!text.is_empty()).then_some(text.as_str())).collect();
                    Column::new(name.into(), cells)
                }
            });
        }
        Ok(Self { frame: DataFrame::new(rows, converted)? })
    }

    /// A table from a `DataFrame`. Columns that are not numeric become text.
    pub fn from_frame(frame: &DataFrame) -> Result<Self> {
        let convert = |column: &Column| {
            let kind = if column.dtype().is_primitive_numeric() { DataType::Float64 } else { DataType::String };
            column
                .cast(&kind)
                .map_err(|error| Error::from(error).within(format!("column {:?}", column.name().as_str())))
        };
        let columns = frame.columns().iter().map(convert).collect::<Result<_>>()?;
        Ok(Self { frame: DataFrame::new(frame.height(), columns)? })
    }

    /// The table as a `DataFrame`, with nulls for missing cells.
    pub fn to_frame(&self) -> DataFrame {
        self.frame.clone()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.frame.height()
    }

    /// The names of the columns.
    pub fn names(&self) -> Vec<String> {
        self.frame.columns().iter().map(|column| column.name().to_string()).collect()
    }

    /// A copy of each column, with its name.
    pub fn columns(&self) -> Vec<(String, Values)> {
        self.frame.columns().iter().map(|column| (column.name().to_string(), values_of(column))).collect()
    }
}

fn values_of(column: &Column) -> Values {
    match column.f64() {
        Ok(numbers) => Values::Numbers(numbers.iter().map(|number| number.unwrap_or(f64::NAN)).collect()),
        Err(_) => Values::Text(
            column.str().iter().flat_map(|texts| texts.iter()).map(|text| text.unwrap_or("").to_owned()).collect(),
        ),
    }
}

impl From<PolarsError> for Error {
    fn from(error: PolarsError) -> Self {
        Self::new(ErrorKind::Input, error)
    }
}
