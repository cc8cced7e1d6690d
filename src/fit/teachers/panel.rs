//! The teachers' blend, with weights that held-out rows set.

use rayon::prelude::*;

use super::Teachers;
use crate::fit::calibration::Calibration;
use crate::fit::constants::{EXACT, lessons, teachers};
use crate::fit::loss::Loss;
use crate::fit::problem::{Problem, View};
use crate::fit::validation::{Kind, Learned, Run};
use crate::model::Link;
use crate::numeric::{Lbfgs, Matrix, axpy, dot, stats, sum};
use crate::progress::Deadline;

pub struct Member {
    /// Its place among the teachers.
    pub teacher: usize,
    /// The steps whose mean speaks for it.
    pub steps: Vec<usize>,
    pub weight: f64,
}

pub struct Panel {
    pub members: Vec<Member>,
    calibration: Calibration,
    /// The blend's means on the held-out rows, and its mean deviance there.
    pub means: Matrix,
    pub deviance: f64,
}

/// The models that speak for the panel on one split.
pub struct Faculty {
    voices: Vec<Voice>,
    calibration: Calibration,
}

struct Voice {
    model: Learned,
    view: View,
    /// The split whose columns it reads.
    split: usize,
    calibration: Calibration,
    weight: f64,
    /// How far from the others it may be heard.
    reach: f64,
}

/// A path's best step. Networks of other sizes err elsewhere, so those that come close join it.
fn best_steps(run: &Run) -> Vec<usize> {
    let Some(best) = run.best().filter(|_| run.error().is_finite()) else { return Vec::new() };
    let has_units = |step: usize| {
        run.kind == Kind::Teacher
            && run.steps[step].models[0].network().is_some_and(|network| !network.units().is_empty())
    };
    let mut steps: Vec<usize> =
        (0..run.steps.len()).filter(|&step| step == best || has_units(best) && has_units(step)).collect();
    steps.retain(|&step| run.steps[step].error <= 1.1 * run.error());
    steps.sort_by(|&a, &b| run.steps[a].error.total_cmp(&run.steps[b].error));
    steps.truncate(3);
    steps
}

fn blend(opinions: &[Matrix], weights: &[f64]) -> Matrix {
    let mut sum = Matrix::zeros(opinions[0].rows(), opinions[0].columns());
    opinions.iter().zip(weights).for_each(|(opinion, &weight)| axpy(sum.values_mut(), weight, opinion.values()));
    sum
}

/// The likeliest weights that sum to 1, under a Dirichlet prior: few rows leave them near equal, unless a teacher is
/// far behind.
fn likeliest_weights(loss: &Loss, opinions: &[Matrix], truth: &Matrix, row_weights: &[f64]) -> Vec<f64> {
    let shares = |logs: &[f64]| Link::means(&[Link::Softmax], Matrix::from_row(logs)).row(0);
    let (rows, prior) = (truth.rows() as f64, (truth.rows() as f64 / 300.0).clamp(teachers::LEAST_PRIOR, 1.0));
    let mut objective = |logs: &[f64], gradient: &mut [f64]| {
        let weights = shares(logs);
        let (deviance, slopes) = loss.total(blend(opinions, &weights), truth, row_weights);
        let deviance = deviance + rows * EXACT * EXACT;
        let (value, factor) = if loss.has_classes() {
            (0.5 * deviance, 0.5)
        } else {
            (0.5 * rows * deviance.ln(), 0.5 * rows / deviance)
        };
        let by_weight: Vec<f64> =
            opinions.iter().map(|opinion| factor * dot(opinion.values(), slopes.values())).collect();
        for ((slope, own), weight) in gradient.iter_mut().zip(&by_weight).zip(&weights) {
            *slope = weight * (own - dot(&by_weight, &weights)) + prior * (weight * weights.len() as f64 - 1.0);
        }
        value - prior * weights.iter().map(|weight| weight.ln()).sum::<f64>()
    };
    let start = |opinion: &Matrix| -(loss.total(opinion.clone(), truth, row_weights).0 + rows * EXACT * EXACT).ln();
    let mut search = Lbfgs::new(opinions.iter().map(start).collect(), &mut objective);
    search.run(&mut objective, 50, 1e-3, Deadline::default());
    shares(&search.point)
}

/// Weights under which no row decides alone. Among a few rows, those at the ends are extrapolated when they are left out,
/// and every teacher misses them by far more than it will miss a row between them.
fn evened(loss: &Loss, opinions: &[Matrix], truth: &Matrix, row_weights: &[f64]) -> Vec<f64> {
    let ones = vec![1.0; truth.rows()];
    let each: Vec<Vec<f64>> =
        opinions.iter().map(|opinion| loss.deviances(&loss.means(opinion.clone()), truth, &ones)).collect();
    let least: Vec<f64> =
        (0..truth.rows()).map(|row| each.iter().map(|own| own[row]).fold(f64::MAX, f64::min)).collect();
    let usual = 4.0 * stats::quantile(&least, 0.6) + EXACT * EXACT;
    row_weights.iter().zip(least).map(|(weight, least)| weight * usual / (usual + least)).collect()
}

impl Panel {
    pub fn of(problem: &Problem<'_>, teachers: &Teachers) -> Self {
        let (loss, (truth, row_weights)) = (problem.loss.without_bounds(), problem.targets(&problem.folds.held_out()));
        // The mean has nothing to teach, and a line in all inputs of a wide table reads more than lessons hold.
        let all = teachers.all.iter().map(|(_, run)| run).enumerate().skip(1);
        let all = all.filter(|(_, run)| run.view.is_screened || !problem.is_screened());
        let mut members: Vec<Member> =
            all.map(|(teacher, run)| Member { teacher, steps: best_steps(run), weight: 1.0 }).collect();
        members.retain(|member| !member.steps.is_empty());
        if members.is_empty() {
            members.push(Member { teacher: 0, steps: vec![0], weight: 1.0 });
        }
        let opinion = |Member { teacher, steps, .. }: &Member| {
            let outputs = |&step: &usize| {
                problem.loss.bounded(teachers.all[*teacher].1.steps[step].outputs.row_range(0..truth.rows()))
            };
            blend(&steps.iter().map(outputs).collect::<Vec<_>>(), &vec![(steps.len() as f64).recip(); steps.len()])
        };
        loop {
            let opinions: Vec<Matrix> = members.iter().map(opinion).collect();
            let is_few = problem.folds.leaves_one_out() && !loss.has_classes();
            let votes = if is_few { evened(&loss, &opinions, &truth, &row_weights) } else { row_weights.clone() };
            // Rounded, so that the last bits of the exact line do not reach the student.
            let weights = Matrix::from_row(&likeliest_weights(&loss, &opinions, &truth, &votes)).rounded().row(0);
            let least = stats::least(weights.iter().copied()).unwrap_or(0);
            if weights[least] < teachers::LEAST_WEIGHT {
                members.remove(least);
                continue;
            }
            members.iter_mut().zip(&weights).for_each(|(member, weight)| member.weight = weight / sum(&weights));
            let outputs = blend(&opinions, &members.iter().map(|member| member.weight).collect::<Vec<_>>());
            let calibration = Calibration::of(&loss, &outputs, &truth, &row_weights);
            let means = loss.means(calibration.apply(outputs));
            let deviance = loss.deviances(&means, &truth, &row_weights).iter().sum::<f64>() / sum(&row_weights);
            return Self { members, calibration, means, deviance };
        }
    }

    /// The pairs of a teacher and a step that it needs on all rows.
    pub fn last_steps(&self) -> Vec<(usize, usize)> {
        self.members.iter().flat_map(|member| member.steps.iter().map(|&step| (member.teacher, step))).collect()
    }

    /// One for each split, and the last for all rows.
    pub fn faculties(&self, problem: &Problem<'_>, teachers: &Teachers) -> Vec<Faculty> {
        (0..=problem.all_rows()).map(|split| self.faculty(problem, teachers, split)).collect()
    }

    /// On all rows, the models of random folds keep some say, since a mean is steadier than one model.
    fn faculty(&self, problem: &Problem<'_>, teachers: &Teachers, split: usize) -> Faculty {
        let (folds, mut voices) = (&problem.folds, Vec::new());
        let step_by = folds.judged.div_ceil(5);
        let bagged: Vec<usize> = (0..folds.judged).step_by(step_by).filter(|_| !folds.by_time).collect();
        let bagged_share =
            if bagged.len() > 1 { teachers::SAY_OF_FOLDS } else { teachers::SAY_OF_ONE_FOLD * bagged.len() as f64 };
        for member in &self.members {
            let run = &teachers.all[member.teacher].1;
            for &index in &member.steps {
                let (step, weight) = (&run.steps[index], member.weight / member.steps.len() as f64);
                let mut add = |(model, split): (Learned, usize), share: f64| {
                    let reach = if problem.loss.has_classes() { f64::INFINITY } else { teachers::REACH * step.error };
                    let (view, calibration) = (run.view, step.calibration.clone());
                    voices.push(Voice { model, view, split, calibration, weight: share * weight, reach });
                };
                if split < problem.all_rows() {
                    add((step.models[split].clone(), split), 1.0);
                    continue;
                }
                add(run.final_model(problem, index), 1.0 - bagged_share);
                bagged
                    .iter()
                    .for_each(|&split| add((step.models[split].clone(), split), bagged_share / bagged.len() as f64));
            }
        }
        Faculty { voices, calibration: self.calibration.clone() }
    }
}

impl Faculty {
    /// The blend's means at `rows` points, whose features `inputs` gives for a view and a split.
    pub fn means(&self, loss: &Loss, inputs: &(dyn Fn(View, usize) -> Matrix + Sync)) -> Matrix {
        let opinion = |Voice { model, view, split, calibration, .. }: &Voice| {
            let x = inputs(*view, *split);
            let part = |first: usize| model.outputs(&x.row_range(first..x.rows().min(first + lessons::AT_ONCE)));
            let parts: Vec<Matrix> = (0..x.rows()).step_by(lessons::AT_ONCE).map(part).collect();
            loss.bounded(calibration.apply(Matrix::stacked(&parts.iter().collect::<Vec<_>>())))
        };
        let mut opinions: Vec<Matrix> = self.voices.par_iter().map(opinion).collect();
        self.restrain(&mut opinions);
        let outputs = blend(&opinions, &self.voices.iter().map(|voice| voice.weight).collect::<Vec<_>>());
        loss.without_bounds().means(self.calibration.apply(outputs).rounded())
    }

    /// Keeps each opinion within reach of their weighted median. A model can run wild in a corner where no row was held
    /// out, and a student would follow even its small share there.
    fn restrain(&self, opinions: &mut [Matrix]) {
        let least_reach = self.voices.iter().map(|voice| voice.reach).fold(f64::INFINITY, f64::min);
        let mut heard = Vec::new();
        for place in 0..opinions[0].values().len() {
            let values = opinions.iter().map(|opinion| opinion.values()[place]);
            let (low, high) =
                values.clone().fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
            if high - low <= least_reach {
                continue;
            }
            heard.clear();
            heard.extend(values.zip(self.voices.iter().map(|voice| voice.weight)));
            heard.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let below = heard.iter().scan(0.0, |total, (_, weight)| Some(std::mem::replace(total, *total + weight)));
            let median = heard[below.take_while(|&total| total < 0.5).count() - 1].0;
            for (opinion, voice) in opinions.iter_mut().zip(&self.voices) {
                let value = &mut opinion.values_mut()[place];
                *value = value.max(median - voice.reach).min(median + voice.reach);
            }
        }
    }
}
