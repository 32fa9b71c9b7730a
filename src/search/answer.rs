//! What is asked of the ranker, and what it answers.

use serde::Serialize;

use super::Reading;
use crate::error::Result;
use crate::skill::Kind;
use crate::store::{Passage, Store, Summary};

/// A request, and how to answer it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Query {
    /// Any text of up to 1 MiB.
    pub text: String,
    /// The most results to return.
    pub limit: usize,
    /// Rank only the skills in this domain.
    pub domain: Option<String>,
    /// Rank only the skills whose ids lie below this folder.
    pub under: Option<String>,
    /// Leave out the skills that are marked `disable-model-invocation`.
    pub for_model: bool,
    /// Return only skills, or only documents.
    pub kind: Option<Kind>,
    /// The most passages to return for each result.
    pub passages: usize,
    /// Whether to say how each score and the confidence came about.
    pub explain: bool,
    /// The text is a trigger under test, and the skills that hold it get no credit for that.
    pub(crate) is_trigger: bool,
    /// Rank only the skills with these numbers, which are in order.
    pub(crate) only: Option<std::sync::Arc<[u32]>>,
}

impl Query {
    /// Asks for the best five of all skills, with up to three passages each.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            limit: 5,
            domain: None,
            under: None,
            for_model: false,
            kind: None,
            passages: 3,
            explain: false,
            is_trigger: false,
            only: None,
        }
    }

    /// The numbers of the skills and documents that its filters leave, in order, unless that is all.
    pub(super) fn filtered(&self, store: &Store) -> Result<Option<Vec<u32>>> {
        let filtered = store.filtered(self.domain.as_deref(), self.under.as_deref())?;
        let Some(only) = &self.only else { return Ok(filtered) };
        let is_left = |number: &u32| filtered.as_ref().is_none_or(|left| left.binary_search(number).is_ok());
        Ok(Some(only.iter().copied().filter(is_left).collect()))
    }
}

/// The skills nearest to a request.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// The request.
    pub query: String,
    /// Whether the first result suits it well enough to act on.
    pub fits: bool,
    /// The estimated chance, from 0 to 1, that the first result would be a right offer if this were a prompt
    /// from a working session, where most prompts need no skill. A [`Hook`](crate::Hook) decides by it.
    pub offer_confidence: f32,
    /// The best first, even when none fits.
    pub results: Vec<Hit>,
    /// With `explain`: the parts of the log-odds that any skill fits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Signal>,
    /// With `explain`: how the request was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reading: Option<Reading>,
}

/// One skill in an answer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// Its id, name and description.
    #[serde(flatten)]
    pub summary: Summary,
    /// Orders the results of one request, and means nothing across requests.
    pub score: f32,
    /// The estimated chance, from 0 to 1, that this is the skill for the request.
    pub confidence: f32,
    /// The ids of its copies: mirrors, translations and others with the same name, description and body.
    pub copies: Vec<String>,
    /// The ids of the skills that it links to.
    pub related: Vec<String>,
    /// Its chunks that best match the request, best first.
    pub passages: Vec<Passage>,
    /// With `explain`: the parts of the score.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub signals: Vec<Signal>,
}

/// One term of a weighted sum. The names may change as the ranker improves.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Signal {
    /// What was measured.
    pub name: &'static str,
    /// The measurement.
    pub value: f32,
    /// The value times its weight.
    pub part: f32,
}
