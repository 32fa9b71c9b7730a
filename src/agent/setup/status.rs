//! Whether a client would run the hook, however it was set up.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::document;
use super::wanted::{hooks_file, prompt_event};
use crate::error::{Failure, Result};
use crate::files::read_found_text;
use crate::skill::discover::installed::{Client, Homes, Workplace, merged_settings, read_settings};

/// Where a client gets the hook from.
pub enum HookSource {
    Settings { file: PathBuf, words: Vec<String> },
    Plugin(String),
}

/// Finds the hook for prompts. It fails where a file of hooks is broken, or a setting keeps hooks from running.
pub fn find_hook(client: Client, homes: &Homes, workplace: &Workplace) -> Result<Option<HookSource>> {
    let Some(event) = prompt_event(client) else { return Ok(None) };
    let mut files = match client {
        Client::Claude | Client::Gemini => homes.settings_files(client, Some(workplace)),
        Client::Codex => {
            workplace.folders(homes).iter().map(|folder| folder.join(".codex/hooks.json")).collect()
        }
        _ => {
            let folder = std::fs::read_dir(homes.of(client).join("hooks")).into_iter().flatten().flatten();
            folder
                .map(|entry| entry.path())
                .filter(|path| path.extension().is_some_and(|end| end == "json"))
                .collect()
        }
    };
    files.insert(0, hooks_file(client, homes));
    let mut found = None;
    for file in files.into_iter().filter(|file| file.exists()) {
        let text = document::parse(&file, client, &read_found_text(&file)?);
        let settings = text
            .map_err(|fault| Failure::input(&file, format!("none of its hooks run, as {fault}")))?
            .value();
        if let Some(words) = our_commands(&settings["hooks"][event]).next() {
            found = Some(HookSource::Settings { file, words });
        }
    }
    let is_managed =
        matches!(&found, Some(HookSource::Settings { file, .. }) if file.starts_with(homes.claude_managed()));
    if let Some(obstacle) = obstacle(client, homes, Some(workplace)).filter(|_| !is_managed) {
        return Err(obstacle);
    }
    Ok(found.or_else(|| our_plugin(client, homes, Some(workplace)).map(HookSource::Plugin)))
}

/// The setting that keeps the user's hooks from running. The strongest file that sets one decides, either way.
pub fn obstacle(client: Client, homes: &Homes, workplace: Option<&Workplace>) -> Option<Failure> {
    let switches: &[(&str, bool)] = match client {
        Client::Claude => &[("/disableAllHooks", true), ("/allowManagedHooksOnly", true)],
        Client::Codex => &[("/features/hooks", false)],
        Client::Gemini => &[("/hooksConfig/enabled", false)],
        Client::Copilot => &[("/disableAllHooks", true)],
        Client::Cursor | Client::Opencode => &[],
    };
    let files = homes.settings_files(client, workplace);
    switches.iter().find_map(|&(pointer, when_off)| {
        let counts =
            |file: &&PathBuf| !pointer.contains("Managed") || file.starts_with(homes.claude_managed());
        let value_in = |file: &Path| read_settings(file).ok()?.pointer(pointer)?.as_bool();
        let (file, value) =
            files.iter().rev().filter(counts).find_map(|file| Some((file, value_in(file)?)))?;
        let name = pointer[1..].replace('/', ".");
        (value == when_off)
            .then(|| Failure::input(file, format!("it sets {name} to {value}, so the hook does not run")))
    })
}

/// The name of skilldb's own plugin, if the client has it and it is on.
pub fn our_plugin(client: Client, homes: &Homes, workplace: Option<&Workplace>) -> Option<String> {
    let settings = merged_settings(&homes.settings_files(client, workplace));
    let mut plugins =
        ["enabledPlugins", "plugins"].into_iter().filter_map(|key| settings[key].as_object()).flatten();
    let ours = plugins
        .find(|(key, state)| key.starts_with("skilldb@") && (**state == true || state["enabled"] == true));
    ours.map(|(key, _)| key.clone())
}

/// The words of each `skilldb hook` command in a list of hooks, an entry of one, or a handler.
pub fn our_commands(hooks: &Value) -> impl Iterator<Item = Vec<String>> {
    fn each(value: &Value) -> &[Value] {
        value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
    }
    let handlers = each(hooks).iter().flat_map(|entry| each(entry.get("hooks").unwrap_or(entry)));
    handlers.filter_map(|handler| {
        let command = ["command", "exec", "bash"].iter().find_map(|&key| handler[key].as_str())?;
        let words = match handler["args"].as_array() {
            Some(args) => [command]
                .into_iter()
                .chain(args.iter().filter_map(Value::as_str))
                .map(str::to_owned)
                .collect(),
            None => shlex::split(command)?,
        };
        let hook = words.iter().position(|word| word == "hook")?;
        let names_us = words[..hook]
            .iter()
            .any(|word| word.rsplit(['/', '\\']).next().is_some_and(|name| name.contains("skilldb")));
        // The program may have been given another name.
        (names_us || words.iter().any(|word| word == "--agent") && words.iter().any(|word| word == "--db"))
            .then_some(words)
    })
}

/// Whether this word pipes, redirects or chains a command.
pub fn is_shell_operator(word: &str) -> bool {
    word.contains(['|', '&', ';', '<', '>'])
}
