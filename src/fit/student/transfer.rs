//! The transfer set that a student learns from: the rows and many mixes of neighbours, each with the teachers' mean.

use std::collections::{BTreeMap, HashSet};

use rand::Rng;
use rand::seq::SliceRandom;

use crate::data::Inputs;
use crate::fit::constants::transfer;
use crate::fit::problem::{Encoding, Problem, TrainingSet};
use crate::fit::teachers::Ensemble;
use crate::numeric::{BATCH, Batch, Cells, Matrix, generator, squared_distance, stats};

/// One batch of the transfer set.
pub struct Minibatch {
    /// Each feature's values; for a table that the student learns, the places of the levels.
    pub inputs: Vec<Batch>,
    /// For each output, on the scale of the means.
    pub truth: Vec<Batch>,
    pub weights: Batch,
}

/// Points as two rows each, as in Zhang and others' mixup. The training rows come first, each paired with itself.
struct Mixup {
    pairs: Vec<(usize, usize)>,
    rows: usize,
    seed: u64,
}

impl Mixup {
    /// A row's partner is the nearest different one of a few that are drawn from its cell. On few rows, fewer are
    /// drawn, so that the mixes fill the space between the rows.
    fn of(rows: &[usize], x: &Matrix, count: usize, seed: u64) -> Self {
        let (points, cells, mut random) = (x.to_rows(), Cells::of(x, transfer::CELL, 0.0), generator(seed, 11));
        let mut cell_of = vec![&[][..]; points.len()];
        cells.all().into_iter().for_each(|rows| rows.iter().for_each(|&row| cell_of[row] = rows));
        let tries = (points.len() / 12).clamp(1, transfer::TRIES);
        let pair = |index: usize| {
            let row = index % points.len();
            let drawn = (0..if index < points.len() { 0 } else { tries }).map(|_| cell_of[row].choose(&mut random));
            let others: Vec<usize> = drawn.flatten().copied().collect();
            let distances = others.iter().map(|&other| squared_distance(&points[row], &points[other]));
            let nearest = stats::least(distances.map(|distance| if distance > 0.0 { distance } else { f64::NAN }));
            (rows[row], rows[nearest.map_or(row, |nearest| others[nearest])])
        };
        Self { pairs: (0..count).map(pair).collect(), rows: points.len(), seed }
    }

    /// Each cell is that of one of the two rows, or lies on the line through them. Categories, blanks and dates with
    /// cycles have nothing between them.
    fn cells(&self, inputs: &Inputs, input: usize) -> Vec<f64> {
        let (cells, turn) = (inputs.cells(input), inputs.order.iter().position(|&own| own == input).unwrap_or(0));
        let span = inputs.described[input].coding.span().filter(|_| !inputs.has_cycles(input));
        // New rows will mostly repeat an input's values if the training rows do.
        let seen: HashSet<u64> =
            self.pairs[..self.rows.min(1000)].iter().map(|(row, _)| cells[*row].to_bits()).collect();
        let repeats = 1.0 - seen.len() as f64 / self.rows.min(1000) as f64;
        let ([least, most], mut random) = (transfer::COPIED, generator(self.seed, 1000 + turn as u64));
        let copied = least + (most - least) * repeats.powi(8);
        let mixed = |&(row, other): &(usize, usize)| {
            let (own, other, share) = (cells[row], cells[other], random.gen_range(-0.25..0.75));
            let is_between = !random.gen_bool(copied) && (own - other).abs() > 0.0;
            match span.filter(|_| is_between) {
                Some(span) => {
                    let [own, other] = [own, other].map(|cell| span.scale.standardised(cell));
                    span.scale.value(own + share * (other - own)).clamp(span.low, span.high)
                }
                None if share > 0.35 => other,
                None => own,
            }
        };
        self.pairs.iter().map(mixed).collect()
    }
}

/// What the transfer set is made from.
pub struct Sources<'a> {
    pub problem: &'a Problem<'a>,
    pub teachers: &'a Ensemble,
    /// The student's features, with the levels' places for the tables that it learns.
    pub encoding: &'a Encoding,
    pub train: &'a TrainingSet,
}

impl Sources<'_> {
    /// Shuffled batches of the rows and at least so many mixes. At a row itself, its own target has a share in the mean.
    pub fn minibatches(&self, mixes: usize, own_share: f64, seed: u64) -> Vec<Minibatch> {
        let Self { problem, teachers, encoding, train: TrainingSet { rows, x, truth, .. } } = *self;
        let count = (rows.len() + mixes).next_multiple_of(BATCH);
        let (mixup, mut inputs) = (Mixup::of(rows, x, count, seed), teachers.inputs());
        inputs.extend(encoding.features.iter().map(|feature| feature.input));
        let cells: BTreeMap<usize, Vec<f64>> =
            inputs.into_iter().map(|input| (input, mixup.cells(problem.inputs, input))).collect();
        let mut means = teachers.means(&problem.loss, count, &|input| &cells[&input]);
        for output in 0..means.columns() {
            let at_rows = means.column_mut(output).iter_mut().zip(truth.column(output));
            at_rows.for_each(|(mean, truth)| *mean += own_share * (truth - *mean));
        }
        let x = encoding.encode(count, |input| &cells[&input]);
        let mut order: Vec<usize> = (0..count).collect();
        order.shuffle(&mut generator(seed, 12));
        let minibatch = |places: &[usize]| {
            let batch = |values: &[f64]| Batch(std::array::from_fn(|row| values[places[row]] as f32));
            let batches = |matrix: &Matrix| (0..matrix.columns()).map(|column| batch(matrix.column(column))).collect();
            let weights = Batch(std::array::from_fn(|row| problem.weights[mixup.pairs[places[row]].0] as f32));
            Minibatch { inputs: batches(&x), truth: batches(&means), weights }
        };
        order.chunks(BATCH).map(minibatch).collect()
    }
}
