//! The one result from which a comparison's sentences, tables and diagrams are all drawn.

use super::Metric;
use super::statistics::{CorrectedT, Friedman, PairedTest, SignedRank, holm_factors};
use crate::error::Result;
use crate::numeric::stats;

/// The chance of claiming any difference, over all pairs of one ranking, when there is none.
pub const LEVEL: f64 = 0.05;

/// Differences under this share of the constant's score are rounding.
const ROUNDING: f64 = 1e-9;

/// Methods from best to worst, with the test of each pair.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// By mean score on one table, and by mean rank over several.
    pub standings: Vec<Standing>,
    /// Every pair, the better one first.
    pub pairs: Vec<Pair>,
    /// What the scores are. `None` stands for several tables' scores, each divided by the constant's.
    pub metric: Option<Metric>,
    /// The number of folds on one table, or else of tables.
    pub blocks: usize,
    /// Friedman's test, for three or more methods on several tables. Its ranks are in the order of the standings.
    pub friedman: Option<Friedman>,
    /// The share of the best score by which a smaller model may be worse and still count as close.
    pub margin: f64,
}

/// One method's results.
#[derive(Clone, Debug)]
pub struct Standing {
    /// Its name.
    pub method: String,
    /// Its score on each fold, or on each table.
    pub scores: Vec<f64>,
    /// Its mean rank, over several tables.
    pub mean_rank: Option<f64>,
    /// Its mean size, if it tells one. Over tables, it is the geometric mean of one more than that, less one.
    pub units: Option<f64>,
    /// Its mean time for a fold on one core, tuning included, if it tells one. Over tables, the geometric mean.
    pub seconds: Option<f64>,
    /// The folds on which it failed. Each counts with the worst score of any method there.
    pub failures: usize,
}

impl Standing {
    /// The mean of its scores.
    pub fn score(&self) -> f64 {
        stats::mean(&self.scores)
    }
}

/// The test of two methods.
#[derive(Clone, Debug)]
pub struct Pair {
    /// The better one's place among the standings.
    pub better: usize,
    /// The other's.
    pub worse: usize,
    /// The worse one's score minus the better one's.
    pub difference: f64,
    /// Its 95% interval, widened by Holm's factor. It excludes zero exactly when the two [`differ`](Self::differ).
    pub interval: (f64, f64),
    /// The p-value of this pair alone.
    pub p_value: f64,
    /// The p-value after Holm's correction, and no less than Friedman's.
    pub corrected: f64,
}

impl Pair {
    /// Whether the difference is more than chance.
    pub fn differ(&self) -> bool {
        self.corrected < LEVEL
    }
}

impl Ranking {
    /// From scores on the same folds of one table. `scale` is the constant's score.
    pub(super) fn of_folds(
        mut standings: Vec<Standing>,
        metric: Metric,
        folds: usize,
        scale: f64,
        margin: f64,
    ) -> Result<Self> {
        let tied = |standing: &Standing| (standing.score() / scale / ROUNDING).round();
        standings.sort_by(|a, b| tied(a).total_cmp(&tied(b)).then(a.size().total_cmp(&b.size())));
        let test = |differences: &[f64]| CorrectedT::new(differences, 1.0 / (folds - 1) as f64);
        let pairs = test_pairs(&standings, scale, 0.0, test)?;
        Ok(Self { blocks: standings[0].scores.len(), standings, pairs, metric: Some(metric), friedman: None, margin })
    }

    /// From scores on the same tables, each divided by the constant's.
    pub(super) fn of_tables(mut standings: Vec<Standing>, margin: f64) -> Result<Self> {
        let blocks = standings[0].scores.len();
        let friedman = |standings: &[Standing]| {
            let row = |table| standings.iter().map(|standing| rounded(standing.scores[table], 1.0)).collect();
            (standings.len() > 1).then(|| Friedman::new(&(0..blocks).map(row).collect::<Vec<_>>())).transpose()
        };
        let mean_ranks = friedman(&standings)?.map_or(vec![1.0], |test| test.mean_ranks);
        standings.iter_mut().zip(mean_ranks).for_each(|(standing, rank)| standing.mean_rank = Some(rank));
        let order = |standing: &Standing| (standing.mean_rank, rounded(standing.score(), 1.0), standing.size());
        standings.sort_by(|a, b| order(a).partial_cmp(&order(b)).unwrap_or(std::cmp::Ordering::Equal));
        let friedman = friedman(&standings)?.filter(|_| standings.len() > 2);
        let pairs = test_pairs(&standings, 1.0, friedman.as_ref().map_or(0.0, |test| test.p_value), SignedRank::new)?;
        Ok(Self { standings, pairs, metric: None, blocks, friedman, margin })
    }

    /// The test of the methods at two places among the standings.
    pub fn pair(&self, one: usize, other: usize) -> Option<&Pair> {
        self.pairs.iter().find(|pair| (pair.better, pair.worse) == (one.min(other), one.max(other)))
    }

    /// How many tables any difference would need to show, if there are fewer.
    pub fn tables_needed(&self) -> Option<usize> {
        // When one method wins on all n tables, p is 2¹⁻ⁿ.
        let needed = (self.pairs.len() as f64 / LEVEL).log2().floor() as usize + 2;
        (self.metric.is_none() && self.blocks < needed).then_some(needed)
    }

    /// Sets of places, such that two methods share a set exactly when they do not differ.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let alike = |one: usize, other: usize| self.pair(one, other).is_none_or(|pair| !pair.differ());
        let (count, mut groups) = (self.standings.len(), Vec::<Vec<usize>>::new());
        for (one, other) in (0..count).flat_map(|one| (one + 1..count).chain([one]).map(move |other| (one, other))) {
            if alike(one, other) && !groups.iter().any(|group| group.contains(&one) && group.contains(&other)) {
                let mut group = vec![one, other];
                for next in 0..count {
                    if group.iter().all(|&member| alike(member, next)) {
                        group.push(next);
                    }
                }
                group.sort_unstable();
                group.dedup();
                groups.push(group);
            }
        }
        groups
    }

    /// By how much a score may exceed the best and still count as close.
    pub fn allowance(&self) -> f64 {
        self.margin * self.standings[0].score()
    }

    /// The place of the smallest model that never failed, and whose whole interval lies within the margin of the best.
    pub fn smallest_close(&self) -> Option<usize> {
        self.smallest(|(_, high)| high <= self.allowance())
    }

    /// The same among those whose interval, against the best, passes a test.
    pub(super) fn smallest(&self, passes: impl Fn((f64, f64)) -> bool) -> Option<usize> {
        let passing = (0..self.standings.len()).filter(|&place| {
            self.standings[place].failures == 0 && self.pair(0, place).is_none_or(|pair| passes(pair.interval))
        });
        passing.min_by(|&a, &b| self.standings[a].size().total_cmp(&self.standings[b].size()))
    }
}

impl Standing {
    /// A model that tells no size counts as larger than all that do.
    pub(super) fn size(&self) -> f64 {
        self.units.unwrap_or(f64::INFINITY)
    }
}

/// Sums in another order differ in their last bits, which must not break a tie.
fn rounded(value: f64, scale: f64) -> f64 {
    (value / scale / ROUNDING).round() * ROUNDING * scale
}

fn test_pairs<T: PairedTest>(
    standings: &[Standing],
    scale: f64,
    least_p_value: f64,
    test: impl Fn(&[f64]) -> Result<T>,
) -> Result<Vec<Pair>> {
    let count = standings.len();
    let places: Vec<(usize, usize)> =
        (0..count).flat_map(|one| (one + 1..count).map(move |other| (one, other))).collect();
    let test_of = |&(better, worse): &(usize, usize)| {
        let scores = standings[worse].scores.iter().zip(&standings[better].scores);
        test(&scores.map(|(worse, better)| rounded(worse - better, scale)).collect::<Vec<_>>())
    };
    let tests = places.iter().map(test_of).collect::<Result<Vec<T>>>()?;
    let factors = holm_factors(&tests.iter().map(T::p_value).collect::<Vec<_>>());
    let pair = |(((better, worse), test), factor): (((usize, usize), T), f64)| {
        let (p_value, difference, (low, high)) = (test.p_value(), test.estimate(), test.interval(LEVEL / factor));
        let corrected = (factor * p_value).min(1.0).max(least_p_value);
        // Ties and Friedman's test can move the verdict, and the interval must then follow it.
        let interval = match (corrected < LEVEL, difference >= 0.0) {
            (false, _) => (low.min(0.0), high.max(0.0)),
            (true, true) => (low.max(ROUNDING * scale), high.max(ROUNDING * scale)),
            (true, false) => (low.min(-ROUNDING * scale), high.min(-ROUNDING * scale)),
        };
        Pair { better, worse, difference, interval, p_value, corrected }
    };
    Ok(places.into_iter().zip(tests).zip(factors).map(pair).collect())
}
