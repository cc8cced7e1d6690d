//! The small functions that exported files are made of. Their comments are printed with them.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use super::expression::Operator::{Exponent, Negate, PowerOfTwo, Truncate};
use super::expression::{Expression, Formula, Name, formulas, if_finite, if_less, if_nan};
use crate::model::EMPTY;

/// So few digits of ln 2 that its product with an exponent is exact in single precision.
const SHORT_LN_2: f64 = 355.0 / 512.0;

/// Above zero in single precision too, and too small to matter.
const TINY: f64 = 1e-30;

// A language's own library stands in for these, except in single precision: Rust's core has no exponential, and C's
// libraries may work in doubles and take more bytes than the model.
formulas! {
    fn max(a, b) { if_less(b, a, a, b) }

    fn min(a, b) { if_less(a, b, a, b) }

    fn abs(x) { if_less(x, 0.0, Negate.of(x), x) }

    /// A power of two, times a Pade approximant on what is left.
    fn exp(x) {
        let kept = min(max(x, -87.0), 89.0);
        let twos = Truncate.of(kept * LOG2_E + 128.5) - 128.0;
        let rest = kept - twos * SHORT_LN_2 + twos * (SHORT_LN_2 - LN_2);
        let odd = rest * (60.0 + rest * rest);
        if_less(x, -87.0, 0.0, PowerOfTwo.of(twos) * (1.0 + 2.0 * odd / (120.0 + 12.0 * rest * rest - odd)))
    }

    /// The exponent, plus the series of 2 artanh on what is left.
    fn log(x) {
        let twos = Exponent.of(x * SQRT_2);
        let rest = x / PowerOfTwo.of(twos);
        let s = (rest - 1.0) / (rest + 1.0);
        let q = s * s;
        twos * LN_2 + s * (2.0 + q * (2.0 / 3.0 + q * (2.0 / 5.0 + q * (2.0 / 7.0))))
    }

    fn sqrt(x) { x / exp(0.5 * log(max(x, TINY))) }
}

// Predictions.
formulas! {
    fn unit(squares) { exp(Negate.of(squares)) }

    /// exp(-squares) - 1, which keeps its digits where a unit is wide. The intercept makes up for the 1.
    fn dip(squares) {
        let halvings = min(squares, 80.0) * LOG2_E;
        let whole = Truncate.of(halvings + 0.5);
        let rest = (whole - halvings) * LN_2;
        let odd = rest * (60.0 + rest * rest);
        let power = PowerOfTwo.of(Negate.of(whole));
        power * (2.0 * odd / (120.0 + 12.0 * rest * rest - odd)) + (power - 1.0)
    }

    fn filled(x, fill) { if_finite(x, x, fill) }

    fn flagged(x, known, missing) { if_finite(x, known, missing) }

    /// A logarithm that goes on as a straight line below the training range.
    fn bent(x, low, offset) { log(max(x - low, 0.0) + offset) + min(x - low, 0.0) / offset }

    /// A logarithm of the distance from a centre, with its sign.
    fn tail(x, centre, offset) {
        let size = log(1.0 + abs(x - centre) / offset);
        if_less(x, centre, Negate.of(size), size)
    }

    /// A straight line from low to high that goes on as a logarithm on each side.
    fn tails(x, low, high, offset) {
        let within = min(max(x, low), high);
        (within - low) / offset + tail(x, within, offset)
    }

    /// Nearly a cosine.
    fn wave(x, period, peak) {
        let turns = min(abs(filled(x, peak) - peak) / period, 1e9);
        let u = abs(4.0 * (turns - Truncate.of(turns)) - 2.0) - 1.0;
        if_finite(x, u * (1.5 - 0.5 * u * u), 0.0)
    }

    fn ramp(x, centre, sharpness, height) {
        let u = min(max((x - centre) * sharpness, -1.0), 1.0);
        height * u * (1.5 - 0.5 * u * u)
    }

    /// What rounds the corner at a bound.
    fn rounding(x, bound, corner) {
        let inside = max(corner - abs(x - bound), 0.0);
        inside * (inside / (4.0 * corner))
    }

    fn above(x, bound, corner) { max(x, bound) + rounding(x, bound, corner) }

    fn below(x, bound, corner) { min(x, bound) - rounding(x, bound, corner) }
}

// Intervals and the flag.
formulas! {
    /// The nearer of two neighbouring levels, if x lies well between them.
    fn between(x, lower, upper, margin, otherwise) {
        let nearer = if_less(x - lower, upper - x, lower, upper);
        if_less(margin, min(x - lower, upper - x), nearer, otherwise)
    }

    /// How far x lies from the nearest value that training had. It is above zero whenever the two differ.
    fn strayed(x, nearest, distance, blank) {
        let size = if_less(0.0, abs(x - nearest), max(abs(distance), TINY), 0.0);
        let unknown = if_nan(x, blank, EMPTY);
        if_finite(x, size, unknown)
    }

    fn strayed_straight(x, nearest, scale, blank) { strayed(x, nearest, (x - nearest) / scale, blank) }

    fn strayed_bent(x, nearest, low, offset, scale, blank) {
        strayed(x, nearest, (bent(x, low, offset) - bent(nearest, low, offset)) / scale, blank)
    }

    fn strayed_tails(x, nearest, low, high, offset, scale, blank) {
        strayed(x, nearest, (tails(x, low, high, offset) - tails(nearest, low, high, offset)) / scale, blank)
    }

    /// From a prediction to one end of its interval, in standard deviations. It widens outside the training data.
    fn arm(residual, side, excess, reach) {
        let stretched = residual * (1.0 + excess);
        let ignorance = reach * excess * (excess / (0.5 + excess));
        residual + side * (sqrt(stretched * stretched + ignorance * ignorance) - abs(residual))
    }

    /// An end that comes near a bound takes it in, since rows pile up there.
    fn piled(x, side, bound, corner) { if_less(side * (bound - x), corner, bound, x) }
}
