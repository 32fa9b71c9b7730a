//! Vectors as they are stored.

use bytemuck::{Pod, Zeroable};

use crate::math::Vector;

/// A hash of a text with the model and precision that embed it.
pub type VectorKey = [u8; 16];

/// What a vector was made from, and where.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Origin {
    pub key: VectorKey,
    /// 1 for a GPU. Both run the same weights, so the key does not tell them apart.
    pub on_gpu: u8,
}

pub struct StoredVector {
    pub origin: Origin,
    pub values: Vector,
}

/// The bytes in a vector's sketch.
fn sketch_len(dimensions: usize) -> usize {
    dimensions.div_ceil(64) * 8
}

/// One bit for each dimension's sign: an eighth of the size, and enough to shortlist neighbours.
pub fn sketch(vector: &[i8]) -> Vec<u8> {
    let mut bits = vec![0; sketch_len(vector.len())];
    for (at, &value) in vector.iter().enumerate() {
        bits[at / 8] |= u8::from(value > 0) << (at % 8);
    }
    bits
}
