//! Arrays of fixed-size records, kept as blocks because a row for each would be slow to load.

use bytemuck::Pod;

use super::Store;
use crate::error::Result;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Array {
    /// A `Layout` for each skill.
    Layouts,
    /// The number of terms in each chunk, as 16 bits.
    ChunkLengths,
    /// An `Origin` for each card vector.
    CardOrigins,
    /// An `Origin` for each chunk vector.
    ChunkOrigins,
    /// The sign bits of each chunk vector.
    ChunkSketches,
}

impl Array {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Layouts => "layouts",
            Self::ChunkLengths => "chunk_lengths",
            Self::CardOrigins => "card_origins",
            Self::ChunkOrigins => "chunk_origins",
            Self::ChunkSketches => "chunk_sketches",
        }
    }
}

impl Store {
    /// `T` is the array's record, or a byte.
    pub fn array<T: Pod>(&self, array: Array) -> Result<Vec<T>> {
        let mut records = Vec::new();
        self.scan_array(array, |block| {
            records.extend(block.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>))
        })?;
        Ok(records)
    }

    /// Visits each block, which holds whole records, without keeping it.
    pub fn scan_array(&self, array: Array, mut visit: impl FnMut(&[u8])) -> Result<()> {
        self.rows("array", [array.name()], |row| Ok(row.get_ref(0)?.as_blob().map(&mut visit)?)).map(drop)
    }
}
