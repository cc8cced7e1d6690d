//! How a target scatters about its mean, and so what an error is. Every teacher and the student descend this.
//!
//! | Likelihood | Link | Deviance of a truth y at a mean μ |
//! |---|---|---|
//! | Gaussian | identity, or bounded | `(y − μ)²` |
//! | gamma | logarithm | `2 (y/μ − 1 − ln(y/μ))`, which is about the squared error of the logarithm |
//! | Bernoulli | logit | `−2 (y ln μ + (1 − y) ln(1 − μ))` |
//! | categorical | softmax | `−2 Σ y ln μ` |

use crate::fit::constants::likelihood::{LARGEST_RATIO, LEAST_PROBABILITY};
use crate::model::Link;
use crate::numeric::{Matrix, dot};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Likelihood {
    Gaussian,
    Gamma,
    /// One output: the logit of the second class.
    Bernoulli,
    Categorical,
}

/// One output of a learner, which is standardised or is a logit. Its mean is `link(factor · output)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Output {
    pub likelihood: Likelihood,
    pub link: Link,
    pub factor: f64,
}

impl Output {
    pub const GAUSSIAN: Self = Self { likelihood: Likelihood::Gaussian, link: Link::Identity, factor: 1.0 };

    pub fn gamma(factor: f64) -> Self {
        Self { likelihood: Likelihood::Gamma, link: Link::Logarithm, factor }
    }

    #[inline]
    fn deviance(self, mean: f64, truth: f64) -> f64 {
        let cross_entropy = |share: f64, probability: f64| -2.0 * share * probability.max(LEAST_PROBABILITY).ln();
        match self.likelihood {
            Likelihood::Gaussian => (mean - truth).powi(2),
            Likelihood::Gamma => {
                // Past the largest ratio it goes on straight in the output, so that no row can throw a descent.
                let (ratio, kept) = (truth / mean, (truth / mean).min(LARGEST_RATIO));
                let half = kept - 1.0 - kept.ln() + (kept - 1.0) * (ratio / kept).ln();
                2.0 * half.max(0.0) / (self.factor * self.factor)
            }
            Likelihood::Bernoulli => cross_entropy(truth, mean) + cross_entropy(1.0 - truth, 1.0 - mean),
            Likelihood::Categorical => cross_entropy(truth, mean),
        }
    }

    /// Half the deviance's derivative by the output. At a bound it is not cut off, so that an output can come back.
    #[inline]
    pub fn gradient(self, mean: f64, truth: f64) -> f64 {
        match self.likelihood {
            Likelihood::Gamma => (1.0 - (truth / mean).min(LARGEST_RATIO)) / self.factor,
            _ => mean - truth,
        }
    }

    /// The expected derivative of the [`gradient`](Self::gradient).
    #[inline]
    pub fn curvature(self, mean: f64) -> f64 {
        match self.likelihood {
            Likelihood::Gaussian | Likelihood::Gamma => 1.0,
            Likelihood::Bernoulli | Likelihood::Categorical => mean * (1.0 - mean),
        }
    }

    /// A value on the scale of the means, as least squares should see it.
    pub fn straightened(self, value: f64) -> f64 {
        if self.link == Link::Logarithm { value.ln() / self.factor } else { value }
    }
}

/// The outputs of one problem: all numbers, or the classes of one target. A truth is on the scale of the means.
#[derive(Clone, Debug, PartialEq)]
pub struct Loss(pub Vec<Output>);

impl Loss {
    pub fn of_classes(classes: usize) -> Self {
        let (likelihood, outputs) =
            if classes == 2 { (Likelihood::Bernoulli, 1) } else { (Likelihood::Categorical, classes) };
        Self(vec![Output { likelihood, link: Link::Softmax, factor: 1.0 }; outputs])
    }

    pub fn squared_error(outputs: usize) -> Self {
        Self(vec![Output::GAUSSIAN; outputs])
    }

    pub fn has_classes(&self) -> bool {
        self.0[0].link == Link::Softmax
    }

    pub fn has_two_classes(&self) -> bool {
        self.0[0].likelihood == Likelihood::Bernoulli
    }

    /// Whether each output is its own mean.
    pub fn is_squared_error(&self) -> bool {
        self.0.iter().all(|output| *output == Output::GAUSSIAN)
    }

    /// The factor of an output that is a logarithm.
    pub fn logarithm(&self, output: usize) -> Option<f64> {
        (self.0[output].link == Link::Logarithm).then_some(self.0[output].factor)
    }

    /// The same for outputs that were already [`bounded`](Self::bounded).
    pub fn without_bounds(&self) -> Self {
        let open =
            |&output: &Output| if matches!(output.link, Link::Bounded { .. }) { Output::GAUSSIAN } else { output };
        Self(self.0.iter().map(open).collect())
    }

    pub fn bounded(&self, mut outputs: Matrix) -> Matrix {
        for (place, output) in self.0.iter().enumerate() {
            outputs.column_mut(place).iter_mut().for_each(|value| *value = output.link.within(*value));
        }
        outputs
    }

    /// Turns one row of outputs into means.
    #[inline]
    pub fn to_means(&self, outputs: &mut [f64]) {
        match self.0[0].likelihood {
            Likelihood::Bernoulli => outputs[0] = 1.0 / (1.0 + (-outputs[0]).exp()),
            Likelihood::Categorical => Link::apply(&[Link::Softmax], outputs),
            _ => outputs.iter_mut().zip(&self.0).for_each(|(value, Output { link, factor, .. })| {
                let argument = if *link == Link::Logarithm { (factor * *value).clamp(-300.0, 300.0) } else { *value };
                *value = link.mean_and_slope(argument).0;
            }),
        }
    }

    pub fn means(&self, mut outputs: Matrix) -> Matrix {
        if !self.is_squared_error() {
            outputs.change_rows(|_, row| self.to_means(row));
        }
        outputs
    }

    /// The targets for least squares: standardised on their own scales, or a flag for each class.
    pub fn straightened(&self, truth: &Matrix) -> Matrix {
        Matrix::from_fn(truth.rows(), truth.columns(), |row, output| self.0[output].straightened(truth[(row, output)]))
    }

    /// The outputs that give the weighted mean of `truth`. Each class also gets half a row.
    pub fn constant(&self, truth: &Matrix, weights: &[f64]) -> Vec<f64> {
        let total: f64 = weights.iter().sum();
        let output = |(place, output): (usize, &Output)| match (dot(truth.column(place), weights), output.likelihood) {
            (sum, Likelihood::Bernoulli) => ((sum + 0.5) / (total - sum + 0.5)).ln(),
            (sum, Likelihood::Categorical) => ((sum + 0.5) / total).ln(),
            (sum, _) => output.straightened(sum / total),
        };
        self.0.iter().enumerate().map(output).collect()
    }

    /// What a row's deviance is divided by: that of numbers is the mean over the outputs.
    fn targets(&self) -> f64 {
        if self.has_classes() { 1.0 } else { self.0.len() as f64 }
    }

    /// Each row's deviance.
    pub fn deviances(&self, means: &Matrix, truth: &Matrix) -> Vec<f64> {
        let (mut deviances, targets) = (vec![0.0; truth.rows()], self.targets());
        for (place, output) in self.0.iter().enumerate() {
            for ((sum, &mean), &truth) in deviances.iter_mut().zip(means.column(place)).zip(truth.column(place)) {
                *sum += output.deviance(mean, truth) / targets;
            }
        }
        deviances
    }

    /// The derivative of the weighted sum of the deviances by each output, if those have no bounds.
    pub fn gradients(&self, means: &Matrix, truth: &Matrix, weights: &[f64]) -> Matrix {
        let factor = 2.0 / self.targets();
        Matrix::from_fn(truth.rows(), truth.columns(), |row, output| {
            factor * weights[row] * self.0[output].gradient(means[(row, output)], truth[(row, output)])
        })
    }

    /// That sum, and those derivatives.
    pub fn total(&self, outputs: Matrix, truth: &Matrix, weights: &[f64]) -> (f64, Matrix) {
        let means = self.means(outputs);
        (dot(&self.deviances(&means, truth), weights), self.gradients(&means, truth, weights))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cases() -> [(Loss, Matrix); 3] {
        // The last ratio is past the largest.
        let numbers = Matrix::from_columns(&[vec![0.3, -1.0, 2.0], vec![0.5, 2.0, 300.0]]).unwrap();
        [
            (Loss(vec![Output::GAUSSIAN, Output::gamma(1.5)]), numbers),
            (Loss::of_classes(2), Matrix::from_column(&[0.0, 1.0, 0.3])),
            (Loss::of_classes(3), Matrix::identity(3)),
        ]
    }

    #[test]
    fn each_gradient_is_that_of_its_deviance() {
        for (loss, truth) in cases() {
            let point: Vec<f64> = (0..truth.values().len()).map(|place| (place as f64).sin()).collect();
            crate::numeric::assert_gradient(&point, &mut |point, gradient| {
                let outputs = Matrix::from_fn(3, truth.columns(), |row, output| point[3 * output + row]);
                let (value, gradients) = loss.total(outputs, &truth, &[1.0, 2.0, 0.5]);
                gradient.copy_from_slice(gradients.values());
                value
            });
        }
    }

    #[test]
    fn the_constant_of_a_number_is_its_weighted_mean_on_either_scale() {
        let (loss, truth) = &cases()[0];
        let means = loss.means(Matrix::from_row(&loss.constant(truth, &[2.0, 2.0, 0.0]))).row(0);
        assert!((means[0] + 0.35).abs() < 1e-12 && (means[1] - 1.25).abs() < 1e-12);
    }
}
