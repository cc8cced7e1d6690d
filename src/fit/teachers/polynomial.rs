//! The mean, the straight line and the quadratic.

use std::sync::Arc;

use crate::data::{Feature, Scaling, Transform, View};
use crate::error::{Error, ErrorKind, Result};
use crate::fit::constants::teachers::PENALTIES;
use crate::fit::problem::{Encoding, TrainingSet};
use crate::fit::validation::{Family, Learned, Limits, Path, Role, single};
use crate::network::{Axes, Curve, Network};
use crate::numeric::{Cholesky, Gaussian, Lbfgs, Matrix, Norm, axpy, dot, sum};

const PLAIN: View = View { scaling: Scaling::Plain, ..View::FLAGS };

pub struct Mean;

impl Family for Mean {
    fn name(&self) -> String {
        "mean".into()
    }

    fn role(&self) -> Role {
        Role::Mean
    }

    fn view(&self) -> View {
        PLAIN
    }

    fn path(&self, train: TrainingSet, _: Limits) -> Result<Path<'_>> {
        let constant = Network::new(0, Vec::new(), Matrix::zeros(0, train.truth.columns()))?;
        single(Learned::new(
            &train.encoding,
            constant.with_intercept(train.loss.constant(&train.truth, &train.weights))?,
        ))
    }
}

/// Ridge regression, or logistic regression for classes, at falling penalties. It costs O(Nd · min(N, d)).
pub struct Line(pub Scaling);

impl Family for Line {
    fn name(&self) -> String {
        match self.0 {
            Scaling::Plain => "straight line",
            Scaling::Resisting => "straight line, rescaled inputs",
            Scaling::Logarithmic => "straight line, log inputs",
        }
        .into()
    }

    fn role(&self) -> Role {
        if self.0 == Scaling::Plain { Role::Line } else { Role::Polynomial }
    }

    fn view(&self) -> View {
        View { scaling: self.0, ..View::FLAGS }
    }

    fn path(&self, mut train: TrainingSet, limits: Limits) -> Result<Path<'_>> {
        let (x, encoding) = (std::mem::take(&mut train.x), train.encoding.clone());
        Ok(Box::new(lines(x, train, limits).map(move |line| with_tables_summed(&encoding, line?))))
    }
}

/// The same line with one table for each output of a category, where that is fewer than its features.
fn with_tables_summed(encoding: &Arc<Encoding>, line: Network) -> Result<Learned> {
    let Some(slopes) = line.linear() else { return Ok(Learned::new(encoding, line)) };
    let (outputs, mut features, mut rows, mut first) = (line.outputs(), Vec::new(), Vec::new(), 0);
    for own in encoding.features.chunk_by(|a, b| a.input == b.input) {
        match &own[0].transform {
            Transform::Table(levels) if own.len() > outputs => {
                for output in 0..outputs {
                    let terms = own.iter().zip(&slopes.column(output)[first..]);
                    let sum =
                        |level: usize| terms.clone().map(|(own, slope)| slope * own.transform.at(level as f64)).sum();
                    let transform = Transform::Table((0..levels.len()).map(sum).collect());
                    features.push(Feature { input: own[0].input, transform });
                    rows.push((0..outputs).map(|other| f64::from(other == output)).collect());
                }
            }
            _ => {
                features.extend_from_slice(own);
                rows.extend((first..first + own.len()).map(|feature| slopes.row(feature)));
            }
        }
        first += own.len();
    }
    if features.len() == encoding.features.len() {
        return Ok(Learned::new(encoding, line));
    }
    let summed = Network::new(features.len(), Vec::new(), Matrix::zeros(0, outputs))?;
    let summed = summed.with_linear(Matrix::from_rows(&rows)?)?.with_intercept(line.intercept().to_vec())?;
    Ok(Learned::new(&Arc::new(Encoding { features, ..**encoding }), summed))
}

/// The same on the inputs and all products of two, as two very wide units for each output.
pub struct Quadratic;

fn pairs(inputs: usize) -> Vec<(usize, usize)> {
    (0..inputs).flat_map(|one| (0..=one).map(move |other| (one, other))).collect()
}

fn with_products(x: &Matrix) -> Matrix {
    let pairs = pairs(x.columns());
    x.clone().beside(&Matrix::from_fn(x.rows(), pairs.len(), |row, pair| {
        0.5 * x[(row, pairs[pair].0)] * x[(row, pairs[pair].1)]
    }))
}

/// One output of a line on products as a network. With `Q + cI = LLᵀ`, the form `xᵀQx` is `‖Lᵀx‖² − c‖x‖²`, and a
/// squared length `q` is `(1 − exp(−εq)) / ε` up to `εq²/2`.
fn as_network(line: &Network, output: usize, inputs: usize) -> Result<Network> {
    /// Small enough for four digits, and large enough that single precision can still sum the weights.
    const FLATNESS: f64 = 2e-5;
    let slopes = line.linear().map_or(&[][..], |slopes| slopes.column(output));
    let mut form = Matrix::zeros(inputs, inputs);
    for ((one, other), slope) in pairs(inputs).into_iter().zip(&slopes[inputs..]) {
        form[(one, other)] += 0.25 * slope;
        form[(other, one)] += 0.25 * slope;
    }
    // No eigenvalue is larger than the whole form's norm.
    let shift = 1.001 * form.sum_of_squares().sqrt() + 1e-12;
    let singular = || Error::new(ErrorKind::IllConditioned, "its products overflow");
    let directions = Cholesky::ridged(form.scaled(shift.recip()), 1.0).ok_or_else(singular)?.upper().transposed();
    let unit = |first: usize| {
        let factors = (0..2 * inputs).map(|axis| f64::from((first..first + inputs).contains(&axis))).collect();
        Gaussian { centre: vec![0.0; 2 * inputs], width: (0.5 / FLATNESS).sqrt(), norm: Norm::Diagonal(factors) }
    };
    let network = Network::new(
        2 * inputs,
        vec![unit(0), unit(inputs)],
        Matrix::from_column(&[1.0, -1.0]).scaled(shift / FLATNESS),
    )?
    .with_linear(Matrix::from_column(&[&slopes[..inputs], &vec![0.0; inputs]].concat()))?
    .with_intercept(vec![line.intercept()[output]])?;
    network.on_axes(Axes { curves: (0..inputs).map(|input| Curve::straight(input, 1.0)).collect(), directions }, inputs)
}

impl Family for Quadratic {
    fn name(&self) -> String {
        "quadratic".into()
    }

    fn role(&self) -> Role {
        Role::Polynomial
    }

    fn view(&self) -> View {
        PLAIN
    }

    fn path(&self, train: TrainingSet, limits: Limits) -> Result<Path<'_>> {
        let (inputs, outputs, encoding) = (train.x.columns(), train.truth.columns(), train.encoding.clone());
        Ok(Box::new(lines(with_products(&train.x), train, limits).map(move |line| {
            let line = line?;
            let parts = (0..outputs).map(|output| Ok((as_network(&line, output, inputs)?, vec![output])));
            Ok(Learned::new(&encoding, Network::side_by_side(&parts.collect::<Result<Vec<_>>>()?, outputs)))
        })))
    }
}

fn lines(mut x: Matrix, train: TrainingSet, limits: Limits) -> Box<dyn Iterator<Item = Result<Network>> + Send> {
    let (inputs, outputs, total) = (x.columns(), train.truth.columns(), sum(&train.weights));
    let centre: Vec<f64> = (0..inputs).map(|input| dot(x.column(input), &train.weights) / total).collect();
    (0..inputs).for_each(|input| x.column_mut(input).iter_mut().for_each(|value| *value -= centre[input]));
    let line = move |slopes: Matrix, at_centre: &[f64]| {
        let intercept = (0..outputs).map(|output| at_centre[output] - dot(slopes.column(output), &centre)).collect();
        Network::new(inputs, Vec::new(), Matrix::zeros(0, outputs))?.with_linear(slopes)?.with_intercept(intercept)
    };
    if train.loss.has_classes() {
        let mut point = [vec![0.0; inputs * outputs], train.loss.constant(&train.truth, &train.weights)].concat();
        return Box::new(PENALTIES.into_iter().skip(2).map(move |penalty| {
            point = logistic(&x, &train, penalty, std::mem::take(&mut point), limits);
            line(slopes_in(&point, inputs, outputs), &point[inputs * outputs..])
        }));
    }
    let roots: Vec<f64> = train.weights.iter().map(|weight| weight.sqrt()).collect();
    let (x, y) = (x.with_rows_scaled(&roots), train.y.clone().with_rows_scaled(&roots));
    let is_wide = inputs > x.rows();
    let (gram, right) =
        if is_wide { (x.transposed().lower_gram(), y) } else { (x.lower_gram(), x.transposed_times(&y)) };
    // The path ends where collinear inputs leave a penalty too small to solve with.
    Box::new(PENALTIES.into_iter().chain([1e-4, 1e-12 * total]).map_while(move |penalty| {
        let solution = Cholesky::ridged(gram.clone(), penalty)?.solve(right.clone());
        Some(line(if is_wide { x.transposed_times(&solution) } else { solution }, &train.means))
    }))
}

fn slopes_in(point: &[f64], inputs: usize, outputs: usize) -> Matrix {
    Matrix::from_fn(inputs, outputs, |input, output| point[output * inputs + input])
}

/// Minimises the deviance plus `penalty · ‖slopes‖²`. A point holds the slopes and then the intercepts.
fn logistic(x: &Matrix, train: &TrainingSet, penalty: f64, start: Vec<f64>, limits: Limits) -> Vec<f64> {
    let (inputs, outputs) = (x.columns(), train.truth.columns());
    let mut objective = |point: &[f64], gradient: &mut [f64]| {
        let (slopes, intercepts) = point.split_at(inputs * outputs);
        let mut logits = x.times(&slopes_in(point, inputs, outputs));
        (0..outputs)
            .for_each(|output| logits.column_mut(output).iter_mut().for_each(|logit| *logit += intercepts[output]));
        let (deviance, by_logit) = train.loss.total(logits, &train.truth, &train.weights);
        let (by_slopes, by_intercepts) = gradient.split_at_mut(inputs * outputs);
        by_slopes.copy_from_slice(x.transposed_times(&by_logit).values());
        axpy(by_slopes, 2.0 * penalty, slopes);
        by_intercepts.iter_mut().enumerate().for_each(|(output, slope)| *slope = sum(by_logit.column(output)));
        deviance + penalty * dot(slopes, slopes)
    };
    let mut search = Lbfgs::new(start, &mut objective);
    search.run(&mut objective, 40, 1e-3 * x.rows() as f64, limits.deadline);
    search.point
}
