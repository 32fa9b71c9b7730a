//! Example requests, as records of the array `examples`: a header, then the text, then its vector.

use bytemuck::{Pod, Zeroable};

use super::{StoredVector, VectorOrigin};
use crate::math::hash_of;
use crate::text::spaced_words;

/// Equal for requests that have the same words, whatever their letter case and punctuation.
pub type RequestKey = [u8; 16];

pub fn request_key(text: &str) -> RequestKey {
    hash_of(&[spaced_words(text).as_bytes()])
}

/// A request that its skill is meant to answer.
pub struct StoredExample {
    pub skill: u32,
    pub text: String,
    pub key: RequestKey,
    pub vector: StoredVector,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct ExampleHeader {
    skill: u32,
    text_bytes: u32,
    key: RequestKey,
    origin: VectorOrigin,
}

impl StoredExample {
    pub fn record(skill: u32, text: &str, vector: &StoredVector) -> Vec<u8> {
        let header = ExampleHeader {
            skill,
            text_bytes: text.len() as u32,
            key: request_key(text),
            origin: vector.origin,
        };
        [bytemuck::bytes_of(&header), text.as_bytes(), bytemuck::cast_slice(&vector.values)].concat()
    }

    /// Takes the first record off `bytes`. Returns `None` if it is malformed.
    pub fn take(bytes: &mut &[u8], dimensions: usize) -> Option<Self> {
        let ExampleHeader { skill, text_bytes, key, origin } =
            bytemuck::pod_read_unaligned(bytes.split_off(..size_of::<ExampleHeader>())?);
        let text = str::from_utf8(bytes.split_off(..text_bytes as usize)?).ok()?.to_owned();
        let values = bytemuck::cast_slice(bytes.split_off(..dimensions)?).to_vec();
        Some(Self { skill, text, key, vector: StoredVector { origin, values } })
    }
}
