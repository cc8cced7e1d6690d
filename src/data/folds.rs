//! Which rows a cross-validation trains on and holds out.

use rand::seq::SliceRandom;

use super::Samples;
use crate::error::{Result, ensure};
use crate::numeric::{generator, stats};
use crate::table::{Content, Field};

/// Up to this many blocks of rows, each is held out alone. Up to the next number there are ten folds, and then five.
const LEAVE_ONE_OUT: usize = 24;
const TEN_FOLDS: usize = 100;

/// Above this many rows one fold is steady enough, and five would cost too much.
const ONE_FOLD_ABOVE: usize = 2000;

/// More held-out rows than this would tell nothing more.
const MOST_HELD_OUT: usize = 20_000;

/// Rows in an order that the file's own cannot change.
#[derive(Clone, Debug)]
pub struct Split {
    pub train: Vec<usize>,
    pub held_out: Vec<usize>,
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
    /// For each row: its block of related rows, and the part that this block was dealt to.
    pub blocks: Vec<usize>,
    pub parts: Vec<usize>,
    pub note: Option<String>,
}

impl Folds {
    pub fn of(samples: &Samples, seed: u64) -> Result<Self> {
        let (blocks, mut random) = (samples.blocks(seed)?, generator(seed, 10));
        let count = match blocks.blocks.len() {
            count if count <= LEAVE_ONE_OUT && samples.rows() <= TEN_FOLDS => count,
            count => count.min(if samples.rows() <= TEN_FOLDS { 10 } else { 5 }),
        };
        let one_fold = samples.rows() > ONE_FOLD_ABOVE && blocks.blocks.len() > ONE_FOLD_ABOVE / 4;
        let labels = |sets: &[Vec<usize>]| {
            let mut labels = vec![0; samples.rows()];
            sets.iter().enumerate().for_each(|(label, rows)| rows.iter().for_each(|&row| labels[row] = label));
            labels
        };
        let dealt = blocks.deal(&vec![1.0; count]);
        let parts = labels(&dealt);
        let mut all = dealt.concat();
        all.shuffle(&mut random);
        let split = |part: usize| Split::of(&all, |row| parts[row] != part, |row| parts[row] == part);
        let kept = if count == blocks.blocks.len() && samples.groups.is_none() { centres(&dealt) } else { Vec::new() };
        let held_out = (0..if one_fold { 1 } else { count }).filter(|part| !kept.contains(part));
        let mut splits: Vec<Split> = held_out.map(split).collect();
        if let Some(time) = &samples.time {
            let cuts: &[f64] = if one_fold { &[0.8, 1.0] } else { &[0.6, 0.7, 0.8, 0.9, 1.0] };
            splits = cuts.windows(2).filter_map(|cuts| Split::by_time(&all, time, cuts[0], cuts[1])).collect();
            if samples.groups.is_some() {
                // A held-out row must be both later than the training rows and of another group.
                let turns = if one_fold { 1 } else { count };
                let is_out = |row: usize, turn: usize| parts[row] == turn || one_fold && parts[row] == 1;
                let of_turn = |turn: usize| {
                    let mut split = Split::by_time(&all, time, 0.7, 1.0)?;
                    split.train.retain(|&row| !is_out(row, turn));
                    split.held_out.retain(|&row| is_out(row, turn));
                    split.usable()
                };
                splits = (0..turns).filter_map(of_turn).collect();
            }
            ensure!(!splits.is_empty(), "{:?} has too few different values to hold out later rows", time.name);
        }
        let judged = splits.len();
        let dates = samples.canonical_order().into_iter().map(|place| &samples.inputs[place]);
        let later = dates
            .filter(|input| samples.time.is_none() && matches!(input.content, Content::Dates(..)))
            .find_map(|date| Some((Split::by_time(&all, date, 0.8, 1.0)?, date.name.clone())));
        let (later, date) = later.unzip();
        splits.extend(later);
        let date = date.or(samples.time.as_ref().map(|time| time.name.clone()));
        Ok(Self {
            splits,
            judged,
            date,
            by_time: samples.time.is_some(),
            all,
            blocks: labels(&blocks.blocks),
            parts,
            note: blocks.note(),
        })
    }

    /// Whether there are so few rows that each setting is held out alone.
    pub fn leaves_one_out(&self) -> bool {
        let is_one_block =
            |split: &Split| split.held_out.iter().all(|&row| self.blocks[row] == self.blocks[split.held_out[0]]);
        !self.by_time && self.all.len() <= TEN_FOLDS && self.splits[..self.judged].iter().all(is_one_block)
    }

    /// The held-out rows of the judged splits, one split after the other.
    pub fn held_out(&self) -> Vec<usize> {
        self.splits[..self.judged].iter().flat_map(|split| &split.held_out).copied().collect()
    }

    /// The same folds, for samples that were taken from those at `rows`, which rise.
    pub fn among(self, rows: &[usize]) -> Self {
        let moved = |own: &[usize]| own.iter().map(|&row| rows[row]).collect();
        let split = |split: &Split| Split { train: moved(&split.train), held_out: moved(&split.held_out) };
        let spread = |labels: &[usize]| {
            let mut all = vec![0; rows.last().map_or(0, |last| last + 1)];
            rows.iter().zip(labels).for_each(|(&row, &label)| all[row] = label);
            all
        };
        let (blocks, parts) = (spread(&self.blocks), spread(&self.parts));
        Self { splits: self.splits.iter().map(split).collect(), all: moved(&self.all), blocks, parts, ..self }
    }
}

/// The few settings that are repeated far more than the others, as the centre of a designed experiment is. Without it
/// such a design cannot tell its terms apart, so it is never held out.
fn centres(settings: &[Vec<usize>]) -> Vec<usize> {
    let usual = stats::median(&settings.iter().map(|rows| rows.len() as f64).collect::<Vec<_>>());
    let centres: Vec<usize> =
        (0..settings.len()).filter(|&place| settings[place].len() as f64 >= 3.0 * usual).collect();
    if 8 * centres.len() <= settings.len() { centres } else { Vec::new() }
}

impl Split {
    fn of(all: &[usize], trains: impl Fn(usize) -> bool, is_held_out: impl Fn(usize) -> bool) -> Self {
        Self {
            train: all.iter().copied().filter(|&row| trains(row)).collect(),
            held_out: all.iter().copied().filter(|&row| is_held_out(row)).take(MOST_HELD_OUT).collect(),
        }
    }

    /// Trains on the earliest share `from` of the rows, and holds out those that follow up to the share `to`.
    fn by_time(all: &[usize], time: &Field, from: f64, to: f64) -> Option<Self> {
        let times = time.content.numbers()?;
        let mut sorted: Vec<f64> = times.iter().copied().filter(|time| !time.is_nan()).collect();
        sorted.sort_by(f64::total_cmp);
        let at = |share: f64| sorted.get((share * sorted.len() as f64) as usize).copied().unwrap_or(f64::INFINITY);
        Self::of(all, |row| times[row] < at(from), |row| (at(from)..at(to)).contains(&times[row])).usable()
    }

    fn usable(self) -> Option<Self> {
        (self.train.len() > 1 && !self.held_out.is_empty()).then_some(self)
    }
}
