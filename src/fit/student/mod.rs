//! The small network that learns from the teachers: trained large, then pruned to each size in turn.

mod birth;
mod monotone;
mod prune;
mod pupil;
mod train;

use std::sync::Arc;

pub use self::monotone::Trend;
use self::pupil::{Pupil, Shape};
use super::constants::{lessons, noise, student};
use super::lessons::prepare;
use super::problem::{Problem, TrainingSet, View};
use super::teachers::Faculty;
use super::validation::{Family, Kind, Learned, Limits, Path};
use crate::error::{Error, ErrorKind, Result};
use crate::numeric::generator;

/// How much work a student gets.
#[derive(Clone, Copy)]
pub struct Effort {
    pub units: usize,
    pub directions: usize,
    pub ramps: usize,
    pub blends: usize,
    /// The share that a row's own target has in its lesson.
    pub say: f64,
    /// Batches for each size.
    pub steps: usize,
    /// The largest size that is kept, and the smallest.
    pub bytes: (usize, usize),
}

impl Effort {
    pub fn of(problem: &Problem<'_>, limits: Limits) -> Self {
        let (rows, outputs) =
            (problem.rows(problem.all_rows()).len().min(limits.most_rows) as f64, problem.y.columns());
        let inputs = problem.variables(View::USUAL, problem.all_rows()).len();
        let directions = if inputs > 1 { inputs.min(student::DIRECTIONS) } else { 0 };
        let affordable = student::MOST_TERMS / (inputs + directions);
        let units =
            ((student::UNITS * rows.sqrt()) as usize).clamp(8, student::MOST_UNITS).min(affordable).max(2 * outputs);
        let dense_bytes = 4 * units * (2 * (inputs + directions) + outputs);
        let length = usize::from(rows > lessons::LONG as f64);
        Self {
            units,
            directions,
            ramps: student::RAMPS,
            blends: ((lessons::BLENDS[length] * rows) as usize).clamp(2000, lessons::MOST_BLENDS),
            say: lessons::SAY[length],
            steps: ((student::STEPS[length] * rows.sqrt()) as usize).clamp(400, 10_000),
            bytes: (dense_bytes * 4 / 5 + 100 * inputs, 64),
        }
    }

    /// About how long the students of all splits take.
    pub fn seconds(self, problem: &Problem<'_>) -> f64 {
        let turns = (problem.all_rows() + 1).div_ceil(rayon::current_num_threads());
        turns as f64 * (2e-8 * (self.steps * self.bytes.0) as f64 + 2e-5 * self.blends as f64)
    }

    /// Less of everything, until it is likely to meet the deadline.
    pub fn within(mut self, problem: &Problem<'_>, limits: Limits) -> Self {
        while self.units > 4 && limits.deadline.is_within(self.seconds(problem)) {
            let less = |amount: usize| amount * 4 / 5;
            (self.units, self.steps, self.bytes.0) =
                (less(self.units), less(self.steps).max(100), less(self.bytes.0).max(256));
            self.blends = less(less(self.blends));
        }
        self
    }

    /// One size, since the noise needs little.
    pub fn for_noise(problem: &Problem<'_>) -> Self {
        let rows = problem.folds.all.len() as f64;
        let ((units, size), steps) =
            (noise::STUDENT[usize::from(rows > lessons::LONG as f64)], (6.0 * rows.sqrt()) as usize);
        Self {
            units,
            directions: 0,
            ramps: 4,
            blends: 1000,
            say: 0.5,
            steps: steps.clamp(100, 1000),
            bytes: (size, size),
        }
    }
}

/// Gaussian units on learned curves and directions. Its path runs from the largest size to the smallest, and a step
/// costs the batches times the numbers that are left, whatever the rows.
pub struct Student<'a> {
    pub problem: &'a Problem<'a>,
    /// For each split, and for all rows.
    pub faculties: &'a [Faculty],
    pub trends: &'a [Trend],
    pub effort: Effort,
}

impl Family for Student<'_> {
    fn name(&self) -> String {
        "student".into()
    }

    fn kind(&self) -> Kind {
        Kind::Student
    }

    fn most_rows(&self) -> usize {
        lessons::MOST_ROWS
    }

    fn path(&self, train: TrainingSet, limits: Limits) -> Result<Path<'_>> {
        let Self { problem, effort, .. } = *self;
        let seed = limits.seed.wrapping_add(train.split as u64);
        let lessons = prepare(problem, &train, &self.faculties[train.split], effort.blends, effort.say, seed);
        let (mut random, mut births) = (generator(seed, 13), generator(seed, 15));
        let units = effort.units.min(limits.max_units.saturating_mul(4));
        let shape =
            Shape { units, directions: effort.directions.min(units).min(train.variables.len()), ramps: effort.ramps };
        let mut pupil = Pupil::new(problem, &train, shape, self.trends, &mut random);
        let columns = problem.columns(View::USUAL, train.split);
        let bytes =
            move |pupil: &Pupil| problem.bytes(&pupil.network().reading(&columns, problem.features.x.columns()));
        // The sizes are powers of √2 apart, and meet any cap exactly.
        let anchor = if limits.max_bytes < effort.bytes.0 { limits.max_bytes } else { 4096 } as f64;
        let sizes = (-30..30).rev().map(move |halves| (anchor * (0.5 * f64::from(halves)).exp2()) as usize);
        let sizes = sizes.filter(move |&size| {
            size <= effort.bytes.0.min(limits.max_bytes) && size >= effort.bytes.1.min(limits.max_bytes)
        });
        let mut is_new = true;
        Ok(Box::new(sizes.map_while(move |size| {
            let mut train = |pupil: &mut Pupil, share: f64, anneals: bool| {
                pupil.train(&lessons, (share * effort.steps as f64) as usize, anneals, &mut random, limits.deadline);
            };
            let is_too_large = |pupil: &Pupil| bytes(pupil) > size || pupil.units() > limits.max_units;
            if is_new {
                for wave in 1..=student::WAVES {
                    pupil.add_units(&lessons, units * wave / student::WAVES - pupil.units(), &mut births);
                    train(&mut pupil, 0.6, true);
                }
            }
            is_new = false;
            // A little at a time, so that what is left can take over.
            while is_too_large(&pupil) && !limits.deadline.has_passed() {
                let (most_bytes, most_units) = (
                    size.max((bytes(&pupil) as f64 * student::KEPT_SHARE) as usize),
                    limits.max_units.max(pupil.units() * 3 / 4),
                );
                if !pupil.prune(&lessons, &|pupil| bytes(pupil) <= most_bytes, most_units) {
                    return None;
                }
                let is_last = !is_too_large(&pupil);
                train(&mut pupil, if is_last { 0.7 } else { 0.3 }, is_last);
            }
            if !pupil.graph.parameters.iter().all(|parameter| parameter.is_finite()) {
                return Some(Err(Error::new(
                    ErrorKind::IllConditioned,
                    "the student's training diverged; try another --seed",
                )));
            }
            (!limits.deadline.has_passed()).then(|| Ok(Arc::new(pupil.network()) as Learned))
        })))
    }
}
