//! Least squares under a budget on the 1-norm of the weights.

mod certificate;
mod homotopy;

use std::ops::Range;

use self::certificate::{Regression, System};
use self::homotopy::Homotopy;
use super::matrix::check_system;
use super::{Gaussian, Matrix, axpy, check_size, dot, fill_activations, l1_norm, max_abs};
use crate::error::{Result, ensure, non_negative};

/// An answer is certified when its excess error is provably under this share of the error at `w = 0`.
const TOLERANCE: f64 = 1e-9;

/// Minimises `E = ½‖y − b − Hw‖²` under `‖w‖₁ ≤ t`, for all budgets `t` at once.
///
/// The minimiser is piecewise linear in `t`. The solver follows it from knot to knot on a QR factor,
/// so weights outside the active set are exactly zero. For N rows and m columns it costs O(Nm²) once and
/// O(m²) a knot. A tall design gets its factor from the Gram matrix, wherever that can be certified.
///
/// Each knot and each answer is proved, by a duality gap, to be within `1e-9 · E(0)` of the optimum. Rounding
/// defeats the proof once the budget is about 10⁷ times the targets, or sooner when it needs two columns that
/// differ by 1e-9 to cancel. The path ends there, and a larger budget gets an [`Uncertified`](crate::ErrorKind::Uncertified) error.
///
/// ```
/// # use rbfront::prelude::*;
/// let design = Matrix::from_rows(&[vec![1.0, 0.0], vec![0.0, 1.0]])?;
/// let answer = L1Solver::new().path(&design, &[3.0, 1.0])?.at(1.0)?;
/// assert_eq!(answer.weights[1], 0.0);
/// # Ok::<(), rbfront::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct L1Solver {
    intercept: bool,
    max_budget: Option<f64>,
    least_multiplier: f64,
}

impl L1Solver {
    /// No intercept, and the whole path.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to fit an intercept `b`, which the budget does not count.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    /// Ends the path once it covers this budget.
    pub fn max_budget(self, budget: f64) -> Self {
        Self { max_budget: Some(budget), ..self }
    }

    /// Ends the path when the multiplier has fallen to this share of its first value.
    pub fn least_multiplier(self, share: f64) -> Self {
        Self { least_multiplier: share, ..self }
    }

    /// The path for the design matrix H and one target per row.
    pub fn path(&self, design: &Matrix, targets: &[f64]) -> Result<L1Path> {
        check_system(design, &Matrix::from_column(targets))?;
        ensure!(max_abs(design.values()) < 1e100, "the design matrix must stay below 1e100; rescale it");
        self.path_by_blocks(design.columns(), targets, |rows, block| {
            (0..design.columns())
                .for_each(|unit| block.column_mut(unit).copy_from_slice(&design.column(unit)[rows.clone()]));
        })
    }

    /// The same for the [`design`](Gaussian::design) of these units at the rows of `x`. It is quicker, since H is made a block at a time.
    pub fn path_of_units(&self, units: &[Gaussian], x: &Matrix, targets: &[f64]) -> Result<L1Path> {
        Gaussian::check_design(units, x)?;
        ensure!(!units.is_empty(), "the design matrix is empty");
        check_system(x, &Matrix::from_column(targets))?;
        self.path_by_blocks(units.len(), targets, |rows, block| fill_activations(units, &x.row_range(rows), block))
    }

    /// `fill` writes a stretch of the rows of H into the first columns of a matrix.
    fn path_by_blocks(
        &self,
        units: usize,
        targets: &[f64],
        fill: impl Fn(Range<usize>, &mut Matrix),
    ) -> Result<L1Path> {
        let _shown = crate::Progress::of_notebook("Tracing the L1 path");
        non_negative("the largest budget", self.max_budget.unwrap_or(0.0))?;
        ensure!((0.0..=1.0).contains(&self.least_multiplier), "the least multiplier is a share, from 0 to 1");
        check_size(units, 8 * targets.len().min(units))?;
        let mut targets = Matrix::from_column(targets);
        let target_mean = if self.intercept { targets.centre_columns()[0] } else { 0.0 };
        let size = max_abs(targets.values());
        ensure!(size < 1e100, "the targets must stay below 1e100; rescale them");
        ensure!(size == 0.0 || size > 1e-100, "the targets all lie below 1e-100; rescale them");
        let block = |rows: Range<usize>| {
            let mut block = Matrix::zeros(rows.len(), units + 1);
            block.column_mut(units).copy_from_slice(&targets.values()[rows.clone()]);
            fill(rows, &mut block);
            block
        };
        let regression = Regression { block: &block, rows: targets.rows(), units, intercept: self.intercept };
        let tolerance = TOLERANCE * 0.5 * targets.sum_of_squares();
        let traced = |system| {
            let mut path = L1Path { knots: Vec::new(), system, target_mean, tolerance };
            (self.trace(&mut path), path)
        };
        // On so many rows a try costs little beside the reflections, and the gaps tell whether it was enough.
        let quick = (regression.rows >= 16 * units).then(|| System::squared(&regression)).flatten();
        let whole = quick.map(traced).filter(|(is_whole, _)| *is_whole);
        Ok(whole.unwrap_or_else(|| traced(System::reflected(&regression))).1)
    }

    /// Returns whether the path was certified as far as it was asked for.
    fn trace(&self, path: &mut L1Path) -> bool {
        let mut homotopy = Homotopy::new(&path.system.triangle);
        let mut least = 0.0;
        // Paths have a few knots per column; the cap ends one that rounding has sent in a circle.
        for step in 0..1000 + 200 * path.system.units() {
            homotopy.advance(least);
            if step == 0 {
                least = self.least_multiplier * homotopy.multiplier;
            }
            let knot = path.knot_of(&homotopy);
            let covered = self.max_budget.is_some_and(|budget| knot.budget >= budget);
            match path.knots.last() {
                None => path.knots.push(knot),
                Some(last) if knot.gap <= path.tolerance && knot.budget > last.budget => path.knots.push(knot),
                Some(_) if knot.gap <= path.tolerance => {}
                Some(_) => {
                    path.approach(&knot);
                    break;
                }
            }
            if covered || homotopy.multiplier <= least {
                return true;
            }
        }
        false
    }
}

/// A budget at which a unit joins or leaves the active set.
#[derive(Clone, Debug)]
pub struct L1Knot {
    /// `‖w‖₁`.
    pub budget: f64,
    /// The Lagrange multiplier: how fast the error falls with the budget.
    pub multiplier: f64,
    /// `½‖y − b − Hw‖²`.
    pub error: f64,
    /// The proved bound on the error's excess over the optimum.
    pub gap: f64,
    /// One weight per column.
    pub weights: Vec<f64>,
    witness: Vec<f64>,
}

/// The certified minimiser for one budget.
#[derive(Clone, Debug)]
pub struct L1Solution {
    /// One weight per column; inactive ones are exactly zero.
    pub weights: Vec<f64>,
    /// `b`, or zero without an intercept.
    pub intercept: f64,
    /// `½‖y − b − Hw‖²`.
    pub error: f64,
    /// The Lagrange multiplier; zero when the budget does not bind.
    pub multiplier: f64,
    /// The proved bound on the error's excess over the optimum.
    pub gap: f64,
}

/// The minimisers for all budgets, from [`L1Solver`].
#[derive(Clone, Debug)]
pub struct L1Path {
    knots: Vec<L1Knot>,
    system: System,
    target_mean: f64,
    tolerance: f64,
}

impl L1Path {
    /// The certified knots by rising budget, the first at zero.
    pub fn knots(&self) -> &[L1Knot] {
        &self.knots
    }

    /// The minimiser for one budget, or an error if it cannot be certified.
    pub fn at(&self, budget: f64) -> Result<L1Solution> {
        non_negative("a budget", budget)?;
        let point = match self.segment(budget) {
            (below, Some(above)) => self.between(below, above, budget),
            (last, None) => self.certify(last.weights.clone(), last.witness.clone(), last.multiplier, budget),
        };
        ensure!(
            Uncertified: point.gap <= self.tolerance,
            "the answer for a budget of {budget} cannot be certified: the path ends at {:.6e}; \
             use a smaller budget or narrower units, or let the path run further",
            self.segment(f64::INFINITY).0.budget
        );
        let intercept = self.target_mean - dot(&self.system.means, &point.weights);
        Ok(L1Solution {
            weights: point.weights,
            intercept,
            error: point.error,
            multiplier: point.multiplier,
            gap: point.gap,
        })
    }

    /// The error of [`at`](Self::at), without the cost of the weights.
    pub(crate) fn error_at(&self, budget: f64) -> Result<f64> {
        let (below, Some(above)) = self.segment(budget) else { return Ok(self.at(budget)?.error) };
        // The error falls at the rate of the multiplier, which is linear between knots.
        let left = above.budget - budget;
        let multiplier =
            above.multiplier + (below.multiplier - above.multiplier) * left / (above.budget - below.budget);
        Ok(if budget == below.budget {
            below.error
        } else {
            above.error + 0.5 * left * (above.multiplier + multiplier)
        })
    }

    fn segment(&self, budget: f64) -> (&L1Knot, Option<&L1Knot>) {
        let above = self.knots.partition_point(|knot| knot.budget <= budget).max(1);
        (&self.knots[above - 1], self.knots.get(above))
    }

    fn between(&self, below: &L1Knot, above: &L1Knot, budget: f64) -> L1Knot {
        let share = (budget - below.budget) / (above.budget - below.budget);
        let mix = |from: f64, to: f64| from + share * (to - from);
        let mix_all = |from: &[f64], to: &[f64]| from.iter().zip(to).map(|(&from, &to)| mix(from, to)).collect();
        let multiplier = mix(below.multiplier, above.multiplier);
        self.certify(
            mix_all(&below.weights, &above.weights),
            mix_all(&below.witness, &above.witness),
            multiplier,
            budget,
        )
    }

    /// Keeps as much of the way to an uncertified knot as can be certified.
    fn approach(&mut self, beyond: &L1Knot) {
        let last = self.segment(f64::INFINITY).0;
        let budgets = (1..60).map(|halvings| last.budget + (beyond.budget - last.budget) / 2f64.powi(halvings));
        let points =
            budgets.take_while(|&budget| budget > last.budget).map(|budget| self.between(last, beyond, budget));
        let end = points.into_iter().find(|point| point.gap <= 0.25 * self.tolerance);
        self.knots.extend(end);
    }

    fn certify(&self, weights: Vec<f64>, witness: Vec<f64>, multiplier: f64, budget: f64) -> L1Knot {
        self.certify_with(self.system.residual(&weights), weights, witness, multiplier, budget)
    }

    fn certify_with(
        &self,
        residual: Vec<f64>,
        weights: Vec<f64>,
        witness: Vec<f64>,
        multiplier: f64,
        budget: f64,
    ) -> L1Knot {
        let gap = self.system.gap(&weights, &residual, &witness, budget);
        L1Knot { budget, multiplier, error: 0.5 * dot(&residual, &residual), gap, weights, witness }
    }

    fn knot_of(&self, homotopy: &Homotopy) -> L1Knot {
        let mut weights = vec![0.0; self.system.units()];
        homotopy.active.iter().zip(homotopy.weights()).for_each(|(&column, weight)| weights[column] = weight);
        let residual = self.system.residual(&weights);
        let mut witness = residual.clone();
        // Rounding in the residual grows with the budget, and the gap multiplies it by the budget again.
        // So the witness is the residual, corrected until the active correlations are exactly ±λ.
        if self.system.is_exact() {
            let excess = |(&column, sign): (&usize, &f64)| {
                dot(self.system.column(column), &witness) - sign * homotopy.multiplier
            };
            let mut correction: Vec<f64> = homotopy.active.iter().zip(&homotopy.signs).map(excess).collect();
            homotopy.solve_normal(&mut correction);
            for (&column, amount) in homotopy.active.iter().zip(correction) {
                axpy(&mut witness, -amount, self.system.column(column));
            }
        }
        let budget = l1_norm(&weights);
        self.certify_with(residual, weights, witness, homotopy.multiplier, budget)
    }
}
