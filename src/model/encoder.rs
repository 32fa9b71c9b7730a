//! One text to one unit vector on the processor, by the tuned BERT or the reference.

use std::sync::Arc;

use candle_core::{Device, Tensor};
use candle_transformers::models::bert::BertModel;

use super::bert::int8::Int8Bert;
use super::tokenizer::Tokenizer;
use crate::error::{Failure, Result};
use crate::model::{ModelInfo, ModelParts, Pooling};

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
    /// Of unit length.
    pub vector: Vec<f32>,
    /// The tokens that the model read, special tokens included.
    pub tokens: usize,
    /// Whether the end of the text was left unread.
    pub truncated: bool,
}

/// A text that is ready for the model.
pub struct Tokens {
    /// Each with its special tokens.
    pub windows: Vec<Vec<u32>>,
    truncated: bool,
}

impl Tokens {
    pub fn count(&self) -> usize {
        self.windows.iter().map(Vec::len).sum()
    }
}

pub enum Bert {
    Tuned(Box<Int8Bert>),
    Reference(Box<BertModel>),
}

pub struct Encoder {
    pub info: ModelInfo,
    pub tokenizer: Tokenizer,
    pub bert: Bert,
}

impl Encoder {
    pub fn tuned(info: &ModelInfo, parts: Arc<dyn ModelParts>) -> Result<Self> {
        let tokenizer = Tokenizer::load(info, &*parts, None)?;
        Ok(Self { info: info.clone(), tokenizer, bert: Bert::Tuned(Box::new(Int8Bert::load(info, parts)?)) })
    }

    /// Gives the same vector as `tuned` for this one request, and reads no more of the model than that takes.
    pub fn for_request(info: &ModelInfo, parts: Arc<dyn ModelParts>, request: &str) -> Result<Self> {
        let tokenizer = Tokenizer::load(info, &*parts, Some(&format!("{} {request}", info.query_prefix)))?;
        Ok(Self {
            info: info.clone(),
            tokenizer,
            bert: Bert::Tuned(Box::new(Int8Bert::streaming(info, parts)?)),
        })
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
        let pooled: Vec<_> = tokens.windows.iter().map(|ids| self.pooled(ids)).collect::<Result<_>>()?;
        self.average(tokens, pooled.into_iter())
    }

    /// Takes a vector from `pooled` for each window.
    pub fn average(&self, tokens: &Tokens, pooled: impl Iterator<Item = Vec<f32>>) -> Result<Embedding> {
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

    fn pooled(&self, ids: &[u32]) -> Result<Vec<f32>> {
        let failed = |cause| Failure::model(&self.info.name, cause);
        let hidden = match &self.bert {
            Bert::Tuned(bert) => bert.forward(ids)?,
            Bert::Reference(bert) => reference_forward(bert, ids).map_err(failed)?,
        };
        let pooled = match self.info.pooling {
            Pooling::Mean => hidden.mean(0),
            Pooling::Cls => hidden.get(0),
        };
        pooled.and_then(|pooled| pooled.to_vec1()).map_err(failed)
    }
}

fn reference_forward(bert: &BertModel, ids: &[u32]) -> candle_core::Result<Tensor> {
    let ids = Tensor::new(ids, &Device::Cpu)?.unsqueeze(0)?;
    bert.forward(&ids, &ids.zeros_like()?, None)?.squeeze(0)
}
