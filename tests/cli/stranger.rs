//! An index may come from anyone.

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use crate::sandbox::{Dice, Sandbox, TEA};

/// Writes `whole` as `skills.db` with a change. The checksums that readers consult are forged to match,
/// so that the change gets past them to the code under test.
pub fn tampered(sandbox: &Sandbox, whole: &[u8], change: &str) {
    let connection = Connection::open(sandbox.write("skills.db", whole).path("skills.db")).unwrap();
    connection.execute_batch(change).unwrap();
    let consulted =
        ["skills", "stored_files", "stored_chunks", "stored_triggers", "stored_links", "bundled_files"];
    for table in consulted.into_iter().filter(|table| change.contains(table)) {
        let forge = "UPDATE meta SET value = json_set(value, '$.' || ?, ?) WHERE key = 'checksums'";
        connection.execute(forge, [table, &checksum(&connection, table)]).unwrap();
    }
}

fn checksum(connection: &Connection, table: &str) -> String {
    let mut statement = connection.prepare(&format!("SELECT * FROM {table} NOT INDEXED")).unwrap();
    let columns = statement.column_count();
    let mut rows = statement.query([]).unwrap();
    let mut hasher = blake3::Hasher::new();
    while let Some(row) = rows.next().unwrap() {
        for value in (0..columns).map(|column| row.get_ref_unwrap(column)) {
            match value {
                ValueRef::Null => hasher.update(&[0; 9]),
                ValueRef::Integer(number) => hasher.update(&[1]).update(&number.to_le_bytes()),
                ValueRef::Real(number) => hasher.update(&[2]).update(&number.to_le_bytes()),
                ValueRef::Text(text) => {
                    hasher.update(&[3]).update(&(text.len() as u64).to_le_bytes()).update(text)
                }
                ValueRef::Blob(blob) => {
                    hasher.update(&[4]).update(&(blob.len() as u64).to_le_bytes()).update(blob)
                }
            };
        }
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

#[test]
fn a_wrong_shape_or_size_gets_an_error_and_nothing_in_it_is_run() {
    let sandbox = Sandbox::with_examples();
    let whole = sandbox.read("skills.db");
    let tokenizer = |stage: &str, value: &str| {
        format!(
            "UPDATE encoder_parts SET data = CAST(json_set(CAST(data AS TEXT), '$.{stage}', json('{value}')) AS BLOB) WHERE name = 'tokenizer'"
        )
    };
    for change in [
        "UPDATE meta SET value = json_set(value, '$.model.dimensions', 4000000000) WHERE key = 'settings'",
        "UPDATE meta SET value = json_set(value, '$.shard', '1/0') WHERE key = 'settings'",
        "UPDATE encoder_parts SET data = x'00' WHERE name = '0.qkv.bias'",
        "UPDATE encoder_parts SET data = x'00' WHERE name = 'tokenizer'",
        &tokenizer("normalizer", r#"{"type": "Precompiled", "precompiled_charsmap": null}"#),
        &tokenizer(
            "normalizer",
            r#"{"type": "Replace", "pattern": {"Regex": ""}, "content": "many more letters"}"#,
        ),
        &tokenizer(
            "pre_tokenizer",
            r#"{"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false}"#,
        ),
        "UPDATE encoder_words SET data = x'00'",
        "UPDATE arrays SET data = unhex(replace(hex(zeroblob(length(data))), '0', 'F')) WHERE name = 'layouts'",
        "DELETE FROM arrays WHERE name = 'chunk_lengths'",
        "DELETE FROM card_vectors_vector_chunks00",
        "DROP TABLE postings; CREATE VIEW postings AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i AS segment FROM n",
        "DROP TABLE meta; CREATE TABLE meta (key TEXT, value AS (hex(zeroblob(400000000 * (key = 'settings')))))",
        "DROP VIEW documents; ALTER TABLE skills DROP COLUMN description; ALTER TABLE skills ADD COLUMN description AS (upper(id))",
        "DROP TABLE postings; CREATE VIRTUAL TABLE postings USING fts5(segment, term, list)",
    ] {
        tampered(&sandbox, &whole, change);
        sandbox.run(&["query", "restore a database"]).fails_with(&["skills.db", "damaged"]);
    }
    let repeated = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 20000)
        INSERT INTO stored_triggers SELECT 0, 't', 'T', 'declared', 1 FROM n; UPDATE skills SET id = hex(zeroblob(500000)) WHERE number = 0";
    tampered(&sandbox, &whole, repeated);
    sandbox.run(&["query", "tea", "--probe"]).fails_with(&["skills.db", "far more than its size"]);
    tampered(&sandbox, &whole, "CREATE INDEX costly ON skills (hex(zeroblob(length(id))))");
    assert!(
        sandbox.run(&["verify"]).out.contains("\"costly\" was added")
            && !sandbox.ranked(&["rebase"]).is_empty()
    );
    tampered(&sandbox, &whole, "ANALYZE; VACUUM");
    assert_eq!(sandbox.json(&["verify"])["ok"], true);
}

#[test]
fn export_writes_only_inside_its_target() {
    let sandbox = Sandbox::new();
    sandbox
        .write("lib/tea/SKILL.md", TEA)
        .write("lib/tea/run.sh", "echo")
        .json(&["index", "lib", "--bundle"]);
    let (whole, absolute) = (sandbox.read("skills.db"), sandbox.path("escaped"));
    for path in [
        "../../escaped",
        absolute.to_str().unwrap(),
        "a/../../../escaped",
        "",
        "a//b",
        ".",
        ".Git/hooks/pre-commit",
    ] {
        for change in [
            "bundled_files SET path = '?' WHERE path = 'run.sh'",
            "stored_files SET path = '?'",
            "skills SET id = '?'",
        ] {
            tampered(&sandbox, &whole, &format!("UPDATE {}", change.replace('?', path)));
            sandbox
                .run(&["export", "--all", "-o", "out", "--force"])
                .fails_with(&["skills.db", "unsafe path"]);
        }
    }
    assert_eq!(sandbox.listing(), ["lib", "skills.db"]);
    tampered(&sandbox, &whole, "UPDATE bundled_contents SET data = x'00'");
    sandbox.run(&["export", "tea", "-o", "out"]).fails_with(&["damaged", "run.sh"]);
}

#[test]
fn no_command_crashes_on_wild_values() {
    let (sandbox, mut dice) = (Sandbox::with_examples(), Dice(5));
    let whole = sandbox.read("skills.db");
    let columns = sandbox.sql(
        "SELECT t.name || ' SET ' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
         WHERE t.sql LIKE 'CREATE TABLE%' AND t.name NOT LIKE '%\\_words' ESCAPE '\\' AND t.name GLOB '[sap]*' AND t.name <> 'sqlite_sequence' AND NOT c.pk",
    );
    assert!(columns.len() > 30);
    for column in columns {
        let value = dice.pick(&["-1", "4294967295", "3", "''", "'🍵/'", "x'FFFFFFFF0F'", "1e300"]);
        tampered(&sandbox, &whole, &format!("UPDATE OR IGNORE {column} = {value}"));
        for args in [
            &["query", "rebase"][..],
            &["show", "git-rebase"],
            &["info"],
            &["map"],
            &["overlap", "git-rebase", "k8s-basics"],
        ] {
            let run = sandbox.run(args);
            assert!(
                run.code <= 2 && !run.err.contains("panicked"),
                "{column} = {value}, {args:?}: {}",
                run.err
            );
        }
    }
}
