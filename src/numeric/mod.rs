//! Plain numerical kernels: Gaussians, factorisations, the L1 path and optimisers.
//!
//! Only this module uses faer and SIMD. Every sum runs in a fixed order, so that results do not
//! depend on the number of threads.

mod adam;
mod band_factor;
mod banded;
mod cells;
mod ellipsoid;
mod exp;
mod factor;
mod gaussian;
mod graph;
mod greedy;
mod householder;
mod kernel;
mod l1;
mod lbfgs;
mod low_rank;
mod matern;
mod matrix;
mod moments;
mod parallel;
mod perceptron;
mod product;
mod quadrature;
mod ridge;
mod simd;
pub mod stats;
mod vector;

pub(crate) use adam::{Adam, Stride};
pub(crate) use band_factor::inverse_diagonals;
pub(crate) use banded::Banded;
pub(crate) use cells::Cells;
pub use ellipsoid::{Ellipsoid, EllipsoidSolution};
pub(crate) use exp::exp_in_place;
pub(crate) use factor::{Cholesky, Svd};
pub use factor::{LeastSquares, least_squares};
pub use gaussian::{Gaussian, Norm};
pub(crate) use graph::{BATCH, Batch, Edge, Graph, Term};
pub(crate) use greedy::ForwardSelection;
pub(crate) use kernel::{activations, fill_activations, fill_floored_activations, weighted_sums};
pub use l1::{L1Knot, L1Path, L1Solution, L1Solver};
pub(crate) use lbfgs::Lbfgs;
#[cfg(test)]
pub(crate) use lbfgs::assert_gradient;
pub(crate) use low_rank::LowRank;
pub(crate) use matern::{Order, matern, matern_with_slopes};
pub use matrix::Matrix;
pub(crate) use matrix::check_size;
pub(crate) use moments::{unit_gradients, unit_moments};
pub(crate) use parallel::{in_order, row_blocks, sum_in_order};
pub(crate) use perceptron::Perceptron;
pub(crate) use quadrature::{integrate, polynomial_rule};
pub use ridge::{RidgeScores, RidgeSweep, ridge_by_linfa};
pub use stats::Spread;
pub(crate) use vector::{axpy, dot, l1_norm, max_abs, rounded, squared_distance, sum};

/// The generator behind every seeded choice. Its sequence is the same on all machines.
pub(crate) type Generator = rand_xoshiro::Xoshiro256PlusPlus;

/// The generator of one of a seed's many independent streams.
pub(crate) fn generator(seed: u64, stream: u64) -> Generator {
    use rand::{RngCore, SeedableRng};
    Generator::seed_from_u64(Generator::seed_from_u64(seed).next_u64().wrapping_add(stream))
}

/// Why an iterative method ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    /// No further step lowers the objective.
    Converged,
    /// The error on held-out rows stopped falling.
    ValidationStalled,
    /// The allowed number of iterations or of units, or the allowed time, was reached.
    LimitReached,
    /// The error blew up; the result is the best one from before.
    Diverged,
}

impl std::fmt::Display for StopReason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Converged => "it converged",
            Self::ValidationStalled => "the validation error stopped falling",
            Self::LimitReached => "it reached its limit",
            Self::Diverged => "it diverged",
        })
    }
}
