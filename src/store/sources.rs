//! Reading where the entries came from. Format 1 does not say.

use rusqlite::Row;
use rusqlite::types::FromSqlError;

use super::{Format, Store};
use crate::error::Result;
use crate::skill::{Kind, Lineage, Placement, Script, Source, SourceKind};

/// The one of `choices` that a column names.
fn choice<T: Copy>(
    row: &Row,
    column: usize,
    choices: &[T],
    name: fn(T) -> &'static str,
) -> rusqlite::Result<T> {
    let written = row.get_ref(column)?.as_str()?;
    Ok(choices.iter().copied().find(|&choice| name(choice) == written).ok_or(FromSqlError::InvalidType)?)
}

impl Store {
    /// Whether the file records its sources and its skills' scripts.
    pub fn has_sources(&self) -> bool {
        self.format >= Format::V2
    }

    pub fn kind(&self, entry: u32) -> Kind {
        if self.first_document.is_some_and(|first| entry >= first) { Kind::Document } else { Kind::Skill }
    }

    pub fn sources(&self) -> Result<Vec<Source>> {
        if !self.has_sources() {
            return Ok(Vec::new());
        }
        self.verify_tables(&["sources"])?;
        self.rows("sources", [], |row| {
            Ok(Source {
                label: row.get(0)?,
                kind: choice(row, 1, &SourceKind::ALL, SourceKind::as_str)?,
                holds: choice(row, 2, &Kind::ALL, Kind::as_str)?,
                origin: row.get(3)?,
                reference: row.get(4)?,
                folder: row.get(5)?,
                revision: row.get(6)?,
                stale: row.get(7)?,
            })
        })
    }

    pub fn placement(&self, entry: u32) -> Result<Placement> {
        Ok(self.placement_and_hash(entry)?.map(|(placement, _)| placement).unwrap_or_default())
    }

    pub fn lineage(&self, entry: u32) -> Result<Option<Lineage>> {
        let Some((Placement { source, plugin, kept_from, .. }, hash)) = self.placement_and_hash(entry)?
        else {
            return Ok(None);
        };
        let source = self.sources()?.into_iter().nth(source as usize);
        let source = source.ok_or_else(|| self.damaged("a skill has no source"))?;
        let stale = kept_from.is_some();
        let source = Source { revision: kept_from.unwrap_or(source.revision), ..source };
        Ok(Some(Lineage { hash, source, stale, plugin }))
    }

    /// The ids of the entries that were kept from an earlier index.
    pub fn stale_ids(&self) -> Result<Vec<String>> {
        if self.has_sources() { self.rows("stale_ids", [], |row| row.get(0)) } else { Ok(Vec::new()) }
    }

    pub fn scripts(&self, skill: u32) -> Result<Vec<Script>> {
        if !self.has_sources() {
            return Ok(Vec::new());
        }
        self.verify_tables(&["stored_scripts"])?;
        self.rows("scripts", [skill], |row| {
            Ok(Script { path: row.get(0)?, executable: row.get(1)?, hash: row.get(2)? })
        })
    }

    fn placement_and_hash(&self, entry: u32) -> Result<Option<(Placement, String)>> {
        if !self.has_sources() {
            return Ok(None);
        }
        self.verify_tables(&["skills"])?;
        self.row("placement", [entry], |row| {
            let kind = self.kind(entry);
            let placement =
                Placement { kind, source: row.get(0)?, plugin: row.get(1)?, kept_from: row.get(2)? };
            Ok(Some((placement, row.get(3)?)))
        })
    }
}
