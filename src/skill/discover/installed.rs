//! Where the common agents keep their skills.

use std::env;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use serde_json::Value;

use super::Root;
use crate::error::{Failure, Remedy, Result};
use crate::files::read_found_text;

/// The agents that read `.NAME/skills`, in the home folder or in a project.
const AGENTS: [&str; 26] = [
    "claude",
    "agents",
    "codex",
    "opencode",
    "cursor",
    "github",
    "copilot",
    "gemini",
    "openclaw",
    "openhands",
    "hermes",
    "agent",
    "augment",
    "cline",
    "continue",
    "factory",
    "goose",
    "junie",
    "kilocode",
    "kiro",
    "pi",
    "qwen",
    "roo",
    "trae",
    "windsurf",
    "codeium/windsurf",
];

/// How far below the current folder a project's nested skills are looked for.
const NESTED_DEPTH: usize = 4;

impl Root {
    /// The folders in which the common agents look for skills: the user's, then the current project's.
    ///
    /// Each is labelled with its agent's name. An index of them reports names that shadow each other.
    pub(crate) fn find_installed() -> Result<Vec<Self>> {
        let home = env::home_dir()
            .ok_or_else(|| Failure::invalid("there is no home folder to look in; set HOME"))?;
        let mut places = user_places(&home);
        places.extend(project_places(&env::current_dir().map_err(Failure::io(Path::new(".")))?, &home));
        places.retain(|(_, path)| path.is_dir());
        if places.is_empty() {
            let reason = "no agent keeps skills here or in the current project, as in .claude/skills or \
                .agents/skills";
            return Err(Failure::input(&home, reason).with_remedy(Remedy::NameSources));
        }
        Ok(places
            .into_iter()
            .map(|(label, path)| Self { is_installed: true, ..Self::labelled(label, path) })
            .collect())
    }
}

/// A path from the environment, unless it is unset or empty.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The folder of Claude Code's own settings, skills and plugins.
pub fn claude_folder(home: &Path) -> PathBuf {
    path_variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"))
}

fn user_places(home: &Path) -> Vec<(String, PathBuf)> {
    let folder = |agent: &str| match agent {
        "claude" => claude_folder(home),
        "codex" => path_variable("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
        _ => home.join(format!(".{agent}")),
    };
    let config = path_variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
    let others = [
        ("opencode", config.join("opencode/skills")),
        ("config-agents", config.join("agents/skills")),
        ("gemini-extensions", home.join(".gemini/extensions")),
        ("codex-system", "/etc/codex/skills".into()),
    ];
    let usual = AGENTS.into_iter().map(|agent| (agent, folder(agent).join("skills")));
    let named = usual.chain(others).map(|(label, path)| (label.to_owned(), path));
    named.chain(plugins(&claude_folder(home).join("plugins"))).collect()
}

/// The folder also holds old versions and whole marketplaces, so its list of what is installed decides.
fn plugins(folder: &Path) -> Vec<(String, PathBuf)> {
    let list = read_found_text(&folder.join("installed_plugins.json")).ok();
    let list = list.and_then(|text| serde_json::from_str::<Value>(&text).ok()).unwrap_or_default();
    let Some(installed) = list["plugins"].as_object() else { return vec![("plugins".into(), folder.into())] };
    let place = |(name, installs): (&String, &Value)| {
        let path = installs.get(0).unwrap_or(installs)["installPath"].as_str()?;
        Some((format!("plugins/{name}"), Path::new(path).join("skills")))
    };
    installed.iter().filter_map(place).collect()
}

/// Agents look in each folder from the current one up to the repository's top, and Claude Code below it too.
fn project_places(current: &Path, home: &Path) -> Vec<(String, PathBuf)> {
    let name = |folder: &Path| {
        folder.file_name().map_or("project".into(), |name| name.to_string_lossy().into_owned())
    };
    let within = |folder: &Path| {
        AGENTS.map(|agent| (format!("{}/{agent}", name(folder)), folder.join(format!(".{agent}/skills"))))
    };
    let Some(to_top) = current.ancestors().position(|folder| folder.join(".git").exists() && folder != home)
    else {
        return within(current).into();
    };
    let below = WalkBuilder::new(current)
        .max_depth(Some(NESTED_DEPTH))
        .sort_by_file_name(Ord::cmp)
        .build()
        .flatten()
        .skip(1);
    let nested = below.filter_map(|entry| {
        let path = entry.path().strip_prefix(current).ok()?.to_str()?.replace('\\', "/");
        Some((format!("{}/{path}/claude", name(current)), entry.path().join(".claude/skills")))
    });
    current.ancestors().take(to_top + 1).flat_map(within).chain(nested).collect()
}
