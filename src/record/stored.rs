//! What the index holds about a skill, on its way in and on its way out.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{Chunk, CosineScale, Document, EmbedLevel, Jaccard, ModelInfo, Precision};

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
    pub(crate) cosine_scale: CosineScale,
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

/// A short hash of several byte strings.
pub fn hash_of(parts: &[&[u8]]) -> [u8; 16] {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    let mut hash = [0; 16];
    hasher.finalize_xof().fill(&mut hash);
    hash
}
