//! The derivatives of an error with respect to the units.
//!
//! With `g = (∂E/∂H) ∘ H` and `v = x − c`, all that a unit's derivatives need are the moments
//! `Σ g v` and `Σ g v vᵀ` over the rows; only the diagonal of the second, unless its norm is full.

use pulp::{Arch, Simd, WithSimd};

use super::kernel::{BLOCK, block_tiles};
use super::simd::{TILE, Tile, quad, total};
use super::{Gaussian, Matrix, Norm, dot};

struct Accumulate<'a> {
    units: &'a [Gaussian],
    x: &'a Matrix,
    activations: &'a Matrix,
    weights: &'a Matrix,
    slopes: &'a Matrix,
    direct: Option<&'a Matrix>,
    moments: &'a mut Matrix,
}

impl WithSimd for Accumulate<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (rows, inputs) = (self.x.rows(), self.x.columns());
        let most = block_tiles(inputs);
        let mut x = vec![vec![Tile::ZERO; most]; inputs];
        let mut slopes = vec![vec![Tile::ZERO; most]; self.slopes.columns()];
        let (mut g, mut gv) = ([Tile::ZERO; BLOCK], [Tile::ZERO; BLOCK]);
        // Lanes are added up only at the end.
        let (length, zero) = (self.moments.rows(), simd.splat_f64s(0.0));
        let mut lanes = vec![zero; length * self.units.len()];
        for first in (0..rows).step_by(most * TILE) {
            let tiles = (rows - first).div_ceil(TILE).min(most);
            for (blocks, matrix) in [(&mut x, self.x), (&mut slopes, self.slopes)] {
                for (column, block) in blocks.iter_mut().enumerate() {
                    for (tile, values) in block.iter_mut().zip(matrix.column(column)[first..].chunks(TILE).take(tiles))
                    {
                        *tile = Tile::load(values);
                    }
                }
            }
            for (index, unit) in self.units.iter().enumerate() {
                let (firsts, seconds) = lanes[index * length..].split_at_mut(inputs);
                for (tile, values) in self.activations.column(index)[first..].chunks(TILE).take(tiles).enumerate() {
                    let mut slope = match self.direct {
                        Some(direct) => Tile::load(&direct.column(index)[first + tile * TILE..]),
                        None => Tile::ZERO,
                    };
                    for (output, block) in slopes.iter().enumerate() {
                        slope.add(simd, self.weights[(index, output)], &block[tile]);
                    }
                    g[tile] = Tile::load(values);
                    for lane in 0..TILE {
                        g[tile].0[lane] *= slope.0[lane];
                    }
                }
                for k in 0..inputs {
                    let (sum, squares) = sums(simd, &g[..tiles], &x[k], unit.centre[k], [firsts[k], seconds[k]]);
                    firsts[k] = sum;
                    if let Norm::Full(_) = unit.norm {
                        for tile in 0..tiles {
                            for lane in 0..TILE {
                                gv[tile].0[lane] = g[tile].0[lane] * (x[k][tile].0[lane] - unit.centre[k]);
                            }
                        }
                        for (l, block) in x.iter().enumerate() {
                            let moment = &mut seconds[k * inputs + l];
                            *moment = sums(simd, &gv[..tiles], block, unit.centre[l], [*moment, zero]).0;
                        }
                    } else {
                        seconds[k] = squares;
                    }
                }
            }
        }
        for (moment, lanes) in self.moments.values_mut().iter_mut().zip(lanes) {
            *moment = simd.reduce_sum_f64s(lanes);
        }
    }
}

/// `Σ g v` and `Σ g v²` for one input, each on top of an earlier sum.
#[inline(always)]
fn sums<S: Simd>(simd: S, g: &[Tile], x: &[Tile], centre: f64, earlier: [S::f64s; 2]) -> (S::f64s, S::f64s) {
    let zero = simd.splat_f64s(0.0);
    let (mut first, mut second) = ([earlier[0], zero, zero, zero], [earlier[1], zero, zero, zero]);
    for (g, x) in g.iter().zip(x) {
        for (g, x) in g.quads::<S>().iter().zip(x.quads::<S>()) {
            let v = quad!(i => simd.sub_f64s(x[i], simd.splat_f64s(centre)));
            let gv = quad!(i => simd.mul_f64s(g[i], v[i]));
            first = quad!(i => simd.add_f64s(first[i], gv[i]));
            second = quad!(i => simd.mul_add_e_f64s(gv[i], v[i], second[i]));
        }
    }
    (total(simd, first), total(simd, second))
}

/// One column of moments per unit. Those of several blocks of rows add up.
///
/// The outputs are `activations · weights`, and `slopes` is the error's derivative for each of them.
/// `direct` is any further derivative by the activations themselves.
pub fn unit_moments(
    units: &[Gaussian],
    x: &Matrix,
    activations: &Matrix,
    weights: &Matrix,
    slopes: &Matrix,
    direct: Option<&Matrix>,
) -> Matrix {
    let seconds = units.iter().map(|unit| unit.norm.entries().len()).fold(x.columns(), usize::max);
    let mut moments = Matrix::zeros(x.columns() + seconds, units.len());
    Arch::new().dispatch(Accumulate { units, x, activations, weights, slopes, direct, moments: &mut moments });
    moments
}

/// The derivatives of the error for each unit's centre, width and norm, in the shape of the unit.
pub fn unit_gradients(units: &[Gaussian], moments: &Matrix) -> Vec<Gaussian> {
    units.iter().enumerate().map(|(index, unit)| derivatives(unit, moments.column(index))).collect()
}

fn derivatives(unit: &Gaussian, moments: &[f64]) -> Gaussian {
    let (first, second) = moments.split_at(unit.centre.len());
    let variance = unit.width * unit.width;
    let mut norm = match &unit.norm {
        Norm::Spherical => Norm::Spherical,
        Norm::Diagonal(factors) => {
            Norm::Diagonal(factors.iter().zip(second).map(|(factor, moment)| factor * moment).collect())
        }
        Norm::Full(matrix) => {
            let size = first.len();
            Norm::Full(matrix.times(&Matrix::from_fn(size, size, |k, l| second[k * size + l])))
        }
    };
    let weighted_squares = match norm {
        Norm::Spherical => second.iter().sum(),
        _ => dot(norm.entries(), unit.norm.entries()),
    };
    norm.entries_mut().iter_mut().for_each(|entry| *entry /= -variance);
    Gaussian {
        centre: unit.pulls(Matrix::from_row(first)).row(0),
        width: weighted_squares / (variance * unit.width),
        norm,
    }
}
