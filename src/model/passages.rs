//! The passage encoder, which embeds the chunks of our own models at a fraction of the cost.
//!
//! It is three of the model's six layers with an update of their own, and it reads only a passage's gist.
//! It is derived from the weights that an index carries, so it needs no download and no room in the file.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

use super::backend::Backend;
use super::bert::gpu::HalfBert;
use super::bert::int8::Int8Bert;
use super::bert::quantise::with_updated_layers;
use super::second::Projected;
use super::{QuantisedModel, tuned};
use crate::error::Result;
use crate::math::hash_of;

// These three are the same in training/distil_passages.py.
const LAYERS: [usize; 3] = [0, 2, 5];
const MOST_REPEATS: u32 = 2;
const LONGEST_WORD: usize = 30;

const UPDATE: &[u8] = include_bytes!("../../models/passages-v1.safetensors");

/// A vector's key covers this, so that those of another passage encoder are never reused.
pub static PASSAGE_ENCODER_KEY: LazyLock<[u8; 16]> = LazyLock::new(|| hash_of(&[UPDATE]));

/// How a text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextSort {
    /// All of it goes through the whole model.
    Whole,
    /// Its gist goes through the passage encoder.
    Gist,
}

/// A text's words in lower case, without markup, numbers, hashes or a word's later repeats.
///
/// In Markdown, that leaves out about two fifths of the tokens, and more of tables and code.
pub fn gist(text: &str) -> String {
    let lower = text.to_lowercase();
    let mut uses: HashMap<&str, u32> = HashMap::default();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| {
        let uses = uses.entry(word).or_default();
        *uses += 1;
        // A script without spaces has long runs that are no hashes.
        let is_hash = word.len() > LONGEST_WORD && word.is_ascii();
        *uses <= MOST_REPEATS && !is_hash && !word.chars().all(char::is_numeric)
    });
    words.collect::<Vec<_>>().join(" ")
}

/// Makes the passage encoder of `model`, on the GPU if one is given.
pub fn load(model: &QuantisedModel, gpu: Option<&candle_core::Device>) -> Result<Box<dyn Backend>> {
    let own = Arc::new(with_updated_layers(model, &LAYERS, |tensors| tuned::apply(UPDATE, tensors))?);
    let layers: Box<dyn Backend> = match gpu {
        Some(device) => Box::new(HalfBert::load(&own, device)?),
        None => Box::new(Int8Bert::load(&own.info, own.clone())?),
    };
    Ok(Box::new(Projected::load(layers, &own.info, &*own)?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Embedder, ModelOptions};

    #[test]
    fn a_gist_keeps_the_words_and_little_else() {
        let table = "| Tea | °C |\n|---|---|\n| Green tea | 75 |\n| Black tea | 95.5 |\n`brew_tea(utf8)`";
        assert_eq!(gist(table), "tea c green tea black brew utf8");
        assert_eq!(gist(&format!("commit {} 泡茶", "ab12".repeat(10))), "commit 泡茶");
    }

    #[test]
    fn its_vectors_are_near_the_whole_models_on_the_processor_and_on_the_gpu_path() {
        let texts: Vec<&str> = include_str!("../../models/probes.tsv")
            .lines()
            .filter_map(|line| Some(line.split_once('\t')?.1))
            .collect();
        let vectors = |embedder: &Embedder, sort| {
            let tokens: Vec<_> = texts.iter().map(|text| embedder.tokenise(text, sort, 1).unwrap()).collect();
            embedder.run(&tokens.iter().collect::<Vec<_>>(), &|_| {}).unwrap()
        };
        let load = || Embedder::load(&ModelOptions::default(), &|_| {}).unwrap();
        let embedder = load();
        let (whole, quick) = (vectors(&embedder, TextSort::Whole), vectors(&embedder, TextSort::Gist));
        let on_gpu_path = vectors(&load().with_gpu_path_on_cpu().unwrap(), TextSort::Gist);
        for (at, own) in quick.iter().enumerate() {
            let cosine = |other: &[f32]| own.vector.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
            let to_whole: Vec<f32> = whole.iter().map(|other| cosine(&other.vector)).collect();
            assert!(
                to_whole[at] > 0.7 && to_whole.iter().all(|&other| other <= to_whole[at]),
                "{to_whole:?}"
            );
            assert!(cosine(&on_gpu_path[at].vector) > 0.99);
        }
    }
}
