//! `list`, `show` and `info`, and what all commands have in common.

use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{EXAMPLE_INDEX, EXAMPLES, Run, Sandbox, TEA, strings};

#[test]
fn shows_a_skill_its_files_and_its_sections() {
    let sandbox = Sandbox::with_examples();
    let shown = sandbox.json(&["show", "incident-response"]);
    assert_eq!(
        (&shown["id"], &shown["triggers"][0]),
        (&json!("operations/incident-response"), &json!("outage"))
    );
    assert_eq!(shown["related"], json!(["operations/prometheus-alerts", "operations/k8s-crash-loops"]));
    for file in ["SKILL.md", "references/postmortem.md"] {
        let source =
            std::fs::read_to_string(format!("{EXAMPLES}/skills/operations/incident-response/{file}"))
                .unwrap();
        assert_eq!(sandbox.run(&["show", "incident-response", "--file", file]).out, source);
    }
    let section = sandbox.run(&[
        "show",
        "incident-response",
        "--file",
        "references/postmortem.md",
        "--section",
        "actions",
    ]);
    assert_eq!(
        section.out,
        "## Actions\n\nEach has one owner and a due date. Prefer a guard rail to a reminder.\n"
    );
    sandbox.run(&["show", "git-basics", "--section", "nothing"]).fails_with(&["no section", "Good commits"]);
    sandbox.run(&["show", "git-basics", "--file", "x.md"]).fails_with(&["no file", "SKILL.md"]);
    sandbox.run(&["show", "git-bisetc"]).fails_with(&["did you mean: engineering/git-bisect"]);
}

#[test]
fn a_shared_name_lists_its_candidates() {
    let sandbox = Sandbox::new();
    sandbox.skill("green/brew", "Green.", "", "").skill("black/brew", "Black.", "", "").index();
    sandbox.run(&["show", "brew"]).fails_with(&["black/brew, green/brew"]);
}

#[test]
fn lists_and_counts() {
    let sandbox = Sandbox::with_examples();
    assert_eq!(sandbox.run(&["list"]).out.lines().count(), 18);
    assert_eq!(strings(&sandbox.json(&["list", "--domain", "databases"]), "domain"), ["databases"; 6]);
    let info = sandbox.json(&["info"]);
    assert_eq!(
        (&info["skills"], &info["files"], &info["model"]["licence"]),
        (&json!(18), &json!(19), &json!("Apache-2.0"))
    );
}

#[test]
fn the_file_is_the_flag_then_the_variable_then_here_then_the_users() {
    let sandbox = Sandbox::new();
    sandbox.run(&["list"]).fails_with(&["skills.db", "skilldb index"]);
    sandbox.write("data/skilldb/skills.db", std::fs::read(&*EXAMPLE_INDEX).unwrap());
    assert_eq!(sandbox.json(&["info"])["skills"], 18);
    sandbox.write("lib/tea/SKILL.md", TEA).index();
    assert_eq!(sandbox.json(&["info"])["skills"], 1);
    let with_variable =
        |args: &[&str]| Run::of(sandbox.command(args).env("SKILLDB", &*EXAMPLE_INDEX), "").json();
    assert_eq!(with_variable(&["info", "--json"])["skills"], 18);
    assert_eq!(with_variable(&["info", "--json", "--db", "skills.db"])["skills"], 1);
    sandbox.run(&["info", "--db", "absent.db"]).fails_with(&["absent.db"]);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox
        .skill(
            "tea",
            r#""Brew \e[2J\x9b\u202e tea.""#,
            "",
            "# Tea \u{1b}]0;title\u{7}\nBoil \u{1b}[31m water.",
        )
        .index();
    for args in [
        &["list"][..],
        &["show", "tea"],
        &["show", "tea", "--file", "SKILL.md"],
        &["query", "tea"],
        &["query", "tea", "--json"],
        &["show", "\u{1b}[2J"],
    ] {
        let run = sandbox.run(args);
        let printed = run.out + &run.err;
        assert!(
            printed.contains("1b") && !printed.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']),
            "{printed:?}"
        );
    }
    assert_eq!(sandbox.json(&["show", "tea"])["description"], "Brew \u{1b}[2J\u{9b}\u{202e} tea.");
}

#[test]
fn a_closed_pipe_is_success() {
    let sandbox = Sandbox::with_examples();
    for args in [&["list"][..], &["query", "git", "-k", "18", "--json"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(args).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty());
    }
}
