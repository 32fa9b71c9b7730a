//! The folders in which agents look for skills, and where each of them counts.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use serde::{Deserialize, Serialize};

use super::settings::{Trail, merged_settings, strings};
use super::{Client, Homes};
use crate::skill::folder_of;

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

/// How far below the working folder a project's nested skills are looked for.
const NESTED_DEPTH: usize = 4;

/// A folder of skills that some agent reads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    /// What its skills' ids start with.
    pub label: String,
    pub path: PathBuf,
    pub kind: PlaceKind,
    /// The clients that read it. There are none where it belongs to an agent whose rules are not known.
    pub readers: Vec<Client>,
    /// The project that it counts in, if not in all.
    pub project: Option<Workplace>,
    pub skills: Vec<InstalledSkill>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PlaceKind {
    /// An administrator's.
    Managed,
    /// The user's own, in which links are trusted.
    User,
    Project,
    /// A plugin's or an extension's. `key` is its name in the client's settings.
    Plugin {
        key: String,
        is_on_by_default: bool,
    },
    /// A root that the user named. No agent reads it, so it is offered to all.
    Named,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InstalledSkill {
    /// The path of its `SKILL.md` below the place.
    pub file: String,
    pub name: String,
    /// Its id in the index. A skill that several places link to has one id.
    pub id: Option<String>,
    /// The length of the text that describes it in a listing.
    pub description_chars: usize,
    pub model_invocable: bool,
}

impl InstalledSkill {
    /// The path of its folder below the place, which is empty where the place is the skill.
    pub fn below(&self) -> &str {
        self.file.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn folder_name(&self) -> &str {
        if self.below().is_empty() { &self.name } else { folder_of(self.below()) }
    }
}

/// A folder that an agent works in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workplace {
    pub folder: PathBuf,
    /// The top of the repository that holds it.
    pub repository: Option<PathBuf>,
}

impl Workplace {
    pub fn at(folder: &Path, homes: &Homes) -> Self {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        // A home folder that is kept in Git is no project.
        let is_top = |above: &&Path| above.join(".git").exists() && !is_home(above, homes);
        Self { repository: folder.ancestors().find(is_top).map(Path::to_owned), folder }
    }

    /// The top of its project.
    pub fn top(&self) -> &PathBuf {
        self.repository.as_ref().unwrap_or(&self.folder)
    }

    /// The folders whose skills and settings count here: this one, and those above it in its repository.
    pub fn folders(&self, homes: &Homes) -> Vec<&Path> {
        match &self.repository {
            Some(top) => self.folder.ancestors().take_while(|above| above.starts_with(top)).collect(),
            None if is_home(&self.folder, homes) => Vec::new(),
            None => vec![&self.folder],
        }
    }

    /// The places that its folders could have, whether or not they exist.
    pub fn usual_places(&self, homes: &Homes) -> Vec<Place> {
        let mut places = Vec::new();
        for folder in self.folders(homes) {
            let usual = AGENTS.iter().map(|&agent| (agent, format!(".{agent}/skills")));
            for (agent, path) in usual.chain([("opencode-skill", ".opencode/skill".into())]) {
                let label = format!("{}/{agent}", name_of(folder));
                places.push(self.place(label, folder.join(path), folder, readers(agent, true)));
            }
        }
        places
    }

    /// The places that its settings name, and those further down that Claude Code reads once it works there.
    pub(super) fn further_places(&self, homes: &Homes) -> Vec<Place> {
        let name = name_of(&self.folder);
        let mut places = Vec::new();
        let top = self.top();
        for (client, path) in configured_folders(homes, Some(self)) {
            let label = format!("{}/{}/{}", name_of(top), client.name(), name_of(&path));
            places.push(self.place(label, path, top, &[client]));
        }
        if self.repository.is_none() {
            return places;
        }
        let mut below = WalkBuilder::new(&self.folder);
        below.max_depth(Some(NESTED_DEPTH)).sort_by_file_name(Ord::cmp);
        // Another repository inside this one is another project.
        below.filter_entry(|entry| entry.path().is_dir() && !entry.path().join(".git").exists());
        for entry in below.build().flatten().skip(1) {
            let folder = entry.path();
            let Some(path) = folder.strip_prefix(&self.folder).ok().and_then(Path::to_str) else { continue };
            let label = format!("{name}/{}/claude", path.replace('\\', "/"));
            places.push(self.place(label, folder.join(".claude/skills"), folder, readers("claude", true)));
        }
        places
    }

    fn place(&self, label: String, path: PathBuf, folder: &Path, readers: &[Client]) -> Place {
        let project = Self { folder: folder.to_owned(), repository: self.repository.clone() };
        Place { project: Some(project), ..Place::new(label, path, PlaceKind::Project, readers) }
    }
}

impl Place {
    pub fn new(label: impl Into<String>, path: PathBuf, kind: PlaceKind, readers: &[Client]) -> Self {
        Self { label: label.into(), path, kind, readers: readers.into(), project: None, skills: Vec::new() }
    }

    /// Whether this client would look here from this workplace. An unknown client may look anywhere.
    pub fn counts(&self, client: Option<Client>, workplace: Option<&Workplace>) -> bool {
        let is_read =
            self.kind == PlaceKind::Named || client.is_none_or(|client| self.readers.contains(&client));
        let is_in_reach = |project: &Workplace| {
            let Some(here) = workplace.filter(|here| here.repository == project.repository) else {
                return false;
            };
            let reads_below = here.repository.is_some()
                && self.readers.contains(&Client::Claude)
                && client.is_none_or(|client| client == Client::Claude);
            here.folder.starts_with(&project.folder)
                || (reads_below && project.folder.starts_with(&here.folder))
        };
        is_read && self.project.as_ref().is_none_or(is_in_reach)
    }

    /// A skill's folder, by the way that the agent reaches it.
    pub fn folder_of(&self, skill: &InstalledSkill) -> PathBuf {
        self.path.join(skill.below()).components().collect()
    }
}

/// The places that count in every project, but for plugins. They need not exist.
pub(super) fn user_places(homes: &Homes, trail: &mut Trail) -> Vec<Place> {
    let own =
        |label: &str, path: PathBuf, readers: &[Client]| Place::new(label, path, PlaceKind::User, readers);
    let mut places = Vec::new();
    for agent in AGENTS {
        let client =
            Client::ALL.into_iter().find(|&client| client.name() == agent && client != Client::Opencode);
        let folder = client.map_or_else(|| homes.home.join(format!(".{agent}")), |client| homes.of(client));
        places.push(own(agent, folder.join("skills"), readers(agent, false)));
    }
    for folder in [homes.of(Client::Opencode)].iter().chain(&homes.opencode_extra) {
        places.push(own("opencode", folder.join("skills"), &[Client::Opencode]));
        places.push(own("opencode-skill", folder.join("skill"), &[Client::Opencode]));
    }
    let claude_managed = homes.claude_managed().join(".claude/skills");
    places.extend([
        own("config-agents", homes.config.join("agents/skills"), &[]),
        own("config-goose", homes.config.join("goose/skills"), &[]),
        own("pi-agent", homes.home.join(".pi/agent/skills"), &[]),
        own("antigravity", homes.of(Client::Gemini).join("antigravity/skills"), &[]),
        Place::new("codex-system", "/etc/codex/skills".into(), PlaceKind::Managed, &[Client::Codex]),
        Place::new("claude-managed", claude_managed, PlaceKind::Managed, &[Client::Claude]),
    ]);
    let listed = homes.copilot_skills.iter().map(|path| (Client::Copilot, path.clone()));
    for (client, path) in configured_folders(homes, None).into_iter().chain(listed) {
        places.push(own(&format!("{}-{}", client.name(), name_of(&path)), path, &[client]));
    }
    trail.paths.extend(places.iter().map(|place| place.path.clone()));
    places
}

/// The further folders of skills that the clients' settings name.
fn configured_folders(homes: &Homes, workplace: Option<&Workplace>) -> Vec<(Client, PathBuf)> {
    let base = workplace.map_or(&homes.home, Workplace::top);
    let mut folders = Vec::new();
    for (client, pointer) in [(Client::Copilot, "/skillDirectories"), (Client::Opencode, "/skills/paths")] {
        let settings = merged_settings(&homes.settings_files(client, workplace));
        let paths =
            settings.pointer(pointer).into_iter().flat_map(strings).map(|path| homes.expand(path, base));
        // A project may be a stranger's, so its settings reach nothing outside it.
        let is_allowed = |path: &PathBuf| {
            workplace.is_none() || path.canonicalize().is_ok_and(|real| real.starts_with(base))
        };
        folders.extend(paths.filter(is_allowed).map(|path| (client, path)));
    }
    folders
}

/// The clients that read `.AGENT/skills`, in a project or in the home folder.
fn readers(agent: &str, in_project: bool) -> &'static [Client] {
    use Client::*;
    match (agent, in_project) {
        ("claude", false) => &[Claude, Cursor, Opencode],
        ("claude", true) => &[Claude, Copilot, Cursor, Opencode],
        ("agents", _) => &[Codex, Gemini, Copilot, Cursor, Opencode],
        ("codex", _) => &[Codex, Cursor],
        ("gemini", _) => &[Gemini],
        ("copilot", false) | ("github", true) => &[Copilot],
        ("cursor", _) => &[Cursor],
        ("opencode" | "opencode-skill", _) => &[Opencode],
        _ => &[],
    }
}

fn is_home(folder: &Path, homes: &Homes) -> bool {
    same_file::is_same_file(folder, &homes.home).unwrap_or(false)
}

pub(super) fn name_of(folder: &Path) -> String {
    folder.file_name().map_or("project".into(), |name| name.to_string_lossy().into_owned())
}
