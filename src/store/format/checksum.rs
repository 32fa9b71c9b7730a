//! A checksum of each table's rows, which survives `VACUUM` and catches any changed value.

use rusqlite::Connection;
use rusqlite::types::ValueRef;

/// The row of `meta` that holds the checksums, as a JSON object by table.
pub const META_KEY: &str = "checksums";
/// Values are hashed in runs of this size, since BLAKE3 is several times faster on long inputs.
const BUFFER_BYTES: usize = 1 << 16;

/// A table's checksum, as its rows go by in order.
#[derive(Default)]
pub struct TableChecksum {
    hasher: blake3::Hasher,
    buffer: Vec<u8>,
}

impl TableChecksum {
    pub fn add(&mut self, value: ValueRef) {
        push_value(&mut self.buffer, value);
        if self.buffer.len() >= BUFFER_BYTES {
            self.hasher.update(&self.buffer);
            self.buffer.clear();
        }
    }

    pub fn finish(mut self) -> String {
        self.hasher.update(&self.buffer).finalize().to_hex()[..32].to_owned()
    }
}

pub fn of_table(connection: &Connection, table: &str) -> rusqlite::Result<String> {
    let filter = if table == "meta" { format!("WHERE key <> '{META_KEY}'") } else { String::new() };
    let mut statement = connection.prepare(&format!("SELECT * FROM {table} NOT INDEXED {filter}"))?;
    let columns = statement.column_count();
    let mut rows = statement.query([])?;
    let mut checksum = TableChecksum::default();
    while let Some(row) = rows.next()? {
        for column in 0..columns {
            checksum.add(row.get_ref(column)?);
        }
    }
    Ok(checksum.finish())
}

/// A value is hashed as a byte for its type, then its number or length, then any bytes that it has.
fn push_value(buffer: &mut Vec<u8>, value: ValueRef) {
    let (kind, number, bytes): (u8, u64, &[u8]) = match value {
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
