//! A network with all that is needed to use it on a user's table.

mod coverage;
mod csv_output;
mod effects;
mod file;
mod link;
mod migration;
mod noise;
mod predict;
mod ranking;
mod scores;
mod stored;

use serde::{Deserialize, Serialize};

pub(crate) use self::coverage::{Coverage, Domain, EMPTY, UNSEEN};
pub use self::csv_output::Predicted;
pub use self::effects::Effect;
pub(crate) use self::link::Link;
pub(crate) use self::noise::{LocalScale, Noise, reach};
pub use self::predict::Extras;
pub(crate) use self::predict::check_level;
pub(crate) use self::ranking::{Threshold, reliability, thresholds};
pub use self::scores::{Confusion, Scores, TargetScores};
use crate::data::{Encoder, Feature};
use crate::network::Network;

/// A fitted network with its preprocessing, its intervals and the region that its training rows cover.
///
/// It takes columns by name and in the user's own units.
///
/// ```
/// # use rbfront::prelude::*;
/// let (train, test) = Builtin::Concrete.samples()?.split(0.75, 7)?;
/// let model = AutoFit::new().max_units(4).fit(&train)?.best()?;
/// let predictions = model.predict_with(&test.table()?, Extras::new().interval(0.9))?;
/// assert_eq!(predictions.names(), ["strength_predicted", "strength_lower", "strength_upper", "extrapolated"]);
/// # Ok::<(), rbfront::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) encoder: Encoder,
    /// One per target.
    pub(crate) links: Vec<Link>,
    /// It is compact.
    pub(crate) network: Network,
    pub(crate) coverage: Coverage,
    /// One per numeric target; none for classes.
    pub(crate) noise: Vec<Noise>,
    pub(crate) origin: Origin,
}

/// The size of a network on some features, with its links.
pub(crate) fn bytes(features: &[Feature], network: &Network, links: &[Link]) -> usize {
    let numbers = network.numbers(&|feature| features[feature].transform.numbers());
    4 * (numbers + links.iter().map(|link| link.numbers()).sum::<usize>())
}

/// How a model came about.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Origin {
    pub rbfront: String,
    pub method: String,
    pub rows: usize,
    pub seed: u64,
    /// The sizes that the search found, each with its held-out error.
    pub front: Vec<FrontPoint>,
    /// One for each numeric target; none in a model that began in format 1.
    #[serde(default)]
    pub targets: Vec<TargetRecord>,
}

/// A target's held-out error and its range, in the user's units.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct TargetRecord {
    pub rmse: f64,
    pub low: f64,
    pub high: f64,
}

impl TargetRecord {
    pub fn of(residuals: &[f64], values: &[f64]) -> Self {
        let (root, (low, high)) = ((residuals.len() as f64).sqrt(), crate::numeric::stats::range(values));
        let rmse = residuals.iter().fold(0.0, |length: f64, residual| length.hypot(residual / root));
        Self { rmse: rmse.min(f64::MAX), low, high }
    }

    /// How far single precision may move a prediction.
    pub fn allowance(&self) -> f64 {
        (0.1 * self.rmse).max(1e-4 * (self.high - self.low))
    }
}

/// The same for a probability, from the held-out log loss.
pub(crate) fn probability_allowance(log_loss: f64) -> f64 {
    (0.1 * log_loss).clamp(1e-4, 1e-2)
}

/// One size on the front of error against size.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct FrontPoint {
    /// The number of units.
    pub units: usize,
    /// The size at four bytes a number; zero in a model of format 1.
    #[serde(default)]
    pub bytes: usize,
    /// What made the network.
    pub method: String,
    /// The held-out root mean squared error: in the target's units for one numeric target, and in standard
    /// deviations for several. For classes it is the log loss.
    pub error: f64,
}

impl Model {
    /// The network itself, which works on standardised features and outputs.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The number of hidden units.
    pub fn units(&self) -> usize {
        self.network.units().len()
    }

    /// Its size: the numbers that an export needs for a prediction, at four bytes each.
    pub fn bytes(&self) -> usize {
        bytes(&self.encoder.features, &self.network, &self.links)
    }

    /// What made the network.
    pub fn method(&self) -> &str {
        &self.origin.method
    }

    /// The names of the inputs, in the order of the training table.
    pub fn input_names(&self) -> Vec<String> {
        self.encoder.inputs.iter().map(|input| input.name.clone()).collect()
    }

    /// The names of the targets.
    pub fn target_names(&self) -> Vec<String> {
        self.encoder.targets.iter().map(|target| target.name().to_owned()).collect()
    }

    /// The names of what [`predict_row`](Self::predict_row) gives: the targets, or the classes.
    pub fn output_names(&self) -> Vec<String> {
        self.classes().map_or_else(|| self.target_names(), <[String]>::to_vec)
    }

    /// The classes, if it predicts classes.
    pub fn classes(&self) -> Option<&[String]> {
        self.encoder.classes()
    }
}
