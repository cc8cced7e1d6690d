//! Each of the papers' algorithms as a family, and their names on the command line.

use std::collections::HashMap;
use std::sync::Arc;

use super::families::{Family, Grown, Ladder, Limits, Thinned, single, sizes};
use super::{AutoFit, Fitted};
use crate::data::{Examples, Samples};
use crate::error::{Error, Result, invalid};
use crate::network::Network;
use crate::select::{Criterion, Growth, ParetoSearch, RegularizationSearch, RidgeSearch};
use crate::text::{count, list};
use crate::train::{GradientLearning, RegularizationNetwork, Thinning, ThreeStep};

/// Past this many rows a tuned regularization network takes a subset of them as centres.
const EXACT_ROWS: usize = 2000;

/// The size of the papers' networks when none is asked for.
const USUAL_UNITS: usize = 100;

/// What [`AutoFit`] runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Grown and thinned networks compete with the mean and a straight line.
    #[default]
    Auto,
    /// The default's grown networks alone.
    Grown,
    /// The default's thinned regularization networks alone.
    Thinned,
    /// [`ParetoSearch`].
    Pareto,
    /// [`RidgeSearch`].
    Ridge(Criterion),
    /// [`RegularizationSearch`].
    Regularization,
    /// [`ThreeStep`].
    ThreeStep,
    /// [`GradientLearning`].
    Gradient,
    /// [`Growth`].
    Growth,
}

impl Method {
    /// Every method, with its name on the command line.
    pub const ALL: [(&'static str, Self); 12] = [
        ("auto", Self::Auto),
        ("grown", Self::Grown),
        ("thinned", Self::Thinned),
        ("pareto", Self::Pareto),
        ("ridge-gcv", Self::Ridge(Criterion::Gcv)),
        ("ridge-bic", Self::Ridge(Criterion::Bic)),
        ("ridge-mml", Self::Ridge(Criterion::MarginalLikelihood)),
        ("ridge-loo", Self::Ridge(Criterion::LeaveOneOut)),
        ("regularization", Self::Regularization),
        ("three-step", Self::ThreeStep),
        ("gradient", Self::Gradient),
        ("growth", Self::Growth),
    ];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|(_, method)| *method == self).map_or("", |(name, _)| name)
    }

    pub(super) fn family(self, units: Option<usize>) -> Option<Arc<dyn Family>> {
        let most = units.unwrap_or(USUAL_UNITS);
        Some(match (self, units) {
            (Self::Auto, _) => return None,
            (Self::Grown, _) => Arc::new(Grown),
            (Self::Thinned, _) => Arc::new(Thinned),
            (Self::Pareto, _) => Arc::new(ParetoSearch::new().units(most.max(USUAL_UNITS))),
            (Self::Ridge(criterion), _) => Arc::new(RidgeSearch::new(criterion).units(most)),
            (Self::Regularization, _) => Arc::new(RegularizationSearch::new()),
            (Self::ThreeStep, Some(_)) => Arc::new(ThreeStep::new(most).intercept(true)),
            (Self::ThreeStep, None) => Arc::new(EachSize(|units| ThreeStep::new(units).intercept(true))),
            (Self::Gradient, Some(_)) => Arc::new(GradientLearning::new(most).intercept(true)),
            (Self::Gradient, None) => Arc::new(EachSize(|units| GradientLearning::new(units).intercept(true))),
            (Self::Growth, _) => {
                Arc::new(Growth::new().learning(GradientLearning::new(1).intercept(true)).max_units(most))
            }
        })
    }
}

impl std::str::FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|(known, _)| *known == name).map(|(_, method)| *method);
        found.ok_or_else(|| {
            invalid!("there is no method {name:?}; the methods are {}", list(Self::ALL.map(|(name, _)| name)))
        })
    }
}

macro_rules! fit_by_cross_validation {
    ($($settings:ty),+) => {$(
        impl From<$settings> for AutoFit {
            fn from(settings: $settings) -> Self {
                Self { settings: Some(Arc::new(settings)), ..Self::default() }
            }
        }

        impl $settings {
            /// Fits a table as [`AutoFit`] does: columns are standardised first, so widths are in standard
            /// deviations, and the error is measured on held-out rows.
            pub fn fit(&self, samples: &Samples) -> Result<Fitted> {
                AutoFit::from(self.clone()).fit(samples)
            }
        }
    )+};
}

fit_by_cross_validation!(
    ParetoSearch,
    RidgeSearch,
    RegularizationNetwork,
    RegularizationSearch,
    Thinning,
    ThreeStep,
    GradientLearning,
    Growth
);

impl Family for ParetoSearch {
    fn name(&self) -> &'static str {
        "Pareto search"
    }

    /// One step per budget. The folds, not validation rows, choose among them.
    fn ladder(&self, train: Examples, _: Limits) -> Result<Ladder> {
        let front = self.train(&train, &train)?;
        let at_budget = move |index: usize| {
            let budget = *front.budgets().get(index)?;
            let within = front.candidates().partition_point(|candidate| candidate.budget <= budget);
            Some(Ok(front.candidates()[within.max(1) - 1].network.clone()))
        };
        Ok(Box::new((0..).map_while(at_budget)))
    }
}

impl Family for RidgeSearch {
    fn name(&self) -> &'static str {
        "ridge regression"
    }

    fn ladder(&self, train: Examples, _: Limits) -> Result<Ladder> {
        single(self.train(&train)?.network)
    }
}

impl Family for RegularizationNetwork {
    fn name(&self) -> &'static str {
        "regularization network"
    }

    fn ladder(&self, train: Examples, _: Limits) -> Result<Ladder> {
        single(self.train(&train)?.network.merged())
    }
}

impl Family for RegularizationSearch {
    fn name(&self) -> &'static str {
        "regularization network"
    }

    fn ladder(&self, train: Examples, limits: Limits) -> Result<Ladder> {
        // Leave-one-out would predict a row from its own copy, and so choose a spike on every row.
        let different = crate::data::distinct_rows(train.x());
        let tuning = self.train(&train.select(&different[..different.len().min(EXACT_ROWS / 2)]))?;
        let gamma = tuning.best.gamma * tuning.fit.network.units().len() as f64 / train.rows() as f64;
        if train.rows() <= EXACT_ROWS && different.len() <= limits.max_units {
            return RegularizationNetwork::new(tuning.best.width, gamma.max(1e-12)).ladder(train, limits);
        }
        let units = limits.max_units.min(EXACT_ROWS / 4);
        let mut thinning = Thinning::new(tuning.best.width, gamma.max(1e-12)).max_units(units);
        thinning.max_rank = EXACT_ROWS / 4;
        single(thinning.train(&train)?.network(units)?)
    }

    fn note(&self, rows: usize, network: &Network) -> Option<String> {
        let centres = network.units().len();
        (rows > EXACT_ROWS).then(|| {
            format!(
                "Past {EXACT_ROWS} rows the regularization network uses a subset of centres (Nyström): here {centres}."
            )
        })
    }
}

impl Family for Thinning {
    fn name(&self) -> &'static str {
        Thinned.name()
    }

    fn ladder(&self, train: Examples, _: Limits) -> Result<Ladder> {
        let thinned = self.train(&train)?;
        Ok(Box::new(sizes(thinned.steps().len().max(1)).map(move |size| thinned.network(size))))
    }
}

fn fewer_centres(asked: usize, network: &Network) -> Option<String> {
    let found = network.units().len();
    (found < asked).then(|| {
        format!("The rows have only {}, so there are {found} centres and not {asked}.", count(found, "different point"))
    })
}

impl Family for ThreeStep {
    fn name(&self) -> &'static str {
        "three-step learning"
    }

    fn ladder(&self, train: Examples, _: Limits) -> Result<Ladder> {
        single(self.train(&train)?)
    }

    fn note(&self, _: usize, network: &Network) -> Option<String> {
        fewer_centres(self.units, network)
    }
}

impl Family for GradientLearning {
    fn name(&self) -> &'static str {
        "gradient learning"
    }

    fn ladder(&self, train: Examples, _: Limits) -> Result<Ladder> {
        let (train, validation) = set_aside_validation(&train);
        single(self.train(&train, &validation)?.network)
    }

    fn note(&self, _: usize, network: &Network) -> Option<String> {
        fewer_centres(self.units, network)
    }
}

impl Family for Growth {
    fn name(&self) -> &'static str {
        "growth by gradient learning"
    }

    fn ladder(&self, train: Examples, _: Limits) -> Result<Ladder> {
        let (train, validation) = set_aside_validation(&train);
        single(self.train(&train, &validation)?.network)
    }
}

/// Sets aside every fifth of the different rows, with its copies. Of under 15, none can be spared.
fn set_aside_validation(examples: &Examples) -> (Examples, Examples) {
    let mut places = HashMap::new();
    let (validation, train): (Vec<usize>, Vec<usize>) = (0..examples.rows()).partition(|&row| {
        let next = places.len();
        *places.entry(examples.x().row(row).iter().map(|value| value.to_bits()).collect::<Vec<_>>()).or_insert(next) % 5
            == 4
    });
    if places.len() < 15 {
        (examples.clone(), examples.clone())
    } else {
        (examples.select(&train), examples.select(&validation))
    }
}

/// An algorithm of fixed size, at each size in turn.
struct EachSize<F>(fn(usize) -> F);

impl<F: Family + 'static> Family for EachSize<F> {
    fn name(&self) -> &'static str {
        self.0(1).name()
    }

    fn ladder(&self, train: Examples, limits: Limits) -> Result<Ladder> {
        let (settings, most) = (self.0, train.rows().min(2 * USUAL_UNITS));
        Ok(Box::new(sizes(most).flat_map(move |units| {
            settings(units).ladder(train.clone(), limits).unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
        })))
    }

    fn patience(&self) -> usize {
        4
    }
}
