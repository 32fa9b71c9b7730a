//! The prompt hook: whether to offer skills for a prompt, and in which words.

mod conversation;
mod event;
mod message;
pub mod prompt;
mod respond;

use std::sync::Arc;

pub use self::conversation::Conversation;
pub use self::event::HookEvent;
pub use self::respond::Responder;
use crate::error::{Failure, Result};
use crate::reader::Reader;
use crate::search::{Hit, Query, WORD_BYTES, ends};

/// A further skill is named if its confidence is at least this share of the first one's.
const RUNNER_UP_SHARE: f32 = 0.25;

/// Which skills a hook may offer, and how readily.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HookOptions {
    /// The most skills to name.
    pub limit: usize,
    /// Offer only the skills in this domain.
    pub domain: Option<String>,
    /// Offer only the skills whose ids lie below this folder.
    pub under: Option<String>,
    /// From 0 to 1, the risk of a wrong offer that is worth taking. At 0.3, an offer needs a chance of 0.7 to be
    /// right. The default belongs to the index's model, and makes four or five wrong offers in 100 real prompts.
    pub eagerness: Option<f32>,
}

impl Default for HookOptions {
    fn default() -> Self {
        Self { limit: 3, domain: None, under: None, eagerness: None }
    }
}

impl HookOptions {
    /// The search that decides on a request, among the skills with these numbers.
    pub(crate) fn query(&self, request: &str, only: Option<Arc<[u32]>>) -> Query {
        Query {
            limit: self.limit,
            domain: self.domain.clone(),
            under: self.under.clone(),
            for_model: true,
            only,
            passages: 0,
            // A prompt may be far over the limit for a request, and only its ends are read anyway.
            ..Query::new(ends(request, 4 * WORD_BYTES))
        }
    }

    /// An offer needs a chance of being right that is over this.
    pub(crate) fn threshold(&self, index: &Reader) -> Result<f32> {
        self.eagerness.map_or_else(|| index.offer_threshold(), |eagerness| Ok(1.0 - eagerness))
    }
}

/// What a hook does with one prompt.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum HookDecision {
    /// These skills are worth naming, best first. There is at least one.
    Offer(Vec<Hit>),
    /// The prompt is no request, for this reason, so nothing was searched.
    NoRequest(&'static str),
    /// No skill is likely enough to help.
    #[non_exhaustive]
    NoFit {
        /// The nearest skill, if the filters leave any.
        nearest: Option<Box<Hit>>,
        /// The chance that it would have been a right offer.
        chance: f32,
    },
}

/// Decides which skills to offer an agent for each prompt, unasked.
///
/// Most prompts of a working session need no skill, so an offer needs more evidence than
/// [`Answer::fits`](crate::Answer::fits) does.
pub struct Hook {
    reader: Arc<Reader>,
    options: HookOptions,
    /// The numbers of the skills that the agent would load, where that is known.
    only: Option<Arc<[u32]>>,
}

impl Hook {
    pub(crate) fn with_reader(reader: Arc<Reader>, options: HookOptions) -> Self {
        Self { reader, options, only: None }
    }

    /// Decides on a prompt as the agent's client passes it on.
    pub fn decide(&self, prompt: &str) -> Result<HookDecision, Failure> {
        let request = match prompt::request(prompt) {
            Ok(request) => request,
            Err(reason) => return Ok(HookDecision::NoRequest(reason)),
        };
        let answer = self.reader.search(&self.options.query(request, self.only.clone()))?;
        let threshold = self.options.threshold(&self.reader)?;
        let mut hits = answer.results;
        if hits.is_empty() || answer.offer_confidence <= threshold {
            let nearest = hits.into_iter().next().map(Box::new);
            return Ok(HookDecision::NoFit { nearest, chance: answer.offer_confidence });
        }
        let floor = RUNNER_UP_SHARE * hits[0].confidence;
        hits.retain(|hit| hit.confidence >= floor);
        Ok(HookDecision::Offer(hits))
    }
}
