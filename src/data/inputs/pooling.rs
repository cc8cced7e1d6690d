//! Coordinates for the levels of categories, from a model of mixed effects.
//!
//! The model is `y = line(x) + Σ a[level] + Σ b[level] · xⱼ`. Each table a or b is drawn towards zero as far as its own
//! noise demands, by Schall's estimate of its variance, so a rare level borrows from the others. Backfitting costs
//! O(N) a table and a sweep, and the line O(Nd²). Effects that only two categories have together are beyond it.

use super::{Inputs, Scaling};
use crate::data::Feature;
use crate::data::constants::pooling::{COMMON_ROWS, LARGEST, MOST_OUTPUTS, MOST_SLOPES, PARTS, SLOPE_EVIDENCE, SWEEPS};
use crate::numeric::{Cholesky, Matrix, dot, max_abs, rounded, stats, sum};

/// One standardised number for each level, and a last for any other.
pub struct Coordinate {
    input: usize,
    pub table: Vec<f64>,
    /// The same without each part of the rows. A learner would trust a value too much that holds its row's own target.
    cross_fitted: Vec<Vec<f64>>,
}

impl Coordinate {
    /// There is none if all rows have one value.
    fn of(term: &Term<'_>, mut cross_fitted: Vec<Vec<f64>>, parts: &[usize]) -> Option<Self> {
        let mut counts = vec![0; term.table.len()];
        term.levels.iter().for_each(|&level| counts[level as usize] += 1);
        for level in (0..counts.len()).filter(|&level| counts[level] >= COMMON_ROWS) {
            cross_fitted.iter_mut().for_each(|table| table[level] = term.table[level]);
        }
        let seen: Vec<f64> =
            term.levels.iter().zip(parts).map(|(&level, &part)| cross_fitted[part][level as usize]).collect();
        let deviation = Some(stats::deviation(&seen)).filter(|deviation| deviation.is_normal())?;
        let largest = (max_abs(&seen) / deviation).max(LARGEST);
        let scaled = |table: &Vec<f64>| {
            table.iter().map(|value| rounded((value / deviation).clamp(-largest, largest))).collect()
        };
        Some(Self {
            input: term.input,
            table: scaled(&term.table),
            cross_fitted: cross_fitted.iter().map(scaled).collect(),
        })
    }

    /// A level's value, learned without a block of rows.
    pub fn without(&self, block: usize, level: usize) -> f64 {
        self.cross_fitted[block % PARTS][level]
    }
}

#[derive(Default)]
pub struct Pooling(Vec<Coordinate>);

/// A table of effects, or of slopes by one column.
#[derive(Clone)]
struct Term<'a> {
    input: usize,
    levels: &'a [u32],
    factors: &'a [f64],
    table: Vec<f64>,
    /// The variance of the noise over that of the table's entries.
    ridge: f64,
}

impl Term<'_> {
    /// For each level: the weighted sums of the factor times the residual, and of the factor's square.
    fn moments(&self, residuals: &[f64], weights: &[f64]) -> Vec<(f64, f64)> {
        let mut moments = vec![(0.0, 0.0); self.table.len()];
        for (((&level, factor), residual), weight) in self.levels.iter().zip(self.factors).zip(residuals).zip(weights) {
            let (product, square) = &mut moments[level as usize];
            (*product, *square) = (*product + weight * factor * residual, *square + weight * factor * factor);
        }
        moments
    }

    fn subtract(&self, table: &[f64], residuals: &mut [f64]) {
        for ((&level, factor), residual) in self.levels.iter().zip(self.factors).zip(residuals) {
            *residual -= factor * table[level as usize];
        }
    }

    /// Solves for its table with all others fixed, and gives its degrees of freedom.
    fn refit(&mut self, residuals: &mut [f64], weights: &[f64]) -> f64 {
        let (mut changes, mut freedom) = (Vec::new(), 0.0);
        for ((product, square), value) in self.moments(residuals, weights).into_iter().zip(&mut self.table) {
            let solved = (product + square * *value) / (square + self.ridge);
            changes.push(solved - std::mem::replace(value, solved));
            freedom += square / (square + self.ridge);
        }
        self.subtract(&changes, residuals);
        freedom
    }

    /// By how many standard errors its entries vary more than those of pure noise would.
    fn evidence(&self, residuals: &[f64], weights: &[f64], variance: f64) -> f64 {
        let moments = self.moments(residuals, weights);
        let squares =
            moments.iter().filter(|(_, square)| *square > 0.0).map(|(product, square)| product * product / square);
        let (count, total) = (squares.clone().count() as f64, squares.sum::<f64>());
        (total / variance - count) / (2.0 * count).sqrt()
    }
}

/// The numeric features of the training rows, and the least-squares line on them if the rows are enough.
struct Line<'a> {
    x: Matrix,
    weights: &'a [f64],
    factor: Option<Cholesky>,
}

impl Line<'_> {
    fn remove(&self, residuals: &mut [f64]) {
        let mean = dot(residuals, self.weights) / sum(self.weights);
        residuals.iter_mut().for_each(|residual| *residual -= mean);
        let Some(factor) = &self.factor else { return };
        let weighted = Matrix::from_column(residuals).with_rows_scaled(self.weights);
        let fitted = self.x.times(&factor.solve(self.x.transposed_times(&weighted)));
        residuals.iter_mut().zip(fitted.values()).for_each(|(residual, fitted)| *residual -= fitted);
    }

    /// Fits the terms and their ridges together with the line, and gives the variance of the noise.
    fn backfit(&self, terms: &mut [Term<'_>], residuals: &mut [f64]) -> f64 {
        let (rows, mut variance) = (residuals.len() as f64, 0.0);
        for _ in 0..SWEEPS {
            self.remove(residuals);
            let freedoms: Vec<f64> = terms.iter_mut().map(|term| term.refit(residuals, self.weights)).collect();
            let squares: f64 =
                residuals.iter().zip(self.weights).map(|(residual, weight)| weight * residual * residual).sum();
            variance = squares / (rows - sum(&freedoms)).max(0.25 * rows) + 1e-12;
            for (term, freedom) in terms.iter_mut().zip(freedoms) {
                term.ridge = (variance * freedom / (dot(&term.table, &term.table) + 1e-30)).clamp(1e-6, 1e6);
            }
        }
        variance
    }
}

/// The terms' tables without each part of the rows. Ridges and the line stay as they are.
fn cross_fit(terms: &[Term<'_>], residuals: &[f64], weights: &[f64], parts: &[usize]) -> Vec<Vec<Vec<f64>>> {
    let without = |part: usize| {
        let (mut terms, mut residuals) = (terms.to_vec(), residuals.to_vec());
        let weights: Vec<f64> =
            weights.iter().zip(parts).map(|(weight, &own)| weight * f64::from(own != part)).collect();
        // Backfitting is slow to forget where it started, so it must not start from what the part has taught.
        for term in &mut terms {
            term.subtract(&term.table.iter().map(|value| -value).collect::<Vec<_>>(), &mut residuals);
            term.table.fill(0.0);
        }
        for _ in 0..SWEEPS {
            terms.iter_mut().for_each(|term| _ = term.refit(&mut residuals, &weights));
        }
        terms.into_iter().map(|term| term.table).collect()
    };
    (0..PARTS).map(without).collect()
}

/// The coordinates that one output gives: those of the terms whose cross-fitted values go with their rows' residuals.
fn coordinates<'a>(mut terms: Vec<Term<'a>>, line: &'a Line<'a>, y: &[f64], parts: &[usize]) -> Vec<Coordinate> {
    let (mut residuals, weights) = (y.to_vec(), line.weights);
    let variance = line.backfit(&mut terms, &mut residuals);
    let effects = terms.len();
    for category in 0..effects {
        let Term { input, levels, .. } = terms[category];
        let table = vec![0.0; terms[category].table.len()];
        let slopes = |column| Term { input, levels, factors: line.x.column(column), table: table.clone(), ridge: 1.0 };
        let evidence = |column| (slopes(column).evidence(&residuals, weights, variance), column);
        let mut tried: Vec<(f64, usize)> = (0..line.x.columns()).map(evidence).collect();
        tried.retain(|(evidence, _)| *evidence > SLOPE_EVIDENCE);
        tried.sort_by(|a, b| b.0.total_cmp(&a.0));
        terms.extend(tried.into_iter().take(MOST_SLOPES).map(|(_, column)| slopes(column)));
    }
    if terms.len() > effects {
        line.backfit(&mut terms, &mut residuals);
    }
    let cross_fitted = cross_fit(&terms, &residuals, weights, parts);
    let coordinate = |(place, term): (usize, &Term<'_>)| {
        let agreement = |row: usize| {
            let (level, factor) = (term.levels[row] as usize, term.factors[row]);
            weights[row]
                * factor
                * cross_fitted[parts[row]][place][level]
                * (residuals[row] + factor * term.table[level])
        };
        let tables = cross_fitted.iter().map(|tables| tables[place].clone()).collect();
        ((0..y.len()).map(agreement).sum::<f64>() > 0.0).then(|| Coordinate::of(term, tables, parts)).flatten()
    };
    terms.iter().enumerate().filter_map(coordinate).collect()
}

impl Pooling {
    /// Learns from some rows, whose targets for least squares are `y`. `blocks` numbers all rows of the table so that
    /// related ones are alike.
    pub fn of(inputs: &Inputs, rows: &[usize], blocks: &[usize], y: &Matrix, weights: &[f64]) -> Self {
        let count =
            |input: usize| inputs.described[input].coding.category().map_or(0, |category| category.levels.len());
        let categories: Vec<usize> = inputs.order.iter().copied().filter(|&input| count(input) > 2).collect();
        if categories.is_empty() {
            return Self::default();
        }
        let numeric = inputs.order.iter().flat_map(|&input| {
            let transforms = inputs.numeric_features(input, Scaling::Resisting).iter();
            transforms.map(move |transform| Feature { input, transform: transform.clone() })
        });
        let mut x = inputs.encode(&numeric.collect::<Vec<_>>(), rows).rounded();
        x.centre_columns();
        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        let has_line = (1..rows.len() / 4).contains(&x.columns());
        let factor = has_line.then(|| Cholesky::ridged(x.clone().with_rows_scaled(&roots).gram(), 1.0)).flatten();
        let (line, ones) = (Line { x, weights, factor }, vec![1.0; rows.len()]);
        let levels = |&input: &usize| rows.iter().map(|&row| inputs.cells(input)[row] as u32).collect();
        let levels: Vec<Vec<u32>> = categories.iter().map(levels).collect();
        let effects: Vec<Term<'_>> = (categories.iter().zip(&levels))
            .map(|(&input, levels)| Term {
                input,
                levels,
                factors: &ones,
                table: vec![0.0; count(input) + 1],
                ridge: 5.0,
            })
            .collect();
        let parts: Vec<usize> = rows.iter().map(|&row| blocks[row] % PARTS).collect();
        // Among classes, the most common ones vary most.
        let mut outputs: Vec<usize> = (0..y.columns()).collect();
        outputs.sort_by_cached_key(|&output| -(1e3 * stats::deviation(y.column(output))).round() as i64);
        let of_output = |output: usize| coordinates(effects.clone(), &line, y.column(output), &parts);
        Self(outputs.into_iter().take(MOST_OUTPUTS).flat_map(of_output).collect())
    }

    /// The coordinates of one category. More than its levels could fill would tell nothing further.
    pub fn coordinates(&self, input: usize) -> impl Iterator<Item = &Coordinate> {
        let own = self.0.iter().filter(move |coordinate| coordinate.input == input);
        own.enumerate().take_while(|(place, own)| place + 2 < own.table.len()).map(|(_, own)| own)
    }
}
