//! The coordinates that a student learns for the levels of its categories.

use std::ops::Range;
use std::sync::Arc;

use rand::Rng;

use crate::data::{Feature, Inputs, Transform};
use crate::fit::constants::student;
use crate::numeric::{Batch, Generator};

/// One coordinate of one category.
#[derive(Clone)]
pub struct Table {
    /// The place of its feature, and so of its node.
    pub feature: usize,
    /// Its places among all tables' values.
    pub entries: Range<usize>,
    /// Each level's share of the rows.
    pub shares: Arc<[f64]>,
}

/// A value of zero is not trained and costs no number: it is that of the pruned levels, and of any unseen one.
#[derive(Clone, Default)]
pub struct Embeddings {
    pub tables: Vec<Table>,
    pub values: Vec<f32>,
}

/// The `pooled` features, and further coordinates for each category, so that it has at least so many if its levels
/// can fill them. These start at random, and near zero for a level that few of the `rows` have.
pub fn with_free_coordinates(
    pooled: &[Feature],
    (inputs, selected): (&Inputs, &[usize]),
    rows: &[usize],
    least: usize,
    random: &mut Generator,
) -> Vec<Feature> {
    let mut features = Vec::new();
    for &input in selected {
        let own: Vec<&Feature> = pooled.iter().filter(|feature| feature.input == input).collect();
        features.extend(own.iter().copied().cloned());
        let levels = inputs.described[input].coding.category().map_or(0, |category| category.levels.len());
        let mut counts = vec![0.0f64; levels + 1];
        rows.iter().take_while(|_| levels > 0).for_each(|&row| counts[inputs.cells(input)[row] as usize] += 1.0);
        for _ in own.len()..least.min(levels.saturating_sub(1)) {
            let start = |count: &f64| random.gen_range(-1.0..1.0) * count / (count + student::ROWS_A_FREE_LEVEL);
            features.push(Feature { input, transform: Transform::Table(counts.iter().map(start).collect()) });
        }
    }
    features
}

impl Embeddings {
    /// They start as the tables among the features. A category of two levels has nothing to learn.
    pub fn of(features: &[Feature], inputs: &Inputs) -> Self {
        let mut all = Self::default();
        for (feature, Feature { input, transform }) in features.iter().enumerate() {
            let category = inputs.described[*input].coding.category().filter(|category| category.levels.len() > 2);
            if let (Transform::Table(values), Some(category)) = (transform, category) {
                let entries = all.values.len()..all.values.len() + values.len();
                all.tables.push(Table { feature, entries, shares: category.shares[..].into() });
                all.values.extend(values.iter().map(|&value| value as f32));
            }
        }
        all
    }

    /// The features with each of its tables as `value` gives it, from an entry's place in the table and its own value.
    pub fn written_into(&self, features: &[Feature], value: impl Fn(usize, f32) -> f64) -> Vec<Feature> {
        let mut features = features.to_vec();
        for Table { feature, entries, .. } in &self.tables {
            let values = self.values[entries.clone()].iter().enumerate().map(|(level, &own)| value(level, own));
            features[*feature].transform = Transform::Table(values.collect());
        }
        features
    }

    /// Turns the places of levels into their coordinates.
    pub fn look_up(&self, inputs: &mut [Batch]) {
        for Table { feature, entries, .. } in &self.tables {
            let values = &self.values[entries.clone()];
            inputs[*feature].0.iter_mut().for_each(|cell| *cell = values[*cell as usize]);
        }
    }

    /// Adds the gradients by the coordinates of a batch to those by the entries, and clears the former.
    pub fn gather(&self, levels: &[Batch], by_input: &mut [Batch], gradient: &mut [f32]) {
        for Table { feature, entries, .. } in &self.tables {
            let (own, by_row) =
                (&mut gradient[entries.clone()], std::mem::replace(&mut by_input[*feature], Batch::ZERO));
            levels[*feature].0.iter().zip(by_row.0).for_each(|(&level, slope)| own[level as usize] += slope);
        }
    }

    pub fn table(&self, feature: usize) -> Option<&Table> {
        self.tables.iter().find(|table| table.feature == feature)
    }

    /// The levels of a table that have values of their own, with those.
    pub fn own_values(&self, table: &Table) -> impl Iterator<Item = (usize, f32)> {
        self.values[table.entries.clone()].iter().copied().enumerate().filter(|(_, value)| *value != 0.0)
    }
}
