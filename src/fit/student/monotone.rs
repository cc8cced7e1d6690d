//! Predictions that never fall, or never rise, with an input.
//!
//! It holds by construction. The input's curve rises, no direction reads it, its linear weight has the right sign, and
//! each unit that reads it has its centre beyond the training range, on the side that the sign of its weight asks for.

use super::graph::StudentGraph;
use crate::data::{Feature, Inputs, Transform};
use crate::numeric::rounded;

/// How far beyond the range a centre stays, so that rounding cannot bring it inside.
const MARGIN: f32 = 1e-3;

/// What the user knows of an input: a sign of 1 if it raises the target, and −1 if it lowers it.
#[derive(Clone, Copy, Debug)]
pub struct Trend {
    pub input: usize,
    pub sign: f32,
}

/// A trend in one of a student's own inputs.
#[derive(Clone)]
pub struct Constraint {
    pub input: usize,
    sign: f32,
    range: [f64; 2],
}

impl Constraint {
    pub fn all(inputs: &Inputs, features: &[Feature], trends: &[Trend]) -> Vec<Self> {
        let of = |trend: &Trend| {
            let is_number =
                |own: &Feature| own.input == trend.input && matches!(own.transform, Transform::Number { .. });
            let (input, span) = (features.iter().position(is_number)?, inputs.described[trend.input].coding.span()?);
            let range = [span.low, span.high].map(|end| rounded(features[input].transform.at(end)));
            Some(Self { input, sign: trend.sign, range })
        };
        trends.iter().filter_map(of).collect()
    }
}

impl StudentGraph {
    /// Moves the parameters to the nearest that obey the constraints.
    pub fn enforce_trends(&mut self) {
        for index in 0..self.constraints.len() {
            let Constraint { input, sign, range } = self.constraints[index];
            let curve = self.curves.start + input;
            let Some((bias, rises)) = self.graph.nodes[curve].split_first() else { continue };
            let keep_sign = |value: &mut f32, sign: f32| *value = sign * (sign * *value).max(0.0);
            rises.iter().for_each(|edge| keep_sign(&mut self.graph.parameters[edge.at], 1.0));
            let (shape, bias) = (self.curve(curve), self.graph.parameters[bias.at]);
            let [low, high] = range.map(|end| shape.value(end) as f32 + bias);
            for edge in self.graph.nodes[self.outputs.clone()].iter().flat_map(|edges| &edges[1..]) {
                if edge.from == curve {
                    keep_sign(&mut self.graph.parameters[edge.at], sign);
                } else if let Some(square) = self.graph.nodes[edge.from].iter().find(|square| square.from == curve) {
                    let own = self.signs[edge.from - self.units.start];
                    keep_sign(&mut self.graph.parameters[edge.at], own);
                    let centre = &mut self.graph.parameters[square.at + 1];
                    *centre = if own == sign { centre.max(high + MARGIN) } else { centre.min(low - MARGIN) };
                }
            }
        }
    }
}
