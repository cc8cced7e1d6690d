//! The features of one categorical input.

use serde::{Deserialize, Serialize};

use crate::numeric::{Matrix, stats};
use crate::table::level_finder;

/// Up to this many categories get a flag each. More get the shrunken means of their targets instead.
const MOST_FLAGS: usize = 30;

/// The outputs whose means become features.
const MOST_MEANS: usize = 10;

/// A table from each category to its features.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct CategoryCoding {
    /// The empty one is a missing cell.
    pub levels: Vec<String>,
    pub features: Vec<Vec<f64>>,
    /// The features of any other category: the mean over the training rows.
    pub unseen: Vec<f64>,
}

impl CategoryCoding {
    /// Flags; or for many categories no features yet, until [`learn_means`](Self::learn_means).
    pub fn learn(levels: &[String], codes: &[usize]) -> Self {
        let mut counts = vec![0.0; levels.len()];
        codes.iter().for_each(|&code| counts[code] += 1.0);
        let present: Vec<usize> = (0..levels.len()).filter(|&level| counts[level] > 0.0).collect();
        let flagged = match present.len() {
            2 => &present[1..],
            ..=MOST_FLAGS => &present[..],
            _ => &[],
        };
        let flags = |&level: &usize| {
            flagged.iter().map(|&flag| f64::from(flag == level) - counts[flag] / codes.len() as f64).collect()
        };
        Self {
            levels: present.iter().map(|&level| levels[level].clone()).collect(),
            features: present.iter().map(flags).collect(),
            unseen: vec![0.0; flagged.len()],
        }
    }

    pub fn learn_means(&mut self, levels: &[String], codes: &[usize], outputs: &Matrix) {
        if self.uses_means() {
            self.features.iter_mut().chain([&mut self.unseen]).for_each(Vec::clear);
        }
        let (places, all): (_, Vec<usize>) = (self.places(levels), (0..codes.len()).collect());
        for output in 0..if self.uses_means() { outputs.columns().min(MOST_MEANS) } else { 0 } {
            let means = places.iter().zip(shrunken_means(levels.len(), codes, outputs.column(output), &all));
            means
                .filter_map(|(place, mean)| place.zip(Some(mean)))
                .for_each(|(place, mean)| self.features[place].push(mean));
            self.unseen.push(0.0);
        }
    }

    pub fn uses_means(&self) -> bool {
        self.levels.len() > MOST_FLAGS
    }

    /// Each level's share of the training rows, if its flags tell.
    pub fn shares(&self) -> Option<Vec<f64>> {
        let flagged = (0..self.unseen.len()).map(|flag| -self.features.iter().map(|own| own[flag]).fold(0.0, f64::min));
        let shares: Vec<f64> = flagged.collect();
        match (self.levels.len(), &shares[..]) {
            (2, &[second]) => Some(vec![1.0 - second, second]),
            (levels, _) => (levels == shares.len()).then_some(shares),
        }
    }

    /// The place of each of `levels` among this coding's own.
    pub fn places(&self, levels: &[String]) -> Vec<Option<usize>> {
        levels.iter().map(String::as_str).map(level_finder(&self.levels)).collect()
    }

    /// The features of the category at a place in `levels`. NaN is the missing one, and any other number an unseen one.
    pub fn features_of_code(&self, code: f64) -> &[f64] {
        let place = if code.is_nan() {
            self.levels.iter().position(String::is_empty)
        } else {
            (code >= 0.0 && code.fract() == 0.0).then_some(code as usize)
        };
        place.and_then(|place| self.features.get(place)).unwrap_or(&self.unseen)
    }

    /// Writes the features, one column after the other. Training rows come with their outputs and their folds.
    pub fn encode(&self, levels: &[String], codes: &[usize], training: Option<(&Matrix, &[usize])>, block: &mut [f64]) {
        let places = self.places(levels);
        for (feature, column) in block.chunks_mut(codes.len().max(1)).enumerate() {
            match training.filter(|_| self.uses_means()) {
                None => column.iter_mut().zip(codes).for_each(|(value, &code)| {
                    *value = places[code].map_or(&self.unseen, |place| &self.features[place])[feature]
                }),
                // A training row's mean must not hold its own target, or the network would trust it too much.
                Some((outputs, parts)) => {
                    for part in 0..=parts.iter().copied().max().unwrap_or(0) {
                        let (own, others): (Vec<usize>, Vec<usize>) =
                            (0..codes.len()).partition(|&row| parts[row] == part);
                        let means = shrunken_means(levels.len(), codes, outputs.column(feature), &others);
                        own.into_iter().for_each(|row| column[row] = means[codes[row]]);
                    }
                }
            }
        }
    }

    pub fn is_sound(&self) -> bool {
        self.features.len() == self.levels.len()
            && self.features.iter().all(|features| features.len() == self.unseen.len())
    }
}

/// Each level's mean of the centred `values` over `rows`, drawn towards zero as far as its noise demands.
fn shrunken_means(levels: usize, codes: &[usize], values: &[f64], rows: &[usize]) -> Vec<f64> {
    let (mut counts, mut sums) = (vec![0.0; levels], vec![0.0; levels]);
    for &row in rows {
        counts[codes[row]] += 1.0;
        sums[codes[row]] += values[row];
    }
    let squares: Vec<f64> = rows.iter().map(|&row| values[row] * values[row]).collect();
    let (total, present) = (stats::mean(&squares), counts.iter().filter(|&&count| count > 0.0).count());
    let within = rows.iter().map(|&row| (values[row] - sums[codes[row]] / counts[codes[row]]).powi(2)).sum::<f64>()
        / (rows.len() - present).max(1) as f64;
    let prior_rows = within / (total - within).max(0.01 * total);
    sums.iter()
        .zip(counts)
        .map(|(sum, count)| if count > 0.0 && total > 0.0 { sum / (count + prior_rows) } else { 0.0 })
        .collect()
}
