//! The one place where values become positions, and where ranges are checked.
//!
//! plotters hangs on an infinite range and panics on NaN, so it only ever sees positions from 0 to 1.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use crate::error::{Result, ensure};
use crate::numeric::stats;
use crate::text::{self, shortened};

#[derive(Clone, Debug)]
pub struct AxisSettings {
    pub label: String,
    pub log: bool,
    pub range: Option<(f64, f64)>,
    /// Names for the values 0, 1, 2, …, in place of numbers.
    pub names: Vec<String>,
    /// Only the whole numbers from 1 to this get a label.
    pub last_tick: Option<usize>,
}

impl AxisSettings {
    pub fn new(label: &str) -> Self {
        Self { label: label.into(), log: false, range: None, names: Vec::new(), last_tick: None }
    }

    fn transform(&self, value: f64) -> f64 {
        let value = if self.log { value.log10() } else { value };
        if value.abs() < 1e300 { value } else { f64::NAN }
    }

    /// The axis that shows all `values`, with about `ticks` labels.
    pub fn resolve(&self, values: impl Iterator<Item = f64>, ticks: usize) -> Result<Axis> {
        let (low, high) = if let Some((low, high)) = self.range {
            let ends = (self.transform(low), self.transform(high));
            ensure!(ends.0 < ends.1, "the axis {:?} cannot run from {low} to {high}", self.label);
            ends
        } else if self.names.is_empty() {
            let (low, high) = stats::range(&values.map(|value| self.transform(value)).collect::<Vec<_>>());
            let (low, high) = if low <= high { (low, high) } else { (0.0, 1.0) };
            let flat = high - low <= (1e-12 * high.abs()).max(1e-290);
            let margin = if flat {
                (0.1 * high.abs()).max(if high.abs() < 1e-280 { 1.0 } else { 0.0 })
            } else {
                0.04 * (high - low)
            };
            (low - margin, high + margin)
        } else {
            (-0.6, self.names.len() as f64 - 0.4)
        };
        let mut axis = Axis { settings: self.clone(), low, high, ticks: Vec::new() };
        let labelled = match (self.names.is_empty(), self.log) {
            (false, _) => {
                self.names.iter().zip(0..).map(|(name, place)| (f64::from(place), shortened(name, 24))).collect()
            }
            _ if let Some(last) = self.last_tick => {
                (1..=last).step_by(last.div_ceil(20)).map(|whole| (whole as f64, whole.to_string())).collect()
            }
            (true, true) if high - low > 0.7 => log_ticks(low, high, ticks),
            (true, true) => linear_ticks(10f64.powf(low), 10f64.powf(high), ticks),
            (true, false) => linear_ticks(low, high, ticks),
        };
        let placed = labelled.into_iter().map(|(value, label)| (axis.position(value), label));
        axis.ticks = placed.filter(|(position, _)| (-1e-9..=1.0 + 1e-9).contains(position)).collect();
        Ok(axis)
    }
}

#[derive(Clone)]
pub struct Axis {
    settings: AxisSettings,
    low: f64,
    high: f64,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From 0 to 1 inside the axis; NaN for a value that has no place on it.
    pub fn position(&self, value: f64) -> f64 {
        ((self.settings.transform(value) - self.low) / (self.high - self.low)).clamp(-1e9, 1e9)
    }
}

fn linear_ticks(low: f64, high: f64, count: usize) -> Vec<(f64, String)> {
    let rough = (high - low) / count as f64;
    let power = rough.log10().floor();
    let step = [1.0, 2.0, 5.0, 10.0]
        .map(|factor| factor * 10f64.powf(power))
        .into_iter()
        .find(|&step| step >= 0.85 * rough)
        .unwrap_or(rough);
    let decimals = -(step.log10() + 1e-9).floor();
    let label = |value: f64| match (-6.0..=4.0).contains(&decimals) {
        true => format!("{:.*}", decimals.max(0.0) as usize, value + 0.0),
        false => text::significant(value, ((value.abs().log10() + 1e-9).floor() + decimals + 1.0).max(1.0) as usize),
    };
    let values = (0..2 * count as u32 + 2).map(|index| ((low / step).floor() + f64::from(index)) * step);
    values.map(|value| (value, label(value).replacen('-', "−", usize::from(value < 0.0)))).collect()
}

fn log_ticks(low: f64, high: f64, count: usize) -> Vec<(f64, String)> {
    let stride = ((high - low) / (count + 1) as f64).ceil() as i32;
    let factors: &[f64] = if high - low < 0.5 * count as f64 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let powers = (low.floor() as i32..=high.ceil() as i32).filter(|power| power % stride == 0);
    let label = |factor: f64, power: i32| match (low, high) {
        (-4.5.., ..5.5) => text::significant(factor * 10f64.powi(power), 1),
        _ => format!("{factor}e{power}"),
    };
    powers
        .flat_map(|power| factors.iter().map(move |&factor| (factor * 10f64.powi(power), label(factor, power))))
        .collect()
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, position: &f64, (from, to): (i32, i32)) -> i32 {
        from + (position * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let wanted = if hint.weight().allow_light_points() { 0 } else { self.ticks.len() };
        self.ticks[..wanted].iter().map(|(position, _)| *position).collect()
    }

    fn range(&self) -> Range<f64> {
        0.0..1.0
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, position: &f64) -> String {
        self.ticks.iter().find(|(tick, _)| tick == position).map(|(_, label)| label.clone()).unwrap_or_default()
    }
}
