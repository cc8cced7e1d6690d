//! Algorithms that turn examples into networks, and how they become families.

use std::sync::Arc;

use super::refit::refit_weights;
use crate::data::{Examples, Scaling, View};
use crate::error::Result;
use crate::fit::constants::SEARCH_ROWS;
use crate::fit::problem::TrainingSet;
use crate::fit::validation::{Family, Learned, Limits, Path};
use crate::network::Network;

/// Networks by rising size or complexity, each trained only when it is asked for.
pub type Networks = Box<dyn Iterator<Item = Result<Network>> + Send>;

/// What an algorithm searches, in words, and who makes the choice.
pub enum Tuned {
    /// Held-out rows choose one of its networks.
    OnFolds(&'static str),
    /// It gives one network.
    ByItself(&'static str),
}

pub trait Algorithm: Send + Sync + std::fmt::Debug {
    fn name(&self) -> &'static str;

    /// The examples are standardised and in random order.
    fn networks(&self, train: Examples, limits: Limits) -> Result<Networks>;

    fn tuned(&self) -> Tuned {
        Tuned::OnFolds("the sizes 1, 2, 3, 4, 6, 8, …")
    }

    fn takes_several_outputs(&self) -> bool {
        true
    }

    /// See [`Family::patience`].
    fn patience(&self) -> usize {
        usize::MAX
    }

    /// What the user should know about the final network, on a table of so many rows.
    fn note(&self, _rows: usize, _network: &Network) -> Option<String> {
        None
    }
}

pub fn single(network: Network) -> Result<Networks> {
    Ok(Box::new(std::iter::once(Ok(network))))
}

/// 1, 2, 3, 4, 6, 8, 12, 16, … and at last `most`.
pub fn sizes(most: usize) -> impl Iterator<Item = usize> + Send {
    let next = move |&size: &usize| {
        (size < most)
            .then(|| most.min(if size.is_power_of_two() { size + size.div_ceil(2) } else { size.next_power_of_two() }))
    };
    std::iter::successors((most > 0).then_some(1), next)
}

/// An algorithm as a family. It searches with every row alike, and the rows' weights then correct its output weights.
pub struct LeastSquares {
    pub algorithm: Arc<dyn Algorithm>,
    pub view: View,
}

impl LeastSquares {
    pub fn of(algorithm: impl Algorithm + 'static, view: View) -> Self {
        Self { algorithm: Arc::new(algorithm), view }
    }
}

impl Family for LeastSquares {
    fn name(&self) -> String {
        format!(
            "{}{}",
            self.algorithm.name(),
            if self.view.scaling == Scaling::Logarithmic { ", log inputs" } else { "" }
        )
    }

    fn view(&self) -> View {
        self.view
    }

    fn patience(&self) -> usize {
        self.algorithm.patience()
    }

    fn most_rows(&self) -> usize {
        SEARCH_ROWS
    }

    fn path(&self, train: TrainingSet, limits: Limits) -> Result<Path<'_>> {
        let are_alike = train.weights.iter().all(|&weight| weight == train.weights[0]);
        let examples = train.examples()?;
        Ok(Box::new(self.algorithm.networks(examples.clone(), limits)?.map(move |network| {
            let network = if are_alike { network? } else { refit_weights(&network?, &examples, &train.weights)? };
            Ok(Learned::new(&train.encoding, network.rescaled(1.0, &train.means)))
        })))
    }
}
