//! Filling, straightening and standardising one numeric input.

use serde::{Deserialize, Serialize};

use crate::numeric::stats;

/// An input with more skewness than this gets a logarithm.
const SKEWED: f64 = 1.0;

/// Which inputs get a logarithm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Logarithms {
    None,
    /// Those with a long upper tail, shifted to be as little skewed as possible.
    Skewed,
    /// Also, and without a shift, all that are positive and vary by half or more.
    Positive,
}

/// The feature is `(bend(x) − mean) / scale`, with a missing `x` replaced by `fill`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct NumberCoding {
    /// The range of the training rows.
    pub low: f64,
    pub high: f64,
    pub fill: f64,
    /// Whether a second feature is 1 where the value is missing, and else 0.
    pub flags_missing: bool,
    /// With `u = (x − low) / (high − low)`, `bend(x)` is `ln(u + δ)`, continued as a straight line below `low`.
    /// Without a δ it is `x`.
    #[serde(deserialize_with = "Option::deserialize")]
    pub log_offset: Option<f64>,
    pub mean: f64,
    pub scale: f64,
}

/// The standard deviation, or 1 for equal values.
pub fn scale_of(values: &[f64]) -> f64 {
    Some(stats::deviation(values)).filter(|deviation| deviation.is_normal()).unwrap_or(1.0)
}

fn skewness(values: &[f64]) -> f64 {
    let (mean, scale) = (stats::mean(values), scale_of(values));
    values.iter().map(|value| ((value - mean) / scale).powi(3)).sum::<f64>() / values.len() as f64
}

impl NumberCoding {
    pub fn learn(values: &[f64], logarithms: Logarithms) -> Self {
        let mut known: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        let missing = values.len() - known.len();
        if known.is_empty() {
            known.push(0.0);
        }
        let (low, high) = stats::range(&known);
        // A flag that is set in a handful of rows would only let the network learn those rows by heart.
        let flags_missing = missing >= 10 && 50 * missing >= values.len();
        let plain =
            Self { low, high, fill: stats::median(&known), flags_missing, log_offset: None, mean: 0.0, scale: 1.0 };
        let bent = |coding: &Self, values: &[f64]| values.iter().map(|&value| coding.bend(value)).collect::<Vec<_>>();
        let mut coding = plain.clone();
        let can_bend = logarithms != Logarithms::None && known.iter().any(|&value| low < value && value < high);
        if can_bend && logarithms == Logarithms::Positive && low > 0.0 && high > 1.5 * low {
            coding.log_offset = Some(low / (high - low));
        } else if can_bend && skewness(&known) > SKEWED {
            let options = [1.0, 0.3, 0.1, 0.03, 0.01].map(|offset| Self { log_offset: Some(offset), ..plain.clone() });
            coding = options
                [stats::least(options.iter().map(|option| skewness(&bent(option, &known)).abs())).unwrap_or(0)]
            .clone();
        }
        let bent = bent(&coding, &known);
        Self { mean: stats::mean(&bent), scale: scale_of(&bent), ..coding }
    }

    pub fn feature(&self, value: f64) -> f64 {
        (self.bend(self.filled(value)) - self.mean) / self.scale
    }

    /// The feature's derivative by the value.
    pub fn slope(&self, value: f64) -> f64 {
        let range = self.high - self.low;
        self.log_offset.map_or(1.0, |offset| 1.0 / ((self.filled(value) - self.low).max(0.0) + offset * range))
            / self.scale
    }

    /// Writes the features, one column after the other.
    pub fn encode(&self, values: &[f64], block: &mut [f64]) {
        let (features, flags) = block.split_at_mut(values.len());
        features.iter_mut().zip(values).for_each(|(feature, &value)| *feature = self.feature(value));
        flags.iter_mut().zip(values).for_each(|(flag, value)| *flag = f64::from(value.is_nan()));
    }

    pub fn is_sound(&self) -> bool {
        self.scale > 0.0
            && self.low <= self.high
            && self.log_offset.is_none_or(|offset| offset > 0.0 && self.low < self.high)
    }

    fn filled(&self, value: f64) -> f64 {
        if value.is_nan() { self.fill } else { value }
    }

    fn bend(&self, value: f64) -> f64 {
        let Some(offset) = self.log_offset else { return value };
        let share = (value - self.low) / (self.high - self.low);
        (share.max(0.0) + offset).ln() + share.min(0.0) / offset
    }
}
