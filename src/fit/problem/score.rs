//! The one score by which every choice is made, with its paired standard error.
//!
//! It is the logarithm of the held-out error. For classes that error is the root of the mean deviance. For numbers it is
//! the scale s of the likeliest Student's t with ν degrees of freedom: the score is the least, over s, of the mean of
//! `ln s + (ν + 1)/2 · ln(1 + d / νs²) − ½`, where d is a row's deviance. ν grows with the rows, so among many this is
//! the root mean square, and among few no row decides alone, such as one at an end that had to be extrapolated.

use super::Loss;
use crate::data::{Folds, Novelty};
use crate::fit::constants::{EXACT, score};
use crate::numeric::{Matrix, dot, sum};

#[derive(Clone, Debug)]
pub struct Score {
    pub log_error: f64,
    /// The mean deviance of the rows that give the reported error.
    pub deviance: f64,
    /// What each block of related rows adds to the score, beyond its share. A block is one piece of evidence.
    influences: Vec<f64>,
}

impl Score {
    pub fn error(&self) -> f64 {
        self.log_error.exp().max(EXACT)
    }

    /// The standard error of the difference from another score of the same rows.
    pub fn standard_error(&self, other: &Self) -> f64 {
        let squares: f64 =
            self.influences.iter().zip(&other.influences).map(|(own, other)| (own - other).powi(2)).sum();
        (squares * self.influences.len() as f64 / (self.influences.len() as f64 - 1.0).max(1.0)).sqrt()
    }

    /// Whether it is behind another by more than luck.
    pub fn is_clearly_worse(&self, other: &Self) -> bool {
        self.lags_by(other, score::LUCK)
    }

    pub fn lags_by(&self, other: &Self, standard_errors: f64) -> bool {
        let lag = self.error().ln() - other.error().ln();
        !lag.is_finite() || lag > standard_errors * self.standard_error(other)
    }
}

/// The held-out rows of one split after the other, and how much each counts.
#[derive(Clone)]
pub struct Judge {
    pub truth: Matrix,
    /// In the score, and in the reported error. Each kind sums to 1.
    weights: Vec<f64>,
    reported_weights: Vec<f64>,
    /// Each row's block, numbered from 0, and their number.
    blocks: Vec<usize>,
    block_count: usize,
    freedom: f64,
}

fn normalised(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let values: Vec<f64> = values.collect();
    let total = sum(&values).max(f64::MIN_POSITIVE);
    values.into_iter().map(|value| value / total).collect()
}

impl Judge {
    /// `truth` and `weights` are those of all rows. Repeats count as far as the table's own rows are repeats.
    /// How a model misses an `isolated` row is luck, so those count in the reported error alone.
    pub fn of(folds: &Folds, truth: &Matrix, weights: &[f64], isolated: &[usize]) -> Self {
        let (rows, novelties) = (folds.held_out(), folds.novelties());
        let of_kind = |kind: Novelty| {
            normalised(rows.iter().zip(&novelties).map(|(&row, &own)| weights[row] * f64::from(own == kind)))
        };
        let (new, repeats, share) = (of_kind(Novelty::New), of_kind(Novelty::Repeat), folds.repeat_share);
        let counted = |(place, row): (usize, &usize)| {
            f64::from(!isolated.contains(row)) * ((1.0 - share) * new[place] + share * repeats[place])
        };
        let mut numbers = std::collections::HashMap::new();
        let number = |&row: &usize| {
            let next = numbers.len();
            *numbers.entry(folds.blocks[row]).or_insert(next)
        };
        let blocks = rows.iter().map(number).collect();
        Self {
            truth: truth.select_rows(&rows),
            weights: normalised(rows.iter().enumerate().map(counted)),
            reported_weights: new,
            blocks,
            block_count: numbers.len(),
            freedom: (numbers.len() as f64 / score::FREEDOM_BLOCKS).powi(2).max(score::LEAST_FREEDOM),
        }
    }

    /// The same judge of the root mean square, however few the rows.
    pub fn of_squares(&self) -> Self {
        Self { freedom: 1e9, ..self.clone() }
    }

    /// The number of rows that count.
    pub fn rows(&self) -> f64 {
        self.weights.iter().filter(|&&weight| weight > 0.0).count() as f64
    }

    /// Each row's weight in the score, with a mean of 1 over those that count.
    pub fn row_weights(&self) -> Vec<f64> {
        let rows = self.rows();
        self.weights.iter().map(|weight| weight * rows).collect()
    }

    /// For each row, its term of the score, and the score's derivative by its deviance.
    fn terms(&self, loss: &Loss, deviances: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let (mean, rows) = (dot(deviances, &self.weights), deviances.iter().zip(&self.weights));
        if loss.has_classes() {
            let square = mean + score::CLASS_FLOOR;
            return rows
                .map(|(own, weight)| (0.5 * (square.ln() + (own - mean) / square), 0.5 * weight / square))
                .unzip();
        }
        // Rows that are met exactly, as on a bound, would otherwise draw the scale to zero.
        let (freedom, floor) = (self.freedom, score::LEAST_SHARE * mean + 0.01 * EXACT * EXACT);
        let pull = |own: f64, square: f64| (freedom + 1.0) / (freedom * square + own + floor);
        let mut square = mean + floor;
        for _ in 0..100 {
            let factor: f64 = rows.clone().map(|(own, weight)| weight * (own + floor) * pull(*own, square)).sum();
            square *= factor;
            if (factor - 1.0).abs() < 1e-7 || !factor.is_finite() {
                break;
            }
        }
        let through_floor =
            score::LEAST_SHARE * rows.clone().map(|(own, weight)| weight * pull(*own, square)).sum::<f64>();
        let term = |own: f64| square.ln() + (freedom + 1.0) * ((own + floor) / (freedom * square)).ln_1p() - 1.0;
        rows.map(|(&own, weight)| (0.5 * term(own), 0.5 * weight * (pull(own, square) + through_floor))).unzip()
    }

    fn deviances(&self, loss: &Loss, means: &Matrix) -> Vec<f64> {
        let all = loss.deviances(means, &self.truth).into_iter().zip(self.weights.iter().zip(&self.reported_weights));
        all.map(|(deviance, (own, reported))| if own + reported > 0.0 { deviance } else { 0.0 }).collect()
    }

    /// Means that are not all finite get an infinite error.
    pub fn score(&self, loss: &Loss, means: &Matrix) -> Score {
        let deviances = self.deviances(loss, means);
        let (terms, mut influences) = (self.terms(loss, &deviances).0, vec![0.0; self.block_count]);
        let log_error = Some(dot(&terms, &self.weights)).filter(|value| value.is_finite()).unwrap_or(f64::INFINITY);
        for ((&block, term), weight) in self.blocks.iter().zip(terms).zip(&self.weights) {
            influences[block] += weight * (term - log_error);
        }
        Score { log_error, deviance: dot(&deviances, &self.reported_weights), influences }
    }

    /// The score of outputs that have no bounds, and its derivative by each of them.
    pub fn with_gradients(&self, loss: &Loss, outputs: Matrix) -> (f64, Matrix) {
        let means = loss.means(outputs);
        let (terms, by_deviance) = self.terms(loss, &self.deviances(loss, &means));
        (dot(&terms, &self.weights), loss.gradients(&means, &self.truth, &by_deviance))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of truths that are all zero.
    fn judge(rows: usize, freedom: f64) -> Judge {
        let (weights, blocks) = (vec![1.0 / rows as f64; rows], (0..rows).collect());
        Judge {
            truth: Matrix::zeros(rows, 1),
            reported_weights: weights.clone(),
            weights,
            blocks,
            block_count: rows,
            freedom,
        }
    }

    #[test]
    fn among_many_rows_it_is_the_root_mean_square_with_the_delta_methods_standard_error() {
        let score =
            |errors: &[f64]| judge(4, 3.0).of_squares().score(&Loss::squared_error(1), &Matrix::from_column(errors));
        let (uneven, even) = (score(&[1.0, 1.0, 3.0, 3.0]), score(&[2.0; 4]));
        assert!((uneven.error() - 5f64.sqrt()).abs() < 1e-3 && uneven.deviance == 5.0);
        // Each square is 4 from their mean of 5, and ½ ln 5 moves by a tenth of that mean's move.
        assert!((uneven.standard_error(&even) - 0.1 * 4.0 / 3f64.sqrt()).abs() < 1e-3);
    }

    #[test]
    fn among_few_rows_one_miss_does_not_decide() {
        let score = |errors: &[f64]| judge(9, 3.0).score(&Loss::squared_error(1), &Matrix::from_column(errors)).error();
        assert!(score(&[0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 6.0]) < score(&[1.0; 9]));
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        for loss in [Loss::squared_error(1), Loss::of_classes(2)] {
            crate::numeric::assert_gradient(&[0.3, -1.0, 2.0, 0.01, 5.0], &mut |point, gradient| {
                let (value, gradients) = judge(5, 3.0).with_gradients(&loss, Matrix::from_column(point));
                gradient.copy_from_slice(gradients.values());
                value
            });
        }
    }
}
