//! Everything that decides the bytes of an index file.

pub mod postings;
mod records;
mod shard;
mod vectors;

pub use records::{ChunkedFile, CutsKey, EmbedLevel, Layout, Overlap, Passage, Settings, Summary};
pub use shard::Shard;
pub use vectors::{Origin, StoredVector, VectorKey, sketch};
