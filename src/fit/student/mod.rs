//! The small network that learns from the teachers: trained large, then pruned to each size in turn.

mod birth;
mod embedding;
mod graph;
mod monotone;
mod prune;
mod train;
mod transfer;

use std::sync::Arc;

use self::embedding::{Embeddings, with_free_coordinates};
use self::graph::{Shape, StudentGraph};
use self::monotone::Constraint;
pub use self::monotone::Trend;
use self::transfer::Sources;
use super::constants::{LONG, noise, student, transfer as mixes};
use super::parts::Part;
use super::problem::{Encoding, FeatureNetwork, Problem, TrainingSet};
use super::teachers::Ensemble;
use super::validation::{Family, Learned, Limits, Path, Role};
use crate::data::{Feature, Transform, View};
use crate::error::{Error, ErrorKind, Result};
use crate::numeric::generator;

/// How much work a student gets.
#[derive(Clone, Copy)]
pub struct Effort {
    pub units: usize,
    pub directions: usize,
    pub ramps: usize,
    /// The least coordinates of a category.
    pub coordinates: usize,
    pub mixes: usize,
    /// The share that a row's own target has in what the student learns there.
    pub own_share: f64,
    /// Batches for each size.
    pub steps: usize,
    /// The largest size that is kept, and the smallest.
    pub bytes: (usize, usize),
}

impl Effort {
    pub fn of(problem: &Problem<'_>, limits: Limits) -> Result<Self> {
        let (all_rows, outputs) = (problem.rows(problem.all_rows()), problem.truth.columns());
        let (rows, has) = (all_rows.len().min(limits.most_rows) as f64, |part| usize::from(limits.parts.has(part)));
        let (pooled, selected) = (problem.features(View::POOLED)?, &problem.selected[problem.all_rows()]);
        let features =
            |least| with_free_coordinates(&pooled, (problem.inputs, selected), &[], least, &mut generator(0, 0));
        let fits = |&least: &usize| features(least).len() <= student::MOST_FEATURES;
        let coordinates = (2..=student::COORDINATES).rev().find(fits).unwrap_or(1);
        let features = features(coordinates);
        let inputs = features.len();
        let levels = |own: &Feature| if let Transform::Table(values) = &own.transform { values.len() } else { 0 };
        let directions = if inputs > 1 {
            has(Part::Directions) * inputs.min((inputs / 3).clamp(student::DIRECTIONS.0, student::DIRECTIONS.1))
        } else {
            0
        };
        let axes = (inputs + directions).min(student::UNIT_AXES);
        let affordable = student::MOST_TERMS / axes.max(1);
        let units =
            ((student::UNITS * rows.sqrt()) as usize).clamp(8, student::MOST_UNITS).min(affordable).max(2 * outputs);
        let dense_bytes = 4 * (units * (2 * axes + outputs) + features.iter().map(levels).sum::<usize>());
        let length = usize::from(rows > LONG as f64);
        Ok(Self {
            units,
            directions,
            ramps: has(Part::Ramps) * student::RAMPS,
            coordinates,
            mixes: has(Part::Mixup) * ((mixes::MIXES[length] * rows) as usize).clamp(2000, mixes::MOST_MIXES),
            own_share: has(Part::OwnTargets) as f64 * mixes::OWN_SHARE[length],
            steps: ((student::STEPS[length] * rows.sqrt()) as usize).clamp(400, 10_000),
            bytes: (dense_bytes * 4 / 5 + 100 * inputs, 64),
        })
    }

    /// About how long the students of all splits take.
    pub fn seconds(self, problem: &Problem<'_>) -> f64 {
        let turns = (problem.all_rows() + 1).div_ceil(rayon::current_num_threads());
        turns as f64
            * (2e-8 * (self.steps * self.bytes.0.min(8 * student::MOST_TERMS)) as f64 + 2e-5 * self.mixes as f64)
    }

    /// Less of everything, until it is likely to meet the deadline.
    pub fn within(mut self, problem: &Problem<'_>, limits: Limits) -> Self {
        while self.units > 4 && limits.deadline.is_within(self.seconds(problem)) {
            let less = |amount: usize| amount * 4 / 5;
            (self.units, self.steps, self.bytes.0) =
                (less(self.units), less(self.steps).max(100), less(self.bytes.0).max(256));
            self.mixes = less(less(self.mixes));
        }
        self
    }

    /// One size, since the noise needs little.
    pub fn for_noise(problem: &Problem<'_>) -> Self {
        let rows = problem.folds.all.len();
        let ((units, size), steps) = (noise::STUDENT[usize::from(rows > LONG)], (6 * rows.isqrt()).clamp(100, 1000));
        Self { units, directions: 0, ramps: 4, coordinates: 0, mixes: 1000, own_share: 0.5, steps, bytes: (size, size) }
    }

    /// The sizes from the largest down. They are powers of √2 apart, and meet any cap exactly.
    fn sizes(self, cap: usize) -> impl Iterator<Item = usize> {
        let anchor = if cap < self.bytes.0 { cap } else { 4096 } as f64;
        let sizes = (-30..30).rev().map(move |halves| (anchor * (0.5 * f64::from(halves)).exp2()) as usize);
        sizes.filter(move |&size| size <= self.bytes.0.min(cap) && size >= self.bytes.1.min(cap))
    }
}

/// Gaussian units on learned curves, coordinates of categories and directions. Its path runs from the largest size to
/// the smallest, and a step costs the batches times the numbers that are left, whatever the rows.
pub struct Student<'a> {
    pub problem: &'a Problem<'a>,
    /// For each split, and for all rows.
    pub teachers: &'a [Ensemble],
    pub trends: &'a [Trend],
    pub effort: Effort,
}

impl Family for Student<'_> {
    fn name(&self) -> String {
        "student".into()
    }

    fn role(&self) -> Role {
        Role::Student
    }

    fn view(&self) -> View {
        View::POOLED
    }

    fn most_rows(&self) -> usize {
        mixes::MOST_ROWS
    }

    fn path(&self, mut train: TrainingSet, limits: Limits) -> Result<Path<'_>> {
        let Self { problem, effort, trends, .. } = *self;
        let (inputs, seed) = (problem.inputs, limits.seed.wrapping_add(train.split as u64));
        let (mut random, mut births) = (generator(seed, 13), generator(seed, 15));
        let selected = (inputs, &problem.selected[train.split][..]);
        let mut features =
            with_free_coordinates(&train.encoding.features, selected, &train.rows, effort.coordinates, &mut random);
        // A cycle would break a date's trend.
        features.retain(|own| {
            !matches!(own.transform, Transform::Wave { .. }) || trends.iter().all(|trend| trend.input != own.input)
        });
        train.x = inputs.encode(&features, &train.rows).rounded();

        let embeddings = Embeddings::of(&features, inputs);
        let encoding =
            Encoding { features: embeddings.written_into(&features, |level, _| level as f64), is_rounded: true };
        let teachers = &self.teachers[train.split];
        let sources = Sources { problem, teachers, encoding: &encoding, train: &train };
        let batches = sources.minibatches(effort.mixes, effort.own_share, seed);
        let units = effort.units.min(limits.max_units.saturating_mul(4)) * usize::from(!features.is_empty());
        let shape = Shape { units, directions: effort.directions.min(units).min(features.len()), ramps: effort.ramps };
        let mut graph =
            StudentGraph::new(&train, shape, embeddings, Constraint::all(inputs, &features, trends), &mut random);

        let learned = move |graph: &StudentGraph| graph.embeddings.written_into(&features, |_, value| value.into());
        let mut is_new = true;
        Ok(Box::new(effort.sizes(limits.max_bytes).map_while(move |size| {
            let bytes =
                |graph: &StudentGraph| problem.bytes(&FeatureNetwork::new(inputs, &learned(graph), &graph.network()));
            let mut train = |graph: &mut StudentGraph, share: f64, anneals: bool| {
                graph.train(&batches, (share * effort.steps as f64) as usize, anneals, &mut random, limits.deadline);
            };
            let is_too_large = |graph: &StudentGraph| bytes(graph) > size || graph.units() > limits.max_units;
            for wave in (1..=student::WAVES).filter(|_| is_new) {
                graph.add_units(&batches, units * wave / student::WAVES - graph.units(), &mut births);
                train(&mut graph, 0.6, true);
            }
            is_new = false;
            // A little at a time, so that what is left can take over.
            while is_too_large(&graph) && !limits.deadline.has_passed() {
                let (most_bytes, most_units) = (
                    size.max((bytes(&graph) as f64 * student::KEPT_SHARE) as usize),
                    limits.max_units.max(graph.units() * 3 / 4),
                );
                if !graph.prune(&batches, &|graph| bytes(graph) <= most_bytes, most_units) {
                    return None;
                }
                let is_last = !is_too_large(&graph);
                train(&mut graph, if is_last { 0.7 } else { 0.3 }, is_last);
            }
            if !graph.graph.parameters.iter().chain(&graph.embeddings.values).all(|parameter| parameter.is_finite()) {
                let message = "the student's training diverged; try another --seed";
                return Some(Err(Error::new(ErrorKind::IllConditioned, message)));
            }
            let encoding = Arc::new(Encoding { features: learned(&graph), is_rounded: true });
            (!limits.deadline.has_passed()).then(|| Ok(Learned::new(&encoding, graph.network())))
        })))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Progress;
    use crate::fit::problem::fixture;
    use crate::fit::teachers::{Matern, Stack, Teachers};
    use crate::fit::validation::Run;

    #[test]
    fn it_learns_a_slope_for_each_level_and_each_size_keeps_its_bytes() {
        let table = fixture::Table::of("kind,x,y", 400, |row| {
            let x = (row as f64).sin();
            format!("k{},{x},{}", row % 8, x * (row % 8) as f64 / 4.0 - x)
        });
        let (problem, limits) = (&table.problem(), Limits::none(0));
        let teachers = Teachers::of(problem, vec![Box::new(Matern)], limits).unwrap();
        let teachers = &Stack::of(problem, &teachers).ensembles(problem, &teachers);
        let effort = Effort::of(problem, limits).unwrap();
        let run = Run::of(problem, &Student { problem, teachers, trends: &[], effort }, limits, &Progress::default())
            .unwrap();
        // The target's standard deviation is 0.41, and no sum of a function of each input explains any of it.
        assert!(run.error() < 0.02, "{}", run.error());
        for (step, size) in run.steps.iter().zip(effort.sizes(usize::MAX)).filter(|(_, size)| *size > 200) {
            assert!(step.models.iter().all(|model| problem.bytes(&model.network(problem.inputs).unwrap()) <= size));
        }
    }
}
