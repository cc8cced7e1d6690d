//! Each of the papers' methods as an algorithm of a fit.

use crate::data::{Examples, distinct_rows, first_equal_rows};
use crate::error::Result;
use crate::fit::teachers::ThinnedNetworks;
use crate::fit::teachers::least_squares::{Algorithm, Networks, Tuned, single, sizes};
use crate::fit::validation::Limits;
use crate::methods::{
    GradientLearning, Growth, NormKind, ParetoSearch, RegularizationNetwork, RegularizationSearch, RidgeSearch,
    Thinning, ThreeStep,
};
use crate::network::Network;
use crate::text::count;

/// Past this many rows a tuned regularization network takes a subset of them as centres.
const EXACT_ROWS: usize = 2000;

/// The size of the papers' networks when none is asked for.
pub const USUAL_UNITS: usize = 100;

impl Algorithm for ParetoSearch {
    fn name(&self) -> &'static str {
        "Pareto search"
    }

    fn takes_several_outputs(&self) -> bool {
        false
    }

    fn tuned(&self) -> Tuned {
        Tuned::OnFolds("102 budgets, each with its best of 11 or more widths, on k-means centres")
    }

    /// One step per budget. The folds, not validation rows, choose among them.
    fn networks(&self, train: Examples, limits: Limits) -> Result<Networks> {
        let front = self.clone().deadline(limits.deadline).train(&train, &train)?;
        let at_budget = move |index: usize| {
            let budget = *front.budgets().get(index)?;
            let within = front.candidates().partition_point(|candidate| candidate.budget <= budget);
            Some(Ok(front.candidates()[within.max(1) - 1].network.clone()))
        };
        Ok(Box::new((0..).map_while(at_budget)))
    }
}

impl Algorithm for RidgeSearch {
    fn name(&self) -> &'static str {
        "ridge regression"
    }

    fn takes_several_outputs(&self) -> bool {
        false
    }

    fn tuned(&self) -> Tuned {
        Tuned::ByItself("11 or more widths × 56 penalties by its criterion, on k-means centres")
    }

    fn networks(&self, train: Examples, limits: Limits) -> Result<Networks> {
        single(self.clone().deadline(limits.deadline).train(&train)?.network)
    }
}

impl Algorithm for RegularizationNetwork {
    fn name(&self) -> &'static str {
        "regularization network"
    }

    fn tuned(&self) -> Tuned {
        Tuned::ByItself("nothing: its width and γ are given")
    }

    fn networks(&self, train: Examples, _: Limits) -> Result<Networks> {
        single(self.train(&train)?.network.merged())
    }
}

impl Algorithm for RegularizationSearch {
    fn name(&self) -> &'static str {
        "regularization network"
    }

    fn tuned(&self) -> Tuned {
        Tuned::ByItself("11 or more widths × 23 penalties by exact leave-one-out, on up to 1,000 rows")
    }

    fn networks(&self, train: Examples, limits: Limits) -> Result<Networks> {
        // Leave-one-out would predict a row from its own copy, and so choose a spike on every row.
        let different = distinct_rows(train.x());
        let tuning = self
            .clone()
            .deadline(limits.deadline.share(0.5))
            .train(&train.select(&different[..different.len().min(EXACT_ROWS / 2)]))?;
        let gamma = tuning.best.gamma * tuning.fit.network.units().len() as f64 / train.rows() as f64;
        if train.rows() <= EXACT_ROWS && different.len() <= limits.max_units {
            return RegularizationNetwork::new(tuning.best.width, gamma.max(1e-12)).networks(train, limits);
        }
        let units = limits.max_units.min(EXACT_ROWS / 4);
        let mut thinning = Thinning::new(tuning.best.width, gamma.max(1e-12)).max_units(units);
        thinning.max_rank = EXACT_ROWS / 4;
        single(thinning.deadline(limits.deadline).train(&train)?.network(units)?)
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

impl Algorithm for Thinning {
    fn name(&self) -> &'static str {
        ThinnedNetworks.name()
    }

    fn networks(&self, train: Examples, limits: Limits) -> Result<Networks> {
        let thinned = self.clone().deadline(limits.deadline).train(&train)?;
        Ok(Box::new(sizes(thinned.steps().len().max(1)).map(move |size| thinned.network(size))))
    }
}

fn fewer_centres(asked: usize, network: &Network) -> Option<String> {
    let found = network.units().len();
    (found < asked).then(|| {
        format!("The rows have only {}, so there are {found} centres and not {asked}.", count(found, "different point"))
    })
}

impl Algorithm for ThreeStep {
    fn name(&self) -> &'static str {
        "three-step learning"
    }

    fn tuned(&self) -> Tuned {
        Tuned::ByItself("nothing: its size is given")
    }

    fn networks(&self, train: Examples, _: Limits) -> Result<Networks> {
        single(self.train(&train)?)
    }

    fn note(&self, _: usize, network: &Network) -> Option<String> {
        fewer_centres(self.units, network)
    }
}

impl Algorithm for GradientLearning {
    fn name(&self) -> &'static str {
        "gradient learning"
    }

    fn tuned(&self) -> Tuned {
        Tuned::ByItself("when to stop, on a fifth of the training rows; its size is given")
    }

    fn networks(&self, train: Examples, limits: Limits) -> Result<Networks> {
        let (train, validation) = set_aside_validation(&train);
        single(self.clone().deadline(limits.deadline).train(&train, &validation)?.network)
    }

    fn note(&self, _: usize, network: &Network) -> Option<String> {
        fewer_centres(self.units, network)
    }
}

impl Algorithm for Growth {
    fn name(&self) -> &'static str {
        "growth by gradient learning"
    }

    fn tuned(&self) -> Tuned {
        Tuned::ByItself("its size and when to stop, on a fifth of the training rows")
    }

    fn networks(&self, train: Examples, limits: Limits) -> Result<Networks> {
        let (train, validation) = set_aside_validation(&train);
        single(self.clone().deadline(limits.deadline).train(&train, &validation)?.network)
    }
}

/// Sets aside every fifth of the different rows, with its copies. Of under 15, none can be spared.
fn set_aside_validation(examples: &Examples) -> (Examples, Examples) {
    let (firsts, places) = (first_equal_rows(examples.x()), distinct_rows(examples.x()));
    let (validation, train): (Vec<usize>, Vec<usize>) =
        (0..examples.rows()).partition(|&row| places.partition_point(|&place| place < firsts[row]) % 5 == 4);
    if places.len() < 15 {
        (examples.clone(), examples.clone())
    } else {
        (examples.select(&train), examples.select(&validation))
    }
}

/// An algorithm of fixed size, at each size in turn.
#[derive(Debug)]
pub struct EachSize<F>(pub fn(usize, NormKind) -> F, pub NormKind);

impl<F: Algorithm + 'static> Algorithm for EachSize<F> {
    fn name(&self) -> &'static str {
        self.0(1, self.1).name()
    }

    fn networks(&self, train: Examples, limits: Limits) -> Result<Networks> {
        let (settings, norm, most) = (self.0, self.1, train.rows().min(2 * USUAL_UNITS));
        Ok(Box::new(sizes(most).flat_map(move |units| {
            settings(units, norm)
                .networks(train.clone(), limits)
                .unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
        })))
    }

    fn patience(&self) -> usize {
        4
    }
}
