//! A checksum of each table's rows, which survives `VACUUM` and catches any changed value.

use std::collections::BTreeMap;

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::Format;

/// The row of `meta` that holds the checksums, as a JSON object by table.
pub const META_KEY: &str = "checksums";
/// Values are hashed in runs of this size, since BLAKE3 is several times faster on long inputs.
const BUFFER_BYTES: usize = 1 << 16;

/// The checksum of each of the format's tables.
pub fn of_all_tables(connection: &Connection, format: Format) -> rusqlite::Result<BTreeMap<String, String>> {
    format.schema().tables.iter().map(|&table| Ok((table.to_owned(), of_table(connection, table)?))).collect()
}

pub fn of_table(connection: &Connection, table: &str) -> rusqlite::Result<String> {
    let filter = if table == "meta" { format!("WHERE key <> '{META_KEY}'") } else { String::new() };
    let mut statement = connection.prepare(&format!("SELECT * FROM {table} NOT INDEXED {filter}"))?;
    let columns = statement.column_count();
    let mut rows = statement.query([])?;
    let mut hasher = blake3::Hasher::new();
    let mut buffer = Vec::new();
    while let Some(row) = rows.next()? {
        for column in 0..columns {
            push_value(&mut buffer, row.get_ref(column)?);
        }
        if buffer.len() >= BUFFER_BYTES {
            hasher.update(&buffer);
            buffer.clear();
        }
    }
    Ok(hasher.update(&buffer).finalize().to_hex()[..32].to_owned())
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
