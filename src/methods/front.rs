//! Kokshenev and Braga's front of error against complexity.

use super::pareto::{height_above_hull, non_dominated};
use super::widths::{Centres, search_widths};
use crate::data::Examples;
use crate::error::{Result, ensure, non_negative};
use crate::methods::rms_distance;
use crate::network::Network;
use crate::numeric::{Gaussian, L1Path, L1Solver, Matrix, stats};
use crate::progress::Deadline;

/// The ε-constraint method: for each budget ε, the least training error over all widths σ under
/// `‖w‖₁/σᵖ ≤ ε`; then the choice among those candidates by validation error.
///
/// With one input and p = 1, `‖w‖₁/σ` bounds the smoothness integral up to a constant. With more inputs
/// it is a measure of smoothness, not that bound. Each width costs one path of [`L1Solver`].
///
/// ```
/// # use rbfront::prelude::*;
/// let data = Sinc::new().draw(1)?;
/// let front = ParetoSearch::new().units(20).train(&data.train, &data.validation)?;
/// assert!(front.best().network.units().len() < 20);
/// # Ok::<(), rbfront::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ParetoSearch {
    centres: Centres,
    widths: Option<Vec<f64>>,
    budgets: Option<Vec<f64>>,
    power: f64,
    intercept: bool,
    seed: u64,
    deadline: Deadline,
}

/// The network of least training error for one budget.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The budget ε.
    pub budget: f64,
    /// The width σ of all units.
    pub width: f64,
    /// `‖w‖₁/σᵖ`, which equals the budget when that binds.
    pub complexity: f64,
    /// The mean squared error on the training rows.
    pub train_error: f64,
    /// The mean squared error on the validation rows.
    pub validation_error: f64,
    /// How far the training error lies above the front's convex hull. Above zero, no weighted sum of
    /// error and complexity has this candidate as its minimum.
    pub above_hull: f64,
    /// The units with weights other than zero.
    pub network: Network,
}

/// One width's own front.
#[derive(Clone, Debug)]
pub struct WidthCurve {
    /// The width σ.
    pub width: f64,
    /// The mean squared training error at each budget; `None` where it could not be certified, and
    /// so took no part in the front.
    pub errors: Vec<Option<f64>>,
}

/// The non-dominated candidates of a [`ParetoSearch`].
#[derive(Clone, Debug)]
pub struct Front {
    budgets: Vec<f64>,
    curves: Vec<WidthCurve>,
    candidates: Vec<Candidate>,
    power: f64,
}

impl Default for ParetoSearch {
    fn default() -> Self {
        Self {
            centres: Centres::Clustered(100),
            widths: None,
            budgets: None,
            power: 1.0,
            intercept: true,
            seed: 0,
            deadline: Deadline::default(),
        }
    }
}

impl ParetoSearch {
    /// Up to 100 centres by k-means, an intercept, and widths and budgets that follow the data.
    pub fn new() -> Self {
        Self::default()
    }

    /// Places at most this many centres by k-means.
    pub fn units(self, units: usize) -> Self {
        Self { centres: Centres::Clustered(units), ..self }
    }

    /// Uses these centres, one per row.
    pub fn centres(self, centres: Matrix) -> Self {
        Self { centres: Centres::Given(centres), ..self }
    }

    /// Searches exactly these widths σ.
    pub fn widths(self, widths: Vec<f64>) -> Self {
        Self { widths: Some(widths), ..self }
    }

    /// Searches exactly these budgets ε.
    pub fn budgets(self, budgets: Vec<f64>) -> Self {
        Self { budgets: Some(budgets), ..self }
    }

    /// The power p in `‖w‖₁/σᵖ`: 1 by default.
    pub fn power(self, power: f64) -> Self {
        Self { power, ..self }
    }

    /// Whether to fit an intercept outside the budget. The paper has none.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    /// The seed of k-means.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Starts no further width after this. The middle ones run first, and one always does.
    pub(crate) fn deadline(self, deadline: Deadline) -> Self {
        Self { deadline, ..self }
    }

    /// Traces the front on the training rows, and scores its candidates on the validation rows.
    pub fn train(&self, train: &Examples, validation: &Examples) -> Result<Front> {
        let _shown = crate::Progress::of_notebook("Tracing the front");
        let targets = train.single_target("the Pareto search")?;
        train.check_like(validation)?;
        ensure!(self.power.is_finite(), "the power p must be finite");
        let centres = self.centres.place(train.x(), self.seed)?;
        let budgets = self.budget_grid(train)?;
        let trace = |width: f64| {
            let scale = width.powf(self.power);
            let path = L1Solver::new()
                .intercept(self.intercept)
                .max_budget(scale * stats::range(&budgets).1)
                .path_of_units(&Gaussian::at_rows(&centres, width), train.x(), targets)?;
            let error =
                |budget: &f64| path.error_at(scale * budget).ok().map(|error| 2.0 * error / targets.len() as f64);
            Ok((WidthCurve { width, errors: budgets.iter().map(error).collect() }, path))
        };
        let front_of = |traces: &[(WidthCurve, L1Path)]| self.front(traces, &budgets, &centres, validation);
        let only_the_chosen = |traces: &[(WidthCurve, L1Path)]| {
            let best = front_of(traces)?.best();
            let chosen = |curve: &WidthCurve| curve.width == best.width && best.complexity > 0.0;
            Ok(traces.iter().map(|(curve, _)| f64::from(!chosen(curve))).collect())
        };
        front_of(&search_widths(self.widths.as_deref(), train.x(), self.deadline, trace, only_the_chosen)?)
    }

    fn budget_grid(&self, train: &Examples) -> Result<Vec<f64>> {
        if let Some(budgets) = &self.budgets {
            ensure!(!budgets.is_empty(), "give at least one budget");
            budgets.iter().try_for_each(|&budget| non_negative("a budget", budget))?;
            let mut budgets = budgets.clone();
            budgets.sort_by(f64::total_cmp);
            return Ok(budgets);
        }
        let targets = train.y().values();
        let size = stats::deviation(targets).hypot(if self.intercept { 0.0 } else { stats::mean(targets) });
        let unit = size / rms_distance(train.x()).powf(self.power);
        Ok([0.0].into_iter().chain(stats::geometric_grid(0.1, 1e4, 101)?).map(|multiple| multiple * unit).collect())
    }

    fn front(
        &self,
        traces: &[(WidthCurve, L1Path)],
        budgets: &[f64],
        centres: &Matrix,
        validation: &Examples,
    ) -> Result<Front> {
        let mut all = Vec::new();
        for (index, &budget) in budgets.iter().enumerate() {
            let Some(best) = stats::least(traces.iter().map(|(curve, _)| curve.errors[index].unwrap_or(f64::NAN)))
            else {
                continue;
            };
            let (curve, path) = &traces[best];
            let scale = curve.width.powf(self.power);
            let answer = path.at(scale * budget)?;
            let network = Network::new(
                centres.columns(),
                Gaussian::at_rows(centres, curve.width),
                Matrix::from_column(&answer.weights),
            )?;
            let network = network.with_intercept(vec![answer.intercept])?.pruned();
            all.push(Candidate {
                budget,
                width: curve.width,
                complexity: network.l1_norm() / scale,
                train_error: curve.errors[index].unwrap_or(f64::NAN),
                validation_error: network.mse(validation),
                above_hull: 0.0,
                network,
            });
        }
        ensure!(Uncertified: !all.is_empty(), "no budget could be certified at any width; use smaller budgets or narrower widths");
        let points: Vec<(f64, f64)> =
            all.iter().map(|candidate| (candidate.complexity, candidate.train_error)).collect();
        let heights = height_above_hull(&points);
        Ok(Front {
            budgets: budgets.to_vec(),
            curves: traces.iter().map(|(curve, _)| curve.clone()).collect(),
            candidates: non_dominated(&points)
                .into_iter()
                .map(|index| Candidate { above_hull: heights[index], ..all[index].clone() })
                .collect(),
            power: self.power,
        })
    }
}

impl Front {
    /// The candidates, by rising complexity and falling training error.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// The candidate with the least validation error.
    pub fn best(&self) -> Candidate {
        self.best_where(|_| true)
    }

    /// The best candidate on the convex hull: the best that a weighted sum could have found.
    pub fn best_on_hull(&self) -> Candidate {
        self.best_where(|candidate| candidate.above_hull <= 0.0)
    }

    /// The budgets that were searched, rising.
    pub fn budgets(&self) -> &[f64] {
        &self.budgets
    }

    /// Each width's own curve over those budgets, by rising width.
    pub fn curves(&self) -> &[WidthCurve] {
        &self.curves
    }

    /// The power p in the complexity `‖w‖₁/σᵖ`.
    pub fn power(&self) -> f64 {
        self.power
    }

    fn best_where(&self, allowed: impl Fn(&Candidate) -> bool) -> Candidate {
        let errors = self
            .candidates
            .iter()
            .map(|candidate| if allowed(candidate) { candidate.validation_error } else { f64::NAN });
        self.candidates[stats::least(errors).unwrap_or(0)].clone()
    }
}
