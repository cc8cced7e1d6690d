//! Whether a positive target is learned on its logarithm.

use super::pilot::Pilot;
use crate::Progress;
use crate::data::Scaling;
use crate::error::Result;
use crate::fit::constants::SEARCH_ROWS;
use crate::fit::constants::target::{LOGARITHM_GAIN, PILOT_ROWS};
use crate::fit::problem::Problem;
use crate::fit::teachers::{Boosting, Line, Matern, Mean, Stack, Teachers};
use crate::fit::validation::Limits;
use crate::numeric::{Matrix, stats};

/// Minus the held-out log likelihood of a row, up to a constant, if residuals follow Laplace's law with scales in
/// proportion to `spreads`.
fn negative_log_likelihood(
    pilot: &Pilot,
    beliefs: &[(f64, f64)],
    rows: &[usize],
    spread: impl Fn(usize) -> f64,
) -> f64 {
    let spreads: Vec<f64> = rows.iter().map(|&row| spread(row) * beliefs[row].1.sqrt()).collect();
    let sizes: Vec<f64> =
        rows.iter().zip(&spreads).map(|(&row, spread)| (pilot.y[row] - beliefs[row].0).abs() / spread).collect();
    (pilot.scale * stats::mean(&sizes)).ln()
        + stats::mean(&spreads.iter().map(|spread| spread.ln()).collect::<Vec<_>>())
}

/// Whether the logarithm is clearly likelier on some rows than both the plain pilot and a straight `line`. Those may let
/// their noise grow with the prediction, as intervals do anyway, so it must also make the function or the residuals simpler.
pub fn is_likelier(plain: &Pilot, line: &[(f64, f64)], of_logs: &Pilot, rows: &[usize]) -> bool {
    let log = |standardised: f64| of_logs.centre + of_logs.scale * standardised;
    let jacobian = stats::mean(&rows.iter().map(|&row| log(of_logs.y[row])).collect::<Vec<_>>());
    let by_power = |beliefs: &[(f64, f64)], power: f64| {
        negative_log_likelihood(plain, beliefs, rows, |row| (power * (log(of_logs.beliefs[row].0) - jacobian)).exp())
    };
    let rivals = [&plain.beliefs[..], line].into_iter().filter(|beliefs| !beliefs.is_empty());
    let least =
        rivals.flat_map(|beliefs| [0.0, 0.5, 1.0].map(|power| by_power(beliefs, power))).fold(f64::INFINITY, f64::min);
    let gain = least - negative_log_likelihood(of_logs, &of_logs.beliefs, rows, |_| 1.0) - jacobian;
    gain > LOGARITHM_GAIN.0 + LOGARITHM_GAIN.1 / rows.len() as f64
}

/// The held-out means of a few quick teachers, stacked.
fn quick_means(problem: &Problem<'_>, limits: Limits) -> Result<Matrix> {
    let (mut teachers, silent) = (Teachers::of(problem, vec![Box::new(Mean)], limits)?, Progress::default());
    let scaling = if problem.loss.logarithm(0).is_some() { Scaling::Logarithmic } else { Scaling::Plain };
    let on_most = |most_rows| Limits { most_rows, ..limits };
    teachers.add(problem, vec![Box::new(Line(scaling)), Box::new(Boosting::QUICK)], on_most(SEARCH_ROWS), &silent)?;
    teachers.add(problem, vec![Box::new(Matern)], on_most(PILOT_ROWS), &silent)?;
    Ok(Stack::of(problem, &teachers).means)
}

/// Whether it is clearly worse than the `plain` scale in the RMSE, which is the error that is reported. `to_plain`
/// turns a mean of the one problem into that of the other.
pub fn is_clearly_worse(
    of_logs: &Problem<'_>,
    plain: &Problem<'_>,
    to_plain: impl Fn(f64) -> f64,
    limits: Limits,
) -> Result<bool> {
    let (own, other) = rayon::join(|| quick_means(of_logs, limits), || quick_means(plain, limits));
    let judge = plain.judge.of_squares();
    let [own, other] = [own?.mapped(to_plain).rounded(), other?].map(|means| judge.score(&plain.loss, &means));
    Ok(own.is_clearly_worse(&other))
}
