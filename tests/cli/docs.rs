//! The manual says what the program does.

use crate::sandbox::Sandbox;

#[test]
fn the_rule_reference_is_fresh() {
    let printed = Sandbox::new().run(&["audit", "--explain"]).out;
    assert!(printed == include_str!("../../docs/rules.md"), "run `skilldb audit --explain > docs/rules.md`");
}

#[test]
fn the_schema_pages_plain_queries_find_rows() {
    let sandbox = Sandbox::with_examples();
    let blocks = include_str!("../../docs/file.md").split("```sql\n").skip(1);
    let queries: Vec<&str> = blocks.filter_map(|block| block.split("```").next()).collect();
    assert!(queries.len() >= 2 && queries.iter().all(|query| !sandbox.sql(query).is_empty()));
}
