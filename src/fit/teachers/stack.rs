//! Stacking: the teachers' weighted mean, with the weights of the best held-out score.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::Teachers;
use crate::fit::constants::stacking;
use crate::fit::problem::{Judge, Loss, Problem, Score};
use crate::fit::validation::{Calibration, Learned, Role, Run};
use crate::model::Link;
use crate::numeric::{Lbfgs, Matrix, axpy, dot, rounded, stats, sum};
use crate::progress::Deadline;

pub struct Member {
    /// Its place among the teachers.
    pub teacher: usize,
    /// The steps whose mean stands for it.
    pub steps: Vec<usize>,
    pub weight: f64,
}

pub struct Stack {
    pub members: Vec<Member>,
    calibration: Calibration,
    /// At the held-out rows.
    pub means: Matrix,
    pub score: Score,
}

/// The stack's models on one split.
pub struct Ensemble {
    models: Vec<WeightedModel>,
    calibration: Calibration,
}

struct WeightedModel {
    model: Learned,
    calibration: Calibration,
    weight: f64,
    /// How far from the median of all its outputs may lie.
    reach: f64,
}

/// A path's best step. Networks of other sizes err elsewhere, so those that come close join it.
fn best_steps(run: &Run) -> Vec<usize> {
    let Some(best) = run.best().filter(|_| run.error().is_finite()) else { return Vec::new() };
    let has_units = |step: usize| run.role == Role::Teacher && run.steps[step].models[0].units() > Some(0);
    let (error, (most, factor)) = (|step: usize| run.steps[step].score.error(), stacking::SIZES);
    let mut steps: Vec<usize> =
        (0..run.steps.len()).filter(|&step| step == best || has_units(best) && has_units(step)).collect();
    steps.retain(|&step| error(step) <= factor * run.error());
    steps.sort_by(|&a, &b| error(a).total_cmp(&error(b)));
    steps.truncate(most);
    steps
}

fn weighted_sum(outputs: &[Matrix], weights: &[f64]) -> Matrix {
    let mut sum = Matrix::zeros(outputs[0].rows(), outputs[0].columns());
    outputs.iter().zip(weights).for_each(|(own, &weight)| axpy(sum.values_mut(), weight, own.values()));
    sum
}

/// The likeliest weights that sum to 1, under a Dirichlet prior: few rows leave them near the shares of the teachers'
/// inverse squared errors.
fn likeliest_weights(judge: &Judge, loss: &Loss, outputs: &[Matrix]) -> Vec<f64> {
    let shares = |logs: &[f64]| Link::means(&[Link::Softmax], Matrix::from_row(logs)).row(0);
    let (rows, prior) = (judge.rows(), (judge.rows() / 300.0).clamp(stacking::LEAST_PRIOR, 1.0));
    let start: Vec<f64> = outputs.iter().map(|own| -2.0 * judge.with_gradients(loss, own.clone()).0).collect();
    let counts: Vec<f64> = shares(&start).iter().map(|share| prior * share * outputs.len() as f64).collect();
    let mut objective = |logs: &[f64], gradient: &mut [f64]| {
        let weights = shares(logs);
        let (score, gradients) = judge.with_gradients(loss, weighted_sum(outputs, &weights));
        let by_weight: Vec<f64> = outputs.iter().map(|own| rows * dot(own.values(), gradients.values())).collect();
        for (teacher, weight) in weights.iter().enumerate() {
            gradient[teacher] =
                weight * (by_weight[teacher] - dot(&by_weight, &weights) + sum(&counts)) - counts[teacher];
        }
        rows * score - counts.iter().zip(&weights).map(|(count, weight)| count * weight.ln()).sum::<f64>()
    };
    let mut search = Lbfgs::new(start, &mut objective);
    search.run(&mut objective, 50, 1e-3, Deadline::default());
    shares(&search.point)
}

impl Stack {
    /// The teachers must have the mean among them.
    pub fn of(problem: &Problem<'_>, teachers: &Teachers) -> Self {
        let (loss, judge) = (problem.loss.without_bounds(), &problem.judge);
        let members_that = |teaches: &dyn Fn(Role) -> bool| -> Vec<Member> {
            let runs = teachers.runs.iter().enumerate().filter(|(_, run)| teaches(run.role));
            let members = runs.map(|(teacher, run)| Member { teacher, steps: best_steps(run), weight: 1.0 });
            members.filter(|member| !member.steps.is_empty()).collect()
        };
        // The mean has nothing to teach, and a line in all inputs of a wide table reads more than a student does.
        let mut members = members_that(&|role| role != Role::Mean && (role != Role::Line || !problem.is_screened()));
        if members.is_empty() {
            members = members_that(&|role| role == Role::Mean);
        }
        let held_out = |Member { teacher, steps, .. }: &Member| {
            let outputs = |&step: &usize| problem.loss.bounded(teachers.runs[*teacher].steps[step].outputs.clone());
            weighted_sum(
                &steps.iter().map(outputs).collect::<Vec<_>>(),
                &vec![(steps.len() as f64).recip(); steps.len()],
            )
        };
        loop {
            let outputs: Vec<Matrix> = members.iter().map(held_out).collect();
            // Rounded, so that the last bits of the exact line do not reach the student.
            let weights: Vec<f64> = likeliest_weights(judge, &loss, &outputs).into_iter().map(rounded).collect();
            let least = stats::least(weights.iter().copied()).unwrap_or(0);
            if weights[least] < stacking::LEAST_WEIGHT {
                members.remove(least);
                continue;
            }
            members.iter_mut().zip(&weights).for_each(|(member, weight)| member.weight = weight / sum(&weights));
            let outputs = weighted_sum(&outputs, &members.iter().map(|member| member.weight).collect::<Vec<_>>());
            let calibration = Calibration::of(&loss, &outputs, judge);
            let means = loss.means(calibration.apply(outputs));
            return Self { members, calibration, score: judge.score(&loss, &means), means };
        }
    }

    /// The pairs of a teacher and a step that it needs on all rows.
    pub fn last_steps(&self) -> Vec<(usize, usize)> {
        self.members.iter().flat_map(|member| member.steps.iter().map(|&step| (member.teacher, step))).collect()
    }

    /// One for each split, and the last for all rows.
    pub fn ensembles(&self, problem: &Problem<'_>, teachers: &Teachers) -> Vec<Ensemble> {
        (0..=problem.all_rows()).map(|split| self.ensemble(problem, teachers, split)).collect()
    }

    /// On all rows, the models of random folds keep some weight, since a mean is steadier than one model.
    fn ensemble(&self, problem: &Problem<'_>, teachers: &Teachers, split: usize) -> Ensemble {
        let (folds, mut models) = (problem.folds, Vec::new());
        let bagged: Vec<usize> =
            (0..folds.judged).step_by(folds.judged.div_ceil(5)).filter(|_| !folds.by_time).collect();
        let bagged_share = stacking::BAGGED_SHARES[bagged.len().min(2)];
        for member in &self.members {
            let run = &teachers.runs[member.teacher];
            for &index in &member.steps {
                let (step, weight) = (&run.steps[index], member.weight / member.steps.len() as f64);
                let reach =
                    if problem.loss.has_classes() { f64::INFINITY } else { stacking::REACH * step.score.error() };
                let mut add = |model: &Learned, share: f64| {
                    let (model, calibration) = (model.clone(), step.calibration.clone());
                    models.push(WeightedModel { model, calibration, weight: share * weight, reach });
                };
                if split < problem.all_rows() {
                    add(&step.models[split], 1.0);
                    continue;
                }
                add(run.final_model(problem, index), 1.0 - bagged_share);
                bagged.iter().for_each(|&split| add(&step.models[split], bagged_share / bagged.len() as f64));
            }
        }
        Ensemble { models, calibration: self.calibration.clone() }
    }
}

impl Ensemble {
    pub fn inputs(&self) -> BTreeSet<usize> {
        self.models.iter().flat_map(|own| &own.model.encoding.features).map(|feature| feature.input).collect()
    }

    /// The stacked means at so many rows, of which `cells` gives each input.
    pub fn means<'a>(&self, loss: &Loss, rows: usize, cells: &(dyn Fn(usize) -> &'a [f64] + Sync)) -> Matrix {
        let outputs = |WeightedModel { model, calibration, .. }: &WeightedModel| {
            let part = |first: usize| {
                let count = (rows - first).min(stacking::AT_ONCE);
                model.function.outputs(&model.encoding.encode(count, |input| &cells(input)[first..][..count]))
            };
            let parts: Vec<Matrix> = (0..rows).step_by(stacking::AT_ONCE).map(part).collect();
            loss.bounded(calibration.apply(Matrix::stacked(&parts.iter().collect::<Vec<_>>())))
        };
        let mut outputs: Vec<Matrix> = self.models.par_iter().map(outputs).collect();
        self.winsorise(&mut outputs);
        let stacked = weighted_sum(&outputs, &self.models.iter().map(|own| own.weight).collect::<Vec<_>>());
        loss.without_bounds().means(self.calibration.apply(stacked).rounded())
    }

    /// Keeps each model's outputs within reach of their weighted median. A model can run wild in a corner where no row
    /// was held out, and a student would follow even its small share there.
    fn winsorise(&self, outputs: &mut [Matrix]) {
        let least_reach = self.models.iter().map(|own| own.reach).fold(f64::INFINITY, f64::min);
        let mut sorted = Vec::new();
        for place in 0..outputs[0].values().len() {
            let values = outputs.iter().map(|own| own.values()[place]);
            let (low, high) =
                values.clone().fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
            if high - low <= least_reach {
                continue;
            }
            sorted.clear();
            sorted.extend(values.zip(self.models.iter().map(|own| own.weight)));
            sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let below = sorted.iter().scan(0.0, |total, (_, weight)| Some(std::mem::replace(total, *total + weight)));
            let median = sorted[below.take_while(|&total| total < 0.5).count() - 1].0;
            for (outputs, own) in outputs.iter_mut().zip(&self.models) {
                let value = &mut outputs.values_mut()[place];
                *value = value.max(median - own.reach).min(median + own.reach);
            }
        }
    }
}
