//! Summaries of samples, and grids of settings.

use serde::Serialize;

use super::check_size;
use crate::error::{Result, ensure, positive};

/// The arithmetic mean; NaN for no values.
pub fn mean(values: &[f64]) -> f64 {
    let rough = super::sum(values) / values.len() as f64;
    // The second pass makes the mean of equal values exactly that value.
    let correction = super::vector::reduce(values, |value| value - rough, |a, b| a + b) / values.len() as f64;
    if correction.is_finite() { rough + correction } else { rough }
}

/// The root mean square distance from the mean.
pub fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    let largest = values.iter().fold(f64::MIN_POSITIVE, |largest, value| (value - centre).abs().max(largest));
    let squares: f64 = values.iter().map(|value| ((value - centre) / largest).powi(2)).sum();
    largest * (squares / values.len() as f64).sqrt()
}

/// The standard error of the mean.
pub fn standard_error(values: &[f64]) -> f64 {
    deviation(values) / (values.len() as f64 - 1.0).max(1.0).sqrt()
}

/// The values that are not NaN, which stands for a blank.
pub(crate) fn known(values: &[f64]) -> Vec<f64> {
    values.iter().copied().filter(|value| !value.is_nan()).collect()
}

/// The quantile at `level` in [0, 1], interpolated between neighbours; NaN for no values.
pub fn quantile(values: &[f64], level: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let (mut values, position) = (values.to_vec(), level.clamp(0.0, 1.0) * last as f64);
    let [below, above] = [position.floor(), position.ceil()]
        .map(|place| *values.select_nth_unstable_by(place as usize, f64::total_cmp).1);
    if below == above { below } else { below + position.fract() * (above - below) }
}

/// The least value with at least the share `level` of the weight at or below it; NaN for no values.
pub(crate) fn weighted_quantile(values: &[f64], weights: &[f64], level: f64) -> f64 {
    let mut sorted: Vec<(f64, f64)> = values.iter().copied().zip(weights.iter().copied()).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = level * super::sum(weights);
    let reaches = |(_, weight): &&(f64, f64)| {
        left -= weight;
        left <= 0.0
    };
    sorted.iter().find(reaches).or(sorted.last()).map_or(f64::NAN, |(value, _)| *value)
}

/// The middle value; NaN for no values.
pub fn median(values: &[f64]) -> f64 {
    quantile(values, 0.5)
}

/// The least and the greatest value.
pub fn range(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &value| (low.min(value), high.max(value)))
}

/// The position of the first least value that is not NaN.
pub fn least(values: impl IntoIterator<Item = f64>) -> Option<usize> {
    let numbers = values.into_iter().enumerate().filter(|(_, value)| !value.is_nan());
    numbers.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(position, _)| position)
}

/// The position of the first greatest value that is not NaN.
pub fn greatest(values: impl IntoIterator<Item = f64>) -> Option<usize> {
    least(values.into_iter().map(|value| -value))
}

/// The slope of the least-squares line through `ln y` against `ln x`.
pub fn log_log_slope(x: &[f64], y: &[f64]) -> f64 {
    let centred_logs = |values: &[f64]| {
        let logs: Vec<f64> = values.iter().map(|value| value.ln()).collect();
        let centre = mean(&logs);
        logs.iter().map(|log| log - centre).collect::<Vec<_>>()
    };
    let (x, y) = (centred_logs(x), centred_logs(y));
    super::dot(&x, &y) / super::dot(&x, &x)
}

/// A median with the range that holds the middle 90% of a sample.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spread {
    /// The middle value.
    pub median: f64,
    /// The 5% quantile.
    pub low: f64,
    /// The 95% quantile.
    pub high: f64,
}

impl Spread {
    /// The spread of a sample.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        Self { median: median(&values), low: quantile(&values, 0.05), high: quantile(&values, 0.95) }
    }

    /// Whether a value lies in the range.
    pub fn holds(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

/// `count` equally spaced values from `first` to `last`.
pub fn linear_grid(first: f64, last: f64, count: usize) -> Result<Vec<f64>> {
    ensure!(count > 0 && (last - first).is_finite(), "a grid needs finite ends and at least one point");
    check_size(count, 16)?;
    let at = |step: usize| first + (last - first) * step as f64 / (count - 1).max(1) as f64;
    Ok((0..count).map(|step| if step > 0 && step + 1 == count { last } else { at(step) }).collect())
}

/// `count` values from `first` to `last`, each the same multiple of the one before.
pub fn geometric_grid(first: f64, last: f64, count: usize) -> Result<Vec<f64>> {
    positive("the first value of a geometric grid", first)?;
    positive("the last value of a geometric grid", last)?;
    Ok(linear_grid(first.log10(), last.log10(), count)?.into_iter().map(|power| 10f64.powf(power)).collect())
}
