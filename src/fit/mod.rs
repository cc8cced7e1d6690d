//! Samples in, a model out: estimate with models of any size, then compress. Data flows one way.
//!
//! ```text
//! table ─► typed inputs ─► folds ─► selection, ─► teachers ─► student ─► choice ─► model
//!          nothing is      who may   target       one likelihood,        one score, with its
//!          thrown away     be new?                row weights            standard error
//! ```
//!
//! A module imports only from those before it in this list.

mod constants;
mod parts;

mod problem;

mod validation;

mod teachers;

mod selection;
mod target;

mod preparation;

mod student;

mod choice;
mod intervals;
mod methods;

mod settings;

mod search;

mod result;

mod interfaces;

pub(crate) use self::constants::SEARCH_ROWS;
pub(crate) use self::interfaces::baseline::Teacher;
pub use self::interfaces::learner::{Learner, Predictor};
pub(crate) use self::interfaces::learner::{OnFeatures, Outputs};
pub use self::interfaces::linfa::{LinfaLearner, LinfaModel, LinfaTargets};
pub use self::methods::Method;
pub use self::parts::Part;
use self::preparation::Prepared;
pub use self::result::Fitted;
pub(crate) use self::result::TeacherRow;
pub use self::settings::AutoFit;
pub(crate) use self::teachers::{Kernel, Observations, Posterior};
use crate::data::Samples;
use crate::error::Result;

impl AutoFit {
    /// Runs the fit on all cores.
    pub fn fit(&self, samples: &Samples) -> Result<Fitted> {
        let plan = self.plan(samples)?;
        let prepared = Prepared::of(samples, plan.algorithm.is_none(), plan.limits.share(0.2))?;
        let mut outcomes = Vec::new();
        for bundle in &prepared.bundles {
            let limits = plan.limits.share(((prepared.bundles.len() - outcomes.len()) as f64).recip());
            let problem = prepared.problem(bundle);
            let mut outcome = match &plan.algorithm {
                None => search::by_teachers_and_student(&problem, &plan, limits)?,
                Some(algorithm) => search::by_one_method(&problem, algorithm, &plan, limits)?,
            };
            let chosen = &outcome.front[outcome.chosen];
            if problem.is_screened() && !chosen.role.is_baseline() {
                let (used, all) = (chosen.network.inputs().len(), samples.inputs.len());
                outcome
                    .notes
                    .push(format!("The table is wide, so trees screened its inputs: the model uses {used} of {all}."));
            }
            outcomes.push(outcome);
        }
        Fitted::new(&prepared, outcomes, &plan)
    }
}
