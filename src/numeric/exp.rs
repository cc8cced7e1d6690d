//! The vector exponential, which is most of a Gaussian's cost.

use pulp::{Arch, Simd, WithSimd};

use super::simd::{TILE, Tile};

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

/// From here down, `exp x` rounds to zero.
pub const UNDERFLOW: f64 = -746.0;

/// Replaces each `x ≤ 0` by `exp max(x, floor)`, within 2 ulp down through the subnormal numbers. NaN stays NaN.
/// The floor must be at least [`UNDERFLOW`].
#[inline(always)]
pub fn exp<S: Simd>(simd: S, tile: &mut Tile, floor: f64) {
    let floor = simd.splat_f64s(floor);
    for x in tile.vectors_mut::<S>() {
        *x = simd.select_f64s(simd.less_than_f64s(*x, floor), floor, *x);
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(&simd) = (&simd as &dyn std::any::Any).downcast_ref() {
        return by_table(simd, tile);
    }
    by_series(simd, tile);
}

/// With `x = k ln 2 + r` it is `(2⁻¹⁰⁰ exp r) · 2^(k+100)`. Both factors are normal numbers, so the
/// last product alone rounds an underflow.
#[inline(always)]
fn by_series<S: Simd>(simd: S, tile: &mut Tile) {
    const SHRINK: f64 = 1.0 / (1u128 << 100) as f64;
    // Adding 1.5 · 2⁵² rounds to an integer, and leaves the biased exponent in the lowest bits.
    let rounder = simd.splat_f64s((3u64 << 51) as f64 + 1023.0 + 100.0);
    let (mut powers, mut sums) = (Tile::ZERO, Tile([SERIES[0] * SHRINK; TILE]));
    for (x, power) in tile.vectors_mut::<S>().iter_mut().zip(powers.vectors_mut::<S>()) {
        (*power, _, *x) = split(simd, *x, rounder);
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

/// The same with `k` in sixteenths, which halves the series. Only AVX-512 can look up `2^k` without leaving its
/// registers.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn by_table(simd: pulp::x86::V4, tile: &mut Tile) {
    use pulp::cast;
    /// `(exp r − 1) / r` on `|r| ≤ ln 2 / 32`, fitted as above, to 0.3 ulp.
    const SERIES: [f64; 6] =
        [0.0013889034639665864, 0.008333449934107185, 0.04166666666495362, 0.16666666665296223, 0.5, 1.0];
    /// `2^(j/16)`.
    const POWERS: [[f64; 8]; 2] = [
        [
            1.0,
            1.0442737824274138,
            1.0905077326652577,
            1.1387886347566916,
            1.189207115002721,
            1.241857812073484,
            1.2968395546510096,
            1.3542555469368927,
        ],
        [
            std::f64::consts::SQRT_2,
            1.4768261459394993,
            1.5422108254079407,
            1.6104903319492543,
            1.681792830507429,
            1.7562521603732995,
            1.8340080864093424,
            1.9152065613971474,
        ],
    ];
    for x in tile.vectors_mut::<pulp::x86::V4>() {
        let (rounded, k, r) = split(simd, *x, simd.splat_f64s((3u64 << 47) as f64));
        let mut sum = simd.splat_f64s(SERIES[0]);
        for &coefficient in &SERIES[1..] {
            sum = simd.mul_add_e_f64s(sum, r, simd.splat_f64s(coefficient));
        }
        let power = cast(simd.avx512f._mm512_permutex2var_pd(cast(POWERS[0]), cast(rounded), cast(POWERS[1])));
        let unscaled = simd.mul_add_e_f64s(simd.mul_f64s(sum, r), power, power);
        *x = cast(simd.avx512f._mm512_scalef_pd(cast(unscaled), cast(k)));
    }
}

/// `k + rounder`, `k` and `r` for `x = k ln 2 + r`. The rounder is so large that the sum's last bit is `k`'s step.
#[inline(always)]
fn split<S: Simd>(simd: S, x: S::f64s, rounder: S::f64s) -> (S::f64s, S::f64s, S::f64s) {
    let rounded = simd.mul_add_e_f64s(x, simd.splat_f64s(std::f64::consts::LOG2_E), rounder);
    let k = simd.sub_f64s(rounded, rounder);
    let rough = simd.mul_add_e_f64s(k, simd.splat_f64s(-LN_2_HIGH), x);
    (rounded, k, simd.mul_add_e_f64s(k, simd.splat_f64s(-LN_2_LOW), rough))
}

struct Exponentials<'a>(&'a mut [f64]);

impl WithSimd for Exponentials<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for chunk in self.0.chunks_mut(TILE) {
            let mut tile = Tile::load(chunk);
            exp(simd, &mut tile, UNDERFLOW);
            tile.store(chunk);
        }
    }
}

/// Replaces each value, which must not be positive, by its exponential.
pub fn exp_in_place(values: &mut [f64]) {
    Arch::new().dispatch(Exponentials(values));
}

#[cfg(test)]
mod tests {
    use super::super::simd::instruction_sets;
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
        for set in instruction_sets() {
            let mut values = [f64::NAN, 0.0];
            set.dispatch(Exponentials(&mut values));
            assert!(values[0].is_nan() && values[1] == 1.0, "{set:?}");
        }
    }
}
