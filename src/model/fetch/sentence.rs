//! The settings that sentence-transformers saves beside a model, in both their older and newer forms.
//!
//! A setting that would change the vectors is either followed or refused, never ignored.

use serde_json::{Value, json};

use super::files::{ModelFiles, is_plain_name};
use crate::error::Result;
use crate::model::Pooling;

/// The older form of a pooling module's settings has a boolean for each mode.
const POOLING_FLAGS: [(&str, &str); 6] = [
    ("pooling_mode_cls_token", "cls"),
    ("pooling_mode_max_tokens", "max"),
    ("pooling_mode_mean_tokens", "mean"),
    ("pooling_mode_mean_sqrt_len_tokens", "mean_sqrt_len_tokens"),
    ("pooling_mode_weightedmean_tokens", "weightedmean"),
    ("pooling_mode_lasttoken", "lasttoken"),
];

pub struct SentenceSettings {
    pub pooling: Pooling,
    /// The most tokens that the model should read, if it says.
    pub window: Option<usize>,
    pub query_prefix: String,
    pub passage_prefix: String,
    /// Whether text is put in lower case before the tokenizer sees it.
    pub lower_case: bool,
}

impl SentenceSettings {
    pub fn read(files: &ModelFiles) -> Result<Self> {
        let pooling = files.optional_json(&format!("{}/config.json", pooling_folder(files)?))?;
        let transformer = files.optional_json("sentence_bert_config.json")?;
        let window = match transformer["max_seq_length"].as_u64() {
            Some(window) => Some(window),
            // A tokenizer with no limit has 1e30 here, which is no `u64`.
            None => files.optional_json("tokenizer_config.json")?["model_max_length"].as_u64(),
        };
        let model = files.optional_json("config_sentence_transformers.json")?;
        let settings = Self {
            pooling: pooling_mode(&pooling).map_err(|reason| files.unsupported(reason))?,
            window: window.and_then(|window| window.try_into().ok()),
            query_prefix: prompt(&model, &["query"]),
            passage_prefix: prompt(&model, &["document", "passage", "corpus"]),
            lower_case: transformer["do_lower_case"] == true,
        };
        let has_prompt = !settings.query_prefix.is_empty() || !settings.passage_prefix.is_empty();
        if has_prompt && pooling["include_prompt"] == false {
            return Err(files.unsupported("it leaves its prompts out of the pooling"));
        }
        Ok(settings)
    }
}

/// Makes a tokenizer put text in lower case first, unless it already does.
pub fn add_lower_casing(tokenizer: &mut Value) {
    let Some(tokenizer) = tokenizer.as_object_mut() else { return };
    let normalizer = tokenizer.entry("normalizer").or_insert(Value::Null);
    let mut steps = match normalizer["normalizers"].as_array() {
        Some(steps) => steps.clone(),
        None if normalizer.is_null() => Vec::new(),
        None => vec![normalizer.clone()],
    };
    if !steps.iter().any(|step| step["type"] == "Lowercase" || step["lowercase"] == true) {
        steps.insert(0, json!({"type": "Lowercase"}));
        *normalizer = json!({"type": "Sequence", "normalizers": steps});
    }
}

/// Finds the pooling module's folder, and refuses any module that the encoder does not run.
fn pooling_folder(files: &ModelFiles) -> Result<String> {
    let modules = files.optional_json("modules.json")?;
    let mut folder = "1_Pooling";
    for module in modules.as_array().into_iter().flatten() {
        let class = module["type"].as_str().unwrap_or_default();
        // The classes have moved between the library's packages, but have kept their names.
        match class.strip_prefix("sentence_transformers.").and_then(|path| path.rsplit('.').next()) {
            Some("Pooling") => folder = module["path"].as_str().unwrap_or(folder),
            // Vectors are always normalised, and dropout acts only in training.
            Some("Transformer" | "Normalize" | "Dropout") => {}
            Some("Dense") => return Err(files.unsupported("it has a dense layer after pooling")),
            _ => return Err(files.unsupported(format!("its modules.json has a module of type {class:?}"))),
        }
    }
    if !folder.split('/').all(is_plain_name) {
        return Err(files.unsupported(format!("its modules.json puts the pooling module in {folder:?}")));
    }
    Ok(folder.to_owned())
}

fn pooling_mode(settings: &Value) -> Result<Pooling, String> {
    let modes: Vec<&str> = match &settings["pooling_mode"] {
        Value::Null => {
            POOLING_FLAGS.iter().filter(|(flag, _)| settings[flag] == true).map(|(_, mode)| *mode).collect()
        }
        Value::Array(modes) => modes.iter().map(|mode| mode.as_str().unwrap_or("?")).collect(),
        mode => vec![mode.as_str().unwrap_or("?")],
    };
    match modes[..] {
        ["cls"] => Ok(Pooling::Cls),
        ["mean"] => Ok(Pooling::Mean),
        [] if settings["pooling_mode_mean_tokens"] != false => Ok(Pooling::Mean),
        [] => Err("it names no way to pool".into()),
        // Several modes mean that their vectors are joined end to end.
        _ => Err(format!("it pools by {}, not by mean or first token alone", modes.join(" and "))),
    }
}

/// The first of the named prompts that the model has, or else its default prompt.
fn prompt(model: &Value, names: &[&str]) -> String {
    let mut names = names.iter().copied().chain(model["default_prompt_name"].as_str());
    names.find_map(|name| model["prompts"][name].as_str()).unwrap_or_default().to_owned()
}
