//! The model file. `docs/formats.md` describes it, and `tests/models` keeps a file of each version.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::stored::StoredNetwork;
use super::{Coverage, Link, LocalScale, Model, Noise, Origin, migration};
use crate::data::{Encoder, Feature, Input, Target};
use crate::error::{Result, Within, ensure, invalid};

const FORMAT_VERSION: u64 = 3;
const MAX_MEGABYTES: u64 = 256;

#[derive(Deserialize)]
struct Version {
    format_version: u64,
}

#[derive(Deserialize, Serialize)]
struct Stored {
    format_version: u64,
    origin: Origin,
    inputs: Vec<Input>,
    features: Vec<Feature>,
    targets: Vec<Target>,
    links: Vec<Link>,
    #[serde(flatten)]
    network: StoredNetwork,
    coverage: Coverage,
    noise: Vec<StoredNoise>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct StoredNoise {
    #[serde(deserialize_with = "Option::deserialize")]
    scale: Option<StoredScale>,
    residuals: Vec<f64>,
}

#[derive(Deserialize, Serialize)]
struct StoredScale {
    range: [f64; 2],
    network: StoredNetwork,
}

impl Model {
    /// Writes the model as JSON that reads back exactly.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        crate::files::write(path.as_ref(), &self.to_json()?)
    }

    /// Reads a model of this or any earlier format version.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let text = crate::files::read_text(path.as_ref(), "a model file", MAX_MEGABYTES);
        text.and_then(|text| Self::from_json(&text)).within(path.as_ref().display())
    }

    /// The text of the model file.
    pub fn to_json(&self) -> Result<String> {
        let scale = |scale: &LocalScale| StoredScale { range: scale.range, network: StoredNetwork::of(&scale.network) };
        let noise =
            |noise: &Noise| StoredNoise { scale: noise.scale.as_ref().map(scale), residuals: noise.residuals.clone() };
        let stored = Stored {
            format_version: FORMAT_VERSION,
            origin: self.origin.clone(),
            inputs: self.encoder.inputs.clone(),
            features: self.encoder.features.clone(),
            targets: self.encoder.targets.clone(),
            links: self.links.clone(),
            network: StoredNetwork::of(&self.network),
            coverage: self.coverage.clone(),
            noise: self.noise.iter().map(noise).collect(),
        };
        Ok(serde_json::to_string_pretty(&stored)
            .map_err(|error| invalid!("cannot write the model as JSON: {error}"))?
            + "\n")
    }

    /// The model in the text of a model file.
    pub fn from_json(text: &str) -> Result<Self> {
        let damaged = |error: serde_json::Error| invalid!("it is not a whole rbfront model: {error}");
        let version = serde_json::from_str::<Version>(text).map_err(damaged)?.format_version;
        ensure!(
            version <= FORMAT_VERSION,
            "it has format version {version}, and this rbfront reads up to {FORMAT_VERSION}; upgrade rbfront"
        );
        ensure!(version > 0, "there has never been a format version 0");
        let stored: serde_json::Result<Stored> = match version {
            FORMAT_VERSION => serde_json::from_str(text),
            _ => serde_json::from_str(text).and_then(|mut file| {
                if version == 1 {
                    migration::from_version_1(&mut file);
                }
                migration::from_version_2(&mut file)?;
                serde_json::from_value(file)
            }),
        };
        stored.map_err(damaged)?.into_model().within("the model is damaged")
    }
}

impl Stored {
    fn into_model(self) -> Result<Model> {
        let encoder = Encoder { inputs: self.inputs, features: self.features, targets: self.targets };
        encoder.check()?;
        let (features, outputs, classes) =
            (encoder.features.len(), encoder.output_scales().len(), encoder.classes().is_some());
        let suits = |link: &Link| link.is_sound() && (*link == Link::Identity || (*link == Link::Softmax) == classes);
        ensure!(
            self.links.len() == encoder.targets.len() && self.links.iter().all(suits),
            "its links do not fit its targets"
        );
        ensure!(self.coverage.fits(&encoder), "its coverage does not fit its inputs");
        ensure!(self.noise.len() == if classes { 0 } else { outputs }, "its noise does not fit its targets");
        let noise = |StoredNoise { scale, residuals }| {
            ensure!(!residuals.is_empty() && residuals.is_sorted(), "its residuals must rise");
            let local = |StoredScale { range, network }| {
                ensure!(range[0] <= range[1], "the range of its noise must rise");
                Ok(LocalScale { range, network: network.into_network(features + 1, 1)? })
            };
            Ok(Noise { scale: scale.map(local).transpose()?, residuals })
        };
        Ok(Model {
            network: self.network.into_network(features, outputs)?.compact(),
            noise: self.noise.into_iter().map(noise).collect::<Result<_>>()?,
            encoder,
            links: self.links,
            coverage: self.coverage,
            origin: self.origin,
        })
    }
}
