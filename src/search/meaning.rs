//! The signals that come from vectors.
//!
//! Every card is compared exactly. Chunks are scanned only as sign bits, to shortlist skills whose
//! full vectors are then read.

use super::library::Library;
use crate::error::Result;
use crate::record::{CosineScale, Vector, keep_first, quantise, sketch};
use crate::simd::{cosines, hamming_distances};
use crate::store::{Array, Store, Vectors};

/// One request's likeness to the library, on the model's `CosineScale`.
pub struct Meaning<'a> {
    store: &'a Store,
    library: &'a Library,
    /// Every chunk's sketch, if they are in memory.
    sketches: Option<&'a [u8]>,
    request: Vector,
    /// For each skill.
    pub cards: Vec<f32>,
}

impl<'a> Meaning<'a> {
    pub fn score(
        request: &[f32],
        store: &'a Store,
        library: &'a Library,
        sketches: Option<&'a [u8]>,
    ) -> Self {
        let (request, _) = quantise(request);
        Self {
            cards: likenesses(&request, &library.card_vectors, store.settings.cosine_scale),
            store,
            library,
            sketches,
            request,
        }
    }

    /// The `count` of `skills` whose chunks' sketches come nearest to the request's.
    pub fn nearest_by_sketch(&self, skills: &[usize], count: usize) -> Result<Vec<usize>> {
        let (request, mut distances) = (sketch(&self.request), Vec::new());
        let mut measure = |sketches: &[u8]| hamming_distances(&request, sketches, &mut distances);
        match self.sketches {
            Some(sketches) => measure(sketches),
            None => self.store.scan_array(Array::ChunkSketches, measure)?,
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
        let vectors = self.store.vectors(Vectors::Chunks, first..first + layout.vectors as usize)?;
        Ok(likenesses(&self.request, &vectors, self.store.settings.cosine_scale))
    }
}

fn likenesses(request: &[i8], vectors: &[i8], scale: CosineScale) -> Vec<f32> {
    let mut found = Vec::with_capacity(vectors.len() / request.len());
    cosines(request, vectors, &mut found);
    found.iter_mut().for_each(|cosine| *cosine = scale.likeness(*cosine));
    found
}
