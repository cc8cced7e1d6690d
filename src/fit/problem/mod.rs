//! What is to be learned: typed inputs, targets with their likelihood, folds, and the score on what those hold out.

#[cfg(test)]
pub mod fixture;
mod likelihood;
mod network;
mod score;

use std::sync::{Arc, OnceLock};

pub use self::likelihood::{Loss, Output};
pub use self::network::{FeatureNetwork, level_off};
pub use self::score::{Judge, Score};
use crate::data::{Examples, Feature, Folds, Inputs, Novelty, Pooling, Scaling, View, encode};
use crate::error::Result;
use crate::numeric::{Matrix, dot};

/// Some targets that share their rows. A split is named by its place, and the one after the last trains on all rows.
#[derive(Clone)]
pub struct Problem<'a> {
    pub inputs: &'a Inputs,
    pub folds: &'a Folds,
    pub loss: Loss,
    /// For each row of the table, on the scale of the means.
    pub truth: Arc<Matrix>,
    pub weights: Arc<[f64]>,
    pub judge: Arc<Judge>,
    /// For each split, the inputs that its learners get.
    pub selected: Vec<Vec<usize>>,
    /// For each split, its training rows of any weight, and the coordinates that they give the categories.
    splits: Arc<[(Vec<usize>, OnceLock<Pooling>)]>,
}

/// The features that something has learned on.
pub struct Encoding {
    pub features: Vec<Feature>,
    /// See [`Matrix::rounded`]. Only polynomials see plain features; they amplify nothing, and an exact line should stay exact.
    pub is_rounded: bool,
}

impl Encoding {
    pub fn encode<C: AsRef<[f64]>>(&self, rows: usize, cells: impl Fn(usize) -> C) -> Matrix {
        let x = encode(&self.features, rows, cells);
        if self.is_rounded { x.rounded() } else { x }
    }
}

/// The training rows of one split, in random order.
pub struct TrainingSet {
    pub split: usize,
    pub rows: Vec<usize>,
    pub encoding: Arc<Encoding>,
    pub x: Matrix,
    /// The targets for least squares, less their `means`.
    pub y: Matrix,
    pub means: Vec<f64>,
    pub truth: Matrix,
    pub weights: Vec<f64>,
    pub loss: Loss,
}

impl TrainingSet {
    pub fn examples(&self) -> Result<Examples> {
        Examples::new(self.x.clone(), self.y.clone())
    }
}

impl<'a> Problem<'a> {
    /// With all inputs selected.
    pub fn new(inputs: &'a Inputs, folds: &'a Folds, loss: Loss, truth: Matrix, weights: Vec<f64>) -> Self {
        let rows = folds.splits.iter().map(|split| &split.train).chain([&folds.all]);
        let weighted = |rows: &Vec<usize>| rows.iter().copied().filter(|&row| weights[row] > 0.0).collect();
        Self {
            splits: rows.map(|rows| (weighted(rows), OnceLock::new())).collect(),
            judge: Arc::new(Judge::of(folds, &truth, &weights, &inputs.isolated_rows())),
            selected: vec![inputs.order.clone(); folds.splits.len() + 1],
            truth: Arc::new(truth),
            weights: weights.into(),
            inputs,
            folds,
            loss,
        }
    }

    /// The same rows and inputs with other targets.
    pub fn with_targets(&self, loss: Loss, truth: Matrix, weights: Vec<f64>) -> Self {
        Self::new(self.inputs, self.folds, loss, truth, weights).selecting(self.selected.clone())
    }

    pub fn selecting(self, selected: Vec<Vec<usize>>) -> Self {
        Self { selected, ..self }
    }

    /// The split that trains on all rows.
    pub fn all_rows(&self) -> usize {
        self.folds.splits.len()
    }

    pub fn rows(&self, split: usize) -> &[usize] {
        &self.splits[split].0
    }

    pub fn is_screened(&self) -> bool {
        self.selected.iter().any(|kept| kept.len() < self.inputs.order.len())
    }

    /// The places of one kind among the held-out rows, if they have any weight.
    pub fn counted_places(&self, novelty: Novelty) -> Vec<usize> {
        let rows = self.folds.held_out();
        self.folds.places(novelty).into_iter().filter(|&place| self.weights[rows[place]] > 0.0).collect()
    }

    /// The truth and the weights of some rows.
    pub fn targets(&self, rows: &[usize]) -> (Matrix, Vec<f64>) {
        (self.truth.select_rows(rows), rows.iter().map(|&row| self.weights[row]).collect())
    }

    fn design(&self, view: View, inputs: &[usize], split: usize, rows: &[usize]) -> Result<(Vec<Feature>, Matrix)> {
        let pooling = self.splits[split].1.get_or_init(|| {
            let (rows, blocks) = (self.rows(split), &self.folds.blocks);
            let (truth, weights) = self.targets(rows);
            Pooling::of(self.inputs, rows, blocks, &self.loss.straightened(&truth).rounded(), &weights)
        });
        self.inputs.design(view, inputs, pooling, rows, &self.folds.blocks)
    }

    /// The features of the selected inputs, as a learner on all rows gets them.
    pub fn features(&self, view: View) -> Result<Vec<Feature>> {
        Ok(self.design(view, &self.selected[self.all_rows()], self.all_rows(), &[])?.0)
    }

    /// Some inputs, at the first so many training rows of a split.
    pub fn training_set(&self, view: View, inputs: &[usize], split: usize, most_rows: usize) -> Result<TrainingSet> {
        let rows = &self.rows(split)[..self.rows(split).len().min(most_rows)];
        let ((features, mut x), (mut truth, weights)) = (self.design(view, inputs, split, rows)?, self.targets(rows));
        let (mut y, is_rounded) = (self.loss.straightened(&truth), view.scaling != Scaling::Plain);
        if is_rounded {
            (x, y) = (x.rounded(), y.rounded());
            truth = if self.loss.has_classes() { truth } else { self.loss.without_bounds().means(y.clone()) };
        }
        let total: f64 = weights.iter().sum();
        let means: Vec<f64> = (0..y.columns()).map(|output| dot(y.column(output), &weights) / total).collect();
        Ok(TrainingSet {
            split,
            rows: rows.to_vec(),
            encoding: Arc::new(Encoding { features, is_rounded }),
            x,
            y: Matrix::from_fn(y.rows(), y.columns(), |row, output| y[(row, output)] - means[output]),
            means,
            truth,
            weights,
            loss: self.loss.clone(),
        })
    }

    /// The size that a network has in a model of this problem alone.
    pub fn bytes(&self, network: &FeatureNetwork) -> usize {
        let links: Vec<_> = self.loss.0.iter().map(|output| output.link).collect();
        // The first of two classes has an intercept too.
        crate::model::bytes(&network.features, &network.network, &links) + 4 * usize::from(self.loss.has_two_classes())
    }
}
