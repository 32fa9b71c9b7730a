//! Rules about two skills that claim the same requests.

pub mod alike_unlinked;
pub mod overlap_jaccard;
pub mod overlap_shared_terms;
pub mod overlap_words;
