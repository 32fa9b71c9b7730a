//! A model as its publisher ships it: found by name or folder, and refused unless it is a BERT.

use std::fs;
use std::path::{Path, PathBuf};

use candle_transformers::models::bert::Config;
use serde_json::{Value, json};

use super::WEIGHTS;
use super::hub::{self, Repository};
use super::manifest::{self, KnownModel};
use crate::error::{Failure, Result};
use crate::model::{ModelInfo, Pooling};
use crate::progress::Listener;

pub struct ModelSource {
    /// Complete but for the fingerprint, which quantising gives.
    pub info: ModelInfo,
    pub config: Config,
    pub tokenizer: Value,
    pub weights: PathBuf,
}

impl ModelSource {
    /// `model` is a folder, or a name on Hugging Face.
    pub fn find(model: &str, listener: Listener) -> Result<Self> {
        let folder = Path::new(model);
        if folder.is_dir() {
            let files =
                Files { model, fetch: &|file| Ok(Some(folder.join(file)).filter(|path| path.is_file())) };
            let known = manifest::by_weights(&hub::sha256_of(&files.required(WEIGHTS)?)?);
            let absolute = folder.canonicalize().map_err(Failure::io(folder))?;
            return files.load(&absolute.file_name().unwrap_or_default().to_string_lossy(), None, known);
        }
        let known = manifest::by_name(model);
        let name = known.map_or(model, |known| &known.name);
        if !is_hub_name(name) {
            return Err(Failure::model(
                model,
                "it is neither a folder nor a Hugging Face name like PUBLISHER/MODEL",
            ));
        }
        let repository = Repository::open(name, known.map(|known| known.revision.as_str()), listener)?;
        let fetch = |file: &str| {
            repository.file(file, known.and_then(|known| known.sha256.get(file)).map(String::as_str))
        };
        Files { model: name, fetch: &fetch }.load(name, Some(repository.revision.clone()), known)
    }
}

fn is_hub_name(name: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split_once('/').is_some_and(|(publisher, model)| is_part(publisher) && is_part(model))
}

struct Files<'a> {
    model: &'a str,
    fetch: &'a dyn Fn(&str) -> Result<Option<PathBuf>>,
}

impl Files<'_> {
    fn load(&self, name: &str, revision: Option<String>, known: Option<&KnownModel>) -> Result<ModelSource> {
        let config = self.config()?;
        let mut info = ModelInfo {
            name: name.to_owned(),
            revision,
            licence: "see the model's page".into(),
            fingerprint: String::new(),
            dimensions: config.hidden_size,
            window: config.max_position_embeddings.min(512),
            pooling: Pooling::Mean,
            query_prefix: String::new(),
            passage_prefix: String::new(),
            layers: config.num_hidden_layers,
            heads: config.num_attention_heads,
            intermediate: config.intermediate_size,
            vocabulary: config.vocab_size,
            epsilon: config.layer_norm_eps as f32,
        };
        match known {
            Some(known) => {
                (info.name, info.revision) = (known.name.clone(), Some(known.revision.clone()));
                (info.query_prefix, info.passage_prefix) =
                    (known.query_prefix.clone(), known.passage_prefix.clone());
                (info.licence, info.pooling, info.window) =
                    (known.licence.clone(), known.pooling, known.window);
            }
            None => self.read_sentence_settings(&mut info)?,
        }
        info.check_shape().map_err(|reason| self.unsupported(reason))?;
        let tokenizer = read_json(&self.required("tokenizer.json")?)?;
        Ok(ModelSource { info, config, tokenizer, weights: self.required(WEIGHTS)? })
    }

    /// Read first, so that an unsuitable model is refused before its weights are fetched.
    fn config(&self) -> Result<Config> {
        let path = self.required("config.json")?;
        let Value::Object(mut config) = read_json(&path)? else {
            return Err(Failure::input(&path, "it is not a JSON object"));
        };
        for (key, wanted) in
            [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")]
        {
            let found = config.entry(key).or_insert(wanted.into());
            if found != wanted {
                return Err(self.unsupported(format!("its {key} is {found}, not \"{wanted}\"")));
            }
        }
        if config.get("architectures").is_some_and(|names| names.to_string().contains("Classification")) {
            return Err(self.unsupported("it is a classifier or cross-encoder"));
        }
        let defaults = json!({"hidden_dropout_prob": 0.0, "initializer_range": 0.02, "layer_norm_eps": 1e-12,
            "pad_token_id": 0, "type_vocab_size": 2});
        for (key, value) in defaults.as_object().into_iter().flatten() {
            config.entry(key).or_insert(value.clone());
        }
        serde_json::from_value(config.into()).map_err(|cause| Failure::input(&path, cause))
    }

    /// Takes window, pooling and prefixes from the files that sentence-transformers saves.
    fn read_sentence_settings(&self, info: &mut ModelInfo) -> Result<()> {
        if self.optional("modules.json")?.to_string().contains("Dense") {
            return Err(self.unsupported("it has a dense layer after pooling"));
        }
        if let Some(window) = self.optional("sentence_bert_config.json")?["max_seq_length"].as_u64() {
            info.window = info.window.min(window as usize);
        }
        let pooling = self.optional("1_Pooling/config.json")?;
        if pooling["pooling_mode_cls_token"] == true {
            info.pooling = Pooling::Cls;
        } else if pooling["pooling_mode_mean_tokens"] == false {
            return Err(self.unsupported("it pools by neither mean nor first token"));
        }
        let prompts = &self.optional("config_sentence_transformers.json")?["prompts"];
        let prompt = |key: &str| prompts[key].as_str().map(str::to_owned);
        info.query_prefix = prompt("query").unwrap_or_default();
        info.passage_prefix = prompt("document").or_else(|| prompt("passage")).unwrap_or_default();
        Ok(())
    }

    fn required(&self, file: &str) -> Result<PathBuf> {
        (self.fetch)(file)?.ok_or_else(|| Failure::model(self.model, format!("{file} was not found there")))
    }

    fn optional(&self, file: &str) -> Result<Value> {
        (self.fetch)(file)?.map_or(Ok(Value::Null), |path| read_json(&path))
    }

    fn unsupported(&self, reason: impl std::fmt::Display) -> Failure {
        let advice = format!("Use a BERT sentence model, such as {}", manifest::DEFAULT_MODEL);
        Failure::model(self.model, format!("not supported: {reason}. {advice}"))
    }
}

fn read_json(path: &Path) -> Result<Value> {
    let bytes = fs::read(path).map_err(Failure::io(path))?;
    serde_json::from_slice(&bytes)
        .map_err(|cause| Failure::input(path, format!("it is not valid JSON: {cause}")))
}
