//! The one cross-validation: a family's path is followed on all splits in step, for as long as it pays.

mod calibration;
mod family;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

pub use self::calibration::Calibration;
pub use self::family::{Family, Function, Learned, Limits, Path, Role, single};
use super::constants::{EXACT, GAIN};
use super::problem::{Problem, Score};
use crate::Progress;
use crate::error::Result;
use crate::numeric::{Matrix, in_order, stats};
use crate::progress::Deadline;

/// One step of a path, on every split.
#[derive(Clone)]
pub struct Step {
    pub models: Vec<Learned>,
    pub calibration: Calibration,
    /// Calibrated, for the held-out rows of one split after the other.
    pub outputs: Matrix,
    pub score: Score,
}

/// A family's validated path.
pub struct Run {
    pub name: String,
    pub role: Role,
    pub steps: Vec<Step>,
    limits: Limits,
    /// The first steps on all rows, as far as they have been trained.
    on_all_rows: Vec<Learned>,
}

/// A path on one split, with its latest model, and that model's features and outputs at the held-out rows.
struct Follower<'a> {
    path: std::iter::Fuse<Path<'a>>,
    held_out: &'a [usize],
    latest: Option<Learned>,
    x: Matrix,
    outputs: Matrix,
}

impl Follower<'_> {
    /// Whether there was a further step. A split that has run out of steps keeps its last model.
    fn advance(&mut self, problem: &Problem<'_>, deadline: Deadline) -> Result<bool> {
        let next = if self.latest.is_some() && deadline.has_passed() { None } else { self.path.next().transpose()? };
        let Some(model) = next else { return Ok(false) };
        if !self.latest.as_ref().is_some_and(|latest| Arc::ptr_eq(&latest.encoding, &model.encoding)) {
            self.x = model.encoding.encode(self.held_out.len(), |input| problem.inputs.cells_at(input, self.held_out));
        }
        if !self.held_out.is_empty() {
            self.outputs = model.function.outputs(&self.x);
        }
        self.latest = Some(model);
        Ok(true)
    }
}

impl Run {
    /// There are no steps if the time runs out before the first.
    ///
    /// All of a student's steps are wanted, so its path on all rows runs beside the others, on a core that would wait.
    pub fn of(problem: &Problem<'_>, family: &dyn Family, limits: Limits, progress: &Progress) -> Result<Self> {
        let splits = &problem.folds.splits;
        let count = splits.len() + usize::from(family.role() == Role::Student);
        let stage = progress.stage(&format!("Fitting: {}, by steps", family.name()), 0);
        // A teacher that cannot stop early does its work at the start, and must leave time for the other splits.
        let (is_eager, begun) =
            (family.role() == Role::Teacher && family.patience() == usize::MAX, AtomicUsize::new(0));
        let open = |split: usize| {
            let waves = (count - begun.fetch_add(1, Ordering::Relaxed)).div_ceil(rayon::current_num_threads());
            let path = family.start(problem, split, limits.share(if is_eager { 0.9 / waves as f64 } else { 1.0 }))?;
            let held_out = splits.get(split).map_or(&[][..], |own| &own.held_out);
            Ok(Follower { path: path.fuse(), held_out, latest: None, x: Matrix::default(), outputs: Matrix::default() })
        };
        let mut followers = in_order((0..count).into_par_iter().map(open))?;
        let (mut steps, mut on_all_rows, mut best, mut failures) = (Vec::new(), Vec::new(), f64::INFINITY, 0);
        while failures < family.patience() && (best > EXACT || family.patience() == usize::MAX) {
            let advanced = in_order(followers.par_iter_mut().map(|own| own.advance(problem, limits.deadline)))?;
            let (of_splits, of_all_rows) = followers.split_at(splits.len());
            let models = of_splits.iter().map(|own| own.latest.clone()).collect::<Option<Vec<_>>>();
            let Some(models) = models.filter(|_| advanced[..splits.len()].contains(&true)) else { break };
            let is_whole = |_: &&Follower<'_>| advanced[splits.len()] || !limits.deadline.has_passed();
            on_all_rows.extend(of_all_rows.iter().filter(is_whole).filter_map(|own| own.latest.clone()));

            let outputs = Matrix::stacked(&of_splits.iter().map(|own| &own.outputs).collect::<Vec<_>>());
            let calibration = Calibration::of(&problem.loss, &outputs, &problem.judge);
            let outputs = calibration.apply(outputs);
            let score = problem.judge.score(&problem.loss, &problem.loss.means(outputs.clone()));
            // The first steps cannot yet follow several bends, so they do not count as failures.
            failures = if score.error() < (1.0 - GAIN) * best { 0 } else { failures + usize::from(steps.len() > 3) };
            best = best.min(score.error());
            steps.push(Step { models, calibration, outputs, score });
            stage.reach(steps.len());
        }
        Ok(Self { name: family.name(), role: family.role(), steps, limits, on_all_rows })
    }

    /// The last step of least error.
    pub fn best(&self) -> Option<usize> {
        stats::least(self.steps.iter().rev().map(|step| step.score.error())).map(|back| self.steps.len() - 1 - back)
    }

    pub fn best_step(&self) -> Option<&Step> {
        self.best().map(|best| &self.steps[best])
    }

    pub fn error(&self) -> f64 {
        self.best_step().map_or(f64::INFINITY, |step| step.score.error())
    }

    /// Follows the path on all rows up to the step `last`. A step that the deadline cuts short is not what was
    /// validated, and is dropped.
    pub fn train_on_all_rows(
        &mut self,
        problem: &Problem<'_>,
        family: &dyn Family,
        last: usize,
        deadline: Deadline,
    ) -> Result<()> {
        let path = family.start(problem, problem.all_rows(), Limits { deadline, ..self.limits })?.take(last + 1);
        self.on_all_rows = path.take_while(|_| !deadline.has_passed()).collect::<Result<_>>()?;
        if let Some(model) = self.on_all_rows.last().cloned().filter(|_| !deadline.has_passed()) {
            self.on_all_rows.resize(last + 1, model);
        }
        Ok(())
    }

    /// A step's model of the most rows so far.
    pub fn final_model(&self, problem: &Problem<'_>, step: usize) -> &Learned {
        let widest = stats::greatest(problem.folds.splits.iter().map(|split| split.train.len() as f64)).unwrap_or(0);
        self.on_all_rows.get(step).unwrap_or(&self.steps[step].models[widest])
    }
}
