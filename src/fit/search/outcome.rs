//! What is kept of one problem once it is solved.

use crate::data::{Folds, Novelty};
use crate::error::{Error, Result, invalid};
use crate::fit::choice::{Candidate, Reach, choose, front};
use crate::fit::intervals::{self, Scatter};
use crate::fit::problem::{Loss, Problem};
use crate::fit::teachers::Teachers;
use crate::fit::validation::{Limits, Role, Run};
use crate::numeric::Matrix;
use crate::text::count;

/// A teacher's part in a fit.
#[derive(Clone, Debug)]
pub struct TeacherResult {
    pub teacher: String,
    pub weight: f64,
    /// Its mean held-out deviance.
    pub deviance: f64,
}

pub struct Outcome {
    pub loss: Loss,
    pub folds: Folds,
    /// Of the held-out rows, and the places of those that set the intervals.
    pub truth: Matrix,
    pub counted: Vec<usize>,
    /// By rising size.
    pub front: Vec<Candidate>,
    pub chosen: usize,
    /// The held-out means of the mean and of a line that is straight in the user's units, whatever the target's scale.
    pub baselines: [Matrix; 2],
    pub teachers: Vec<TeacherResult>,
    /// The mean held-out deviance of their stacked mean.
    pub stacked: Option<f64>,
    /// For each size of the student: its mean units, and its held-out distance to the stack in the stack's standard deviations.
    pub gaps: Vec<(f64, f64)>,
    /// For each output.
    pub scatters: Vec<Option<Scatter>>,
    pub notes: Vec<String>,
}

fn baselines(problem: &Problem<'_>, teachers: &Teachers, limits: Limits) -> Result<[Matrix; 2]> {
    let outputs = problem.truth.columns();
    if (0..outputs).any(|output| problem.loss.logarithm(output).is_some()) {
        let plain =
            problem.with_targets(Loss::squared_error(outputs), (*problem.truth).clone(), problem.weights.to_vec());
        return baselines(&plain, &Teachers::baselines(&plain, limits)?, limits);
    }
    let step = |role| teachers.with_role(role).and_then(Run::best_step);
    let means = |role| step(role).or(step(Role::Mean)).map(|step| problem.loss.means(step.outputs.clone()));
    Ok([Role::Mean, Role::Line].map(|role| means(role).unwrap_or_default()))
}

/// Why a run gave no candidate.
pub fn none_found(problem: &Problem<'_>, run: &Run, limits: Limits) -> Error {
    match Candidate::all_of(problem, run, 0).map(|candidate| candidate.bytes).min() {
        Some(least) if least > limits.max_bytes => {
            invalid!("no model fits into {}; the smallest takes {least}", count(limits.max_bytes, "byte"))
        }
        _ => {
            let most = limits.max_units.min(problem.folds.all.len());
            invalid!("{} found no usable network of at most {}", run.name, count(most, "unit"))
        }
    }
}

impl Outcome {
    /// Chooses among the candidates, which come from the teachers' runs and then the student's. There must be one.
    pub fn new(
        problem: &Problem<'_>,
        (teachers, student): (&Teachers, Option<&Run>),
        mut candidates: Vec<Candidate>,
        limits: Limits,
    ) -> Result<Self> {
        let choice = candidates[choose(&candidates, problem)].clone();
        let step =
            &student.filter(|_| choice.role == Role::Student).unwrap_or_else(|| &teachers.runs[choice.origin.0]).steps
                [choice.origin.1];
        // The choice stands for its own size, even where another is a hair better. The smallest always stays.
        let least = candidates.iter().map(|other| other.bytes).min();
        candidates.retain(|other| match other.score.deviance > choice.score.deviance {
            true => other.bytes < choice.bytes,
            false => other.bytes > choice.bytes || other.bytes < choice.bytes && Some(other.bytes) == least,
        });
        let mut front: Vec<Candidate> = front(&candidates).into_iter().map(|place| candidates[place].clone()).collect();
        let chosen = front.partition_point(|other| other.bytes < choice.bytes);
        let outputs = 0..if problem.loss.has_classes() { 0 } else { problem.truth.columns() };
        let mut scatters: Vec<Option<Scatter>> =
            outputs.map(|output| intervals::scatter(problem, step, output, limits)).collect::<Result<_>>()?;
        front.insert(chosen, choice);
        let reach = Reach::of(problem, step);
        front.iter_mut().for_each(|candidate| reach.apply(problem, &mut candidate.network, candidate.role));
        scatters
            .iter_mut()
            .flatten()
            .for_each(|scatter| reach.apply(problem, &mut scatter.network, front[chosen].role));
        Ok(Self {
            loss: problem.loss.clone(),
            folds: problem.folds.clone(),
            truth: problem.judge.truth.clone(),
            counted: problem.counted_places(Novelty::New),
            baselines: baselines(problem, teachers, limits)?,
            notes: teachers.notes.clone(),
            teachers: Vec::new(),
            stacked: None,
            gaps: Vec::new(),
            front,
            chosen,
            scatters,
        })
    }
}
