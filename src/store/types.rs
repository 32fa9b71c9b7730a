//! What callers learn from an index. These types are public, and none of them is a stored record.

use serde::{Deserialize, Serialize};

use super::Shard;
use crate::model::{CosineScale, ModelInfo, Precision};
use crate::skill::Kind;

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
    /// The version or time that the job gave it, if any.
    pub stamp: Option<String>,
    /// For a shard, a hash of all the ids and revisions in its library.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) shard_of: Option<[u8; 16]>,
    /// The labels of its roots, in order.
    pub(crate) labels: Vec<String>,
    /// The cosines that its model typically gives.
    pub(crate) cosine_scale: CosineScale,
}

impl Settings {
    /// Puts labels in the form that they are stored in: sorted, distinct and not empty.
    pub(crate) fn tidy_labels(mut labels: Vec<String>) -> Vec<String> {
        labels.retain(|label| !label.is_empty());
        labels.sort();
        labels.dedup();
        labels
    }
}

/// How much an index holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Skills.
    pub skills: u32,
    /// Documents.
    pub documents: u32,
    /// Distinct domains of skills.
    pub domains: u32,
    /// Markdown files.
    pub files: u32,
    /// Files of any kind that `export` can write back byte for byte.
    pub bundled_files: u32,
    /// Chunks of the Markdown files.
    pub chunks: u32,
    /// Vectors of cards and chunks.
    pub vectors: u32,
    /// Triggers, declared or found in prose.
    pub triggers: u32,
    /// References to related skills, resolved or not.
    pub links: u32,
    /// Pairs in the overlap matrices.
    pub overlaps: u32,
    /// Skills that have more pairs over the Jaccard limit than are stored.
    pub overlaps_cut: u32,
}

/// The identity and purpose of a skill or a document.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Its folder's path under the root, or a document's own.
    pub id: String,
    /// Whether it is a skill or a document.
    pub kind: Kind,
    /// The name that it gives itself, which other skills may share, or a document's title.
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
