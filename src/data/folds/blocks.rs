//! Splits that keep related rows together.
//!
//! Rows are ordered by their contents before they are shuffled, so a split does not depend on the order of
//! the file's rows or columns, or on their units.

use std::cmp::Ordering;

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::clusters::close_pairs;
use crate::data::{Inputs, Samples};
use crate::error::{Result, ensure};
use crate::numeric::{generator, stats};
use crate::table::{Content, Field};

/// The sets of rows that stay together, in random order.
pub struct Blocks {
    pub blocks: Vec<Vec<usize>>,
    /// The number of settings, if so few are repeated so often that none is held out whole.
    few_settings: Option<usize>,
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

/// Disjoint sets of rows: for each row, one that is nearer to the row that stands for its set.
struct Sets(Vec<usize>);

impl Sets {
    fn of_single_rows(rows: usize) -> Self {
        Self((0..rows).collect())
    }

    fn leader(&mut self, mut row: usize) -> usize {
        while self.0[row] != row {
            self.0[row] = self.0[self.0[row]];
            row = self.0[row];
        }
        row
    }

    fn join(&mut self, rows: &[usize]) {
        for pair in rows.windows(2) {
            let (one, other) = (self.leader(pair[0]), self.leader(pair[1]));
            self.0[other] = one;
        }
    }

    /// The sets, and the rows in each, as they come in `order`.
    fn listed(mut self, order: &[usize]) -> Vec<Vec<usize>> {
        let (mut sets, mut place_of) = (Vec::<Vec<usize>>::new(), vec![None; order.len()]);
        for &row in order {
            let place = *place_of[self.leader(row)].get_or_insert(sets.len());
            sets.resize(sets.len().max(place + 1), Vec::new());
            sets[place].push(row);
        }
        sets
    }
}

/// Whether each setting holds all the rows of a class, or of a category's level. Without it, no model could know them.
fn are_irreplaceable(settings: &[Vec<usize>], fields: &[&Field]) -> Vec<bool> {
    let mut are_irreplaceable = vec![false; settings.len()];
    for field in fields {
        let Content::Categories { levels, codes } = &field.content else { continue };
        let mut homes = vec![None; levels.len()];
        for (setting, row) in
            settings.iter().enumerate().flat_map(|(place, rows)| rows.iter().map(move |&row| (place, row)))
        {
            let (first, is_only) = homes[codes[row]].get_or_insert((setting, true));
            *is_only &= *first == setting;
        }
        homes.into_iter().flatten().for_each(|(setting, is_only)| are_irreplaceable[setting] |= is_only);
    }
    are_irreplaceable
}

impl Samples {
    /// Splits the rows into about `share` for training and the rest for testing.
    ///
    /// Rows of one group stay together. So do rows with equal or nearly equal inputs, unless the table has more
    /// repeats of a setting than settings, or they are all the rows of a class or of a category.
    pub fn split(&self, share: f64, seed: u64) -> Result<(Samples, Samples)> {
        ensure!(0.0 < share && share < 1.0, "the share for training must lie between 0 and 1, not {share}");
        let parts = self.blocks(&Inputs::of(self)?, seed)?.deal(&[share, 1.0 - share]);
        Ok((self.select(&parts[0]), self.select(&parts[1])))
    }

    /// The positions of the rows in each of at most `count` folds, by the rules of [`split`](Self::split).
    pub fn folds(&self, count: usize, seed: u64) -> Result<Vec<Vec<usize>>> {
        ensure!(count >= 2, "there must be at least two folds, not {count}");
        let blocks = self.blocks(&Inputs::of(self)?, seed)?;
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

    pub(crate) fn blocks(&self, typed: &Inputs, seed: u64) -> Result<Blocks> {
        let (rows, targets) = (self.rows(), self.targets.iter().collect::<Vec<_>>());
        let inputs: Vec<&Field> = typed.order.iter().map(|&place| &self.inputs[place]).collect();
        let mut order: Vec<usize> = (0..rows).collect();
        let by_weight =
            |a: usize, b: usize| self.weights.as_ref().map_or(Ordering::Equal, |all| all[a].total_cmp(&all[b]));
        order.par_sort_by(|&a, &b| {
            compare(&inputs, a, b).then_with(|| compare(&targets, a, b)).then_with(|| by_weight(a, b))
        });
        let (mut settings, mut firsts) = (Sets::of_single_rows(rows), Vec::new());
        for equal in order.chunk_by(|&a, &b| compare(&inputs, a, b).is_eq()) {
            settings.join(equal);
            firsts.push(equal[0]);
        }
        close_pairs(typed, &firsts).into_iter().for_each(|(one, other)| settings.join(&[one, other]));
        let settings = settings.listed(&order);

        // With more repeats than settings, a new row is expected at a known one, and the others tell little of any.
        let are_few = settings.len() * settings.len() <= rows;
        let (mut blocks, are_irreplaceable) =
            (Sets::of_single_rows(rows), are_irreplaceable(&settings, &[&inputs[..], &targets].concat()));
        let whole =
            settings.iter().zip(are_irreplaceable).filter(|(_, is_irreplaceable)| !is_irreplaceable && !are_few);
        whole.for_each(|(rows, _)| blocks.join(rows));
        if let Some(Content::Categories { levels, codes }) = &self.groups {
            let mut first_of = vec![None; levels.len()];
            (0..rows).for_each(|row| blocks.join(&[*first_of[codes[row]].get_or_insert(row), row]));
        }
        let mut blocks = blocks.listed(&order);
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
        if are_few && self.groups.is_none() {
            blocks.sort_by(|a, b| compare(&inputs, a[0], b[0]));
        } else if self.classes().is_some() {
            blocks.sort_by(|a, b| compare(&targets, a[0], b[0]));
        }
        Ok(Blocks { blocks, few_settings: are_few.then_some(settings.len()) })
    }
}

impl Blocks {
    pub fn note(&self) -> Option<String> {
        self.few_settings.map(|settings| {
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
