//! The scores that come from vectors.
//!
//! Every card is compared exactly. Chunks are scanned only as sign bits, to shortlist skills whose full vectors
//! are then read.

use super::stats::CorpusStats;
use crate::error::Result;
use crate::math::simd::{cosines, hamming_distances};
use crate::math::{Vector, keep_first, quantise};
use crate::store::{Array, BLOCK_VECTORS, Store, VectorTable, sign_bits};

/// All that a search scans, held in memory. For a single search, reading it in blocks is quicker.
pub struct ResidentVectors {
    cards: Vec<i8>,
    sign_bits: Vec<u8>,
}

impl ResidentVectors {
    pub fn load(store: &Store, stats: &CorpusStats) -> Result<Self> {
        Ok(Self {
            cards: store.vectors(VectorTable::Cards, 0..stats.skills.len())?,
            sign_bits: store.array(Array::ChunkSignBits)?,
        })
    }
}

/// One text's similarity to the library. Cosines are calibrated, so that 0 is unrelated and 1 is related.
pub struct Dense<'a> {
    store: &'a Store,
    stats: &'a CorpusStats,
    cache: Option<&'a ResidentVectors>,
    /// The text's vector, of unit length.
    pub vector: Vec<f32>,
    quantised: Vector,
    /// There is one for each skill.
    pub cards: Vec<f32>,
    /// This is how far the model could read the text.
    pub legibility: f32,
}

impl<'a> Dense<'a> {
    /// Compares several texts with every card, in one pass over the cards.
    pub fn compare(
        vectors: Vec<Vec<f32>>,
        store: &'a Store,
        stats: &'a CorpusStats,
        cache: Option<&'a ResidentVectors>,
    ) -> Result<Vec<Self>> {
        let start = |vector: Vec<f32>| Self {
            store,
            stats,
            cache,
            quantised: quantise(&vector).0,
            vector,
            cards: Vec::new(),
            legibility: 1.0,
        };
        let mut texts: Vec<Self> = vectors.into_iter().map(start).collect();
        let mut add = |cards: &[i8]| {
            for text in &mut texts {
                text.cards.extend(text.similarities(cards));
            }
        };
        match cache {
            Some(cache) => add(&cache.cards),
            None => {
                let skills = stats.skills.len();
                for first in (0..skills).step_by(BLOCK_VECTORS) {
                    add(&store.vectors(VectorTable::Cards, first..skills.min(first + BLOCK_VECTORS))?);
                }
            }
        }
        Ok(texts)
    }

    /// The `count` of `skills` that have a chunk whose sign bits come nearest to the text's.
    pub fn nearest_by_sign_bits(&self, skills: &[usize], count: usize) -> Result<Vec<usize>> {
        let own = sign_bits(&self.quantised);
        let mut distances = Vec::new();
        let mut measure = |bits: &[u8]| hamming_distances(&own, bits, &mut distances);
        match self.cache {
            Some(cache) => measure(&cache.sign_bits),
            None => self.store.scan_array(Array::ChunkSignBits, measure)?,
        }
        if distances.len() != self.stats.chunk_vectors {
            return Err(self.store.damaged("its sign bits do not match its vectors"));
        }
        let nearest = |&skill: &usize| {
            let rows = &self.stats.skills[skill];
            Some((*distances[rows.first_vector as usize..][..rows.vectors as usize].iter().min()?, skill))
        };
        let mut found: Vec<(u16, usize)> = skills.iter().filter_map(nearest).collect();
        keep_first(&mut found, count, Ord::cmp);
        Ok(found.into_iter().map(|(_, skill)| skill).collect())
    }

    /// The similarity of each of the skill's embedded chunks. One that has no terms gets 0.
    pub fn chunks(&self, skill: usize) -> Result<Vec<f32>> {
        let rows = &self.stats.skills[skill];
        let first = rows.first_vector as usize;
        let mut found = self
            .similarities(&self.store.vectors(VectorTable::Chunks, first..first + rows.vectors as usize)?);
        for (similarity, &length) in found.iter_mut().zip(self.stats.lengths_of(skill)) {
            if length == 0 {
                *similarity = 0.0;
            }
        }
        Ok(found)
    }

    pub fn similarity_to(&self, other: &Dense) -> f32 {
        self.similarities(&other.quantised)[0]
    }

    fn similarities(&self, vectors: &[i8]) -> Vec<f32> {
        let mut found = Vec::with_capacity(vectors.len() / self.quantised.len());
        cosines(&self.quantised, vectors, &mut found);
        let scale = self.store.settings.cosine_scale;
        found.iter_mut().for_each(|cosine| *cosine = scale.calibrated(*cosine));
        found
    }
}
