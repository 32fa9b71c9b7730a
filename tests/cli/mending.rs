//! From a prompt that the hook misses to a mended skill, by doing what the messages say.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::installed::{BREW, eventually};
use crate::sandbox::{Run, Sandbox, strings};

const MISSED: &str = "it's gone flat again and I'm late for work";
const SETTINGS: &str = "home/.claude/settings.json";

fn set_up() -> Sandbox {
    let sandbox = Sandbox::with_claude();
    sandbox.install("home/.claude/skills/tea", "Brew green tea.").json(&["setup", "claude", "--yes"]);
    sandbox.json(&["refresh"]);
    sandbox
}

impl Sandbox {
    /// One of the checks of `hook --check`, or null.
    fn checked(&self, name: &str, args: &[&str]) -> Value {
        let checks = self.json(&[&["hook", "--check"], args].concat())["checks"].take();
        checks.as_array().unwrap().iter().find(|check| check["name"] == name).cloned().unwrap_or_default()
    }

    fn trial(&self, args: &[&str]) -> String {
        self.checked("trial", args)["message"].as_str().unwrap().to_owned()
    }

    fn text(&self, file: &str) -> String {
        String::from_utf8(self.read(file)).unwrap()
    }
}

/// The line of a message that is a command starting with this word.
fn command_in<'a>(message: &'a str, word: &str) -> &'a str {
    message.lines().map(str::trim).find(|line| line.starts_with(word)).unwrap_or_else(|| panic!("{message}"))
}

#[test]
fn the_command_that_the_check_prints_mends_the_skill() {
    let sandbox = set_up();
    // Neither may lead `why` away from the index that the hook reads.
    sandbox.skill("chess", "Play chess.", "", "").write("skilldb.toml", "roots = ['lib']").index();
    let is_offered = || {
        let flags = ["--agent", "claude", "--db", "data/skilldb/skills.db"];
        sandbox
            .hook(&flags, &json!({"prompt": MISSED}))
            .is_some_and(|told| told.to_string().contains("bikes"))
    };
    assert!(!is_offered());
    let trial = sandbox.checked("trial", &[MISSED]);
    assert_eq!([&trial["verdict"], &trial["ok"]], [&json!("silent"), &json!(false)]);

    let line = command_in(trial["message"].as_str().unwrap(), "skilldb why").replace("SKILL", "bikes");
    let words = shlex::split(&line).unwrap();
    let why = |more: &[&str]| Run::of(sandbox.command(&[]).args(&words[1..]).args(more), "");
    let shown = why(&[]);
    assert!(
        shown.code == 1 && shown.out.ends_with("Add --write to make the first change.\n"),
        "{}",
        shown.out
    );
    assert_eq!(why(&["--write"]).code, 0);
    assert!(is_offered() && sandbox.text("home/.claude/skills/bikes/SKILL.md").contains(MISSED));
    assert!(why(&[]).out.contains("comes first, and the hook offers it"));
}

#[test]
fn why_judges_an_installed_skill_as_its_hook_does_whatever_root_is_named() {
    let sandbox = set_up();
    sandbox.json(&["setup", "claude", "--yes", "--eagerness", "0"]);
    let diagnosis = sandbox.report(&["why", "tea", BREW]);
    assert_eq!(
        [&diagnosis["rank"], &diagnosis["reached"], &diagnosis["offer_threshold"]],
        [&json!(1), &json!(false), &json!(1.0)]
    );
    assert_eq!(sandbox.json(&["why", "tea", BREW, "--view", "whole"])["reached"], true);
    sandbox.json(&["setup", "claude", "--yes", "--eagerness", "default"]);

    for root in ["home/.claude/skills", "claude=home/.claude/skills", "home/.claude/skills/tea"] {
        let run = sandbox.run(&["why", "claude/tea", BREW, "--root", root]);
        assert!(run.code == 0 && run.err.is_empty(), "{root}: {}{}", run.out, run.err);
    }
    sandbox.skill("tea", "Brew tea.", "", "");
    sandbox.run(&["why", "tea", BREW, "--root", "lib", "--write"]).fails_with(&["`skilldb index lib`"]);
    sandbox.run(&["why", "tea", "yes please"]).fails_with(&["bare reply"]);
}

#[test]
fn undo_leaves_a_line_that_also_runs_something_else() {
    for added in [r"\nmy-logger", "$(my-logger)", "--under `my-folder`"] {
        let sandbox = Sandbox::with_claude();
        sandbox.write(SETTINGS, "{}\n").json(&["setup", "claude", "--yes"]);
        sandbox
            .write(SETTINGS, sandbox.text(SETTINGS).replacen("claude\",", &format!("claude {added}\","), 1));
        sandbox.run(&["setup", "--undo", "--yes"]);
        assert!(sandbox.text(SETTINGS).contains(added), "{added}");
    }
}

#[test]
fn the_check_uses_the_eagerness_in_the_settings_and_undo_takes_an_edited_hook() {
    let sandbox = Sandbox::with_claude();
    sandbox.write(SETTINGS, "{}\n");
    let setup = |flags: &[&str]| sandbox.run(&[&["setup", "--yes", "claude"], flags].concat());
    let speaks = |flags: &[&str]| sandbox.checked("trial", &[&[MISSED], flags].concat())["ok"] == true;
    let edit = |added: &str| {
        sandbox
            .write(SETTINGS, sandbox.text(SETTINGS).replacen("claude\",", &format!("claude {added}\","), 1));
    };
    setup(&["--eagerness", "1", "--log"]);
    assert!(speaks(&[]) && !speaks(&["--eagerness", "0"]));
    assert!(setup(&[]).out.contains("Nothing to change") && speaks(&[]));
    setup(&["--eagerness", "default"]);
    assert!(!speaks(&[]));

    edit("--eagerness=1");
    assert!(setup(&[]).out.contains("skilldb's hook in hooks.UserPromptSubmit[] stays") && speaks(&[]));
    setup(&["--eagerness", "0"]);
    assert!(!speaks(&[]) && !sandbox.text(SETTINGS).contains("=1"));

    setup(&["--eagerness", "default"]);
    edit("-k 1 --eagerness 0.6");
    let told = setup(&["--undo"]).err;
    assert_eq!(sandbox.text(SETTINGS), "{}\n");
    assert!(
        told.contains("stats --disable") && told.contains("skilldb/skills.db") && !told.contains("warning"),
        "{told}"
    );

    setup(&[]);
    edit("--eagerness 1 | tee offers.log");
    assert!(speaks(&[]));
    for _ in 0..2 {
        assert!(sandbox.run(&["setup", "--undo", "--yes"]).err.contains("hook is still in"));
    }
    assert!(sandbox.text(SETTINGS).contains("tee offers.log"));
}

#[test]
fn commands_run_by_hand_notice_changed_skills() {
    let sandbox = set_up();
    sandbox.write(SETTINGS, sandbox.text(SETTINGS) + "\n");
    assert_eq!(sandbox.run(&["search", BREW]).err, "", "a setting is no skill");

    fs::remove_dir_all(sandbox.path("home/.claude/skills/tea")).unwrap();
    let run = sandbox.run(&["query", BREW, "--json"]);
    assert!(
        run.err.contains("`skilldb refresh`") && !run.out.contains("claude/tea"),
        "{}{}",
        run.out,
        run.err
    );
    eventually(|| sandbox.run(&["list"]).err.is_empty());

    for (folder, name) in [("home/.claude", "mate"), ("home/.agents", "chai"), (".claude", "sencha")] {
        sandbox.json(&["refresh"]);
        sandbox.install(&format!("{folder}/skills/{name}"), &format!("Steep {name}."));
        sandbox.run(&["show", name]).fails_with(&["your skills have changed"]);
        eventually(|| sandbox.run(&["show", name]).code == 0);
    }
    sandbox.install("home/.claude/skills/tea", "Brew green tea.");
    assert!(sandbox.trial(&[BREW]).contains("- claude/tea"));
}

#[test]
fn a_skill_that_is_broken_shadowed_or_switched_off_is_named_until_that_ends() {
    let sandbox = set_up();
    assert_eq!(sandbox.checked("skills", &[]), Value::Null);
    symlink("nowhere", sandbox.path("home/.claude/skills/dead")).unwrap();
    assert!(sandbox.run(&["refresh"]).err.contains("skills/dead"));
    assert_eq!(sandbox.checked("skills", &[])["verdict"], "note");

    sandbox
        .write("home/.claude/skills/tea/SKILL.md", "---\nname: tea\ndescription: Brew green tea.\n# Tea\n");
    sandbox.install(".claude/skills/roses", "Paint roses red.");
    for command in [&["refresh"][..], &["refresh"], &["setup", "claude", "--yes"]] {
        let told = sandbox.run(command).err;
        for part in ["skipped: ", "tea/SKILL.md", "shadowed: ", "claude/roses", "skills/dead"] {
            assert!(told.contains(part), "{command:?} lacks {part}: {told}");
        }
    }
    assert_eq!(sandbox.checked("skills", &[BREW])["verdict"], "problem");
    assert!(sandbox.trial(&["paint the roses red"]).contains("loads claude/roses in its place"));
    for command in [&["show", "tea"][..], &["why", "tea", BREW]] {
        sandbox.run(command).fails_with(&["claude/tea is left out of the index: SKILL.md"]);
    }
    // The file is written in place, so its folder does not change.
    sandbox.install("home/.claude/skills/tea", "Brew green tea.");
    eventually(|| sandbox.offer("claude", "").contains("claude/tea"));

    sandbox.write(SETTINGS, r#"{"skillOverrides": {"tea": "off"}}"#);
    let skills = sandbox.checked("skills", &[]);
    assert!(skills["ok"] == true && skills["message"].to_string().contains("or excluded: tea"), "{skills}");
    sandbox.run(&["why", "tea", BREW]).fails_with(&["switched off"]);
}

#[test]
fn each_agent_is_told_of_its_own_skills_and_how_to_get_anothers() {
    let sandbox = set_up();
    sandbox.install("home/.codex/skills/chess", "Play chess.");
    sandbox.install("app/.claude/skills/taxes", "File a tax return.").write("app/.git/HEAD", "");
    let mut command = sandbox.command(&["setup", "codex", "--yes", "--hide-listing", "--json"]);
    let listing = Run::of(command.current_dir(sandbox.path("app")), "").json()["agents"][0]["listing"].take();
    let agents = sandbox.json(&["budget"])["agents"].take();
    assert_eq!(strings(&agents, "agent"), ["claude", "codex"]);
    assert_eq!([&agents[0]["named"], &agents[1]["named"], &agents[1]], [&json!(4), &json!(1), &listing]);
    assert_eq!(sandbox.run(&["budget"]).out.matches("hidden now").count(), 1);
    assert!(sandbox.trial(&["file a tax return"]).contains("counts only in the project"));

    let (trial, why) =
        (sandbox.trial(&[BREW, "--agent", "codex"]), sandbox.run(&["why", "tea", BREW, "--agent", "codex"]));
    assert!(trial.contains("claude/tea fits, but Codex does not read"), "{trial}");
    assert_eq!((why.code, command_in(&why.out, "mkdir")), (1, command_in(&trial, "mkdir")));
    assert_eq!(
        Run::of(std::process::Command::new("/bin/sh").args(["-c", command_in(&trial, "mkdir")]), "").code,
        0
    );
    assert_eq!(sandbox.checked("trial", &[BREW, "--agent", "codex"])["ok"], true);
}
