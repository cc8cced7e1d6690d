//! From a candidate for each bundle of targets to one model.

use crate::data::{Encoder, Feature, Samples};
use crate::error::Result;
use crate::fit::choice::{Candidate, cost};
use crate::fit::intervals::{Scatter, residuals};
use crate::fit::problem::{FeatureNetwork, Loss};
use crate::fit::search::Outcome;
use crate::model::{Coverage, Link, LocalScale, Model, Noise, Origin, TargetRecord};
use crate::network::Network;
use crate::numeric::{Matrix, stats};

/// A problem's means as the user's targets, or as a probability for each class.
pub fn in_own_units(encoder: &Encoder, loss: &Loss, targets: &[usize], means: Matrix) -> Matrix {
    if loss.has_classes() {
        return if loss.has_two_classes() { means.clone().mapped(|second| 1.0 - second).beside(&means) } else { means };
    }
    let scales = encoder.output_scales();
    Matrix::from_fn(means.rows(), means.columns(), |row, output| {
        let ((offset, scale), mean) = (scales[targets[output]], means[(row, output)]);
        if loss.logarithm(output).is_some() { offset.exp() * mean } else { offset + scale * mean }
    })
}

/// The features of some networks, each once, by their inputs.
fn union<'a>(networks: impl Iterator<Item = &'a FeatureNetwork>) -> Vec<Feature> {
    let mut all: Vec<&Feature> = networks.flat_map(|network| &network.features).collect();
    all.sort_by_key(|feature| feature.input);
    let is_first = |own: &[&Feature], place: usize| !own[..place].contains(&own[place]);
    let of_inputs = all.chunk_by(|a, b| a.input == b.input);
    of_inputs
        .flat_map(|own| (0..own.len()).filter(move |&place| is_first(own, place)).map(|place| own[place].clone()))
        .collect()
}

/// A network on `all` features and so many further inputs. Any feature that is not among them is the first of those.
fn on_features(network: &FeatureNetwork, all: &[Feature], further: usize) -> Network {
    let place = |feature: &Feature| {
        let first = all.partition_point(|other| other.input < feature.input);
        all[first..].iter().position(|other| other == feature).map_or(all.len(), |place| first + place)
    };
    network.network.reading(&network.features.iter().map(place).collect::<Vec<_>>(), all.len() + further)
}

/// For each outcome, a place on its front.
pub type Picks = Vec<usize>;

/// All that a fit keeps, from which any point of its front becomes a model.
pub struct Assembly {
    /// It has no features.
    pub encoder: Encoder,
    pub links: Vec<Link>,
    pub outcomes: Vec<Outcome>,
    /// For each outcome, the places of its targets.
    pub targets: Vec<Vec<usize>>,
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
                    [now, next, ..] => (now.score.log_error - next.score.log_error) / (next.bytes - now.bytes) as f64,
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
        self.picked(picks).map(|(_, candidate)| cost(candidate.score.error(), candidate.bytes)).sum()
    }

    /// The places of a bundle's outputs among the model's.
    pub fn outputs(&self, bundle: usize) -> Vec<usize> {
        self.encoder.classes().map_or(self.targets[bundle].clone(), |classes| (0..classes.len()).collect())
    }

    /// One network of all outputs, on some features that include all of its own.
    fn network(&self, picks: &[usize], features: &[Feature]) -> Network {
        let part = |(bundle, (outcome, candidate)): (usize, (&Outcome, &Candidate))| {
            let outputs = if outcome.loss.has_two_classes() { vec![1] } else { self.outputs(bundle) };
            (on_features(&candidate.network, features, 0), outputs)
        };
        let scales = self.encoder.output_scales();
        let network =
            Network::side_by_side(&self.picked(picks).enumerate().map(part).collect::<Vec<_>>(), scales.len());
        // Decoding adds each class's share, which a logit does not need.
        let offsets = scales.iter().map(|(share, _)| if self.encoder.classes().is_some() { -share } else { 0.0 });
        network.rescaled(1.0, &offsets.collect::<Vec<_>>()).compact()
    }

    /// The units and the bytes.
    pub fn size(&self, picks: &[usize]) -> (usize, usize) {
        let features = union(self.picked(picks).map(|(_, candidate)| &candidate.network));
        let network = self.network(picks, &features);
        (network.units().len(), crate::model::bytes(&features, &network, &self.links))
    }

    /// The error of a [`FrontPoint`](crate::model::FrontPoint), from each outcome's mean deviance.
    pub fn error(&self, deviances: impl Iterator<Item = f64>) -> f64 {
        let sum: f64 =
            self.targets.iter().zip(deviances).map(|(targets, deviance)| deviance * targets.len() as f64).sum();
        match self.encoder.output_scales()[..] {
            _ if self.encoder.classes().is_some() => 0.5 * sum,
            [(_, scale)] => scale * sum.sqrt(),
            _ => (sum / self.links.len() as f64).sqrt(),
        }
    }

    /// Each numeric target's held-out residuals over their local scale, which reads some features.
    fn noise(&self, picks: &[usize], features: &[Feature]) -> Vec<Noise> {
        let (scales, mut noise) = (self.encoder.output_scales(), std::collections::BTreeMap::new());
        for ((outcome, candidate), targets) in self.picked(picks).zip(&self.targets) {
            for (output, (scatter, &target)) in outcome.scatters.iter().zip(targets).enumerate() {
                let (residuals, (offset, scale)) =
                    (residuals(&outcome.loss, output, &candidate.outputs, &outcome.truth), scales[target]);
                // Rows that rest on a bound hardly ever err, and would narrow the intervals of all others.
                let is_free =
                    |&place: &usize| !self.links[target].saturates(offset + scale * candidate.outputs[(place, output)]);
                let free: Vec<usize> = outcome.counted.iter().copied().filter(is_free).collect();
                let places = if free.len() >= 40 { &free } else { &outcome.counted };
                let local = |place: usize| scatter.as_ref().map_or(1.0, |scatter| scatter.held_out[place]);
                let scaled = places.iter().map(|&place| residuals[place] * scale / local(place)).collect();
                let moved =
                    |own: &Scatter| LocalScale { network: on_features(&own.network, features, 1), range: own.range };
                noise.insert(target, Noise::of(scatter.as_ref().map(moved), scaled));
            }
        }
        noise.into_values().collect()
    }

    pub fn model(&self, picks: &[usize], samples: &Samples, origin: Origin) -> Result<Model> {
        let of_noise =
            self.outcomes.iter().flat_map(|outcome| outcome.scatters.iter().flatten()).map(|own| &own.network);
        let mut features = union(self.picked(picks).map(|(_, candidate)| &candidate.network).chain(of_noise));
        features.retain(|feature| feature.input < self.encoder.inputs.len());
        let (network, noise) = (self.network(picks, &features), self.noise(picks, &features));
        let encoder = Encoder { features, ..self.encoder.clone() };
        // In an order that the file's own cannot change.
        let mut seen = vec![false; samples.rows()];
        let rows = self.outcomes.iter().flat_map(|outcome| &outcome.folds.all).copied();
        let rows: Vec<usize> = rows.filter(|&row| !std::mem::replace(&mut seen[row], true)).collect();
        let fields: Vec<_> = samples.inputs.iter().map(|input| input.select(&rows)).collect();
        let targets: Vec<_> = samples.targets.iter().map(|target| target.select(&rows)).collect();
        let coverage =
            Coverage::of(&encoder, &fields, &targets, &encoder.inputs(&fields, rows.len())?, network.used_inputs());
        Ok(Model {
            noise,
            links: self.links.clone(),
            encoder,
            network,
            coverage,
            origin: Origin { targets: self.records(picks, samples), ..origin },
        })
    }

    fn records(&self, picks: &[usize], samples: &Samples) -> Vec<TargetRecord> {
        let mut records = std::collections::BTreeMap::new();
        for ((outcome, candidate), targets) in self.picked(picks).zip(&self.targets) {
            let [truth, means] = [outcome.truth.clone(), outcome.loss.means(candidate.outputs.clone())].map(|values| {
                in_own_units(&self.encoder, &outcome.loss, targets, values.select_rows(&outcome.counted))
            });
            let residuals = truth.minus(&means);
            for (output, &target) in targets.iter().enumerate() {
                let values = samples.targets[target].content.numbers();
                records.extend(values.map(|values| (target, TargetRecord::of(residuals.column(output), values))));
            }
        }
        records.into_values().collect()
    }
}
