//! Vectors as they are stored: a signed byte for each dimension, in sqlite-vec's blocks.

use super::{Array, VectorOrigin};
use crate::math::{Vector, quantise};

/// The vectors in one of sqlite-vec's blocks. The schema takes its `chunk_size` from here.
pub const BLOCK_VECTORS: usize = 128;

/// One of a file's two tables of vectors.
#[derive(Clone, Copy)]
pub enum VectorTable {
    /// A row for each skill.
    Cards,
    /// A row for each chunk that the level of embedding covers.
    Chunks,
}

impl VectorTable {
    pub const ALL: [Self; 2] = [Self::Cards, Self::Chunks];

    pub fn stored_name(self) -> &'static str {
        match self {
            Self::Cards => "card_vectors",
            Self::Chunks => "chunk_vectors",
        }
    }

    /// The table in which sqlite-vec keeps the blocks. Their rowids count from 1.
    pub fn blocks_name(self) -> &'static str {
        match self {
            Self::Cards => "card_vectors_vector_chunks00",
            Self::Chunks => "chunk_vectors_vector_chunks00",
        }
    }

    /// The array that has a record for each of the table's rows.
    pub fn origins(self) -> Array {
        match self {
            Self::Cards => Array::CardOrigins,
            Self::Chunks => Array::ChunkOrigins,
        }
    }
}

#[derive(Clone)]
pub struct StoredVector {
    pub origin: VectorOrigin,
    pub values: Vector,
}

impl StoredVector {
    /// Quantises an embedding. Its scale is dropped, since vectors are only compared by cosine.
    pub fn new(origin: VectorOrigin, embedding: &[f32]) -> Self {
        let (values, _scale) = quantise(embedding);
        Self { origin, values }
    }
}

/// One bit for each dimension's sign, padded to whole 64-bit words.
///
/// They take an eighth of the vector's size, and are enough to shortlist its neighbours.
pub fn sign_bits(vector: &[i8]) -> Vec<u8> {
    let mut bits = vec![0; vector.len().div_ceil(64) * 8];
    for (byte, values) in bits.iter_mut().zip(vector.chunks(8)) {
        *byte = values.iter().rev().fold(0, |byte, &value| byte << 1 | u8::from(value > 0));
    }
    bits
}
