//! `index --docs`: plain Markdown beside the skills.

use serde_json::json;

use crate::sandbox::{EXAMPLE_INDEX, EXAMPLES, Run, Sandbox, TEA, strings};

const BADGES: &str = "---\ntitle: Door badges\n---\nimport Note from './note'\n\nBadges open the office.\n\n\
    ## Lost badges\n\nTell reception within a day, and they will cancel a lost badge.\n\n\
    ## Out of scope\n\nDo not use this for the zeppelin hangar.\n";

#[test]
fn a_title_comes_from_the_frontmatter_the_first_heading_or_the_name() {
    let sandbox = Sandbox::with_tiny_model();
    sandbox
        .write("wiki/badges.mdx", BADGES)
        .write("wiki/ops/restart.md", "Intro.\n\nRestarting\n===\n\nWait.\n");
    sandbox.write("wiki/empty.markdown", "").write("wiki/odd.md", "---\n: [\n").write("wiki/logo.png", "");
    let report = sandbox.json(&["index", "--docs", "wiki"]);
    assert_eq!(
        [&report["skills"], &report["documents"], &report["skipped"]],
        [&json!(0), &json!(4), &json!([])]
    );
    assert_eq!(
        sandbox.sql("SELECT id, title, description FROM documents WHERE id <> 'odd.md'"),
        [
            "badges.mdx|Door badges|Badges open the office.",
            "empty.markdown|empty|",
            "ops/restart.md|Restarting|Intro."
        ]
    );
    assert_eq!(sandbox.sql("SELECT DISTINCT kind FROM chunks WHERE text NOT LIKE '%import%'"), ["document"]);
    assert!(sandbox.sql("SELECT text FROM chunks WHERE text LIKE '%import%'").is_empty());
    assert_eq!(sandbox.ranked(&["zeppelin hangar"])[0], "badges.mdx");
    assert_eq!(sandbox.ranked(&["zeppelin", "--under", "ops"]), ["ops/restart.md"]);
    sandbox.json(&["export", "badges.mdx", "-o", "out"]);
    assert_eq!(sandbox.read("out/badges.mdx"), BADGES.as_bytes());
    sandbox.write("none/a.txt", "").run(&["index", "--docs", "none"]).fails_with(&["none", "no Markdown"]);
    sandbox.run(&["index", "wiki"]).fails_with(&["no SKILL.md", "--docs"]);
}

#[test]
fn documents_answer_questions_and_change_nothing_about_skills() {
    let sandbox = Sandbox::with_examples();
    sandbox
        .write("wiki/badges.md", BADGES)
        .write("wiki/pods.md", "# Pods\n\nOur pods crash when the pods are full.\n");
    let ask =
        |args: &[&str]| sandbox.json(&[&["query", "my pods keep crashing", "--explain"], args].concat());
    let others = || {
        let hook =
            Run::of(&mut sandbox.command(&["hook"]), r#"{"prompt": "who cancels a lost door badge?"}"#).out;
        [sandbox.run(&["audit", "--json"]).out, sandbox.run(&["map"]).out, sandbox.run(&["list"]).out, hook]
    };
    let before = others();
    sandbox.json(&["index", &format!("{EXAMPLES}/skills"), "--docs", "wiki"]);
    assert_eq!(others(), before);
    assert_eq!(ask(&["--kind", "skill"]), ask(&["--db", EXAMPLE_INDEX.to_str().unwrap()]));
    assert_eq!(ask(&[])["results"][0]["id"], "operations/k8s-crash-loops");
    assert_eq!(strings(&ask(&["--kind", "document"])["results"], "id"), ["wiki/pods.md", "wiki/badges.md"]);

    let answer = sandbox.json(&["query", "who cancels a lost door badge?"]);
    let best = &answer["results"][0];
    assert_eq!(
        [&answer["fits"], &best["kind"], &best["id"]],
        [&json!(true), &json!("document"), &json!("wiki/badges.md")]
    );
    assert_eq!(
        [&best["passages"][0]["heading"], &best["passages"][0]["start_line"]],
        [&json!("Lost badges"), &json!(8)]
    );
    assert!(sandbox.run(&["show", "Door badges", "--section", "lost badges"]).out.contains("reception"));
}

#[test]
fn a_skills_own_files_are_no_documents_and_each_kind_is_guarded() {
    let sandbox = Sandbox::with_tiny_model();
    for name in ["a", "b", "c"] {
        sandbox.write(&format!("lib/{name}/SKILL.md"), TEA);
    }
    (0..9).for_each(|number| _ = sandbox.write(&format!("lib/{number}.md"), "Text."));
    let index = || sandbox.run(&["--json", "index", "lib", "--docs", "lib"]);
    assert_eq!(index().json()["documents"], 9);
    sandbox.run(&["index", "lib"]).fails_with(&["9 documents to 0"]);
    sandbox.write("lib/a/SKILL.md", "").write("lib/b/SKILL.md", "");
    index().fails_with(&["3 skills to 1"]);
}
