//! A checksum of each table's rows, which survives `VACUUM` and catches any changed value.

use std::collections::BTreeMap;

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::Store;
use crate::error::Result;

pub(super) const TABLES: [&str; 21] = [
    "meta",
    "skills",
    "unusable_skills",
    "stored_files",
    "stored_chunks",
    "bundled_files",
    "bundled_contents",
    "stored_triggers",
    "stored_links",
    "stored_overlaps",
    "overlap_cuts",
    "postings",
    "arrays",
    "encoder_parts",
    "encoder_words",
    "card_vectors_chunks",
    "card_vectors_rowids",
    "card_vectors_vector_chunks00",
    "chunk_vectors_chunks",
    "chunk_vectors_rowids",
    "chunk_vectors_vector_chunks00",
];
/// BLAKE3 is several times faster on long inputs than on single values.
const BUFFER_BYTES: usize = 1 << 16;

pub(super) fn checksums(connection: &Connection) -> rusqlite::Result<BTreeMap<String, String>> {
    TABLES.iter().map(|&table| Ok((table.to_owned(), checksum(connection, table)?))).collect()
}

fn checksum(connection: &Connection, table: &str) -> rusqlite::Result<String> {
    let filter = if table == "meta" { "WHERE key <> 'checksums'" } else { "" };
    let mut statement = connection.prepare(&format!("SELECT * FROM {table} NOT INDEXED {filter}"))?;
    let columns = statement.column_count();
    let (mut rows, mut hasher, mut buffer) = (statement.query([])?, blake3::Hasher::new(), Vec::new());
    while let Some(row) = rows.next()? {
        for column in 0..columns {
            let (kind, number, bytes): (u8, u64, &[u8]) = match row.get_ref(column)? {
                ValueRef::Null => (0, 0, &[]),
                ValueRef::Integer(value) => (1, value.cast_unsigned(), &[]),
                ValueRef::Real(value) => (2, value.to_bits(), &[]),
                ValueRef::Text(bytes) => (3, bytes.len() as u64, bytes),
                ValueRef::Blob(bytes) => (4, bytes.len() as u64, bytes),
            };
            buffer.push(kind);
            buffer.extend(number.to_le_bytes());
            buffer.extend(bytes);
        }
        if buffer.len() >= BUFFER_BYTES {
            hasher.update(&buffer);
            buffer.clear();
        }
    }
    Ok(hasher.update(&buffer).finalize().to_hex()[..32].to_owned())
}

impl Store {
    /// Fails unless the file is whole and holds exactly what was written.
    pub fn verify(&self) -> Result<()> {
        self.verify_structure().and_then(|()| self.verify_content())
    }

    /// Fails unless every table holds what was written.
    fn verify_content(&self) -> Result<()> {
        let written: String = self.row("meta", ["checksums"], |row| row.get(0))?;
        let written: BTreeMap<String, String> =
            serde_json::from_str(&written).map_err(|_| self.damaged("its checksums are unreadable"))?;
        let found = self.read(checksums)?;
        let changed: Vec<&str> =
            TABLES.into_iter().filter(|&table| written.get(table) != found.get(table)).collect();
        if changed.is_empty() {
            Ok(())
        } else {
            Err(self.damaged(format!("changed since it was written: {}", changed.join(", "))))
        }
    }

    /// Fails unless SQLite's own pages and indexes are sound.
    fn verify_structure(&self) -> Result<()> {
        if let Some(name) = self.read(super::schema::strangers)?.first() {
            return Err(self.damaged(format!("{name:?} was added to it")));
        }
        let verdict: String = self.row("integrity", [], |row| row.get(0))?;
        if verdict == "ok" { Ok(()) } else { Err(self.damaged(verdict.replace('\n', " "))) }
    }
}
