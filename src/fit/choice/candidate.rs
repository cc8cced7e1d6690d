//! The validated networks that may ship.

use crate::data::Transform;
use crate::fit::problem::{FeatureNetwork, Problem, Score};
use crate::fit::student::Trend;
use crate::fit::teachers::suits_single_precision;
use crate::fit::validation::{Limits, Role, Run, Step};
use crate::numeric::Matrix;

/// A network that could ship, with the held-out results of the procedure that made it.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub method: String,
    pub role: Role,
    /// Calibrated.
    pub network: FeatureNetwork,
    pub bytes: usize,
    pub score: Score,
    pub outputs: Matrix,
    /// The places of its run and of its step.
    pub origin: (usize, usize),
}

impl Candidate {
    /// From a step's model of the most rows so far, if that is a network.
    pub fn of(problem: &Problem<'_>, run: &Run, origin: (usize, usize)) -> Option<Self> {
        let Step { calibration, outputs, score, .. } = &run.steps[origin.1];
        let network = run.final_model(problem, origin.1).network(problem.inputs)?;
        let has_only_a_line =
            run.role == Role::Teacher && network.network.units().is_empty() && !network.features.is_empty();
        let bytes = problem.bytes(&network);
        let network = network.rescaled(calibration.gain, &calibration.offsets);
        // The student of all rows may settle in a worse optimum than those of the splits, and then its own error counts.
        let own = (run.role == Role::Student).then(|| {
            let outputs = network.outputs(problem.inputs, &problem.folds.held_out());
            (problem.judge.score(&problem.loss, &problem.loss.means(outputs.clone())), outputs)
        });
        let worse = own.filter(|(own, _)| own.is_clearly_worse(score));
        let (score, outputs) = worse.unwrap_or_else(|| (score.clone(), outputs.clone()));
        score.log_error.is_finite().then(|| Self {
            method: if has_only_a_line { "linear term alone".into() } else { run.name.clone() },
            role: run.role,
            bytes,
            network,
            score,
            outputs,
            origin,
        })
    }

    /// Each network that a run has at the steps that count: of a polynomial, only the best.
    pub fn all_of<'a>(problem: &'a Problem<'_>, run: &'a Run, place: usize) -> impl Iterator<Item = Self> + 'a {
        let steps = (0..run.steps.len()).filter(|&step| !run.role.is_polynomial() || Some(step) == run.best());
        steps.filter_map(move |step| Self::of(problem, run, (place, step)))
    }

    /// Whether it keeps a trend by construction. A student always does, and else only a line can.
    fn keeps(&self, trend: &Trend) -> bool {
        let FeatureNetwork { features, network } = &self.network;
        let keeps_on_axis = |axis: usize| {
            let (feature, slopes) =
                (&features[network.curves()[axis].input], network.linear().map(|all| all.row(axis)));
            match feature.transform {
                Transform::Number { .. } if feature.input == trend.input => {
                    slopes.into_iter().flatten().all(|slope| slope * f64::from(trend.sign) >= 0.0)
                }
                Transform::Wave { .. } => feature.input != trend.input,
                _ => true,
            }
        };
        self.role == Role::Student || network.units().is_empty() && (0..network.curves().len()).all(keeps_on_axis)
    }
}

/// What a candidate must be.
pub struct Admission<'a> {
    pub limits: Limits,
    pub trends: &'a [Trend],
    pub needs_single_precision: bool,
}

impl Admission<'_> {
    pub fn candidates<'a>(&self, problem: &Problem<'_>, runs: impl IntoIterator<Item = &'a Run>) -> Vec<Candidate> {
        let mut admitted = Vec::new();
        for (place, run) in runs.into_iter().enumerate() {
            let admits = |one: &Candidate| {
                one.network.network.units().len() <= self.limits.max_units
                    && one.bytes <= self.limits.max_bytes
                    && self.trends.iter().all(|trend| one.keeps(trend))
                    && (!self.needs_single_precision
                        || suits_single_precision(problem, &one.network, &run.steps[one.origin.1]))
            };
            admitted.extend(Candidate::all_of(problem, run, place).filter(admits));
        }
        admitted
    }
}
