//! The agents whose rules skilldb knows, and where each keeps its files.

use std::env;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Workplace, path_variable};
use crate::error::{Failure, Result};

/// Where an administrator keeps Claude Code's settings and skills.
const CLAUDE_MANAGED: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

/// A program that runs an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Client {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cursor,
    Opencode,
}

impl Client {
    pub const ALL: [Self; 6] =
        [Self::Claude, Self::Codex, Self::Gemini, Self::Copilot, Self::Cursor, Self::Opencode];

    /// Its name on a command line, which is also its program's.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
            Self::Cursor => "cursor",
            Self::Opencode => "opencode",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Copilot => "Copilot CLI",
            Self::Cursor => "Cursor",
            Self::Opencode => "OpenCode",
        }
    }
}

/// The clients' own folders, as the environment sets them.
///
/// It is kept with an index of installed skills, since a client passes on only some of its environment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Homes {
    pub home: PathBuf,
    pub config: PathBuf,
    claude: PathBuf,
    /// The file in which Claude Code lists its servers.
    pub claude_servers: PathBuf,
    pub claude_plugins: PathBuf,
    codex: PathBuf,
    gemini: PathBuf,
    copilot: PathBuf,
    /// More folders of skills for Copilot.
    pub copilot_skills: Vec<PathBuf>,
    /// A second folder of configuration for OpenCode.
    pub opencode_extra: Option<PathBuf>,
}

impl Homes {
    pub fn from_environment() -> Result<Self> {
        let home = env::home_dir().and_then(|home| std::path::absolute(home).ok());
        let home = home.ok_or_else(|| Failure::invalid("there is no home folder to look in; set HOME"))?;
        let variable = |name: &str| path_variable(name).and_then(|path| std::path::absolute(path).ok());
        let folder = |name: &str, usual: &str| variable(name).unwrap_or_else(|| home.join(usual));
        let claude = folder("CLAUDE_CONFIG_DIR", ".claude");
        let listed = env::var("COPILOT_SKILLS_DIRS").unwrap_or_default();
        Ok(Self {
            config: folder("XDG_CONFIG_HOME", ".config"),
            claude_servers: folder("CLAUDE_CONFIG_DIR", "").join(".claude.json"),
            claude_plugins: variable("CLAUDE_CODE_PLUGIN_CACHE_DIR")
                .unwrap_or_else(|| claude.join("plugins")),
            claude,
            codex: folder("CODEX_HOME", ".codex"),
            gemini: folder("GEMINI_CLI_HOME", "").join(".gemini"),
            copilot: folder("COPILOT_HOME", ".copilot"),
            copilot_skills: listed
                .split(',')
                .filter_map(|path| std::path::absolute(path.trim()).ok())
                .collect(),
            opencode_extra: variable("OPENCODE_CONFIG_DIR"),
            home,
        })
    }

    /// The folder of the client's own settings and skills.
    pub fn of(&self, client: Client) -> PathBuf {
        match client {
            Client::Claude => self.claude.clone(),
            Client::Codex => self.codex.clone(),
            Client::Gemini => self.gemini.clone(),
            Client::Copilot => self.copilot.clone(),
            Client::Cursor => self.home.join(".cursor"),
            Client::Opencode => self.config.join("opencode"),
        }
    }

    /// Whether the user has this client. Each makes its folder when it first runs.
    pub fn has(&self, client: Client) -> bool {
        self.of(client).is_dir()
    }

    /// A folder from which the client reads skills, in this project or else in all.
    pub fn skills_folder(&self, client: Client, project: Option<&Path>) -> PathBuf {
        match (client, project) {
            (Client::Claude, None) => self.claude.join("skills"),
            (Client::Claude, Some(project)) => project.join(".claude/skills"),
            _ => project.unwrap_or(&self.home).join(".agents/skills"),
        }
    }

    pub fn claude_managed(&self) -> &'static Path {
        Path::new(CLAUDE_MANAGED)
    }

    /// A path from a settings file, where it may start with `~`.
    pub fn expand(&self, written: &str, base: &Path) -> PathBuf {
        Path::new(written).strip_prefix("~").map_or_else(|_| base.join(written), |rest| self.home.join(rest))
    }

    /// The files that hold the client's settings in a workplace, the weakest first. They need not exist.
    pub fn settings_files(&self, client: Client, workplace: Option<&Workplace>) -> Vec<PathBuf> {
        let (own, in_project): (&[&str], &[&str]) = match client {
            Client::Claude => (&["settings.json"], &[".claude/settings.json", ".claude/settings.local.json"]),
            Client::Codex => (&["config.toml"], &[".codex/config.toml"]),
            Client::Gemini => (&["settings.json"], &[".gemini/settings.json"]),
            Client::Copilot => (
                &["config.json", "settings.json"],
                &[".github/copilot/settings.json", ".github/copilot/settings.local.json"],
            ),
            Client::Cursor => (&[], &[]),
            Client::Opencode => (
                &["opencode.json", "opencode.jsonc"],
                &["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"],
            ),
        };
        let extra = self.opencode_extra.clone().filter(|_| client == Client::Opencode);
        let mut files = Vec::new();
        for folder in [self.of(client)].into_iter().chain(extra) {
            files.extend(own.iter().map(|name| folder.join(name)));
        }
        let folders = workplace.map(|workplace| workplace.folders(self)).unwrap_or_default();
        for name in in_project {
            files.extend(folders.iter().rev().map(|folder| folder.join(name)));
        }
        if client == Client::Claude {
            files.push(self.claude_managed().join("managed-settings.json"));
        }
        files
    }
}
