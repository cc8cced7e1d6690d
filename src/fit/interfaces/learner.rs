//! What a method must offer to take part in a study, and our own fits as such methods.

use rand::seq::SliceRandom;

use crate::data::{Samples, Scaling, Standardiser};
use crate::error::{Result, invalid};
use crate::fit::teachers::least_squares::{Algorithm, Tuned};
use crate::fit::teachers::refit_weights;
use crate::fit::validation::Limits;
use crate::fit::{AutoFit, SEARCH_ROWS};
use crate::methods::NormKind;
use crate::model::Model;
use crate::numeric::{Matrix, generator};
use crate::table::Table;

/// A method that learns from samples. Implement it to enter your own in a [`Study`](crate::compare::Study).
///
/// ```
/// # use rbfront::prelude::*;
/// struct TenUnits;
/// struct Trained(Standardiser, Network);
///
/// impl Learner for TenUnits {
///     fn name(&self) -> String {
///         "ten units".into()
///     }
///     fn learn(&self, train: &Samples, seed: u64) -> rbfront::Result<Box<dyn Predictor>> {
///         let (standardiser, examples) = Standardiser::learn(train)?;
///         Ok(Box::new(Trained(standardiser, ThreeStep::new(10).seed(seed).train(&examples)?)))
///     }
/// }
///
/// impl Predictor for Trained {
///     fn predict(&self, inputs: &Table) -> rbfront::Result<Table> {
///         self.0.predictions(&self.1.predict(&self.0.inputs(inputs)?)?)
///     }
/// }
///
/// let study = Study::new().table(Builtin::Cancer.samples()?).methods(&["least-squares"]).learner(TenUnits);
/// assert_eq!(study.run()?.ranking().standings.len(), 3);
/// # Ok::<(), rbfront::Error>(())
/// ```
pub trait Learner: Send + Sync {
    /// Its name in tables and figures.
    fn name(&self) -> String;

    /// Learns from these rows alone, preprocessing and tuning included.
    fn learn(&self, train: &Samples, seed: u64) -> Result<Box<dyn Predictor>>;

    /// What it tunes and how, for the report.
    fn search(&self) -> String {
        "not stated".into()
    }

    /// Why it cannot learn this table, if it cannot.
    fn objection(&self, _samples: &Samples) -> Option<String> {
        None
    }

    /// Text that changes whenever its settings or its code do. Without one, its results are never saved for a later run.
    fn fingerprint(&self) -> Option<String> {
        None
    }
}

/// What a [`Learner`] has learned.
pub trait Predictor {
    /// For each row of inputs, a column `T_predicted` for each target T. For the AUC and the log loss, each class also
    /// needs its probability in `T_score_CLASS`. Other columns are passed over.
    fn predict(&self, inputs: &Table) -> Result<Table>;

    /// Its size in hidden units or stored rows, if it has such a size.
    fn units(&self) -> Option<usize> {
        None
    }

    /// The settings that its tuning chose, for the report.
    fn choice(&self) -> String {
        String::new()
    }
}

impl Predictor for Model {
    fn predict(&self, inputs: &Table) -> Result<Table> {
        Model::predict(self, inputs)
    }

    fn units(&self) -> Option<usize> {
        Some(Model::units(self))
    }

    fn choice(&self) -> String {
        self.method().into()
    }
}

pub type Outputs = Box<dyn Fn(&Matrix) -> Result<Matrix>>;

/// Any function from standardised inputs to standardised outputs, as a predictor.
pub struct OnFeatures {
    pub standardiser: Standardiser,
    pub outputs: Outputs,
    pub units: Option<usize>,
    pub choice: String,
}

impl Predictor for OnFeatures {
    fn predict(&self, inputs: &Table) -> Result<Table> {
        self.standardiser.scored_predictions(&(self.outputs)(&self.standardiser.inputs(inputs)?)?)
    }

    fn units(&self) -> Option<usize> {
        self.units
    }

    fn choice(&self) -> String {
        self.choice.clone()
    }
}

impl Learner for AutoFit {
    fn name(&self) -> String {
        let name = self.settings.as_ref().map_or(self.method.name(), |algorithm| algorithm.name());
        let norm = (self.norm != NormKind::default()).then(|| format!(", {:?}", self.norm).to_lowercase());
        let size = self.max_units.map(|units| format!(" ≤ {units}"));
        format!("{name}{}{}", size.unwrap_or_default(), norm.unwrap_or_default())
    }

    fn learn(&self, train: &Samples, seed: u64) -> Result<Box<dyn Predictor>> {
        match self.algorithm() {
            // Inner folds would have nothing to choose, and would count against its time.
            Some(algorithm) if matches!(algorithm.tuned(), Tuned::ByItself(_)) && self.max_bytes.is_none() => {
                let max_units = self.max_units.unwrap_or(usize::MAX);
                train_once(algorithm.as_ref(), train, Limits { max_units, ..Limits::none(seed) })
            }
            _ => Ok(Box::new(self.clone().seed(seed).fit(train)?.model)),
        }
    }

    fn search(&self) -> String {
        let both = Tuned::OnFolds("its teachers' sizes and weights, and the size of their student");
        match self.algorithm().map_or(both, |algorithm| algorithm.tuned()) {
            Tuned::OnFolds(what) => format!("{what}, on inner folds"),
            Tuned::ByItself(what) => what.into(),
        }
    }

    fn objection(&self, samples: &Samples) -> Option<String> {
        let found = match samples.classes() {
            Some(_) => "classes",
            None if samples.targets.len() > 1 => "several targets",
            None => return None,
        };
        let refuses = self.algorithm().is_some_and(|algorithm| !algorithm.takes_several_outputs());
        refuses.then(|| format!("the method fits one numeric target, but the table has {found}"))
    }

    fn fingerprint(&self) -> Option<String> {
        let Self { method, settings, max_units, max_bytes, trends, norm, time_limit, parts, seed: _, progress: _ } =
            self;
        Some(format!("{:?}", (method, settings, max_units, max_bytes, trends, norm, time_limit, parts)))
    }
}

fn train_once(algorithm: &dyn Algorithm, train: &Samples, limits: Limits) -> Result<Box<dyn Predictor>> {
    let (standardiser, all) = Standardiser::with(train, Scaling::Resisting)?;
    let mut order: Vec<usize> = (0..all.rows()).collect();
    order.shuffle(&mut generator(limits.seed, 10));
    let searched = all.select(&order[..all.rows().min(SEARCH_ROWS)]).rounded();
    let first = algorithm.networks(searched, limits)?.next();
    let mut network = first.ok_or_else(|| invalid!("{} found no network", algorithm.name()))??;
    if all.rows() > SEARCH_ROWS {
        network = refit_weights(&network, &all, &vec![1.0; all.rows()])?;
    }
    let units = Some(network.units().len());
    Ok(Box::new(OnFeatures {
        standardiser,
        units,
        choice: String::new(),
        outputs: Box::new(move |x| network.predict(x)),
    }))
}
