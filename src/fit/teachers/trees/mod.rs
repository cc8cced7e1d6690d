//! Boosted trees: the teacher for sharp cuts and for categories.

mod forest;
mod grow;

use std::sync::Arc;

use rand::Rng;

use self::forest::{Blocks, Forest};
use self::grow::{Bins, Grower, Sums};
use crate::data::{Levels, Transform, View};
use crate::error::Result;
use crate::fit::constants::trees;
use crate::fit::problem::TrainingSet;
use crate::fit::validation::{Family, Function, Learned, Limits, Path};
use crate::numeric::{Generator, Matrix, generator};
use crate::progress::Deadline;

/// Each round grows a tree on the loss's gradients at a random share of the rows, or of a stretch of a long table, and
/// takes a short Newton step in each leaf. A split cuts a number or a category's pooled coordinate, or parts one level
/// from all others. A round costs O(Nd · depth). The steps of its path are ever more rounds.
#[derive(Clone, Copy)]
pub struct Boosting {
    pub name: &'static str,
    /// The least rows in a leaf, as a share of all, and the bounds on that.
    pub leaf: (f64, usize, usize),
    pub most_depth: usize,
    pub most_bins: usize,
    pub rate: f64,
    /// The share of the features that a split draws.
    pub input_share: f64,
    /// What is added to a leaf's curvature, in rows of the greatest.
    pub ridge: f64,
}

impl Boosting {
    pub const USUAL: Self = Self {
        name: "boosted trees",
        leaf: (0.004, 3, 20),
        most_depth: 9,
        most_bins: 255,
        rate: 0.07,
        input_share: 0.5,
        ridge: 2.0,
    };
    /// For many weak inputs: each split has few to choose from, and a ridge holds small leaves back.
    pub const RANDOMISED: Self =
        Self { name: "randomised boosted trees", leaf: (0.004, 2, 4), input_share: 0.2, ridge: 10.0, ..Self::USUAL };
    /// For comparisons, in which the last bit of accuracy does not matter.
    pub const QUICK: Self = Self { most_depth: 5, most_bins: 64, rate: 0.25, ..Self::USUAL };
}

/// Boosting under way.
pub struct Booster {
    settings: Boosting,
    pub train: TrainingSet,
    bins: Bins,
    all_rows: Blocks,
    pub forest: Forest,
    /// At the training rows.
    pub outputs: Matrix,
    /// For each feature, by how much its splits have lowered the loss.
    pub gains: Vec<f64>,
    /// For each row, the sums that it adds to a bin.
    sums: Vec<Sums>,
    random: Generator,
}

impl Booster {
    pub fn new(settings: Boosting, train: TrainingSet, seed: u64) -> Self {
        let features = &train.encoding.features;
        let names_levels = |column: usize| {
            let is_first = column == 0
                || features.get(column - 1).map(|own| own.input) != features.get(column).map(|own| own.input);
            is_first
                && matches!(features.get(column), Some(own) if matches!(&own.transform, Transform::Table(values) if values.len() > 3))
        };
        let are_levels = (0..train.x.columns()).map(names_levels).collect();
        let bins = Bins::of(&train.x, (train.rows.len() / 4).max(32).min(settings.most_bins), are_levels);
        let start = train.loss.constant(&train.truth, &train.weights);
        let forest = Forest { thresholds: bins.thresholds.clone(), start, trees: Vec::new() };
        Self {
            outputs: Matrix::from_fn(train.rows.len(), forest.start.len(), |_, output| forest.start[output]),
            all_rows: Blocks::of(&train.x, &bins.thresholds),
            gains: vec![0.0; train.x.columns()],
            sums: vec![[0.0; 4]; train.rows.len() * (train.truth.columns() + 2).div_ceil(4)],
            random: generator(seed, 20 + train.split as u64),
            settings,
            train,
            bins,
            forest,
        }
    }

    pub fn grow_to(&mut self, rounds: usize, deadline: Deadline) {
        while self.forest.trees.len() < rounds && !deadline.has_passed() {
            self.add_tree();
        }
    }

    pub fn predict(&self, x: &Matrix) -> Matrix {
        self.forest.outputs(x)
    }

    fn add_tree(&mut self) {
        let Self { settings, train, sums, random, .. } = self;
        let (rows, count, loss) = (train.rows.len(), train.truth.columns(), &train.loss);
        let (width, ridge) = (sums.len() / rows, settings.ridge * if loss.has_classes() { 0.25 } else { 1.0 });
        // The rows are in random order, so a stretch of them is a fair sample, and one that stays in the cache.
        let stretch = rows.div_ceil(rows.div_ceil(trees::MOST_ROWS));
        let first = (self.forest.trees.len() * stretch % rows).min(rows - stretch);
        let means = loss.means(self.outputs.row_range(first..first + stretch));
        // Each row is written, and only a drawn one is kept, since a branch would often be mispredicted.
        let (mut drawn, mut kept) = (vec![0; stretch], 0);
        for row in first..first + stretch {
            drawn[kept] = row as u32;
            kept += usize::from(random.gen_bool(trees::ROW_SHARE));
        }
        drawn.truncate(kept);
        let curvature =
            |row: usize, output: usize| train.weights[row] * loss.0[output].curvature(means[(row - first, output)]);
        for row in drawn.iter().map(|&row| row as usize) {
            let own = sums[row * width..][..width].as_flattened_mut();
            (own[0], own[1]) = (1.0, 0.0);
            for output in 0..count {
                let gradient = loss.0[output].gradient(means[(row - first, output)], train.truth[(row, output)]);
                own[1] += (curvature(row, output) / count as f64) as f32;
                own[2 + output] = (train.weights[row] * gradient) as f32;
            }
        }
        let newton = |rows: &[u32], output: usize| {
            let (gradient, curvature) = rows.iter().map(|&row| row as usize).fold((0.0, ridge), |totals, row| {
                let own = f64::from(sums[row * width..][..width].as_flattened()[2 + output]);
                (totals.0 + own, totals.1 + curvature(row, output))
            });
            -settings.rate * gradient / curvature
        };
        let mut grower = Grower {
            bins: &self.bins,
            sums,
            width,
            least_rows: ((settings.leaf.0 * rows as f64) as usize).clamp(settings.leaf.1, settings.leaf.2) as f32,
            ridge: ridge as f32,
            random,
            leaf: &|rows| (0..count).map(|output| newton(rows, output)).collect(),
            input_share: settings.input_share,
            gains: &mut self.gains,
        };
        let depth = (((rows as f64).log2() * trees::DEPTH) as usize).clamp(2, settings.most_depth);
        let tree = [Arc::new(grower.grow(&mut drawn, depth))];
        self.all_rows.add_to(&mut self.outputs, &tree);
        self.forest.trees.extend(tree);
    }
}

impl Family for Boosting {
    fn name(&self) -> String {
        self.name.into()
    }

    fn view(&self) -> View {
        View { levels: Levels::Ranks(trees::LEVELS), ..View::POOLED }
    }

    fn patience(&self) -> usize {
        1
    }

    fn path(&self, train: TrainingSet, limits: Limits) -> Result<Path<'_>> {
        let most = (trees::MOST_STEPS / self.rate) as usize;
        let rounds =
            std::iter::successors(Some(12), |rounds| Some(rounds * 3 / 2)).take_while(move |&rounds| rounds < most);
        let mut booster = Booster::new(*self, train, limits.seed);
        Ok(Box::new(rounds.map(move |rounds| {
            booster.grow_to(rounds, limits.deadline);
            Ok(Learned::new(&booster.train.encoding, booster.forest.clone()))
        })))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fit::problem::fixture;

    #[test]
    fn they_find_a_step_and_one_level_and_credit_only_those_inputs() {
        let truth = |row: usize| f64::from(row % 20 >= 7) + 2.0 * f64::from(row % 7 == 3);
        let table = fixture::Table::of("step,kind,idle,y", 700, |row| {
            format!("{},k{},{},{}", row % 20, row % 7, (row as f64).sin(), truth(row))
        });
        let problem = table.problem();
        let train = problem.training_set(Boosting::USUAL.view(), &[0, 1, 2], problem.all_rows(), usize::MAX).unwrap();
        let mut booster = Booster::new(Boosting::QUICK, train, 0);
        booster.grow_to(60, Deadline::default());
        let predicted = booster.predict(&booster.train.x);
        assert_eq!(predicted, booster.outputs);
        let misses = booster.train.rows.iter().zip(predicted.values()).map(|(&row, value)| (value - truth(row)).abs());
        let mean_miss = misses.sum::<f64>() / 700.0;
        assert!(mean_miss < 0.02, "{mean_miss}");
        assert!(
            booster.gains[booster.gains.len() - 1] < 0.01 * crate::numeric::sum(&booster.gains),
            "{:?}",
            booster.gains
        );
    }
}
