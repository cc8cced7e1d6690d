//! The width and γ of a regularization network.

use super::widths::search_widths;
use crate::data::Examples;
use crate::error::{Error, ErrorKind, Result, ensure, non_negative};
use crate::network::mean_square;
use crate::numeric::{Eigen, Gaussian, Matrix, stats};
use crate::train::{MAX_CONDITION, RegularizationFit, RegularizationNetwork, condition_number, kernel_matrix};

/// Tunes a [`RegularizationNetwork`] by exact leave-one-out or on validation rows.
///
/// One eigendecomposition per width, O(N³), serves every γ at O(N²). Pairs that are ill-conditioned are
/// skipped, and it fails only if all are.
#[derive(Clone, Debug, Default)]
pub struct RegularizationSearch {
    widths: Option<Vec<f64>>,
    gammas: Option<Vec<f64>>,
}

/// One pair of width and γ.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Trial {
    /// The width σ.
    pub width: f64,
    /// The regularization parameter γ.
    pub gamma: f64,
    /// The condition number of `NγI + K`.
    pub condition_number: f64,
    /// The held-out mean squared error; `None` if the pair was skipped as ill-conditioned.
    pub error: Option<f64>,
}

/// The outcome of a [`RegularizationSearch`].
#[derive(Clone, Debug)]
pub struct Tuning {
    /// Every pair, by rising width.
    pub trials: Vec<Trial>,
    /// The pair with the least held-out error.
    pub best: Trial,
    /// The network at that pair, fitted on the training rows.
    pub fit: RegularizationFit,
}

impl RegularizationSearch {
    /// Widths that follow the data, and 23 values of `Nγ` from 1e-9 to 100.
    pub fn new() -> Self {
        Self::default()
    }

    /// Searches exactly these widths σ.
    pub fn widths(self, widths: Vec<f64>) -> Self {
        Self { widths: Some(widths), ..self }
    }

    /// Searches exactly these values of γ.
    pub fn gammas(self, gammas: Vec<f64>) -> Self {
        Self { gammas: Some(gammas), ..self }
    }

    /// Chooses by exact leave-one-out error.
    pub fn train(&self, examples: &Examples) -> Result<Tuning> {
        self.search(examples, None)
    }

    /// Chooses by the error on validation rows.
    pub fn train_validated(&self, train: &Examples, validation: &Examples) -> Result<Tuning> {
        train.check_like(validation)?;
        self.search(train, Some(validation))
    }

    fn search(&self, train: &Examples, validation: Option<&Examples>) -> Result<Tuning> {
        let _shown = crate::Progress::of_notebook("Tuning the regularization network");
        let rows = train.rows() as f64;
        let gammas = self.gammas.clone().map_or_else(|| stats::geometric_grid(1e-9 / rows, 1e2 / rows, 23), Ok)?;
        ensure!(!gammas.is_empty(), "give at least one γ");
        gammas.iter().try_for_each(|&gamma| non_negative("γ", gamma))?;
        let least = |trials: &Vec<Trial>| trials.iter().filter_map(|trial| trial.error).fold(f64::INFINITY, f64::min);
        let at_width = |width| trials_at(width, &gammas, train, validation);
        let trials =
            search_widths(self.widths.as_deref(), train.x(), at_width, |all| Ok(all.iter().map(least).collect()))?
                .concat();
        let best = stats::least(trials.iter().map(|trial| trial.error.unwrap_or(f64::NAN)))
            .map(|best| trials[best])
            .ok_or_else(|| {
                Error::new(
                    ErrorKind::IllConditioned,
                    "every pair of width and γ is ill-conditioned; add narrower widths or a larger γ",
                )
            })?;
        Ok(Tuning { fit: RegularizationNetwork::new(best.width, best.gamma).train(train)?, trials, best })
    }
}

fn trials_at(width: f64, gammas: &[f64], train: &Examples, validation: Option<&Examples>) -> Result<Vec<Trial>> {
    let (rows, outputs) = (train.rows(), train.y().columns());
    let Eigen { values, mut vectors } = Eigen::new(&kernel_matrix(train.x(), width)?)?;
    let projected = vectors.transposed_times(train.y());
    let gains =
        Matrix::from_fn(rows, gammas.len(), |row, gamma| 1.0 / (values[row].max(0.0) + rows as f64 * gammas[gamma]));
    crate::numeric::check_size(rows, gammas.len() * outputs)?;
    // The coefficients for all γ side by side, so that one product gives them all.
    let coefficients = vectors.times(&Matrix::from_fn(rows, gammas.len() * outputs, |row, column| {
        gains[(row, column / outputs)] * projected[(row, column % outputs)]
    }));
    let misses = match validation {
        Some(validation) => {
            let predictions =
                Gaussian::design(&Gaussian::at_rows(train.x(), width), validation.x())?.times(&coefficients);
            Matrix::from_fn(validation.rows(), predictions.columns(), |row, column| {
                predictions[(row, column)] - validation.y()[(row, column % outputs)]
            })
        }
        None => {
            vectors.values_mut().iter_mut().for_each(|entry| *entry *= *entry);
            let inverse_diagonals = vectors.times(&gains);
            Matrix::from_fn(rows, coefficients.columns(), |row, column| {
                coefficients[(row, column)] / inverse_diagonals[(row, column / outputs)]
            })
        }
    };
    let trial = |(index, &gamma): (usize, &f64)| {
        let condition_number = condition_number(&values, rows as f64 * gamma);
        let columns: Vec<usize> = (index * outputs..(index + 1) * outputs).collect();
        // The margin keeps the final fit, which computes the condition number anew, within the limit.
        let error = (condition_number <= 0.9 * MAX_CONDITION).then(|| mean_square(&misses.select_columns(&columns)));
        Trial { width, gamma, condition_number, error }
    };
    Ok(gammas.iter().enumerate().map(trial).collect())
}
