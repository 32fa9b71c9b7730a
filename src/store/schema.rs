//! The schema, and the check that a file has no other.

use rusqlite::Connection;

use super::sql;

const SCHEMA: &str = include_str!("../../sql/schema.sql");
/// What sqlite-vec makes for a table called `{table}`.
const VECTOR_TABLES: &str = include_str!("../../sql/vec0.sql");

pub(super) fn schema(dimensions: usize) -> String {
    SCHEMA.replace("{dimensions}", &dimensions.to_string())
}

/// The names of the tables and indexes that skilldb did not write.
///
/// Generated columns, checks, expression indexes and virtual tables would each run the file's own code.
/// Views and triggers are turned off instead.
pub(super) fn strangers(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    let vectors = ["card_vectors", "chunk_vectors"].map(|table| VECTOR_TABLES.replace("{table}", table));
    let (known, mut names) = (SCHEMA.to_owned() + &vectors.concat(), Vec::new());
    let mut statement = connection.prepare(sql("definitions"))?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        if !known.contains(&format!("\n{};", of_any_width(row.get(1)?))) {
            names.push(row.get(0)?);
        }
    }
    Ok(names)
}

/// `int8[384]` as the schema has it.
fn of_any_width(definition: String) -> String {
    match definition.split_once('[') {
        Some((before, rest)) => {
            format!("{before}[{{dimensions}}{}", rest.trim_start_matches(char::is_numeric))
        }
        None => definition,
    }
}
