//! Checks a method's predictions, and scores them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::data::Samples;
use crate::error::{Result, ensure, invalid};
use crate::model::Confusion;
use crate::numeric::{Matrix, dot, l1_norm, stats};
use crate::table::{Content, Table, find_name, level_finder};
use crate::text::list;

/// A measure on held-out rows. Less is better, except of R² and AUC.
///
/// Several numeric targets are pooled, each in its standard deviations over the whole table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// The root mean squared error: the default for numbers.
    Rmse,
    /// The mean absolute error.
    Mae,
    /// The share of a fold's variance that is explained; of the table's, if the fold has none.
    R2,
    /// The share of rows in the wrong class: the default for classes.
    ErrorRate,
    /// The mean of that share over the classes in a fold.
    BalancedErrorRate,
    /// The area under each class's ROC curve against the rest, as a mean over the classes in a fold.
    Auc,
    /// The mean of minus the logarithm of the actual class's probability, which counts as at least 1e-4.
    LogLoss,
}

impl Metric {
    /// The name in a study file and in `scores.csv`.
    pub fn name(self) -> &'static str {
        self.names().0
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Rmse => ("rmse", "RMSE"),
            Self::Mae => ("mae", "mean absolute error"),
            Self::R2 => ("r2", "R²"),
            Self::ErrorRate => ("error_rate", "error rate"),
            Self::BalancedErrorRate => ("balanced_error_rate", "balanced error rate"),
            Self::Auc => ("auc", "AUC"),
            Self::LogLoss => ("log_loss", "log loss"),
        }
    }

    /// Whether more is better.
    pub fn is_gain(self) -> bool {
        matches!(self, Self::R2 | Self::Auc)
    }

    /// Whether it means nothing on rows of one class.
    pub(super) fn compares_classes(self) -> bool {
        matches!(self, Self::BalancedErrorRate | Self::Auc)
    }

    /// How far a score is from perfect. Differences, margins and ratios are all of this.
    pub fn error(self, score: f64) -> f64 {
        if self.is_gain() { 1.0 - score } else { score }
    }

    /// Those of `wanted` that suit a table, or else its default.
    pub(super) fn suiting(wanted: &[Self], samples: &Samples) -> Vec<Self> {
        let classes = samples.classes().is_some();
        let mut suiting = Vec::new();
        for &metric in wanted {
            if matches!(metric, Self::Rmse | Self::Mae | Self::R2) != classes && !suiting.contains(&metric) {
                suiting.push(metric);
            }
        }
        if suiting.is_empty() { vec![if classes { Self::ErrorRate } else { Self::Rmse }] } else { suiting }
    }
}

impl std::fmt::Display for Metric {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.names().1)
    }
}

/// Every metric that suits the table, for the predictions of its rows `test`. Two of them need probabilities.
pub fn score(samples: &Samples, test: &[usize], predictions: &Table) -> Result<BTreeMap<Metric, f64>> {
    ensure!(predictions.rows() == test.len(), "there are {} predictions for {} rows", predictions.rows(), test.len());
    let (names, mut residuals, mut variances) = (predictions.names(), Vec::new(), Vec::new());
    for target in &samples.targets {
        let name = format!("{}_predicted", target.name);
        let column = find_name(&names, &name)?;
        let column = column.ok_or_else(|| invalid!("there is no column {name:?}, only {}", list(&names)))?;
        match &target.content {
            Content::Categories { levels, codes } => {
                let truth: Vec<usize> = test.iter().map(|&row| codes[row]).collect();
                let mut scores = score_classes(levels, &truth, &predictions.reading(column).categories(levels)?)?;
                if let Some(probabilities) = probabilities(&target.name, levels, predictions)? {
                    let all = Confusion::of(levels.clone(), &truth, &probabilities, &vec![1.0; truth.len()]);
                    scores.insert(Metric::LogLoss, all.log_loss);
                    scores.extend((!all.auc.is_nan()).then_some((Metric::Auc, all.auc)));
                }
                return Ok(scores);
            }
            Content::Numbers(all) | Content::Dates(all, _) => {
                let truth: Vec<f64> = test.iter().map(|&row| all[row]).collect();
                let unit = if samples.targets.len() > 1 { stats::deviation(all) } else { 1.0 };
                for (index, value) in predictions.reading(column).numbers()?.into_iter().enumerate() {
                    ensure!(!value.is_nan(), "{} has no {name:?}", predictions.places[index]);
                    residuals.push((value - truth[index]) / unit);
                }
                let spread = if truth.iter().any(|value| *value != truth[0]) { &truth } else { all };
                let mean = stats::mean(spread);
                let squares: Vec<f64> = spread.iter().map(|value| ((value - mean) / unit).powi(2)).collect();
                variances.push(stats::mean(&squares));
            }
        }
    }
    let count = residuals.len() as f64;
    let (mse, mae) = (dot(&residuals, &residuals) / count, l1_norm(&residuals) / count);
    let r2 = 1.0 - mse / stats::mean(&variances).max(f64::MIN_POSITIVE);
    ensure!(r2.is_finite(), "its errors are too large to add up");
    Ok([(Metric::Rmse, mse.sqrt()), (Metric::Mae, mae), (Metric::R2, r2)].into())
}

/// The columns `T_score_CLASS`, if there are any. A class without one was not in the training rows, and gets zero.
fn probabilities(target: &str, classes: &[String], predictions: &Table) -> Result<Option<Matrix>> {
    let names = predictions.names();
    let places = classes.iter().map(|class| find_name(&names, &format!("{target}_score_{class}")));
    let places = places.collect::<Result<Vec<_>>>()?;
    let column = |place: &Option<usize>| {
        place.map_or(Ok(vec![0.0; predictions.rows()]), |place| predictions.reading(place).numbers())
    };
    let all = Matrix::from_columns(&places.iter().map(column).collect::<Result<Vec<_>>>()?)?;
    // Other scores are passed over, since a study that asks for neither metric has no use for them.
    let is_distribution = |row: &Vec<f64>| row.iter().all(|&share| share >= 0.0) && (l1_norm(row) - 1.0).abs() < 0.01;
    Ok(all.to_rows().iter().all(is_distribution).then_some(all))
}

fn score_classes(classes: &[String], truth: &[usize], predicted: &Content) -> Result<BTreeMap<Metric, f64>> {
    let place_of = level_finder(classes);
    let (mut rows, mut wrong, predicted) = (vec![0.0; classes.len()], vec![0.0; classes.len()], predicted.to_values());
    for (row, &actual) in truth.iter().enumerate() {
        let class = predicted.text(row);
        let place = place_of(&class)
            .ok_or_else(|| invalid!("row {} predicts {class:?}, but the classes are {}", row + 1, list(classes)))?;
        rows[actual] += 1.0;
        wrong[actual] += f64::from(place != actual);
    }
    let shares: Vec<f64> =
        wrong.iter().zip(rows).filter(|(_, rows)| *rows > 0.0).map(|(wrong, rows)| wrong / rows).collect();
    Ok([(Metric::ErrorRate, l1_norm(&wrong) / truth.len() as f64), (Metric::BalancedErrorRate, stats::mean(&shares))]
        .into())
}
