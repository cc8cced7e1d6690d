//! Ridge regression for many penalties from one decomposition.

use std::sync::Arc;

use linfa::prelude::Fit;
use ndarray::{Array1, Array2};

use super::factor::Svd;
use super::matrix::check_system;
use super::{Matrix, check_size, dot};
use crate::error::{Error, ErrorKind, Result, positive};

/// Minimises `‖y − Hw‖² + λ‖w‖²` for any λ.
///
/// One singular value decomposition costs O(Nm²) for N rows and m columns; after it the criteria cost
/// O(m) for each λ, and leave-one-out O(Nm). It is solvable for every λ above zero.
#[derive(Clone, Debug)]
pub struct RidgeSweep {
    svd: Arc<Svd>,
    targets: Matrix,
    /// `Uᵀy`.
    projected: Vec<f64>,
    /// The part of `y`, and of each row's leverage, outside the span of `U`.
    outside: Vec<f64>,
    outside_leverage: Vec<f64>,
}

/// The criteria for one penalty, with `r` the residual and `S` the matrix that maps `y` to `Hw`.
#[derive(Clone, Copy, Debug)]
pub struct RidgeScores {
    /// `r·r`.
    pub sse: f64,
    /// The effective number of parameters, `trace S`.
    pub dof: f64,
    /// Generalised cross-validation: `N sse / (N − dof)²`.
    pub gcv: f64,
    /// The Bayesian information criterion: `sse (N + (ln N − 1) dof) / (N (N − dof))`.
    pub bic: f64,
    /// The most likely noise variance, `y·r / N`.
    pub noise_variance: f64,
    /// The log density of `y` under `Normal(0, noise_variance · (I + HHᵀ/λ))`.
    pub log_marginal_likelihood: f64,
}

impl RidgeSweep {
    /// Decomposes the design matrix H for one target per row.
    pub fn new(design: &Matrix, targets: &[f64]) -> Result<Self> {
        check_system(design, &Matrix::from_column(targets))?;
        let svd = Svd::new(design)?;
        let leverage = |row: usize| {
            if design.rows() > design.columns() { dot(&svd.left.row(row), &svd.left.row(row)) } else { 1.0 }
        };
        let outside_leverage = (0..design.rows()).map(|row| (1.0 - leverage(row)).max(0.0)).collect();
        Ok(Self::project(Arc::new(svd), outside_leverage, targets))
    }

    /// The sweep for other targets on the same design.
    pub(crate) fn for_targets(&self, targets: &[f64]) -> Self {
        Self::project(self.svd.clone(), self.outside_leverage.clone(), targets)
    }

    fn project(svd: Arc<Svd>, outside_leverage: Vec<f64>, targets: &[f64]) -> Self {
        let targets = Matrix::from_column(targets);
        let projected = svd.left.transposed_times(&targets);
        let spans_all = svd.left.columns() == targets.rows();
        let outside = if spans_all {
            Matrix::zeros(targets.rows(), 1)
        } else {
            targets.clone().minus(&svd.left.times(&projected))
        };
        Self {
            svd,
            targets,
            projected: projected.values().to_vec(),
            outside: outside.values().to_vec(),
            outside_leverage,
        }
    }

    /// The weights at one penalty.
    pub fn weights(&self, lambda: f64) -> Result<Vec<f64>> {
        positive("the ridge penalty λ", lambda)?;
        Ok(self.svd.filter(&self.targets, |value| value / (value * value + lambda)).values().to_vec())
    }

    /// The criteria at one penalty.
    pub fn scores(&self, lambda: f64) -> Result<RidgeScores> {
        positive("the ridge penalty λ", lambda)?;
        let n = self.targets.rows() as f64;
        let mut sse = dot(&self.outside, &self.outside);
        let (mut target_residual, mut dof, mut free, mut log_determinant) =
            (sse, 0.0, n - self.projected.len() as f64, 0.0);
        for (value, z) in self.svd.values.iter().zip(&self.projected) {
            let signal = value * value / lambda;
            let left = 1.0 / (1.0 + signal);
            sse += (left * z).powi(2);
            target_residual += left * z * z;
            dof += signal * left;
            free += left;
            log_determinant += signal.ln_1p();
        }
        let noise_variance = target_residual / n;
        Ok(RidgeScores {
            sse,
            dof,
            gcv: n * sse / (free * free),
            bic: sse * (n + (n.ln() - 1.0) * dof) / (n * free),
            noise_variance,
            log_marginal_likelihood: -0.5 * (n * (std::f64::consts::TAU * noise_variance).ln() + n + log_determinant),
        })
    }

    /// The mean squared error of predicting each row from all the others, exactly.
    pub fn leave_one_out(&self, lambda: f64) -> Result<f64> {
        positive("the ridge penalty λ", lambda)?;
        let (mut residuals, mut free) = (self.outside.clone(), self.outside_leverage.clone());
        for (column, (value, z)) in self.svd.values.iter().zip(&self.projected).enumerate() {
            let left = lambda / (value * value + lambda);
            for ((residual, free), u) in residuals.iter_mut().zip(&mut free).zip(self.svd.left.column(column)) {
                *residual += left * z * u;
                *free += left * u * u;
            }
        }
        Ok(residuals.iter().zip(free).map(|(residual, free)| (residual / free).powi(2)).sum::<f64>()
            / residuals.len() as f64)
    }
}

/// The ridge weights at one penalty from linfa-linear, as least squares with `√λ·I` stacked under `H`.
pub fn ridge_by_linfa(design: &Matrix, targets: &[f64], lambda: f64) -> Result<Vec<f64>> {
    check_system(design, &Matrix::from_column(targets))?;
    positive("the ridge penalty λ", lambda)?;
    let (rows, columns) = (design.rows(), design.columns());
    check_size(rows + columns, columns)?;
    let stacked = Array2::from_shape_fn((rows + columns, columns), |(row, column)| match row.checked_sub(rows) {
        None => design[(row, column)],
        Some(unit) => lambda.sqrt() * f64::from(unit == column),
    });
    let padded = Array1::from_shape_fn(rows + columns, |row| targets.get(row).copied().unwrap_or(0.0));
    let fitted = linfa_linear::LinearRegression::new().with_intercept(false).fit(&linfa::Dataset::new(stacked, padded));
    Ok(fitted
        .map_err(|error| Error::new(ErrorKind::IllConditioned, error).within("ridge regression"))?
        .params()
        .to_vec())
}
