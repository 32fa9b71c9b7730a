//! The schema, and the check that a file has no other.

use rusqlite::Connection;

use super::sql;

const SCHEMA: &str = include_str!("../../sql/schema.sql");
/// What sqlite-vec makes for a table called `{table}`.
const VECTOR_TABLES: &str = include_str!("../../sql/vec0.sql");

pub(super) fn schema(dimensions: usize) -> String {
    SCHEMA.replace("{dimensions}", &dimensions.to_string())
}

/// The name of the first table or index that skilldb did not write.
///
/// Generated columns, checks, expression indexes and virtual tables would each run the file's own code.
/// Views and triggers are turned off instead.
pub(super) fn first_stranger(connection: &Connection) -> rusqlite::Result<Option<String>> {
    let vectors = ["card_vectors", "chunk_vectors"].map(|table| VECTOR_TABLES.replace("{table}", table));
    let known = (SCHEMA.to_owned() + &vectors.concat()).replace('\r', "");
    let mut statement = connection.prepare(sql("definitions"))?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let definition = row.get_ref(1)?.as_str()?.replace('\r', "");
        let of_any_width = match definition.split_once('[').zip(definition.rsplit_once(']')) {
            Some(((before, rest), (_, after)))
                if rest.trim_start_matches(char::is_numeric).strip_prefix(']') == Some(after) =>
            {
                format!("{before}[{{dimensions}}]{after}")
            }
            _ => definition,
        };
        if !known.contains(&format!("\n{of_any_width};")) {
            return row.get(0).map(Some);
        }
    }
    Ok(None)
}
