//! The weight of each row's target: the chance that it is no error.
//!
//! The pilot's residuals follow Student's t, with a tail as heavy as they show, but for a share of errors whose sizes are
//! spread evenly over many decades. That share is zero unless the rows clearly call for it. A far target is no error
//! either if trees that have not seen it expect a far one there.

use statrs::function::gamma::ln_gamma;

use super::pilot::Pilot;
use crate::error::Result;
use crate::fit::constants::outliers::*;
use crate::fit::problem::{Loss, Problem, TrainingSet};
use crate::fit::teachers::{Booster, Boosting};
use crate::fit::validation::{Family, Limits};
use crate::numeric::{Matrix, dot, stats, sum};

#[derive(Clone, Copy)]
struct Residual {
    /// In the target's spread, and over what the pilot expected of this row.
    size: f64,
    relative: f64,
    /// The rows that it stands for. Equal targets count once together, since a pile of zeros tells nothing of the tail.
    count: f64,
    is_far: bool,
}

#[derive(Clone, Copy)]
struct Mixture {
    freedom: f64,
    scale: f64,
    error_share: f64,
}

impl Mixture {
    /// The densities of a relative residual as noise and as an error, each times its share.
    fn densities(self) -> impl Fn(&Residual) -> (f64, f64) {
        let Self { freedom, scale, error_share } = self;
        let peak =
            (ln_gamma(0.5 * freedom + 0.5) - ln_gamma(0.5 * freedom)).exp() / (std::f64::consts::PI * freedom).sqrt();
        move |&Residual { relative, is_far, .. }| {
            let noise = peak / scale * (1.0 + (relative / scale).powi(2) / freedom).powf(-0.5 * freedom - 0.5);
            ((1.0 - error_share) * noise + 1e-300, if is_far { error_share / (2.0 * LOG_SPAN * relative) } else { 0.0 })
        }
    }

    /// The likeliest scale and share from these on, by expectation and maximisation, with their log likelihood.
    fn fitted(mut self, residuals: &[Residual]) -> (f64, Self) {
        let (total, mut likelihood) = (residuals.iter().map(|residual| residual.count).sum::<f64>(), 0.0);
        for _ in 0..20 {
            let (densities, mut errors, mut squares) = (self.densities(), 0.0, 0.0);
            likelihood = 0.0;
            for residual in residuals {
                let ((noise, error), square) = (densities(residual), (residual.relative / self.scale).powi(2));
                likelihood += residual.count * (noise + error).ln();
                errors += residual.count * error / (noise + error);
                squares +=
                    residual.count * noise / (noise + error) * (self.freedom + 1.0) * square / (self.freedom + square);
            }
            self.scale = (self.scale * (squares / (total - errors)).sqrt()).max(1e-9);
            self.error_share = (errors / total).min(LARGEST_SHARE);
        }
        (likelihood, self)
    }
}

/// Each row's residual, and the usual relative one. A straight `line` reaches further than the pilot, and may do better.
fn residuals(pilot: &Pilot, beliefs: &[(f64, f64)], line: &[(f64, f64)]) -> (Vec<Residual>, f64) {
    let mut counts = std::collections::HashMap::<u64, f64>::new();
    pilot.y.iter().for_each(|y| *counts.entry(y.to_bits()).or_default() += 1.0);
    let least_variance = beliefs.iter().map(|belief| belief.1).fold(f64::INFINITY, f64::min);
    let residual = |(row, (y, (mean, variance))): (usize, (&f64, &(f64, f64)))| {
        let relative = (y - mean).abs() / variance.sqrt();
        let of_line = line.get(row).map(|(mean, factor)| (y - mean).abs() / (factor * least_variance).sqrt());
        let relative = relative.min(of_line.unwrap_or(f64::INFINITY));
        Residual { size: (y - mean).abs(), relative, count: counts[&y.to_bits()].recip(), is_far: false }
    };
    let mut all: Vec<Residual> = pilot.y.iter().zip(beliefs).enumerate().map(residual).collect();
    let (relatives, counts): (Vec<f64>, Vec<f64>) = all.iter().map(|own| (own.relative, own.count)).unzip();
    let usual = stats::weighted_quantile(&relatives, &counts, 0.68).max(1e-6);
    all.iter_mut().for_each(|own| own.is_far = own.relative > FAR.0 * usual && own.size > FAR.1);
    (all, usual)
}

/// The likeliest mixture with errors, if it is clearly likelier than any without.
fn contamination(residuals: &[Residual], scale: f64) -> Option<Mixture> {
    // A sample stands for all rows of each kind.
    let sample = |is_far: bool| {
        let all: Vec<Residual> = residuals.iter().copied().filter(|own| own.is_far == is_far).collect();
        let factor = (all.len() as f64 / SAMPLE as f64).max(1.0);
        all.into_iter().take(SAMPLE).map(move |own| Residual { count: factor * own.count, ..own })
    };
    let sample: Vec<Residual> = sample(true).chain(sample(false)).collect();
    let likeliest = |error_share: f64| {
        let all = FREEDOMS.map(|freedom| Mixture { freedom, scale, error_share }.fitted(&sample));
        all[stats::greatest(all.map(|(likelihood, _)| likelihood)).unwrap_or(0)]
    };
    let (with, without) = (likeliest(0.5 * LARGEST_SHARE), likeliest(0.0));
    (with.0 - without.0 > EVIDENCE).then_some(with.1)
}

/// The rows that trees expect to be far, and on the side that they are, without having seen them. `sides` is 1 or −1
/// for a far row, and else 0. There are none unless the trees beat expecting no far row at all.
fn expected(problem: &Problem<'_>, sides: &[f64], limits: Limits) -> Result<Vec<usize>> {
    let (trees, split) = (Boosting { leaf: (0.0, 1, 1), ..Boosting::QUICK }, problem.all_rows());
    let all = problem.training_set(trees.view(), &problem.selected[split], split, usize::MAX)?;
    let mut rows: Vec<usize> = (0..sides.len()).filter(|&row| row < 10 * SAMPLE || sides[row] != 0.0).collect();
    // Dealt in turn, the far rows fall into different parts.
    rows.sort_by_key(|&row| sides[row] == 0.0);
    let (mut expected, mut gain) = (Vec::new(), 0.0);
    for part in 0..5 {
        let dealt = |is_held_out: bool| -> Vec<usize> {
            rows.iter().enumerate().filter(|(turn, _)| (turn % 5 == part) == is_held_out).map(|(_, &row)| row).collect()
        };
        let (held_out, kept) = (dealt(true), dealt(false));
        let truth = Matrix::from_column(sides).select_rows(&kept);
        let train = TrainingSet {
            split,
            encoding: all.encoding.clone(),
            x: all.x.select_rows(&kept),
            y: truth.clone(),
            means: vec![0.0],
            truth,
            weights: vec![1.0; kept.len()],
            loss: Loss::squared_error(1),
            rows: kept,
        };
        let mut booster = Booster::new(trees, train, limits.seed);
        booster.grow_to(ROUNDS, limits.deadline);
        for (&row, &side) in held_out.iter().zip(booster.predict(&all.x.select_rows(&held_out)).values()) {
            gain += side * (2.0 * sides[row] - side);
            expected.extend((side * sides[row] > EXPECTED).then_some(row));
        }
    }
    Ok(if gain > EXPECTED * dot(sides, sides) { expected } else { Vec::new() })
}

/// For each of the pilot's rows, which are all those of the problem, and whose features are `x`.
pub fn weights(
    problem: &Problem<'_>,
    pilot: &Pilot,
    x: &Matrix,
    line: &[(f64, f64)],
    limits: Limits,
) -> Result<Vec<f64>> {
    let beliefs = pilot.all_beliefs(x);
    let (residuals, usual) = residuals(pilot, &beliefs, line);
    let is_in_question = residuals.len() >= LEAST_ROWS && residuals.iter().any(|own| own.is_far);
    let Some(mixture) = is_in_question.then(|| contamination(&residuals, usual)).flatten() else {
        return Ok(vec![1.0; residuals.len()]);
    };
    let chances =
        |mixture: Mixture| residuals.iter().map(mixture.densities()).map(|(noise, error)| noise / (noise + error));
    let mut weights: Vec<f64> = chances(mixture).collect();
    let side = |row: usize| if weights[row] < 0.5 { (pilot.y[row] - beliefs[row].0).signum() } else { 0.0 };
    let expected = expected(problem, &(0..weights.len()).map(side).collect::<Vec<_>>(), limits)?;
    if !expected.is_empty() {
        // The inputs do give residuals of this size, so others like them are no errors either.
        let sizes: Vec<f64> = expected.iter().map(|&row| residuals[row].relative).collect();
        let wider = Mixture {
            scale: sum(&sizes) / sizes.len() as f64,
            freedom: FREEDOMS[FREEDOMS.len() - 1],
            error_share: 1e-3,
        };
        weights.iter_mut().zip(chances(wider)).for_each(|(weight, chance)| *weight = weight.max(chance));
        expected.into_iter().for_each(|row| weights[row] = 1.0);
    }
    Ok(weights.into_iter().map(|weight| (100.0 * weight).round() / 100.0).collect())
}
