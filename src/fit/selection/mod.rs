//! The inputs of a wide table that the teachers get: trees rank them all, and the held-out score sets how many.

mod pairs;

use self::pairs::likely_pairs;
use super::constants::selection::{MOST_INPUTS, MOST_VALUES, ROUNDS, UNSCREENED};
use super::problem::{Problem, Score};
use super::teachers::{Booster, Boosting, Line};
use super::validation::{Family, Limits, Run};
use crate::Progress;
use crate::data::Scaling;
use crate::error::Result;
use crate::numeric::{Matrix, stats};

/// Coarse, since they read every input.
const RANKING: Boosting = Boosting { most_depth: 3, most_bins: 16, ..Boosting::QUICK };

/// One split's inputs, by falling gain in boosted trees that see all of them.
///
/// Trees cannot start on two inputs that act only together, so they are also offered the products that go most with
/// their first residuals. A product's gain counts for both of its inputs.
fn ranking(problem: &Problem<'_>, split: usize, limits: Limits) -> Result<Vec<usize>> {
    let all = &problem.inputs.order;
    let train = problem.training_set(RANKING.view(), all, split, (MOST_VALUES / all.len()).max(2000))?;
    let mut booster = Booster::new(RANKING, train, limits.seed);
    booster.grow_to(ROUNDS / 6, limits.deadline);
    let residuals = booster.train.truth.clone().minus(&problem.loss.means(booster.outputs.clone()));
    let (mut train, columns) = (booster.train, booster.gains.len());
    let pairs = likely_pairs(&train.x, &residuals);
    let products = Matrix::from_fn(train.x.rows(), pairs.len(), |row, pair| {
        pairs[pair].iter().map(|&column| train.x[(row, column)]).product()
    });
    train.x = train.x.beside(&products);
    booster = Booster::new(RANKING, train, limits.seed);
    booster.grow_to(ROUNDS, limits.deadline);

    let mut gains = vec![0.0; problem.inputs.described.len()];
    let sources = (0..columns).map(|column| vec![column]).chain(pairs.into_iter().map(Vec::from));
    for (columns, gain) in sources.zip(&booster.gains) {
        columns.into_iter().for_each(|column| gains[booster.train.encoding.features[column].input] += gain);
    }
    let mut ranking = all.clone();
    ranking.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
    Ok(ranking)
}

/// The best score that quick trees or a line reach.
fn quick_score(problem: &Problem<'_>, limits: Limits) -> Result<Option<Score>> {
    let run = |family: &dyn Family| Run::of(problem, family, limits, &Progress::default());
    let (trees, line) = rayon::join(|| run(&Boosting::QUICK), || run(&Line(Scaling::Resisting)));
    let (trees, line) = (trees?, line?);
    Ok(if trees.error() < line.error() { trees } else { line }.best_step().map(|step| step.score.clone()))
}

/// For each split, the most inputs that are not clearly worse than fewer.
pub fn select(problem: &Problem<'_>, limits: Limits) -> Result<Vec<Vec<usize>>> {
    let (inputs, rows) = (problem.inputs.order.len(), problem.folds.all.len());
    if inputs <= UNSCREENED.min(rows.max(8)) {
        return Ok(problem.selected.clone());
    }
    // One at a time, since each ranking of a wide table takes several times the table's memory.
    let rankings = (0..=problem.all_rows()).map(|split| ranking(problem, split, limits)).collect::<Result<Vec<_>>>()?;
    let first = |count: usize| rankings.iter().map(|ranking| ranking[..count.min(inputs)].to_vec()).collect::<Vec<_>>();
    let mut scores = Vec::new();
    for count in (1..=MOST_INPUTS.min(2 * inputs - 1).ilog2()).map(|doublings| 1 << doublings) {
        let narrow = problem.clone().selecting(first(count));
        let limits = Limits { most_rows: super::constants::SEARCH_ROWS, ..limits };
        scores.extend(quick_score(&narrow, limits)?.map(|score| (count, score)));
    }
    let Some(best) = stats::least(scores.iter().map(|(_, score)| score.error())) else { return Ok(first(8)) };
    let most = scores.iter().rfind(|(_, score)| !score.is_clearly_worse(&scores[best].1));
    Ok(first(most.unwrap_or(&scores[best]).0))
}
