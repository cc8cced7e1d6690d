//! What a pilot tells of a numeric target: its link, and how far each row can be believed.

mod bounds;
mod logarithm;
mod outliers;
mod pilot;

use self::pilot::Pilot;
use super::constants::target::{FLAGS, LEAST_FACTOR, LEAST_ROWS};
use super::problem::{Loss, Output, Problem};
use super::validation::Limits;
use crate::data::{Levels, Scale, Scaling, View, known_sorted, scale_of};
use crate::error::Result;
use crate::model::Link;
use crate::numeric::{Matrix, dot, rounded, stats, sum};

/// One numeric target, as it is learned.
#[derive(Clone)]
pub struct Response {
    pub link: Link,
    /// Those of the target, or of its logarithm.
    pub mean: f64,
    pub scale: f64,
    /// For each row of the table, the chance that its target is no error; 0 where it has none.
    pub credibilities: Vec<f64>,
    /// The pilot's typical error, in standard deviations.
    pub error: f64,
}

impl Response {
    fn new(link: Link, values: &[f64], credibilities: Vec<f64>, error: f64) -> Self {
        let rows: Vec<usize> = (0..values.len()).filter(|&row| credibilities[row] > 0.0).collect();
        let straight = |&row: &usize| if link == Link::Logarithm { values[row].ln() } else { values[row] };
        let (straight, weights): (Vec<f64>, Vec<f64>) =
            rows.iter().map(|row| (straight(row), credibilities[*row])).unzip();
        let rough = stats::mean(&straight);
        let mean =
            rough + dot(&straight.iter().map(|value| value - rough).collect::<Vec<_>>(), &weights) / sum(&weights);
        let deviations: Vec<f64> =
            straight.iter().zip(&weights).map(|(value, weight)| weight.sqrt() * (value - mean)).collect();
        Self { link, mean, scale: scale_of(&deviations), credibilities, error }
    }

    /// A target as it stands, with every row believed.
    pub fn plain(values: &[f64]) -> Self {
        Self::new(Link::Identity, values, values.iter().map(|value| f64::from(!value.is_nan())).collect(), 0.0)
    }

    /// Rounded, so that nothing depends on the target's units.
    fn output(&self) -> Output {
        let place = |bound: Option<f64>| bound.map(|bound| rounded((bound - self.mean) / self.scale));
        match self.link {
            Link::Logarithm => Output::gamma(rounded(self.scale)),
            Link::Bounded { floor, ceiling, corner } => {
                let corner = rounded(corner / self.scale).max(1e-6);
                Output {
                    link: Link::Bounded { floor: place(floor), ceiling: place(ceiling), corner },
                    ..Output::GAUSSIAN
                }
            }
            _ => Output::GAUSSIAN,
        }
    }

    /// A value in the user's units as a mean of the problem, given the factor of its [`output`](Self::output).
    fn standardised(&self, value: f64, factor: f64) -> f64 {
        match self.link {
            Link::Logarithm => (factor * (value.ln() - self.mean) / self.scale).exp(),
            _ => (value - self.mean) / self.scale,
        }
    }
}

/// Targets on scales that far values cannot steer, for what must be learned before the pilot has been heard.
pub fn resisting_truth(targets: &[&[f64]]) -> Matrix {
    let scales: Vec<Scale> = targets.iter().map(|values| Scale::resisting(&known_sorted(values))).collect();
    Matrix::from_fn(targets[0].len(), targets.len(), |row, target| scales[target].standardised(targets[target][row]))
}

/// The problem of some targets, on the rows and inputs of `first`. A row counts as little as its least credible target.
pub fn problem<'a>(first: &Problem<'a>, targets: &[(&Response, &[f64])]) -> Problem<'a> {
    let credibility = |row: usize| targets.iter().map(|(own, _)| own.credibilities[row]).fold(1.0, f64::min);
    let weights: Vec<f64> = first.weights.iter().enumerate().map(|(row, weight)| weight * credibility(row)).collect();
    let loss = Loss(targets.iter().map(|(own, _)| own.output()).collect());
    let truth = Matrix::from_fn(weights.len(), targets.len(), |row, target| {
        if weights[row] > 0.0 {
            targets[target].0.standardised(targets[target].1[row], loss.0[target].factor)
        } else {
            1.0
        }
    });
    first.with_targets(loss, truth, weights)
}

/// Examines a target's `values` on the rows and inputs of a problem. Without `may_bend`, its link stays the identity.
pub fn examine(first: &Problem<'_>, all_values: &[f64], may_bend: bool, limits: Limits) -> Result<Response> {
    let split = first.all_rows();
    let (rows, inputs) = (first.rows(split), &first.selected[split]);
    let values: Vec<f64> = rows.iter().map(|&row| all_values[row]).collect();
    let (low, high) = stats::range(&values);
    if rows.len() < LEAST_ROWS || low == high {
        return Ok(Response::plain(all_values));
    }
    let view = View { levels: Levels::Flags(FLAGS), ..View::POOLED };
    let x = first.training_set(view, inputs, split, usize::MAX)?.x;
    // What has no logarithm stands at the least value that has one, and the logarithm is open only if it is an error there.
    let (median, least) =
        (stats::median(&values), values.iter().copied().filter(|&value| value > 0.0).fold(high, f64::min));
    let may_take_logs = may_bend && median > 0.0 && high > LEAST_FACTOR * least;
    let logs = may_take_logs.then(|| values.iter().map(|value| value.max(least).ln()).collect::<Vec<_>>());
    let pilot = |values: &[f64]| Pilot::of(&x, values, limits.deadline);
    let (plain, of_logs) = rayon::join(|| pilot(&values), || logs.as_deref().map(pilot));
    let (plain, of_logs) = (plain?, of_logs.transpose()?);

    let plain_x = first.training_set(View { scaling: Scaling::Plain, ..view }, inputs, split, plain.beliefs.len())?.x;
    let line = plain.straight_beliefs(&plain_x)?;
    let response = |link: Link, weights: &[f64], pilot: &Pilot| {
        let mut credibilities = vec![0.0; all_values.len()];
        rows.iter().zip(weights).for_each(|(&row, &weight)| credibilities[row] = weight);
        Response::new(link, all_values, credibilities, pilot.error())
    };
    if let Some(of_logs) = of_logs {
        let mut weights = outliers::weights(first, &of_logs, &x, &[], limits)?;
        let unfit: Vec<usize> = (0..rows.len()).filter(|&place| values[place] <= 0.0).collect();
        let are_errors = unfit.iter().map(|&place| weights[place]).sum::<f64>() <= 0.5 * unfit.len() as f64;
        unfit.iter().for_each(|&place| weights[place] = 0.0);
        let judged: Vec<usize> = (0..plain.beliefs.len()).filter(|&place| weights[place] > 0.5).collect();
        if are_errors && logarithm::is_likelier(&plain, &line, &of_logs, &judged) {
            let [bent, straight] = [Link::Logarithm, Link::Identity].map(|link| response(link, &weights, &of_logs));
            let [on_logs, as_it_is] = [&bent, &straight].map(|own| problem(first, &[(own, all_values)]));
            let to_plain = |mean: f64| straight.standardised(bent.mean.exp() * mean, 1.0);
            if !logarithm::is_clearly_worse(&on_logs, &as_it_is, to_plain, limits)? {
                return Ok(bent);
            }
            // Its tail is real, however far it lies from what a plain pilot expects.
            return Ok(response(bounds::of(&plain_x, &values, &weights), &weights, &plain));
        }
    }
    let weights = outliers::weights(first, &plain, &x, &line, limits)?;
    Ok(response(if may_bend { bounds::of(&plain_x, &values, &weights) } else { Link::Identity }, &weights, &plain))
}
