//! The encoder, for a user's own learner.

use rand::seq::SliceRandom;

use super::{Encoder, Examples, Inputs, Pooling, Samples, Scaling, View};
use crate::error::{Result, ensure};
use crate::numeric::{Matrix, check_size, generator};
use crate::table::Table;

/// Turns columns into finite, standardised numbers, and a method's outputs back into predictions.
///
/// Missing numbers are filled and categories coded as in a fit. Each class gets one output.
///
/// ```
/// # use rbfront::prelude::*;
/// let (train, test) = Builtin::Heart.samples()?.split(0.75, 7)?;
/// let (standardiser, examples) = Standardiser::learn(&train)?;
/// let network = ThreeStep::new(10).train(&examples)?;
/// let outputs = network.predict(&standardiser.inputs(&test.table()?)?)?;
/// assert_eq!(standardiser.predictions(&outputs)?.names(), ["disease_predicted"]);
/// # Ok::<(), rbfront::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Standardiser(pub(crate) Encoder);

impl Standardiser {
    /// Learns from training rows, and returns those that have every target as numbers too.
    pub fn learn(train: &Samples) -> Result<(Self, Examples)> {
        Self::with(train, Scaling::Plain)
    }

    pub(crate) fn with(train: &Samples, scaling: Scaling) -> Result<(Self, Examples)> {
        let train = train.with_all_targets()?;
        let (inputs, targets) = (Inputs::of(&train)?, Encoder::of_targets(&train));
        check_size(train.rows(), targets.output_scales().len())?;
        let (y, rows) = (targets.standardised(targets.truth(&train)), (0..train.rows()).collect::<Vec<_>>());
        let mut blocks = rows.clone();
        blocks.shuffle(&mut generator(0, 19));
        let pooling = Pooling::of(&inputs, &rows, &blocks, &y, &train.relative_weights());
        let all: Vec<usize> = (0..train.inputs.len()).collect();
        let (features, x) = inputs.design(View { scaling, ..View::FLAGS }, &all, &pooling, &rows, &blocks)?;
        Ok((Self(Encoder { inputs: inputs.described, features, ..targets }), Examples::new(x, y)?))
    }

    /// The inputs of new rows as numbers. Columns are found by name.
    pub fn inputs(&self, table: &Table) -> Result<Matrix> {
        self.0.inputs(&self.0.fields_of(table)?, table.rows())
    }

    /// Standardised outputs as a column `T_predicted` for each target T: numbers in the user's units, or classes.
    pub fn predictions(&self, outputs: &Matrix) -> Result<Table> {
        let expected = self.0.output_scales().len();
        ensure!(outputs.columns() == expected, "there must be {expected} outputs, not {}", outputs.columns());
        outputs.check_finite("the outputs")?;
        Table::new(self.0.predictions(&self.0.decode(outputs.clone())))
    }

    /// The same, and for classes `T_score_CLASS`: the outputs, cut off at zero and scaled to a sum of 1.
    pub fn scored_predictions(&self, outputs: &Matrix) -> Result<Table> {
        let predictions = self.predictions(outputs)?.into_columns();
        let mut shares = self.0.decode(outputs.clone()).mapped(|share| share.max(1e-12));
        shares.change_rows(|_, row| {
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|share| *share /= total);
        });
        Table::new([predictions, self.0.probabilities(&shares)].concat())
    }
}
