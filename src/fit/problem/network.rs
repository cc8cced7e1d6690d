//! A network together with the features that it reads, as a model saves it.

use crate::data::{Feature, Inputs, Transform};
use crate::network::Network;
use crate::numeric::Matrix;

/// The network is compact, and reads every feature.
#[derive(Clone, Debug)]
pub struct FeatureNetwork {
    pub features: Vec<Feature>,
    pub network: Network,
}

/// Limits each number to its training range and, on either side, the share of that range that `reach` gives for its input.
pub fn level_off(features: &mut [Feature], inputs: &Inputs, reach: impl Fn(usize) -> [f64; 2]) {
    for Feature { input, transform } in features {
        if let (Transform::Number { scale, limits, .. }, Some(span)) =
            (transform, inputs.described.get(*input).and_then(|own| own.coding.span()))
        {
            let ([low, high], [below, above]) =
                ([span.low, span.high].map(|end| scale.standardised(end)), reach(*input));
            *limits = Some([low - below * (high - low), high + above * (high - low)]);
        }
    }
}

impl FeatureNetwork {
    /// Its numbers level off at the ends of their training ranges.
    pub fn new(inputs: &Inputs, features: &[Feature], network: &Network) -> Self {
        let (used, mut places) = (network.used_inputs(), vec![0; features.len()]);
        used.iter().enumerate().for_each(|(place, &feature)| places[feature] = place);
        let mut features: Vec<Feature> = used.iter().map(|&feature| features[feature].clone()).collect();
        level_off(&mut features, inputs, |_| [0.0; 2]);
        Self { features, network: network.compact().reading(&places, used.len()) }
    }

    pub fn reaching(mut self, inputs: &Inputs, reach: impl Fn(usize) -> [f64; 2]) -> Self {
        level_off(&mut self.features, inputs, reach);
        self
    }

    /// `gain · outputs + offsets`.
    pub fn rescaled(self, gain: f64, offsets: &[f64]) -> Self {
        Self { network: self.network.rescaled(gain, offsets), ..self }
    }

    pub fn outputs(&self, inputs: &Inputs, rows: &[usize]) -> Matrix {
        self.network.evaluate(&inputs.encode(&self.features, rows))
    }

    /// The inputs that it reads, rising.
    pub fn inputs(&self) -> Vec<usize> {
        let inputs: std::collections::BTreeSet<usize> = self.features.iter().map(|feature| feature.input).collect();
        inputs.into_iter().collect()
    }
}
