//! Each rule's full output on its published examples.

use std::fs;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::sandbox::Sandbox;

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots/rules.txt");
/// The rules that use the ranker are pinned on one model, whichever is the default.
const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// Writes an example out as a library, by the notation that `docs/rules.md` states and with nothing more.
fn library_of(example: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let many_lines = Regex::new(r"\((\d+) lines\)").unwrap();
    let example =
        many_lines.replace(example, |found: &Captures| vec!["text"; found[1].parse().unwrap()].join("\n"));
    for skill in format!("\n{example}").split("\n# ").skip(1) {
        let (id, text) = skill.split_once('\n').unwrap_or((skill, ""));
        let Some((stem, last)) = id.strip_suffix('}').and_then(|id| id.split_once("{1..")) else {
            write_skill(&sandbox, id, text);
            continue;
        };
        for number in 1..=last.parse::<usize>().unwrap() {
            write_skill(&sandbox, &format!("{stem}{number}"), &text.replace("{n}", &number.to_string()));
        }
    }
    sandbox
}

fn write_skill(sandbox: &Sandbox, id: &str, text: &str) {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    if !text.starts_with("---") {
        for key in ["description:", "name:"] {
            if !lines.iter().any(|line| line.starts_with(key)) {
                lines.insert(0, format!("{key} {}", id.rsplit('/').next().unwrap()));
            }
        }
        lines.insert(0, "---".into());
        lines.push("---".into());
    }
    sandbox.write(&format!("lib/{id}/SKILL.md"), lines.join("\n") + "\n");
}

fn findings(rule: &Value, example: &str) -> Vec<Value> {
    let sandbox = library_of(rule[example].as_str().unwrap());
    let mut args =
        vec!["audit", "--root", "lib", "--profile", "two-tier", "--rule", rule["id"].as_str().unwrap()];
    if rule["needs_index"] == true {
        sandbox.json(&["index", "lib", "--model", MODEL]);
        args.extend(["--db", "skills.db"]);
    }
    sandbox.report(&args)["findings"].as_array().unwrap().clone()
}

#[test]
fn each_rule_reports_exactly_this_on_its_bad_example_and_nothing_on_its_good_one() {
    let mut report = String::new();
    for rule in Sandbox::new().json(&["audit", "--explain"]).as_array().unwrap() {
        let id = rule["id"].as_str().unwrap();
        assert_eq!(findings(rule, "good"), [] as [Value; 0], "{id} fires on its good example");
        let found = findings(rule, "bad");
        assert!(!found.is_empty(), "{id} does not fire on its bad example");
        for finding in found {
            let [severity, file, message, fix] =
                ["severity", "file", "message", "fix"].map(|field| finding[field].as_str().unwrap());
            report +=
                &format!("{severity}[{id}] {file}:{}\n  message: {message}\n  fix: {fix}\n", finding["line"]);
            for field in ["skills", "fixable", "term", "cause", "evidence"] {
                report += &format!("  {field}: {}\n", finding[field]);
            }
        }
    }
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(SNAPSHOT, &report).unwrap();
    }
    let snapshot = fs::read_to_string(SNAPSHOT).unwrap();
    let difference = similar::TextDiff::from_lines(&snapshot, &report).unified_diff().to_string();
    assert!(difference.is_empty(), "if this is meant, run the test with UPDATE_SNAPSHOTS=1:\n{difference}");
}
