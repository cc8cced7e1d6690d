//! The search of `--method`: one algorithm's own networks, on the same folds and by the same score as the default.

use std::sync::Arc;

use super::outcome::{Outcome, none_found};
use super::teachers_and_student::steps_of_front;
use crate::data::Examples;
use crate::data::View;
use crate::error::Result;
use crate::fit::choice::{Admission, Candidate, choose};
use crate::fit::constants::SEARCH_ROWS;
use crate::fit::problem::{FeatureNetwork, Problem};
use crate::fit::settings::Plan;
use crate::fit::teachers::least_squares::{Algorithm, LeastSquares};
use crate::fit::teachers::{Teachers, refit_weights};
use crate::fit::validation::Limits;

pub fn by_one_method(
    problem: &Problem<'_>,
    algorithm: &Arc<dyn Algorithm>,
    plan: &Plan,
    limits: Limits,
) -> Result<Outcome> {
    let (rows, mut teachers) = (problem.folds.all.len(), Teachers::baselines(problem, limits)?);
    let family = LeastSquares { algorithm: algorithm.clone(), view: View::FLAGS };
    teachers.add_one(problem, Box::new(family), limits.share(0.7), &plan.progress)?;
    let admission = Admission { limits, trends: &[], needs_single_precision: false };
    // A method that was asked for need not beat the baselines, unless the time cut it short, or two rows leave it
    // nothing to tune with.
    let contenders = |mut all: Vec<Candidate>| {
        all.retain(|one| !one.role.is_baseline() || plan.is_out_of_time() || rows <= 2);
        all
    };

    plan.progress.begin("Fitting: on all rows");
    let needed = steps_of_front(problem, &teachers, &contenders(admission.candidates(problem, &teachers.runs)));
    teachers.train_on_all_rows(problem, &needed, limits.share(0.95))?;
    let mut all = admission.candidates(problem, &teachers.runs);
    all.retain(|one| needed.contains(&one.origin));
    let candidates = contenders(all.clone());
    if candidates.is_empty() {
        return Err(none_found(problem, &teachers.runs[teachers.runs.len() - 1], limits));
    }
    let mut outcome = Outcome::new(problem, (&teachers, None), candidates, limits)?;

    let (chosen, among_all) = (&outcome.front[outcome.chosen], &all[choose(&all, problem)]);
    outcome.notes.extend(algorithm.note(rows, &chosen.network.network));
    if among_all.role.is_baseline() && !chosen.role.is_baseline() {
        outcome.notes.push(format!("This method does not clearly beat the {} on held-out rows.", among_all.method));
    }
    if rows > SEARCH_ROWS && !limits.deadline.has_passed() {
        outcome.notes.push(format!(
            "The search used {SEARCH_ROWS} rows, and the error is that of its networks. The final weights learn from all {rows}."
        ));
        for candidate in outcome.front.iter_mut().filter(|one| !one.role.is_baseline()) {
            let calibration = &teachers.runs[candidate.origin.0].steps[candidate.origin.1].calibration;
            let (FeatureNetwork { features, network }, rows) =
                (&mut candidate.network, problem.rows(problem.all_rows()));
            let (truth, weights) = problem.targets(rows);
            let examples = Examples::new(problem.inputs.encode(features, rows), calibration.apply(truth))?;
            *network = refit_weights(network, &examples, &weights)?;
            candidate.bytes = problem.bytes(&candidate.network);
        }
    }
    Ok(outcome)
}
