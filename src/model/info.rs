//! What is known about a sentence model, and its quantised form as an index carries it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{DEFAULT_MODEL, MULTILINGUAL_MODEL};
use crate::error::{Failure, Result};

/// The model behind an index's vectors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelInfo {
    /// Its name on Hugging Face, or the name of its folder.
    pub name: String,
    /// The commit that it was fetched at, where known.
    pub revision: Option<String>,
    /// The licence that its weights come under.
    pub licence: String,
    /// A hash of everything that shapes its vectors. Equal fingerprints give comparable vectors.
    pub fingerprint: String,
    /// The length of a vector.
    pub dimensions: usize,
    /// The most tokens that it reads at once.
    pub window: usize,
    pub(crate) pooling: Pooling,
    pub(crate) query_prefix: String,
    pub(crate) passage_prefix: String,
    pub(crate) layers: usize,
    pub(crate) heads: usize,
    pub(crate) intermediate: usize,
    pub(crate) vocabulary: usize,
    pub(crate) epsilon: f32,
    /// This encoder puts other languages than English into the same space.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) second: Option<Box<ModelInfo>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pooling {
    Mean,
    Cls,
}

impl ModelInfo {
    /// Whether its vectors lie in the space of the default model, which much was fitted for.
    pub(crate) fn is_tuned_for_skills(&self) -> bool {
        [DEFAULT_MODEL, MULTILINGUAL_MODEL].contains(&self.name.as_str())
    }

    /// Refuses sizes that no BERT has, before anything is allocated from them.
    pub(crate) fn check_shape(&self) -> Result<(), String> {
        let sizes: [(&str, usize, RangeInclusive<usize>); 6] = [
            ("hidden size", self.dimensions, 8..=2048),
            ("window", self.window, 32..=8192),
            ("layer count", self.layers, 1..=48),
            ("head count", self.heads, 1..=64),
            ("intermediate size", self.intermediate, 8..=16384),
            ("vocabulary size", self.vocabulary, 1..=1 << 20),
        ];
        if let Some((what, size, range)) = sizes.into_iter().find(|(_, size, range)| !range.contains(size)) {
            return Err(format!("its {what} is {size}, outside {range:?}"));
        }
        if !self.dimensions.is_multiple_of(self.heads) {
            return Err("its hidden size is not a multiple of its head count".into());
        }
        match &self.second {
            Some(second) if second.dimensions != self.dimensions || second.second.is_some() => {
                Err("its second encoder does not fit the first".into())
            }
            Some(second) => second.check_shape(),
            None => Ok(()),
        }
    }
}

/// How exactly text is embedded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Precision {
    /// With 8-bit weights.
    #[default]
    Int8,
    /// candle's stock BERT: the reference, and several times slower.
    F32,
}

/// Somewhere to read a quantised model from, a piece at a time.
pub trait ModelParts: Send + Sync {
    /// A tensor or a tokenizer file.
    fn part(&self, name: &str) -> Result<Vec<u8>>;
    /// A token's embedding: a float scale, then a signed byte for each dimension.
    fn word(&self, token: u32) -> Result<Vec<u8>>;
}

/// A whole quantised model in memory.
pub struct QuantisedModel {
    pub info: ModelInfo,
    pub parts: BTreeMap<String, Vec<u8>>,
    pub words: Vec<Vec<u8>>,
}

impl ModelParts for QuantisedModel {
    fn part(&self, name: &str) -> Result<Vec<u8>> {
        let missing = || Failure::model(&self.info.name, format!("it has no part {name}"));
        self.parts.get(name).cloned().ok_or_else(missing)
    }

    fn word(&self, token: u32) -> Result<Vec<u8>> {
        let missing = || Failure::model(&self.info.name, format!("token {token} has no embedding"));
        self.words.get(token as usize).cloned().ok_or_else(missing)
    }
}

/// The cosines that a model typically gives.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CosineScale {
    pub unrelated: f32,
    pub related: f32,
}

impl CosineScale {
    /// About 0 for unrelated texts and 1 for related ones, whatever the model.
    pub fn calibrated(self, cosine: f32) -> f32 {
        (cosine - self.unrelated) / (self.related - self.unrelated).max(0.01)
    }
}
