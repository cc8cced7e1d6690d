//! The default search: estimate with models of any size, then compress.

use super::outcome::{Outcome, TeacherResult, none_found};
use crate::data::Novelty;
use crate::error::Result;
use crate::fit::choice::{Admission, Candidate, choose, front};
use crate::fit::constants::EXACT;
use crate::fit::problem::Problem;
use crate::fit::settings::Plan;
use crate::fit::student::{Effort, Student};
use crate::fit::teachers::{Stack, Teachers, rows_that_help};
use crate::fit::validation::{Limits, Run, Step};
use crate::numeric::stats;

/// The runs and steps of the polynomials and of some candidates' front, as the splits' own networks draw it.
pub fn steps_of_front(problem: &Problem<'_>, teachers: &Teachers, candidates: &[Candidate]) -> Vec<(usize, usize)> {
    let polynomials = teachers.runs.iter().enumerate().filter(|(_, run)| run.role.is_polynomial());
    let polynomials = polynomials.filter_map(|(place, run)| Some((place, run.best()?)));
    let choice = (!candidates.is_empty()).then(|| choose(candidates, problem));
    front(candidates).into_iter().chain(choice).map(|place| candidates[place].origin).chain(polynomials).collect()
}

/// Each stage may take a share of any time that is left.
pub fn by_teachers_and_student(problem: &Problem<'_>, plan: &Plan, mut limits: Limits) -> Result<Outcome> {
    let (progress, trends, rows) = (&plan.progress, &plan.trends[..], problem.folds.all.len());

    // Teachers, each validated on the same splits, and their weights.
    let mut teachers = Teachers::baselines(problem, limits)?;
    limits.most_rows = rows_that_help(problem, limits.share(0.15), progress)?;
    let effort = Effort::of(problem, limits)?;
    teachers.add_all(
        problem,
        limits.deadline.is_within(2.0 * effort.seconds(problem)),
        limits.share(0.55),
        progress,
    )?;
    let admission = Admission { limits, trends, needs_single_precision: true };
    let candidates = admission.candidates(problem, &teachers.runs);
    let is_exact = candidates.iter().any(|one| one.role.is_baseline() && one.score.error() <= EXACT);
    let stack = (rows > 3 && !is_exact).then(|| Stack::of(problem, &teachers));

    // The teachers again on all rows, as far as the front and the student need them.
    progress.begin("Fitting: on all rows");
    let mut needed = steps_of_front(problem, &teachers, &candidates);
    needed.extend(stack.iter().flat_map(Stack::last_steps));
    teachers.train_on_all_rows(problem, &needed, limits.share(if stack.is_some() { 0.3 } else { 0.95 }))?;

    // A student of each split's teachers, which the held-out rows judge at every size, and one on all rows.
    let learn = |stack: &Stack| {
        let (teachers, effort) = (&stack.ensembles(problem, &teachers), effort.within(problem, limits.share(0.6)));
        Run::of(problem, &Student { problem, teachers, trends, effort }, limits.share(0.9), progress)
    };
    let student = stack.as_ref().map(learn).transpose()?;

    progress.begin("Fitting: the choice and its intervals");
    let mut candidates = admission.candidates(problem, teachers.runs.iter().chain(&student));
    candidates.retain(|one| one.origin.0 == teachers.runs.len() || needed.contains(&one.origin));
    if candidates.is_empty() {
        return Err(none_found(problem, &teachers.runs[0], limits));
    }
    let mut outcome = Outcome::new(problem, (&teachers, student.as_ref()), candidates, limits)?;
    outcome.notes.extend((rows > limits.most_rows).then(|| {
        format!("The teachers used {} of the rows, since four times as many gained under 1%.", limits.most_rows)
    }));
    if let Some((stack, student)) = stack.zip(student) {
        outcome.teachers = results(&teachers, &stack);
        outcome.gaps = student.steps.iter().map(|step| gap(problem, &stack, step)).collect();
        outcome.stacked = Some(stack.score.deviance);
    }
    Ok(outcome)
}

fn results(teachers: &Teachers, stack: &Stack) -> Vec<TeacherResult> {
    let result = |(place, run): (usize, &Run)| {
        let weight = stack.members.iter().find(|member| member.teacher == place).map_or(0.0, |member| member.weight);
        Some(TeacherResult { teacher: run.name.clone(), weight, deviance: run.best_step()?.score.deviance })
    };
    teachers
        .runs
        .iter()
        .enumerate()
        .filter(|(_, run)| run.role != crate::fit::validation::Role::Mean)
        .filter_map(result)
        .collect()
}

/// See [`Outcome::gaps`].
fn gap(problem: &Problem<'_>, stack: &Stack, step: &Step) -> (f64, f64) {
    let places = problem.folds.places(Novelty::New);
    let units: Vec<f64> = step.models.iter().filter_map(|model| Some(model.units()? as f64)).collect();
    let mut stacked = stack.means.select_rows(&places);
    let distances = problem.loss.means(step.outputs.select_rows(&places)).minus(&stacked);
    stacked.centre_columns();
    (stats::mean(&units), (distances.sum_of_squares() / stacked.sum_of_squares()).sqrt())
}
