//! `eval`

use serde_json::json;

use crate::sandbox::{Sandbox, strings};

const LABELS: &str = r#"{"query": "squash my commits", "relevant": ["engineering/git-rebase"]}
{"query": "renew a TLS certificate", "relevant": ["operations/gone"]}
{"query": "promote a standby replica", "relevant": [], "not_relevant": ["databases/postgres-failover"]}
{"query": "bake a lemon cake", "not_relevant": ["engineering/git-basics"]}
"#;

#[test]
fn reports_rates_misses_and_false_fires() {
    let sandbox = Sandbox::with_examples();
    let run = sandbox.write("labels.jsonl", LABELS).run(&["eval", "labels.jsonl", "--json"]);
    let result = run.json();
    for rate in ["hit_at_1", "hit_at_5", "hit_at_10", "mrr", "false_fire_rate"] {
        assert_eq!(result[rate], 0.5, "{rate}");
    }
    assert_eq!((&result["queries"], &result["unknown"]), (&json!(2), &json!(["operations/gone"])));
    assert_eq!(strings(&result["misses"], "winner"), ["operations/k8s-certificates"]);
    assert_eq!(strings(&result["false_fires"], "query"), ["promote a standby replica"]);
    assert!(run.err.contains("operations/gone"));
    for (limit, code) in [
        (["--min-hit-at-1", "0.5"], 0),
        (["--floor", "0.6"], 1),
        (["--max-false-fires", "0.1"], 1),
        (["--floor", "80"], 2),
    ] {
        assert_eq!(sandbox.run(&[&["eval", "labels.jsonl"], &limit[..]].concat()).code, code);
    }
}

#[test]
fn reads_the_trigger_tests_that_authors_keep() {
    let sandbox = Sandbox::with_examples();
    let tests = |query: &str| {
        json!([{"query": query, "should_trigger": true}, {"query": "tune a slow query", "should_trigger": false}]).to_string()
    };
    sandbox
        .write("src/engineering/git-rebase/evals/trigger.json", tests("squash my commits"))
        .write("src/package.json", "{}");
    sandbox
        .write("src/evals/git-recovery.json", tests("undo a force push"))
        .write("loose.json", tests("squash my commits"));
    let result = sandbox.json(&["eval", "src"]);
    assert_eq!(
        [&result["queries"], &result["hit_at_1"], &result["negatives"], &result["false_fire_rate"]],
        [&json!(2), &json!(1.0), &json!(2), &json!(0.0)]
    );
    assert_eq!(sandbox.json(&["eval", "loose.json", "--skill", "git-bisect"])["hit_at_1"], 0.0);
    sandbox.run(&["eval", "loose.json"]).fails_with(&["loose.json", "--skill"]);
    sandbox
        .write("bad.json", "[\n{\"query\": }]")
        .run(&["eval", "bad.json"])
        .fails_with(&["bad.json", "line 2"]);
    sandbox.write("none.json", "[]").run(&["eval", "none.json"]).fails_with(&["none.json", "no request"]);
}

#[test]
fn each_shape_of_test_file_gives_the_same_requests() {
    let sandbox = Sandbox::with_examples();
    for (path, text) in [
        ("a/git-rebase/evals/evals.json", r#"{"evals": [{"id": 1, "prompt": "Q", "expected_output": "x"}]}"#),
        ("b/evals.json", r#"{"skill_name": "git-rebase", "evals": [{"prompt": "Q"}]}"#),
        ("c/git-rebase-workspace/set.json", r#"[{"query": "Q", "should_trigger": true}]"#),
        ("d/routing.jsonl", r#"{"question": "Q", "expected_skill": "git:git-rebase"}"#),
        ("e/cases.yaml", "skill: git-rebase\nshould_trigger:\n  - prompt: Q\n"),
        ("f/triggers.yml", "git-rebase:\n  positive: [Q]\n"),
        ("g/git-rebase-evals.json", r#"{"cases": [{"Prompt": "Q", "shouldTrigger": "yes"}]}"#),
    ] {
        sandbox.write(path, text.replace('Q', "squash my commits"));
        for place in [path, &path[..1]] {
            let result = sandbox.json(&["eval", place]);
            assert_eq!((&result["queries"], &result["hit_at_1"]), (&json!(1), &json!(1.0)), "{place}");
        }
    }
}

#[test]
fn reports_each_skill_the_confused_pairs_needless_fires_and_what_it_passed_over() {
    let sandbox = Sandbox::with_examples();
    let cases = json!([
        {"query": "squash my commits", "expected_skill": "git-rebase"},
        {"query": "squash these commits into one", "expected_skill": "git-bisect"},
        {"query": "promote a standby replica", "expected_skill": null},
        {"query": "bake a lemon cake", "expected_skill": "none"},
        {"note": "to do"},
        {"query": " ", "expected_skill": "git-rebase"},
    ]);
    sandbox
        .write("evals/cases.json", cases.to_string())
        .write("evals/broken.yaml", "a: [")
        .write("evals/x-workspace/skill-snapshot/evals.json", cases.to_string());
    let result = sandbox.json(&["eval", "evals"]);
    assert_eq!((&result["needing_nothing"], &result["needless_fire_rate"]), (&json!(2), &json!(0.5)));
    assert_eq!(
        result["confusions"],
        json!([{"wanted": "engineering/git-bisect", "got": "engineering/git-rebase", "requests": 1}])
    );
    let rebase = result["skills"]
        .as_array()
        .unwrap()
        .iter()
        .find(|rates| rates["skill"] == "engineering/git-rebase")
        .unwrap();
    assert_eq!((&rebase["precision"], &rebase["recall"]), (&json!(0.5), &json!(1.0)));
    assert_eq!(
        strings(&result["passed_over"], "path"),
        ["evals/broken.yaml", "evals/x-workspace/skill-snapshot", "evals/cases.json"]
    );
    assert_eq!(sandbox.run(&["eval", "evals", "--max-needless-fires", "0.1"]).code, 1);
}

#[test]
fn a_miss_that_an_example_mends_is_marked_and_still_counts() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brew tea.", "metadata:\n  examples: pull an espresso", "");
    sandbox.skill("coffee", "Make coffee, espresso and lattes.", "", "").index();
    let label = |query| format!("{}\n", json!({"query": query, "relevant": ["tea"]}));
    sandbox.write("both.jsonl", label("pull an espresso") + &label("make coffee"));
    let result = sandbox.json(&["eval", "both.jsonl"]);
    assert_eq!([0, 1].map(|at| &result["misses"][at]["mended_by_example"]), [true, false]);
    assert_eq!(result["hit_at_1"], 0.0);
    let out = sandbox.write("one.jsonl", label("pull an espresso")).run(&["eval", "one.jsonl"]).out;
    assert!(out.contains("add a rewording") && !out.contains("skilldb why"), "{out}");

    // The line that the error offers is one that `eval` reads.
    let error = sandbox.run(&["eval", "lib"]).err;
    sandbox.write("sample.jsonl", &error[error.find('{').unwrap()..]);
    assert_eq!(sandbox.json(&["eval", "sample.jsonl"])["queries"], 1);
}
