//! Everything that decides the bytes of an index file.
//!
//! | Part of a file | Where it is defined |
//! |---|---|
//! | Tables and views | `schema`, from `sql/v1/` and `sql/v2/` |
//! | `meta.settings` and `meta.checksums` | `settings` and `checksum` |
//! | The arrays and their records | `arrays` |
//! | The hashes that name vectors, cuts and contents | `keys` |
//! | Vectors, their blocks and their sign bits | `vectors` |
//! | Posting lists and their keys | `postings` |
//! | Search terms | [`Format::each_term`] |
//! | The words that typos are corrected against | `spellings` |
//! | Example requests | `examples` |
//! | What lets a later run take entries over | `seal` and `digests` |
//! | Which shard holds a skill | `shard` |
//! | The names and bytes of the encoder's parts | `model::bert::parts` |
//!
//! A released format never changes. A change to any of these parts is a new variant of [`Format`], and
//! each `match` on it then shows what must be decided. Every supported format stays readable, and lends
//! its vectors and its text to `index` and `merge`, which always write [`Format::CURRENT`].

mod arrays;
pub(super) mod checksum;
mod digests;
mod examples;
pub mod keys;
pub mod postings;
mod schema;
pub(super) mod seal;
pub(super) mod settings;
mod shard;
pub mod spellings;
mod vectors;

pub use self::arrays::{ARRAY_BLOCK_BYTES, Array, SkillRows, VectorOrigin};
pub use self::digests::{Digest, InputKey};
pub use self::examples::{StoredExample, request_key};
pub use self::schema::{APPLICATION_ID, Schema};
pub use self::seal::Seal;
pub use self::shard::Shard;
pub use self::vectors::{BLOCK_VECTORS, StoredVector, VectorTable, sign_bits};
use crate::text::{self, TermSide};

/// A version of the file format. Its number is the file's `user_version`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    /// The format of release 0.1.
    V1 = 1,
    /// Search terms cover every major script and the words inside names like `camelCase`. There is an array of
    /// spellings. It records its sources, and may hold documents.
    V2 = 2,
}

impl Format {
    /// The format that this release writes.
    pub const CURRENT: Self = Self::V2;
    /// The formats that this release reads, oldest first.
    const SUPPORTED: &[Self] = &[Self::V1, Self::V2];

    /// The supported format with this number.
    pub fn from_version(version: u32) -> Option<Self> {
        Self::SUPPORTED.iter().copied().find(|format| format.version() == version)
    }

    pub fn version(self) -> u32 {
        self as u32
    }

    /// Calls `found` with each search term of `text` in order, and with the term's variants on that side.
    ///
    /// A request must be read by the rules that the file's postings were written by.
    pub fn each_term(self, text: &str, side: TermSide, mut found: impl FnMut(&str, &[String])) {
        match self {
            Self::V1 => text::each_english_term(text, |term| found(term, &[])),
            Self::V2 => text::each_term_in_any_language(&text::with_identifiers_spelt_out(text), side, found),
        }
    }

    /// The search terms of `text`, in order.
    pub fn terms(self, text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        self.each_term(text, TermSide::Library, |term, _| terms.push(term.to_owned()));
        terms
    }
}

#[cfg(test)]
mod tests {
    use super::Format;

    #[test]
    fn every_format_up_to_the_current_one_is_supported() {
        let current = Format::CURRENT.version();
        let supported: Vec<u32> =
            (0..=current + 1).filter_map(Format::from_version).map(Format::version).collect();
        assert_eq!(supported, Vec::from_iter(1..=current));
    }
}
