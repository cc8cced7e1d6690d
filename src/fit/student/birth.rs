//! New units, where the student errs most.

use rand::Rng;
use rand::distributions::{Distribution, WeightedIndex};

use super::graph::StudentGraph;
use super::transfer::Minibatch;
use crate::fit::constants::student;
use crate::numeric::{BATCH, Batch, Generator, Graph, Term};

impl StudentGraph {
    /// Each axis with the root mean square of the units' factors on it, or with one that spans the data.
    fn usual_factors(&self, most_axes: usize) -> Vec<(usize, f32)> {
        let axes: Vec<usize> = self.alive(&(self.curves.start..self.directions.end));
        let mut squares = vec![1.0 / axes.len().min(most_axes) as f32; self.directions.end];
        self.graph.nodes[self.units.clone()]
            .iter()
            .flatten()
            .for_each(|edge| squares[edge.from] += self.graph.of(edge)[0].powi(2));
        axes.into_iter().map(|axis| (axis, (squares[axis] / (self.units() + 1) as f32).sqrt())).collect()
    }

    /// Adds units of no weight yet. Each is the one, among a few of different widths on one point, that goes most with
    /// the residuals; and points are drawn by their squared residuals.
    pub fn add_units(&mut self, batches: &[Minibatch], count: usize, random: &mut Generator) {
        let (mut values, axes) = (vec![Batch::ZERO; self.outputs.end], self.directions.end);
        let survey = |batch: &Minibatch| {
            let mut residuals = vec![Batch::ZERO; self.outputs.len()];
            self.forward(batch, &mut values);
            self.slopes(batch, &values[self.outputs.clone()], &mut residuals);
            (values[..axes].to_vec(), residuals)
        };
        let surveyed: Vec<(Vec<Batch>, Vec<Batch>)> = batches.iter().take(student::BIRTH_BATCHES).map(survey).collect();
        let square = |place: usize| {
            surveyed[place / BATCH].1.iter().map(|residuals| residuals.0[place % BATCH].powi(2)).sum::<f32>()
        };
        let Ok(places) = WeightedIndex::new((0..BATCH * surveyed.len()).map(|place| f64::from(square(place)) + 1e-30))
        else {
            return;
        };
        let (usual, tries) = (self.usual_factors(student::UNIT_AXES), student::TRIES);
        let mut pool = Graph { nodes: vec![Vec::new(); axes + tries * count], parameters: Vec::new() };
        for first in (axes..pool.nodes.len()).step_by(tries) {
            let place = places.sample(random);
            for node in first..first + tries {
                let narrowing = random.gen_range(student::NARROWING);
                let draw = |&(axis, factor): &(usize, f32)| {
                    (axis, factor * (narrowing + 0.7 * random.gen_range(-1.0f32..1.0)).exp())
                };
                let mut factors: Vec<(usize, f32)> = usual.iter().map(draw).collect();
                factors.sort_by(|a, b| b.1.total_cmp(&a.1));
                factors.truncate(student::UNIT_AXES);
                factors.sort_by_key(|(axis, _)| *axis);
                for (axis, factor) in factors {
                    pool.connect(node, Term::Square, axis, &[factor, surveyed[place / BATCH].0[axis].0[place % BATCH]]);
                }
            }
        }
        // For each of the pool: its squared length, then its product with each output's residuals.
        let (mut sums, mut values) =
            (vec![vec![0.0; 1 + self.outputs.len()]; tries * count], vec![Batch::ZERO; pool.nodes.len()]);
        for (coordinates, residuals) in &surveyed {
            values[..axes].copy_from_slice(coordinates);
            pool.forward(&mut values);
            for (sums, own) in sums.iter_mut().zip(&values[axes..]) {
                sums.iter_mut().zip([own].into_iter().chain(residuals)).for_each(|(sum, other)| *sum += own.dot(other));
            }
        }
        let gain = |&candidate: &usize| {
            sums[candidate][1..].iter().map(|sum| sum * sum).sum::<f32>() / (sums[candidate][0] + 1.0)
        };
        for (first, unit) in (0..sums.len()).step_by(tries).zip(self.units.start + self.units()..) {
            let best = (first..first + tries).max_by(|a, b| gain(a).total_cmp(&gain(b))).unwrap_or(first);
            pool.nodes[axes + best]
                .iter()
                .for_each(|edge| self.graph.connect(unit, edge.term, edge.from, pool.of(edge)));
            self.outputs.clone().for_each(|output| self.graph.connect(output, Term::Weight, unit, &[0.0]));
        }
        self.sweep();
        self.enforce_trends();
    }
}
