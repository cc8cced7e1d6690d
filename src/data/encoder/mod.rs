//! Turns a user's columns into the standardised numbers that networks take, and outputs back into targets.

mod coding;
mod columns;
mod feature;
mod scale;

use serde::{Deserialize, Serialize};

pub use self::coding::{Category, Coding, Span, known_sorted};
pub use self::feature::{Feature, Transform, encode, shared_value};
pub use self::scale::{Bend, Scale, scale_of};
use super::Samples;
use crate::error::{Result, ensure};
use crate::numeric::{Matrix, check_size, stats};
use crate::table::field::{Content, Field, level_finder};
use crate::table::{Notation, Values};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Input {
    pub name: String,
    #[serde(flatten)]
    pub coding: Coding,
    #[serde(default, skip_serializing_if = "Notation::is_plain")]
    pub notation: Notation,
}

/// How one or more outputs become a target.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Target {
    /// `mean + scale · output`.
    Number { name: String, mean: f64, scale: f64 },
    /// One output per class; `share + output` is its score.
    Classes { name: String, classes: Vec<String>, shares: Vec<f64> },
}

/// Everything that a fit learns about the columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoder {
    pub inputs: Vec<Input>,
    /// Those of one input stand together.
    pub features: Vec<Feature>,
    pub targets: Vec<Target>,
}

impl Target {
    pub fn name(&self) -> &str {
        let (Self::Number { name, .. } | Self::Classes { name, .. }) = self;
        name
    }
}

impl Encoder {
    /// An encoder of the targets alone.
    pub fn of_targets(samples: &Samples) -> Self {
        let target = |Field { name, content }: &Field| match content {
            Content::Categories { levels, codes } => {
                let mut shares = vec![0.0; levels.len()];
                codes.iter().for_each(|&code| shares[code] += 1.0);
                let present = levels.iter().zip(shares).filter(|(_, count)| *count > 0.0);
                let (classes, shares) =
                    present.map(|(class, count)| (class.clone(), count / codes.len() as f64)).unzip();
                Target::Classes { name: name.clone(), classes, shares }
            }
            Content::Numbers(values) | Content::Dates(values, _) => {
                let known = stats::known(values);
                Target::Number { name: name.clone(), mean: stats::mean(&known), scale: scale_of(&known) }
            }
        };
        Self { inputs: Vec::new(), features: Vec::new(), targets: samples.targets.iter().map(target).collect() }
    }

    /// The places of one input's features.
    pub fn features_of(&self, input: usize) -> std::ops::Range<usize> {
        let first = self.features.iter().position(|feature| feature.input == input).unwrap_or(0);
        first..first + self.features[first..].iter().take_while(|feature| feature.input == input).count()
    }

    /// The offset and the factor that turn each output into the user's units.
    pub fn output_scales(&self) -> Vec<(f64, f64)> {
        let scales = |target: &Target| match target {
            Target::Number { mean, scale, .. } => vec![(*mean, *scale)],
            Target::Classes { shares, .. } => shares.iter().map(|&share| (share, 1.0)).collect(),
        };
        self.targets.iter().flat_map(scales).collect()
    }

    pub fn classes(&self) -> Option<&[String]> {
        match &self.targets[..] {
            [Target::Classes { classes, .. }] => Some(classes),
            _ => None,
        }
    }

    /// The features of `fields`, which stand in the order of the inputs.
    pub fn inputs(&self, fields: &[Field], rows: usize) -> Result<Matrix> {
        check_size(rows, self.features.len())?;
        for (Input { name, coding, .. }, field) in self.inputs.iter().zip(fields) {
            ensure!(coding.holds(&field.content), "the column {name:?} is not of the type that it had in training");
        }
        Ok(encode(&self.features, rows, |input| self.inputs[input].coding.cells(&fields[input].content)))
    }

    /// Outputs in the user's units.
    pub fn decode(&self, mut outputs: Matrix) -> Matrix {
        for (output, (offset, scale)) in self.output_scales().into_iter().enumerate() {
            outputs.column_mut(output).iter_mut().for_each(|value| *value = offset + scale * *value);
        }
        outputs
    }

    /// The targets as decoded outputs would give them: numbers, NaN where missing, or a flag for each of this encoder's classes.
    pub fn truth(&self, samples: &Samples) -> Matrix {
        match (self.classes(), &samples.targets[0].content) {
            (Some(classes), Content::Categories { levels, codes }) => {
                let places: Vec<Option<usize>> = levels.iter().map(String::as_str).map(level_finder(classes)).collect();
                Matrix::from_fn(codes.len(), classes.len(), |row, class| f64::from(places[codes[row]] == Some(class)))
            }
            _ => Matrix::from_fn(samples.rows(), samples.targets.len(), |row, target| {
                samples.targets[target].content.numbers().map_or(f64::NAN, |values| values[row])
            }),
        }
    }

    /// The inverse of [`decode`](Self::decode).
    pub fn standardised(&self, truth: Matrix) -> Matrix {
        let scales = self.output_scales();
        Matrix::from_fn(truth.rows(), truth.columns(), |row, output| {
            (truth[(row, output)] - scales[output].0) / scales[output].1
        })
    }

    /// The column `T_score_CLASS` of each class; none for numbers.
    pub fn probabilities(&self, means: &Matrix) -> Vec<(String, Values)> {
        let column = |(place, class): (usize, &String)| {
            (format!("{}_score_{class}", self.targets[0].name()), Values::Numbers(means.column(place).to_vec()))
        };
        self.classes().unwrap_or_default().iter().enumerate().map(column).collect()
    }

    /// The column `T_predicted` of each target T, from decoded outputs.
    pub fn predictions(&self, outputs: &Matrix) -> Vec<(String, Values)> {
        let values = |target: usize| match self.classes() {
            None => Values::Numbers(outputs.column(target).to_vec()),
            Some(classes) => {
                let winner = |row| stats::greatest(outputs.row(row)).unwrap_or(0);
                Values::Text((0..outputs.rows()).map(|row| classes[winner(row)].clone()).collect())
            }
        };
        let names = self.targets.iter().map(|target| format!("{}_predicted", target.name()));
        names.zip((0..self.targets.len()).map(values)).collect()
    }

    /// Refuses what a damaged file might hold.
    pub fn check(&self) -> Result<()> {
        ensure!(!self.inputs.is_empty() && !self.targets.is_empty(), "it has no inputs or no targets");
        for Input { name, coding, .. } in &self.inputs {
            ensure!(coding.is_sound(), "the coding of the input {name:?} is impossible");
        }
        for (place, Feature { input, transform }) in self.features.iter().enumerate() {
            let suits = self.inputs.get(*input).is_some_and(|input| transform.suits(&input.coding));
            ensure!(suits && self.features_of(*input).contains(&place), "its feature {place} is impossible");
        }
        let sound = |target: &Target| match target {
            Target::Number { scale, .. } => *scale > 0.0,
            Target::Classes { classes, shares, .. } => {
                self.targets.len() == 1 && !classes.is_empty() && classes.len() == shares.len()
            }
        };
        ensure!(self.targets.iter().all(sound), "the coding of a target is impossible");
        Ok(())
    }
}
