//! `diff`

use serde_json::json;

use crate::sandbox::{Sandbox, strings};

#[test]
fn reports_skills_triggers_links_findings_and_requests() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brew tea.", "triggers: oolong, code\nrelated: mate", "Steep.").skill(
        "mate",
        "Brew mate.",
        "triggers: data",
        "Sip.",
    );
    sandbox
        .skill("taxes", "File taxes.", "", "Count.")
        .skill("juice", "Press fruit.", "", "Squeeze.")
        .json(&["index", "lib", "--db", "old.db"]);
    assert_eq!(sandbox.run(&["diff", "old.db", "old.db"]).out, "Nothing changed.\n");

    std::fs::rename(sandbox.path("lib/mate"), sandbox.path("lib/yerba")).unwrap();
    std::fs::remove_dir_all(sandbox.path("lib/taxes")).unwrap();
    sandbox
        .skill("tea", "Brew tea.", "triggers: oolong, pot\nrelated: mate, juice", "Steep.")
        .write("lib/juice/more.md", "Strain.");
    sandbox
        .skill("green_[tea]", "Brew green sencha tea.", "triggers: oolong, pot", "Cool the water.")
        .index();
    sandbox.write("labels.jsonl", "{\"query\": \"green sencha tea\", \"relevant\": [\"tea\"]}\n{\"query\": \"mate\", \"relevant\": [\"mate\"]}");
    let changes = sandbox.json(&["diff", "old.db", "skills.db", "--queries", "labels.jsonl"]);
    let expected =
        [json!(["green_[tea]"]), json!(["taxes"]), json!([["mate", "yerba"]]), json!(["juice", "tea"])];
    assert_eq!(["added", "removed", "renamed", "changed"].map(|field| changes[field].clone()), expected);
    let details = json!([{"id": "tea", "triggers_added": ["pot"], "triggers_removed": ["code"], "links_added": ["juice"], "links_removed": []}]);
    assert_eq!(changes["details"], details);
    assert_eq!(changes["new_overlaps"][0]["skills"], json!(["green_[tea]", "tea"]));
    assert_eq!(
        (strings(&changes["new_findings"], "rule"), strings(&changes["gone_findings"], "term")),
        (vec!["spec-name".to_owned()], vec!["code".to_owned()])
    );
    assert_eq!(
        changes["rerouted"],
        json!([{"query": "green sencha tea", "was": "tea", "now": "green_[tea]", "outcome": "worse"}])
    );
    assert!(
        sandbox
            .run(&["diff", "old.db", "skills.db", "--format", "markdown"])
            .out
            .starts_with("### Added (1)\n\n- green\\_\\[tea\\]\n")
    );
}
