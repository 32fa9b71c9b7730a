//! Which installed skills each agent is offered, and how that stays true as they change.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, strings};
use crate::serve::Client;

pub const BREW: &str = "brew green tea";

impl Sandbox {
    /// Writes a skill whose name is its folder's.
    pub fn install(&self, folder: &str, description: &str) -> &Self {
        let name = folder.rsplit('/').next().unwrap();
        let text = format!(
            "---\nname: {name}\ndescription: {description}\n---\n{description} ${{CLAUDE_SKILL_DIR}}\n"
        );
        self.write(&format!("{folder}/SKILL.md"), text)
    }

    /// With a few skills for Claude Code, none of them about tea.
    pub fn with_claude() -> Self {
        let sandbox = Self::new();
        for (name, description) in [
            ("bread", "Bake sourdough bread and feed a starter."),
            ("bikes", "Repair a bicycle chain, brakes and flat tyres."),
            ("roses", "Prune and water roses in a garden."),
        ] {
            sandbox.install(&format!("home/.claude/skills/{name}"), description);
        }
        sandbox
    }

    pub fn index_installed(&self, folder: &str) -> Value {
        let args = ["index", "--installed", "--embed", "cards", "--allow-shrink", "--json"];
        Run::of(self.command(&args).current_dir(self.path(folder)), "").json()
    }

    pub fn ids(&self) -> Vec<String> {
        strings(&self.json(&["list"]), "id")
    }

    /// The hook's answer, if it gives one.
    pub fn hook(&self, flags: &[&str], event: &Value) -> Option<Value> {
        let run = Run::of(&mut self.command(&[&["hook"], flags].concat()), &event.to_string());
        assert!(run.code == 0 && run.err.is_empty(), "{}", run.err);
        (!run.out.is_empty()).then(|| run.json())
    }

    /// What an agent that works in `folder` is told when it is asked for tea.
    pub fn offer(&self, agent: &str, folder: &str) -> String {
        let answer = self.hook(&["--agent", agent], &json!({"prompt": BREW, "cwd": self.path(folder)}));
        answer.map_or(String::new(), |answer| {
            answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap().into()
        })
    }
}

/// Waits for what a refresh in the background should bring about.
#[track_caller]
pub fn eventually(has_happened: impl Fn() -> bool) {
    let mut tries = (0..1200).inspect(|_| std::thread::sleep(Duration::from_millis(100)));
    assert!(tries.any(|_| has_happened()), "it never happened");
}

#[test]
fn each_clients_switch_takes_effect_on_the_next_prompt() {
    let sandbox = Sandbox::with_claude();
    sandbox.install("home/.agents/skills/tea", "Brew green tea.").write("work/.git/HEAD", "");
    symlink("../../.agents/skills/tea", sandbox.path("home/.claude/skills/tea")).unwrap();
    for folder in [".codex", ".gemini", ".copilot", ".config/opencode", ".cursor"] {
        fs::create_dir_all(sandbox.path("home").join(folder)).unwrap();
    }
    sandbox.index_installed("work");
    let folder = sandbox.path("home/.claude/skills/tea");
    assert!(
        sandbox
            .offer("claude", "work")
            .contains(&format!("- agents/tea (Skill tool: tea; folder {})", folder.display()))
    );
    let by_path = format!("[[skills.config]]\npath = {:?}\nenabled = false", folder.join("SKILL.md"));
    for (agent, file, setting) in [
        ("claude", "home/.claude/settings.json", r#"{"skillOverrides": {"tea": "off"}}"#),
        (
            "claude",
            "work/.claude/settings.local.json",
            r#"{"skillOverrides": {"tea": "user-invocable-only"}}"#,
        ),
        ("codex", "home/.codex/config.toml", "[[skills.config]]\nname = 'tea'\nenabled = false"),
        ("codex", "home/.codex/config.toml", &by_path),
        ("gemini", "home/.gemini/settings.json", "// mine\n{\"skills\": {\"disabled\": [\"tea\"]}}"),
        ("copilot", "home/.copilot/settings.json", "\u{feff}{\"disabledSkills\": [\"tea\"],}"),
        (
            "opencode",
            "home/.config/opencode/opencode.jsonc",
            r#"{"permission": {"skill": {"*": "allow", "t*": "deny"}}}"#,
        ),
    ] {
        assert!(sandbox.offer(agent, "work").contains("agents/tea"), "{agent}");
        sandbox.write(file, setting);
        assert_eq!(sandbox.offer(agent, "work"), "", "{setting}");
        assert!(sandbox.offer("cursor", "work").contains("agents/tea"), "{setting}");
        sandbox.write(file, "");
    }
}

#[test]
fn only_what_an_agent_would_load_is_indexed() {
    let sandbox = Sandbox::with_claude();
    let cache = "home/.claude/plugins/cache/shop";
    for folder in [
        "home/.claude/skills/.trash/old",
        "home/.claude/skills/off",
        "home/.codex/plugins/cache/shop/cups/1.9.0/skills/old",
        "home/.codex/plugins/cache/shop/cups/1.10.0/skills/cup",
        "home/.codex/plugins/cache/shop/unlisted/1.0.0/skills/mug",
        "home/dotfiles/stowed",
        "home/clones/group/linked",
        "home/.codex/skills/explicit",
        "private/group/secret",
    ] {
        sandbox.install(folder, folder);
    }
    for folder in [
        "picked/skills/pdf",
        "picked/skills/xls",
        "declared/skills/pdf",
        "declared/more/b",
        "off/skills/c",
        "lone",
    ] {
        sandbox.install(&format!("{cache}/{folder}"), folder);
    }
    sandbox.install("home/.claude/skills/pdf", "Not the plugins' skill.");
    let record =
        |name: &str| json!([{"scope": "user", "installPath": sandbox.path(&format!("{cache}/{name}"))}]);
    let mut plugins: Value = ["picked", "declared", "off", "lone"]
        .iter()
        .map(|name| (format!("{name}@shop"), record(name)))
        .collect();
    plugins["picked@shop"][0]["entryDeclarations"] =
        json!({"relativeSource": "./", "skills": ["./skills/pdf"]});
    let settings = json!({"enabledPlugins": {"off@shop": false}, "skillOverrides": {"off": "off"}});
    sandbox
        .write("home/.claude/plugins/installed_plugins.json", json!({"plugins": plugins}).to_string())
        .write(
            &format!("{cache}/declared/.claude-plugin/plugin.json"),
            r#"{"skills": ["./more/", "../off"]}"#,
        )
        .write("home/.claude/settings.json", settings.to_string())
        .write("home/.codex/config.toml", "[plugins.\"cups@shop\"]\nenabled = true\n")
        .write(
            "home/.codex/skills/explicit/agents/openai.yaml",
            "policy:\r\n  allow_implicit_invocation: false\r\n",
        )
        .write("home/dotfiles/stowed/notes.md", "Notes.");
    for (link, target) in [
        ("home/.codex/skills/stowed/SKILL.md", "home/dotfiles/stowed/SKILL.md"),
        ("home/.codex/skills/stowed/notes.md", "home/dotfiles/stowed/notes.md"),
        ("home/.codex/skills/explicit/diary.md", "home/dotfiles/stowed/notes.md"),
        ("home/.codex/skills/group", "home/clones/group"),
        ("home/clones/group/circle", "home/.codex/skills"),
        ("work/.claude/skills/group", "private/group"),
    ] {
        fs::create_dir_all(sandbox.path(link).parent().unwrap()).unwrap();
        symlink(sandbox.path(target), sandbox.path(link)).unwrap();
    }
    assert_eq!(sandbox.index_installed("work")["shadowed"], json!([]));
    let expected = "claude/bikes claude/bread claude/pdf claude/roses codex-plugins/cups@shop/cup codex/explicit \
        codex/group/linked codex/stowed plugins/declared@shop-2/b plugins/declared@shop/pdf plugins/lone@shop plugins/picked@shop/pdf";
    assert_eq!(sandbox.ids().join(" "), expected);
    assert_eq!(sandbox.json(&["show", "stowed"])["files"], json!(["SKILL.md", "notes.md"]));
    let explicit = sandbox.json(&["show", "explicit"]);
    assert_eq!([&explicit["model_invocable"], &explicit["files"]], [&json!(false), &json!(["SKILL.md"])]);
    assert_eq!(explicit["folder"], json!(sandbox.path("home/.codex/skills/explicit")));
    let home = sandbox.path("home").into_os_string().into_encoded_bytes();
    assert!(!sandbox.read("data/skilldb/skills.db").windows(home.len()).any(|bytes| bytes == home));

    sandbox.json(&["merge", "data/skilldb/skills.db"]);
    assert_eq!(sandbox.json(&["show", "explicit"])["model_invocable"], false);
}

#[test]
fn a_projects_skills_count_there_alone_and_are_found_by_its_first_prompt() {
    let sandbox = Sandbox::with_claude();
    sandbox
        .install("a/app/.claude/skills/sencha", "Brew green tea.")
        .write("a/app/.git/HEAD", "")
        .write("a/app/src/x", "");
    sandbox.install("b/app/.claude/skills/sencha", "Brew green tea in a pot.").write("b/app/.git/HEAD", "");
    sandbox.index_installed("a/app");
    assert!(sandbox.offer("claude", "a/app/src").contains("- app/claude/sencha "));
    assert!(!sandbox.offer("claude", "b/app").contains("- app/"));
    eventually(|| sandbox.offer("claude", "b/app").contains("- app-2/claude/sencha "));
    assert!(sandbox.offer("claude", "a/app").contains("a/app/.claude/skills/sencha)"));
    assert_eq!(sandbox.offer("claude", "a"), "");
    assert_eq!(sandbox.index_installed("b/app")["shadowed"], json!([]));
    assert!(sandbox.ids().starts_with(&["app-2/claude/sencha".into(), "app/claude/sencha".into()]));

    // The user's skill of that name is the one that Claude Code loads.
    sandbox.install("home/.claude/skills/sencha", "Steep sencha.");
    eventually(|| !sandbox.offer("claude", "a/app").contains("app/claude"));
}

#[test]
fn skills_that_come_change_and_go_are_followed_but_another_library_is_never_replaced() {
    let sandbox = Sandbox::with_claude();
    sandbox.install("team/chess", "Play chess.").json(&[
        "index",
        "--installed",
        "team=team",
        "--embed",
        "cards",
    ]);
    assert_eq!(sandbox.json(&["refresh"])["rebuilt"], false);
    sandbox.install("home/.claude/skills/tea", "Brew green tea.");
    eventually(|| sandbox.offer("claude", "").contains("claude/tea"));
    sandbox.install("home/.claude/skills/tea", "Brew green tea, gently.");
    eventually(|| sandbox.offer("claude", "").contains("gently"));
    fs::remove_dir_all(sandbox.path("home/.claude/skills/tea")).unwrap();
    assert_eq!(sandbox.offer("claude", ""), "");
    sandbox.json(&["refresh"]);
    assert_eq!(sandbox.ids(), ["claude/bikes", "claude/bread", "claude/roses", "team/chess"]);

    sandbox.json(&[
        "index",
        "team=team",
        "--db",
        "data/skilldb/skills.db",
        "--allow-shrink",
        "--embed",
        "cards",
    ]);
    sandbox.run(&["refresh"]).fails_with(&["not an index of installed skills"]);
}

#[test]
fn an_uninstalled_plugin_is_out_of_sight_at_once_though_its_files_stay() {
    let (sandbox, list) = (Sandbox::with_claude(), "home/.claude/plugins/installed_plugins.json");
    let folder = sandbox.path("home/.claude/plugins/cache/shop/drinks/1");
    let plugins = json!({"plugins": {"drinks@shop": [{"scope": "user", "installPath": folder}]}});
    sandbox.install("home/.claude/plugins/cache/shop/drinks/1/skills/tea", "Brew green tea.");
    sandbox.write(list, plugins.to_string()).index_installed("");
    sandbox.write("home/.claude/settings.json", "{}");
    assert!(sandbox.offer("claude", "").contains("(Skill tool: drinks:tea; "));
    sandbox.write(list, r#"{"plugins": {}}"#);
    assert_eq!(sandbox.offer("claude", ""), "");
}

#[test]
fn each_agent_gets_its_own_copy_of_a_skill_from_the_hook_and_the_server() {
    let sandbox = Sandbox::with_claude();
    for agent in ["claude", "codex"] {
        sandbox.install(&format!("home/.{agent}/skills/tea"), "Brew green tea.");
    }
    assert_eq!(sandbox.index_installed("")["shadowed"], json!([]));
    for agent in ["claude", "codex"] {
        let folder = sandbox.path(&format!("home/.{agent}/skills/tea")).display().to_string();
        let offer = sandbox.offer(agent, "");
        assert!(offer.lines().count() == 2 && offer.contains(&folder), "{offer}");

        let mut server = Client::running(sandbox.offline(&["serve", "--agent", agent]), Stdio::inherit());
        let best = server.json("search_skills", json!({"query": BREW}))["results"][0].take();
        assert_eq!([&best["id"], &best["copies"]], [&json!(format!("{agent}/tea")), &Value::Null]);
        let text = server.text("load_skill", json!({"id": "tea"}));
        assert!(
            text.contains(&format!("start: {folder}\n")) && text.ends_with(&format!("tea. {folder}\n")),
            "{text}"
        );
        let script = server.call("read_skill_file", json!({"id": "tea", "file": "scripts/run.py"}));
        assert!(script["result"]["content"][0]["text"].as_str().unwrap().contains(&folder), "{script}");
        assert_eq!(server.call("load_skill", json!({"id": "bread"}))["result"]["isError"], agent == "codex");
    }
}

#[test]
fn a_refresh_keeps_the_example_requests_until_their_file_is_gone() {
    let sandbox = Sandbox::with_claude();
    let example = json!({"query": "zxqv the frobnicator", "relevant": ["claude/roses"]});
    sandbox.write("asked.jsonl", example.to_string());
    sandbox.json(&["index", "--installed", "--embed", "cards", "--examples-from", "asked.jsonl"]);
    let fits_after_refresh = || {
        let refresh = Run::of(sandbox.command(&["refresh", "--json"]).current_dir(sandbox.path("home")), "");
        assert_eq!(refresh.json()["rebuilt"], true);
        sandbox.json(&["query", "zxqv the frobnicator"])["fits"] == true
    };
    sandbox.install("home/.claude/skills/tea", "Brew green tea.");
    assert!(fits_after_refresh());
    fs::remove_file(sandbox.path("asked.jsonl")).unwrap();
    assert!(!fits_after_refresh());
}

#[test]
fn a_conversation_hears_of_a_skill_once_and_each_client_in_its_own_shape() {
    let sandbox = Sandbox::with_claude();
    sandbox.install("home/.claude/skills/tea", "Brew green tea.").index_installed("");
    let speaks = |session: &str| sandbox.hook(&[], &json!({"prompt": BREW, "session_id": session})).is_some();
    assert!(speaks("../one") && !speaks("../one") && speaks("two"));
    for (event, forgets) in [
        (json!({"hook_event_name": "SessionStart", "source": "resume"}), false),
        (json!({"hook_event_name": "SessionStart", "source": "compact"}), true),
        (json!({"hook_event_name": "PreCompress", "trigger": "manual"}), true),
        (json!({"trigger": "auto"}), true),
    ] {
        let mut event = event;
        event["session_id"] = "two".into();
        assert_eq!(sandbox.hook(&[], &event), None);
        assert_eq!(speaks("two"), forgets, "{event}");
    }
    sandbox.hook(&[], &json!({"prompt": "/tea now", "session_id": "three"}));
    assert!(!speaks("three"));
    assert_eq!(sandbox.hook(&[], &json!({"prompt": BREW, "source": "schedule_wakeup"})), None);
    let stored: Vec<u8> = sandbox
        .files_below("home/.local")
        .iter()
        .flat_map(|file| sandbox.read(&format!("home/.local/{file}")))
        .collect();
    assert!(!String::from_utf8_lossy(&stored).contains(BREW));

    let told = |event: Value| sandbox.hook(&[], &event).unwrap();
    let context = told(json!({"prompt": BREW}))["hookSpecificOutput"]["additionalContext"].take();
    for name in ["UserPromptSubmit", "BeforeAgent"] {
        let expected = json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}});
        assert_eq!(told(json!({"prompt": BREW, "hook_event_name": name})), expected);
    }
    let cursor = told(json!({"prompt": BREW, "hook_event_name": "beforeSubmitPrompt"}));
    assert_eq!(cursor, json!({"continue": true, "additional_context": context}));
    let through_plugin = json!({"prompt": BREW, "hook_event_name": "UserPromptSubmit", "timestamp": "noon"});
    assert_eq!(told(through_plugin), json!({"additionalContext": context}));
    let copilot = told(json!({"prompt": BREW, "transformedPrompt": "<t>whole</t>", "sessionId": "four"}));
    assert_eq!(
        copilot,
        json!({"modifiedTransformedPrompt": format!("<t>whole</t>\n\n{}", context.as_str().unwrap())})
    );
}

#[test]
fn the_log_tells_what_was_used_and_what_is_missing_and_eval_reads_it() {
    let sandbox = Sandbox::with_claude();
    sandbox.install("home/.claude/skills/tea", "Brew green tea.").index_installed("");
    sandbox.run(&["stats"]).fails_with(&["--enable"]);
    sandbox.json(&["stats", "--enable"]);
    assert!(sandbox.run(&["stats"]).out.contains("empty so far"));
    let prompts =
        [("a", "renew my passport"), ("b", "Renewing the passport"), ("b", "book a flight"), ("a", BREW)];
    for (session, prompt) in prompts {
        sandbox.hook(&[], &json!({"prompt": prompt, "session_id": session}));
    }
    sandbox.hook(
        &[],
        &json!({"hook_event_name": "PostToolUse", "session_id": "a", "tool_input": {"skill": "tea"}}),
    );
    let stats = sandbox.json(&["stats", "-o", "asked.jsonl"]);
    assert_eq!(stats["skills"], json!([{"id": "claude/tea", "offered": 1, "loaded": 1}]));
    assert_eq!(stats["never_used"], json!(["claude/bikes", "claude/bread", "claude/roses"]));
    let shown = sandbox.run(&["stats", "-k", "1"]).out;
    assert!(shown.starts_with("The log goes back") && shown.contains("and 2 more; `-k 3`"), "{shown}");
    assert_eq!(strings(&stats["unfitted"], "request"), ["renew my passport"]);
    assert_eq!([&stats["unfitted"][0]["conversations"], &stats["requests"]], [2, 4]);
    assert_eq!(sandbox.json(&["eval", "asked.jsonl"])["hit_at_1"], 1.0);
    sandbox.json(&["stats", "--disable"]);
    assert!(!sandbox.path("home/.local/state/skilldb/usage.jsonl").exists());

    let turn = |session: u32| {
        format!("{}\n", json!({"query": BREW, "relevant": ["claude/tea"], "session": session}))
    };
    sandbox.write("talk.jsonl", [1, 2, 1].map(turn).concat());
    let rates = sandbox.json(&["eval", "talk.jsonl", "--hook"])["hook"].take();
    assert_eq!([&rates["offers"], &rates["with_memory"]["offers"]], [3, 2]);
    assert_eq!(rates["with_memory"]["recall"], 1.0);
}
