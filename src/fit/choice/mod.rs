//! The front of error against bytes, and the point on it that is chosen.

mod candidate;
mod extrapolation;

pub use self::candidate::{Admission, Candidate};
pub use self::extrapolation::Reach;
use super::constants::choice;
use super::problem::Problem;
use super::validation::Role;
use crate::methods::pareto::non_dominated;
use crate::numeric::stats;

/// What the choice minimises: a model of twice the size must have a certain share less error.
pub fn cost(error: f64, bytes: usize) -> f64 {
    error.ln() + choice::SIZE_POWER * ((bytes + choice::CODE_BYTES) as f64).ln()
}

/// The places of those that no smaller one matches in the reported error, by rising size.
pub fn front(candidates: &[Candidate]) -> Vec<usize> {
    let points: Vec<_> = candidates.iter().map(|one| (one.bytes as f64, one.score.deviance)).collect();
    let mut front = non_dominated(&points);
    front.sort_by_key(|&place| candidates[place].bytes);
    front.dedup_by_key(|place| candidates[*place].bytes);
    front
}

/// The place of the choice: the least cost, or the simplest polynomial that is no larger and not clearly worse.
pub fn choose(candidates: &[Candidate], problem: &Problem<'_>) -> usize {
    // A screen lets idle inputs through, and some of them look useful by luck.
    let inputs = |one: &Candidate| if problem.is_screened() { one.network.inputs().len() } else { 0 };
    let of_inputs = |one: &Candidate| choice::INPUT_COST * inputs(one) as f64 / problem.folds.all.len() as f64;
    let cheapest = |suits: &dyn Fn(&Candidate) -> bool| {
        let whole = |one: &Candidate| cost(one.score.error(), one.bytes) + of_inputs(one);
        stats::least(candidates.iter().map(|one| if suits(one) { whole(one) } else { f64::NAN }))
    };
    let best = cheapest(&|_| true).unwrap_or(0);
    // With one row left to train on, no model can differ from the mean. Two rows are joined by their line.
    if problem.folds.all.len() <= 2 {
        return candidates.iter().rposition(|one| one.role.is_baseline()).unwrap_or(best);
    }
    let most_bytes = candidates[best].bytes.max(choice::SMALL_BYTES);
    let keeps_up = |one: &Candidate| {
        let luck = if one.role == Role::Mean { choice::LUCK.0 } else { choice::LUCK.1 };
        let is_simple = one.role.is_polynomial() && one.bytes <= most_bytes && inputs(one) <= inputs(&candidates[best]);
        is_simple && !one.score.lags_by(&candidates[best].score, luck)
    };
    // Among a few rows, one teacher's lead over the student, which follows their mean, is mostly luck too.
    let student = cheapest(&|one| one.role == Role::Student).filter(|&student| {
        problem.folds.leaves_one_out() && !candidates[student].score.is_clearly_worse(&candidates[best].score)
    });
    candidates.iter().position(keeps_up).or(student).unwrap_or(best)
}
