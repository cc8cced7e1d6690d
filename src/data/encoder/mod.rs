//! Turns a user's columns into the standardised numbers that networks take, and outputs back into targets.

mod category;
mod coding;
mod columns;
mod features;
mod number;
mod standardiser;

use serde::{Deserialize, Serialize};

pub use self::category::CategoryCoding;
pub use self::coding::Coding;
pub use self::features::{Features, Source};
pub use self::number::{Form, Logarithms, NumberCoding, scale_of};
pub use self::standardiser::Standardiser;
use super::Samples;
use crate::error::{Result, ensure, invalid};
use crate::numeric::{Cholesky, Matrix, check_size, stats};
use crate::table::Notation;
use crate::table::field::{Content, Field, level_finder};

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
    pub targets: Vec<Target>,
}

impl Input {
    fn uses_means(&self) -> bool {
        matches!(&self.coding, Coding::Category(coding) if coding.uses_means())
    }
}

impl Target {
    pub fn name(&self) -> &str {
        let (Self::Number { name, .. } | Self::Classes { name, .. }) = self;
        name
    }
}

impl Encoder {
    /// Learns from training rows alone. Categories of many values have no features until
    /// [`encode_training`](Self::encode_training).
    pub fn learn(samples: &Samples, logarithms: Logarithms) -> Self {
        let input = |Field { name, content }: &Field| Input {
            name: name.clone(),
            notation: samples.notations.get(name).cloned().unwrap_or_default(),
            coding: match content {
                Content::Numbers(values) => Coding::Number(NumberCoding::learn(values, logarithms)),
                Content::Dates(days, order) => {
                    Coding::Date { days: NumberCoding::learn(days, Logarithms::None), order: *order }
                }
                Content::Categories { levels, codes } => Coding::Category(CategoryCoding::learn(levels, codes)),
            },
        };
        Self { inputs: samples.inputs.iter().map(input).collect(), ..Self::of_targets(samples) }
    }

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
                let known: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
                Target::Number { name: name.clone(), mean: stats::mean(&known), scale: scale_of(&known) }
            }
        };
        Self { inputs: Vec::new(), targets: samples.targets.iter().map(target).collect() }
    }

    /// The features of the training rows, once categories of many values have learned the means of the standardised
    /// outputs `y`. A row's own mean comes from the other `parts`.
    pub fn encode_training(&mut self, samples: &Samples, y: &Matrix, parts: &[usize]) -> Result<Matrix> {
        let Some(unexplained) = self.unexplained(samples, y)? else {
            return self.inputs(&samples.inputs, samples.rows());
        };
        for (input, field) in self.inputs.iter_mut().zip(&samples.inputs) {
            if let (Coding::Category(coding), Content::Categories { levels, codes }) =
                (&mut input.coding, &field.content)
            {
                coding.learn_means(levels, codes, &unexplained);
            }
        }
        self.encode(&samples.inputs, samples.rows(), Some((&unexplained, parts)))
    }

    /// If any category is coded by means: what a straight line in the other inputs leaves of the outputs. Means
    /// of the outputs themselves would carry those inputs' share as noise.
    fn unexplained(&self, samples: &Samples, y: &Matrix) -> Result<Option<Matrix>> {
        if !self.inputs.iter().any(Input::uses_means) {
            return Ok(None);
        }
        let others = self.inputs.iter().zip(&samples.inputs).filter(|(input, _)| !input.uses_means());
        let (inputs, fields): (Vec<Input>, Vec<Field>) =
            others.map(|(input, field)| (input.clone(), field.clone())).unzip();
        let x = Self { inputs, targets: Vec::new() }.inputs(&fields, samples.rows())?;
        let factor = (4 * x.columns() < x.rows()).then(|| Cholesky::ridged(x.gram(), 1.0)).flatten();
        Ok(Some(factor.map_or(y.clone(), |factor| y.clone().minus(&x.times(&factor.solve(x.transposed_times(y)))))))
    }

    pub fn features(&self) -> usize {
        self.inputs.iter().map(|input| input.coding.features()).sum()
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
        self.encode(fields, rows, None)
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

    fn encode(&self, fields: &[Field], rows: usize, training: Option<(&Matrix, &[usize])>) -> Result<Matrix> {
        check_size(rows, self.features())?;
        let (mut x, mut first) = (Matrix::zeros(rows, self.features()), 0);
        for (input, field) in self.inputs.iter().zip(fields) {
            let block = &mut x.values_mut()[first * rows..(first + input.coding.features()) * rows];
            match (&input.coding, &field.content) {
                (Coding::Category(coding), Content::Categories { levels, codes }) => {
                    coding.encode(levels, codes, training, block)
                }
                (Coding::Number(coding), Content::Numbers(values))
                | (Coding::Date { days: coding, .. }, Content::Dates(values, _)) => coding.encode(values, block),
                _ => return Err(invalid!("the column {:?} is not of the type that it had in training", input.name)),
            }
            first += input.coding.features();
        }
        Ok(x)
    }

    /// Refuses what a damaged file might hold.
    pub fn check(&self) -> Result<()> {
        ensure!(!self.inputs.is_empty() && !self.targets.is_empty(), "it has no inputs or no targets");
        for Input { name, coding, .. } in &self.inputs {
            let sound = match coding {
                Coding::Number(coding) | Coding::Date { days: coding, .. } => coding.is_sound(),
                Coding::Category(coding) => coding.is_sound(),
            };
            ensure!(sound, "the coding of the input {name:?} is impossible");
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
