//! Wide units can imitate anything smooth, but with huge weights that cancel, and that single precision cannot sum.

use rand::Rng;

use super::least_squares::LeastSquares;
use crate::data::{Novelty, View};
use crate::error::Result;
use crate::fit::constants::single_precision::{HEADROOM, MARGIN, NARROWING, POINTS, PROBABILITY, ROWS};
use crate::fit::problem::{FeatureNetwork, Loss, Problem, TrainingSet};
use crate::fit::validation::{Family, Learned, Limits, Path, Step};
use crate::model::{TargetRecord, probability_allowance};
use crate::network::Network;
use crate::numeric::{Matrix, Svd, activations, generator};

/// Whether single precision moves each output by less than is `allowed`, with a factor to spare. An export sums
/// `w · (unit − 1)` in order, and each term and each running sum is rounded in proportion to its size.
fn keeps_within(network: &Network, x: &Matrix, allowed: &[f64], spare: f64) -> bool {
    let values = activations(network.units(), &network.coordinates(&x.row_range(0..x.rows().min(ROWS)))).to_rows();
    let rounding = |output: usize| {
        let size = |units: &Vec<f64>| {
            let terms = units.iter().zip(network.weights().column(output)).map(|(unit, weight)| weight * (unit - 1.0));
            let add = |(sum, squares): (f64, f64), term: f64| {
                (sum + term, squares + 9.0 * term * term + (sum + term).powi(2))
            };
            terms.fold((0.0, 0.0), add).1.sqrt()
        };
        MARGIN * f64::from(f32::EPSILON) * values.iter().map(size).fold(0.0, f64::max)
    };
    allowed.iter().enumerate().all(|(output, &allowed)| spare * rounding(output) <= allowed)
}

/// How far each output of numbers may move.
fn allowances(loss: &Loss, outputs: Matrix, truth: &Matrix) -> Vec<f64> {
    let residuals = loss.means(outputs).minus(truth);
    let allowance = |output: usize| {
        let record = TargetRecord::of(residuals.column(output), truth.column(output));
        record.allowance() / loss.logarithm(output).map_or(1.0, |factor| factor * record.high)
    };
    (0..truth.columns()).map(allowance).collect()
}

/// Whether a network can be exported in single precision, given the held-out results of its step.
pub fn suits_single_precision(problem: &Problem<'_>, network: &FeatureNetwork, step: &Step) -> bool {
    if network.network.units().is_empty() {
        return true;
    }
    let allowed = if problem.loss.has_classes() {
        // A probability moves by at most half as much as the logits.
        vec![2.0 * probability_allowance(0.5 * step.score.deviance).min(PROBABILITY); problem.truth.columns()]
    } else {
        let places = problem.counted_places(Novelty::New);
        allowances(&problem.loss, step.outputs.select_rows(&places), &problem.judge.truth.select_rows(&places))
    };
    let rows = problem.rows(problem.all_rows());
    keeps_within(
        &network.network,
        &problem.inputs.encode(&network.features, &rows[..rows.len().min(ROWS)]),
        &allowed,
        1.0,
    )
}

/// A family's networks, each replaced by an imitation with small weights if its own are too large.
pub struct SmallWeights(pub LeastSquares);

impl Family for SmallWeights {
    fn name(&self) -> String {
        self.0.name()
    }

    fn view(&self) -> View {
        self.0.view()
    }

    fn patience(&self) -> usize {
        self.0.patience()
    }

    fn most_rows(&self) -> usize {
        self.0.most_rows()
    }

    fn path(&self, train: TrainingSet, limits: Limits) -> Result<Path<'_>> {
        let (x, truth, loss) = (train.x.clone(), train.truth.clone(), train.loss.clone());
        Ok(Box::new(self.0.path(train, limits)?.map(move |model| {
            let model = model?;
            let Some(network) = model.function.network().filter(|_| !loss.has_classes()) else { return Ok(model) };
            let allowed = allowances(&loss, network.evaluate(&x), &truth);
            if keeps_within(network, &x, &allowed, HEADROOM) {
                return Ok(model);
            }
            Ok(Learned::new(&model.encoding, imitation(network, &x, &allowed, limits.seed)?))
        })))
    }
}

/// Narrower units on the same centres, and a linear part, follow the network on lines through pairs of rows. Their
/// weights get the least ridge that keeps them small enough.
fn imitation(wide: &Network, x: &Matrix, allowed: &[f64], seed: u64) -> Result<Network> {
    /// It lifts the linear part out of the ridge's reach.
    const FREEDOM: f64 = 1e4;
    let (units, mut random) = (wide.units().len(), generator(seed, 17));
    let point = |place: usize| {
        let (one, other) = (x.row(place % x.rows()), x.row(random.gen_range(0..x.rows())));
        let share: f64 = random.gen_range(-0.1..0.5);
        one.iter().zip(other).map(|(one, other)| one + share * (other - one)).collect()
    };
    let points = Matrix::from_rows(&(0..POINTS.0 + POINTS.1 * units).map(point).collect::<Vec<_>>())?;
    let (mut narrow, z, mut truth) = (wide.clone(), wide.coordinates(&points), wide.evaluate(&points));
    narrow.units.iter_mut().for_each(|unit| unit.width /= NARROWING);
    let mut design = activations(&narrow.units, &z).beside(&z.into_owned().scaled(FREEDOM));
    let (column_means, means) = (Matrix::from_row(&design.centre_columns()), Matrix::from_row(&truth.centre_columns()));
    let svd = Svd::new(&design)?;
    for ridge in (-17..0).map(|power| 10f64.powi(power) * points.rows() as f64) {
        let all = svd.filter(&truth, |value| value / (value * value + ridge));
        narrow.intercept = means.clone().minus(&column_means.times(&all)).row(0);
        (narrow.weights, narrow.linear) =
            (all.row_range(0..units), Some(all.row_range(units..all.rows()).scaled(FREEDOM)));
        if keeps_within(&narrow, x, allowed, HEADROOM) {
            break;
        }
    }
    Ok(narrow)
}
