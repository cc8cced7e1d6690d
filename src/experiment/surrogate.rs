//! What the runs tell of one output: the Matérn teacher's posterior, on the scale that suits the output.

use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use super::space::{Domain, Space};
use super::warp::Warp;
use crate::error::Result;
use crate::fit::{Kernel, Observations, Posterior};
use crate::numeric::{Matrix, Order, stats};
use crate::progress::Deadline;

/// Rounds of tuning, as blocks and iterations: to rank the warps, and then for those that lead.
const SCOUTING: [(usize, usize); 1] = [(2, 7)];
const TUNING: [(usize, usize); 1] = [(14, 20)];

/// The frequencies of each input, for a function that is nearly a sum of functions of one input.
const WAVES: usize = 5;

/// Intervals take the doubt at this many times its size. The kernel was chosen to suit these very runs, and a suggested
/// run lies where it is most hopeful.
const HUMILITY: f64 = 2.5;

/// The box of a space that a surrogate is about, as each input's low and high place.
pub(super) type Region = Vec<(f64, f64)>;

#[derive(Clone)]
pub(super) struct Surrogate<'a> {
    space: &'a Space,
    frame: Region,
    warp: Warp,
    observations: Observations,
    pub posterior: Posterior,
}

/// Places scaled so that the frame has unit spread, and a flag for each level.
fn features(space: &Space, frame: &Region, points: &[Vec<f64>]) -> Matrix {
    let mut sources = Vec::new();
    for (input, domain) in space.domains().enumerate() {
        match domain {
            Domain::Levels { names, .. } => {
                let flagged = usize::from(names.len() == 2)..names.len();
                sources.extend(flagged.map(|level| (input, Some(domain.place(level as f64)))))
            }
            _ => sources.push((input, None)),
        }
    }
    Matrix::from_fn(points.len(), sources.len(), |row, feature| match sources[feature] {
        (input, Some(place)) => 2.0 * f64::from(points[row][input] == place) - 1.0,
        (input, None) => {
            let (low, high) = frame[input];
            12f64.sqrt() * ((points[row][input] - low) / (high - low) - 0.5)
        }
    })
}

impl<'a> Surrogate<'a> {
    /// The warp and the kernel under which the values are most likely. NaN values are passed over.
    pub fn of(space: &'a Space, frame: &Region, points: &[Vec<f64>], values: &[f64]) -> Result<Self> {
        let known = points.iter().zip(values).filter(|(_, value)| !value.is_nan());
        let (points, values): (Vec<Vec<f64>>, Vec<f64>) = known.map(|(point, value)| (point.clone(), *value)).unzip();
        let x = features(space, frame, &points);
        let tuned = |warp: Warp, start: Kernel, rounds: &[(usize, usize)]| {
            let y = Matrix::from_column(&values).mapped(|value| warp.forward(value));
            let observations = Observations { x: x.clone(), y, weights: vec![1.0; values.len()] };
            let posterior = Posterior::of(&observations.tuned(start, rounds, Deadline::default()), &observations)?;
            let stretch: f64 = values.iter().map(|&value| warp.log_slope(value)).sum();
            let surprisal = posterior.negative_log_density(&observations.y) - stretch;
            Ok((surprisal, Self { space, frame: frame.clone(), warp, observations, posterior }))
        };
        // The likeliest first. One that rounding defeats drops out, unless all do.
        let ranked = |starts: Vec<(Warp, Kernel)>, rounds: &[(usize, usize)]| {
            let tried: Vec<Result<_>> =
                starts.into_par_iter().map(|(warp, start)| tuned(warp, start, rounds)).collect();
            let failure = tried.iter().find_map(|one| one.as_ref().err().cloned());
            let mut found: Vec<(f64, Self)> = tried.into_iter().flatten().collect();
            found.sort_by(|a, b| a.0.total_cmp(&b.0));
            failure.filter(|_| found.is_empty()).map_or(Ok(found), Err)
        };
        let (warps, plain) = (Warp::candidates(&values), Kernel::smooth(x.columns(), 0));
        let scouts = ranked(warps.iter().map(|&warp| (warp, plain.clone())).collect(), &SCOUTING)?;
        // Any bend breaks up a sum, so the waves also try the output as it is.
        let wavy = [scouts[0].1.warp].into_iter().chain(scouts[0].1.warp.is_bent().then_some(warps[0]));
        let wavy = wavy.map(|warp| (warp, Kernel::smooth(x.columns(), WAVES.min(200 / x.columns()))));
        let leading = scouts.iter().take(2).map(|(_, scout)| (scout.warp, scout.posterior.kernel().clone()));
        let (surprisal, rough) = ranked(wavy.chain(leading).collect(), &TUNING)?.swap_remove(0);
        let smooth = tuned(rough.warp, rough.posterior.kernel().with_order(Order::Infinite), &TUNING);
        Ok(smooth.ok().filter(|smooth| smooth.0 < surprisal).map_or(rough, |smooth| smooth.1))
    }

    pub fn features(&self, points: &[Vec<f64>]) -> Matrix {
        features(self.space, &self.frame, points)
    }

    /// The function's mean and standard deviation at each point, on the warped scale.
    pub fn at(&self, points: &[Vec<f64>]) -> Vec<(f64, f64)> {
        let of_chunk = |points: &[Vec<f64>]| self.posterior.latent(&self.features(points));
        points.chunks(128).flat_map(of_chunk).map(|(mean, variance)| (mean, variance.max(1e-14).sqrt())).collect()
    }

    pub fn noise(&self) -> f64 {
        self.posterior.kernel().noise().sqrt()
    }

    pub fn warped(&self, value: f64) -> f64 {
        self.warp.forward(value)
    }

    /// Takes a run that is not yet made as if it had given `warped`, so that the doubt there goes.
    pub fn believe(&mut self, points: &[Vec<f64>], warped: &[f64]) -> Result<()> {
        let Observations { x, y, weights } = &self.observations;
        self.observations = Observations {
            x: Matrix::stacked(&[x, &self.features(points)]),
            y: Matrix::stacked(&[y, &Matrix::from_column(warped)]),
            weights: vec![1.0; weights.len() + points.len()],
        };
        self.posterior = Posterior::of(self.posterior.kernel(), &self.observations)?;
        Ok(())
    }

    /// The mean at each point and the ends of its 90% interval, in the output's units: of a run's result if `noisy`,
    /// and else of the function itself.
    pub fn expected(&self, points: &[Vec<f64>], noisy: bool) -> Vec<[f64; 3]> {
        const PARTS: usize = 10;
        // The middles of ten equal parts run from the 5% to the 95% quantile.
        let quantiles: [f64; PARTS] =
            std::array::from_fn(|part| Normal::standard().inverse_cdf((part as f64 + 0.5) / PARTS as f64));
        // A noise that few runs have measured is itself in doubt.
        let noise = if noisy { self.noise() * (1.0 + 20.0 / self.observations.x.rows() as f64).sqrt() } else { 0.0 };
        let of_point = |(mean, doubt): (f64, f64)| {
            let at = |quantile: f64, doubt: f64| self.warp.backward(mean + quantile * doubt.hypot(noise));
            let ends = [0, PARTS - 1].map(|part| at(quantiles[part], HUMILITY * doubt));
            [stats::mean(&quantiles.map(|quantile| at(quantile, doubt))), ends[0], ends[1]]
        };
        self.at(points).into_iter().map(of_point).collect()
    }
}
