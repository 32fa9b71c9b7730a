//! `hook`, and `index --installed`, which sets it up.

use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, TEA, strings};

const PODS: &str = "my pods keep crashing";

/// What the model is told, if anything.
fn context(command: &mut Command, prompt: &str) -> Option<String> {
    let run = Run::of(
        command,
        &json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt, "new": 1}).to_string(),
    );
    assert!(run.code == 0 && run.err.is_empty() && run.out.chars().count() < 10_000, "{}", run.err);
    let told = |out: Value| out["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned();
    (!run.out.is_empty()).then(|| told(run.json()))
}

#[test]
fn it_speaks_only_when_a_person_asks_for_something_that_fits() {
    let sandbox = Sandbox::with_examples();
    let ask = |prompt: &str| context(&mut sandbox.offline(&["hook"]), prompt);
    for prompt in [
        PODS.to_owned(),
        format!("<ide_opened_file>a.rs</ide_opened_file> {PODS}"),
        format!("/var/log/pods says that {PODS}"),
        format!(
            "{PODS}:\n{}",
            "2026-01-01T10:00:00Z INFO worker started id=7919 queue=default\n".repeat(40_000)
        ),
        format!("{}k8s: pods OOMKilled on node-3", "at a.b(C.java:12)\n".repeat(20)),
        format!("```\n{}```\n{PODS}", "let total be the sum of all rows\n".repeat(50)),
    ] {
        assert!(ask(&prompt).unwrap().contains("operations/k8s-crash-loops"));
    }
    for silent in [
        "bake a lemon cake".to_owned(),
        "yes".into(),
        " ".into(),
        format!(" /review {PODS}"),
        format!("$deploy {PODS}"),
        format!("<task-notification>{PODS}</task-notification>\nRead the output file. {PODS}"),
        format!("<teammate-message from=\"a\">{PODS}"),
        format!("<system-reminder>{PODS}</system-reminder>"),
        format!("Stop hook feedback: {PODS}"),
    ] {
        assert_eq!(ask(&silent), None, "{silent}");
    }
}

#[test]
fn no_failure_blocks_the_prompt() {
    let sandbox = Sandbox::with_examples();
    let event = json!({"prompt": PODS}).to_string();
    sandbox.write("cut.db", &sandbox.read("skills.db")[..50_000]);
    for (args, input) in [
        (&["hook", "--dbb", "x"][..], event.as_str()),
        (&["--dbb", "x", "hook"], &event),
        (&["--db", "hook"], &event),
        (&["--db", "list", "hook", "-k", "0"], &event),
        (&["hook", "--db", "absent.db"], &event),
        (&["hook", "--db", "cut.db"], &event),
        (&["hook", "--domain", "none"], &event),
        (&["hook"], "{\"prompt\": 7}"),
        (&["hook"], ""),
    ] {
        let run = Run::of(&mut sandbox.command(args), input);
        assert!(
            run.code == 0 && run.out.is_empty() && run.err.contains("error"),
            "{args:?}: {}{}",
            run.out,
            run.err
        );
    }
    assert_eq!(sandbox.run(&["show", "hook", "--bad"]).code, 2);
    assert_eq!(sandbox.run(&["--db", "hook", "list"]).code, 2);
}

#[cfg(unix)]
#[test]
fn each_command_loads_its_skill_from_anywhere_and_the_answer_stays_short() {
    let (sandbox, odd) = (Sandbox::new(), "-it's $(touch hit) tea");
    sandbox.write(&format!("lib/{odd}/SKILL.md"), TEA).skill(
        "urn",
        "Brew tea.",
        "Disable_Model_Invocation: on",
        "# Tea\nBrew tea.",
    );
    sandbox.json(&["index", "lib", "--db", "my file.db"]);
    let told = context(&mut sandbox.command(&["hook", "--db", "my file.db"]), "brew tea").unwrap();
    assert!(!told.contains("urn"), "{told}");
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", told.lines().last().unwrap()]).env_clear().current_dir(sandbox.path("lib"));
    assert!(Run::of(&mut shell, "").out == TEA && !sandbox.path("lib/hit").exists());

    for number in 0..60 {
        sandbox.skill(
            &format!("more/{number}/chai"),
            &format!("Brew chai {}", "\"🍵\" ".repeat(200)),
            "",
            &format!("Brew chai in pot {number}."),
        );
    }
    sandbox.json(&["index", "lib", "--embed", "cards"]);
    let told = context(
        &mut sandbox.command(&["hook", "-k", "60", "--under", "more", "--eagerness", "1"]),
        "brew chai",
    )
    .unwrap();
    assert!(told.encode_utf16().count() < 10_000 && told.matches("show").count() > 3);
}

#[cfg(unix)]
#[test]
fn installed_skills_go_to_a_per_user_file_that_any_folder_reads() {
    let sandbox = Sandbox::new();
    sandbox.run(&["index", "--installed"]).fails_with(&["no agent keeps skills"]);
    let plugin = sandbox.path("home/.claude/plugins/cache/shop/pots/2");
    sandbox.write(
        "home/.claude/plugins/installed_plugins.json",
        json!({"plugins": {"pots": [{"installPath": plugin}]}}).to_string(),
    );
    for (folder, text) in [
        ("home/.agents/skills/tea", TEA),
        ("home/.codex/skills/.system/tea", TEA),
        ("home/.config/opencode/skills/mate", "---\ndescription: Brew mate.\n---\n"),
        ("home/.claude/plugins/cache/shop/pots/1/skills/old", TEA),
        ("home/.claude/plugins/cache/shop/pots/2/skills/clay", "---\ndescription: Fire clay.\n---\n"),
        ("work/src/web/.claude/skills/pour", "---\ndescription: Pour.\n---\n"),
        ("work/.cursor/skills/mate", "---\ndescription: Checkmate in chess.\n---\n"),
    ] {
        sandbox.write(&format!("{folder}/SKILL.md"), text);
    }
    sandbox
        .write("home/.claude/skills/.keep", "")
        .write("home/.gemini/skills/.keep", "")
        .write("work/.git/HEAD", "")
        .write("work/src/a", "");
    std::os::unix::fs::symlink("../../.agents/skills/tea", sandbox.path("home/.claude/skills/tea")).unwrap();

    let run = Run::of(
        sandbox.command(&["index", "--installed", "--json"]).current_dir(sandbox.path("work/src")),
        "",
    );
    assert_eq!(
        run.json()["shadowed"],
        json!([{"name": "mate", "skills": ["opencode/mate", "work/cursor/mate"]}])
    );
    assert!(run.err.contains("shadowed: mate") && sandbox.path("data/skilldb/skills.db").exists());
    let expected = [
        "agents/tea",
        "codex/.system/tea",
        "opencode/mate",
        "plugins/pots/clay",
        "src/web/claude/pour",
        "work/cursor/mate",
    ];
    assert_eq!(strings(&sandbox.json(&["list"]), "id"), expected);
    sandbox.run(&["audit", "home"]).fails_with(&["Reading the per-user index", "pass --root home"]);
    assert!(context(&mut sandbox.command(&["hook"]), "brew tea").unwrap().contains("agents/tea"));
}

#[test]
fn check_gives_settings_that_work_and_names_each_cause_of_silence() {
    let sandbox = Sandbox::with_examples();
    let problems = |args: &[&str]| {
        let checks = sandbox.json(&[&["hook", "--check"], args].concat())["checks"].take();
        let failed: Value =
            checks.as_array().unwrap().iter().filter(|check| check["ok"] == false).cloned().collect();
        strings(&failed, "message").join("\n")
    };
    assert!(problems(&[]).contains("no settings file"));
    let settings = sandbox.json(&["hook", "--check"])["settings"].to_string();
    sandbox.write("home/.claude/settings.json", &settings);
    assert_eq!(problems(&[]), "");
    assert!(problems(&["/help"]).contains("command") && problems(&["bake a cake"]).contains("no skill fits"));
    assert!(problems(&["--db", "absent.db"]).contains("index --installed"));
    for (changed, cause) in [
        (settings.replace("--db", "--dbb"), "unexpected argument '--dbb'"),
        (settings.replace("skills.db", "gone.db"), "no index here"),
        (settings.replace("skilldb hook", "skilldb2 hook"), "no such program"),
        (settings.replacen('{', "{\"disableAllHooks\": true,", 1), "disableAllHooks"),
        (settings.replacen('{', "{,", 1), "not valid JSON"),
    ] {
        sandbox.write("home/.claude/settings.json", changed);
        assert!(problems(&[]).contains(cause), "{cause}");
    }
}
