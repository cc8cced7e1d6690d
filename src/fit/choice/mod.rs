//! The front of error against bytes, and the point on it that is chosen.

mod candidate;
mod extrapolation;

pub use self::candidate::{Admission, Candidate};
pub use self::extrapolation::Reach;
use super::constants::choice;
use super::problem::Problem;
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

/// The place of the choice: the least cost, or the simplest polynomial that is no larger and not clearly worse. The best
/// of many always has luck on its side.
pub fn choose(candidates: &[Candidate], problem: &Problem<'_>) -> usize {
    let best = stats::least(candidates.iter().map(|one| cost(one.score.error(), one.bytes))).unwrap_or(0);
    // With one row left to train on, no model can differ from the mean. Two rows are joined by their line.
    if problem.folds.all.len() <= 2 {
        return candidates.iter().rposition(|one| one.role.is_baseline()).unwrap_or(best);
    }
    let keeps_up = |&place: &usize| {
        // This polynomial, the richer ones, and the networks as one.
        let contenders = candidates[place..].iter().filter(|other| other.role.is_polynomial()).count() + 1;
        let one = &candidates[place];
        one.role.is_polynomial()
            && one.bytes <= candidates[best].bytes.max(choice::SMALL_BYTES)
            && !one.score.is_clearly_worse_than_best(&candidates[best].score, contenders)
    };
    (0..candidates.len()).find(keeps_up).unwrap_or(best)
}
