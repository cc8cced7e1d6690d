//! A perceptron of two hidden layers: the teacher for sums and ratios of many inputs.

use std::ops::Range;

use rand::Rng;
use rand::seq::SliceRandom;

use super::segments::{Segment, ramps, segments};
use crate::data::{Levels, View};
use crate::error::Result;
use crate::fit::constants::perceptron;
use crate::fit::problem::TrainingSet;
use crate::fit::validation::{Family, Function, Learned, Limits, Path};
use crate::numeric::{Adam, Matrix, Perceptron, Stride, generator};

/// The rows that are worked on at once.
const BLOCK: usize = 128;

/// It reads the inputs and their ramps, and is trained by Adam at one rate. The steps of its path are the running
/// mean of its parameters after ever more batches, each of which costs the same on any number of rows.
pub struct Layers;

struct Trained {
    segments: Vec<Segment>,
    perceptron: Perceptron,
}

/// The first layer's values, row after row. Far values are cut, since a perceptron would follow them anywhere.
fn embedded(segments: &[Segment], x: &Matrix, rows: Range<usize>) -> Vec<f32> {
    let mut values = Vec::with_capacity(rows.len() * (x.columns() + segments.len()));
    for first in rows.clone().step_by(BLOCK) {
        let block = x.row_range(first..rows.end.min(first + BLOCK));
        let ramps = ramps(segments, &block).mapped(|ramp| ramp.clamp(-0.5, 0.5));
        let all = block.mapped(|value| value.clamp(-6.0, 6.0)).beside(&ramps);
        values.extend(all.transposed().values().iter().map(|&value| value as f32));
    }
    values
}

/// Copies some rows into a batch.
fn load(batch: &mut [f32], all: &[f32], width: usize, rows: impl Iterator<Item = usize>) {
    batch.chunks_mut(width).zip(rows).for_each(|(place, row)| place.copy_from_slice(&all[row * width..][..width]));
}

impl Function for Trained {
    fn outputs(&self, x: &Matrix) -> Matrix {
        let (widths, mut pass) = (&self.perceptron.widths, self.perceptron.pass(BLOCK));
        let mut outputs = Matrix::zeros(x.rows(), widths[3]);
        for first in (0..x.rows()).step_by(BLOCK) {
            let rows = first..x.rows().min(first + BLOCK);
            load(&mut pass.values[0], &embedded(&self.segments, x, rows.clone()), widths[0], 0..rows.len());
            self.perceptron.forward(&mut pass);
            for (output, values) in pass.values[3].chunks(BLOCK).enumerate() {
                outputs.column_mut(output)[first..]
                    .iter_mut()
                    .zip(values)
                    .for_each(|(entry, &value)| *entry = value.into());
            }
        }
        outputs
    }
}

impl Family for Layers {
    fn name(&self) -> String {
        "perceptron".into()
    }

    fn view(&self) -> View {
        View { levels: Levels::Pooled(perceptron::FLAGS), ..View::POOLED }
    }

    fn patience(&self) -> usize {
        1
    }

    fn path(&self, train: TrainingSet, limits: Limits) -> Result<Path<'_>> {
        let (rows, count, mut random) =
            (train.rows.len(), train.truth.columns(), generator(limits.seed, 200 + train.split as u64));
        let segments = segments(&train.x, (rows / perceptron::ROWS_A_RAMP).clamp(1, perceptron::MOST_RAMPS));
        let hidden = perceptron::WIDTH;
        let widths = vec![train.x.columns() + segments.len(), hidden, hidden, count];
        // A long table is taken a stretch at a time. Its rows are in random order, so each is a fair sample.
        let stretch = rows.div_ceil((rows * widths[0]).div_ceil(perceptron::MOST_VALUES).max(1));
        let (mut x, mut first, mut epochs) = (Vec::new(), 0, 0);
        let (mut parameters, mut strides) = (Vec::new(), Vec::new());
        for (layer, pair) in widths.windows(2).enumerate() {
            let reach = if layer == 2 { 0.1 } else { 2.0 } / (pair[0] as f32).sqrt();
            parameters.extend((0..pair[0] * pair[1]).map(|_| random.gen_range(-reach..reach)));
            strides.resize(parameters.len(), Stride { decay: perceptron::DECAY, ..Stride::of(1.0) });
            match layer {
                2 => parameters
                    .extend(train.loss.constant(&train.truth, &train.weights).into_iter().map(|bias| bias as f32)),
                _ => parameters.extend((0..pair[1]).map(|_| random.gen_range(-0.5..0.5))),
            }
            strides.resize(parameters.len(), Stride::of(1.0));
        }
        let (mut mean, mut gradient, mut adam) = (parameters.clone(), vec![0.0; parameters.len()], Adam::new(&strides));
        let mut perceptron = Perceptron { widths, parameters };
        let length = if rows > 2000 { 128 } else { 64 };
        let (mut pass, mut order, mut done) = (perceptron.pass(length), Vec::new(), 0);
        let (most, rate) = ((perceptron::STEPS * (rows as f64).sqrt()).min(30_000.0) as usize, perceptron::RATE);
        let checks = std::iter::successors(Some((most / 26).max(20)), |steps| Some(steps * 3 / 2)).take(9);
        Ok(Box::new(checks.map(move |steps| {
            while done < steps && !limits.deadline.has_passed() {
                while order.len() < length {
                    if epochs == 0 || stretch < rows {
                        first = (epochs * stretch % rows).min(rows - stretch);
                        x = embedded(&segments, &train.x, first..first + stretch);
                    }
                    epochs += 1;
                    order.extend(0..stretch);
                    order.shuffle(&mut random);
                }
                let batch = order.split_off(order.len() - length);
                load(&mut pass.values[0], &x, perceptron.widths[0], batch.iter().copied());
                perceptron.forward(&mut pass);
                let mut means = vec![0.0; count];
                for (place, &row) in batch.iter().enumerate() {
                    (0..count).for_each(|output| means[output] = pass.values[3][output * length + place].into());
                    train.loss.to_means(&mut means);
                    for (output, &mean) in means.iter().enumerate() {
                        let slope = train.loss.0[output].gradient(mean, train.truth[(first + row, output)]);
                        pass.slopes[3][output * length + place] = (train.weights[first + row] * slope) as f32;
                    }
                }
                perceptron.backward(&mut pass, &mut gradient);
                done += 1;
                adam.step(&mut perceptron.parameters, &gradient, rate * (done as f32 / 20.0).min(1.0));
                let share = (10.0 / done as f32).min(1.0);
                mean.iter_mut().zip(&perceptron.parameters).for_each(|(mean, value)| *mean += share * (value - *mean));
            }
            let perceptron = Perceptron { widths: perceptron.widths.clone(), parameters: mean.clone() };
            Ok(Learned::new(&train.encoding, Trained { segments: segments.clone(), perceptron }))
        })))
    }
}
