//! Operations on slices. Those of two slices end with the shorter.

use pulp::{Arch, Simd, WithSimd};

use super::simd::quad;

/// On fewer values, choosing the instruction set costs more than it gains.
const SHORT: usize = 16;

#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    if length < SHORT { plain_dot(a, b) } else { Arch::new().dispatch(Dot(&a[..length], &b[..length])) }
}

/// `y += factor · x`. It fuses nothing, so that an entry is rounded alike wherever it stands.
#[inline]
pub fn axpy(y: &mut [f64], factor: f64, x: &[f64]) {
    let length = y.len().min(x.len());
    if length < SHORT {
        plain_axpy(y, factor, x)
    } else {
        Arch::new().dispatch(Axpy(&mut y[..length], factor, &x[..length]))
    }
}

#[inline(always)]
fn plain_dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

#[inline(always)]
fn plain_axpy(y: &mut [f64], factor: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x);
}

struct Dot<'a>(&'a [f64], &'a [f64]);

impl WithSimd for Dot<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let ((a, a_tail), (b, b_tail)) = (S::as_simd_f64s(self.0), S::as_simd_f64s(self.1));
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
        let mut sums = [simd.splat_f64s(0.0); 4];
        for (a, b) in a.iter().zip(b) {
            sums = quad!(i => simd.mul_add_e_f64s(a[i], b[i], sums[i]));
        }
        for (a, b) in a_rest.iter().zip(b_rest) {
            sums[0] = simd.mul_add_e_f64s(*a, *b, sums[0]);
        }
        sums[1] = simd.mul_add_e_f64s(simd.partial_load_f64s(a_tail), simd.partial_load_f64s(b_tail), sums[1]);
        let total = simd.add_f64s(simd.add_f64s(sums[0], sums[1]), simd.add_f64s(sums[2], sums[3]));
        simd.reduce_sum_f64s(total)
    }
}

struct Axpy<'a>(&'a mut [f64], f64, &'a [f64]);

impl WithSimd for Axpy<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let ((y, y_tail), (x, x_tail)) = (S::as_mut_simd_f64s(self.0), S::as_simd_f64s(self.2));
        for (y, x) in y.iter_mut().zip(x) {
            *y = simd.add_f64s(*y, simd.mul_f64s(simd.splat_f64s(self.1), *x));
        }
        plain_axpy(y_tail, self.1, x_tail);
    }
}

/// Eight partial results let the compiler use vector instructions without reordering anything.
#[inline]
pub(super) fn reduce(values: &[f64], term: impl Fn(f64) -> f64, join: impl Fn(f64, f64) -> f64) -> f64 {
    let ((blocks, tail), mut partial) = (values.as_chunks::<8>(), [0.0; 8]);
    for block in blocks {
        partial = std::array::from_fn(|lane| join(partial[lane], term(block[lane])));
    }
    tail.iter().map(|&value| term(value)).chain(partial).fold(0.0, &join)
}

pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

pub fn sum(values: &[f64]) -> f64 {
    reduce(values, |value| value, |a, b| a + b)
}

pub fn l1_norm(values: &[f64]) -> f64 {
    reduce(values, f64::abs, |a, b| a + b)
}

/// It passes over NaN.
pub fn max_abs(values: &[f64]) -> f64 {
    reduce(values, f64::abs, |largest, value| if value > largest { value } else { largest })
}

/// A standardised value to six digits. A search amplifies the last bits of its input, and those differ when a column
/// is given in other units.
#[inline]
pub(crate) fn rounded(value: f64) -> f64 {
    // The last bit of a sum with this is 2⁻²⁰.
    const ROUNDER: f64 = (3u64 << 31) as f64;
    value + ROUNDER - ROUNDER
}
