//! Stochastic descent on the transfer set.

use rand::seq::SliceRandom;

use super::graph::StudentGraph;
use super::transfer::Minibatch;
use crate::fit::constants::student;
use crate::numeric::{Adam, BATCH, Batch, Generator, Stride, Term};
use crate::progress::Deadline;

impl StudentGraph {
    /// Factors move by a share of themselves, so that a unit can come to ignore an input and a ramp to be a step.
    /// Centres move by a share of their width.
    fn strides(&self) -> Vec<Stride> {
        // Logits span a few times as much as standardised numbers.
        let weight = Stride { relative: 0.2, ..Stride::of(if self.loss.has_classes() { 1.2 } else { 0.3 }) };
        // A curve moves slowly, since it carries every narrow unit with it.
        let (curve, mix) = (Stride::of(0.03), Stride::of(0.3));
        let factor = Stride { relative: 1.0, range: [-1e4, 1e4], ..Stride::of(0.2) };
        let sharpness = Stride { relative: 0.5, range: [1e-3, 1e6], ..Stride::of(0.0) };
        let mut strides = Vec::new();
        for (node, edges) in self.graph.nodes.iter().enumerate() {
            for edge in edges {
                match edge.term {
                    Term::Ramp => strides.extend([curve, Stride::of(0.2 / self.graph.of(edge)[2].max(2.0)), sharpness]),
                    Term::Square => strides.extend([factor, Stride::of(0.5 / self.graph.of(edge)[0].abs().max(0.5))]),
                    _ if self.outputs.contains(&node) => strides.push(weight),
                    _ if self.directions.contains(&node) => strides.push(mix),
                    _ => strides.push(curve),
                }
            }
        }
        strides
    }

    /// Fills in each node's values at a batch's rows.
    pub fn forward(&self, batch: &Minibatch, values: &mut [Batch]) {
        values[..batch.inputs.len()].copy_from_slice(&batch.inputs);
        self.embeddings.look_up(values);
        self.graph.forward(values);
    }

    /// Gives `visit` each row's means.
    #[inline]
    pub fn each_mean(&self, outputs: &[Batch], mut visit: impl FnMut(usize, &[f64])) {
        let mut means = vec![0.0; outputs.len()];
        for row in 0..BATCH {
            means.iter_mut().zip(outputs).for_each(|(mean, output)| *mean = output.0[row].into());
            self.loss.to_means(&mut means);
            visit(row, &means);
        }
    }

    /// The loss's weighted slope by each output.
    pub fn slopes(&self, batch: &Minibatch, outputs: &[Batch], slopes: &mut [Batch]) {
        if self.loss.is_squared_error() {
            for ((slopes, outputs), truth) in slopes.iter_mut().zip(outputs).zip(&batch.truth) {
                slopes.0 = std::array::from_fn(|row| batch.weights.0[row] * (outputs.0[row] - truth.0[row]));
            }
            return;
        }
        self.each_mean(outputs, |row, means| {
            for (output, &mean) in means.iter().enumerate() {
                let slope = self.loss.0[output].gradient(mean, batch.truth[output].0[row].into());
                // The last term rounds away a slope that would be subnormal in a product.
                slopes[output].0[row] = batch.weights.0[row] * (slope + 1e5 - 1e5) as f32;
            }
        });
    }

    /// Takes so many steps of Adam. If it `anneals`, the rate falls to zero on the way.
    pub fn train(
        &mut self,
        batches: &[Minibatch],
        steps: usize,
        anneals: bool,
        random: &mut Generator,
        deadline: Deadline,
    ) {
        let (mut adam, mut gradient) = (Adam::new(&self.strides()), vec![0.0; self.graph.parameters.len()]);
        let (mut values, mut slopes) = (vec![Batch::ZERO; self.outputs.end], vec![Batch::ZERO; self.outputs.end]);
        let table_stride = |&value: &f32| Stride::of(if value == 0.0 { 0.0 } else { student::TABLE_STRIDE });
        let mut table_adam = Adam::new(&self.embeddings.values.iter().map(table_stride).collect::<Vec<_>>());
        let mut table_gradient = vec![0.0; self.embeddings.values.len()];
        // Adam would take a full step for each row of a rare level, so long tables wait until most levels have come up.
        let longest = self.embeddings.tables.iter().map(|table| self.embeddings.own_values(table).count()).max();
        let period = longest.unwrap_or(0).div_ceil(student::LEVELS_A_BATCH).max(1);
        let read: Vec<usize> = (0..self.outputs.start).filter(|&node| !self.graph.nodes[node].is_empty()).collect();
        let mut order = Vec::new();
        for step in 0..steps {
            if step % 32 == 0 && deadline.has_passed() {
                return;
            }
            if order.is_empty() {
                order.extend(batches);
                order.shuffle(random);
            }
            let Some(batch) = order.pop() else { return };
            read.iter().for_each(|&node| slopes[node] = Batch::ZERO);
            self.forward(batch, &mut values);
            self.slopes(batch, &values[self.outputs.clone()], &mut slopes[self.outputs.clone()]);
            self.graph.backward(&values, &mut slopes, &mut gradient);
            let left = if anneals { 1.0 - step as f32 / steps as f32 } else { 1.0 };
            let rate = student::RATE * left * ((step + 1) as f32 / 20.0).min(1.0);
            adam.step(&mut self.graph.parameters, &gradient, rate);
            self.embeddings.gather(&batch.inputs, &mut slopes, &mut table_gradient);
            if (step + 1) % period == 0 && longest.is_some() {
                table_adam.step(&mut self.embeddings.values, &table_gradient, rate);
                table_gradient.fill(0.0);
            }
            self.enforce_trends();
        }
    }
}
