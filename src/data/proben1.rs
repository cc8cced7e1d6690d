//! Prechelt's Proben1 benchmark: its `.dt` files and its encoding.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Examples, Partition};
use crate::error::{Result, Within};
use crate::numeric::{Matrix, stats};
use crate::table::{Proben1, Table, Values};

impl Partition {
    /// Reads a Proben1 `.dt` file: seven `key=value` lines, then the training, validation and test
    /// rows, with inputs before outputs.
    pub fn read_dt(path: impl AsRef<Path>) -> Result<Self> {
        read(path.as_ref()).within(path.as_ref().display())
    }
}

fn read(path: &Path) -> Result<Partition> {
    let Proben1 { x, y, train, validation } =
        Proben1::parse(&crate::files::read_text(path, "a .dt file", Proben1::MAX_MEGABYTES)?)?;
    Ok(Examples::from_rows(&x, &y)?.divide(&(0..x.len()).collect::<Vec<_>>(), train, validation))
}

/// Encodes a table whose last column is the target.
pub fn encode(table: &Table) -> Result<Examples> {
    let mut blocks: Vec<Vec<Vec<f64>>> = table.columns().iter().map(|(_, values)| encode_column(values)).collect();
    let targets = blocks.pop().unwrap_or_default();
    Examples::new(Matrix::from_columns(&blocks.concat())?, Matrix::from_columns(&targets)?)
}

fn encode_column(values: &Values) -> Vec<Vec<f64>> {
    match values {
        Values::Flags(flags) => vec![flags.iter().map(|&flag| f64::from(flag)).collect()],
        Values::Text(texts) => {
            let flags = |level: &String| texts.iter().map(|text| f64::from(text == level)).collect();
            texts.iter().collect::<BTreeSet<_>>().into_iter().map(flags).collect()
        }
        Values::Numbers(numbers) => {
            let known = stats::known(numbers);
            let ((low, high), mean) = (stats::range(&known), stats::mean(&known));
            let scaled = |&number: &f64| (if number.is_nan() { mean } else { number } - low) / (high - low);
            let mut columns = vec![numbers.iter().map(scaled).collect()];
            if known.len() < numbers.len() {
                columns.push(numbers.iter().map(|number| f64::from(number.is_nan())).collect());
            }
            columns
        }
    }
}
