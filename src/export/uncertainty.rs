//! A model's intervals and its `extrapolated` flag, as expressions.

use super::expression::{Expression, INPUTS, NOISE, Name, OUTPUTS};
use super::formulas::{arm, between, exp, max, min, piled, sqrt, strayed_bent, strayed_straight, strayed_tails};
use super::recipe::{Stage, linked, lookup, on_feature, on_scale};
use crate::data::{Bend, Coding, Scale, Span};
use crate::model::{Domain, EMPTY, Link, Model, UNSEEN, reach};
use crate::network::Curve;

/// The least squared distance to an anchor, and how far the row lies outside the training data.
pub const SQUARES: Name = Name("squares");
pub const EXCESS: Name = Name("excess");

/// What one target's own excess counts for the others: enough to raise the flag, and too little to widen them.
const TRACE: f64 = 1e-20;

pub struct Uncertainty {
    /// The row in the space of the anchors.
    pub point: Vec<Expression>,
    pub anchors: Vec<Vec<f64>>,
    /// Each raises [`EXCESS`], from zero. The row is extrapolated if it ends above that.
    pub excesses: Vec<Expression>,
    /// One for each numeric target.
    pub intervals: Vec<Interval>,
}

pub struct Interval {
    /// It gives [`NOISE`].
    pub noise: Option<Stage>,
    pub ends: [Expression; 2],
}

impl Uncertainty {
    pub fn of(model: &Model, level: f64, is_single: bool) -> Self {
        let coverage = &model.coverage;
        let coordinate = |&feature: &usize| on_feature(&Curve::straight(feature, 1.0), &model.encoder);
        let in_a_hole = (!coverage.features.is_empty()).then(|| sqrt(SQUARES) - coverage.radius);
        let excesses = in_a_hole.into_iter().chain(coverage.inputs.iter().map(|domain| outside(model, domain)));
        let traces = (0..model.noise.len()).flat_map(|target| beyond_parts(model, target)).map(|own| TRACE * own);
        let excesses = excesses.chain(traces);
        Self {
            point: coverage.features.iter().map(coordinate).collect(),
            anchors: coverage.anchors.clone(),
            excesses: excesses.map(|excess| max(EXCESS, excess)).collect(),
            intervals: (0..model.noise.len()).map(|target| Interval::of(model, target, level, is_single)).collect(),
        }
    }
}

/// How far one input lies from the values that training had.
fn outside(model: &Model, domain: &Domain) -> Expression {
    let coding = match &model.encoder.inputs[domain.input].coding {
        Coding::Number(coding) | Coding::Date { days: coding, .. } => coding,
        Coding::Category(category) => {
            return lookup(
                domain.input,
                category.blank(),
                &[vec![0.0; category.levels.len()], vec![UNSEEN]].concat(),
                |own| own,
            );
        }
    };
    let x = || Expression::Item(INPUTS, domain.input);
    let within = min(max(x(), coding.low), coding.high);
    let gaps = domain.gaps(coding).into_iter();
    let nearest = gaps.fold(within, |otherwise, gap| between(x(), gap.below, gap.above, gap.margin, otherwise));
    strayed(x(), nearest, coding, if domain.had_empty_cells { 0.0 } else { EMPTY })
}

/// How far each input lies from the part of its range where a target was known.
fn beyond_parts(model: &Model, target: usize) -> impl Iterator<Item = Expression> {
    model.coverage.parts(&model.encoder, target).map(|(input, coding, [low, high])| {
        let x = || Expression::Item(INPUTS, input);
        strayed(x(), min(max(x(), low), high), coding, 0.0)
    })
}

fn strayed(x: Expression, nearest: Expression, span: &Span, blank: f64) -> Expression {
    let Scale { bend, deviation, .. } = span.scale;
    match bend {
        Bend::Straight => strayed_straight(x, nearest, deviation, blank),
        Bend::Logarithm { low, offset } => strayed_bent(x, nearest, low, offset, deviation, blank),
        Bend::Tails { low, high, offset } => strayed_tails(x, nearest, low, high, offset, deviation, blank),
    }
}

impl Interval {
    fn of(model: &Model, target: usize, level: f64, is_single: bool) -> Self {
        let (noise, link) = (&model.noise[target], model.links[target]);
        let ((offset, scale), sum) = (model.encoder.output_scales()[target], || Expression::Item(OUTPUTS, target));
        let end = |residual: f64, side: f64| {
            let residual = noise.scale.iter().fold(Expression::from(residual / scale), |residual, local| {
                residual * exp(min(max(Expression::Item(NOISE, 0), local.range[0]), local.range[1]))
            });
            let excess = beyond_parts(model, target).fold(Expression::from(EXCESS), max);
            let arm = scale * arm(residual, side, excess, reach(level));
            let Link::Bounded { floor, ceiling, corner } = link else { return linked(sum() + arm, link) };
            let end = linked(sum(), link) + arm;
            let (end, near) = match side < 0.0 {
                true => (ceiling.into_iter().fold(end, min), floor),
                false => (floor.into_iter().fold(end, max), ceiling),
            };
            near.into_iter().fold(end, |end, bound| piled(end, side, bound, corner))
        };
        let curve = |curve: &Curve| match curve.input < model.encoder.features.len() {
            true => on_feature(curve, &model.encoder),
            false => on_scale(curve, sum(), offset, scale),
        };
        let network = noise.scale.as_ref().map(|local| local.network.compact());
        let [lower, upper] = noise.bounds(level);
        Self {
            noise: network.map(|network| Stage::new(network.curves().iter().map(curve).collect(), network, is_single)),
            ends: [end(lower, -1.0), end(upper, 1.0)],
        }
    }
}
