//! Splits that keep related rows together.
//!
//! Rows are ordered by their contents before they are shuffled, so a split does not depend on the order of
//! the file's rows or columns, or on their units.

use std::cmp::Ordering;

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::Samples;
use super::twins::twins;
use crate::error::{Result, ensure};
use crate::numeric::{generator, stats};
use crate::table::{Content, Field};

/// The sets of rows that stay together, in random order.
pub struct Blocks {
    pub blocks: Vec<Vec<usize>>,
    /// The number of settings, if the table is a few of them repeated and their rows are kept apart.
    repeated_settings: Option<usize>,
}

fn compare(fields: &[&Field], a: usize, b: usize) -> Ordering {
    let differences = fields.iter().map(|field| field.content.rank(a).total_cmp(&field.content.rank(b)));
    differences.into_iter().find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// For each row, how many have a lower value.
fn ranks(content: &Content) -> Vec<u128> {
    let mut sorted: Vec<(f64, usize)> = (0..content.rows()).map(|row| (content.rank(row), row)).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut lower) = (vec![0; sorted.len()], 0);
    for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
        equal.iter().for_each(|&(_, row)| ranks[row] = lower);
        lower += equal.len() as u128;
    }
    ranks
}

/// The row that stands for all that are joined to `row`.
fn leader(leaders: &mut [usize], mut row: usize) -> usize {
    while leaders[row] != row {
        leaders[row] = leaders[leaders[row]];
        row = leaders[row];
    }
    row
}

impl Samples {
    /// Splits the rows into about `share` for training and the rest for testing.
    ///
    /// Rows of one group stay together. So do rows with equal or nearly equal inputs, unless the table is a few settings that
    /// are each repeated many times.
    pub fn split(&self, share: f64, seed: u64) -> Result<(Samples, Samples)> {
        ensure!(0.0 < share && share < 1.0, "the share for training must lie between 0 and 1, not {share}");
        let parts = self.blocks(seed)?.deal(&[share, 1.0 - share]);
        Ok((self.select(&parts[0]), self.select(&parts[1])))
    }

    /// The positions of the rows in each of at most `count` folds, by the rules of [`split`](Self::split).
    pub fn folds(&self, count: usize, seed: u64) -> Result<Vec<Vec<usize>>> {
        ensure!(count >= 2, "there must be at least two folds, not {count}");
        let blocks = self.blocks(seed)?;
        Ok(blocks.deal(&vec![1.0; count.min(blocks.blocks.len())]))
    }

    /// The places of the inputs, in an order that only their ranks and those of the targets set.
    pub(crate) fn canonical_order(&self) -> Vec<usize> {
        let target = ranks(&self.targets[0].content);
        let key = |place: usize| {
            let own = ranks(&self.inputs[place].content);
            let sum = |other: &[u128]| own.iter().zip(other).map(|(own, other)| own * other).sum::<u128>();
            (sum(&target), sum(&own), &self.inputs[place].name, place)
        };
        let mut keys: Vec<_> = (0..self.inputs.len()).into_par_iter().map(key).collect();
        keys.sort();
        keys.into_iter().map(|(.., place)| place).collect()
    }

    pub(crate) fn blocks(&self, seed: u64) -> Result<Blocks> {
        let (rows, targets) = (self.rows(), self.targets.iter().collect::<Vec<_>>());
        let inputs: Vec<&Field> = self.canonical_order().into_iter().map(|place| &self.inputs[place]).collect();
        let mut order: Vec<usize> = (0..rows).collect();
        let by_weight =
            |a: usize, b: usize| self.weights.as_ref().map_or(Ordering::Equal, |all| all[a].total_cmp(&all[b]));
        order.par_sort_by(|&a, &b| {
            compare(&inputs, a, b).then_with(|| compare(&targets, a, b)).then_with(|| by_weight(a, b))
        });
        let settings: Vec<&[usize]> = order.chunk_by(|&a, &b| compare(&inputs, a, b).is_eq()).collect();
        let repeats = stats::median(&settings.iter().map(|rows| rows.len() as f64).collect::<Vec<_>>());
        // A copy of a row is no repeat of its run.
        let is_rerun = |rows: &&&[usize]| compare(&targets, rows[0], rows[rows.len() - 1]).is_ne();
        let are_rerun = || 2 * settings.iter().filter(is_rerun).count() > settings.len();
        let few_repeated = match settings.len() {
            // Without one of so few, the others tell too little.
            ..=6 if repeats >= 2.0 && are_rerun() => true,
            ..=12 => repeats >= 3.0,
            13..=30 => repeats >= 10.0,
            _ => false,
        };

        let mut leaders: Vec<usize> = (0..rows).collect();
        let mut join = |a: usize, b: usize| {
            let (a, b) = (leader(&mut leaders, a), leader(&mut leaders, b));
            leaders[b] = a;
        };
        if !few_repeated {
            settings.iter().for_each(|rows| rows[1..].iter().for_each(|&row| join(rows[0], row)));
            let firsts: Vec<usize> = settings.iter().map(|rows| rows[0]).collect();
            twins(&inputs, &firsts).into_iter().for_each(|(a, b)| join(a, b));
        }
        if let Some(Content::Categories { levels, codes }) = &self.groups {
            let mut first_of = vec![None; levels.len()];
            (0..rows).for_each(|row| join(*first_of[codes[row]].get_or_insert(row), row));
        }
        let (mut blocks, mut block_of): (Vec<Vec<usize>>, _) = (Vec::new(), vec![usize::MAX; rows]);
        for &row in &order {
            let block = &mut block_of[leader(&mut leaders, row)];
            if *block == usize::MAX {
                *block = blocks.len();
                blocks.push(Vec::new());
            }
            blocks[*block].push(row);
        }
        ensure!(
            blocks.len() >= 2,
            "no row can be held out to measure the error: {}",
            if self.groups.is_some() {
                "equal groups and equal inputs join all rows into one; choose another --group"
            } else {
                "at least two different rows are needed"
            }
        );
        blocks.shuffle(&mut generator(seed, 6));
        // Dealing like rows one after another spreads each class, or each setting, evenly.
        if few_repeated && self.groups.is_none() {
            blocks.sort_by(|a, b| compare(&inputs, a[0], b[0]));
        } else if self.classes().is_some() {
            blocks.sort_by(|a, b| compare(&targets, a[0], b[0]));
        }
        Ok(Blocks { blocks, repeated_settings: few_repeated.then_some(settings.len()) })
    }
}

impl Blocks {
    pub fn note(&self) -> Option<String> {
        self.repeated_settings.map(|settings| {
            format!(
                "The table is {settings} settings, each repeated. The repeats are spread over the folds, so the error holds \
                 for those settings only."
            )
        })
    }

    /// Gives each block to the part that is furthest below its share.
    pub fn deal(&self, shares: &[f64]) -> Vec<Vec<usize>> {
        let mut parts = vec![Vec::new(); shares.len()];
        for block in &self.blocks {
            let neediest =
                stats::least(parts.iter().zip(shares).map(|(part, share): (&Vec<usize>, _)| part.len() as f64 / share));
            parts[neediest.unwrap_or(0)].extend(block);
        }
        parts
    }
}
