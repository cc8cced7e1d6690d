//! Tiles of rows, and the vector exponential.
//!
//! Everything here is inlined into its caller, which pulp compiles once per instruction set.

use pulp::bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};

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

/// The series of `exp r` on `|r| ≤ ln 2 / 2`, highest power first: `1 + r + r² q(r)`, with `q` a
/// Chebyshev fit. Its own error is under 0.1 ulp.
const SERIES: [f64; 12] = [
    2.510038549551032e-08,
    2.7620088445409746e-07,
    2.7557268459997064e-06,
    2.4801521295954376e-05,
    0.00019841269863053618,
    0.0013888888917213717,
    0.008333333333330062,
    0.04166666666662413,
    0.16666666666666669,
    0.5000000000000001,
    1.0,
    1.0,
];

/// `ln 2` in two parts; the first has 32 bits, so that its multiples are exact.
const LN_2_HIGH: f64 = 0.6931471803691238;
const LN_2_LOW: f64 = 1.9082149292705877e-10;

/// Replaces each `x` by `exp x`, for `x ≤ 0`, within 2 ulp down through the subnormal numbers. NaN stays NaN.
///
/// With `x = k ln 2 + r` it is `(2⁻¹⁰⁰ exp r) · 2^(k+100)`. Both factors are normal numbers, so the
/// last product alone rounds an underflow.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, tile: &mut Tile) {
    const SHRINK: f64 = 1.0 / (1u128 << 100) as f64;
    // Adding 1.5 · 2⁵² rounds to an integer, and leaves the biased exponent in the lowest bits.
    let rounder = simd.splat_f64s((3u64 << 51) as f64 + 1023.0 + 100.0);
    let floor = simd.splat_f64s(-746.0);
    let (mut powers, mut sums) = (Tile::ZERO, Tile([SERIES[0] * SHRINK; TILE]));
    for (x, power) in tile.vectors_mut::<S>().iter_mut().zip(powers.vectors_mut::<S>()) {
        *x = simd.select_f64s(simd.less_than_f64s(*x, floor), floor, *x);
        *power = simd.mul_add_e_f64s(*x, simd.splat_f64s(std::f64::consts::LOG2_E), rounder);
        let k = simd.sub_f64s(*power, rounder);
        *x = simd.mul_add_e_f64s(k, simd.splat_f64s(-LN_2_HIGH), *x);
        *x = simd.mul_add_e_f64s(k, simd.splat_f64s(-LN_2_LOW), *x);
    }
    // Each step waits for the one before, so all of the tile's vectors take it together.
    for coefficient in &SERIES[1..] {
        for (sum, r) in sums.vectors_mut::<S>().iter_mut().zip(tile.vectors_mut::<S>()) {
            *sum = simd.mul_add_e_f64s(*sum, *r, simd.splat_f64s(coefficient * SHRINK));
        }
    }
    for lane in 0..TILE {
        tile.0[lane] = sums.0[lane] * f64::from_bits(powers.0[lane].to_bits() << 52);
    }
}

struct Exponentials<'a>(&'a mut [f64]);

impl WithSimd for Exponentials<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for chunk in self.0.chunks_mut(TILE) {
            let mut tile = Tile::load(chunk);
            exp(simd, &mut tile);
            tile.store(chunk);
        }
    }
}

/// Replaces each value, which must not be positive, by its exponential.
pub fn exp_in_place(values: &mut [f64]) {
    Arch::new().dispatch(Exponentials(values));
}

/// Each instruction set that this machine can run.
#[cfg(test)]
pub fn instruction_sets() -> Vec<Arch> {
    let mut sets = vec![Arch::Scalar];
    #[cfg(target_arch = "x86_64")]
    sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
    sets.push(Arch::new());
    sets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_within_two_ulp_from_zero_through_underflow() {
        let mut arguments: Vec<f64> = (0..2_000_000).map(|step| f64::from(step) * -3.7501e-4).collect();
        arguments.extend((-1074..1023).map(|power| -2f64.powi(power)));
        arguments.extend([-0.0, -745.133, -745.134, f64::NEG_INFINITY]);
        for set in instruction_sets() {
            let mut values = arguments.clone();
            set.dispatch(Exponentials(&mut values));
            for (argument, value) in arguments.iter().zip(values) {
                // The standard library's value is itself about half an ulp from the truth.
                assert!(value.to_bits().abs_diff(argument.exp().to_bits()) <= 1, "{set:?} at {argument}");
            }
        }
    }

    #[test]
    fn exp_keeps_nan() {
        let mut values = [f64::NAN, 0.0];
        exp_in_place(&mut values);
        assert!(values[0].is_nan() && values[1] == 1.0);
    }
}
