//! Checking a file against its checksums: all of it, or only the tables that a read depends on.
//!
//! Whatever hands out text checks it first. A read that lists skills or files checks its tables, once.
//! A search cannot afford that, so it compares its few rows with what else the file says of them, and
//! turns to the tables' checksums only if they disagree. A sound file is therefore never called damaged.

use std::collections::{BTreeMap, HashSet};
use std::sync::{MutexGuard, PoisonError};

use super::Store;
use super::format::checksum;
use super::open::unexpected_objects;
use crate::error::Result;

/// What has passed its check since the file was opened.
#[derive(Default)]
pub(super) struct Verified {
    pub tables: HashSet<&'static str>,
    /// The skills whose summaries have passed, by number.
    pub skills: HashSet<u32>,
    /// The Markdown files whose text, headings and lines have passed, by number.
    pub files: HashSet<u32>,
}

impl Store {
    /// Fails unless the file is whole and holds exactly what was written.
    pub fn verify(&self) -> Result<()> {
        self.verify_structure()?;
        let tables = self.format.schema().tables;
        self.compare_checksums(tables)?;
        self.verified().tables.extend(tables);
        Ok(())
    }

    /// Fails unless each of these tables holds what was written. No table is read for this twice.
    pub(super) fn verify_tables(&self, tables: &[&'static str]) -> Result<()> {
        // The lock is held throughout, so that parallel readers wait for one check rather than repeat it.
        let mut verified = self.verified();
        for &table in tables {
            if !verified.tables.contains(table) {
                self.compare_checksums(&[table])?;
                verified.tables.insert(table);
            }
        }
        Ok(())
    }

    pub(super) fn verified(&self) -> MutexGuard<'_, Verified> {
        self.verified.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn compare_checksums(&self, tables: &[&'static str]) -> Result<()> {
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
        if let Some(name) =
            self.read(|connection| unexpected_objects(connection, self.format.schema()))?.first()
        {
            return Err(self.damaged(format!("{name:?} was added to it")));
        }
        let verdict: String = self.row("integrity", [], |row| row.get(0))?;
        if verdict == "ok" { Ok(()) } else { Err(self.damaged(verdict.replace('\n', " "))) }
    }
}
