//! A model's prediction as expressions and plain tables, from which every language is written.

use super::expression::{Expression, INPUTS, Name, OUTPUTS};
use super::formulas::{above, below, bent, dip, exp, filled, flagged, max, min, tail, tails, unit, wave};
use crate::data::{Bend, Category, Encoder, Feature, Transform, shared_value};
use crate::model::{Link, Model};
use crate::network::{Curve, Network, Ramp};

/// A compact network, and how each of its curves follows from a row.
pub struct Stage {
    pub curves: Vec<Expression>,
    pub network: Network,
    /// A unit's value, from its squared distance.
    pub unit: fn(Name) -> Expression,
}

impl Stage {
    pub fn new(curves: Vec<Expression>, mut network: Network, is_single: bool) -> Self {
        if !is_single {
            return Self { curves, network, unit };
        }
        for output in 0..network.outputs() {
            network.intercept[output] += network.weights.column(output).iter().sum::<f64>();
        }
        Self { curves, network, unit: dip }
    }
}

pub struct Recipe {
    /// With the targets' offsets and scales inside its weights.
    pub stage: Stage,
    /// The place and the mean of each output that is not its own mean.
    pub links: Vec<(usize, Expression)>,
    pub is_softmax: bool,
}

impl Recipe {
    pub fn of(model: &Model, is_single: bool) -> Self {
        let mut network = model.network().clone();
        for (output, (offset, scale)) in model.encoder.output_scales().into_iter().enumerate() {
            network.intercept[output] = offset + scale * network.intercept[output];
            for weights in network.linear.iter_mut().chain([&mut network.weights]) {
                weights.column_mut(output).iter_mut().for_each(|weight| *weight *= scale);
            }
        }
        let curves = network.curves().iter().map(|curve| on_feature(curve, &model.encoder)).collect();
        let links = model.links.iter().enumerate().filter(|(_, link)| !matches!(link, Link::Identity | Link::Softmax));
        Self {
            stage: Stage::new(curves, network, is_single),
            links: links.map(|(output, link)| (output, linked(Expression::Item(OUTPUTS, output), *link))).collect(),
            is_softmax: model.links == [Link::Softmax],
        }
    }
}

pub fn linked(sum: Expression, link: Link) -> Expression {
    match link {
        Link::Identity | Link::Softmax => sum,
        Link::Logarithm => exp(sum),
        Link::Bounded { floor, ceiling, corner } => {
            let raised = floor.into_iter().fold(sum, |sum, floor| above(sum, floor, corner));
            ceiling.into_iter().fold(raised, |sum, ceiling| below(sum, ceiling, corner))
        }
    }
}

/// A curve on `(x − origin) / scale`, with those two folded in.
pub fn on_scale(curve: &Curve, x: Expression, origin: f64, scale: f64) -> Expression {
    let ramp = |ramp: &Ramp| vec![origin + scale * ramp.centre, ramp.sharpness / scale, ramp.height];
    Expression::Curve {
        x: Box::new(x),
        origin,
        slope: curve.slope / scale,
        ramps: curve.ramps.iter().map(ramp).collect(),
    }
}

/// A curve on the feature that it reads. It holds the numbers that [`Transform::numbers`] counts.
pub fn on_feature(curve: &Curve, encoder: &Encoder) -> Expression {
    let Feature { input, ref transform } = encoder.features[curve.input];
    let x = Expression::Item(INPUTS, input);
    match transform {
        Transform::Number { scale, fill, limits } => {
            let bent = match scale.bend {
                Bend::Straight => filled(x, *fill),
                Bend::Logarithm { low, offset } => bent(filled(x, *fill), low, offset),
                Bend::Tails { low, high, offset } if low == high => tail(filled(x, *fill), low, offset),
                Bend::Tails { low, high, offset } => tails(filled(x, *fill), low, high, offset),
            };
            let limits = limits.map(|limits| limits.map(|limit| scale.mean + scale.deviation * limit));
            let limited = limits.into_iter().fold(bent, |bent, [low, high]| min(max(bent, low), high));
            on_scale(curve, limited, scale.mean, scale.deviation)
        }
        Transform::Blank => flagged(x, curve.value(0.0), curve.value(1.0)),
        Transform::Wave { period, peak } => on_scale(curve, wave(x, *period, *peak), 0.0, 1.0),
        Transform::Table(values) => {
            lookup(input, encoder.inputs[input].coding.category().map_or(0, Category::blank), values, |value| {
                curve.value(value)
            })
        }
    }
}

/// A function of a `table`'s entry. That has one for each category, and a last for any other.
pub fn lookup(input: usize, missing: usize, table: &[f64], function: impl Fn(f64) -> f64) -> Expression {
    let shared = shared_value(table).map(|shared| (function(shared), table.iter().map(|&own| own != shared).collect()));
    Expression::Lookup { input, values: table.iter().map(|&value| function(value)).collect(), missing, shared }
}
