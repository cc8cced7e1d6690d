//! What cross-validation runs: a family of models along a path of settings.

use std::sync::Arc;

use crate::data::{Inputs, View};
use crate::error::Result;
use crate::fit::parts::Parts;
use crate::fit::problem::{Encoding, FeatureNetwork, Problem, TrainingSet};
use crate::network::Network;
use crate::numeric::Matrix;
use crate::progress::Deadline;

/// Outputs for the features that it was trained on.
pub trait Function: Send + Sync {
    fn outputs(&self, x: &Matrix) -> Matrix;

    /// Only a network can be saved.
    fn network(&self) -> Option<&Network> {
        None
    }
}

impl Function for Network {
    fn outputs(&self, x: &Matrix) -> Matrix {
        self.evaluate(x)
    }

    fn network(&self) -> Option<&Network> {
        Some(self)
    }
}

/// A function of the inputs' cells.
#[derive(Clone)]
pub struct Learned {
    pub encoding: Arc<Encoding>,
    pub function: Arc<dyn Function>,
}

impl Learned {
    pub fn new(encoding: &Arc<Encoding>, function: impl Function + 'static) -> Self {
        Self { encoding: encoding.clone(), function: Arc::new(function) }
    }

    pub fn units(&self) -> Option<usize> {
        self.function.network().map(|network| network.units().len())
    }

    pub fn network(&self, inputs: &Inputs) -> Option<FeatureNetwork> {
        self.function.network().map(|network| FeatureNetwork::new(inputs, &self.encoding.features, network))
    }
}

/// Models in the order of some setting, each trained only when it is asked for. The same step is the same setting in
/// every split.
pub type Path<'a> = Box<dyn Iterator<Item = Result<Learned>> + Send + 'a>;

pub fn single<'a>(model: Learned) -> Result<Path<'a>> {
    Ok(Box::new(std::iter::once(Ok(model))))
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub max_units: usize,
    pub max_bytes: usize,
    /// No family trains on more rows.
    pub most_rows: usize,
    pub deadline: Deadline,
    pub seed: u64,
    pub parts: Parts,
}

impl Limits {
    pub fn none(seed: u64) -> Self {
        Self {
            max_units: usize::MAX,
            max_bytes: usize::MAX,
            most_rows: usize::MAX,
            deadline: Deadline::default(),
            seed,
            parts: Parts::default(),
        }
    }

    /// Those of a stage that may take a share of the time that is left.
    pub fn share(self, share: f64) -> Self {
        Self { deadline: self.deadline.share(share), ..self }
    }
}

/// What a family is there for. The first three are simple, in this order, and are preferred when they keep up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Mean,
    /// The line in all inputs, straight in the user's units.
    Line,
    /// Any other line, or the quadratic.
    Polynomial,
    Teacher,
    /// It keeps what the user knows.
    Student,
}

impl Role {
    pub fn is_baseline(self) -> bool {
        self <= Self::Line
    }

    pub fn is_polynomial(self) -> bool {
        self <= Self::Polynomial
    }
}

pub trait Family: Send + Sync {
    fn name(&self) -> String;

    fn view(&self) -> View;

    fn path(&self, train: TrainingSet, limits: Limits) -> Result<Path<'_>>;

    fn role(&self) -> Role {
        Role::Teacher
    }

    /// How many steps in a row may bring no gain before the rest are skipped.
    fn patience(&self) -> usize {
        usize::MAX
    }

    /// The most rows that it can afford.
    fn most_rows(&self) -> usize {
        usize::MAX
    }

    /// Its path on one split; an empty one if the time has run out.
    fn start(&self, problem: &Problem<'_>, split: usize, limits: Limits) -> Result<Path<'_>> {
        if split > 0 && limits.deadline.has_passed() {
            return Ok(Box::new(std::iter::empty()));
        }
        let inputs = match self.role() {
            Role::Mean => &[][..],
            Role::Line => &problem.inputs.order,
            _ => &problem.selected[split],
        };
        self.path(problem.training_set(self.view(), inputs, split, self.most_rows().min(limits.most_rows))?, limits)
    }
}
