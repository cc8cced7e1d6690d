//! How much each input adds to one prediction.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::factors::{Factors, Measure};
use super::separable::Separable;
use crate::error::Result;
use crate::model::Model;
use crate::numeric::{Matrix, check_size, generator};
use crate::table::{Table, Values};

/// The rows that stand for the training data, when there is no closed form.
const BACKGROUND: usize = 128;
const CHUNK: usize = 64;

impl Model {
    /// For each row of a table and each target T: `T_baseline`, `T_from_X` for each input X, and their sum `T_predicted`.
    /// For classes, T is the probability `T_score_CLASS`, and the sum has that name.
    ///
    /// These are Shapley values. The baseline is the mean prediction over independent inputs, each with the range, mean
    /// and spread that it had in training. Where the units give no closed form, a row costs 256 predictions for each input.
    pub fn contributions(&self, table: &Table) -> Result<Table> {
        let (factors, fields) = (Factors::of(self), self.encoder.fields_of(table)?);
        let inputs = self.input_names();
        check_size(table.rows(), (inputs.len() + 2) * self.network.outputs())?;
        let features = self.encoder.inputs(&fields, table.rows())?;
        let predictions = self.means(self.network.predict(&features)?);
        let x = features
            .select_columns(&factors.each.iter().flat_map(|factor| factor.features.clone()).collect::<Vec<_>>());
        let separable = Separable::of(&factors, Measure::AsInTraining);
        let background = factors.draws(BACKGROUND, Measure::AsInTraining, 0);
        let shapley_values = |x: &Matrix| {
            separable.as_ref().map_or_else(|| sampled(&factors, &background, x), |exact| exact.shapley_values(x))
        };
        // The baseline is what any row's values leave of its prediction. A far row would lose it in rounding, so it is
        // taken from one within the training ranges.
        let typical = factors.rows(1, Measure::AsInTraining, |_, _| 0.5);
        let baselines = shapley_values(&typical).iter().fold(factors.outputs(&typical), Matrix::minus);
        let of_chunk = |first: usize| shapley_values(&x.row_range(first..x.rows().min(first + CHUNK)));
        let chunks: Vec<Vec<Matrix>> = (0..x.rows()).into_par_iter().step_by(CHUNK).map(of_chunk).collect();
        let mut columns = Vec::new();
        for (output, name) in self.explained_outputs() {
            let stem = self.classes().map_or(name.clone(), |_| format!("{}_score_{name}", self.target_names()[0]));
            let mut parts = vec![vec![0.0; x.rows()]; inputs.len()];
            for (place, factor) in factors.each.iter().enumerate() {
                parts[factor.input] = chunks.iter().flat_map(|chunk| chunk[place].column(output)).copied().collect();
            }
            let predicted = predictions.column(output);
            columns.push((format!("{stem}_baseline"), vec![baselines[(0, output)]; x.rows()]));
            columns.extend(inputs.iter().map(|input| format!("{stem}_from_{input}")).zip(parts));
            columns
                .push((if self.classes().is_some() { stem } else { format!("{stem}_predicted") }, predicted.to_vec()));
        }
        // As in `predict`, a number that overflows is a blank.
        columns
            .iter_mut()
            .flat_map(|(_, all)| all)
            .filter(|value| value.is_infinite())
            .for_each(|value| *value = f64::NAN);
        Table::new(columns.into_iter().map(|(name, values)| (name, Values::Numbers(values))).collect())
    }
}

/// Each background row is turned into the given one, a factor at a time, in a random order and in its reverse. A factor
/// earns the mean change at its turns.
fn sampled(factors: &Factors<'_>, background: &Matrix, x: &Matrix) -> Vec<Matrix> {
    let (count, mut random) = (factors.each.len(), generator(0, 0));
    let mut orders = vec![(0..count).collect::<Vec<_>>(); BACKGROUND];
    orders.iter_mut().for_each(|order| order.shuffle(&mut random));
    orders.extend(orders.clone().into_iter().map(|order| order.into_iter().rev().collect::<Vec<_>>()));
    let start = Matrix::stacked(&[background, background]);
    let at_start = factors.outputs(&start);
    let mut values = vec![Matrix::zeros(x.rows(), at_start.columns()); count];
    for row in 0..x.rows() {
        let (mut walkers, mut before) = (start.clone(), at_start.clone());
        for turn in 0..count {
            for (walker, order) in orders.iter().enumerate() {
                factors.each[order[turn]]
                    .columns
                    .clone()
                    .for_each(|column| walkers[(walker, column)] = x[(row, column)]);
            }
            let after = factors.outputs(&walkers);
            for (output, (walker, order)) in
                (0..after.columns()).flat_map(|output| orders.iter().enumerate().map(move |one| (output, one)))
            {
                values[order[turn]][(row, output)] +=
                    (after[(walker, output)] - before[(walker, output)]) / orders.len() as f64;
            }
            before = after;
        }
    }
    values
}
