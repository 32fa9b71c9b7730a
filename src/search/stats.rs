//! What ranking needs in memory about every skill. It is loaded once, and checked as it is loaded.

use crate::error::Result;
use crate::store::{Array, SkillRows, Store};

/// A term on the card counts as this many in the body, since an author chooses the card's words with most care.
pub const CARD_BOOST: f32 = 3.0;

/// The lengths that BM25 compares a text with, and where each skill's rows are.
pub struct CorpusStats {
    pub skills: Vec<SkillRows>,
    pub chunk_lengths: Vec<u16>,
    pub chunk_vectors: usize,
    mean_card_length: f32,
    mean_skill_length: f32,
    pub mean_chunk_length: f32,
}

fn skill_length(rows: &SkillRows) -> f32 {
    CARD_BOOST * rows.card_terms as f32 + rows.body_terms as f32
}

/// The mean is at least 1, so that it can be divided by.
fn mean(lengths: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = lengths.len().max(1);
    (lengths.map(f64::from).sum::<f64>() / count as f64).max(1.0) as f32
}

impl CorpusStats {
    pub fn load(store: &Store) -> Result<Self> {
        Self::of(store, Array::SkillRows, Array::ChunkLengths)
    }

    /// The statistics of whatever these two arrays describe, which may be documents.
    pub fn of(store: &Store, rows: Array, chunk_lengths: Array) -> Result<Self> {
        let skills: Vec<SkillRows> = store.array(rows)?;
        let chunk_lengths: Vec<u16> = store.array(chunk_lengths)?;
        let mut chunks = 0;
        let mut vectors = 0;
        let mut is_consistent = true;
        for rows in &skills {
            is_consistent &= u64::from(rows.first_chunk) == chunks && u64::from(rows.first_vector) == vectors;
            is_consistent &= rows.vectors <= rows.chunks && (rows.original as usize) < skills.len();
            chunks += u64::from(rows.chunks);
            vectors += u64::from(rows.vectors);
        }
        if !is_consistent || chunks != chunk_lengths.len() as u64 {
            return Err(store.damaged("its list of skills does not match its chunks"));
        }
        Ok(Self {
            mean_card_length: mean(skills.iter().map(|rows| rows.card_terms as f32)),
            mean_skill_length: mean(skills.iter().map(skill_length)),
            mean_chunk_length: mean(chunk_lengths.iter().map(|&length| f32::from(length))),
            skills,
            chunk_lengths,
            chunk_vectors: vectors as usize,
        })
    }

    pub fn relative_card_length(&self, skill: usize) -> f32 {
        self.skills[skill].card_terms as f32 / self.mean_card_length
    }

    pub fn relative_skill_length(&self, skill: usize) -> f32 {
        skill_length(&self.skills[skill]) / self.mean_skill_length
    }

    /// The number of terms in each of a skill's chunks. A chunk that only says what the skill is not for has none.
    pub fn lengths_of(&self, skill: usize) -> &[u16] {
        let rows = &self.skills[skill];
        &self.chunk_lengths[rows.first_chunk as usize..][..rows.chunks as usize]
    }

    /// The skill that stands for all the copies of this one, which may be itself.
    pub fn original(&self, skill: usize) -> usize {
        self.skills[skill].original as usize
    }
}
