//! The Matérn teacher's covariance, and the marginal likelihood that tunes it.

use crate::fit::constants::matern;
use crate::fit::teachers::segments::{Segment, ramps, segments};
use crate::numeric::{Cholesky, Matrix, Order, axpy, dot, matern, matern_with_slopes, stats, sum};

/// A smaller noise variance would be lost in the rounding of the kernel matrix.
const LEAST_NOISE: f64 = 1e-9;

/// The lowest frequency of the waves. Its period is half again as long as an input's range, so that the ends are free.
const FREQUENCY: f64 = 1.2;
const MOST_PAIRED: usize = 12;

/// The places of the settings that all inputs share.
const SIGNAL: usize = 0;
const NOISE: usize = 1;
const LINEAR: usize = 2;
const SQUARES: usize = 3;
const SHARED: usize = 4;

/// `s² k(r) + φ(x)·φ(x′)`, where k is Matérn's kernel and r the distance along one rising curve for each input.
///
/// A curve is a positive mix of ramps. The additive part φ holds the same ramps, the inputs, their squares, any products and waves, and 1.
#[derive(Clone)]
pub struct Kernel {
    order: Order,
    inputs: usize,
    /// The sum of the inputs' variances, to which a flag adds less than a number.
    spread: f64,
    /// How many frequencies of sines and cosines each input has.
    waves: usize,
    /// The inputs whose products are in the additive part.
    pairs: Vec<(usize, usize)>,
    segments: Vec<Segment>,
    /// Logarithms: the shared ones, each input's factor, each input's additive scale, each ramp's stretch, the products' scale, and each
    /// frequency's scale.
    pub settings: Vec<f64>,
}

/// Rows as the kernel sees them.
#[derive(Clone)]
pub struct Embedded {
    pub curves: Matrix,
    pub additive: Matrix,
}

impl Kernel {
    /// For a table, whose smoothness is not known.
    pub fn starting(x: &Matrix) -> Self {
        let segments = segments(x, (x.rows() / 25).clamp(1, matern::RAMPS));
        let (inputs, pairs, settings) = (x.columns(), Vec::new(), Vec::new());
        let spread = (0..inputs).map(|input| stats::deviation(x.column(input)).powi(2)).sum::<f64>().round().max(1.0);
        Self { order: Order::ThreeHalves, inputs, spread, waves: 0, pairs, segments, settings }.at_prior()
    }

    /// For a function without kinks, of inputs of about unit spread. Its curves are straight.
    pub fn smooth(inputs: usize, waves: usize) -> Self {
        let corners = Matrix::from_fn(2, inputs, |row, _| 3f64.sqrt() * (2.0 * row as f64 - 1.0));
        let pairs = (0..inputs).filter(|_| inputs <= MOST_PAIRED).flat_map(|a| (0..a).map(move |b| (a, b))).collect();
        Self {
            order: Order::FiveHalves,
            inputs,
            spread: inputs as f64,
            waves,
            pairs,
            segments: segments(&corners, 1),
            settings: Vec::new(),
        }
        .at_prior()
    }

    fn at_prior(self) -> Self {
        Self { settings: self.priors().into_iter().map(|(mean, _)| mean).collect(), ..self }
    }

    pub fn with_order(&self, order: Order) -> Self {
        Self { order, ..self.clone() }
    }

    pub fn with_noise(&self, variance: f64) -> Self {
        let mut kernel = self.clone();
        kernel.settings[NOISE] = 0.5 * variance.ln();
        kernel
    }

    /// Matérn's kernel between two sets of rows, before its scale.
    pub fn correlations(&self, a: &Matrix, b: &Matrix) -> Matrix {
        matern(self.order, a, b)
    }

    /// Each setting's mean and standard deviation.
    fn priors(&self) -> Vec<(f64, f64)> {
        let share = -0.5 * self.spread.ln();
        // A smooth kernel serves few rows, which need firmer widths and have no ramps to stretch.
        let (noise, squares, width, stretch) =
            if self.is_smooth() { (-2.0, -2.0, 1.0, 0.05) } else { (-1.2, -3.0, 1.5, 0.7) };
        let shared = [(-0.3, 1.5), (noise, 3.0), (share - 1.0, 1.5), (share + squares, 2.0)];
        let by_input = [(share, width), (share - 1.5, 1.2)].into_iter().flat_map(|prior| vec![prior; self.inputs]);
        let of_pairs = (!self.pairs.is_empty()).then_some((share - 2.5, 2.0));
        let by_frequency = (0..self.waves).map(|wave| (-0.4 * wave as f64, 1.5));
        let by_ramp = vec![(0.0, stretch); self.segments.len()];
        shared.into_iter().chain(by_input).chain(by_ramp).chain(of_pairs).chain(by_frequency).collect()
    }

    fn is_smooth(&self) -> bool {
        self.order != Order::ThreeHalves
    }

    /// About one over each setting's curvature, on so many values.
    pub fn step_scales(&self, values: usize) -> Vec<f64> {
        let count = values as f64;
        let by_input =
            [count / (4.0 * self.inputs as f64), 3.0].into_iter().flat_map(|curvature| vec![curvature; self.inputs]);
        let by_ramp = vec![count / (8.0 * self.segments.len() as f64); self.segments.len()];
        let curvatures = [count / 5.0, if self.is_smooth() { 0.1 * count } else { count }, 3.0, 3.0]
            .into_iter()
            .chain(by_input)
            .chain(by_ramp)
            .chain(std::iter::repeat(3.0));
        curvatures
            .zip(self.priors())
            .map(|(curvature, (_, deviation))| (curvature + deviation.powi(-2)).recip())
            .collect()
    }

    pub fn signal(&self) -> f64 {
        (2.0 * self.settings[SIGNAL]).exp()
    }

    pub fn noise(&self) -> f64 {
        LEAST_NOISE + (2.0 * self.settings[NOISE]).exp()
    }

    fn rise(&self, segment: usize) -> f64 {
        let Segment { input, rise, .. } = self.segments[segment];
        rise * (self.settings[SHARED + input] + self.settings[SHARED + 2 * self.inputs + segment]).exp()
    }

    /// The one or two settings that scale each column of the additive part but the last.
    fn additive_settings(&self) -> impl Iterator<Item = impl Iterator<Item = usize>> {
        let (of_input, of_wave) = (SHARED + self.inputs, self.settings.len() - self.waves);
        let of_ramps = self.segments.iter().map(move |segment| of_input + segment.input);
        let plain = of_ramps.chain([LINEAR, SQUARES].into_iter().flat_map(|setting| vec![setting; self.inputs]));
        let plain = plain.chain(std::iter::repeat_n(of_wave - 1, self.pairs.len()));
        let of_waves = (0..2 * self.waves * self.inputs)
            .map(move |column| (of_input + column % self.inputs, Some(of_wave + column / (2 * self.inputs))));
        plain.map(|setting| (setting, None)).chain(of_waves).map(|(first, second)| [first].into_iter().chain(second))
    }

    /// The additive part before its scales.
    pub fn basis(&self, x: &Matrix) -> Matrix {
        let mut basis = ramps(&self.segments, x).beside(x).beside(&x.clone().mapped(|value| value * value - 1.0));
        basis = basis.beside(&Matrix::from_fn(x.rows(), self.pairs.len(), |row, pair| {
            x[(row, self.pairs[pair].0)] * x[(row, self.pairs[pair].1)]
        }));
        if self.waves > 0 {
            let [sine, cosine] = [f64::sin, f64::cos].map(|wave| x.clone().mapped(|value| wave(FREQUENCY * value)));
            basis = basis.beside(&sine).beside(&cosine);
            // Each further frequency turns the one before by the first.
            let (mut last_sine, mut last_cosine) = (sine.clone(), cosine.clone());
            for _ in 1..self.waves {
                let last = last_sine.values_mut().iter_mut().zip(last_cosine.values_mut());
                for ((a, b), (sine, cosine)) in last.zip(sine.values().iter().zip(cosine.values())) {
                    (*a, *b) = (*a * cosine + *b * sine, *b * cosine - *a * sine);
                }
                basis = basis.beside(&last_sine).beside(&last_cosine);
            }
        }
        basis.beside(&Matrix::from_column(&vec![1.0; x.rows()]))
    }

    pub fn embed(&self, mut basis: Matrix) -> Embedded {
        let mut curves = Matrix::zeros(basis.rows(), self.inputs);
        for (index, segment) in self.segments.iter().enumerate() {
            axpy(curves.column_mut(segment.input), self.rise(index), basis.column(index));
        }
        for (column, settings) in self.additive_settings().enumerate() {
            let scale = settings.map(|setting| self.settings[setting]).sum::<f64>().exp();
            basis.column_mut(column).iter_mut().for_each(|value| *value *= scale);
        }
        Embedded { curves, additive: basis }
    }

    /// The factor of the rows' covariance, given their Matérn values.
    pub fn factor(&self, rows: &Embedded, values: Matrix, weights: &[f64]) -> Option<Cholesky> {
        let mut covariance = values.scaled(self.signal());
        covariance.add_lower_outer(&rows.additive, 1.0);
        weights.iter().enumerate().for_each(|(row, weight)| covariance[(row, row)] += self.noise() / weight);
        Cholesky::new(covariance)
    }

    /// Minus the log density of the settings' prior, whose gradient it writes.
    pub fn penalty(&self, gradient: &mut [f64]) -> f64 {
        let term = |((slope, setting), (mean, deviation)): ((&mut f64, &f64), (f64, f64))| {
            *slope = (setting - mean) / (deviation * deviation);
            0.5 * *slope * (setting - mean)
        };
        gradient.iter_mut().zip(&self.settings).zip(self.priors()).map(term).sum()
    }

    /// Minus the log marginal likelihood of one block of rows, whose gradient it adds. `None` if rounding prevents it.
    pub fn add_block(&self, basis: &Matrix, y: &Matrix, weights: &[f64], gradient: &mut [f64]) -> Option<f64> {
        let (rows, outputs) = (self.embed(basis.clone()), y.columns() as f64);
        let (values, decays) = matern_with_slopes(self.order, &rows.curves);
        let factor = self.factor(&rows, values.clone(), weights)?;
        let solved = factor.solve(y.clone());
        // The derivative by any entry of the covariance is half of this.
        let mut slopes = factor.inverse().scaled(outputs).minus(&solved.times_transposed(&solved));
        gradient[SIGNAL] += self.signal() * dot(slopes.values(), values.values());
        let by_noise: f64 = weights.iter().enumerate().map(|(row, weight)| slopes[(row, row)] / weight).sum();
        gradient[NOISE] += (self.noise() - LEAST_NOISE) * by_noise;
        let pulled = slopes.times(&rows.additive);
        for (column, settings) in self.additive_settings().enumerate() {
            let slope = dot(pulled.column(column), rows.additive.column(column));
            settings.for_each(|setting| gradient[setting] += slope);
        }
        // With each row's total taken off the diagonal, one product sums over all pairs' differences.
        slopes.values_mut().iter_mut().zip(decays.values()).for_each(|(slope, decay)| *slope *= decay);
        (0..y.rows()).for_each(|row| slopes[(row, row)] -= sum(slopes.column(row)));
        let by_curve = slopes.times(&rows.curves);
        for (index, segment) in self.segments.iter().enumerate() {
            let slope = self.signal() * self.rise(index) * dot(by_curve.column(segment.input), basis.column(index));
            gradient[SHARED + segment.input] += slope;
            gradient[SHARED + 2 * self.inputs + index] += slope;
        }
        Some(0.5 * (dot(solved.values(), y.values()) + outputs * factor.log_determinant()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let sample = crate::data::Builtin::Glass.examples().unwrap().select(&(40..100).collect::<Vec<_>>());
        let (x, y) = (sample.x().select_columns(&[0, 1, 2]).scaled(5.0), sample.y().select_columns(&[0, 1]));
        let weights = [1.0, 2.0].repeat(30);
        let smooth = [Order::FiveHalves, Order::Infinite].map(|order| Kernel::smooth(3, 2).with_order(order));
        for mut kernel in [Kernel::starting(&x)].into_iter().chain(smooth) {
            let point: Vec<f64> = (0..kernel.settings.len()).map(|index| 0.5 * (index as f64).sin()).collect();
            crate::numeric::assert_gradient(&point, &mut |point, gradient| {
                kernel.settings = point.to_vec();
                kernel.penalty(gradient) + kernel.add_block(&kernel.basis(&x), &y, &weights, gradient).unwrap()
            });
        }
    }
}
