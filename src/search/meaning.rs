//! The signals that come from vectors.
//!
//! Every card is compared exactly. Chunks are scanned only as sign bits, to shortlist skills whose
//! full vectors are then read.

use super::library::Library;
use crate::error::Result;
use crate::math::simd::{cosines, hamming_distances};
use crate::math::{Vector, keep_first, quantise};
use crate::model::CosineScale;
use crate::store::{Array, BLOCK_VECTORS, Store, VectorTable, sign_bits};

/// All that is scanned, held in memory. For a single search, reading it in blocks is quicker.
pub struct Resident {
    cards: Vec<i8>,
    sketches: Vec<u8>,
}

impl Resident {
    pub fn load(store: &Store, library: &Library) -> Result<Self> {
        Ok(Self {
            cards: store.vectors(VectorTable::Cards, 0..library.layouts.len())?,
            sketches: store.array(Array::ChunkSignBits)?,
        })
    }
}

/// One request's likeness to the library, on the model's `CosineScale`.
pub struct Meaning<'a> {
    store: &'a Store,
    library: &'a Library,
    resident: Option<&'a Resident>,
    request: Vector,
    /// For each skill.
    pub cards: Vec<f32>,
}

impl<'a> Meaning<'a> {
    pub fn score(
        request: &[f32],
        store: &'a Store,
        library: &'a Library,
        resident: Option<&'a Resident>,
    ) -> Result<Self> {
        let (request, skills) = (quantise(request).0, library.layouts.len());
        let score = |cards: &[i8]| likenesses(&request, cards, store.settings.cosine_scale);
        let read = |first: usize| {
            Ok(score(&store.vectors(VectorTable::Cards, first..skills.min(first + BLOCK_VECTORS))?))
        };
        let cards = match resident {
            Some(resident) => score(&resident.cards),
            None => (0..skills).step_by(BLOCK_VECTORS).map(read).collect::<Result<Vec<_>>>()?.concat(),
        };
        Ok(Self { store, library, resident, request, cards })
    }

    /// The `count` of `skills` whose chunks' sketches come nearest to the request's.
    pub fn nearest_by_sketch(&self, skills: &[usize], count: usize) -> Result<Vec<usize>> {
        let (request, mut distances) = (sign_bits(&self.request), Vec::new());
        let mut measure = |sketches: &[u8]| hamming_distances(&request, sketches, &mut distances);
        match self.resident {
            Some(resident) => measure(&resident.sketches),
            None => self.store.scan_array(Array::ChunkSignBits, measure)?,
        }
        if distances.len() != self.library.chunk_vectors {
            return Err(self.store.damaged("its sketches do not match its vectors"));
        }
        let nearest = |&skill: &usize| {
            let layout = &self.library.layouts[skill];
            Some((*distances[layout.first_vector as usize..][..layout.vectors as usize].iter().min()?, skill))
        };
        let mut found: Vec<(u16, usize)> = skills.iter().filter_map(nearest).collect();
        keep_first(&mut found, count, Ord::cmp);
        Ok(found.into_iter().map(|(_, skill)| skill).collect())
    }

    /// For each of the skill's embedded chunks.
    pub fn chunks(&self, skill: usize) -> Result<Vec<f32>> {
        let layout = &self.library.layouts[skill];
        let first = layout.first_vector as usize;
        let vectors = self.store.vectors(VectorTable::Chunks, first..first + layout.vectors as usize)?;
        Ok(likenesses(&self.request, &vectors, self.store.settings.cosine_scale))
    }
}

fn likenesses(request: &[i8], vectors: &[i8], scale: CosineScale) -> Vec<f32> {
    let mut found = Vec::with_capacity(vectors.len() / request.len());
    cosines(request, vectors, &mut found);
    found.iter_mut().for_each(|cosine| *cosine = scale.calibrated(*cosine));
    found
}
