//! Models of any size, which hold all the statistics. Each errs in other places, so their stacked mean beats them all.

mod grown;
pub mod least_squares;
mod matern;
mod perceptron;
mod polynomial;
mod refit;
mod segments;
mod single_precision;
mod stack;
mod thinned;
mod trees;

use rayon::prelude::*;

pub use self::grown::GrownNetworks;
use self::least_squares::LeastSquares;
pub use self::matern::{Kernel, Matern, Observations, Posterior};
use self::perceptron::Layers;
use self::polynomial::Quadratic;
pub use self::polynomial::{Line, Mean};
pub use self::refit::refit_weights;
pub use self::segments::knots;
use self::single_precision::SmallWeights;
pub use self::single_precision::suits_single_precision;
pub use self::stack::{Ensemble, Stack};
pub use self::thinned::ThinnedNetworks;
pub use self::trees::{Booster, Boosting};
use super::constants::{EXACT, teachers};
use super::parts::Part;
use super::problem::Problem;
use super::validation::{Family, Limits, Role, Run};
use crate::Progress;
use crate::data::{Levels, Scaling, View};
use crate::error::{ErrorKind, Result};
use crate::numeric::in_order;

/// The families of a fit, each with its validated path.
#[derive(Default)]
pub struct Teachers {
    families: Vec<Box<dyn Family>>,
    pub runs: Vec<Run>,
    pub notes: Vec<String>,
}

impl Teachers {
    /// What every model must beat.
    pub fn baselines(problem: &Problem<'_>, limits: Limits) -> Result<Self> {
        Self::of(problem, vec![Box::new(Mean), Box::new(Line(Scaling::Plain))], limits)
    }

    /// No deadline applies to these first ones, so that there always is a model.
    pub fn of(problem: &Problem<'_>, families: Vec<Box<dyn Family>>, limits: Limits) -> Result<Self> {
        let (limits, mut all) =
            (Limits { deadline: Default::default(), most_rows: usize::MAX, ..limits }, Self::default());
        families.into_iter().try_for_each(|family| all.add_one(problem, family, limits, &Progress::default()))?;
        Ok(all)
    }

    pub fn with_role(&self, role: Role) -> Option<&Run> {
        self.runs.iter().find(|run| run.role == role)
    }

    pub fn least_error(&self) -> f64 {
        self.runs.iter().map(Run::error).fold(f64::INFINITY, f64::min)
    }

    /// Validates every family that suits the table, the quickest to give a usable model first. In a hurry,
    /// that is a grown network, since there may be no time for a student.
    pub fn add_all(
        &mut self,
        problem: &Problem<'_>,
        is_hurried: bool,
        limits: Limits,
        progress: &Progress,
    ) -> Result<()> {
        let (rows, limits) = (problem.rows(problem.all_rows()).len(), Limits { max_units: usize::MAX, ..limits });
        let levels = Levels::Flags(teachers::GAUSSIAN_FLAGS);
        let [plain, resisting, logarithmic] =
            [Scaling::Plain, Scaling::Resisting, Scaling::Logarithmic].map(|scaling| View { scaling, levels });
        let features = problem.features(resisting)?;
        let (is_rescaled, has_logarithms) =
            (features != problem.features(plain)?, features != problem.features(logarithmic)?);
        let (is_short, has) = (rows <= teachers::SHORT, |part: Part| limits.parts.has(part));
        let add = |all: &mut Self, group: Vec<(bool, Box<dyn Family>)>| {
            let mut suited = group.into_iter().filter_map(|(suits, family)| suits.then_some(family));
            // Side by side they keep all cores busy. Under a deadline, the quickest must be sure to finish.
            match limits.deadline.never_comes() {
                true => all.add(problem, suited.collect(), limits, progress),
                false => suited.try_for_each(|family| all.add(problem, vec![family], limits.share(0.5), progress)),
            }
        };
        let grown =
            || Box::new(LeastSquares::of(GrownNetworks { most_units: teachers::MOST_GROWN, patience: 2 }, resisting));
        let thinned = |view| Box::new(SmallWeights(LeastSquares::of(ThinnedNetworks, view)));
        add(
            self,
            vec![
                (problem.is_screened() || is_rescaled, Box::new(Line(Scaling::Resisting))),
                (has_logarithms && problem.loss.logarithm(0).is_some(), Box::new(Line(Scaling::Logarithmic))),
                (features.len() <= teachers::QUADRATIC_FEATURES && is_short, Box::new(Quadratic)),
            ],
        )?;
        add(
            self,
            vec![
                (has(Part::Grown) && (is_short || is_hurried), grown()),
                (has(Part::Trees) && rows >= teachers::TREES_FROM, Box::new(Boosting::USUAL)),
                (
                    has(Part::RandomisedTrees) && rows >= teachers::TREES_FROM && features.len() > 2,
                    Box::new(Boosting::RANDOMISED),
                ),
                (has(Part::Matern), Box::new(Matern)),
                (has(Part::Perceptron) && rows >= teachers::PERCEPTRON_FROM, Box::new(Layers)),
            ],
        )?;
        // Gaussian kernels repay their cost where rows are few, or where little noise hides the function.
        let is_precise = self.least_error() < teachers::PRECISE;
        let matern = self.runs.iter().find(|run| run.name == Matern.name());
        let kernels_suit = matern.is_some_and(|run| run.error() <= teachers::CLOSE.1 * self.least_error());
        let thins = has(Part::Thinned) && (is_precise || is_short || problem.loss.has_classes() && kernels_suit);
        let grows = has(Part::Grown) && is_precise && !is_short && !is_hurried;
        add(self, vec![(grows, grown()), (thins, thinned(resisting))])?;
        let leads = self.runs.last().is_some_and(|run| run.error() <= teachers::CLOSE.0 * self.least_error());
        add(self, vec![(thins && leads && is_precise && has_logarithms, thinned(logarithmic))])
    }

    /// Validates one family, whose failure is the fit's.
    pub fn add_one(
        &mut self,
        problem: &Problem<'_>,
        family: Box<dyn Family>,
        limits: Limits,
        progress: &Progress,
    ) -> Result<()> {
        self.runs.push(Run::of(problem, family.as_ref(), limits, progress)?);
        self.families.push(family);
        Ok(())
    }

    /// Trains each teacher on all rows, up to the last of its steps among some pairs of a teacher and a step.
    pub fn train_on_all_rows(
        &mut self,
        problem: &Problem<'_>,
        needed: &[(usize, usize)],
        limits: Limits,
    ) -> Result<()> {
        let train = |(place, run): (usize, &mut Run)| {
            let last = needed.iter().filter(|(teacher, _)| *teacher == place).map(|(_, step)| *step).max();
            let deadline = if run.role.is_polynomial() { Default::default() } else { limits.deadline };
            last.map_or(Ok(()), |last| run.train_on_all_rows(problem, self.families[place].as_ref(), last, deadline))
        };
        in_order(self.runs.par_iter_mut().enumerate().map(train)).map(drop)
    }

    /// Validates some families side by side. One that rounding defeats is named, and the others go on.
    pub fn add(
        &mut self,
        problem: &Problem<'_>,
        families: Vec<Box<dyn Family>>,
        limits: Limits,
        progress: &Progress,
    ) -> Result<()> {
        if limits.deadline.has_passed() || self.least_error() <= EXACT {
            return Ok(());
        }
        let validate = |family: Box<dyn Family>| (Run::of(problem, family.as_ref(), limits, progress), family);
        for (run, family) in families.into_par_iter().with_max_len(1).map(validate).collect::<Vec<_>>() {
            match run {
                _ if self.least_error() <= EXACT => break,
                Ok(run) => {
                    self.runs.push(run);
                    self.families.push(family);
                }
                Err(error) if error.kind() == ErrorKind::IllConditioned => {
                    self.notes.push(format!("The fit went on without its {}: {error}.", family.name()));
                }
                Err(error) => return Err(error.within(family.name())),
            }
        }
        Ok(())
    }
}

/// How many rows of a long table the teachers get: four times as many, for as long as that lowers the trees' error by 1%.
pub fn rows_that_help(problem: &Problem<'_>, limits: Limits, progress: &Progress) -> Result<usize> {
    let (all, mut rows) = (problem.folds.all.len(), teachers::FIRST_ROWS);
    if all <= 2 * rows {
        return Ok(usize::MAX);
    }
    let error =
        |most_rows| Run::of(problem, &Boosting::USUAL, Limits { most_rows, ..limits }, progress).map(|run| run.error());
    let mut least = error(rows)?;
    while rows < all {
        match error(4 * rows)? {
            lower if lower < 0.99 * least => (least, rows) = (lower, 4 * rows),
            _ => break,
        }
    }
    Ok(rows)
}
