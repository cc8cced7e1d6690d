//! What a user can ask of a fit.

use std::sync::Arc;

use super::Method;
use super::parts::{Part, Parts};
use super::student::Trend;
use super::teachers::least_squares::Algorithm;
use super::validation::Limits;
use crate::Progress;
use crate::data::Samples;
use crate::error::{Result, check_units, ensure, invalid, positive};
use crate::methods::NormKind;
use crate::progress::Deadline;
use crate::table::find_name;
use crate::text::list;

/// Finds the smallest network that generalises, with no tuning.
///
/// Teachers of any size learn the table, and a small student learns from their stacked mean. Cross-validation runs all of that
/// anew in each fold, and chooses the student's size. `docs/methods.md` has the steps.
///
/// `AutoFit::from(settings)` runs any one algorithm in the same way, on standardised columns; each algorithm's
/// own `fit` is short for that.
///
/// ```
/// # use rbfront::prelude::*;
/// let fitted = AutoFit::new().max_units(4).fit(&Builtin::Concrete.samples()?)?;
/// assert!(fitted.held_out().error() < fitted.line().error());
/// # Ok::<(), rbfront::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct AutoFit {
    pub(super) method: Method,
    /// Takes the place of `method`.
    pub(super) settings: Option<Arc<dyn Algorithm>>,
    pub(super) max_units: Option<usize>,
    pub(super) max_bytes: Option<usize>,
    /// Inputs by name, each with the sign of its effect.
    pub(super) trends: Vec<(String, f32)>,
    pub(super) norm: NormKind,
    pub(super) time_limit: Option<f64>,
    pub(super) parts: Parts,
    pub(super) seed: u64,
    pub(super) progress: Progress,
}

impl AutoFit {
    /// The default fit, at any size, with seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs one algorithm instead, with its default settings.
    pub fn method(self, method: Method) -> Self {
        Self { method, settings: None, ..self }
    }

    /// Caps the size. Three-step and gradient learning take it as their size.
    pub fn max_units(self, units: usize) -> Self {
        Self { max_units: Some(units), ..self }
    }

    /// Caps the size at four bytes for each number that an export needs.
    pub fn max_bytes(self, bytes: usize) -> Self {
        Self { max_bytes: Some(bytes), ..self }
    }

    /// Makes predictions never fall as this input rises through its training range, whatever the other inputs. Of two
    /// classes, it holds for the probability of the greater number, or else of the second in alphabetical order.
    pub fn increasing(mut self, input: &str) -> Self {
        self.trends.push((input.into(), 1.0));
        self
    }

    /// The opposite of [`increasing`](Self::increasing).
    pub fn decreasing(mut self, input: &str) -> Self {
        self.trends.push((input.into(), -1.0));
        self
    }

    /// The kind of norm of [`Method::ThreeStep`], [`Method::Gradient`] and [`Method::Growth`]: spherical by default.
    pub fn norm(self, norm: NormKind) -> Self {
        Self { norm, ..self }
    }

    /// Ends the search near this many seconds, with the best model so far. The result then depends on the
    /// machine's speed.
    pub fn time_limit(self, seconds: f64) -> Self {
        Self { time_limit: Some(seconds), ..self }
    }

    /// Leaves out one part of the default fit, to measure what it is worth.
    pub fn without(self, part: Part) -> Self {
        Self { parts: self.parts.without(part), ..self }
    }

    /// The seed of the folds and of every start.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Who hears of the progress.
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    pub(super) fn running(algorithm: Arc<dyn Algorithm>) -> Self {
        Self { settings: Some(algorithm), ..Self::default() }
    }

    /// The one algorithm that was asked for, if any.
    pub(super) fn algorithm(&self) -> Option<Arc<dyn Algorithm>> {
        self.settings.clone().or_else(|| self.method.algorithm(self.max_units, self.norm))
    }

    pub(super) fn plan(&self, samples: &Samples) -> Result<Plan> {
        let algorithm = self.algorithm();
        self.time_limit.map_or(Ok(()), |seconds| positive("the time limit", seconds))?;
        self.max_units.filter(|_| algorithm.is_some()).map_or(Ok(()), check_units)?;
        ensure!(Usage: algorithm.is_none() || self.trends.is_empty(), "only the default method can keep an input increasing or decreasing");
        ensure!(
            self.trends.is_empty() || samples.classes().is_none_or(|classes| classes.len() == 2),
            "an input can be increasing or decreasing for numbers or for two classes, but not for more"
        );
        let (names, mut trends) = (samples.input_names(), Vec::<Trend>::new());
        // The model's one output is for the second class in alphabetical order, in which 10 comes before 5.
        let number = |class: usize| samples.classes()?.get(class)?.parse::<f64>().ok();
        let is_reversed = number(0).zip(number(1)).is_some_and(|(first, second)| first > second);
        for (name, sign) in self.trends.iter().map(|(name, sign)| (name, if is_reversed { -sign } else { *sign })) {
            let input = find_name(&names, name)?
                .ok_or_else(|| invalid!("there is no input {name:?}; the inputs are {}", list(&names)))?;
            ensure!(
                samples.inputs[input].content.numbers().is_some(),
                "{name:?} holds categories, which have no order to rise in"
            );
            ensure!(Usage: trends.iter().all(|other| other.input != input || other.sign == sign), "{name:?} cannot be both increasing and decreasing");
            trends.push(Trend { input, sign });
        }
        Ok(Plan {
            algorithm,
            trends,
            limits: Limits {
                max_units: self.max_units.unwrap_or(usize::MAX),
                max_bytes: self.max_bytes.unwrap_or(usize::MAX),
                most_rows: usize::MAX,
                seed: self.seed,
                parts: self.parts,
                deadline: Deadline::after(self.time_limit),
            },
            progress: self.progress.or_notebook("Fitting"),
        })
    }
}

/// Settings that were checked against a table, with the clock running.
pub struct Plan {
    pub algorithm: Option<Arc<dyn Algorithm>>,
    pub trends: Vec<Trend>,
    pub limits: Limits,
    pub progress: Progress,
}

impl Plan {
    pub fn is_out_of_time(&self) -> bool {
        self.limits.deadline.has_cut_work_short()
    }
}
