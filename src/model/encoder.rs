//! An encoder turns a text into one unit vector: it tokenises, runs a backend on each window, and averages.

use std::sync::Arc;

use super::backend::Backend;
use super::bert::int8::Int8Bert;
use super::tokenizer::Tokenizer;
use super::{ModelInfo, ModelParts};
use crate::error::{Failure, Result};

/// What a text is for. Some models expect a different prefix for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Text to be found.
    Passage,
    /// A request.
    Query,
}

/// A text's vector.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Embedding {
    /// It is of unit length.
    pub vector: Vec<f32>,
    /// The tokens that the model read, special tokens included.
    pub tokens: usize,
    /// Whether the end of the text was left unread.
    pub truncated: bool,
}

/// A text that is ready for the model.
pub struct Tokens {
    /// Each window has its special tokens.
    pub windows: Vec<Vec<u32>>,
    truncated: bool,
}

impl Tokens {
    pub fn count(&self) -> usize {
        self.windows.iter().map(Vec::len).sum()
    }
}

/// A model that is ready to run on the calling thread. Queries use one as it is, and an
/// [`Embedder`](super::Embedder) spreads one over the cores.
pub struct Encoder {
    pub info: ModelInfo,
    pub tokenizer: Tokenizer,
    pub(super) backend: Box<dyn Backend>,
}

impl Encoder {
    /// Loads the whole of a quantised model.
    pub fn int8(info: &ModelInfo, parts: Arc<dyn ModelParts>) -> Result<Self> {
        let tokenizer = Tokenizer::load(info, &*parts, None)?;
        Ok(Self { info: info.clone(), tokenizer, backend: Box::new(Int8Bert::load(info, parts)?) })
    }

    /// Gives the same vectors as `int8` for these queries alone, and reads no more of the model than they take.
    pub fn for_texts(info: &ModelInfo, parts: Arc<dyn ModelParts>, texts: &[String]) -> Result<Self> {
        let tokenizer =
            Tokenizer::load(info, &*parts, Some(&format!("{} {}", info.query_prefix, texts.join(" "))))?;
        Ok(Self { info: info.clone(), tokenizer, backend: Box::new(Int8Bert::streaming(info, parts)?) })
    }

    /// The tokens that open every window, and the room that is left for text.
    pub fn opening(&self, role: Role) -> Result<(Vec<u32>, usize)> {
        let prefix = match role {
            Role::Passage => &self.info.passage_prefix,
            Role::Query => &self.info.query_prefix,
        };
        let mut opening = vec![self.tokenizer.ends[0]];
        opening.extend(self.tokenizer.ids(prefix)?.into_iter().take(self.info.window / 4));
        let room = self.info.window - opening.len() - 1;
        Ok((opening, room))
    }

    /// Text longer than the window is read in up to `max_windows` even parts.
    pub fn tokenise(&self, text: &str, role: Role, max_windows: usize) -> Result<Tokens> {
        let (opening, room) = self.opening(role)?;
        let all = self.tokenizer.ids(text)?;
        let kept = &all[..all.len().min(room.saturating_mul(max_windows))];
        let count = kept.len().div_ceil(room).max(1);
        let window = |number: usize| {
            let part = &kept[number * kept.len() / count..(number + 1) * kept.len() / count];
            [&opening, part, &self.tokenizer.ends[1..]].concat()
        };
        Ok(Tokens { windows: (0..count).map(window).collect(), truncated: kept.len() < all.len() })
    }

    pub fn run(&self, tokens: &Tokens) -> Result<Embedding> {
        Ok(self.run_all(&[tokens])?.remove(0))
    }

    pub fn run_all(&self, texts: &[&Tokens]) -> Result<Vec<Embedding>> {
        self.run_on(&*self.backend, texts)
    }

    /// Runs the texts on another backend for the same model, such as a GPU's.
    pub(super) fn run_on(&self, backend: &dyn Backend, texts: &[&Tokens]) -> Result<Vec<Embedding>> {
        let windows: Vec<&[u32]> =
            texts.iter().flat_map(|tokens| &tokens.windows).map(Vec::as_slice).collect();
        let mut pooled = backend.pooled(&windows)?.into_iter();
        texts.iter().map(|tokens| self.average(tokens, &mut pooled)).collect()
    }

    /// Takes a vector from `pooled` for each window.
    fn average(&self, tokens: &Tokens, pooled: impl Iterator<Item = Vec<f32>>) -> Result<Embedding> {
        let mut vector = vec![0.0; self.info.dimensions];
        for part in pooled.take(tokens.windows.len()) {
            vector.iter_mut().zip(part).for_each(|(sum, value)| *sum += value);
        }
        let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
        if !length.is_normal() {
            return Err(Failure::model(&self.info.name, "it gave a vector that is zero or not a number"));
        }
        vector.iter_mut().for_each(|value| *value /= length);
        Ok(Embedding { vector, tokens: tokens.count(), truncated: tokens.truncated })
    }
}
