//! The algorithms that a fit can run, by their names on the command line.

mod published;

use std::sync::Arc;

use self::published::{EachSize, USUAL_UNITS};
use super::teachers::least_squares::Algorithm;
use super::teachers::{GrownNetworks, ThinnedNetworks};
use crate::error::{Error, Result, invalid};
use crate::methods::{
    Criterion, GradientLearning, Growth, NormKind, ParetoSearch, RegularizationSearch, RidgeSearch, ThreeStep,
};
use crate::text::list;

/// What [`AutoFit`](super::AutoFit) runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Teachers of any size, and the small student that learns from them.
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

    pub(super) fn algorithm(self, units: Option<usize>, norm: NormKind) -> Option<Arc<dyn Algorithm>> {
        let three_step = |units, norm| ThreeStep::new(units).norm(norm).intercept(true);
        let gradient = |units, norm| GradientLearning::new(units).norm(norm).intercept(true);
        let most = units.unwrap_or(USUAL_UNITS);
        Some(match (self, units) {
            (Self::Auto, _) => return None,
            (Self::Grown, _) => Arc::new(GrownNetworks { most_units: 256, patience: 4 }),
            (Self::Thinned, _) => Arc::new(ThinnedNetworks),
            (Self::Pareto, _) => Arc::new(ParetoSearch::new().units(most.max(USUAL_UNITS))),
            (Self::Ridge(criterion), _) => Arc::new(RidgeSearch::new(criterion).units(most)),
            (Self::Regularization, _) => Arc::new(RegularizationSearch::new()),
            (Self::ThreeStep, Some(_)) => Arc::new(three_step(most, norm)),
            (Self::ThreeStep, None) => Arc::new(EachSize(three_step, norm)),
            (Self::Gradient, Some(_)) => Arc::new(gradient(most, norm)),
            (Self::Gradient, None) => Arc::new(EachSize(gradient, norm)),
            (Self::Growth, _) => Arc::new(Growth::new().learning(gradient(1, norm)).max_units(most)),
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
