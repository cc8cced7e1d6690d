//! The derivatives of an error with respect to the units.
//!
//! With `g = (∂E/∂H) ∘ H` and `v = x − c`, all that a unit's derivatives need are the moments
//! `Σ g v` and `Σ g v vᵀ` over the rows; only the diagonal of the second, unless its norm is full.

use pulp::{Arch, Simd, WithSimd};

use super::kernel::{BLOCK, block_tiles};
use super::simd::{Quad, TILE, Tile, quad};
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
        let (rows, inputs, length) = (self.x.rows(), self.x.columns(), self.moments.rows());
        let most = block_tiles(inputs);
        let mut x = vec![vec![Tile::ZERO; most]; inputs];
        let mut slopes = vec![vec![Tile::ZERO; most]; self.slopes.columns()];
        let (mut g, mut gv) = ([[Tile::ZERO; BLOCK]; 4], [[Tile::ZERO; BLOCK]; 4]);
        // Four units share each load of an input, and their lanes are added up only at the end.
        let zeros = [simd.splat_f64s(0.0); 4];
        let mut lanes = vec![zeros; length * self.units.len().div_ceil(4)];
        for first in (0..rows).step_by(most * TILE) {
            let tiles = (rows - first).div_ceil(TILE).min(most);
            for (blocks, matrix) in [(&mut x, self.x), (&mut slopes, self.slopes)] {
                for (column, block) in blocks.iter_mut().enumerate() {
                    for (tile, values) in block.iter_mut().zip(matrix.column(column)[first..].chunks(TILE)) {
                        *tile = Tile::load(values);
                    }
                }
            }
            for (group, (units, lanes)) in self.units.chunks(4).zip(lanes.chunks_mut(length.max(1))).enumerate() {
                for (index, g) in (4 * group..self.units.len()).zip(&mut g) {
                    for (tile, g) in g[..tiles].iter_mut().enumerate() {
                        let row = first + tile * TILE;
                        let mut slope = match self.direct {
                            Some(direct) => Tile::load(&direct.column(index)[row..]),
                            None => Tile::ZERO,
                        };
                        for (output, block) in slopes.iter().enumerate() {
                            slope.add(simd, self.weights[(index, output)], &block[tile]);
                        }
                        *g = slope.times_each(simd, &Tile::load(&self.activations.column(index)[row..]));
                    }
                }
                // A last group that is short works out sums that nobody reads.
                let centres = quad!(i => &units.get(i).unwrap_or(&units[0]).centre[..inputs]);
                for (k, x_k) in x.iter().enumerate() {
                    let earlier = (lanes[k], lanes[inputs + k]);
                    (lanes[k], lanes[inputs + k]) = sums(simd, &g, &x_k[..tiles], quad!(i => centres[i][k]), earlier);
                    if length > 2 * inputs {
                        for ((gv, g), centre) in gv.iter_mut().zip(&g).zip(centres) {
                            for tile in 0..tiles {
                                gv[tile] = x_k[tile].minus(simd, centre[k]).times_each(simd, &g[tile]);
                            }
                        }
                        for (l, (x_l, sum)) in x.iter().zip(&mut lanes[(2 + k) * inputs..]).enumerate() {
                            *sum = sums(simd, &gv, &x_l[..tiles], quad!(i => centres[i][l]), (*sum, zeros)).0;
                        }
                    }
                }
            }
        }
        for index in 0..self.units.len() {
            for (moment, lanes) in self.moments.column_mut(index).iter_mut().zip(&lanes[index / 4 * length..]) {
                *moment = simd.reduce_sum_f64s(lanes[index % 4]);
            }
        }
    }
}

/// `Σ g v` and `Σ g v²` for one input and four units, each on top of an earlier sum.
#[inline(always)]
fn sums<S: Simd>(
    simd: S,
    g: &[[Tile; BLOCK]; 4],
    x: &[Tile],
    centres: [f64; 4],
    (mut first, mut second): (Quad<S>, Quad<S>),
) -> (Quad<S>, Quad<S>) {
    for (tile, x) in x[..x.len().min(BLOCK)].iter().enumerate() {
        for (at, x) in x.vectors::<S>().iter().enumerate() {
            let v = quad!(i => simd.sub_f64s(*x, simd.splat_f64s(centres[i])));
            let gv = quad!(i => simd.mul_f64s(g[i][tile].vectors::<S>()[at], v[i]));
            first = quad!(i => simd.add_f64s(first[i], gv[i]));
            second = quad!(i => simd.mul_add_e_f64s(gv[i], v[i], second[i]));
        }
    }
    (first, second)
}

/// One column per unit: `Σ g v`, the diagonal of `Σ g v vᵀ`, and all of it if any norm is full. Those of several
/// blocks of rows add up.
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
    let (inputs, is_full) = (x.columns(), units.iter().any(|unit| matches!(unit.norm, Norm::Full(_))));
    let mut moments = Matrix::zeros(inputs * if is_full { 2 + inputs } else { 2 }, units.len());
    Arch::new().dispatch(Accumulate { units, x, activations, weights, slopes, direct, moments: &mut moments });
    moments
}

/// The derivatives of the error for each unit's centre, width and norm, in the shape of the unit.
pub fn unit_gradients(units: &[Gaussian], moments: &Matrix) -> Vec<Gaussian> {
    units.iter().enumerate().map(|(index, unit)| derivatives(unit, moments.column(index))).collect()
}

fn derivatives(unit: &Gaussian, moments: &[f64]) -> Gaussian {
    let size = unit.centre.len();
    let (first, second, full) = (&moments[..size], &moments[size..2 * size], &moments[2 * size..]);
    let variance = unit.width * unit.width;
    let mut norm = match &unit.norm {
        Norm::Spherical => Norm::Spherical,
        Norm::Diagonal(factors) => {
            Norm::Diagonal(factors.iter().zip(second).map(|(factor, moment)| factor * moment).collect())
        }
        Norm::Full(matrix) => Norm::Full(matrix.times(&Matrix::from_fn(size, size, |k, l| full[k * size + l]))),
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
