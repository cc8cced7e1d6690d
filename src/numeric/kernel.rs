//! The Gaussian kernel that every algorithm uses.
//!
//! Vectors run along the rows, so that one loop serves any number of inputs. Distances come from
//! differences, never from `x² − 2xc + c²`, which loses digits far from the origin.

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::exp::{UNDERFLOW, exp};
use super::simd::{TILE, Tile};
use super::{Gaussian, Matrix, Norm};

/// Unit values that one task computes: far more work than handing it to another thread.
const TASK_VALUES: usize = 1 << 18;

/// `exp` of this is 1e-100: nothing beside any ridge, and products of two such values are still normal numbers.
const NEGLIGIBLE: f64 = -230.0;

/// The most tiles in a block of rows.
pub(super) const BLOCK: usize = 16;

/// Tiles of rows whose inputs, 16 kB of them, stay in the fastest cache while every unit passes over them.
pub(super) fn block_tiles(inputs: usize) -> usize {
    (64 / inputs.max(1)).clamp(2, BLOCK)
}

/// One unit at the rows in `inputs`. `rate` is its [`Gaussian::rate`], and `floor` the least exponent.
#[inline(always)]
fn unit_values<S: Simd>(simd: S, unit: &Gaussian, rate: f64, floor: f64, inputs: &[Tile]) -> Tile {
    let mut squares = Tile::ZERO;
    match &unit.norm {
        Norm::Spherical => {
            for (tile, &centre) in inputs.iter().zip(&unit.centre) {
                squares.add_squares(simd, tile, centre, 1.0);
            }
        }
        Norm::Diagonal(factors) => {
            for ((tile, &centre), &factor) in inputs.iter().zip(&unit.centre).zip(factors) {
                squares.add_squares(simd, tile, centre, factor);
            }
        }
        Norm::Full(matrix) => {
            for row in 0..matrix.rows() {
                let mut step = Tile::ZERO;
                for (column, (tile, &centre)) in inputs.iter().zip(&unit.centre).enumerate() {
                    step.add(simd, matrix[(row, column)], &tile.minus(simd, centre));
                }
                squares.add_squares(simd, &step, 0.0, 1.0);
            }
        }
    }
    let mut values = squares.times(simd, rate);
    exp(simd, &mut values, floor);
    values
}

struct Activations<'a> {
    units: &'a [Gaussian],
    x: &'a Matrix,
    floor: f64,
    /// One column per unit.
    values: &'a mut [f64],
}

impl WithSimd for Activations<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (rows, tiles) = (self.x.rows(), block_tiles(self.x.columns()));
        let mut block = vec![vec![Tile::ZERO; self.x.columns()]; rows.div_ceil(TILE).min(tiles)];
        for first in (0..rows).step_by(tiles * TILE) {
            for (inputs, row) in block.iter_mut().zip((first..rows).step_by(TILE)) {
                Tile::load_rows(inputs, self.x, row);
            }
            for (unit, column) in self.units.iter().zip(self.values.chunks_mut(rows)) {
                let rate = unit.rate();
                for (inputs, values) in block.iter().zip(column[first..].chunks_mut(TILE)) {
                    unit_values(simd, unit, rate, self.floor, inputs).store(values);
                }
            }
        }
    }
}

/// The value of each unit (columns) at each row of `x`.
pub fn activations(units: &[Gaussian], x: &Matrix) -> Matrix {
    let mut values = Matrix::zeros(x.rows(), units.len());
    fill_activations(units, x, &mut values);
    values
}

/// The same into the first columns of `values`.
pub fn fill_activations(units: &[Gaussian], x: &Matrix, values: &mut Matrix) {
    fill_down_to(units, x, UNDERFLOW, values);
}

/// The same with none below 1e-100, since subnormal numbers are slow.
pub fn fill_floored_activations(units: &[Gaussian], x: &Matrix, values: &mut Matrix) {
    fill_down_to(units, x, NEGLIGIBLE, values);
}

fn fill_down_to(units: &[Gaussian], x: &Matrix, floor: f64, values: &mut Matrix) {
    let units_per_task = (TASK_VALUES / x.rows().max(1)).max(16);
    let fill = |(values, units)| {
        crate::stop::check_point();
        Arch::new().dispatch(Activations { units, x, floor, values })
    };
    if units.len() <= units_per_task || x.rows() == 0 {
        fill((values.values_mut(), units));
    } else {
        let columns = values.values_mut().par_chunks_mut(units_per_task * x.rows());
        columns.zip(units.par_chunks(units_per_task)).for_each(fill);
    }
}

struct WeightedSums<'a> {
    units: &'a [Gaussian],
    weights: &'a Matrix,
    x: &'a Matrix,
    first: usize,
    /// The stretch of each output column that starts at row `first`.
    outputs: Vec<&'a mut [f64]>,
}

impl WithSimd for WeightedSums<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let rows = self.outputs.first().map_or(0, |output| output.len());
        let mut inputs = vec![Tile::ZERO; self.x.columns()];
        let mut sums = vec![Tile::ZERO; self.outputs.len()];
        let rates: Vec<f64> = self.units.iter().map(Gaussian::rate).collect();
        for done in (0..rows).step_by(TILE) {
            Tile::load_rows(&mut inputs, self.x, self.first + done);
            sums.fill(Tile::ZERO);
            for (index, (unit, &rate)) in self.units.iter().zip(&rates).enumerate() {
                let values = unit_values(simd, unit, rate, UNDERFLOW, &inputs);
                for (output, sum) in sums.iter_mut().enumerate() {
                    sum.add(simd, self.weights[(index, output)], &values);
                }
            }
            for (tile, output) in sums.iter().zip(&mut self.outputs) {
                tile.store(&mut output[done..]);
            }
        }
    }
}

/// `activations(units, x) · weights`, without ever holding the activations.
pub fn weighted_sums(units: &[Gaussian], weights: &Matrix, x: &Matrix) -> Matrix {
    let mut sums = Matrix::zeros(x.rows(), weights.columns());
    let rows_per_task = (TASK_VALUES / units.len().max(1)).max(1).next_multiple_of(TILE);
    let mut tasks: Vec<WeightedSums<'_>> = (0..x.rows())
        .step_by(rows_per_task)
        .map(|first| WeightedSums { units, weights, x, first, outputs: Vec::new() })
        .collect();
    for column in sums.values_mut().chunks_mut(x.rows().max(1)) {
        tasks.iter_mut().zip(column.chunks_mut(rows_per_task)).for_each(|(task, stretch)| task.outputs.push(stretch));
    }
    let run = |task| {
        crate::stop::check_point();
        Arch::new().dispatch(task)
    };
    if tasks.len() > 1 {
        tasks.into_par_iter().for_each(run)
    } else {
        tasks.into_iter().for_each(run)
    }
    sums
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::super::simd::instruction_sets;
    use super::*;

    #[test]
    fn only_floored_activations_stop_short_of_the_subnormal_numbers() {
        let (units, x) = ([Gaussian::spherical(vec![0.0], 1.0)], Matrix::from_column(&[2.0, 21.0, 38.0, 1e3]));
        let (plain, mut floored) = (activations(&units, &x), Matrix::zeros(4, 1));
        fill_floored_activations(&units, &x, &mut floored);
        assert!(plain[(2, 0)].is_subnormal() && plain[(3, 0)] == 0.0);
        assert_eq!(floored.values()[..2], plain.values()[..2]);
        assert!(floored.values()[2..].iter().all(|value| (1e-100..2e-100).contains(value)));
    }

    #[test]
    fn every_instruction_set_matches_the_scalar_formula() {
        let mut random = crate::numeric::generator(1, 0);
        let mut matrix = |rows, columns| Matrix::from_fn(rows, columns, |_, _| random.gen_range(-1.0..1.0));
        for rows in [1, 31, 32, 33, 100] {
            let (x, centres, full, weights) = (matrix(rows, 3), matrix(3, 3), matrix(3, 3), matrix(3, 2));
            let diagonal = Matrix::from_fn(3, 3, |row, column| if row == column { full[(0, row)] } else { 0.0 });
            let norms = [Norm::Spherical, Norm::Diagonal(full.row(0)), Norm::Full(full.clone())];
            let units: Vec<_> = norms
                .into_iter()
                .zip(centres.to_rows())
                .map(|(norm, centre)| Gaussian { centre, width: 0.7, norm })
                .collect();
            let stretches = [Matrix::identity(3), diagonal, full];
            let expected = Matrix::from_fn(rows, 3, |row, unit| {
                let z = |k| (0..3).map(|l| stretches[unit][(k, l)] * (x[(row, l)] - centres[(unit, l)])).sum::<f64>();
                (-(0..3).map(|k| z(k).powi(2)).sum::<f64>() / 0.98).exp()
            });
            for set in instruction_sets() {
                let (mut values, mut sums) = (Matrix::zeros(rows, 3), Matrix::zeros(rows, 2));
                set.dispatch(Activations { units: &units, x: &x, floor: UNDERFLOW, values: values.values_mut() });
                let outputs = sums.values_mut().chunks_mut(rows).collect();
                set.dispatch(WeightedSums { units: &units, weights: &weights, x: &x, first: 0, outputs });
                assert!(values.minus(&expected).sum_of_squares() < 1e-28);
                assert!(sums.minus(&expected.times(&weights)).sum_of_squares() < 1e-28);
            }
        }
    }
}
