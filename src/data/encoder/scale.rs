//! The scale on which a number is standardised, and the choice of one that resists far values.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::data::constants::scale::{FENCE, LEAST_GAIN, OFFSETS, QUANTILES, SLACK};
use crate::numeric::{dot, stats};

/// A rising function with a continuous derivative.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Bend {
    Straight,
    /// `ln(x − low + offset)`, continued as a straight line below `low`.
    Logarithm {
        low: f64,
        offset: f64,
    },
    /// `(x − low) / offset` from `low` to `high`, continued as a logarithm on each side.
    Tails {
        low: f64,
        high: f64,
        offset: f64,
    },
}

/// `(bend(x) − mean) / deviation`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Scale {
    pub bend: Bend,
    pub mean: f64,
    pub deviation: f64,
}

/// The standard deviation, or 1 for equal values.
pub fn scale_of(values: &[f64]) -> f64 {
    Some(stats::deviation(values)).filter(|deviation| deviation.is_normal()).unwrap_or(1.0)
}

impl Bend {
    fn at(self, x: f64) -> f64 {
        match self {
            Self::Straight => x,
            Self::Logarithm { low, offset } => ((x - low).max(0.0) + offset).ln() + (x - low).min(0.0) / offset,
            Self::Tails { low, high, offset } => {
                let within = x.clamp(low, high);
                (within - low) / offset + ((x - within).abs() / offset).ln_1p().copysign(x - within)
            }
        }
    }

    fn inverse(self, bent: f64) -> f64 {
        match self {
            Self::Straight => bent,
            Self::Logarithm { low, offset } if bent < offset.ln() => low + offset * (bent - offset.ln()),
            Self::Logarithm { low, offset } => low + (bent.exp() - offset),
            Self::Tails { low, high, offset } => {
                let within = bent.clamp(0.0, (high - low) / offset);
                low + offset * (within + (bent - within).abs().exp_m1().copysign(bent - within))
            }
        }
    }

    fn slope(self, x: f64) -> f64 {
        match self {
            Self::Straight => 1.0,
            Self::Logarithm { low, offset } => ((x - low).max(0.0) + offset).recip(),
            Self::Tails { low, high, offset } => ((x - x.clamp(low, high)).abs() + offset).recip(),
        }
    }

    /// The numbers that an export stores for it.
    pub fn numbers(self) -> usize {
        match self {
            Self::Straight => 0,
            Self::Logarithm { .. } => 2,
            Self::Tails { low, high, .. } => 2 + usize::from(low < high),
        }
    }

    /// The bend under which some rising values are most like a normal or an even sample, if that is clearly better than none.
    ///
    /// It may be a logarithm from either end or from the middle, or leave all but the far values as they are.
    fn resisting(sorted: &[f64]) -> Self {
        let quantiles: Vec<f64> = (0..QUANTILES)
            .map(|step| sorted[(step * (sorted.len() - 1) + QUANTILES / 2 - 1) / (QUANTILES - 1)])
            .collect();
        let even = (0..QUANTILES).map(|step| step as f64 - (QUANTILES - 1) as f64 / 2.0).collect::<Vec<_>>();
        let normal = normal_scores(sorted.len());
        let misfit = |bend: Self| {
            let scale = Scale::of(&quantiles, bend);
            let standard: Vec<f64> = quantiles.iter().map(|&value| scale.standardised(value)).collect();
            match bend {
                // An even sample would have its far values right beside the others.
                Self::Tails { low, high, .. } if low < high => unexplained(&standard, &normal),
                _ => unexplained(&standard, &normal).min(unexplained(&standard, &even)),
            }
        };
        let (straight, least_gain) = (misfit(Self::Straight), LEAST_GAIN + (sorted.len() as f64).recip());
        let (least, greatest) = (sorted[0], sorted[sorted.len() - 1]);
        if straight < least_gain || quantiles.iter().all(|&value| value == least || value == greatest) {
            return Self::Straight;
        }
        let [first, middle, third] = [1, 2, 3].map(|quarter| quantiles[quarter * QUANTILES / 4]);
        let fences = first - FENCE * (third - first)..=third + FENCE * (third - first);
        let near: Vec<f64> = sorted.iter().copied().filter(|value| fences.contains(value)).collect();
        let (low, high) = stats::range(&near);
        let gaps = quantiles.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0);
        // Below the least gap, so that even the first step can be logarithmic.
        let finest = gaps.fold(f64::INFINITY, f64::min) / 8.0;
        let widest = if high > low { high - low } else { greatest - least };
        let ratio = (finest / widest).powf((OFFSETS as f64).recip()).min(0.5);
        let offsets = std::iter::successors(Some(widest), |offset| Some(offset * ratio));
        let offsets = offsets.take_while(|&offset| offset > 0.5 * finest).take(OFFSETS + 1);
        let bends_at = |offset: f64| {
            // A sharp bend in the middle would tear the common values apart.
            let from_middle = (offset >= 0.5 * (third - first)).then_some((middle, middle));
            let cores = [(low, high), (low, low), (high, high)].into_iter().chain(from_middle);
            cores.map(move |(low, high)| Self::Tails { low, high, offset })
        };
        let bends: Vec<Self> = offsets.flat_map(bends_at).collect();
        // Rounded, so that the last bits, which depend on the units, cannot break a tie.
        let misfits: Vec<f64> = bends.iter().map(|&bend| (1e6 * misfit(bend)).round() / 1e6).collect();
        let Some(best) = stats::least(misfits.iter().copied()).filter(|&best| misfits[best] < straight - least_gain)
        else {
            return Self::Straight;
        };
        // A sharp bend is a kink in a smooth function, so the gentlest that comes close is taken.
        let offset = |place: usize| if let Self::Tails { offset, .. } = bends[place] { offset } else { 0.0 };
        let is_close =
            |&place: &usize| misfits[place] <= misfits[best] + SLACK.0 && offset(place) <= SLACK.1 * offset(best);
        bends[(0..best).find(is_close).unwrap_or(best)]
    }
}

/// Where even quantiles, from the least value to the greatest, lie in a normal sample of so many values.
fn normal_scores(count: usize) -> Vec<f64> {
    let end = 0.5 / count as f64;
    let score =
        |step: usize| Normal::standard().inverse_cdf((step as f64 / (QUANTILES - 1) as f64).clamp(end, 1.0 - end));
    (0..QUANTILES).map(score).collect()
}

/// The share of the standardised quantiles' variance that some centred scores do not explain.
fn unexplained(standard: &[f64], scores: &[f64]) -> f64 {
    1.0 - dot(standard, scores).powi(2) / (QUANTILES as f64 * dot(scores, scores))
}

impl Scale {
    /// It leaves a value as it is.
    pub const UNIT: Self = Self { bend: Bend::Straight, mean: 0.0, deviation: 1.0 };

    pub fn of(values: &[f64], bend: Bend) -> Self {
        let bent: Vec<f64> = values.iter().map(|&value| bend.at(value)).collect();
        Self { bend, mean: stats::mean(&bent), deviation: scale_of(&bent) }
    }

    /// A scale for some rising values on which neither a long tail nor a few far ones squeeze the others together.
    pub fn resisting(sorted: &[f64]) -> Self {
        Self::of(sorted, Bend::resisting(sorted))
    }

    pub fn standardised(&self, x: f64) -> f64 {
        (self.bend.at(x) - self.mean) / self.deviation
    }

    /// The inverse of [`standardised`](Self::standardised).
    pub fn value(&self, standardised: f64) -> f64 {
        self.bend.inverse(self.mean + self.deviation * standardised)
    }

    /// The derivative of [`standardised`](Self::standardised).
    pub fn slope(&self, x: f64) -> f64 {
        self.bend.slope(x) / self.deviation
    }

    pub fn is_sound(&self) -> bool {
        self.deviation > 0.0
            && match self.bend {
                Bend::Straight => true,
                Bend::Logarithm { offset, .. } => offset > 0.0,
                Bend::Tails { low, high, offset } => offset > 0.0 && low <= high,
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bend_has_its_inverse_and_its_derivative() {
        let bends = [Bend::Logarithm { low: 1.0, offset: 0.5 }, Bend::Tails { low: -1.0, high: 2.0, offset: 0.5 }];
        for scale in bends.map(|bend| Scale { bend, mean: 0.3, deviation: 2.0 }) {
            for x in [-7.0, -1.0, 0.4, 1.0, 2.0, 30.0] {
                let difference = (scale.standardised(x + 1e-7) - scale.standardised(x - 1e-7)) / 2e-7;
                assert!((scale.value(scale.standardised(x)) - x).abs() < 1e-12);
                assert!((scale.slope(x) - difference).abs() < 1e-6);
            }
        }
    }

    #[test]
    fn even_values_stay_straight_beside_a_far_one_and_decades_become_steps() {
        let even: Vec<f64> = (0..200).map(f64::from).collect();
        assert_eq!(Scale::resisting(&even).bend, Bend::Straight);
        let scale = Scale::resisting(&[&[-1e9], &even[..]].concat());
        let [low, middle, high] = [0.0, 99.5, 199.0].map(|x| scale.standardised(x));
        assert!(high - low > 3.0 && (low + high - 2.0 * middle).abs() < 1e-9);

        let decades: Vec<f64> = (-10..0).map(|power| 10f64.powi(power)).collect();
        let steps: Vec<f64> = decades.iter().map(|&x| Scale::resisting(&decades).standardised(x)).collect();
        assert!(steps.windows(2).all(|pair| (0.15..0.6).contains(&(pair[1] - pair[0]))), "{steps:?}");
    }
}
