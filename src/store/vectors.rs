//! Reading runs of vectors straight from sqlite-vec's blocks.
//!
//! Its own lookup fetches one vector a call, and its search scans them all without vector instructions.
//! The writer adds rows in order and never deletes, so a row's place follows from its number.

use std::ops::Range;

use super::Store;
use crate::error::Result;

/// The `chunk_size` in the schema.
pub const BLOCK_VECTORS: usize = 128;

#[derive(Clone, Copy)]
pub enum Vectors {
    Cards,
    Chunks,
}

impl Store {
    /// The vectors in `rows`, end to end.
    pub fn vectors(&self, vectors: Vectors, rows: Range<usize>) -> Result<Vec<i8>> {
        let table = match vectors {
            Vectors::Cards => "card_vectors_vector_chunks00",
            Vectors::Chunks => "chunk_vectors_vector_chunks00",
        };
        let width = self.settings.model.dimensions;
        if rows.end as u64 * width as u64 > self.bytes {
            return Err(self.damaged("it lists more vectors than it holds"));
        }
        let mut values = vec![0; rows.len() * width];
        self.read(|connection| {
            let mut row = rows.start;
            while row < rows.end {
                let (block, place) = (row / BLOCK_VECTORS, row % BLOCK_VECTORS);
                let count = (BLOCK_VECTORS - place).min(rows.end - row);
                let blob = connection.blob_open("main", table, "vectors", block as i64 + 1, true)?;
                blob.read_at_exact(
                    &mut values[(row - rows.start) * width..][..count * width],
                    place * width,
                )?;
                row += count;
            }
            Ok(())
        })?;
        Ok(bytemuck::cast_vec(values))
    }
}
