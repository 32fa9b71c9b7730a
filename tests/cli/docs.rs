//! The manual says what the program does.

use std::fs;
use std::path::Path;

use crate::sandbox::{EXAMPLES, Run, Sandbox};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

fn page(name: &str) -> String {
    fs::read_to_string(Path::new(PROJECT).join(name)).unwrap()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

fn assert_fresh(name: &str, text: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(Path::new(PROJECT).join(name), text).unwrap();
    }
    assert!(page(name) == text, "{name} is stale; run the tests with UPDATE_DOCS=1");
}

/// Makes the example library the folder `skills` in `folder`.
fn copy_example_skills(sandbox: &Sandbox, folder: &str) {
    let entries = walkdir::WalkDir::new(format!("{EXAMPLES}/skills")).into_iter().flatten();
    for file in entries.filter(|entry| entry.path().is_file()) {
        let name = file.path().strip_prefix(EXAMPLES).unwrap().display();
        sandbox.write(&format!("{folder}/{name}"), fs::read(file.path()).unwrap());
    }
}

/// Each command's name, from the help.
fn commands(sandbox: &Sandbox) -> Vec<String> {
    let help = sandbox.run(&["-h"]).out;
    let groups = help.split("\n\n").filter_map(|group| Some(group.split_once(" commands:\n")?.1));
    groups.flat_map(str::lines).map(|line| line.split_whitespace().next().unwrap().to_owned()).collect()
}

#[test]
fn the_generated_references_are_fresh() {
    let sandbox = Sandbox::new();
    assert_fresh("docs/rules.md", &sandbox.run(&["audit", "--explain"]).out);
    let help = |args: &[&str]| crate::sandbox::Run::of(sandbox.command(args).env("COLUMNS", "100"), "").out;
    let mut text = format!(
        "# Commands\n\nEach command prints its own part of this page with `-h`.\n\n```text\n{}```\n",
        help(&["-h"])
    );
    for name in commands(&sandbox) {
        let help = help(&[&name, "-h"]);
        let own: Vec<&str> =
            help.split_inclusive("\n\n").filter(|part| !part.starts_with("Common options")).collect();
        text += &format!("\n## {name}\n\n```text\n{}```\n", own.concat());
    }
    assert_fresh("docs/commands.md", &text);
}

#[test]
fn completions_and_man_pages_cover_every_command() {
    let sandbox = Sandbox::new();
    let (script, names) = (sandbox.run(&["completions", "zsh"]).out, commands(&sandbox));
    assert!(
        sandbox.run(&["man"]).out.contains(".TH skilldb 1") && sandbox.run(&["man", "-o", "man1"]).code == 0
    );
    assert!(names.len() > 15 && script.contains("--allow-shrink"));
    for name in names {
        assert!(
            script.contains(&format!("'{name}:")) && sandbox.path(&format!("man1/skilldb-{name}.1")).exists(),
            "{name}"
        );
    }
}

#[test]
fn the_readmes_commands_run_and_print_what_it_shows() {
    let (sandbox, readme) = (Sandbox::new(), page("README.md"));
    copy_example_skills(&sandbox, "examples");
    copy_example_skills(&sandbox, "home/.claude");
    let run = |line: &str| {
        let words = shlex::split(line).unwrap();
        let run = Run::of(sandbox.command(&[]).args(&words[1..]), "y\n");
        assert_eq!(run.code, 0, "{line}: {}{}", run.out, run.err);
        run.out
    };
    let untimed = |text: &str| regex::Regex::new(r"[\d.]+ s:").unwrap().replace(text, "").into_owned();
    let shown: Vec<&str> = blocks(&readme, "console")[0].split("$ ").skip(1).collect();
    for (line, output) in shown.iter().map(|shown| shown.split_once('\n').unwrap()) {
        assert_eq!(untimed(&run(line)), untimed(output));
    }
    let lines =
        blocks(&readme, "sh").into_iter().flat_map(str::lines).filter(|line| line.starts_with("skilldb "));
    assert!(shown.len() >= 2 && lines.map(run).collect::<Vec<_>>().len() >= 4);
}

#[test]
fn the_routing_pages_first_commands_mend_their_request() {
    let (sandbox, routing) = (Sandbox::with_examples(), page("docs/routing.md"));
    copy_example_skills(&sandbox, "examples");
    sandbox.write("examples/paraphrases.jsonl", page("examples/paraphrases.jsonl"));
    for line in blocks(&routing, "sh")[0].lines() {
        let run = Run::of(sandbox.command(&[]).args(&shlex::split(line).unwrap()[1..]), "");
        assert!(run.code < 2 && !run.err.contains("warning"), "{line}: {}", run.err);
    }
    assert_eq!(sandbox.json(&["why", "git-bisect", "it worked last week"])["reached"], true);
    sandbox.write("one.jsonl", blocks(&routing, "json")[0]);
    assert_eq!(sandbox.json(&["eval", "one.jsonl"])["queries"], 1);
}

#[test]
fn the_schema_pages_plain_queries_find_rows_and_the_settings_are_accepted() {
    let (sandbox, schema, settings) =
        (Sandbox::with_examples(), page("docs/schema.md"), page("docs/configuration.md"));
    let queries = blocks(&schema, "sql");
    assert!(queries.len() >= 2 && queries.iter().all(|query| !sandbox.sql(query).is_empty()));
    let policy =
        skilldb::Policy::read(sandbox.write("all.toml", blocks(&settings, "toml").concat()).path("all.toml"));
    assert_eq!(policy.unwrap().jaccard_limit, 0.25);
}

/// The anchor that GitHub gives each heading of a page.
fn anchors(page: &str) -> Vec<String> {
    let headings =
        page.lines().filter_map(|line| line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' '));
    let is_dropped = |letter: char| !letter.is_alphanumeric() && !" -_".contains(letter);
    headings.map(|heading| heading.to_lowercase().replace(is_dropped, "").replace(' ', "-")).collect()
}

#[test]
fn every_link_leads_to_a_file_and_heading() {
    let folders =
        ["", "docs", "models", "training", "tests/frozen"].map(|name| Path::new(PROJECT).join(name));
    let files =
        folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    let link = regex::Regex::new(r"\]\(([\w./-]*)(?:#([^)]+))?\)").unwrap();
    for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let page = fs::read_to_string(&path).unwrap();
        let prose: String = page.split("```").step_by(2).collect();
        for found in link.captures_iter(&prose) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has_heading = |anchor: regex::Match| {
                anchors(&fs::read_to_string(&target).unwrap()).contains(&anchor.as_str().to_owned())
            };
            assert!(
                target.exists() && found.get(2).is_none_or(has_heading),
                "{}: {}",
                path.display(),
                &found[0]
            );
        }
    }
}
