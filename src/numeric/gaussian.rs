//! One hidden unit.

use super::Matrix;
use crate::error::{Result, ensure};

/// The matrix `C` of a unit's distance `‖C(x − c)‖`.
#[derive(Clone, Debug, PartialEq)]
pub enum Norm {
    /// The identity: the unit is round.
    Spherical,
    /// A diagonal matrix: one factor per input.
    Diagonal(Vec<f64>),
    /// Any square matrix.
    Full(Matrix),
}

impl Norm {
    /// The entries that are free to vary.
    pub fn entries(&self) -> &[f64] {
        match self {
            Self::Spherical => &[],
            Self::Diagonal(factors) => factors,
            Self::Full(matrix) => matrix.values(),
        }
    }

    pub(crate) fn entries_mut(&mut self) -> &mut [f64] {
        match self {
            Self::Spherical => &mut [],
            Self::Diagonal(factors) => factors,
            Self::Full(matrix) => matrix.values_mut(),
        }
    }
}

/// The hidden unit `exp(−‖C(x − c)‖² / 2σ²)`.
///
/// Widths are σ throughout the crate. Where a text writes `exp(−r²/b²)`, σ is `b/√2`.
#[derive(Clone, Debug, PartialEq)]
pub struct Gaussian {
    /// The centre `c`.
    pub centre: Vec<f64>,
    /// The width σ.
    pub width: f64,
    /// The matrix `C`.
    pub norm: Norm,
}

impl Gaussian {
    /// A round unit.
    pub fn spherical(centre: Vec<f64>, width: f64) -> Self {
        Self { centre, width, norm: Norm::Spherical }
    }

    /// A round unit of one width at each row of `centres`.
    pub fn at_rows(centres: &Matrix, width: f64) -> Vec<Self> {
        (0..centres.rows()).map(|row| Self::spherical(centres.row(row), width)).collect()
    }

    /// The value of each unit at each row of `x`: the design matrix H.
    pub fn design(units: &[Self], x: &Matrix) -> Result<Matrix> {
        Self::check_design(units, x)?;
        Ok(super::activations(units, x))
    }

    pub(super) fn check_design(units: &[Self], x: &Matrix) -> Result<()> {
        units.iter().try_for_each(|unit| unit.check(x.columns()))?;
        x.check_finite("the inputs")?;
        super::check_size(x.rows(), units.len())
    }

    pub(crate) fn check(&self, inputs: usize) -> Result<()> {
        ensure!(
            self.centre.len() == inputs,
            "a centre has {} coordinates, but there are {inputs} inputs",
            self.centre.len()
        );
        ensure!(
            (1e-150..=1e150).contains(&self.width),
            "a width must lie between 1e-150 and 1e150, not {}",
            self.width
        );
        let fits = match &self.norm {
            Norm::Spherical => true,
            Norm::Diagonal(factors) => factors.len() == inputs,
            Norm::Full(matrix) => matrix.rows() == inputs && matrix.columns() == inputs,
        };
        ensure!(fits, "a unit's norm does not have the size of its {inputs} inputs");
        ensure!(
            self.centre.iter().chain(self.norm.entries()).all(|value| value.is_finite()),
            "a unit's centre and norm must be finite"
        );
        Ok(())
    }

    /// The unit whose each input is the given one of this unit, or is ignored. The norm must be diagonal.
    pub(crate) fn remapped(&self, sources: impl Iterator<Item = Option<usize>>) -> Self {
        let pick = |input: usize| (self.centre[input], self.norm.entries()[input]);
        let (centre, factors) = sources.map(|source| source.map_or((0.0, 0.0), pick)).unzip();
        Self { centre, width: self.width, norm: Norm::Diagonal(factors) }
    }

    /// `−1 / 2σ²`.
    pub(crate) fn rate(&self) -> f64 {
        -0.5 / (self.width * self.width)
    }

    /// `CᵀC v / σ²` for each row `v` of `offsets`: minus the gradient of the exponent at `c + v`.
    pub(crate) fn pulls(&self, mut offsets: Matrix) -> Matrix {
        if let Norm::Full(matrix) = &self.norm {
            offsets = offsets.times(&matrix.gram());
        }
        for input in 0..offsets.columns() {
            let factor = if let Norm::Diagonal(factors) = &self.norm { factors[input] } else { 1.0 };
            let scale = (factor / self.width).powi(2);
            offsets.column_mut(input).iter_mut().for_each(|offset| *offset *= scale);
        }
        offsets
    }
}
