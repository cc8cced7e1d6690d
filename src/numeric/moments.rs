//! The derivatives of an error with respect to the units.
//!
//! With `g = (∂E/∂H) ∘ H` and `v = x − c`, all that a unit's derivatives need are the moments
//! `Σ g v` and `Σ g v vᵀ` over the rows; only the diagonal of the second, unless its norm is full.

use pulp::{Arch, Simd, WithSimd};

use super::kernel::offsets;
use super::simd::{TILE, Tile, quad};
use super::{Gaussian, Matrix, Norm, dot};

/// Tiles of rows whose inputs stay in the cache while every unit passes over them.
const BLOCK: usize = 8;

struct Moments {
    first: Vec<f64>,
    /// The diagonal, or the whole matrix for a full norm.
    second: Vec<f64>,
}

struct Accumulate<'a> {
    units: &'a [Gaussian],
    x: &'a Matrix,
    activations: &'a Matrix,
    weights: &'a Matrix,
    slopes: &'a Matrix,
    direct: Option<&'a Matrix>,
    moments: &'a mut [Moments],
}

impl WithSimd for Accumulate<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (rows, inputs) = (self.x.rows(), self.x.columns());
        let mut x = vec![[Tile::ZERO; BLOCK]; inputs];
        let mut slopes = vec![[Tile::ZERO; BLOCK]; self.slopes.columns()];
        let (mut g, mut gv) = ([Tile::ZERO; BLOCK], [Tile::ZERO; BLOCK]);
        for first in (0..rows).step_by(BLOCK * TILE) {
            let tiles = (rows - first).div_ceil(TILE).min(BLOCK);
            for (blocks, matrix) in [(&mut x, self.x), (&mut slopes, self.slopes)] {
                for (column, block) in blocks.iter_mut().enumerate() {
                    for (tile, values) in block.iter_mut().zip(matrix.column(column)[first..].chunks(TILE)) {
                        *tile = Tile::load(values);
                    }
                }
            }
            for (index, (unit, moments)) in self.units.iter().zip(self.moments.iter_mut()).enumerate() {
                for (tile, values) in self.activations.column(index)[first..].chunks(TILE).take(BLOCK).enumerate() {
                    let mut slope = match self.direct {
                        Some(direct) => Tile::load(&direct.column(index)[first + tile * TILE..]),
                        None => Tile::ZERO,
                    };
                    for (output, block) in slopes.iter().enumerate() {
                        let weight = self.weights[(index, output)];
                        for lane in 0..TILE {
                            slope.0[lane] += weight * block[tile].0[lane];
                        }
                    }
                    g[tile] = Tile::load(values);
                    for lane in 0..TILE {
                        g[tile].0[lane] *= slope.0[lane];
                    }
                }
                for k in 0..inputs {
                    let (sum, squares) = sums(simd, &g[..tiles], &x[k], unit.centre[k]);
                    moments.first[k] += sum;
                    if let Norm::Full(_) = unit.norm {
                        for tile in 0..tiles {
                            for lane in 0..TILE {
                                gv[tile].0[lane] = g[tile].0[lane] * (x[k][tile].0[lane] - unit.centre[k]);
                            }
                        }
                        for (l, block) in x.iter().enumerate() {
                            moments.second[k * inputs + l] += sums(simd, &gv[..tiles], block, unit.centre[l]).0;
                        }
                    } else {
                        moments.second[k] += squares;
                    }
                }
            }
        }
    }
}

/// `Σ g v` and `Σ g v²` for one input.
#[inline(always)]
fn sums<S: Simd>(simd: S, g: &[Tile], x: &[Tile], centre: f64) -> (f64, f64) {
    let (mut first, mut second) = ([simd.splat_f64s(0.0); 4], [simd.splat_f64s(0.0); 4]);
    for (g, x) in g.iter().zip(x) {
        for (at, g) in g.quads::<S>().iter().enumerate() {
            let v = offsets(simd, x, at, centre);
            let gv = quad!(i => simd.mul_f64s(g[i], v[i]));
            first = quad!(i => simd.add_f64s(first[i], gv[i]));
            second = quad!(i => simd.mul_add_e_f64s(gv[i], v[i], second[i]));
        }
    }
    (total(simd, first), total(simd, second))
}

#[inline(always)]
fn total<S: Simd>(simd: S, [a, b, c, d]: [S::f64s; 4]) -> f64 {
    simd.reduce_sum_f64s(simd.add_f64s(simd.add_f64s(a, b), simd.add_f64s(c, d)))
}

/// The derivatives of an error for each unit's centre, width and norm, in the shape of the unit.
///
/// The outputs are `activations · weights`, and `slopes` is the error's derivative for each of them.
/// `direct` is any further derivative by the activations themselves.
pub fn unit_gradients(
    units: &[Gaussian],
    x: &Matrix,
    activations: &Matrix,
    weights: &Matrix,
    slopes: &Matrix,
    direct: Option<&Matrix>,
) -> Vec<Gaussian> {
    let inputs = x.columns();
    let empty = |unit: &Gaussian| Moments {
        first: vec![0.0; inputs],
        second: vec![0.0; unit.norm.entries().len().max(inputs)],
    };
    let mut moments: Vec<Moments> = units.iter().map(empty).collect();
    Arch::new().dispatch(Accumulate { units, x, activations, weights, slopes, direct, moments: &mut moments });
    units.iter().zip(moments).map(|(unit, moments)| derivatives(unit, &moments)).collect()
}

fn derivatives(unit: &Gaussian, Moments { first, second }: &Moments) -> Gaussian {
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
