//! Small problems for tests.

use super::{Loss, Problem};
use crate::data::{Folds, Inputs, Samples};
use crate::numeric::Matrix;

pub struct Table {
    samples: Samples,
    inputs: Inputs,
    folds: Folds,
}

impl Table {
    /// From CSV whose target is the number `y`.
    pub fn of(header: &str, rows: usize, line: impl Fn(usize) -> String) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        let lines: Vec<String> = [header.to_owned()].into_iter().chain((0..rows).map(line)).collect();
        std::fs::write(file.path(), lines.join("\n")).unwrap();
        let samples = Samples::read(file.path(), "y").unwrap();
        let inputs = Inputs::of(&samples).unwrap();
        Self { folds: Folds::of(&samples, &inputs, 0).unwrap(), samples, inputs }
    }

    /// Of the target as it is.
    pub fn problem(&self) -> Problem<'_> {
        let truth = Matrix::from_column(self.samples.targets[0].content.numbers().unwrap());
        Problem::new(&self.inputs, &self.folds, Loss::squared_error(1), truth, self.samples.relative_weights())
    }
}
