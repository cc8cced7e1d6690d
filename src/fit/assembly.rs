//! From a candidate for each bundle of targets to one model.

use super::choice::{Candidate, cost};
use super::loss::Loss;
use super::noise::residuals;
use super::outcome::Outcome;
use crate::data::{Encoder, Samples};
use crate::error::Result;
use crate::model::{Coverage, Link, LocalScale, Model, Noise, Origin, TargetRecord};
use crate::network::Network;
use crate::numeric::{Matrix, stats};

/// A problem's means as the user's targets, or as a probability for each class.
pub fn in_own_units(encoder: &Encoder, loss: &Loss, targets: &[usize], means: Matrix) -> Matrix {
    let scales = encoder.output_scales();
    match loss {
        Loss::Classes => means,
        Loss::TwoClasses => means.clone().mapped(|probability| 1.0 - probability).beside(&means),
        Loss::Numbers(_) => Matrix::from_fn(means.rows(), means.columns(), |row, output| {
            let ((offset, scale), mean) = (scales[targets[output]], means[(row, output)]);
            if loss.logarithm(output).is_some() { offset.exp() * mean } else { offset + scale * mean }
        }),
    }
}

/// For each outcome, a place on its front.
pub type Picks = Vec<usize>;

/// All that a fit keeps, from which any point of its front becomes a model.
pub struct Assembly {
    pub encoder: Encoder,
    pub links: Vec<Link>,
    pub outcomes: Vec<Outcome>,
}

impl Assembly {
    pub fn picked<'a>(&'a self, picks: &'a [usize]) -> impl Iterator<Item = (&'a Outcome, &'a Candidate)> + Clone {
        self.outcomes.iter().zip(picks).map(|(outcome, &pick)| (outcome, &outcome.front[pick]))
    }

    /// From the smallest of each front to the largest, by way of the choices: each time, one bundle takes the step
    /// that gains most for its bytes.
    pub fn path(&self) -> Vec<Picks> {
        let mut path = vec![vec![0; self.outcomes.len()]];
        let chosen: Picks = self.outcomes.iter().map(|outcome| outcome.chosen).collect();
        for goal in [chosen, self.outcomes.iter().map(|outcome| outcome.front.len() - 1).collect()] {
            loop {
                let mut picks = path[path.len() - 1].clone();
                let gain = |bundle: usize| match &self.outcomes[bundle].front[picks[bundle]..=goal[bundle]] {
                    [now, next, ..] => (now.error / next.error).ln() / (next.bytes - now.bytes) as f64,
                    _ => f64::NAN,
                };
                let Some(bundle) = stats::greatest((0..picks.len()).map(gain)) else { break };
                picks[bundle] += 1;
                path.push(picks);
            }
        }
        path
    }

    /// What the choice among several bundles minimises.
    pub fn cost(&self, picks: &[usize]) -> f64 {
        self.picked(picks).map(|(_, candidate)| cost(candidate.error, candidate.bytes)).sum()
    }

    /// The places of an outcome's outputs among the model's.
    pub fn outputs(&self, outcome: &Outcome) -> Vec<usize> {
        if outcome.loss.has_classes() {
            (0..self.encoder.output_scales().len()).collect()
        } else {
            outcome.targets.clone()
        }
    }

    /// On all features.
    pub fn network(&self, picks: &[usize]) -> Network {
        let part = |(outcome, candidate): (&Outcome, &Candidate)| {
            (candidate.network.clone(), if outcome.loss == Loss::TwoClasses { vec![1] } else { self.outputs(outcome) })
        };
        let scales = self.encoder.output_scales();
        let network = Network::side_by_side(&self.picked(picks).map(part).collect::<Vec<_>>(), scales.len());
        // Decoding adds each class's share, which a logit does not need.
        let offsets = scales.iter().map(|(share, _)| if self.encoder.classes().is_some() { -share } else { 0.0 });
        network.rescaled(1.0, &offsets.collect::<Vec<_>>())
    }

    pub fn bytes(&self, network: &Network) -> usize {
        let sources = self.encoder.sources();
        crate::model::bytes(network.numbers(&|feature| sources[feature].1.numbers()), &self.links)
    }

    /// The error of a [`FrontPoint`](crate::model::FrontPoint), from each outcome's mean deviance.
    pub fn error(&self, deviances: impl Iterator<Item = f64>) -> f64 {
        let sum: f64 = self
            .outcomes
            .iter()
            .zip(deviances)
            .map(|(outcome, deviance)| deviance * outcome.targets.len() as f64)
            .sum();
        match self.encoder.output_scales()[..] {
            _ if self.encoder.classes().is_some() => 0.5 * sum,
            [(_, scale)] => scale * sum.sqrt(),
            _ => (sum / self.links.len() as f64).sqrt(),
        }
    }

    pub fn model(&self, picks: &[usize], samples: &Samples, origin: Origin) -> Result<Model> {
        let (network, features, scales) = (self.network(picks), self.encoder.features(), self.encoder.output_scales());
        let scatters = self.outcomes.iter().flat_map(|outcome| outcome.scatters.iter().flatten());
        let needed: Vec<usize> =
            scatters.map(|scatter| &scatter.scale.network).chain([&network]).flat_map(Network::used_inputs).collect();
        let (encoder, mut places) = self.encoder.keeping(&needed);
        let kept = encoder.features();
        places.push(kept);
        let mut noise = Vec::new();
        for (outcome, candidate) in self.picked(picks) {
            for (output, (scatter, &target)) in outcome.scatters.iter().zip(&outcome.targets).enumerate() {
                let mut residuals = residuals(&outcome.loss, output, &candidate.outputs, &outcome.truth);
                let local = |row: usize| scatter.as_ref().map_or(1.0, |scatter| scatter.held_out[row]);
                residuals.iter_mut().enumerate().for_each(|(row, residual)| *residual *= scales[target].1 / local(row));
                // Rows that rest on a bound hardly ever err, and would narrow the intervals of all others.
                let is_free = |row: &usize| {
                    !self.links[target]
                        .saturates(scales[target].0 + scales[target].1 * candidate.outputs[(*row, output)])
                };
                let free: Vec<f64> = (0..residuals.len()).filter(is_free).map(|row| residuals[row]).collect();
                let residuals = if free.len() >= 40 { free } else { residuals };
                let moved =
                    |scale: &LocalScale| LocalScale { network: scale.network.reading(&places, kept + 1), ..*scale };
                noise.push((target, Noise::of(scatter.as_ref().map(|scatter| moved(&scatter.scale)), residuals)));
            }
        }
        noise.sort_by_key(|(target, _)| *target);
        let network = network.reading(&places[..features], kept).compact();
        // In an order that the file's own cannot change.
        let mut seen = vec![false; samples.rows()];
        let rows = self.outcomes.iter().flat_map(|outcome| &outcome.folds.all).copied();
        let rows: Vec<usize> = rows.filter(|&row| !std::mem::replace(&mut seen[row], true)).collect();
        let fields: Vec<_> = samples.inputs.iter().map(|input| input.select(&rows)).collect();
        let targets: Vec<_> = samples.targets.iter().map(|target| target.select(&rows)).collect();
        let coverage =
            Coverage::of(&encoder, &fields, &targets, &encoder.inputs(&fields, rows.len())?, network.used_inputs());
        Ok(Model {
            noise: noise.into_iter().map(|(_, noise)| noise).collect(),
            links: self.links.clone(),
            encoder,
            network,
            coverage,
            origin: Origin { targets: self.records(picks, samples), ..origin },
        })
    }

    fn records(&self, picks: &[usize], samples: &Samples) -> Vec<TargetRecord> {
        let mut records = std::collections::BTreeMap::new();
        for (outcome, candidate) in self.picked(picks).filter(|(outcome, _)| !outcome.loss.has_classes()) {
            let means = outcome.loss.means(candidate.outputs.row_range(0..outcome.truth.rows()));
            let [truth, means] = [outcome.truth.clone(), means]
                .map(|values| in_own_units(&self.encoder, &outcome.loss, &outcome.targets, values));
            let residuals = truth.minus(&means);
            for (output, &target) in outcome.targets.iter().enumerate() {
                let values = samples.targets[target].content.numbers().unwrap_or_default();
                records.insert(target, TargetRecord::of(residuals.column(output), values));
            }
        }
        records.into_values().collect()
    }
}
