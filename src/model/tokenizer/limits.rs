//! Refuses tokenizer settings that could blow a short text up, since they may come from a stranger's file.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;

/// Real models have a step or two of each kind, which put in a character at most.
const MAX_STEPS: usize = 4;
const MAX_INSERTED_BYTES: usize = 6;
/// The longest expansion in Unicode's compatibility forms has 33.
const MAX_MAPPED_BYTES: usize = 64;
const MAX_TEMPLATE_BYTES: usize = 4096;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stages {
    normalizer: Value,
    pre_tokenizer: Value,
    post_processor: Value,
}

pub fn check(settings: &[u8]) -> tokenizers::Result<()> {
    let Stages { normalizer, pre_tokenizer, post_processor } = serde_json::from_slice(settings)?;
    let steps = [steps(&normalizer, "normalizers"), steps(&pre_tokenizer, "pretokenizers")];
    let all = || steps.into_iter().flatten();
    let inserted = |step: &Value| step["content"].as_str().or(step["prepend"].as_str()).map_or(0, str::len);
    let is_plain = |step: &Value| {
        step.get("normalizers").or(step.get("pretokenizers")).is_none() && step["type"] != "ByteLevel"
    };
    let maps: Vec<&Value> = all().filter_map(|step| step.get("precompiled_charsmap")).collect();
    let is_tame = steps.iter().all(|steps| steps.len() <= MAX_STEPS)
        && all().all(is_plain)
        && all().map(inserted).sum::<usize>() <= MAX_INSERTED_BYTES
        && maps.len() <= 1
        && maps.into_iter().all(|map| longest_mapped(map).is_some_and(|bytes| bytes <= MAX_MAPPED_BYTES))
        && post_processor.get("processors").is_none()
        && post_processor.to_string().len() <= MAX_TEMPLATE_BYTES;
    if is_tame { Ok(()) } else { Err("it rewrites text more than any sentence model does".into()) }
}

fn steps<'a>(stage: &'a Value, key: &str) -> &'a [Value] {
    stage[key].as_array().map_or(std::slice::from_ref(stage), Vec::as_slice)
}

/// SentencePiece's map is the size of a trie, the trie, and the replacements, each ended by a NUL.
fn longest_mapped(map: &Value) -> Option<usize> {
    let bytes = BASE64_STANDARD.decode(map.as_str()?).ok()?;
    let (trie, rest) = bytes.split_first_chunk()?;
    rest.get(u32::from_le_bytes(*trie) as usize..)?.split(|&byte| byte == 0).map(<[u8]>::len).max()
}
