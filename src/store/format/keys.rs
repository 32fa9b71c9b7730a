//! The hashes that a file holds, by which a later run recognises work that is already done.

use crate::math::hash_of;
use crate::model::{ENCODER_VERSION, PASSAGE_ENCODER_KEY, Precision, TextSort};
use crate::skill::chunk::CUTS_VERSION;

/// A hash of a text and of all else that decides its vector.
pub type VectorKey = [u8; 16];
/// A hash of a file's text and of all else that decides where it is cut into chunks.
pub type CutsKey = [u8; 16];
/// A hash of a bundled file's bytes.
pub type ContentHash = [u8; 16];

/// Names the vector that this release gives `text` with the model that has this fingerprint.
pub fn vector_key(fingerprint: &str, precision: Precision, sort: TextSort, text: &str) -> VectorKey {
    let key = versioned_vector_key(ENCODER_VERSION, fingerprint, precision, text);
    match sort {
        TextSort::Whole => key,
        TextSort::Gist => hash_of(&[&key, &*PASSAGE_ENCODER_KEY]),
    }
}

fn versioned_vector_key(encoder: u8, fingerprint: &str, precision: Precision, text: &str) -> VectorKey {
    let precision = match precision {
        Precision::Int8 => 0,
        Precision::F32 => 1,
    };
    // The first encoder's keys have no version in them, and released files hold those keys.
    let method: &[u8] = if encoder == 1 { &[precision] } else { &[precision, encoder] };
    hash_of(&[fingerprint.as_bytes(), method, text.as_bytes()])
}

/// Names the cuts that this release makes in `text`, whose frontmatter ends at `body_start`.
pub fn cuts_key(fingerprint: &str, body_start: usize, text: &str) -> CutsKey {
    versioned_cuts_key(CUTS_VERSION, fingerprint, body_start, text)
}

fn versioned_cuts_key(version: u8, fingerprint: &str, body_start: usize, text: &str) -> CutsKey {
    hash_of(&[fingerprint.as_bytes(), &[version], &(body_start as u64).to_le_bytes(), text.as_bytes()])
}

pub fn content_hash(bytes: &[u8]) -> ContentHash {
    hash_of(&[bytes])
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_vector_key_changes_with_all_that_shapes_the_vector() {
        let keys = [
            versioned_vector_key(1, "model", Precision::Int8, "tea"),
            versioned_vector_key(2, "model", Precision::Int8, "tea"),
            versioned_vector_key(3, "model", Precision::Int8, "tea"),
            versioned_vector_key(1, "other", Precision::Int8, "tea"),
            versioned_vector_key(1, "model", Precision::F32, "tea"),
            versioned_vector_key(1, "model", Precision::Int8, "mate"),
            vector_key("model", Precision::Int8, TextSort::Gist, "tea"),
        ];
        assert_eq!(HashSet::from(keys).len(), keys.len());
        assert_eq!(keys[0], hash_of(&[b"model", &[0], b"tea"]));
        assert_eq!(keys[4], hash_of(&[b"model", &[1], b"tea"]));
    }
}
