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
    use crate::skill::parse;
    use crate::store::postings::{FIRST_CHUNK, SkillPostings};
    use crate::store::{NewSkill, StoredVector, VectorOrigin, Writer, sqlite_vec};

    #[test]
    fn blocks_hold_what_sqlite_vec_selects() {
        let skills = 2 * BLOCK_VECTORS + 5;
        let sample = Store::open("tests/frozen/format-1.db".as_ref()).unwrap();
        let width = sample.settings.model.dimensions;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("skills.db");
        let mut writer = Writer::create(&path, &sample.settings, &sample.whole_model().unwrap()).unwrap();
        for number in 0..skills {
            let parsed = parse::skill(&format!("{number:03}"), "SKILL.md".into(), "Tea.".into()).unwrap();
            let vectors = [0, 1, 2].map(|place| StoredVector {
                origin: VectorOrigin { key: [0; 16], on_gpu: 0 },
                values: (0..width).map(|at| ((3 * number + place) >> (at % 8)) as i8).collect(),
            });
            let mut postings = SkillPostings::default();
            postings.lengths = vec![0; FIRST_CHUNK as usize];
            let new = NewSkill {
                words: Default::default(),
                skill: &parsed.skill,
                files: &[],
                bundle: &[],
                postings,
                vectors: &vectors,
                scripts: &[],
                placement: &Default::default(),
                hash: "",
            };
            writer.add_skill(new).unwrap();
        }
        writer.finish().unwrap();

        let store = Store::open(&path).unwrap();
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
        }
    }
}
