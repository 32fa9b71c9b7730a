//! Checking a whole file against its checksums.

use std::collections::BTreeMap;

use super::Store;
use super::format::checksum;
use super::open::unexpected_objects;
use crate::error::Result;

impl Store {
    /// Fails unless the file is whole and holds exactly what was written.
    pub fn verify(&self) -> Result<()> {
        self.verify_structure()?;
        self.verify_tables(self.format.schema().tables)
    }

    /// Fails unless each of these tables holds what was written.
    fn verify_tables(&self, tables: &[&'static str]) -> Result<()> {
        let json: String = self.row("meta", [checksum::META_KEY], |row| row.get(0))?;
        let written: BTreeMap<String, String> =
            serde_json::from_str(&json).map_err(|_| self.damaged("its checksums are unreadable"))?;
        let mut changed = Vec::new();
        for &table in tables {
            let found = self.read(|connection| checksum::of_table(connection, table))?;
            if written.get(table) != Some(&found) {
                changed.push(table);
            }
        }
        if changed.is_empty() {
            Ok(())
        } else {
            Err(self.damaged(format!("changed since it was written: {}", changed.join(", "))))
        }
    }

    /// Fails unless SQLite's own pages and indexes are sound.
    fn verify_structure(&self) -> Result<()> {
        if let Some(name) = self.read(|connection| unexpected_objects(connection, self.format))?.first() {
            return Err(self.damaged(format!("{name:?} was added to it")));
        }
        let verdict: String = self.row("integrity", [], |row| row.get(0))?;
        if verdict == "ok" { Ok(()) } else { Err(self.damaged(verdict.replace('\n', " "))) }
    }
}
