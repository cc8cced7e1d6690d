//! Which run is worth most: by its expected improvement, or by the doubt that it removes.

use std::f64::consts::{PI, SQRT_2};

use statrs::function::erf::erfc;

use super::runs::Runs;
use super::search::Search;
use super::surrogate::{Region, Surrogate};
use crate::error::Result;
use crate::numeric::{Generator, axpy, dot, squared_distance, stats};

/// A run that fails teaches nothing of the target, so no promise makes up for a chance of success under this.
const LEAST_SUCCESS: f64 = 0.7;

/// A value that is worse than the others by so many times their range counts as the worst of them.
const PENALTY: f64 = 30.0;

/// A bound on another output: `side · (value − limit)` must not be above zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bound {
    pub output: usize,
    pub limit: f64,
    pub side: f64,
}

/// `ln Φ(z)`, far into its tail.
fn log_probability(z: f64) -> f64 {
    if z > -30.0 { (0.5 * erfc(-z / SQRT_2)).ln() } else { -0.5 * z * z - (-z * (2.0 * PI).sqrt()).ln() }
}

/// `ln(zΦ(z) + φ(z))`: the logarithm of the expected excess over −z of a standard normal number.
fn log_excess(z: f64) -> f64 {
    let log_density = -0.5 * (z * z + (2.0 * PI).ln());
    match z {
        ..-20.0 => log_density - (z * z + 3.0).ln(),
        _ => (z * log_probability(z).exp() + log_density.exp()).ln(),
    }
}

/// The logarithms of the chances that `side · (value − limit)` is not above zero.
fn log_chances(surrogate: &Surrogate<'_>, limit: f64, side: f64, points: &[Vec<f64>]) -> Vec<f64> {
    let limit = surrogate.warped(limit).clamp(-100.0, 100.0);
    let log =
        |(mean, deviation): (f64, f64)| log_probability(side * (limit - mean) / deviation.hypot(surrogate.noise()));
    surrogate.at(points).into_iter().map(log).collect()
}

/// The last of some rising values that is no penalty. Those are a few that lie far beyond the whole range of the others.
fn worst_but_penalties(sorted: &[f64]) -> f64 {
    let is_last = |&place: &usize| {
        let range = sorted[place] - sorted[0];
        sorted.get(place + 1).is_none_or(|next| range > 0.0 && next - sorted[place] > PENALTY * range)
    };
    let first = (3 * sorted.len() / 4).max(5).min(sorted.len().saturating_sub(1));
    (first..sorted.len()).find(is_last).map_or(f64::INFINITY, |place| sorted[place])
}

/// All that is believed of a region. The objective is always minimised.
#[derive(Clone)]
pub(super) struct Beliefs<'a> {
    runs: &'a Runs,
    region: Region,
    pub objective: Surrogate<'a>,
    pub bounded: Vec<(Bound, Surrogate<'a>)>,
    /// If any run failed: 1 where runs succeed, and −1 where they fail.
    success: Option<Surrogate<'a>>,
    /// If most runs gave one and the same worst value, and too few gave a better one to show a slope: whether each did.
    on_plateau: Option<Vec<bool>>,
    /// The runs inside the space that met all bounds, with the objective's warped mean there, the best first.
    pub leaders: Vec<(f64, Vec<f64>)>,
    /// Runs that are made or proposed.
    taken: Vec<Vec<f64>>,
}

impl Runs {
    pub(super) fn is_feasible(&self, run: usize, bounds: &[Bound]) -> bool {
        let holds = |bound: &Bound| bound.side * (self.values(bound.output)[run] - bound.limit) <= 0.0;
        self.is_inside[run] && !self.values(0)[run].is_nan() && bounds.iter().all(holds)
    }
}

impl<'a> Beliefs<'a> {
    /// From some of the runs, for the objective `sign` times the target.
    pub fn of(runs: &'a Runs, rows: &[usize], frame: Region, sign: f64, bounds: &[Bound]) -> Result<Self> {
        let points: Vec<Vec<f64>> = rows.iter().map(|&row| runs.points[row].clone()).collect();
        let surrogate = |value: &dyn Fn(usize) -> f64| {
            Surrogate::of(&runs.space, &frame, &points, &rows.iter().map(|&row| value(row)).collect::<Vec<_>>())
        };
        let signed = |row: usize| sign * runs.values(0)[row];
        let mut known: Vec<f64> = rows.iter().map(|&row| signed(row)).filter(|value| !value.is_nan()).collect();
        known.sort_by(f64::total_cmp);
        let cap = worst_but_penalties(&known);
        let objective = surrogate(&|row| if signed(row) > cap { cap } else { signed(row) })?;
        let better = known.partition_point(|&value| value < cap);
        let is_flat = known.len() > 2 * better.max(1) && better <= frame.len() && known.last() == known.get(better);
        let on_plateau = is_flat.then(|| (0..runs.points.len()).map(|row| signed(row) >= cap).collect());
        let bounded = bounds.iter().map(|bound| Ok((*bound, surrogate(&|row| runs.values(bound.output)[row])?)));
        let bounded = bounded.collect::<Result<_>>()?;
        let has_failed = |row: usize| runs.values(0)[row].is_nan();
        let any_failed = rows.iter().any(|&row| has_failed(row));
        let success = any_failed.then(|| surrogate(&|row| if has_failed(row) { -1.0 } else { 1.0 })).transpose()?;
        let feasible = rows.iter().filter(|&&row| runs.is_feasible(row, bounds));
        let feasible: Vec<Vec<f64>> = feasible.map(|&row| runs.points[row].clone()).collect();
        let mut leaders: Vec<_> = objective.at(&feasible).into_iter().map(|(mean, _)| mean).zip(feasible).collect();
        leaders.sort_by(|a, b| a.0.total_cmp(&b.0));
        let region = frame.iter().map(|(low, high)| (low.max(0.0), high.min(1.0))).collect();
        Ok(Self { runs, region, objective, bounded, success, on_plateau, leaders, taken: runs.points.clone() })
    }

    /// The runs nearest to the best one, as the kernel measures, and a box around them. `None` if they are too few to need a model of their own.
    pub fn neighbourhood(&self) -> Option<(Vec<usize>, Region)> {
        let (runs, best) = (self.runs, &self.leaders.first()?.1);
        let count = 3 * best.len() + 6;
        let mut rows: Vec<usize> = (0..runs.points.len()).collect();
        let curves = self.objective.posterior.curves(&self.objective.features(&runs.points)).to_rows();
        let centre = self.objective.posterior.curves(&self.objective.features(std::slice::from_ref(best))).row(0);
        let distance = |row: usize| squared_distance(&curves[row], &centre);
        rows.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        rows.truncate(count);
        let is_whole =
            |&&row: &&usize| (0..runs.samples.targets.len()).all(|output| !runs.values(output)[row].is_nan());
        let around = |(input, &centre): (usize, &f64)| {
            let offsets: Vec<f64> = rows.iter().map(|&row| runs.points[row][input] - centre).collect();
            let reach = (dot(&offsets, &offsets) / count as f64).sqrt().max(1e-4);
            if runs.space.inputs[input].1.is_fine() { (centre - reach, centre + reach) } else { (0.0, 1.0) }
        };
        let frame = best.iter().enumerate().map(around).collect();
        (self.on_plateau.is_none() && count < runs.points.len() && 2 * rows.iter().filter(is_whole).count() > count)
            .then_some((rows, frame))
    }

    /// The logarithm of the chance that a run succeeds and meets all bounds.
    pub fn log_feasibility(&self, points: &[Vec<f64>]) -> Vec<f64> {
        self.with_bounds(self.log_success(points), points)
    }

    /// Adds the logarithm of the chance of meeting each bound.
    fn with_bounds(&self, mut logs: Vec<f64>, points: &[Vec<f64>]) -> Vec<f64> {
        for (bound, surrogate) in &self.bounded {
            axpy(&mut logs, 1.0, &log_chances(surrogate, bound.limit, bound.side, points));
        }
        logs
    }

    /// A smooth model takes an edge between success and failure for noise, so the nearest run of each kind has a say too.
    fn log_success(&self, points: &[Vec<f64>]) -> Vec<f64> {
        let mut logs = self.success.as_ref().map_or(vec![0.0; points.len()], |own| log_chances(own, 0.0, -1.0, points));
        let runs = || self.runs.points.iter().zip(self.runs.values(0));
        let nearest = |point: &[f64], has_failed: bool| {
            let like = runs().filter(|(_, value)| value.is_nan() == has_failed);
            like.map(|(run, _)| self.runs.space.squared_distance(run, point)).fold(f64::INFINITY, f64::min) + 1e-12
        };
        if runs().any(|(_, value)| value.is_nan()) {
            for (log, point) in logs.iter_mut().zip(points) {
                *log = log.min(-(nearest(point, false) / nearest(point, true)).powi(2).ln_1p());
            }
        }
        logs
    }

    fn search(&self) -> Search<'_> {
        Search { space: &self.runs.space, region: &self.region }
    }

    fn leading_points(&self) -> Vec<Vec<f64>> {
        self.leaders.iter().take(3).map(|(_, point)| point.clone()).collect()
    }

    /// Keeps later proposals away from points: each is taken to give what is expected there, and no new best.
    pub fn assume(&mut self, points: &[Vec<f64>], is_optimising: bool) -> Result<()> {
        let best = self.leaders.first().filter(|_| is_optimising).map_or(f64::MIN, |leader| leader.0);
        let means: Vec<f64> = self.objective.at(points).into_iter().map(|(mean, _)| mean.max(best)).collect();
        self.taken.extend_from_slice(points);
        self.objective.believe(points, &means)
    }

    /// The first of some ranked points that is new and clear of the `batch`; failing that, new; failing that, the one
    /// that was run least often.
    fn first_new(&self, ranked: &[(f64, Vec<f64>)], batch: &[Vec<f64>]) -> Vec<f64> {
        let is_clear = |point: &[f64]| batch.iter().all(|other| squared_distance(other, point) > 0.05f64.powi(2));
        let points = || ranked.iter().map(|(_, point)| point);
        let found = points().find(|point| is_clear(point) && self.is_new(point));
        let least_run = || points().min_by_key(|point| self.repeats(point));
        self.runs.space.snapped(found.or_else(least_run).map_or(&[], |point| point))
    }

    pub fn is_new(&self, point: &[f64]) -> bool {
        self.repeats(point) == 0
    }

    fn repeats(&self, point: &[f64]) -> usize {
        self.taken.iter().filter(|run| squared_distance(run, point) < 1e-10).count()
    }

    /// Equal results tell a smooth model nothing. So a run lies as far as can be from all others and from the edges,
    /// but nearer to any better one than to them.
    fn off_plateau(&self, on_plateau: &[bool], point: &[f64]) -> f64 {
        let space = &self.runs.space;
        let is_better = |run: usize| on_plateau.get(run) == Some(&false) && !self.runs.values(0)[run].is_nan();
        let nearest = |better: bool| {
            let like = self.taken.iter().enumerate().filter(|(run, _)| is_better(*run) == better);
            like.map(|(_, run)| space.squared_distance(run, point)).fold(f64::INFINITY, f64::min)
        };
        let edges = space.domains().zip(point).filter(|(domain, _)| domain.is_fine());
        let mirror = edges.map(|(_, place)| (2.0 * point.len() as f64 * place.min(1.0 - place)).powi(2));
        let (better, flat) = (nearest(true), nearest(false));
        let astray = if better.is_finite() { (better - flat).max(0.0) } else { 0.0 };
        mirror.fold(better.min(flat), f64::min) - 10.0 * astray
    }

    /// The point of greatest expected improvement times its feasibility; of greatest feasibility until a run has met
    /// the bounds. A `caution` under 1 shrinks the doubt, and so keeps nearer to what is known.
    pub fn most_promising(&self, caution: f64, batch: &[Vec<f64>], random: &mut Generator) -> Vec<f64> {
        let score = |points: &[Vec<f64>]| {
            let successes = self.log_success(points);
            let mut scores = self.with_bounds(successes.clone(), points);
            let Some(&(best, _)) = self.leaders.first() else { return scores };
            for (score, log) in scores.iter_mut().zip(successes) {
                *score -= 1e4 * (LEAST_SUCCESS.ln() - log).max(0.0);
            }
            if let Some(on_plateau) = &self.on_plateau {
                scores
                    .iter_mut()
                    .zip(points)
                    .for_each(|(score, point)| *score += 1e3 * self.off_plateau(on_plateau, point));
                return scores;
            }
            let noise = self.objective.noise();
            for (score, (mean, doubt)) in scores.iter_mut().zip(self.objective.at(points)) {
                // Huang's factor: a run teaches little where the noise is greater than the doubt.
                let lesson = doubt * doubt / (doubt.hypot(noise) * (doubt.hypot(noise) + noise));
                *score += (caution * doubt).ln() + log_excess((best - mean) / (caution * doubt)) + lesson.ln();
            }
            scores
        };
        self.first_new(&self.search().ranked(&score, &self.leading_points(), random), batch)
    }

    /// The point whose run would remove most of the variance over the region, times its feasibility.
    pub fn most_informative(&self, batch: &[Vec<f64>], random: &mut Generator) -> Vec<f64> {
        let points = self.search().draws(800, random);
        let chances: Vec<f64> = self.log_feasibility(&points).into_iter().map(f64::exp).collect();
        let features = self.objective.features(&points);
        let covariances = self.objective.posterior.covariances(&features, &features);
        let gain = |(index, point): (usize, Vec<f64>)| {
            let shared =
                covariances.column(index).iter().zip(&chances).enumerate().filter(|(other, _)| *other != index);
            let removed: f64 = shared.map(|(_, (covariance, chance))| chance * covariance * covariance).sum();
            (chances[index] * removed / (covariances[(index, index)].max(0.0) + self.objective.noise().powi(2)), point)
        };
        let mut ranked: Vec<(f64, Vec<f64>)> = points.into_iter().enumerate().map(gain).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.first_new(&ranked, batch)
    }

    /// The point of least mean among those that are more likely feasible than not.
    pub fn best_predicted(&self, random: &mut Generator) -> Option<Vec<f64>> {
        let score = |points: &[Vec<f64>]| {
            let means = self.objective.at(points).into_iter().map(|(mean, _)| mean);
            let shortfalls = self.log_feasibility(points).into_iter().map(|log| (0.8f64.ln() - log).max(0.0));
            means.zip(shortfalls).map(|(mean, shortfall)| -mean - 10.0 * shortfall * shortfall).collect::<Vec<_>>()
        };
        let mut points = self.leading_points();
        points.push(self.runs.space.snapped(&self.search().ranked(&score, &points, random)[0].1));
        // In the target's own units, doubt can make the mean of a new point worse than that of the best run.
        let (best, means) = (stats::greatest(score(&points))?, self.objective.expected(&points, true));
        let best = points.swap_remove(if means[best][0] > means[0][0] { 0 } else { best });
        (self.log_feasibility(std::slice::from_ref(&best))[0] > 0.5f64.ln()).then_some(best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tails_join_their_exact_forms() {
        assert!((log_excess(0.0).exp() - (2.0 * PI).sqrt().recip()).abs() < 1e-12);
        assert!((log_excess(-20.0 - 1e-9) - log_excess(-20.0)).abs() < 1e-3);
        assert!((log_probability(-30.0) - log_probability(-30.0 + 1e-9)).abs() < 2e-3);
    }
}
