//! A student while it is trained: a graph from inputs over curves and directions to units and outputs.

use std::ops::Range;

use rand::Rng;
use rand_distr::StandardNormal;

use super::embedding::Embeddings;
use super::monotone::Constraint;
use crate::fit::problem::{Loss, TrainingSet};
use crate::fit::teachers::knots;
use crate::network::{Axes, Curve, Network, Ramp};
use crate::numeric::{Edge, Gaussian, Generator, Graph, Matrix, Norm, Term, stats};

pub struct Shape {
    pub units: usize,
    pub directions: usize,
    /// For each input.
    pub ramps: usize,
}

/// A node that has lost its edges keeps its place. Every sum starts with its bias, a curve's slope comes next, and all
/// outputs read the same nodes.
#[derive(Clone)]
pub struct StudentGraph {
    pub graph: Graph,
    /// The tables that give some of the inputs.
    pub embeddings: Embeddings,
    /// The nodes of each kind. The inputs come before them, one for each curve.
    pub curves: Range<usize>,
    pub directions: Range<usize>,
    pub units: Range<usize>,
    pub outputs: Range<usize>,
    pub loss: Loss,
    pub constraints: Vec<Constraint>,
    /// The sign that each unit's weight keeps while the unit reads a constrained curve.
    pub signs: Vec<f32>,
}

impl StudentGraph {
    /// Each curve starts halfway between its input and that input's ranks. There is room for units, but none yet.
    pub fn new(
        train: &TrainingSet,
        shape: Shape,
        embeddings: Embeddings,
        constraints: Vec<Constraint>,
        random: &mut Generator,
    ) -> Self {
        let (x, inputs) = (&train.x, train.x.columns());
        let (curves, directions) = (inputs..2 * inputs, 2 * inputs..2 * inputs + shape.directions);
        let units = directions.end..directions.end + shape.units;
        let outputs = units.end..units.end + train.truth.columns();
        let mut graph = Graph { nodes: vec![Vec::new(); outputs.end], parameters: Vec::new() };
        for (input, node) in curves.clone().enumerate() {
            // A table can hold any curve on itself.
            let knots = knots(x.column(input), 1 + if embeddings.table(input).is_some() { 0 } else { shape.ramps });
            let height = 0.5 * 3f64.sqrt() / knots.len().saturating_sub(2).max(1) as f64;
            let ramp = |three: &[f64]| Ramp { centre: three[1], sharpness: 2.0 / (three[2] - three[0]), height };
            let ramps: Vec<Ramp> = knots.windows(3).map(ramp).collect();
            let curve = Curve { input, slope: if ramps.is_empty() { 1.0 } else { 0.5 }, ramps };
            let values: Vec<f64> = x.column(input).iter().map(|&value| curve.value(value)).collect();
            let mean = stats::mean(&values);
            graph.connect(node, Term::Bias, input, &[-mean as f32]);
            graph.connect(node, Term::Weight, input, &[curve.slope as f32]);
            for Ramp { centre, sharpness, height } in curve.ramps {
                graph.connect(node, Term::Ramp, input, &[height, centre, sharpness].map(|value| value as f32));
            }
        }
        let is_free = |input: usize| constraints.iter().all(|constraint| constraint.input != input);
        let mix = Matrix::from_fn(inputs, shape.directions, |input, _| {
            f64::from(is_free(input)) * random.sample::<f64, _>(StandardNormal) / (inputs as f64).sqrt()
        });
        for (direction, node) in directions.clone().enumerate() {
            graph.connect(node, Term::Bias, 0, &[0.0]);
            for input in (0..inputs).filter(|&input| is_free(input)) {
                graph.connect(node, Term::Weight, curves.start + input, &[mix[(input, direction)] as f32]);
            }
        }
        for (node, bias) in outputs.clone().zip(train.loss.constant(&train.truth, &train.weights)) {
            graph.connect(node, Term::Bias, 0, &[bias as f32]);
            curves.clone().for_each(|from| graph.connect(node, Term::Weight, from, &[0.0]));
        }
        let signs = (0..shape.units).map(|unit| if unit % 2 == 0 { 1.0 } else { -1.0 }).collect();
        let mut student = Self {
            graph,
            embeddings,
            curves,
            directions,
            units,
            outputs,
            loss: train.loss.clone(),
            constraints,
            signs,
        };
        student.enforce_trends();
        student
    }

    pub fn alive(&self, nodes: &Range<usize>) -> Vec<usize> {
        nodes.clone().filter(|&node| !self.graph.nodes[node].is_empty()).collect()
    }

    pub fn units(&self) -> usize {
        self.alive(&self.units).len()
    }

    /// For each node, how many edges read it; the outputs count as one.
    pub fn readers(&self) -> Vec<usize> {
        let (mut readers, first_output) = (vec![0; self.outputs.end], self.outputs.start);
        for node in (0..=first_output).rev() {
            if node == first_output || readers[node] > 0 {
                self.graph.nodes[node]
                    .iter()
                    .filter(|edge| edge.term != Term::Bias)
                    .for_each(|edge| readers[edge.from] += 1);
            }
        }
        readers
    }

    /// Removes what no output depends on, and packs the parameters.
    pub fn sweep(&mut self) {
        let (readers, mut graph) =
            (self.readers(), Graph { nodes: vec![Vec::new(); self.outputs.end], parameters: Vec::new() });
        for node in (0..self.outputs.end).filter(|&node| readers[node] > 0 || self.outputs.contains(&node)) {
            self.graph.nodes[node]
                .iter()
                .for_each(|edge| graph.connect(node, edge.term, edge.from, self.graph.of(edge)));
        }
        self.embeddings.tables.retain(|table| readers[table.feature] > 0);
        self.graph = graph;
    }

    /// The curve of a node, without its bias.
    pub fn curve(&self, node: usize) -> Curve {
        let (edges, own) = (&self.graph.nodes[node], |edge: &Edge, index: usize| f64::from(self.graph.of(edge)[index]));
        let ramp = |edge: &Edge| Ramp { height: own(edge, 0), centre: own(edge, 1), sharpness: own(edge, 2) };
        Curve { input: edges[1].from, slope: own(&edges[1], 0), ramps: edges[2..].iter().map(ramp).collect() }
    }

    /// The same function, with the biases moved into the centres and the intercept.
    pub fn network(&self) -> Network {
        let (curves, directions, units) =
            (self.alive(&self.curves), self.alive(&self.directions), self.alive(&self.units));
        let (axes, nodes) = ([&curves[..], &directions].concat(), &self.graph.nodes);
        let own = |edge: &Edge, index: usize| f64::from(self.graph.of(edge)[index]);
        let mut offsets = vec![0.0; nodes.len()];
        for node in axes.iter().copied().chain(self.outputs.clone()) {
            let carried = nodes[node]
                .iter()
                .filter(|edge| edge.term == Term::Weight)
                .map(|edge| own(edge, 0) * offsets[edge.from]);
            offsets[node] = own(&nodes[node][0], 0) + carried.sum::<f64>();
        }
        let weights = |sources: &[usize], readers: &[usize]| {
            let mut matrix = Matrix::zeros(sources.len(), readers.len());
            for (column, &reader) in readers.iter().enumerate() {
                for edge in &nodes[reader][1..] {
                    sources.binary_search(&edge.from).into_iter().for_each(|row| matrix[(row, column)] = own(edge, 0));
                }
            }
            matrix
        };
        let unit = |&node: &usize| {
            let (mut centre, mut factors) = (vec![0.0; axes.len()], vec![0.0; axes.len()]);
            for edge in &nodes[node] {
                let axis = axes.partition_point(|&axis| axis < edge.from);
                (factors[axis], centre[axis]) = (own(edge, 0).abs(), own(edge, 1) - offsets[edge.from]);
            }
            Gaussian { centre, width: 1.0, norm: Norm::Diagonal(factors) }
        };
        let outputs: Vec<usize> = self.outputs.clone().collect();
        Network {
            inputs: self.curves.len(),
            axes: Some(Axes {
                directions: weights(&curves, &directions),
                curves: curves.iter().map(|&node| self.curve(node)).collect(),
            }),
            units: units.iter().map(unit).collect(),
            weights: weights(&units, &outputs),
            linear: Some(weights(&axes, &outputs)),
            intercept: offsets[self.outputs.clone()].to_vec(),
        }
    }
}
