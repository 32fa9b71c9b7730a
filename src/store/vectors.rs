//! Reading runs of vectors straight from sqlite-vec's blocks.
//!
//! The extension's own lookup fetches one vector a call, and its search scans them all without vector
//! instructions. The writer adds rows in order and never deletes, so a row's place follows from its number.

use std::ops::Range;

use super::{BLOCK_VECTORS, Store, VectorTable};
use crate::error::Result;

impl Store {
    /// The vectors in `rows`, end to end.
    pub fn vectors(&self, table: VectorTable, rows: Range<usize>) -> Result<Vec<i8>> {
        let width = self.settings.model.dimensions;
        if rows.end as u64 * width as u64 > self.bytes {
            return Err(self.damaged("it lists more vectors than it holds"));
        }
        let mut values = vec![0; rows.len() * width];
        self.read(|connection| {
            let mut row = rows.start;
            while row < rows.end {
                let rowid = (row / BLOCK_VECTORS) as i64 + 1;
                let place = row % BLOCK_VECTORS;
                let count = (BLOCK_VECTORS - place).min(rows.end - row);
                let block = connection.blob_open("main", table.blocks_name(), "vectors", rowid, true)?;
                let out = &mut values[(row - rows.start) * width..][..count * width];
                block.read_at_exact(out, place * width)?;
                row += count;
            }
            Ok(())
        })?;
        let mut values: Vec<i8> = bytemuck::cast_vec(values);
        if matches!(table, VectorTable::Cards) {
            for (row, vector) in self.overlay.card_vectors.range(rows.clone()) {
                values[(row - rows.start) * width..][..width].copy_from_slice(vector);
            }
        }
        Ok(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::sqlite_vec;
    use crate::{BuildOptions, Root};

    #[test]
    fn blocks_hold_what_sqlite_vec_selects_and_finds() {
        let skills = BLOCK_VECTORS + 5;
        let folder = tempfile::tempdir().unwrap();
        for number in 0..skills {
            let skill = folder.path().join(format!("tea-{number}"));
            std::fs::create_dir(&skill).unwrap();
            let word: String = number.to_string().bytes().map(|digit| char::from(digit + 49)).collect();
            std::fs::write(skill.join("SKILL.md"), format!("Tea {word}.\n# Pot\nPour {word}.")).unwrap();
        }
        let path = folder.path().join("skills.db");
        crate::build(&path, &BuildOptions::new([Root::new(folder.path())]), &|_| {}).unwrap();

        let store = Store::open(&path).unwrap();
        let width = store.settings.model.dimensions;
        let connection = rusqlite::Connection::open(&path).unwrap();
        sqlite_vec::load(&connection).unwrap();
        for (table, count) in [(VectorTable::Cards, skills), (VectorTable::Chunks, 2 * skills)] {
            let query = format!("SELECT vector FROM {} WHERE rowid = ?", table.stored_name());
            let mut selected: Vec<i8> = Vec::new();
            for row in 0..count {
                let bytes: Vec<u8> = connection.query_row(&query, [row as u32], |row| row.get(0)).unwrap();
                selected.extend(bytemuck::cast_slice::<_, i8>(&bytes));
                assert_eq!(store.vectors(table, row..row + 1).unwrap(), selected[row * width..], "row {row}");
            }
            assert_eq!(store.vectors(table, 7..count).unwrap(), selected[7 * width..]);
            let nearest =
                format!("SELECT rowid FROM {} WHERE vector MATCH vec_int8(?) AND k = 1", table.stored_name());
            let last: &[u8] = bytemuck::cast_slice(&selected[(count - 1) * width..]);
            assert_eq!(connection.query_row(&nearest, [last], |row| row.get(0)), Ok(count as u32 - 1));
        }
    }
}
