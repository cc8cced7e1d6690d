//! The few rows with their answers by which an exported file can check its own build.

use super::recipe::Recipe;
use super::rounding::Rounding;
use crate::data::{Coding, Input};
use crate::error::{Result, ensure};
use crate::model::{Link, Model};
use crate::numeric::l1_norm;

pub struct Check {
    pub inputs: Vec<Vec<f64>>,
    pub outputs: Vec<Vec<f64>>,
    /// For each output, how far another program's rounding may move it.
    pub tolerances: Vec<f64>,
    /// For each output in single precision; else empty.
    pub roundings: Vec<Rounding>,
}

impl Check {
    pub fn of(model: &Model, recipe: &Recipe, is_single: bool) -> Result<Self> {
        let row = |row| model.encoder.inputs.iter().zip(row..).map(|(input, turn)| value(input, turn, row)).collect();
        let inputs: Vec<Vec<f64>> = (0..4).map(row).collect();
        let outputs = inputs.iter().map(|row| model.predict_row(row)).collect::<Result<Vec<_>>>()?;
        let roundings = if is_single { Rounding::measure(model, recipe, &inputs)? } else { Vec::new() };
        let tolerance = |(output, (offset, scale)): (usize, (f64, f64))| {
            let (network, largest) = (model.network(), outputs.iter().map(|row| row[output].abs()).fold(0.0, f64::max));
            let weights =
                if model.classes().is_some() { network.l1_norm() } else { l1_norm(network.weights.column(output)) };
            let factor = if model.links.get(output) == Some(&Link::Logarithm) { largest } else { 1.0 };
            let double = factor * (scale * (1e-14 * weights).max(1e-10) + 1e-15 * offset.abs());
            roundings.get(output).map_or(double, |rounding| rounding.tolerance(largest))
        };
        let tolerances: Vec<f64> = model.encoder.output_scales().into_iter().enumerate().map(tolerance).collect();
        ensure!(
            outputs.iter().flatten().chain(&tolerances).all(|value| value.is_finite()),
            "the model's own answers overflow"
        );
        Ok(Self { inputs, outputs, tolerances, roundings })
    }
}

/// The first row is typical and the last all missing. Between them, neighbouring inputs take opposite ends, so
/// that a swap shows.
fn value(input: &Input, turn: usize, row: usize) -> f64 {
    match (&input.coding, row) {
        (_, 3) => f64::NAN,
        (Coding::Category(coding), _) => (turn % coding.levels.len().max(1)) as f64,
        (Coding::Number(coding) | Coding::Date { days: coding, .. }, 0) => coding.median,
        (Coding::Number(coding) | Coding::Date { days: coding, .. }, _) => [coding.low, coding.high][turn % 2],
    }
}
