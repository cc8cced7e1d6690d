//! The features that a learner asks for.

use std::collections::BTreeSet;

use super::{Inputs, Pooling};
use crate::data::constants::inputs::FLAGS;
use crate::data::{Category, Feature, Transform};
use crate::error::Result;
use crate::numeric::{Matrix, check_size};

/// The scale of numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scaling {
    /// The user's own.
    Plain,
    /// One that resists long tails and far values.
    Resisting,
    /// The logarithm of those that are positive, on which a power law is straight.
    Logarithmic,
}

/// How a category of more than two levels is seen. One of two levels is always one flag.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Levels {
    /// A flag for each of so many levels in all, the most common first. A category with any other level also gets
    /// its pooled coordinates.
    Flags(usize),
    /// Its pooled coordinates, and beside them so many flags in all.
    Pooled(usize),
    /// Its pooled coordinates, and before them a level's rank among the most common so many, which only names it, and
    /// how common it is.
    Ranks(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub scaling: Scaling,
    pub levels: Levels,
}

impl View {
    pub const FLAGS: Self = Self { scaling: Scaling::Resisting, levels: Levels::Flags(FLAGS) };
    pub const POOLED: Self = Self { scaling: Scaling::Resisting, levels: Levels::Pooled(0) };
}

/// Centred, so that an unseen level lies at the mean.
fn flag(category: &Category, flagged: usize) -> Transform {
    let value = |level: usize| f64::from(level == flagged) - category.shares[flagged];
    Transform::Table((0..category.levels.len()).map(value).chain([0.0]).collect())
}

fn ranks(category: &Category, most: usize) -> Transform {
    let mut common: Vec<usize> = (0..category.levels.len()).collect();
    common.sort_by(|&a, &b| category.shares[b].total_cmp(&category.shares[a]));
    let mut ranks = vec![common.len().min(most) as f64; common.len() + 1];
    common.iter().take(most).enumerate().for_each(|(rank, &level)| ranks[level] = rank as f64);
    Transform::Table(ranks)
}

impl Inputs {
    /// The pairs of an input and a level that get the flags.
    fn flagged(&self, inputs: &[usize], most: usize) -> BTreeSet<(usize, usize)> {
        let mut levels = Vec::new();
        for &input in inputs {
            let category = self.described[input].coding.category().filter(|category| category.levels.len() > 2);
            let shares = category.into_iter().flat_map(|category| category.shares.iter().enumerate());
            levels.extend(shares.map(|(level, share)| (share * (1.0 - share), (input, level))));
        }
        levels.sort_by(|a, b| b.0.total_cmp(&a.0));
        levels.into_iter().take(most).map(|(_, pair)| pair).collect()
    }

    /// The features of some inputs, and their values at training rows. `blocks` are as in [`Pooling::of`].
    pub fn design(
        &self,
        view: View,
        inputs: &[usize],
        pooling: &Pooling,
        rows: &[usize],
        blocks: &[usize],
    ) -> Result<(Vec<Feature>, Matrix)> {
        let flagged = match view.levels {
            Levels::Flags(most) | Levels::Pooled(most) => self.flagged(inputs, most),
            Levels::Ranks(_) => BTreeSet::new(),
        };
        let (mut features, mut pooled) = (Vec::new(), Vec::new());
        for &input in inputs {
            let feature = |transform: Transform| Feature { input, transform };
            let Some(category) = self.described[input].coding.category() else {
                features.extend(self.numeric_features(input, view.scaling).iter().cloned().map(feature));
                continue;
            };
            let (count, flags) = (category.levels.len(), flagged.range((input, 0)..(input + 1, 0)));
            match view.levels {
                _ if count <= 2 => features.push(feature(flag(category, count - 1))),
                Levels::Ranks(most) => {
                    let shares = category.shares.iter().chain(&[0.0]).map(|share| share.sqrt()).collect();
                    features.extend([ranks(category, most), Transform::Table(shares)].map(feature));
                }
                _ => features.extend(flags.clone().map(|&(_, level)| feature(flag(category, level)))),
            }
            if !matches!(view.levels, Levels::Flags(_)) || flags.count() < count {
                for coordinate in pooling.coordinates(input) {
                    pooled.push((features.len(), coordinate));
                    features.push(feature(Transform::Table(coordinate.table.clone())));
                }
            }
        }
        check_size(rows.len(), features.len())?;
        let mut x = self.encode(&features, rows);
        for (column, coordinate) in pooled {
            let cells = self.cells(features[column].input);
            let value = |&row: &usize| coordinate.without(blocks[row], cells[row] as usize);
            x.column_mut(column).iter_mut().zip(rows.iter().map(value)).for_each(|(entry, value)| *entry = value);
        }
        Ok((features, x))
    }
}
