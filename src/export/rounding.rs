//! How far single precision moves a model's answers, and how far it may.

use rand::Rng;
use rayon::prelude::*;

use super::recipe::Recipe;
use super::single::Single;
use crate::data::{Coding, Feature, Transform};
use crate::error::{Result, ensure};
use crate::model::{Model, TargetRecord, probability_allowance};
use crate::numeric::{generator, in_order, stats};
use crate::text::number;

const PROBES: usize = 2000;

/// What single precision does to one output, in the user's units.
#[derive(Clone, Debug, PartialEq)]
pub struct Rounding {
    /// The target, or the class.
    pub output: String,
    /// The largest difference from [`Model::predict_row`] that was found.
    pub worst: f64,
    /// A tenth of the held-out error, or 1e-4 of the target's range if that is more.
    pub allowed: f64,
    /// The largest size that the target had. Past it, a difference counts in proportion.
    largest: f64,
}

impl Rounding {
    /// One for each output, or an error if any is too large.
    pub(super) fn measure(model: &Model, recipe: &Recipe, check_rows: &[Vec<f64>]) -> Result<Vec<Self>> {
        let single = Single::of(recipe);
        let both = |row: &Vec<f64>| {
            Ok((model.predict_row(row)?, single.predict(&row.iter().map(|&x| x as f32).collect::<Vec<_>>())))
        };
        let answers = in_order([&probes(model), check_rows].concat().par_iter().map(both))?;
        let measure = |(place, output): (usize, String)| {
            let (allowed, largest) = allowance(model, place);
            let mut rounding = Self { output, worst: 0.0, allowed, largest };
            for (exact, rounded) in &answers {
                let moved = (exact[place] - f64::from(rounded[place])).abs() / rounding.growth(exact[place]);
                rounding.worst = if moved.is_nan() { f64::INFINITY } else { rounding.worst.max(moved) };
            }
            ensure!(
                IllConditioned: rounding.worst <= allowed,
                "{rounding}. Export it without --float; or fit again by the default method, after taking any large offset or factor out of the inputs and the target. A float holds a date only to three minutes, so for a daily cycle give the hour as a number"
            );
            Ok(rounding)
        };
        model.output_names().into_iter().enumerate().map(measure).collect()
    }

    fn growth(&self, value: f64) -> f64 {
        (value.abs() / self.largest).max(1.0)
    }

    /// How far another compiler's order of operations may move an answer of some size.
    pub(super) fn tolerance(&self, value: f64) -> f64 {
        4.0 * (self.worst * self.growth(value) + f64::from(f32::EPSILON) * value.abs())
    }
}

impl std::fmt::Display for Rounding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (worst, allowed) = (number(self.worst), number(self.allowed));
        write!(f, "single precision moves {:?} by up to {worst}, where {allowed} is allowed", self.output)
    }
}

/// How far an output may move, and the largest size that it had.
fn allowance(model: &Model, output: usize) -> (f64, f64) {
    if model.classes().is_some() {
        let least = model.origin.front.iter().map(|point| point.error).fold(f64::MAX, f64::min);
        return (probability_allowance(least), 1.0);
    }
    // Format 1 kept only the residuals and the standard deviation, which is at most half the range.
    let record = model.origin.targets.get(output).copied().unwrap_or_else(|| {
        let (mean, scale) = model.encoder.output_scales()[output];
        TargetRecord::of(&model.noise[output].residuals, &[mean - scale, mean + scale])
    });
    (record.allowance(), record.low.abs().max(record.high.abs()))
}

/// Rows on the way from a training row to anywhere in the training ranges, with a few missing cells. A model keeps
/// only a few of its rows, as anchors, but its units are active around those.
fn probes(model: &Model) -> Vec<Vec<f64>> {
    let mut random = generator(0, 16);
    let probe = |anchor: &Vec<f64>| {
        let share = random.r#gen::<f64>().powi(2);
        let anywhere = |coding: &Coding| match coding {
            Coding::Category(coding) => random.gen_range(0..=coding.levels.len()) as f64,
            Coding::Number(coding) | Coding::Date { days: coding, .. } => {
                if random.gen_bool(0.01) {
                    f64::NAN
                } else {
                    coding.low + random.r#gen::<f64>() * (coding.high - coding.low)
                }
            }
        };
        let mut row: Vec<f64> = model.encoder.inputs.iter().map(|input| &input.coding).map(anywhere).collect();
        let far = row.clone();
        for (&feature, &value) in model.coverage.features.iter().zip(anchor) {
            let Feature { input, ref transform } = model.encoder.features[feature];
            match transform {
                Transform::Number { scale, .. } => row[input] = (1.0 - share) * scale.value(value) + share * far[input],
                Transform::Table(table) if value > 0.0 && !random.gen_bool(share) => {
                    row[input] = stats::least(table.iter().map(|own| (own - value).abs())).unwrap_or(0) as f64;
                }
                _ => {}
            }
        }
        // Dates that were whole days stay so, and a float holds those exactly.
        for (value, input) in row.iter_mut().zip(&model.encoder.inputs) {
            if matches!(&input.coding, Coding::Date { days, .. } if days.low.fract() == 0.0 && days.high.fract() == 0.0)
            {
                *value = value.round();
            }
        }
        row
    };
    model.coverage.anchors.iter().cycle().take(PROBES).map(probe).collect()
}
