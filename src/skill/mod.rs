//! What a skill is, and how it is found, read, parsed and cut into chunks.

mod bundle;
pub mod chunk;
pub mod copies;
pub mod discover;
pub mod identity;
pub mod keys;
pub mod load;
pub mod parse;
mod problem;
pub mod requests;
pub mod residue;
mod resolve;
mod source;
mod types;

pub use bundle::{BundledFile, MAX_BUNDLED_FILE_BYTES, MAX_BUNDLED_SKILL_BYTES, Script};
pub use problem::{Problem, Problems, Unusable};
pub use resolve::{Resolution, Resolver, find_skill};
pub use source::{Kind, Lineage, Placement, Source, SourceKind};
pub use types::{
    Chunk, Document, Provenance, Reference, Section, Skill, Trigger, folder_of, join_path, lies_in,
};
