//! The rows of one skill or document, as the writer takes them and as a sealed file gives them back.

use super::keys::CutsKey;
use super::postings::{FIRST_CHUNK, SkillPostings};
use super::{Digest, StoredVector};
use crate::math::Jaccard;
use crate::skill::{BundledFile, Chunk, Document, Placement, Reference, Script, Skill, Trigger, folder_of};
use crate::text::tier;

/// All that is written for one entry before the others are known, but for its vectors.
pub struct Entry {
    pub row: EntryRow,
    /// Its source is a number among those that the writer is given.
    pub placement: Placement,
    pub triggers: Vec<TriggerRow>,
    /// `SKILL.md` first.
    pub files: Vec<ChunkedFile>,
    pub bundle: Vec<BundledFile>,
    pub scripts: Vec<Script>,
    pub terms: EntryTerms,
    pub examples: Vec<String>,
    pub digest: Digest,
}

pub struct EntryRow {
    pub id: String,
    pub name: String,
    pub declared_domain: Option<String>,
    pub description: String,
    pub model_invocable: bool,
    /// As JSON.
    pub frontmatter: String,
    /// A hash of all its files.
    pub hash: String,
}

pub struct TriggerRow {
    pub term: String,
    pub tier: String,
    pub source: String,
    pub line: u32,
}

/// A Markdown file, cut into chunks.
pub struct ChunkedFile {
    pub document: Document,
    pub cuts_key: CutsKey,
    pub chunks: Vec<Chunk>,
}

/// An entry's share of the text index.
pub struct EntryTerms {
    pub on_card: u32,
    pub in_body: u32,
    pub chunk_lengths: Vec<u16>,
    pub postings: EntryPostings,
}

pub enum EntryPostings {
    New(SkillPostings),
    /// They are in the sealed file, where the entry has this number among its kind.
    Carried(u32),
}

/// An entry's vectors: its card's, one for each embedded chunk, and one for each example.
pub type EntryVectors = Vec<StoredVector>;

/// A pair of skills in the overlap matrices, with `a < b`.
pub struct OverlapRow {
    pub a: u32,
    pub b: u32,
    pub jaccard: Jaccard,
    pub cosine: f32,
}

/// A skill's mention of another, with the skill that it resolves to, if any.
pub struct LinkRow<'a> {
    pub skill: u32,
    pub reference: &'a Reference,
    pub target: Option<u32>,
}

impl EntryRow {
    pub fn new(skill: &Skill, hash: String) -> Self {
        Self {
            id: skill.id.clone(),
            name: skill.name.clone(),
            declared_domain: skill.declared_domain.clone(),
            description: skill.description.clone(),
            model_invocable: skill.model_invocable,
            frontmatter: skill.frontmatter.to_string(),
            hash,
        }
    }
}

impl TriggerRow {
    pub fn all_of(skill: &Skill) -> Vec<Self> {
        let row = |trigger: &Trigger| Self {
            term: trigger.term.clone(),
            tier: tier(&trigger.term, [folder_of(&skill.id), &skill.name]).as_str().to_owned(),
            source: trigger.source.as_str().to_owned(),
            line: trigger.line as u32,
        };
        skill.triggers.iter().map(row).collect()
    }
}

impl EntryTerms {
    pub fn new(postings: SkillPostings) -> Self {
        let (card, chunks) = postings.lengths.split_at(FIRST_CHUNK as usize);
        Self {
            on_card: card.iter().sum(),
            in_body: chunks.iter().sum(),
            chunk_lengths: chunks.iter().map(|&length| u16::try_from(length).unwrap_or(u16::MAX)).collect(),
            postings: EntryPostings::New(postings),
        }
    }
}
