//! Prechelt's Proben1 benchmark: its `.dt` files and its encoding.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::{Examples, Partition, Table, Values};
use crate::error::{Result, Within, ensure, invalid};
use crate::numeric::{Matrix, stats};

const KEYS: [&str; 7] =
    ["bool_in", "real_in", "bool_out", "real_out", "training_examples", "validation_examples", "test_examples"];

impl Partition {
    /// Reads a Proben1 `.dt` file: seven `key=value` lines, then the training, validation and test
    /// rows, with inputs before outputs.
    pub fn read_dt(path: impl AsRef<Path>) -> Result<Self> {
        read(path.as_ref())
    }
}

fn read(path: &Path) -> Result<Partition> {
    let bytes = std::fs::read(path).within(format!("cannot read {}", path.display()))?;
    parse(&encoding_rs::UTF_8.decode(&bytes).0).within(path.display())
}

fn parse(text: &str) -> Result<Partition> {
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    let mut lines = lines.filter(|(line, _)| !line.trim().is_empty());
    let header: HashMap<&str, &str> = lines
        .by_ref()
        .take(KEYS.len())
        .filter_map(|(line, _)| line.split_once('='))
        .map(|(key, value)| (key.trim(), value.trim()))
        .collect();
    let mut counts = [0; KEYS.len()];
    for (count, key) in counts.iter_mut().zip(KEYS) {
        let value = header
            .get(key)
            .ok_or_else(|| invalid!("the first seven lines lack `{key}=`, so this is not a whole Proben1 file"))?;
        *count = value.parse::<u32>().map_err(|_| invalid!("`{key}` must be a count, not {value:?}"))? as usize;
    }
    let [bool_in, real_in, bool_out, real_out, train, validation, test] = counts;
    let (inputs, width) = (bool_in + real_in, bool_in + real_in + bool_out + real_out);
    ensure!(train > 0 && validation > 0 && test > 0, "training, validation and test each need at least one row");
    let (mut x, mut y) = (Vec::new(), Vec::new());
    for (line, number) in lines {
        let finite = |word: &str| {
            word.parse()
                .ok()
                .filter(|value: &f64| value.is_finite())
                .ok_or_else(|| invalid!("line {number}: {word:?} is not a finite number"))
        };
        let mut row = line.split_whitespace().map(finite).collect::<Result<Vec<f64>>>()?;
        ensure!(row.len() == width, "line {number} has {} values, but the header promises {width}", row.len());
        y.push(row.split_off(inputs));
        x.push(row);
    }
    let rows = train + validation + test;
    ensure!(x.len() == rows, "there are {} rows, but the header promises {rows}", x.len());
    Ok(Examples::from_rows(&x, &y)?.divide(&(0..rows).collect::<Vec<_>>(), train, validation))
}

/// Encodes a table whose last column is the target.
pub fn encode(table: &Table) -> Result<Examples> {
    let mut blocks: Vec<Vec<Vec<f64>>> = table.columns().iter().map(|(_, values)| encode_column(values)).collect();
    let targets = blocks.pop().unwrap_or_default();
    Examples::new(Matrix::from_columns(&blocks.concat())?, Matrix::from_columns(&targets)?)
}

fn encode_column(values: &Values) -> Vec<Vec<f64>> {
    match values {
        Values::Text(texts) => {
            let flags = |level: &String| texts.iter().map(|text| f64::from(text == level)).collect();
            texts.iter().collect::<BTreeSet<_>>().into_iter().map(flags).collect()
        }
        Values::Numbers(numbers) => {
            let known: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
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
