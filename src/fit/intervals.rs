//! A second, tiny student, which learns how the size of the residuals varies.

use super::constants::noise;
use super::problem::{FeatureNetwork, Loss, Output, Problem};
use super::student::{Effort, Student};
use super::teachers::{Boosting, Mean, Stack, Teachers};
use super::validation::{Limits, Run, Step};
use crate::Progress;
use crate::data::Novelty;
use crate::error::Result;
use crate::numeric::{Matrix, stats};

/// Shallow and with large leaves, since a residual's size is a noisy thing.
const TREES: Boosting = Boosting { leaf: (0.01, 10, 60), most_depth: 4, ..Boosting::USUAL };

/// How the size of the residuals varies.
pub struct Scatter {
    /// The logarithm of the scale. The input after the table's last is the target's own standardised output.
    pub network: FeatureNetwork,
    /// The range that this logarithm is kept in.
    pub range: [f64; 2],
    /// The scale at each held-out row, had that row not been seen.
    pub held_out: Vec<f64>,
}

/// Actual minus predicted for one output at some rows: standardised, or between logarithms.
pub fn residuals(loss: &Loss, output: usize, outputs: &Matrix, truth: &Matrix) -> Vec<f64> {
    let (means, own) = (loss.means(outputs.clone()), loss.0[output]);
    truth
        .column(output)
        .iter()
        .zip(means.column(output))
        .map(|(&y, &mean)| own.straightened(y) - own.straightened(mean))
        .collect()
}

/// Boosted trees learn the sizes of one output's residuals from the inputs and the prediction, and a student follows
/// them. There is none unless it beats one size for all on held-out rows. A row that no split holds out gets its
/// residual from the first split's network.
pub fn scatter(problem: &Problem<'_>, step: &Step, output: usize, limits: Limits) -> Result<Option<Scatter>> {
    let (places, held_out) = (problem.counted_places(Novelty::New), problem.folds.held_out());
    let first = step.models[0].network(problem.inputs);
    let Some(first) = first.filter(|_| places.len() >= noise::LEAST_ROWS && !limits.deadline.has_passed()) else {
        return Ok(None);
    };
    let mut outputs =
        step.calibration.apply(first.outputs(problem.inputs, &(0..problem.truth.rows()).collect::<Vec<_>>()));
    for output in 0..outputs.columns() {
        places.iter().for_each(|&place| outputs[(held_out[place], output)] = step.outputs[(place, output)]);
    }
    let sizes: Vec<f64> =
        residuals(&problem.loss, output, &outputs, &problem.truth).into_iter().map(f64::abs).collect();
    let known: Vec<f64> = problem.rows(problem.all_rows()).iter().map(|&row| sizes[row]).collect();
    // The floor keeps the logarithm finite, and the ceiling keeps one row from setting the scale around it.
    let (usual, most) = (stats::mean(&known), stats::quantile(&known, 0.995));
    if usual < 1e-5 {
        return Ok(None);
    }
    let logs = Matrix::from_column(&sizes).mapped(|size| (size.min(most) / usual + 0.02).ln()).rounded();
    let own_output = outputs.select_columns(&[output]).rounded().values().to_vec();
    let inputs = problem.inputs.with_number(&problem.selected[problem.all_rows()], own_output);
    let weights = problem.weights.iter().map(|&weight| f64::from(weight > 0.0)).collect();
    let noise = Problem::new(&inputs, problem.folds, Loss(vec![Output::gamma(1.0)]), logs.mapped(f64::exp), weights);

    let limits = Limits { max_units: usize::MAX, max_bytes: usize::MAX, most_rows: noise::MOST_ROWS, ..limits };
    let (mut teachers, silent) = (Teachers::of(&noise, vec![Box::new(Mean)], limits)?, Progress::default());
    let to_beat = (1.0 - 2.0 / places.len() as f64) * teachers.least_error();
    teachers.add(&noise, vec![Box::new(TREES)], limits, &silent)?;
    if teachers.least_error() > to_beat {
        return Ok(None);
    }
    let stack = Stack::of(&noise, &teachers);
    teachers.train_on_all_rows(&noise, &stack.last_steps(), limits)?;
    let teachers = &stack.ensembles(&noise, &teachers);
    let run = Run::of(
        &noise,
        &Student { problem: &noise, teachers, trends: &[], effort: Effort::for_noise(&noise) },
        limits,
        &silent,
    )?;
    let Some(best) = run.best().filter(|_| run.error() < to_beat) else { return Ok(None) };
    let Step { calibration, outputs: logs, .. } = &run.steps[best];
    let counted = logs.select_rows(&places);
    let gain = likeliest_gain(counted.values(), noise.judge.truth.select_rows(&places).values());
    let range = [0.005, 1.0].map(|level| gain * stats::quantile(counted.values(), level));
    Ok(run.final_model(&noise, best).network(&inputs).map(|network| Scatter {
        network: network.rescaled(gain, &[gain * calibration.offsets[0]]),
        held_out: logs.values().iter().map(|log| (gain * log).clamp(range[0], range[1]).exp()).collect(),
        range,
    }))
}

/// Trees that stop early fall short of both extremes. This is the factor on the logarithms of the scales under which
/// the held-out sizes are likeliest.
fn likeliest_gain(logs: &[f64], sizes: &[f64]) -> f64 {
    let deviance = |gain: f64| {
        let scaled: Vec<f64> = sizes.iter().zip(logs).map(|(size, log)| size * (-gain * log).exp()).collect();
        stats::mean(&scaled).ln() + gain * stats::mean(logs)
    };
    let gains: Vec<f64> = (12..=30).map(|twentieths| f64::from(twentieths) / 20.0).collect();
    gains[stats::least(gains.iter().map(|&gain| deviance(gain))).unwrap_or(0)]
}
