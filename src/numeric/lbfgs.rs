//! Limited-memory BFGS, one step at a time, so that the caller can watch and stop it.

use std::collections::VecDeque;

use super::{axpy, dot, max_abs};
use crate::progress::Deadline;

const MEMORY: usize = 30;

/// Returns the value at a point and writes the gradient there. A value that is not finite rejects the point.
pub type Objective<'a> = dyn FnMut(&[f64], &mut [f64]) -> f64 + 'a;

pub struct Lbfgs {
    pub point: Vec<f64>,
    pub value: f64,
    /// A guess at the diagonal of the inverse Hessian, up to a factor. It may change between steps.
    pub scales: Vec<f64>,
    gradient: Vec<f64>,
    history: VecDeque<Secant>,
}

struct Secant {
    step: Vec<f64>,
    change: Vec<f64>,
    curvature: f64,
}

impl Lbfgs {
    pub fn new(point: Vec<f64>, objective: &mut Objective<'_>) -> Self {
        let mut gradient = vec![0.0; point.len()];
        let value = objective(&point, &mut gradient);
        Self { scales: vec![1.0; point.len()], point, value, gradient, history: VecDeque::new() }
    }

    /// Steps until ten steps in a row gain less than `tolerance` together, or a limit is reached. Returns whether
    /// more iterations could gain more.
    pub fn run(
        &mut self,
        objective: &mut Objective<'_>,
        iterations: usize,
        tolerance: f64,
        deadline: Deadline,
    ) -> bool {
        let mut values = vec![self.value];
        (0..iterations).all(|_| {
            let moved = !deadline.has_passed() && self.step(objective);
            values.push(self.value);
            moved && values.iter().rev().nth(10).is_none_or(|earlier| earlier - self.value >= tolerance)
        })
    }

    /// Moves to a lower point; false when there is none to be found.
    pub fn step(&mut self, objective: &mut Objective<'_>) -> bool {
        // A failed search may be the fault of stale curvature, so try once more without it.
        self.search(objective) || (!std::mem::take(&mut self.history).is_empty() && self.search(objective))
    }

    fn search(&mut self, objective: &mut Objective<'_>) -> bool {
        let direction = self.direction();
        let slope = dot(&direction, &self.gradient);
        if !(slope < 0.0 && self.value.is_finite()) {
            return false;
        }
        // Parameters are logarithms or scaled to the data, so a step above 1 is never a local one.
        let mut length = (1.0 / max_abs(&direction)).min(1.0);
        let mut gradient = vec![0.0; self.point.len()];
        for _ in 0..12 {
            let mut point = self.point.clone();
            axpy(&mut point, length, &direction);
            let value = objective(&point, &mut gradient);
            if value.is_finite()
                && value < self.value + 1e-4 * length * slope
                && gradient.iter().all(|entry| entry.is_finite())
            {
                self.accept(point, value, gradient);
                return true;
            }
            let parabola = -0.5 * slope * length / (value - self.value - slope * length);
            length *= if parabola.is_finite() { parabola.clamp(0.1, 0.5) } else { 0.1 };
        }
        false
    }

    fn accept(&mut self, point: Vec<f64>, value: f64, gradient: Vec<f64>) {
        let difference = |new: &[f64], old: &[f64]| new.iter().zip(old).map(|(new, old)| new - old).collect::<Vec<_>>();
        let (step, change) = (difference(&point, &self.point), difference(&gradient, &self.gradient));
        let curvature = dot(&step, &change);
        if curvature > 1e-10 * (dot(&step, &step) * dot(&change, &change)).sqrt() {
            self.history.truncate(MEMORY - 1);
            self.history.push_front(Secant { step, change, curvature });
        } else {
            // The surface bends downwards here, and the remembered curvature would keep steps short.
            self.history.clear();
        }
        (self.point, self.value, self.gradient) = (point, value, gradient);
    }

    fn direction(&self) -> Vec<f64> {
        let mut direction: Vec<f64> = self.gradient.iter().map(|entry| -entry).collect();
        let mut shares = Vec::with_capacity(MEMORY);
        for secant in &self.history {
            let share = dot(&secant.step, &direction) / secant.curvature;
            axpy(&mut direction, -share, &secant.change);
            shares.push(share);
        }
        direction.iter_mut().zip(&self.scales).for_each(|(entry, scale)| *entry *= scale);
        let scale = match self.history.front() {
            Some(Secant { change, curvature, .. }) => {
                curvature / change.iter().zip(&self.scales).map(|(change, scale)| scale * change * change).sum::<f64>()
            }
            None => 0.1 / max_abs(&direction),
        };
        direction.iter_mut().for_each(|entry| *entry *= scale);
        for (secant, share) in self.history.iter().zip(shares).rev() {
            let back = dot(&secant.change, &direction) / secant.curvature;
            axpy(&mut direction, share - back, &secant.step);
        }
        direction
    }
}

/// Checks an objective's gradient against central differences.
#[cfg(test)]
pub fn assert_gradient(point: &[f64], objective: &mut Objective<'_>) {
    let (mut gradient, mut unused) = (vec![0.0; point.len()], vec![0.0; point.len()]);
    objective(point, &mut gradient);
    for (index, slope) in gradient.iter().enumerate() {
        let [ahead, behind] = [1e-5, -1e-5].map(|step| {
            let mut moved = point.to_vec();
            moved[index] += step;
            objective(&moved, &mut unused)
        });
        assert!(((ahead - behind) / 2e-5 - slope).abs() < 1e-6 * max_abs(&gradient), "coordinate {index}");
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_bottom_of_rosenbrocks_valley() {
        let mut valley = |p: &[f64], gradient: &mut [f64]| {
            let bend = p[1] - p[0] * p[0];
            gradient.copy_from_slice(&[2.0 * (p[0] - 1.0) - 400.0 * p[0] * bend, 200.0 * bend]);
            (1.0 - p[0]).powi(2) + 100.0 * bend * bend
        };
        let mut search = super::Lbfgs::new(vec![-1.2, 1.0], &mut valley);
        let steps = (0..200).take_while(|_| search.step(&mut valley)).count();
        assert!(steps < 200 && search.point.iter().all(|coordinate| (coordinate - 1.0).abs() < 1e-7));
    }
}
