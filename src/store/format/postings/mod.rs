//! The text index: for each term, the skills that hold it, and where.
//!
//! A term's list is, for each skill in order: the skill's distance from the one before (from 0 for the
//! first), the byte length of its entries, and the entries. An entry is the unit's distance from the
//! one before, a count, and that many positions of one byte each. Positions wrap at 256, and
//! all else is a LEB128 number.
//! A skill's units are its name, its purpose and its keywords, then its chunks.

mod join;
mod read;
mod write;

pub use self::join::ListJoiner;
pub use self::read::{Entries, read_list};
pub use self::write::{Segment, SkillPostings};
use crate::skill::Kind;

/// The unit of a skill's first chunk.
pub const FIRST_CHUNK: u32 = 3;

/// Terms in the longest phrase that is matched whole.
pub const MAX_PHRASE_TERMS: usize = 6;

/// The key under which a term is listed when a skill says that it is not for it. No word starts with a hyphen.
pub fn refusal_key(term: &str) -> String {
    format!("-{term}")
}

/// The key under which a whole trigger is listed. No word starts with a space.
pub fn phrase_key(terms: &[String]) -> String {
    format!(" {}", terms.join(" "))
}

/// The key under which documents are listed, apart from skills and numbered from 0. No word starts with a tab.
pub fn document_key(term: &str) -> String {
    format!("\t{term}")
}

/// Whether a key lists skills or documents.
pub fn kind_of_key(key: &str) -> Kind {
    if key.starts_with('\t') { Kind::Document } else { Kind::Skill }
}
