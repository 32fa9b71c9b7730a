//! The models known by name, from `models/manifest.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::model::Pooling;

/// The public model that the default one is tuned from, and the default of release 0.1.
pub const STOCK_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

#[derive(Deserialize)]
pub struct KnownModel {
    pub name: String,
    pub revision: String,
    pub licence: String,
    pub pooling: Pooling,
    pub query_prefix: String,
    pub passage_prefix: String,
    pub window: usize,
    /// By file name.
    pub sha256: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Manifest {
    model: Vec<KnownModel>,
}

static MANIFEST: LazyLock<Manifest> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../models/manifest.toml")).expect("the manifest is valid")
});

/// Finds a model by its name, with or without the publisher.
pub fn by_name(name: &str) -> Option<&'static KnownModel> {
    let is_called = |full: &str| full.eq_ignore_ascii_case(name) || full.rsplit('/').next() == Some(name);
    MANIFEST.model.iter().find(|model| is_called(&model.name))
}

/// Recognises a copy of a known model, so that it gets its prefixes wherever it lies.
pub fn by_weights(sha256: &str) -> Option<&'static KnownModel> {
    MANIFEST.model.iter().find(|model| model.sha256[super::WEIGHTS] == sha256)
}
