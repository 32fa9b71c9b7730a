//! Writing vectors a whole block at a time, in the rows that sqlite-vec itself would make.
//!
//! Its own `INSERT` runs several statements for each vector, which would be much of a night's work.

use rusqlite::params;
use rusqlite::types::ValueRef;

use super::tables::NewTables;
use crate::store::{BLOCK_VECTORS, VectorTable, sql};

pub struct VectorBlocks {
    table: VectorTable,
    dimensions: usize,
    /// The vectors of the unwritten block, end to end.
    waiting: Vec<u8>,
    written_blocks: usize,
}

impl VectorBlocks {
    pub fn new(table: VectorTable, dimensions: usize) -> Self {
        Self { table, dimensions, waiting: Vec::new(), written_blocks: 0 }
    }

    /// The vectors so far, which is also the next one's rowid.
    pub fn count(&self) -> u32 {
        (self.written_blocks * BLOCK_VECTORS + self.waiting.len() / self.dimensions) as u32
    }

    pub fn add(&mut self, tables: &mut NewTables, vector: &[i8]) -> rusqlite::Result<()> {
        self.waiting.extend_from_slice(bytemuck::cast_slice(vector));
        if self.waiting.len() < BLOCK_VECTORS * self.dimensions { Ok(()) } else { self.flush(tables) }
    }

    /// Writes the waiting vectors. Only the last block may be part full.
    pub fn flush(&mut self, tables: &mut NewTables) -> rusqlite::Result<()> {
        let (first, end) = ((self.written_blocks * BLOCK_VECTORS) as u32, self.count());
        if first == end {
            return Ok(());
        }
        let mut validity = [0u8; BLOCK_VECTORS / 8];
        let mut rowids = [0i64; BLOCK_VECTORS];
        for (place, rowid) in (first..end).enumerate() {
            validity[place / 8] |= 1 << (place % 8);
            rowids[place] = rowid.into();
        }
        self.waiting.resize(BLOCK_VECTORS * self.dimensions, 0);
        self.written_blocks += 1;
        let block = self.written_blocks as u32;
        tables.append(
            self.table.blocks_name(),
            [[ValueRef::Integer(block.into()), ValueRef::Blob(&self.waiting)]],
        )?;
        let statement =
            |name| tables.connection.prepare_cached(&sql(name).replace("{table}", self.table.stored_name()));
        let rowids: &[u8] = bytemuck::cast_slice(&rowids);
        statement("insert_vector_block")?.execute(params![block, BLOCK_VECTORS as u32, validity, rowids])?;
        statement("insert_vector_rowids")?.execute([block, first, end])?;
        self.waiting.clear();
        Ok(())
    }
}
