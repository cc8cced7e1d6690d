//! Where a model can be trusted, and by how much it errs there.

use serde::{Deserialize, Serialize};

use crate::data::distinct_rows;
use crate::numeric::{Matrix, stats};

const MOST_ANCHORS: usize = 32;
const MOST_RESIDUALS: usize = 1000;

/// Balls of one radius that hold all training rows, in the space of the features.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Coverage {
    pub anchors: Vec<Vec<f64>>,
    pub radius: f64,
}

/// Lowers each row's least squared distance to that from `anchor`.
fn approach(squares: &mut [f64], x: &Matrix, anchor: &[f64]) {
    let mut sums = vec![0.0; x.rows()];
    for (feature, centre) in anchor.iter().enumerate() {
        sums.iter_mut().zip(x.column(feature)).for_each(|(sum, value)| *sum += (value - centre) * (value - centre));
    }
    squares.iter_mut().zip(sums).for_each(|(least, sum)| *least = if sum < *least { sum } else { *least });
}

impl Coverage {
    /// Each anchor is the row farthest from those before it. There are few enough that the radius spans
    /// the usual gaps between rows, and it has a margin, so that only real holes lie outside.
    pub fn of(x: &Matrix) -> Self {
        let different = distinct_rows(&x.select_rows(&(0..x.rows().min(1000)).collect::<Vec<_>>())).len();
        let (mut anchors, mut squares, mut farthest) = (Vec::new(), vec![f64::INFINITY; x.rows()], 0);
        for _ in 0..(different / 8).clamp(1, MOST_ANCHORS) {
            anchors.push(x.row(farthest));
            approach(&mut squares, x, &x.row(farthest));
            farthest = stats::greatest(squares.iter().copied()).unwrap_or(0);
        }
        Self { anchors, radius: 1.5 * squares[farthest].sqrt() }
    }

    /// How far each row lies outside the balls; zero inside.
    pub fn excess(&self, x: &Matrix) -> Vec<f64> {
        let mut squares = vec![f64::INFINITY; x.rows()];
        self.anchors.iter().for_each(|anchor| approach(&mut squares, x, anchor));
        squares.into_iter().map(|square| (square.sqrt() - self.radius).max(0.0)).collect()
    }
}

/// The sizes of one target's held-out residuals, rising; of many, evenly spaced ones.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Calibration(pub Vec<f64>);

impl Calibration {
    pub fn of(residuals: &[f64]) -> Self {
        let mut sizes: Vec<f64> = residuals.iter().map(|residual| residual.abs().min(f64::MAX)).collect();
        sizes.sort_by(f64::total_cmp);
        let kept = sizes.len().min(MOST_RESIDUALS);
        Self((1..=kept).map(|rank| sizes[rank * sizes.len() / kept - 1]).collect())
    }

    /// The size that a new residual stays under with probability `level`, by its rank among the old ones.
    /// Beyond what so few can tell, the largest is extended as a normal tail would be.
    pub fn half_width(&self, level: f64) -> f64 {
        let slots = (self.0.len() + 1) as f64;
        let rank = (level * slots).ceil() as usize;
        self.0
            .get(rank.max(1) - 1)
            .copied()
            .unwrap_or_else(|| self.0[self.0.len() - 1] * (-(-level).ln_1p() / slots.ln()).sqrt())
    }
}

/// An interval's half-width at `excess` standard deviations outside the data. Far out it exceeds the
/// target's own spread, however small the error was inside.
pub fn widened(half_width: f64, target_scale: f64, level: f64, excess: f64) -> f64 {
    let ignorance = target_scale * (-(-level).ln_1p()).sqrt() * excess * (excess / (0.5 + excess));
    (half_width * (1.0 + excess)).hypot(ignorance)
}
