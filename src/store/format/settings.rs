//! `meta.settings`: how a file was built, as JSON.
//!
//! These records are private, so that the public [`Settings`] and [`ModelInfo`] can change without
//! changing the file.

use serde::{Deserialize, Serialize};

use super::Shard;
use crate::model::{CosineScale, ModelInfo, Pooling, Precision};
use crate::store::{EmbedLevel, Settings};

/// The row of `meta` that holds the settings.
pub const META_KEY: &str = "settings";

#[derive(Serialize, Deserialize)]
struct StoredSettings {
    model: StoredModel,
    precision: StoredPrecision,
    embed: StoredLevel,
    bundle: bool,
    /// Written as `I/N`.
    shard: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard_of: Option<[u8; 16]>,
    labels: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stamp: Option<String>,
    cosine_scale: StoredScale,
}

#[derive(Serialize, Deserialize)]
struct StoredModel {
    name: String,
    revision: Option<String>,
    licence: String,
    fingerprint: String,
    dimensions: usize,
    window: usize,
    pooling: StoredPooling,
    query_prefix: String,
    passage_prefix: String,
    layers: usize,
    heads: usize,
    intermediate: usize,
    vocabulary: usize,
    epsilon: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    second: Option<Box<StoredModel>>,
}

#[derive(Serialize, Deserialize)]
struct StoredScale {
    unrelated: f32,
    related: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredPrecision {
    Int8,
    F32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredLevel {
    Cards,
    Skill,
    All,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredPooling {
    Mean,
    Cls,
}

pub fn to_json(settings: &Settings) -> String {
    let Settings { model, precision, embed, bundle, shard, shard_of, labels, stamp, cosine_scale } =
        settings.clone();
    let stored = StoredSettings {
        model: StoredModel::new(model),
        precision: match precision {
            Precision::Int8 => StoredPrecision::Int8,
            Precision::F32 => StoredPrecision::F32,
        },
        embed: match embed {
            EmbedLevel::Cards => StoredLevel::Cards,
            EmbedLevel::Skill => StoredLevel::Skill,
            EmbedLevel::All => StoredLevel::All,
        },
        bundle,
        shard: shard.map(|shard| shard.to_string()),
        shard_of,
        labels,
        stamp,
        cosine_scale: StoredScale { unrelated: cosine_scale.unrelated, related: cosine_scale.related },
    };
    // Going through a `Value` writes each float with the digits of an `f64`, as released files have them.
    serde_json::json!(stored).to_string()
}

/// Reads a file's settings, or says what is wrong with them.
pub fn from_json(json: &str) -> Result<Settings, String> {
    let stored: StoredSettings =
        serde_json::from_str(json).map_err(|cause| format!("its settings: {cause}"))?;
    let shard = stored.shard.as_deref().map(Shard::parse).transpose();
    let model = stored.model.into_info();
    model.check_shape().map_err(|reason| format!("its model: {reason}"))?;
    Ok(Settings {
        model,
        precision: match stored.precision {
            StoredPrecision::Int8 => Precision::Int8,
            StoredPrecision::F32 => Precision::F32,
        },
        embed: match stored.embed {
            StoredLevel::Cards => EmbedLevel::Cards,
            StoredLevel::Skill => EmbedLevel::Skill,
            StoredLevel::All => EmbedLevel::All,
        },
        bundle: stored.bundle,
        shard: shard.map_err(|failure| format!("its settings: {}", failure.cause()))?,
        shard_of: stored.shard_of,
        labels: stored.labels,
        stamp: stored.stamp,
        cosine_scale: CosineScale {
            unrelated: stored.cosine_scale.unrelated,
            related: stored.cosine_scale.related,
        },
    })
}

impl StoredModel {
    fn new(info: ModelInfo) -> Self {
        Self {
            name: info.name,
            revision: info.revision,
            licence: info.licence,
            fingerprint: info.fingerprint,
            dimensions: info.dimensions,
            window: info.window,
            pooling: match info.pooling {
                Pooling::Mean => StoredPooling::Mean,
                Pooling::Cls => StoredPooling::Cls,
            },
            query_prefix: info.query_prefix,
            passage_prefix: info.passage_prefix,
            layers: info.layers,
            heads: info.heads,
            intermediate: info.intermediate,
            vocabulary: info.vocabulary,
            epsilon: info.epsilon,
            second: info.second.map(|second| Box::new(Self::new(*second))),
        }
    }

    fn into_info(self) -> ModelInfo {
        ModelInfo {
            name: self.name,
            revision: self.revision,
            licence: self.licence,
            fingerprint: self.fingerprint,
            dimensions: self.dimensions,
            window: self.window,
            pooling: match self.pooling {
                StoredPooling::Mean => Pooling::Mean,
                StoredPooling::Cls => Pooling::Cls,
            },
            query_prefix: self.query_prefix,
            passage_prefix: self.passage_prefix,
            layers: self.layers,
            heads: self.heads,
            intermediate: self.intermediate,
            vocabulary: self.vocabulary,
            epsilon: self.epsilon,
            second: self.second.map(|second| Box::new(second.into_info())),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::store::Store;

    #[test]
    fn released_settings_are_written_back_byte_for_byte() {
        let store = Store::open("tests/frozen/format-1.db".as_ref()).unwrap();
        let stored: String = store.row("meta", [super::META_KEY], |row| row.get(0)).unwrap();
        assert_eq!(super::to_json(&store.settings), stored);
    }
}
