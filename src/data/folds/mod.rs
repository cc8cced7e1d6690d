//! Which rows a cross-validation trains on and holds out.
//!
//! Folds answer one question: which rows could be new? Groups and time are the user's to say. Where settings repeat, a
//! new row may be at a new setting or at a known one, so each split holds out rows of both kinds.

mod blocks;
mod clusters;

use std::collections::HashMap;

use rand::seq::SliceRandom;

use super::constants::folds::{LEAVE_ONE_OUT, MOST_HELD_OUT, ONE_FOLD_ABOVE, TEN_FOLDS};
use super::{Inputs, Samples};
use crate::error::{Result, ensure};
use crate::numeric::generator;
use crate::table::{Content, Field};

/// How a held-out row stands to the training rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Novelty {
    /// Neither its setting nor its group is among them. These rows give the reported error.
    New,
    /// Its setting is among them.
    Repeat,
    /// It is later than all of them, by a date that the user has not asked to choose by.
    Later,
}

/// Rows in an order that the file's own cannot change.
#[derive(Clone, Debug)]
pub struct Split {
    pub train: Vec<usize>,
    pub held_out: Vec<usize>,
    /// For each held-out row.
    pub novelties: Vec<Novelty>,
}

#[derive(Clone, Debug)]
pub struct Folds {
    /// The first `judged` measure the error that chooses. Any other one holds out the latest rows by `date`.
    pub splits: Vec<Split>,
    pub judged: usize,
    pub date: Option<String>,
    /// Whether the judged ones hold out later rows.
    pub by_time: bool,
    /// All rows, in random order.
    pub all: Vec<usize>,
    /// For each row, its block of related rows.
    pub blocks: Vec<usize>,
    /// The share of the rows that repeat the setting of an earlier one.
    pub repeat_share: f64,
    pub note: Option<String>,
}

/// For each row, the place of its set.
fn labels(sets: &[Vec<usize>], rows: usize) -> Vec<usize> {
    let mut labels = vec![0; rows];
    sets.iter().enumerate().for_each(|(label, rows)| rows.iter().for_each(|&row| labels[row] = label));
    labels
}

/// The blocks that are one setting run several times. Copies of one run, which alone have its number, are no repeats.
fn reruns<'a>(samples: &Samples, blocks: &'a [Vec<usize>]) -> Vec<&'a [usize]> {
    let (target, mut counts) = (&samples.targets[0].content, HashMap::<u32, usize>::new());
    // In single precision, through which a copy may have passed.
    let value = |row: usize| (target.rank(row) as f32).to_bits();
    (0..samples.rows()).for_each(|row| *counts.entry(value(row)).or_default() += 1);
    let are_copies =
        |rows: &[usize]| counts[&value(rows[0])] == rows.len() && rows.iter().all(|&row| value(row) == value(rows[0]));
    let are_settings = samples.groups.is_none() && samples.time.is_none();
    blocks.iter().map(Vec::as_slice).filter(|rows| are_settings && rows.len() > 1 && !are_copies(rows)).collect()
}

impl Folds {
    pub fn of(samples: &Samples, inputs: &Inputs, seed: u64) -> Result<Self> {
        let (blocks, rows) = (samples.blocks(inputs, seed)?, samples.rows());
        let count = match blocks.blocks.len() {
            count if count <= LEAVE_ONE_OUT && rows <= TEN_FOLDS => count,
            count => count.min(if rows <= TEN_FOLDS { 10 } else { 5 }),
        };
        let is_one_fold = rows > ONE_FOLD_ABOVE && blocks.blocks.len() > ONE_FOLD_ABOVE / 4;
        let dealt = blocks.deal(&vec![1.0; count]);
        let (parts, mut all) = (labels(&dealt, rows), dealt.concat());
        all.shuffle(&mut generator(seed, 10));

        let (reruns, mut is_repeat) = (reruns(samples, &blocks.blocks), vec![false; rows]);
        let mut random = generator(seed, 18);
        for rows in &reruns {
            rows.choose_multiple(&mut random, rows.len() / 2).for_each(|&row| is_repeat[row] = true);
        }
        // A part's settings are held out whole in one split, and half of their rows in the split before it.
        let at_random = |part: usize| {
            let novelty = |row: usize| match parts[row] {
                own if own == part => Some(Novelty::New),
                own => (own == (part + 1) % count && count > 2 && is_repeat[row]).then_some(Novelty::Repeat),
            };
            Split::of(&all, |row| novelty(row).is_none(), novelty)
        };
        let turns = 0..if is_one_fold { 1 } else { count };
        let mut splits: Vec<Split> = match &samples.time {
            None => turns.map(at_random).collect(),
            Some(time) if samples.groups.is_none() => {
                let cuts: &[f64] = if is_one_fold { &[0.8, 1.0] } else { &[0.6, 0.7, 0.8, 0.9, 1.0] };
                let split = |cuts: &[f64]| Split::by_time(&all, time, cuts[0]..cuts[1], Novelty::New, |_| None);
                cuts.windows(2).filter_map(split).collect()
            }
            Some(time) => {
                // A held-out row must be both later than the training rows and of another group.
                let is_out = |row: usize, turn: usize| parts[row] == turn || is_one_fold && parts[row] == 1;
                let split = |turn| Split::by_time(&all, time, 0.7..1.0, Novelty::New, |row| Some(is_out(row, turn)));
                turns.filter_map(split).collect()
            }
        };
        let (judged, time) = (splits.len(), samples.time.as_ref().map(|time| time.name.clone()));
        ensure!(judged > 0, "{:?} has too few different values to hold out later rows", time.unwrap_or_default());

        let dates = inputs.order.iter().map(|&place| &samples.inputs[place]);
        let mut dates = dates.filter(|input| time.is_none() && matches!(input.content, Content::Dates(..)));
        let later =
            |date: &Field| Some((Split::by_time(&all, date, 0.8..1.0, Novelty::Later, |_| None)?, date.name.clone()));
        let (later, date) = dates.find_map(later).unzip();
        splits.extend(later);
        Ok(Self {
            splits,
            judged,
            by_time: time.is_some(),
            date: date.or(time),
            all,
            blocks: labels(&blocks.blocks, rows),
            repeat_share: reruns.iter().map(|rows| rows.len() - 1).sum::<usize>() as f64 / rows as f64,
            note: blocks.note(),
        })
    }

    /// Whether there are so few rows that each setting is held out alone.
    pub fn leaves_one_out(&self) -> bool {
        !self.by_time && self.judged == 1 + self.blocks.iter().copied().max().unwrap_or(0)
    }

    /// The held-out rows of one split after the other.
    pub fn held_out(&self) -> Vec<usize> {
        self.splits.iter().flat_map(|split| &split.held_out).copied().collect()
    }

    /// For each of the [`held_out`](Self::held_out) rows.
    pub fn novelties(&self) -> Vec<Novelty> {
        self.splits.iter().flat_map(|split| &split.novelties).copied().collect()
    }

    /// The places of one kind among the [`held_out`](Self::held_out) rows.
    pub fn places(&self, novelty: Novelty) -> Vec<usize> {
        self.novelties().into_iter().enumerate().filter(|(_, own)| *own == novelty).map(|(place, _)| place).collect()
    }

    /// The same folds, for samples that were taken from those at `rows`, which rise.
    pub fn among(mut self, rows: &[usize]) -> Self {
        let lists = self.splits.iter_mut().flat_map(|split| [&mut split.train, &mut split.held_out]);
        lists.chain([&mut self.all]).flatten().for_each(|row| *row = rows[*row]);
        let mut blocks = vec![0; rows.last().map_or(0, |last| last + 1)];
        rows.iter().zip(&self.blocks).for_each(|(&row, &block)| blocks[row] = block);
        Self { blocks, ..self }
    }
}

impl Split {
    fn of(all: &[usize], trains: impl Fn(usize) -> bool, novelty: impl Fn(usize) -> Option<Novelty>) -> Self {
        let held_out = all.iter().filter_map(|&row| Some((row, novelty(row)?)));
        let (held_out, novelties) = held_out.take(MOST_HELD_OUT).unzip();
        Self { train: all.iter().copied().filter(|&row| trains(row)).collect(), held_out, novelties }
    }

    /// Holds out the rows between two quantiles of the time, and trains on those before. `is_out` may say that a row
    /// can only be held out, or only be trained on.
    fn by_time(
        all: &[usize],
        time: &Field,
        shares: std::ops::Range<f64>,
        novelty: Novelty,
        is_out: impl Fn(usize) -> Option<bool>,
    ) -> Option<Self> {
        let times = time.content.numbers()?;
        let sorted = super::known_sorted(times);
        let at = |share: f64| sorted.get((share * sorted.len() as f64) as usize).copied().unwrap_or(f64::INFINITY);
        let stretch = at(shares.start)..at(shares.end);
        let split = Self::of(
            all,
            |row| times[row] < stretch.start && is_out(row) != Some(true),
            |row| (stretch.contains(&times[row]) && is_out(row) != Some(false)).then_some(novelty),
        );
        (split.train.len() > 1 && !split.held_out.is_empty()).then_some(split)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Table;

    fn folds(x: &[f64]) -> Folds {
        let y: Vec<f64> = (0..x.len()).map(|row| (row as f64).sin()).collect();
        let samples = Samples::from_table(&Table::of_numbers(&[("x", x), ("y", &y)]).unwrap(), "y").unwrap();
        Folds::of(&samples, &Inputs::of(&samples).unwrap(), 0).unwrap()
    }

    /// Each row must be new once, and each repeat must have its setting among the training rows.
    fn assert_holds_out_settings(x: &[f64], setting: impl Fn(usize) -> usize, repeats: usize) {
        let folds = folds(x);
        for Split { train, held_out, novelties } in &folds.splits {
            for (&row, &novelty) in held_out.iter().zip(novelties) {
                let is_known = train.iter().any(|&other| setting(other) == setting(row));
                assert!(!train.contains(&row) && is_known == (novelty == Novelty::Repeat));
            }
        }
        assert_eq!([Novelty::New, Novelty::Repeat].map(|kind| folds.places(kind).len()), [x.len(), repeats]);
    }

    #[test]
    fn repeats_are_held_out_both_as_new_settings_and_as_known_ones() {
        for jitter in [0.0, 0.01] {
            let x: Vec<f64> = (0..120).map(|row| (row % 30) as f64 + jitter * f64::from(row).cos()).collect();
            assert_holds_out_settings(&x, |row| row % 30, 60);
            assert_eq!(folds(&x).repeat_share, 0.75);
        }
    }

    #[test]
    fn values_over_many_decades_are_settings_of_their_own() {
        let x: Vec<f64> = (0..40).map(|row| 10f64.powf(f64::from(row) / 4.0 - 10.0)).collect();
        assert_holds_out_settings(&x, |row| row, 0);
    }

    #[test]
    fn the_repeats_of_few_settings_are_spread_over_the_folds() {
        let folds = folds(&(0..200).map(|row| f64::from(row % 4)).collect::<Vec<_>>());
        let count = |rows: &[usize], setting: usize| rows.iter().filter(|&row| row % 4 == setting).count();
        assert!(folds.splits.iter().all(|split| (0..4).all(|setting| count(&split.held_out, setting) == 10)));
    }
}
