//! What the index holds about a skill, on its way in and on its way out.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{Shard, VectorKey};
use crate::math::{Jaccard, hash_of};
use crate::model::{CosineScale, ModelInfo, Precision};
use crate::skill::{Chunk, Document};

/// Which text gets vectors. Text search covers everything at each level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EmbedLevel {
    /// Each skill's name, description and triggers.
    Cards,
    /// Cards and `SKILL.md`.
    Skill,
    /// Cards and every Markdown file.
    #[default]
    All,
}

/// How an index was built.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// The model behind its vectors.
    pub model: ModelInfo,
    /// How exactly the model was run.
    pub precision: Precision,
    /// Which text has vectors.
    pub embed: EmbedLevel,
    /// Whether it holds every file of each skill, and not only the Markdown.
    pub bundle: bool,
    /// The part of a library that it holds, if not the whole.
    pub shard: Option<Shard>,
    /// For a shard, a hash of all the ids in its library.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) shard_of: Option<[u8; 16]>,
    /// The labels of its roots, in order.
    pub(crate) labels: Vec<String>,
    pub(crate) cosine_scale: CosineScale,
}

impl Settings {
    pub(crate) fn tidy_labels(mut labels: Vec<String>) -> Vec<String> {
        labels.retain(|label| !label.is_empty());
        labels.sort();
        labels.dedup();
        labels
    }

    /// Names the vector that this model and precision give a passage.
    pub(crate) fn vector_key(&self, text: &str) -> VectorKey {
        hash_of(&[self.model.fingerprint.as_bytes(), &[self.precision as u8], text.as_bytes()])
    }
}

/// A hash of a file's text and of all else that decides where it is cut.
pub type CutsKey = [u8; 16];

pub struct ChunkedFile {
    pub document: Document,
    pub cuts_key: CutsKey,
    pub chunks: Vec<Chunk>,
}

/// Where a skill's rows are, and what ranking needs to know of every skill.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Layout {
    pub first_chunk: u32,
    pub chunks: u32,
    pub first_vector: u32,
    /// The embedded chunks, which come first.
    pub vectors: u32,
    /// The first skill with the same name, description and body: itself, unless it is a copy.
    pub original: u32,
    /// Search terms on its card, and in all its chunks.
    pub card_terms: u32,
    pub body_terms: u32,
}

pub struct Overlap {
    pub a: u32,
    pub b: u32,
    pub jaccard: Jaccard,
    pub cosine: f32,
}

/// Who a skill is.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Its folder's path under the root.
    pub id: String,
    /// The name that it gives itself, which other skills may share.
    pub name: String,
    /// `metadata.domain`, else the first folder that tells it from other skills.
    pub domain: String,
    /// What it is for.
    pub description: String,
    /// False when it is marked `disable-model-invocation`, so that only the user may start it.
    pub model_invocable: bool,
}

/// A chunk of one of a skill's files.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Passage {
    /// Relative to the skill's folder.
    pub file: String,
    /// The headings above it, joined by ` > `.
    pub heading: String,
    /// Its first line in the file, counting from 1.
    pub start_line: u32,
    /// Its last line.
    pub end_line: u32,
    /// Its text, as in the file.
    pub text: String,
}
