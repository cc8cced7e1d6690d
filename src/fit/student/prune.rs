//! Removes the edges that do least for their bytes.
//!
//! In a sum, the other edges make up for a removed one by least squares, as in Hassibi and Stork's optimal brain
//! surgeon. A unit that stops reading an axis gets the weight that keeps it closest to what it was. A level of a
//! category loses its own coordinate, and shares that of the others which have.

use rand::Rng;

use super::embedding::Table;
use super::graph::StudentGraph;
use super::transfer::Minibatch;
use crate::fit::constants::student;
use crate::network::Ramp;
use crate::numeric::{BATCH, Batch, Cholesky, Edge, Matrix, Term, axpy, dot, exp_in_place, generator, stats};

/// Each node's values on a sample of the transfer set, and how much the loss minds a change in them.
struct Survey {
    values: Matrix,
    /// Roots of the loss's curvature.
    sensitivities: Matrix,
}

/// One node's edges, or a table's levels, in the order in which they should go. The outputs count as one node.
struct Plan {
    node: usize,
    /// The place of each edge, with its loss for each number saved.
    removals: Vec<(usize, f64)>,
    /// For a sum: after each removal, the first parameter of each edge (rows) of each node (columns).
    remedies: Vec<Matrix>,
}

impl StudentGraph {
    fn survey(&self, batches: &[Minibatch]) -> Survey {
        let (batches, nodes) = (&batches[..batches.len().min(student::PRUNING_BATCHES)], self.outputs.end);
        let mut survey = Survey {
            values: Matrix::zeros(BATCH * batches.len(), nodes),
            sensitivities: Matrix::zeros(BATCH * batches.len(), nodes),
        };
        let (mut values, mut gradient, mut random) =
            (vec![Batch::ZERO; nodes], self.graph.parameters.clone(), generator(0, 14));
        for (index, batch) in batches.iter().enumerate() {
            // With random signs at the outputs, one backward pass gives the sum of their squared derivatives on average.
            let mut slopes = vec![Batch::ZERO; nodes];
            self.forward(batch, &mut values);
            self.each_mean(&values[self.outputs.clone()], |row, means| {
                for (output, &mean) in means.iter().enumerate() {
                    // A class that is sure can still be shaken by a large change.
                    let size = (batch.weights.0[row]
                        * (self.loss.0[output].curvature(mean) as f32 + 0.01 / means.len() as f32))
                        .sqrt();
                    slopes[self.outputs.start + output].0[row] = if random.r#gen() { size } else { -size };
                }
            });
            self.graph.backward(&values, &mut slopes, &mut gradient);
            let outputs = &slopes[self.outputs.clone()];
            slopes[self.outputs.start] = Batch(std::array::from_fn(|row| {
                (outputs.iter().map(|slopes| slopes.0[row].powi(2)).sum::<f32>() / outputs.len() as f32).sqrt()
            }));
            for (matrix, batches) in [(&mut survey.values, &values), (&mut survey.sensitivities, &slopes)] {
                for (node, batch) in batches.iter().enumerate() {
                    matrix.column_mut(node)[index * BATCH..]
                        .iter_mut()
                        .zip(batch.0)
                        .for_each(|(entry, value)| *entry = value.into());
                }
            }
        }
        survey
    }

    /// The numbers that go with an edge: its own, and its share of the node that it reads.
    fn saving(&self, edge: &Edge, width: usize, readers: &[usize]) -> f64 {
        let table = edge.from.checked_sub(self.curves.start).and_then(|input| self.embeddings.table(input));
        let behind = match table {
            Some(table) => self.embeddings.own_values(table).count() + table.entries.len().div_ceil(32),
            None => self.graph.nodes[edge.from].iter().map(|edge| edge.term.parameters()).sum(),
        };
        (width * edge.term.parameters()) as f64 + behind as f64 / readers[edge.from].max(1) as f64
    }

    fn plan_sum(&self, node: usize, survey: &Survey, readers: &[usize]) -> Plan {
        let (edges, width) = (&self.graph.nodes[node], if node == self.outputs.start { self.outputs.len() } else { 1 });
        let mut design = survey.values.select_columns(&edges.iter().map(|edge| edge.from).collect::<Vec<_>>());
        for (place, edge) in edges.iter().enumerate() {
            let own: Vec<f64> = self.graph.of(edge).iter().map(|&value| value.into()).collect();
            let shape = |value: f64| match edge.term {
                Term::Bias => 1.0,
                Term::Ramp => Ramp { height: 1.0, centre: own[1], sharpness: own[2] }.value(value),
                _ => value,
            };
            design.column_mut(place).iter_mut().for_each(|value| *value = shape(*value));
        }
        let gram = design.with_rows_scaled(survey.sensitivities.column(node)).lower_gram();
        // The ridge keeps the edges from making up for each other with large weights that cancel.
        let ridge = 1e-4 * gram[(0, 0)] + 1e-10 * stats::range(gram.values()).1 + 1e-30;
        let mut plan = Plan { node, removals: Vec::new(), remedies: Vec::new() };
        let Some(mut inverse) = Cholesky::ridged(gram, ridge).map(|factor| factor.inverse()) else { return plan };
        let mut weights = Matrix::from_fn(edges.len(), width, |place, own| {
            self.graph.of(&self.graph.nodes[node + own][place])[0].into()
        });
        let mut left: Vec<usize> = (if self.curves.contains(&node) { 2 } else { 1 }..edges.len()).collect();
        let savings: Vec<f64> = edges.iter().map(|edge| self.saving(edge, width, readers)).collect();
        let mut worst: f64 = 0.0;
        while left.len() > usize::from(self.directions.contains(&node)) {
            let cost = |place: usize| {
                (0..width).map(|own| weights[(place, own)].powi(2)).sum::<f64>()
                    / (inverse[(place, place)] * savings[place])
            };
            let place = left.swap_remove(stats::least(left.iter().map(|&place| cost(place))).unwrap_or(0));
            worst = worst.max(cost(place));
            let column = inverse.column(place).to_vec();
            for own in 0..width {
                let step = -weights[(place, own)] / column[place];
                axpy(weights.column_mut(own), step, &column);
            }
            left.iter().for_each(|&other| axpy(inverse.column_mut(other), -column[other] / column[place], &column));
            plan.removals.push((place, worst));
            plan.remedies.push(weights.clone());
        }
        plan
    }

    /// A unit's values, each times the root of the loss's curvature, as it is and then without each of some sets of edges.
    /// For each set: the factor on its weight that makes up for them best, and the loss that is left.
    fn without(&self, node: usize, survey: &Survey, sets: &[Vec<usize>]) -> Vec<(f64, f64)> {
        let (edges, roots) = (&self.graph.nodes[node], survey.sensitivities.column(node));
        let add_exponent = |sums: &mut [f64], edge: &Edge, sign: f64| {
            let [factor, centre] = [0, 1].map(|index| f64::from(self.graph.of(edge)[index]));
            let weight = -0.5 * sign * factor * factor;
            sums.iter_mut()
                .zip(survey.values.column(edge.from))
                .for_each(|(sum, z)| *sum += weight * (z - centre) * (z - centre));
        };
        let values = |mut exponents: Vec<f64>| {
            exponents.iter_mut().for_each(|exponent| *exponent = exponent.clamp(-100.0, 0.0));
            exp_in_place(&mut exponents);
            exponents.iter_mut().zip(roots).for_each(|(value, root)| *value *= root);
            exponents
        };
        let mut exponents = vec![0.0; roots.len()];
        edges.iter().for_each(|edge| add_exponent(&mut exponents, edge, 1.0));
        let before = values(exponents.clone());
        let outcome = |set: &Vec<usize>| {
            let mut rest = exponents.clone();
            set.iter().for_each(|&place| add_exponent(&mut rest, &edges[place], -1.0));
            let after = values(rest);
            let factor = dot(&before, &after) / dot(&after, &after).max(f64::MIN_POSITIVE);
            (factor, dot(&before, &before) - factor * dot(&before, &after))
        };
        sets.iter().map(outcome).collect()
    }

    fn plan_unit(&self, node: usize, survey: &Survey, readers: &[usize]) -> Plan {
        let edges = &self.graph.nodes[node];
        let outcomes = self.without(node, survey, &(0..edges.len()).map(|place| vec![place]).collect::<Vec<_>>());
        // The other units will make up for part of the loss, which a sum's plan has already counted.
        let share = student::UNSHARED_LOSS;
        let cost =
            |(place, (_, loss)): (usize, (f64, f64))| (place, share * loss / self.saving(&edges[place], 1, readers));
        let mut removals: Vec<(usize, f64)> = outcomes.into_iter().enumerate().map(cost).collect();
        removals.sort_by(|a, b| a.1.total_cmp(&b.1));
        removals.pop();
        Plan { node, removals, remedies: Vec::new() }
    }

    /// A survey is too small to hold the rare levels, so each one's share of the rows stands for them.
    fn plan_table(&self, table: &Table, survey: &Survey) -> Plan {
        let roots = survey.sensitivities.column(table.feature);
        let curvature = student::UNSHARED_LOSS * dot(roots, roots);
        let cost = |(level, value): (usize, f32)| (level, curvature * table.shares[level] * f64::from(value).powi(2));
        let mut removals: Vec<(usize, f64)> = self.embeddings.own_values(table).map(cost).collect();
        removals.sort_by(|a, b| a.1.total_cmp(&b.1));
        removals.pop();
        // A short table is stored whole, and would save nothing.
        removals.retain(|_| table.entries.len() > student::SHORT_TABLE);
        Plan { node: table.feature, removals, remedies: Vec::new() }
    }

    /// Makes the first `counts` removals of each plan. Only with a survey do the units' weights make up for theirs.
    fn after(&self, plans: &[Plan], counts: &[usize], survey: Option<&Survey>) -> Self {
        let mut pruned = self.clone();
        // The outputs' plan comes first, so that a unit's factor applies to its final weight.
        for (plan, &count) in plans.iter().zip(counts).filter(|(_, count)| **count > 0) {
            let gone: Vec<usize> = plan.removals[..count].iter().map(|(place, _)| *place).collect();
            if let Some(table) = self.embeddings.table(plan.node) {
                gone.iter().for_each(|level| pruned.embeddings.values[table.entries.start + level] = 0.0);
                continue;
            }
            let remedy = plan.remedies.get(count - 1);
            for own in 0..remedy.map_or(1, Matrix::columns) {
                let edges =
                    self.graph.nodes[plan.node + own].iter().enumerate().filter(|(place, _)| !gone.contains(place));
                if let Some(remedy) = remedy {
                    edges
                        .clone()
                        .for_each(|(place, edge)| pruned.graph.parameters[edge.at] = remedy[(place, own)] as f32);
                }
                pruned.graph.nodes[plan.node + own] = edges.map(|(_, edge)| *edge).collect();
            }
            if let Some(survey) = survey.filter(|_| remedy.is_none()) {
                let factor = self.without(plan.node, survey, &[gone])[0].0 as f32;
                let weights =
                    self.graph.nodes[self.outputs.clone()].iter().flatten().filter(|edge| edge.from == plan.node);
                weights.for_each(|edge| pruned.graph.parameters[edge.at] *= factor);
            }
        }
        pruned.sweep();
        pruned
    }

    /// Removes as little as makes it small enough and leaves at most so many units. False if nothing can.
    pub fn prune(&mut self, batches: &[Minibatch], is_small_enough: &dyn Fn(&Self) -> bool, most_units: usize) -> bool {
        let (survey, readers) = (self.survey(batches), self.readers());
        let plan = |node: usize| match self.units.contains(&node) {
            true => self.plan_unit(node, &survey, &readers),
            false => self.plan_sum(node, &survey, &readers),
        };
        let nodes = (self.curves.start..=self.outputs.start).rev().filter(|&node| !self.graph.nodes[node].is_empty());
        let tables = self.embeddings.tables.iter().map(|table| self.plan_table(table, &survey));
        let plans: Vec<Plan> = nodes.map(plan).chain(tables).collect();
        let is_unit =
            |(place, _): &(usize, f64)| self.units.contains(&self.graph.nodes[self.outputs.start][*place].from);
        let units = plans[0].removals.iter().enumerate().filter(|(_, removal)| is_unit(removal));
        let forced = units.take(self.units().saturating_sub(most_units)).last().map_or(0, |(index, _)| index + 1);
        let mut costs: Vec<(f64, usize)> = Vec::new();
        plans
            .iter()
            .enumerate()
            .for_each(|(index, plan)| costs.extend(plan.removals.iter().map(|(_, cost)| (*cost, index))));
        costs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let counts = |removed: usize| {
            let mut counts = vec![0; plans.len()];
            costs[..removed].iter().for_each(|&(_, plan)| counts[plan] += 1);
            counts[0] = counts[0].max(forced);
            counts
        };
        let amounts: Vec<usize> = (0..=costs.len()).collect();
        let enough = amounts.partition_point(|&removed| !is_small_enough(&self.after(&plans, &counts(removed), None)));
        if enough > costs.len() || enough + forced == 0 {
            return false;
        }
        *self = self.after(&plans, &counts(enough), Some(&survey));
        self.enforce_trends();
        true
    }
}
