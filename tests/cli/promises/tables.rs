//! The tables of `docs/schema.md`, as a client with no extension sees them.

use super::snapshot::Snapshot;
use super::{run, sandbox_with_inputs};

const DOCUMENTED: [(&str, &[&str]); 10] = [
    ("skills", &["id", "name", "description", "domain", "frontmatter", "model_invocable", "number"]),
    ("chunks", &["skill", "file", "heading", "start_line", "end_line", "text", "vector"]),
    ("triggers", &["skill", "term", "tier", "source", "line"]),
    ("links", &["skill", "reference", "target", "source", "line"]),
    ("overlaps", &["a", "b", "jaccard", "shared", "cosine"]),
    // Release 0.2 added the rest.
    ("skills", &["kind", "hash", "plugin", "stale"]),
    ("chunks", &["kind"]),
    ("documents", &["id", "title", "description", "frontmatter"]),
    ("sources", &["label", "kind", "holds", "origin", "ref", "folder", "revision", "stale"]),
    ("provenance", &["id", "kind", "hash", "label", "origin", "revision", "stale", "stamp"]),
];

/// The columns whose values the manual lists.
const ENUMERATED: [(&str, &str); 7] = [
    ("skills", "model_invocable"),
    ("triggers", "tier"),
    ("triggers", "source"),
    ("links", "source"),
    ("skills", "kind"),
    ("sources", "kind"),
    ("sources", "holds"),
];

#[test]
fn the_documented_tables_keep_their_columns_and_types() {
    let sandbox = sandbox_with_inputs();
    // At this level some chunks have a vector and some have none.
    run(&sandbox, "index lib tuesday knives.skill --docs tuesday-notes --stamp tuesday --embed skill --json")
        .json();
    let mut snapshot = Snapshot::default();
    snapshot.add("application_id").extend(sandbox.sql("PRAGMA application_id"));
    for (table, columns) in DOCUMENTED {
        for column in columns {
            let types = sandbox.sql(&format!("SELECT DISTINCT typeof({column}) FROM {table}"));
            assert!(!types.is_empty(), "{table} has no rows");
            snapshot.add(format!("{table}.{column}")).extend(types);
        }
    }
    for (table, column) in ENUMERATED {
        for value in sandbox.sql(&format!("SELECT DISTINCT {column} FROM {table}")) {
            snapshot.add(format!("{table}.{column} can be {value}"));
        }
    }
    for table in ["card_vectors", "chunk_vectors"] {
        let definition =
            sandbox.sql(&format!("SELECT sql FROM sqlite_schema WHERE name = '{table}'")).concat();
        for part in ["USING vec0", "vector int8[", "distance_metric=cosine"] {
            if definition.contains(part) {
                snapshot.add(format!("{table} has `{part}`"));
            }
        }
    }
    snapshot.assert_keeps("tables.snap");
}
