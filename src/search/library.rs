//! What ranking needs in memory about every skill. It is loaded once, and checked as it is loaded.

use crate::error::Result;
use crate::store::{Array, SkillRows, Store};

pub struct Library {
    pub layouts: Vec<SkillRows>,
    pub chunk_lengths: Vec<u16>,
    pub chunk_vectors: usize,
    pub mean_card_length: f32,
    pub mean_skill_length: f32,
    pub mean_chunk_length: f32,
}

/// A term on the card counts as this many in the body.
pub const CARD_BOOST: f32 = 3.0;

pub fn card_length(layout: &SkillRows) -> f32 {
    layout.card_terms as f32
}

pub fn skill_length(layout: &SkillRows) -> f32 {
    CARD_BOOST * card_length(layout) + layout.body_terms as f32
}

impl Library {
    pub fn load(store: &Store) -> Result<Self> {
        let layouts: Vec<SkillRows> = store.array(Array::SkillRows)?;
        let chunk_lengths: Vec<u16> = store.array(Array::ChunkLengths)?;
        let (mut chunks, mut vectors) = (0u64, 0u64);
        let in_order = layouts.iter().enumerate().all(|(skill, layout)| {
            let follows =
                (u64::from(layout.first_chunk), u64::from(layout.first_vector)) == (chunks, vectors);
            (chunks, vectors) = (chunks + u64::from(layout.chunks), vectors + u64::from(layout.vectors));
            follows && layout.vectors <= layout.chunks && layout.original as usize <= skill
        });
        if !in_order || chunks != chunk_lengths.len() as u64 {
            return Err(store.damaged("its list of skills does not match its chunks"));
        }
        let mean = |sum: f64, count: usize| (sum / count.max(1) as f64).max(1.0) as f32;
        let mean_of = |length: fn(&SkillRows) -> f32| {
            mean(layouts.iter().map(|layout| f64::from(length(layout))).sum(), layouts.len())
        };
        Ok(Self {
            mean_card_length: mean_of(card_length),
            mean_skill_length: mean_of(skill_length),
            mean_chunk_length: mean(
                chunk_lengths.iter().map(|&length| u64::from(length)).sum::<u64>() as f64,
                chunk_lengths.len(),
            ),
            layouts,
            chunk_lengths,
            chunk_vectors: vectors as usize,
        })
    }

    /// The number of terms in each of a skill's chunks. A chunk that only says what the skill is not for has none.
    pub fn lengths_of(&self, skill: usize) -> &[u16] {
        let layout = &self.layouts[skill];
        &self.chunk_lengths[layout.first_chunk as usize..][..layout.chunks as usize]
    }
}
