//! Tiles of rows.
//!
//! Everything here is inlined into its caller, which pulp compiles once per instruction set.

use pulp::Simd;
use pulp::bytemuck::{cast_slice, cast_slice_mut};

use super::Matrix;

/// Rows in a tile: four of the widest vectors.
pub const TILE: usize = 32;

/// Vectors that are worked on together, to hide the latency of each step.
pub type Quad<S> = [<S as Simd>::f64s; 4];

/// One column of [`TILE`] rows, aligned so that no load crosses a cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Tile(pub [f64; TILE]);

impl Tile {
    pub const ZERO: Self = Self([0.0; TILE]);

    /// The first values of `source`, padded with zeros.
    #[inline(always)]
    pub fn load(source: &[f64]) -> Self {
        match source.first_chunk() {
            Some(&values) => Self(values),
            None => {
                let mut tile = Self::ZERO;
                copy_part(&mut tile.0[..source.len()], source);
                tile
            }
        }
    }

    /// Fills as much of `target` as a tile covers.
    #[inline(always)]
    pub fn store(&self, target: &mut [f64]) {
        match target.first_chunk_mut() {
            Some(whole) => *whole = self.0,
            None => copy_part(target, &{ self.0 }),
        }
    }

    /// One tile per column of `matrix`, from row `first` on.
    #[inline(always)]
    pub fn load_rows(tiles: &mut [Self], matrix: &Matrix, first: usize) {
        for (column, tile) in tiles.iter_mut().enumerate() {
            *tile = Self::load(&matrix.column(column)[first..]);
        }
    }

    #[inline(always)]
    pub fn vectors_mut<S: Simd>(&mut self) -> &mut [S::f64s] {
        cast_slice_mut(&mut self.0)
    }

    /// `self += factor · other`.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, factor: f64, other: &Self) {
        for (sum, term) in self.vectors_mut::<S>().iter_mut().zip(other.vectors::<S>()) {
            *sum = simd.mul_add_e_f64s(*term, simd.splat_f64s(factor), *sum);
        }
    }

    #[inline(always)]
    pub fn vectors<S: Simd>(&self) -> &[S::f64s] {
        cast_slice(&self.0)
    }

    /// `self += (factor · (other − centre))²`.
    #[inline(always)]
    pub fn add_squares<S: Simd>(&mut self, simd: S, other: &Self, centre: f64, factor: f64) {
        for (sum, term) in self.vectors_mut::<S>().iter_mut().zip(other.vectors::<S>()) {
            let step = simd.mul_f64s(simd.sub_f64s(*term, simd.splat_f64s(centre)), simd.splat_f64s(factor));
            *sum = simd.mul_add_e_f64s(step, step, *sum);
        }
    }

    #[inline(always)]
    pub fn minus<S: Simd>(mut self, simd: S, amount: f64) -> Self {
        for values in self.vectors_mut::<S>() {
            *values = simd.sub_f64s(*values, simd.splat_f64s(amount));
        }
        self
    }

    #[inline(always)]
    pub fn times<S: Simd>(mut self, simd: S, factor: f64) -> Self {
        for values in self.vectors_mut::<S>() {
            *values = simd.mul_f64s(*values, simd.splat_f64s(factor));
        }
        self
    }

    #[inline(always)]
    pub fn times_each<S: Simd>(mut self, simd: S, factors: &Self) -> Self {
        for (values, factors) in self.vectors_mut::<S>().iter_mut().zip(factors.vectors::<S>()) {
            *values = simd.mul_f64s(*values, *factors);
        }
        self
    }
}

/// Kept apart, or the compiler would copy whole tiles too by a call to `memcpy`.
#[cold]
#[inline(never)]
fn copy_part(target: &mut [f64], source: &[f64]) {
    target.copy_from_slice(&source[..target.len()]);
}

/// Builds a [`Quad`] from an expression of the index. A closure here might not be inlined, and
/// would then lose the caller's instruction set.
macro_rules! quad {
    ($index:ident => $value:expr) => {
        [
            {
                let $index = 0;
                $value
            },
            {
                let $index = 1;
                $value
            },
            {
                let $index = 2;
                $value
            },
            {
                let $index = 3;
                $value
            },
        ]
    };
}
pub(super) use quad;

/// Each instruction set that this machine can run.
#[cfg(test)]
pub fn instruction_sets() -> Vec<pulp::Arch> {
    let mut sets = vec![pulp::Arch::Scalar];
    #[cfg(target_arch = "x86_64")]
    sets.extend(pulp::x86::V3::try_new().map(pulp::Arch::V3));
    sets.push(pulp::Arch::new());
    sets
}
