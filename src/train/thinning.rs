//! A few of a regularization network's centres, chosen greedily.

use super::regularization::kernel_matrix;
use crate::data::{Examples, distinct_rows};
use crate::error::{Result, check_units, positive};
use crate::network::Network;
use crate::numeric::{Eigen, ForwardSelection, Gaussian, Matrix, dot};

/// Adds, one at a time, the centre that most lowers `H[f] = (1/N) Σ ‖f(xᵢ) − yᵢ‖² + γ‖f‖²_K`, and refits
/// all weights each time.
///
/// With `K = QΛQᵀ` and the full network's coefficients `c*`, the excess `N (H[f] − H[f*])` is
/// `‖(Λ² + NγΛ)^½ Qᵀ(c − c*)‖²`: a least-squares problem, solved without squaring its condition number.
/// It costs O(N³ + N²h), and ends early when no centre helps.
#[derive(Clone, Debug)]
pub struct Thinning {
    width: f64,
    gamma: f64,
    max_units: usize,
}

/// One size of a thinned network.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct ThinningStep {
    /// The number of units h.
    pub units: usize,
    /// `H[f] − H[f*]`: how far the objective is above the full network's.
    pub excess: f64,
    /// What Maurey's argument promises for the best h units: `(1 + γ)((Σᵢ‖cᵢ‖₂)² − tr CᵀKC) / h`.
    pub bound: f64,
}

/// Every size of a thinned regularization network.
#[derive(Clone, Debug)]
pub struct Thinned {
    steps: Vec<ThinningStep>,
    inputs: usize,
    units: Vec<Gaussian>,
    /// The weights of each size, from no units on.
    weights: Vec<Matrix>,
}

impl Thinning {
    /// Thins the regularization network of width σ and parameter γ to at most 100 units.
    pub fn new(width: f64, gamma: f64) -> Self {
        Self { width, gamma, max_units: 100 }
    }

    /// The largest size to reach.
    pub fn max_units(self, max_units: usize) -> Self {
        Self { max_units, ..self }
    }

    /// Chooses the centres.
    pub fn train(&self, examples: &Examples) -> Result<Thinned> {
        positive("γ", self.gamma)?;
        check_units(self.max_units)?;
        let (x, rows) = (examples.x(), examples.rows());
        let ridge = rows as f64 * self.gamma;
        let Eigen { mut values, vectors } = Eigen::new(&kernel_matrix(x, self.width)?)?;
        values.iter_mut().for_each(|value| *value = value.max(0.0));
        let projected = vectors.transposed_times(examples.y());
        let scaled = |gain: &dyn Fn(f64) -> f64| {
            Matrix::from_fn(rows, projected.columns(), |row, output| gain(values[row]) * projected[(row, output)])
        };

        let coefficients = vectors.times(&scaled(&|value| 1.0 / (value + ridge)));
        let total_length: f64 = coefficients.to_rows().iter().map(|row| dot(row, row).sqrt()).sum();
        let variance = total_length.powi(2) - scaled(&|value| value.sqrt() / (value + ridge)).sum_of_squares();

        let stretch: Vec<f64> = values.iter().map(|value| (value * (value + ridge)).sqrt()).collect();
        let places = distinct_rows(x);
        let design = Matrix::from_fn(rows, places.len(), |row, place| stretch[row] * vectors[(places[place], row)]);
        let mut selection = ForwardSelection::new(design, &scaled(&|value| (value / (value + ridge)).sqrt()));
        let mut steps = Vec::new();
        while steps.len() < self.max_units && selection.step().is_some() {
            let units = steps.len() + 1;
            steps.push(ThinningStep {
                units,
                excess: selection.remaining() / rows as f64,
                bound: (1.0 + self.gamma) * variance / units as f64,
            });
        }
        Ok(Thinned {
            inputs: x.columns(),
            units: Gaussian::at_rows(&x.select_rows(&places).select_rows(selection.chosen()), self.width),
            weights: (0..=steps.len()).map(|units| selection.weights(units)).collect(),
            steps,
        })
    }
}

impl Thinned {
    /// Each size that was reached.
    pub fn steps(&self) -> &[ThinningStep] {
        &self.steps
    }

    /// The largest network with at most `units` units.
    pub fn network(&self, units: usize) -> Result<Network> {
        let units = units.min(self.steps.len());
        Network::new(self.inputs, self.units[..units].to_vec(), self.weights[units].clone())
    }
}
