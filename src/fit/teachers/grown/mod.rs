//! Networks grown by variable projection: the teacher for tables of a few bumps, and small enough to ship.

mod design;
mod growth;

use self::growth::ProjectedGrowth;
use crate::data::Examples;
use crate::error::Result;
use crate::fit::teachers::least_squares::{Algorithm, Networks, sizes};
use crate::fit::validation::Limits;

#[derive(Debug)]
pub struct GrownNetworks {
    pub most_units: usize,
    pub patience: usize,
}

impl Algorithm for GrownNetworks {
    fn name(&self) -> &'static str {
        "grown network"
    }

    fn networks(&self, train: Examples, limits: Limits) -> Result<Networks> {
        let most = limits.max_units.min(train.rows().div_ceil(3)).min((train.rows() / 6).max(16).min(self.most_units));
        let mut growth = ProjectedGrowth::new(train, limits.seed);
        Ok(Box::new(
            [0].into_iter().chain(sizes(most)).map_while(move |size| growth.grow_to(size, limits.deadline).transpose()),
        ))
    }

    fn patience(&self) -> usize {
        self.patience
    }
}
