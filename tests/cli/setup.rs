//! `setup`: what it writes, and that it takes back exactly that. `scripts/check_agents.py` asks the real clients.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::installed::{BREW, eventually};
use crate::sandbox::{Run, Sandbox};

const ALL: [&str; 7] = ["setup", "claude", "codex", "gemini", "copilot", "cursor", "opencode"];
const CLAUDE: &str = "home/.claude/settings.json";

/// The agents' files, without skilldb's own.
fn agents_files(sandbox: &Sandbox) -> BTreeMap<String, String> {
    let names = sandbox.files_below("home").into_iter().filter(|name| !name.starts_with(".local"));
    names
        .map(|name| (name.clone(), String::from_utf8(sandbox.read(&format!("home/{name}"))).unwrap()))
        .collect()
}

fn read(sandbox: &Sandbox, file: &str) -> Value {
    serde_json::from_slice(&sandbox.read(file)).unwrap()
}

#[test]
fn it_asks_then_sets_every_agent_up_and_undo_restores_each_byte() {
    let sandbox = Sandbox::with_claude();
    sandbox
        .install("home/.claude/skills/tea", "Brew green tea.")
        .write(CLAUDE, "{\r\n\t\"hooks\": {\"UserPromptSubmit\": [{\"hooks\": [{\"command\": \"date\"}]}]},\r\n\t\"n\": 1.50\r\n}")
        .write("home/.claude.json", "\u{feff}{\"token\":\"hush\",\"mcpServers\":{}}")
        .write("home/.codex/config.toml", "# mine\r\nmodel = 'x'\r\n\r\n[skills]\r\ninclude_instructions = true # yes\r\n# end")
        .write("home/.cursor/mcp.json", "")
        .write("home/.config/opencode/opencode.jsonc", "{\n    // mine\n    \"mcp\": {\n        \"a\": {}, // why\n    },\n}\n")
        .write("home/dotfiles/gemini.json", "{\n  \"ui\": {} // last\n}\n");
    fs::create_dir(sandbox.path("home/.gemini")).unwrap();
    std::os::unix::fs::symlink("../dotfiles/gemini.json", sandbox.path("home/.gemini/settings.json"))
        .unwrap();
    let before = agents_files(&sandbox);
    let setup = |flags: &[&str], answer: &str| Run::of(&mut sandbox.command(&[&ALL, flags].concat()), answer);

    let shown = setup(&["--dry-run", "--hide-listing"], "").out;
    assert!(
        shown.contains("+ hooks.BeforeAgent[]") && shown.contains("/hooks") && !shown.contains("hush"),
        "{shown}"
    );
    setup(&[], "").fails_with(&["--yes"]);
    assert!(setup(&[], "n\n").out.contains("Nothing was written"));
    assert!(agents_files(&sandbox) == before && !sandbox.path("data").exists());

    assert_eq!(setup(&["--hide-listing"], "y\n").code, 0);
    let after = agents_files(&sandbox);
    assert!(after[".codex/config.toml"].contains("include_instructions = false # yes\r\n"));
    assert!(
        after["dotfiles/gemini.json"]
            .starts_with("{\n  \"ui\": {}, // last\n  \"hooks\": {\n    \"BeforeAgent\"")
    );
    assert!(
        after["dotfiles/gemini.json"].contains("\"timeout\": 5000")
            && !after[".codex/config.toml"].contains("trusted")
    );
    let settings = read(&sandbox, CLAUDE);
    assert_eq!(settings["skillOverrides"]["tea"], "name-only");
    let command = settings["hooks"]["UserPromptSubmit"][1]["hooks"][0]["command"].as_str().unwrap();
    let mut shell = std::process::Command::new("/bin/sh");
    shell
        .args(["-c", command])
        .env_clear()
        .env("HOME", sandbox.path("home"))
        .current_dir(sandbox.path("home"));
    assert!(Run::of(&mut shell, &json!({"prompt": BREW}).to_string()).out.contains("Skill tool: tea"));
    for agent in ["claude", "codex", "gemini", "copilot"] {
        assert_eq!(sandbox.json(&["hook", "--check", "--agent", agent])["checks"][1]["ok"], true, "{agent}");
    }
    eventually(|| sandbox.json(&["info"])["embed"] == "skill");

    assert!(setup(&[], "").out.contains("Nothing to change"));
    assert_eq!(agents_files(&sandbox), after);
    assert_eq!(sandbox.run(&["setup", "--undo", "--yes"]).code, 0);
    assert_eq!(agents_files(&sandbox), before);
    assert!(!sandbox.path("home/.copilot").exists());
}

#[test]
fn the_listing_stays_hidden_and_the_users_own_settings_outlast_an_undo() {
    let sandbox = Sandbox::with_claude();
    let own_server = r#"{"mcpServers": {"skilldb": {"command": "mine"}}}"#;
    sandbox.write(CLAUDE, r#"{"skillOverrides": {"bread": "on"}}"#).write("home/.claude.json", own_server);
    let done = sandbox.json(&["setup", "claude", "--yes", "--hide-listing"]);
    assert_eq!(done["agents"][0]["listing"]["characters_when_hidden"], "- bikes\n- bread\n- roses\n".len());
    sandbox.install("home/.claude/skills/tea", "Brew green tea.");
    fs::remove_dir_all(sandbox.path("home/.claude/skills/bikes")).unwrap();
    eventually(|| {
        sandbox.offer("claude", "");
        read(&sandbox, CLAUDE)["skillOverrides"]
            == json!({"bread": "on", "roses": "name-only", "tea": "name-only"})
    });

    let mut settings = read(&sandbox, CLAUDE);
    settings["skillOverrides"]["roses"] = "off".into();
    let handlers = &mut settings["hooks"]["UserPromptSubmit"][0]["hooks"];
    handlers[0]["timeout"] = 9.into();
    handlers.as_array_mut().unwrap().push(json!({"command": "date"}));
    sandbox.write(CLAUDE, format!("{settings:#}")).json(&["setup", "--undo", "--hide-listing", "--yes"]);
    sandbox.json(&["refresh"]);
    assert_eq!(read(&sandbox, CLAUDE)["hooks"], settings["hooks"]);
    sandbox.json(&["setup", "--undo", "--yes"]);
    let left = json!({
        "skillOverrides": {"bread": "on", "roses": "off"},
        "hooks": {"UserPromptSubmit": [{"hooks": [{"command": "date"}]}]},
    });
    assert_eq!(read(&sandbox, CLAUDE), left);
    assert_eq!(sandbox.read("home/.claude.json"), own_server.as_bytes());
}

#[test]
fn a_file_that_its_client_could_not_read_is_left_with_the_lines_to_paste() {
    let sandbox = Sandbox::with_examples();
    let library = sandbox.read("skills.db");
    for (agent, file, text, cause, line) in [
        ("claude", CLAUDE, "{\"a\": 1} // mine", "not valid JSON", "\"UserPromptSubmit\": ["),
        (
            "gemini",
            "home/.gemini/settings.json",
            "{\"hooks\": []}",
            "`hooks` is not an object",
            "\"BeforeAgent\": [",
        ),
        ("cursor", "home/.cursor/mcp.json", "[]", "not hold a JSON object", "\"mcpServers\": {"),
        ("codex", "home/.codex/config.toml", "a = 1\n[b", "line 2", "[mcp_servers.skilldb]"),
    ] {
        let run = sandbox.write(file, text).run(&["setup", agent, "--yes", "--db", "skills.db"]);
        assert!(run.code == 1 && run.out.contains(cause) && run.out.contains(line), "{}{}", run.out, run.err);
        assert_eq!(sandbox.read(file), text.as_bytes());
    }
    assert!(sandbox.read("skills.db") == library, "a library that is named is used as it is");
}

#[test]
fn an_agent_with_no_skills_yet_is_offered_its_first() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE, r#"{"enabledPlugins": {"skilldb@skilldb": true}}"#);
    let done = sandbox.json(&["setup", "claude", "--yes"]);
    assert_eq!(done["agents"][0]["files"], json!([]), "the plugin has the hook and the server");
    assert_eq!(sandbox.offer("claude", ""), "");
    sandbox.install("home/.claude/skills/tea", "Brew green tea.");
    eventually(|| {
        sandbox.offer("claude", "");
        sandbox.ids() == ["claude/tea"]
    });
}

#[test]
fn it_tells_once_of_the_multilingual_model_and_changes_its_model_even_while_a_refresh_runs() {
    let setup = |sandbox: &Sandbox, locale: &str, flags: &[&str]| {
        let mut command = sandbox.command(&[&["setup", "claude", "--yes"], flags].concat());
        let run = Run::of(command.env("LANGUAGE", locale), "");
        assert_eq!(run.code, 0, "{}", run.err);
        run.err
    };
    assert!(!setup(&Sandbox::with_claude(), "en_GB", &[]).contains("hint"));
    assert!(setup(&Sandbox::with_claude(), "ja_JP", &[]).contains("your locale is not English"));

    let sandbox = Sandbox::with_claude();
    sandbox.install("home/.claude/skills/zh", "预订会议室并通知同事。");
    assert!(setup(&sandbox, "en_GB", &[]).contains("1 of the 4 skills is not in English"));
    assert!(!setup(&sandbox, "ja_JP", &[]).contains("hint"));

    sandbox.json(&["refresh"]);
    let state = "home/.local/state/skilldb/installed";
    let lock = sandbox.files_below(state).into_iter().find(|name| name.ends_with(".lock")).unwrap();
    let lock = fs::File::open(sandbox.path(state).join(lock)).unwrap();
    lock.lock().unwrap();
    let stock = "sentence-transformers/all-MiniLM-L6-v2";
    let mut command = sandbox.command(&["setup", "claude", "--yes", "--model", stock]);
    let mut moving = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(moving.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(notes.next().unwrap().starts_with("Waiting"));
    drop(lock);
    assert!(notes.all(|note| !note.contains("hint")) && moving.wait().unwrap().success());
    sandbox.json(&["refresh"]);
    let info = sandbox.json(&["info"]);
    assert_eq!([&info["model"]["name"], &info["embed"]], [stock, "skill"]);
    assert_eq!(setup(&sandbox, "ja_JP", &["--model", stock]), "", "nothing is indexed again");
}

#[test]
fn an_index_of_other_roots_is_replaced_only_by_consent_and_a_named_one_never() {
    let (sandbox, file) = (Sandbox::with_claude(), "data/skilldb/skills.db");
    sandbox.install("team/chess", "Play chess.").json(&["index", "team", "--db", file]);
    sandbox.json(&["setup", "claude", "--yes", "--db", file]);
    sandbox.run(&["setup", "claude"]).fails_with(&["is built anew", "--yes"]);
    sandbox.run(&["setup", "claude", "--yes", "--db", file, "--multilingual"]).fails_with(&["used as it is"]);
    assert_eq!(sandbox.ids(), ["chess"]);
    sandbox.json(&["setup", "claude", "--yes"]);
    assert_eq!(sandbox.ids(), ["claude/bikes", "claude/bread", "claude/roses"]);
}

#[test]
fn the_plugin_has_this_version_and_runs_real_commands() {
    let file = |name: &str| -> Value {
        serde_json::from_slice(&fs::read(format!("{}/plugin/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap())
            .unwrap()
    };
    assert_eq!(file(".claude-plugin/plugin.json")["version"], env!("CARGO_PKG_VERSION"));
    let sandbox = Sandbox::with_examples();
    let command = file("hooks/hooks.json")["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].take();
    let words: Vec<&str> = command.as_str().unwrap().split(' ').skip(1).collect();
    let run = Run::of(&mut sandbox.command(&words), r#"{"prompt": "my pods keep crashing"}"#);
    assert!(run.out.contains("k8s-crash-loops"));
}
