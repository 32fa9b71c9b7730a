//! A model as its publisher ships it: found by name or folder, and refused unless it is a BERT.

use std::path::{Path, PathBuf};

use candle_transformers::models::bert::Config;
use serde_json::{Value, json};

use super::WEIGHTS;
use super::files::{ModelFiles, ModelLocation, is_plain_name, read_json};
use super::hub::{self, Repository};
use super::manifest::{self, KnownModel};
use super::sentence::{SentenceSettings, add_lower_casing};
use crate::error::{Failure, Result};
use crate::model::ModelInfo;
use crate::progress::Listener;

/// Attention costs the square of the window, so an unknown model reads no more than BERT was trained on.
const MAX_WINDOW: usize = 512;

pub struct ModelSource {
    /// It lacks only the fingerprint, which quantising gives.
    pub info: ModelInfo,
    pub config: Config,
    pub tokenizer: Value,
    pub weights: PathBuf,
}

impl ModelSource {
    /// `model` is a folder, or a name on Hugging Face.
    pub fn find(model: &str, listener: Listener) -> Result<Self> {
        if Path::new(model).is_dir() { Self::in_folder(model) } else { Self::on_hub(model, listener) }
    }

    fn in_folder(model: &str) -> Result<Self> {
        let folder = Path::new(model);
        let files = ModelFiles { model, location: ModelLocation::Folder(folder) };
        let known = manifest::by_weights(&hub::sha256_of(&files.required(WEIGHTS)?)?);
        let absolute = folder.canonicalize().map_err(Failure::io(folder))?;
        Self::load(&files, &absolute.file_name().unwrap_or_default().to_string_lossy(), None, known)
    }

    fn on_hub(model: &str, listener: Listener) -> Result<Self> {
        let known = manifest::by_name(model);
        let name = known.map_or(model, |known| &known.name);
        if !is_hub_name(name) {
            return Err(Failure::model(
                model,
                "it is neither a folder nor a Hugging Face name like PUBLISHER/MODEL",
            ));
        }
        let repository = Repository::open(name, known.map(|known| known.revision.as_str()), listener)?;
        let revision = repository.revision.clone();
        let files = ModelFiles { model: name, location: ModelLocation::Hub(Box::new(repository), known) };
        Self::load(&files, name, Some(revision), known)
    }

    /// The small files are read first, so that an unsuitable model is refused before its weights are fetched.
    fn load(
        files: &ModelFiles,
        name: &str,
        revision: Option<String>,
        known: Option<&KnownModel>,
    ) -> Result<Self> {
        let config = bert_config(files)?;
        let settings = match known {
            Some(known) => pinned_settings(known),
            None => SentenceSettings::read(files)?,
        };
        let info = ModelInfo {
            name: known.map_or(name, |known| &known.name).to_owned(),
            revision: known.map(|known| known.revision.clone()).or(revision),
            licence: known.map_or("see the model's page", |known| &known.licence).to_owned(),
            fingerprint: String::new(),
            dimensions: config.hidden_size,
            window: settings.window.unwrap_or(MAX_WINDOW).min(MAX_WINDOW).min(config.max_position_embeddings),
            pooling: settings.pooling,
            query_prefix: settings.query_prefix,
            passage_prefix: settings.passage_prefix,
            layers: config.num_hidden_layers,
            heads: config.num_attention_heads,
            intermediate: config.intermediate_size,
            vocabulary: config.vocab_size,
            epsilon: config.layer_norm_eps as f32,
            second: None,
        };
        info.check_shape().map_err(|reason| files.unsupported(reason))?;
        let mut tokenizer = read_json(&files.required("tokenizer.json")?)?;
        if settings.lower_case {
            add_lower_casing(&mut tokenizer);
        }
        Ok(Self { info, config, tokenizer, weights: files.required(WEIGHTS)? })
    }
}

fn is_hub_name(name: &str) -> bool {
    name.split_once('/').is_some_and(|(publisher, model)| is_plain_name(publisher) && is_plain_name(model))
}

fn pinned_settings(known: &KnownModel) -> SentenceSettings {
    SentenceSettings {
        pooling: known.pooling,
        window: Some(known.window),
        query_prefix: known.query_prefix.clone(),
        passage_prefix: known.passage_prefix.clone(),
        lower_case: false,
    }
}

fn bert_config(files: &ModelFiles) -> Result<Config> {
    let path = files.required("config.json")?;
    let Value::Object(mut config) = read_json(&path)? else {
        return Err(Failure::input(&path, "it is not a JSON object"));
    };
    for (key, wanted) in
        [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")]
    {
        let found = config.entry(key).or_insert(wanted.into());
        if found != wanted {
            return Err(files.unsupported(format!("its {key} is {found}, not \"{wanted}\"")));
        }
    }
    if config.get("architectures").is_some_and(|names| names.to_string().contains("Classification")) {
        return Err(files.unsupported("it is a classifier or cross-encoder"));
    }
    // candle demands these keys, which a publisher may leave to their defaults.
    for (key, default) in [
        ("hidden_dropout_prob", json!(0.0)),
        ("initializer_range", json!(0.02)),
        ("layer_norm_eps", json!(1e-12)),
        ("pad_token_id", json!(0)),
        ("type_vocab_size", json!(2)),
    ] {
        config.entry(key).or_insert(default);
    }
    serde_json::from_value(config.into()).map_err(|cause| Failure::input(&path, cause))
}
