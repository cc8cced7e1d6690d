//! From samples to problems. Each stage reads only those before it, and none takes a row away.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::constants::SEPARATE_TARGETS;
use super::problem::{Loss, Problem};
use super::selection::select;
use super::target::{self, Response};
use super::validation::Limits;
use crate::data::{Encoder, Folds, Inputs, Samples, Target};
use crate::error::{Result, Within};
use crate::model::Link;
use crate::numeric::{check_size, in_order};

/// Targets that are learned together, on the same rows.
#[derive(Clone)]
pub struct Bundle {
    pub targets: Vec<usize>,
    folds: Folds,
    selected: Vec<Vec<usize>>,
}

pub struct Prepared<'a> {
    pub samples: &'a Samples,
    pub inputs: Inputs,
    /// One for each numeric target.
    pub responses: Vec<Response>,
    pub bundles: Vec<Bundle>,
}

/// The places that share a key, by their first.
fn grouped<K: Ord>(places: impl Iterator<Item = usize>, key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<K, Vec<usize>>::new();
    places.for_each(|place| groups.entry(key(place)).or_default().push(place));
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort();
    groups
}

impl<'a> Prepared<'a> {
    /// Only the default fit chooses links, and gives targets networks of their own.
    pub fn of(samples: &'a Samples, is_default: bool, limits: Limits) -> Result<Self> {
        let count = samples.targets.len();
        check_size(samples.rows(), samples.classes().map_or(count, <[String]>::len))?;
        let mut prepared = Self { samples, inputs: Inputs::of(samples)?, responses: Vec::new(), bundles: Vec::new() };
        let rows_of = |target: usize| -> Vec<usize> {
            (0..samples.rows()).filter(|&row| !samples.targets[target].content.is_missing(row)).collect()
        };
        let are_apart = is_default && count <= SEPARATE_TARGETS;
        let groups = grouped(0..count, |target| (are_apart.then_some(target), rows_of(target)));
        let (mut responses, mut bundles) = (BTreeMap::new(), Vec::new());
        for (turn, targets) in groups.iter().enumerate() {
            let limits = limits.share(((groups.len() - turn) as f64).recip());
            let folds = prepared.folds(&rows_of(targets[0]), targets[0], limits.seed)?;
            let mut first = prepared.first_problem(&folds, targets);
            first.selected = select(&first, limits.share(0.5))?;
            let numeric: Vec<_> =
                targets.iter().filter_map(|&target| Some((target, prepared.values(target)?))).collect();
            let examine = |&(target, values): &(usize, &[f64])| {
                Ok((target, target::examine(&first, values, is_default, limits)?))
            };
            responses.extend(in_order(numeric.par_iter().map(examine))?);
            // Targets share a network if they doubt the same rows, and have errors within a factor of ten.
            let key = |target: usize| {
                let Response { credibilities, error, .. } = responses.get(&target)?;
                let doubted: Vec<usize> = (0..samples.rows()).filter(|&row| credibilities[row] == 0.0).collect();
                Some((doubted, is_default.then(|| error.max(1e-4).log10().floor() as i32)))
            };
            let bundle = |targets| Bundle { targets, folds: folds.clone(), selected: first.selected.clone() };
            bundles.extend(grouped(targets.iter().copied(), key).into_iter().map(bundle));
        }
        (prepared.responses, prepared.bundles) = (responses.into_values().collect(), bundles);
        Ok(prepared)
    }

    fn values(&self, target: usize) -> Option<&'a [f64]> {
        self.samples.targets[target].content.numbers()
    }

    /// On the rows that have a target.
    fn folds(&self, rows: &[usize], target: usize, seed: u64) -> Result<Folds> {
        if rows.len() == self.samples.rows() {
            return Folds::of(self.samples, &self.inputs, seed);
        }
        let mut own = self.samples.select(rows);
        own.targets.swap(0, target);
        let folds = Folds::of(&own, &Inputs::of(&own)?, seed);
        Ok(folds.within(format!("the target {:?}", own.targets[0].name))?.among(rows))
    }

    /// That of the classes, or of numbers before anything is known of them.
    fn first_problem<'b>(&'b self, folds: &'b Folds, targets: &[usize]) -> Problem<'b> {
        let encoder = Encoder::of_targets(self.samples);
        let (loss, truth) = match encoder.classes().map(<[String]>::len) {
            Some(2) => (Loss::of_classes(2), encoder.truth(self.samples).select_columns(&[1])),
            Some(classes) => (Loss::of_classes(classes), encoder.truth(self.samples)),
            None => {
                let values: Vec<&[f64]> = targets.iter().filter_map(|&target| self.values(target)).collect();
                (Loss::squared_error(targets.len()), target::resisting_truth(&values))
            }
        };
        Problem::new(&self.inputs, folds, loss, truth, self.samples.relative_weights())
    }

    pub fn problem<'b>(&'b self, Bundle { targets, folds, selected }: &'b Bundle) -> Problem<'b> {
        let first = self.first_problem(folds, targets).selecting(selected.clone());
        let numeric: Vec<_> =
            targets.iter().filter_map(|&target| self.responses.get(target).zip(self.values(target))).collect();
        if numeric.is_empty() { first } else { target::problem(&first, &numeric) }
    }

    /// One for each target.
    pub fn links(&self) -> Vec<Link> {
        if self.responses.is_empty() {
            vec![Link::Softmax]
        } else {
            self.responses.iter().map(|own| own.link).collect()
        }
    }

    /// With the targets standardised on their own scales, and no features yet.
    pub fn encoder(&self) -> Encoder {
        let mut encoder = Encoder { inputs: self.inputs.described.clone(), ..Encoder::of_targets(self.samples) };
        for (target, &Response { mean, scale, .. }) in encoder.targets.iter_mut().zip(&self.responses) {
            *target = Target::Number { name: target.name().into(), mean, scale };
        }
        encoder
    }
}
