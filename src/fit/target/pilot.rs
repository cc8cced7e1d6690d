//! A quick Matérn network on a few rows, which outliers cannot steer.

use crate::error::Result;
use crate::fit::constants::matern::TUNING;
use crate::fit::constants::target::{JUDGED_ROWS, PILOT_ROWS, SUSPECT};
use crate::fit::teachers::{Kernel, Observations, Posterior};
use crate::numeric::{Matrix, Svd, stats};
use crate::progress::Deadline;

pub struct Pilot {
    posterior: Posterior,
    /// The targets, centred and scaled by their quantiles, and those two numbers.
    pub y: Vec<f64>,
    pub centre: f64,
    pub scale: f64,
    /// The mean and the variance of each of the first rows, from the others.
    pub beliefs: Vec<(f64, f64)>,
}

/// The median, and a standard deviation that a tenth of the values on each side cannot move.
pub fn centre_and_scale(values: &[f64]) -> (f64, f64) {
    let spread = (stats::quantile(values, 0.9) - stats::quantile(values, 0.1)) / 2.56;
    (stats::median(values), if spread > 0.0 { spread } else { crate::data::scale_of(values) })
}

/// Each residual's size in its own standard deviations, scaled so that their median is a normal sample's.
fn scores(y: &[f64], beliefs: &[(f64, f64)]) -> Vec<f64> {
    let sizes: Vec<f64> =
        y.iter().zip(beliefs).map(|(y, (mean, variance))| (y - mean).abs() / variance.sqrt()).collect();
    let usual = (stats::median(&sizes) / 0.675).max(1e-3);
    sizes.into_iter().map(|size| size / usual).collect()
}

impl Pilot {
    /// The rows must be in random order. A first pass sees far targets cut short, and a second none of those that the
    /// first could not follow.
    pub fn of(x: &Matrix, values: &[f64], deadline: Deadline) -> Result<Self> {
        let (centre, scale) = centre_and_scale(values);
        let y = Matrix::from_column(values).mapped(|value| (value - centre) / scale).rounded().values().to_vec();
        let (count, judged) = (y.len().min(PILOT_ROWS), x.row_range(0..y.len().min(JUDGED_ROWS)));
        let pass = |rows: &[usize], limit: f64| -> Result<(Posterior, Vec<(f64, f64)>)> {
            let targets: Vec<f64> = rows.iter().map(|&row| y[row].clamp(-limit, limit)).collect();
            let observations = Observations {
                x: x.select_rows(rows),
                y: Matrix::from_column(&targets),
                weights: vec![1.0; rows.len()],
            };
            let posterior = Posterior::of(
                &observations.tuned(Kernel::starting(&observations.x), &TUNING, deadline),
                &observations,
            )?;
            let mut beliefs = posterior.at(&judged);
            rows.iter().zip(posterior.leave_one_out(&targets)).for_each(|(&row, belief)| beliefs[row] = belief);
            Ok((posterior, beliefs))
        };
        let (mut posterior, mut beliefs) = pass(&(0..count).collect::<Vec<_>>(), SUSPECT)?;
        let scores = scores(&y, &beliefs);
        let trusted: Vec<usize> = (0..count).filter(|&row| scores[row] < SUSPECT).collect();
        if trusted.len() < count && trusted.len() >= 6 {
            (posterior, beliefs) = pass(&trusted, f64::INFINITY)?;
        }
        Ok(Self { posterior, y, centre, scale, beliefs })
    }

    /// The same as its `beliefs`, from least squares on `x`. There are none unless the rows are twice the inputs.
    pub fn straight_beliefs(&self, x: &Matrix) -> Result<Vec<(f64, f64)>> {
        if 2 * x.columns() >= x.rows() {
            return Ok(Vec::new());
        }
        let svd = Svd::new(&x.clone().beside(&Matrix::from_column(&vec![1.0; x.rows()])))?;
        let rank = svd.values.iter().filter(|&&value| value > 1e-9 * svd.values[0]).count();
        let basis = svd.left.select_columns(&(0..rank).collect::<Vec<_>>());
        let fitted = basis.times(&basis.transposed_times(&Matrix::from_column(&self.y[..x.rows()])));
        let belief = |row: usize| match 1.0 - basis.row(row).iter().map(|entry| entry * entry).sum::<f64>() {
            // The row alone sets some slope, so the others tell nothing of it.
            free if free < 1e-6 => (0.0, 1e6),
            free => (self.y[row] - (self.y[row] - fitted[(row, 0)]) / free, free.recip()),
        };
        Ok((0..x.rows()).map(belief).collect())
    }

    /// The beliefs on all rows.
    pub fn all_beliefs(&self, x: &Matrix) -> Vec<(f64, f64)> {
        [&self.beliefs[..], &self.posterior.at(&x.row_range(self.beliefs.len()..x.rows()))].concat()
    }

    /// Its typical error, in standard deviations.
    pub fn error(&self) -> f64 {
        stats::median(&self.y.iter().zip(&self.beliefs).map(|(y, (mean, _))| (y - mean).abs()).collect::<Vec<_>>())
            / 0.675
    }
}
