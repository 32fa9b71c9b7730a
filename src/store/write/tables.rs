//! The new file's connection, and the checksums of its tables.

use std::collections::BTreeMap;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, params_from_iter};

use crate::store::Format;
use crate::store::format::checksum::{self, TableChecksum};

pub struct NewTables {
    pub connection: Connection,
    /// The large tables are hashed as they are written, which spares reading them back.
    running: BTreeMap<&'static str, TableChecksum>,
}

impl NewTables {
    pub fn new(connection: Connection) -> Self {
        Self { connection, running: BTreeMap::new() }
    }

    /// Adds rows to a table that gets all its rows this way, in order. Each value has its column's type.
    pub fn append<'a, const COLUMNS: usize>(
        &mut self,
        table: &'static str,
        rows: impl IntoIterator<Item = [ValueRef<'a>; COLUMNS]>,
    ) -> rusqlite::Result<()> {
        let statement = format!("INSERT INTO {table} VALUES ({})", ["?"; COLUMNS].join(", "));
        let mut insert = self.connection.prepare_cached(&statement)?;
        let checksum = self.running.entry(table).or_default();
        for row in rows {
            row.iter().for_each(|&value| checksum.add(value));
            insert.execute(params_from_iter(row))?;
        }
        Ok(())
    }

    /// The checksum of each of the format's tables. It follows the last row.
    pub fn checksums(&mut self) -> rusqlite::Result<BTreeMap<&'static str, String>> {
        let of_table = |&table: &&'static str| match self.running.remove(table) {
            Some(checksum) => Ok((table, checksum.finish())),
            None => Ok((table, checksum::of_table(&self.connection, table)?)),
        };
        Format::CURRENT.schema().tables.iter().map(of_table).collect()
    }
}
