//! The settings that each client needs: for the hook, for the server, and to hide its own listing.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agent::invocation::Invocation;
use crate::skill::discover::installed::{Client, Homes, Place, PlaceKind, path_variable};

/// Seconds. A call takes a hundredth of this.
const TIMEOUT: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Hook,
    Server,
    Listing,
}

/// One value in a settings file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Setting {
    pub purpose: Purpose,
    pub file: PathBuf,
    /// The keys that lead to the object or list which holds it.
    pub parent: Vec<String>,
    /// Its key. An item of a list has none.
    pub key: Option<String>,
    pub value: Value,
}

impl Setting {
    fn new(purpose: Purpose, file: PathBuf, parent: &[&str], key: Option<&str>, value: Value) -> Self {
        let parent = parent.iter().map(|&key| key.to_owned()).collect();
        Self { purpose, file, parent, key: key.map(str::to_owned), value }
    }
}

/// The event on which a client runs a hook for each prompt, if it has one that can add context.
pub fn prompt_event(client: Client) -> Option<&'static str> {
    match client {
        Client::Claude | Client::Codex => Some("UserPromptSubmit"),
        Client::Gemini => Some("BeforeAgent"),
        Client::Copilot => Some("userPromptTransformed"),
        Client::Cursor | Client::Opencode => None,
    }
}

/// The user's file of hooks.
pub fn hooks_file(client: Client, homes: &Homes) -> PathBuf {
    homes.of(client).join(match client {
        Client::Codex => "hooks.json",
        Client::Copilot => "hooks/skilldb.json",
        _ => "settings.json",
    })
}

/// The hook hears of each prompt, of compaction, and of the loading of a skill where a tool does that.
pub fn hook_settings(client: Client, homes: &Homes, invocation: &Invocation, flags: &[&str]) -> Vec<Setting> {
    let Some(prompt) = prompt_event(client) else { return Vec::new() };
    let others: &[(&str, Option<&str>)] = match client {
        Client::Claude => &[("SessionStart", None), ("PostToolUse", Some("Skill"))],
        // Gemini announces an automatic compression before every turn, whether or not one follows.
        Client::Gemini => &[("PreCompress", Some("manual")), ("AfterTool", Some("activate_skill"))],
        Client::Copilot => &[("preCompact", None), ("postToolUse", Some("skill"))],
        _ => &[("SessionStart", None)],
    };
    let flags = [&["--agent", client.name()], flags].concat();
    let command = invocation.for_shell("hook", &flags);
    let file = hooks_file(client, homes);
    let mut settings = Vec::new();
    if client == Client::Copilot {
        settings.push(Setting::new(Purpose::Hook, file.clone(), &[], Some("version"), json!(1)));
    }
    for &(event, matcher) in [(prompt, None)].iter().chain(others) {
        let mut entry = match client {
            Client::Copilot => json!({
                "type": "command",
                "exec": invocation.program.to_string_lossy(),
                "args": invocation.arguments("hook", &flags),
                "timeoutSec": TIMEOUT,
            }),
            Client::Gemini => {
                json!({"hooks": [{"name": "skilldb", "type": "command", "command": command, "timeout": 1000 * TIMEOUT}]})
            }
            _ => json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT}]}),
        };
        if let Some(matcher) = matcher {
            entry["matcher"] = matcher.into();
        }
        settings.push(Setting::new(Purpose::Hook, file.clone(), &["hooks", event], None, entry));
    }
    settings
}

pub fn server_setting(client: Client, homes: &Homes, invocation: &Invocation) -> Setting {
    let program = invocation.program.to_string_lossy().into_owned();
    let args = invocation.arguments("serve", &["--agent", client.name()]);
    let plain = json!({"command": program, "args": args});
    let own = |name: &str| homes.of(client).join(name);
    let (file, parent, mut entry) = match client {
        Client::Claude => (
            homes.claude_servers.clone(),
            "mcpServers",
            json!({"type": "stdio", "command": program, "args": args}),
        ),
        Client::Codex => (own("config.toml"), "mcp_servers", plain),
        Client::Gemini => (own("settings.json"), "mcpServers", plain),
        Client::Cursor => (own("mcp.json"), "mcpServers", plain),
        Client::Copilot => {
            let entry = json!({"type": "local", "command": program, "args": args, "tools": ["*"]});
            (own("mcp-config.json"), "mcpServers", entry)
        }
        Client::Opencode => {
            let words = [vec![program], args].concat();
            (opencode_file(homes), "mcp", json!({"type": "local", "command": words}))
        }
    };
    // Some clients give a server little of their environment.
    if let Some(state) = path_variable("XDG_STATE_HOME") {
        let key = if client == Client::Opencode { "environment" } else { "env" };
        entry[key] = json!({"XDG_STATE_HOME": state.to_string_lossy()});
    }
    Setting::new(Purpose::Server, file, &[parent], Some("skilldb"), entry)
}

/// Whether the client documents a way to shrink its listing and still have skills loaded.
pub fn can_hide_listing(client: Client) -> bool {
    !matches!(client, Client::Copilot | Client::Cursor)
}

pub fn listing_settings(client: Client, homes: &Homes, places: &[Place]) -> Vec<Setting> {
    let setting =
        |file, parent, key, value| Setting::new(Purpose::Listing, file, &[parent], Some(key), value);
    let own = |name: &str| homes.of(client).join(name);
    match client {
        Client::Claude => {
            let mut names = BTreeSet::new();
            let is_overridable = |place: &&Place| {
                place.readers.contains(&client) && !matches!(place.kind, PlaceKind::Plugin { .. })
            };
            for place in places.iter().filter(is_overridable) {
                let listed =
                    place.skills.iter().filter(|skill| skill.model_invocable && place.finds(client, skill));
                names.extend(listed.map(|skill| skill.folder_name()));
            }
            names
                .into_iter()
                .map(|name| setting(own("settings.json"), "skillOverrides", name, json!("name-only")))
                .collect()
        }
        Client::Codex => vec![setting(own("config.toml"), "skills", "include_instructions", json!(false))],
        Client::Gemini => vec![setting(own("settings.json"), "skills", "enabled", json!(false))],
        Client::Opencode => vec![setting(opencode_file(homes), "permission", "skill", json!("deny"))],
        Client::Copilot | Client::Cursor => Vec::new(),
    }
}

/// The settings as one object, for a person to merge into a file.
pub fn as_object<'a>(settings: impl IntoIterator<Item = &'a Setting>) -> Value {
    let mut all = json!({});
    for Setting { parent, key, value, .. } in settings {
        let holder = parent.iter().fold(&mut all, |holder, step| &mut holder[step]);
        match key {
            Some(key) => holder[key] = value.clone(),
            None => *holder = json!([value]),
        }
    }
    all
}

fn opencode_file(homes: &Homes) -> PathBuf {
    let [plain, commented] =
        ["opencode.json", "opencode.jsonc"].map(|name| homes.of(Client::Opencode).join(name));
    if commented.exists() && !plain.exists() { commented } else { plain }
}
