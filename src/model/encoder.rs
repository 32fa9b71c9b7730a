//! An encoder turns a text into one unit vector: it tokenises, runs a backend on each window, and averages.

use std::sync::Arc;

use super::backend::{Backend, Outputs};
use super::bert::int8::Int8Bert;
use super::passages::gist;
use super::second::{Projected, SecondParts};
use super::tokenizer::Tokenizer;
use super::{ModelInfo, ModelParts};
use crate::error::{Failure, Result};
use crate::text::is_foreign;

/// What a text is for. Some models expect a different prefix for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Text to be found.
    Passage,
    /// A request.
    Query,
}

/// A text's vector.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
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
    /// The tokens are the second encoder's.
    is_foreign: bool,
    /// The tokens are for the passage encoder.
    pub(super) is_gist: bool,
}

impl Tokens {
    pub fn count(&self) -> usize {
        self.windows.iter().map(Vec::len).sum()
    }
}

/// The windows of the texts for one of the two encoders.
fn windows_of<'a>(texts: &[&'a Tokens], is_foreign: bool) -> Vec<&'a [u32]> {
    let own = texts.iter().filter(|tokens| tokens.is_foreign == is_foreign);
    own.flat_map(|tokens| &tokens.windows).map(Vec::as_slice).collect()
}

/// A model that is ready to run on the calling thread. Queries use one as it is, and an
/// [`Embedder`](super::Embedder) spreads one over the cores.
pub struct Encoder {
    pub info: ModelInfo,
    pub tokenizer: Tokenizer,
    pub(super) backend: Box<dyn Backend>,
    /// A multilingual model gives this one the texts that are not in English.
    second: Option<Box<Encoder>>,
}

impl Encoder {
    /// Loads the whole of a quantised model.
    pub fn int8(info: &ModelInfo, parts: Arc<dyn ModelParts>) -> Result<Self> {
        Self::load(info, parts, None)
    }

    /// Gives the same vectors as `int8` for these queries alone, and reads no more of the model than they take.
    pub fn for_texts(info: &ModelInfo, parts: Arc<dyn ModelParts>, texts: &[&str]) -> Result<Self> {
        Self::load(info, parts, Some(texts))
    }

    fn load(info: &ModelInfo, parts: Arc<dyn ModelParts>, only: Option<&[&str]>) -> Result<Self> {
        let needs_second = || only.is_none_or(|texts| texts.iter().any(|text| is_foreign(text)));
        let second = match &info.second {
            Some(second_info) if needs_second() => {
                let parts = Arc::new(SecondParts::of(info, parts.clone()));
                let second = Self::load(second_info, parts.clone(), only)?;
                let backend = Box::new(Projected::load(second.backend, second_info, &*parts)?);
                Some(Box::new(Self { backend, ..second }))
            }
            _ => None,
        };
        let text = only.map(|texts| format!("{} {}", info.query_prefix, texts.join(" ")));
        let tokenizer = Tokenizer::load(info, parts.clone(), text.as_deref())?;
        let bert =
            if only.is_some() { Int8Bert::streaming(info, parts) } else { Int8Bert::load(info, parts) }?;
        Ok(Self { info: info.clone(), tokenizer, backend: Box::new(bert), second })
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
        if let Some(second) = &self.second
            && is_foreign(text)
        {
            // The text was cut to fit the first encoder, whose window is longer and whose tokens differ.
            let windows = max_windows.saturating_mul(self.info.window.div_ceil(second.info.window));
            return Ok(Tokens { is_foreign: true, ..second.tokenise(text, role, windows)? });
        }
        self.own_tokens(text, role, max_windows)
    }

    /// Tokenises a passage's gist, unless the passage is for the second encoder, which reads all of it.
    pub(super) fn tokenise_gist(&self, text: &str, max_windows: usize) -> Result<Tokens> {
        if self.second.is_some() && is_foreign(text) {
            return self.tokenise(text, Role::Passage, max_windows);
        }
        Ok(Tokens { is_gist: true, ..self.own_tokens(&gist(text), Role::Passage, max_windows)? })
    }

    fn own_tokens(&self, text: &str, role: Role, max_windows: usize) -> Result<Tokens> {
        let (opening, room) = self.opening(role)?;
        let all = self.tokenizer.ids(text)?;
        let kept = &all[..all.len().min(room.saturating_mul(max_windows))];
        let count = kept.len().div_ceil(room).max(1);
        let window = |number: usize| {
            let part = &kept[number * kept.len() / count..(number + 1) * kept.len() / count];
            [&opening, part, &self.tokenizer.ends[1..]].concat()
        };
        Ok(Tokens {
            windows: (0..count).map(window).collect(),
            truncated: kept.len() < all.len(),
            is_foreign: false,
            is_gist: false,
        })
    }

    pub fn run(&self, tokens: &Tokens) -> Result<Embedding> {
        Ok(self.run_on(&*self.backend, &[tokens])?.remove(0))
    }

    /// Also returns each text's hidden states after this many layers. A text for the second encoder has none.
    pub fn run_with_states(
        &self,
        texts: &[&Tokens],
        layers: usize,
    ) -> Result<(Vec<Embedding>, Vec<Vec<f32>>)> {
        let Outputs { pooled, states } =
            self.backend.pooled_with_states(&windows_of(texts, false), layers)?;
        let mut states = states.into_iter();
        let of_text = |tokens: &&Tokens| {
            states.by_ref().take(if tokens.is_foreign { 0 } else { tokens.windows.len() }).flatten().collect()
        };
        Ok((self.embeddings(texts, pooled)?, texts.iter().map(of_text).collect()))
    }

    /// Runs the texts on any backend for the same model, such as a GPU's. A second encoder keeps its own.
    pub(super) fn run_on(&self, backend: &dyn Backend, texts: &[&Tokens]) -> Result<Vec<Embedding>> {
        self.embeddings(texts, backend.pooled(&windows_of(texts, false))?)
    }

    /// `pooled` has a vector for each of the first encoder's windows, and the second runs here.
    fn embeddings(&self, texts: &[&Tokens], pooled: Vec<Vec<f32>>) -> Result<Vec<Embedding>> {
        let mut pooled = pooled.into_iter();
        let foreign = self.second.as_ref().map(|second| second.backend.pooled(&windows_of(texts, true)));
        let mut foreign = foreign.transpose()?.unwrap_or_default().into_iter();
        let average = |tokens: &&Tokens| {
            self.average(tokens, if tokens.is_foreign { &mut foreign } else { &mut pooled })
        };
        texts.iter().map(average).collect()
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
