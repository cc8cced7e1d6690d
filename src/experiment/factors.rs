//! A model as a function of the inputs that it uses, each drawn by its quantile.

use statrs::distribution::{Beta, ContinuousCDF};

use crate::data::{Coding, encode};
use crate::model::{Link, Model};
use crate::network::Network;
use crate::numeric::Matrix;

/// How the values of an input are distributed. Inputs are always independent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measure {
    /// Evenly over the training range without its far values, or over the categories.
    Even,
    /// With the range, mean and spread that it had in training, or the categories' shares.
    AsInTraining,
}

pub(super) struct Factor {
    /// Its place among the model's inputs.
    pub input: usize,
    /// The places of its features in the whole model, and in the reduced network.
    pub features: std::ops::Range<usize>,
    pub columns: std::ops::Range<usize>,
}

pub(super) struct Factors<'a> {
    pub model: &'a Model,
    /// The model's network on the features of the factors alone.
    pub network: Network,
    pub each: Vec<Factor>,
}

impl<'a> Factors<'a> {
    pub fn of(model: &'a Model) -> Self {
        let (used, mut each, mut places) = (model.network.used_inputs(), Vec::new(), Vec::new());
        let mut next = 0;
        for own in model.encoder.features.chunk_by(|a, b| a.input == b.input) {
            let (input, count) = (own[0].input, own.len());
            let features = places.len()..places.len() + count;
            places.extend(next..next + count);
            if used.iter().any(|feature| features.contains(feature)) {
                each.push(Factor { input, features, columns: next..next + count });
                next += count;
            }
        }
        Self { model, network: model.network.compact().reading(&places, next), each }
    }

    pub fn coding(&self, factor: usize) -> &Coding {
        &self.model.encoder.inputs[self.each[factor].input].coding
    }

    /// The targets, or the probabilities of the classes.
    pub fn outputs(&self, x: &Matrix) -> Matrix {
        self.model.means(self.network.evaluate(x))
    }

    /// Whether [`outputs`](Self::outputs) only shifts and scales the network's own.
    pub fn is_linear(&self) -> bool {
        self.model.links.iter().all(|link| *link == Link::Identity)
    }

    /// A factor's values at some quantiles. A category's value is its place.
    pub fn values(&self, factor: usize, measure: Measure, quantiles: impl Iterator<Item = f64>) -> Vec<f64> {
        match self.coding(factor) {
            Coding::Category(coding) => {
                let shares = (measure == Measure::AsInTraining).then(|| coding.shares.clone());
                let mut ends = shares.unwrap_or(vec![1.0 / coding.levels.len() as f64; coding.levels.len()]);
                (1..ends.len()).for_each(|level| ends[level] += ends[level - 1]);
                quantiles
                    .map(|quantile| ends.partition_point(|&end| end <= quantile).min(ends.len() - 1) as f64)
                    .collect()
            }
            // All that varies is whether it is blank.
            Coding::Number(span) if span.low == span.high => {
                quantiles.map(|quantile| if quantile < 0.5 { span.low } else { f64::NAN }).collect()
            }
            Coding::Number(coding) | Coding::Date { days: coding, .. } => {
                // A feature has mean 0 and variance 1, which fixes a beta distribution between its ends.
                let [low, high] = [coding.low, coding.high].map(|end| coding.scale.standardised(end));
                let (mean, weight) = (-low / (high - low), (-low * high - 1.0).max(0.02));
                match Beta::new(mean * weight, (1.0 - mean) * weight).ok().filter(|_| measure == Measure::AsInTraining)
                {
                    Some(beta) => quantiles
                        .map(|quantile| coding.scale.value(low + (high - low) * beta.inverse_cdf(quantile)))
                        .collect(),
                    None => {
                        let (low, high) = coding.bulk();
                        quantiles.map(|quantile| low + quantile * (high - low)).collect()
                    }
                }
            }
        }
    }

    /// Writes a factor's features, for one value in each row.
    pub fn set(&self, x: &mut Matrix, factor: usize, values: &[f64]) {
        let (rows, columns) = (x.rows(), &self.each[factor].columns);
        let own = encode(&self.model.encoder.features[self.each[factor].features.clone()], rows, |_| values);
        x.values_mut()[columns.start * rows..columns.end * rows].copy_from_slice(own.values());
    }

    /// The features of so many rows, with each factor at the quantile that `quantile(row, factor)` gives.
    pub fn rows(&self, rows: usize, measure: Measure, quantile: impl Fn(usize, usize) -> f64) -> Matrix {
        let mut x = Matrix::zeros(rows, self.network.inputs());
        for factor in 0..self.each.len() {
            self.set(&mut x, factor, &self.values(factor, measure, (0..rows).map(|row| quantile(row, factor))));
        }
        x
    }

    /// Rows at the quantiles of [`sobol_quantile`].
    pub fn draws(&self, rows: usize, measure: Measure, part: usize) -> Matrix {
        self.rows(rows, measure, |row, factor| sobol_quantile(row, factor, part))
    }

    /// `x` with the features of some factors taken from `donor`.
    pub fn crossed(&self, x: &Matrix, donor: &Matrix, factors: &[usize]) -> Matrix {
        let mut crossed = x.clone();
        let columns = factors.iter().flat_map(|&factor| self.each[factor].columns.clone());
        columns.for_each(|column| crossed.column_mut(column).copy_from_slice(donor.column(column)));
        crossed
    }
}

/// From a scrambled Sobol sequence. Different `parts`, 0 and 1, fill the space of twice the factors together.
pub(super) fn sobol_quantile(row: usize, factor: usize, part: usize) -> f64 {
    let (dimension, most) = ((2 * factor + part) as u32, sobol_burley::NUM_DIMENSIONS);
    sobol_burley::sample(row as u32, dimension % most, dimension / most).into()
}
