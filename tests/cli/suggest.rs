//! `suggest`

use serde_json::json;

use crate::sandbox::{Sandbox, strings};

#[test]
fn drafts_a_new_skill_from_what_is_supplied() {
    let sandbox = Sandbox::new();
    let terms = ["prometheus", "promql", "kubernetes", "alertmanager"].map(|term| ["--term", term]).concat();
    let rest = [
        "--name",
        "Prometheus",
        "--action",
        "monitor",
        "--concern",
        "performance tuning",
        "--concern",
        "cost optimization",
    ];
    let draft = sandbox.json(&[&["suggest"], &terms[..], &rest].concat());
    let line = "triggers: prometheus, promql, kubernetes, alertmanager, how do I monitor prometheus, help with performance tuning, what is Prometheus, help with cost optimization";
    assert_eq!(
        (&draft["frontmatter"], &draft["overflow"], &draft["ready"]),
        (&json!(line), &json!(["best practices for Prometheus"]), &json!(true))
    );
    assert_eq!(
        (strings(&draft["triggers"], "tier").concat(), &draft["triggers"][0]["score"]),
        ("TTTTCCCC".to_owned(), &json!(0.9))
    );

    let run = sandbox.run(
        &[&["suggest"], &terms[..4], &rest, &["--term", "PodController", "--audience", "operator"]].concat(),
    );
    for expected in
        ["Not ready.", "technical terms: it has 2 of 3", "rejected `PodController`", "audience-too-few"]
    {
        assert!(run.code == 1 && run.out.contains(expected), "{expected} in {}", run.out);
    }
    assert_eq!(sandbox.report(&[&["suggest"], &terms[..]].concat())["missing"][0], "a name");
}

#[test]
fn resolves_overlap_with_the_library() {
    let sandbox = Sandbox::new();
    let own = "metadata:\n  triggers: kettle, teapot, gaiwan, rinse, oxidation, how do i steep, help with bitterness\n  related-skills: sencha";
    sandbox.skill("oolong", "Oolong.", own, "").skill(
        "sencha",
        "Sencha.",
        "metadata:\n  triggers: kettle, teapot, gaiwan, rinse",
        "",
    );
    let draft = sandbox.json(&["suggest", "oolong", "--root", "lib"]);
    let overlap = &draft["overlaps"][0];
    assert!(overlap["before"] == 0.5 && overlap["jaccard"] == 0.25 && overlap["exceeds"] == false, "{draft}");
    assert_eq!(overlap["replacements"], json!([["kettle", null], ["teapot", null]]));
    assert_eq!(draft["removed"], json!(["kettle", "teapot", "oxidation"]));
    assert_eq!(draft["links"], json!([{"skill": "sencha", "links_back": false}]));
}

#[test]
fn mines_a_skill_and_writes_a_draft_that_passes_the_audit() {
    let sandbox = Sandbox::new();
    let description = "Brew loose tea in a Gaiwan. Use when warming a teapot or judging water temperature.";
    let body = "# Overview\nA Gaiwan is a bowl. **Water temperature** matters. NEVER boil, never rush.\n## Overview\nWarm the Gaiwan. NEVER skip it, never.";
    sandbox
        .skill("tea", description, "license: MIT # keep", body)
        .skill("taxes", "File a tax return.", "", "# Overview\nKeep receipts.")
        .index();
    let draft = sandbox.json(&["suggest", "tea"]);
    let line = "triggers: tea, Gaiwan, water temperature, what is tea, best practices for tea";
    assert!(strings(&draft["triggers"], "routes_to").iter().all(|id| id == "tea"));
    assert_eq!(draft["frontmatter"], line);

    sandbox.run(&["suggest", "tea", "--write"]).fails_with(&["--root"]);
    sandbox.json(&["suggest", "tea", "--write", "--root", "lib", "--db", "skills.db"]);
    let expected = format!(
        "---\nname: tea\ndescription: {description}\nlicense: MIT # keep\nmetadata:\n  {line}\n---\n{body}\n"
    );
    assert_eq!(String::from_utf8(sandbox.read("lib/tea/SKILL.md")).unwrap(), expected);
    let rules = strings(&sandbox.json(&["audit", "tea", "--root", "lib"])["findings"], "rule");
    assert!(rules.iter().all(|rule| !rule.starts_with("trigger") && !rule.starts_with("tier")), "{rules:?}");

    let before = sandbox.read("lib/taxes/SKILL.md");
    assert_eq!(sandbox.run(&["suggest", "taxes", "--write", "--root", "lib"]).code, 1);
    assert!(sandbox.read("lib/taxes/SKILL.md") == before);
    sandbox.run(&["suggest", "coffee"]).fails_with(&["no skill is called"]);
}
