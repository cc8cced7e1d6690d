//! The numbers that a network reads, each computed from one cell.

use serde::{Deserialize, Serialize};

use super::{Coding, Scale};
use crate::numeric::Matrix;

/// A function of one input's cell: a number, days since 1970 or a category's place, with NaN for a blank number.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    pub input: usize,
    pub transform: Transform,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Transform {
    /// The cell, or `fill` for a blank, standardised and then kept within any `limits`.
    Number {
        scale: Scale,
        fill: f64,
        #[serde(deserialize_with = "Option::deserialize")]
        limits: Option<[f64; 2]>,
    },
    /// 1 for a blank, and else 0.
    Blank,
    /// A wave between −1 and 1 that is within 0.02 of a cosine, and 0 for a blank.
    Wave { period: f64, peak: f64 },
    /// One value for each level, and a last for any other.
    Table(Vec<f64>),
}

/// A triangle wave that is 1 at the peaks, and the sign of its slope.
fn triangle(period: f64, peak: f64, x: f64) -> (f64, f64) {
    let quarters = 4.0 * ((x - peak).abs() / period).fract() - 2.0;
    (quarters.abs() - 1.0, quarters.signum() * (x - peak).signum())
}

/// The value that a table need not repeat, if it is shorter as a bit for each entry and only the other values.
pub fn shared_value(table: &[f64]) -> Option<f64> {
    let count = |shared: &f64| table.iter().filter(|value| *value == shared).count();
    let least = table.iter().copied().fold(f64::INFINITY, f64::min);
    let shared = table.last().copied().into_iter().chain([least]).max_by_key(count)?;
    (count(&shared) > 1 + table.len().div_ceil(32) && count(&shared) < table.len()).then_some(shared)
}

impl Transform {
    #[inline]
    pub fn at(&self, cell: f64) -> f64 {
        match self {
            Self::Number { scale, fill, limits } => {
                let value = scale.standardised(if cell.is_nan() { *fill } else { cell });
                limits.map_or(value, |[low, high]| value.clamp(low, high))
            }
            Self::Blank => f64::from(cell.is_nan()),
            Self::Wave { .. } if cell.is_nan() => 0.0,
            Self::Wave { period, peak } => {
                let u = triangle(*period, *peak, cell).0;
                u * (1.5 - 0.5 * u * u)
            }
            Self::Table(values) => values[(cell as usize).min(values.len() - 1)],
        }
    }

    /// The derivative by the cell.
    pub fn slope(&self, cell: f64) -> f64 {
        match self {
            Self::Number { scale, fill, limits } => {
                let x = if cell.is_nan() { *fill } else { cell };
                let is_level = limits.is_some_and(|[low, high]| !(low..=high).contains(&scale.standardised(x)));
                if is_level { 0.0 } else { scale.slope(x) }
            }
            Self::Wave { period, peak } if !cell.is_nan() => {
                let (u, sign) = triangle(*period, *peak, cell);
                6.0 * (1.0 - u * u) * sign / period
            }
            _ => 0.0,
        }
    }

    /// The numbers that an export stores for it, and whether a curve on it is folded into those.
    pub fn numbers(&self) -> (usize, bool) {
        match self {
            Self::Number { scale, limits, .. } => (3 + scale.bend.numbers() + limits.map_or(0, |_| 2), false),
            Self::Blank => (2, true),
            Self::Wave { .. } => (4, false),
            Self::Table(values) => {
                let others = |shared: f64| values.iter().filter(|&&value| value != shared).count();
                let sparse = shared_value(values).map(|shared| 1 + values.len().div_ceil(32) + others(shared));
                (sparse.unwrap_or(values.len()), true)
            }
        }
    }

    /// How many of its [`numbers`](Self::numbers) are words of bits.
    pub fn words(&self) -> usize {
        let Self::Table(values) = self else { return 0 };
        shared_value(values).map_or(0, |_| values.len().div_ceil(32))
    }

    pub fn suits(&self, coding: &Coding) -> bool {
        match (self, coding) {
            (Self::Table(values), Coding::Category(category)) => values.len() == category.levels.len() + 1,
            (Self::Table(_), _) | (_, Coding::Category(_)) => false,
            (Self::Number { scale, limits, .. }, _) => scale.is_sound() && limits.is_none_or(|[low, high]| low <= high),
            (Self::Wave { period, .. }, _) => *period > 0.0,
            (Self::Blank, _) => true,
        }
    }
}

/// One column for each feature. `cells` gives an input's cells in so many rows.
pub fn encode<C: AsRef<[f64]>>(features: &[Feature], rows: usize, cells: impl Fn(usize) -> C) -> Matrix {
    let (mut x, mut column) = (Matrix::zeros(rows, features.len()), 0);
    for same_input in features.chunk_by(|a, b| a.input == b.input) {
        let cells = cells(same_input[0].input);
        for Feature { transform, .. } in same_input {
            x.column_mut(column).iter_mut().zip(cells.as_ref()).for_each(|(value, &cell)| *value = transform.at(cell));
            column += 1;
        }
    }
    x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wave_follows_the_cosine_and_has_its_derivative() {
        let wave = Transform::Wave { period: 7.0, peak: 2.5 };
        for x in (-200..200).map(|step| f64::from(step) / 11.0) {
            assert!((wave.at(x) - (std::f64::consts::TAU * (x - 2.5) / 7.0).cos()).abs() < 0.021);
            assert!((wave.slope(x) - (wave.at(x + 1e-7) - wave.at(x - 1e-7)) / 2e-7).abs() < 1e-6);
        }
    }

    #[test]
    fn a_table_costs_its_values_unless_many_are_shared() {
        let table = |own: usize| Transform::Table((0..100).map(|level| (own.saturating_sub(level)) as f64).collect());
        // Four words of bits and the shared value come on top of the levels' own.
        assert_eq!([table(10).numbers().0, table(98).numbers().0], [15, 100]);
    }
}
