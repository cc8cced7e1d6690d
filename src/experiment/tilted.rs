//! Importance sampling for an output over many decades, whose variance lies in corners that even draws hardly visit.

use super::factors::{Factors, Measure, sobol_quantile};
use crate::model::Link;
use crate::numeric::{Matrix, dot, stats, sum};

/// Even draws are enough up to this kurtosis.
const KURTOSIS: f64 = 20.0;

/// The parts of a factor's range, and the share of the draws that stays even, so that no weight is huge.
const BINS: usize = 32;
const EVEN: f64 = 0.05;

/// Two sets of rows, in which each factor is drawn in proportion to the output's geometric mean along it.
pub(super) struct Tilted<'a> {
    factors: &'a Factors<'a>,
    pub output: usize,
    rows: [Matrix; 2],
    /// For each row and factor of the first set: the even density over the one that it was drawn by.
    weights: Matrix,
    /// The outputs of the second set, times their rows' whole weights.
    weighted: Vec<f64>,
}

impl<'a> Tilted<'a> {
    /// From the output's `values` at the even draws of part 0. `None` if those are enough.
    pub fn of(factors: &'a Factors<'a>, output: usize, values: &[f64]) -> Option<Self> {
        let (count, mean) = (values.len(), stats::mean(values));
        let squares: Vec<f64> = values.iter().map(|value| (value / mean - 1.0).powi(2)).collect();
        let is_heavy = dot(&squares, &squares) * count as f64 > KURTOSIS * sum(&squares).powi(2);
        if !is_heavy || factors.model.links.get(output) != Some(&Link::Logarithm) {
            return None;
        }
        let shares = |factor: usize| {
            // The sequence puts equally many rows in each bin.
            let mut logs = [0.0; BINS];
            for (row, value) in values.iter().enumerate() {
                let bin = (sobol_quantile(row, factor, 0) * BINS as f64) as usize;
                logs[bin.min(BINS - 1)] += (value / mean).max(1e-300).ln() * BINS as f64 / count as f64;
            }
            let total: f64 = logs.iter().map(|log| log.exp()).sum();
            logs.map(|log| (1.0 - EVEN) * log.exp() / total + EVEN / BINS as f64)
        };
        let shares: Vec<[f64; BINS]> = (0..factors.each.len()).map(shares).collect();
        let drawn = |row: usize, factor: usize, part: usize| {
            let (mut left, mut bin, shares) = (sobol_quantile(row, factor, part), 0, &shares[factor]);
            while bin + 1 < BINS && left >= shares[bin] {
                (left, bin) = (left - shares[bin], bin + 1);
            }
            ((bin as f64 + (left / shares[bin]).min(1.0)) / BINS as f64, (shares[bin] * BINS as f64).recip())
        };
        let rows = [0, 1].map(|part| factors.rows(count, Measure::Even, |row, factor| drawn(row, factor, part).0));
        let [weights, others] =
            [0, 1].map(|part| Matrix::from_fn(count, shares.len(), |row, factor| drawn(row, factor, part).1));
        let outputs = factors.outputs(&rows[1]);
        let weighted = (0..count).map(|row| outputs[(row, output)] * others.row(row).iter().product::<f64>()).collect();
        Some(Self { factors, output, rows, weights, weighted })
    }

    /// The variance of the output's mean, given the factors that pass a test.
    pub fn explained(&self, is_given: impl Fn(usize) -> bool) -> f64 {
        let (given, free): (Vec<usize>, Vec<usize>) = (0..self.weights.columns()).partition(|&factor| is_given(factor));
        let crossed = self.factors.outputs(&self.factors.crossed(&self.rows[0], &self.rows[1], &given));
        let crossed =
            free.iter().fold(crossed, |crossed, &factor| crossed.with_rows_scaled(self.weights.column(factor)));
        dot(crossed.column(self.output), &self.weighted) / self.weighted.len() as f64
            - stats::mean(&self.weighted).powi(2)
    }
}
