//! The skills that the clients' plugins and extensions bring, by each one's manifest.
//!
//! The clients' caches also hold old versions and whole marketplaces, so their lists of what is installed decide.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use super::places::name_of;
use super::settings::{Trail, members, merged_settings, strings};
use super::{Client, Homes, Place, PlaceKind, Workplace};
use crate::skill::discover::names::main_file;

/// Where a plugin's manifest may lie.
const MANIFESTS: [&str; 4] =
    [".claude-plugin/plugin.json", ".codex-plugin/plugin.json", ".github/plugin/plugin.json", "plugin.json"];
/// Where a marketplace's list of plugins may lie.
const CATALOGUES: [&str; 2] = [".claude-plugin/marketplace.json", ".github/plugin/marketplace.json"];

struct InstalledPlugin {
    client: Client,
    /// `NAME@MARKET`, as the client's settings have it.
    key: String,
    folder: PathBuf,
    /// What its marketplace says of it.
    entry: Value,
    is_on_by_default: bool,
    project: Option<Workplace>,
}

/// The places of every installed plugin, whether it is on or off.
pub fn plugin_places(homes: &Homes, trail: &mut Trail) -> Vec<Place> {
    let mut places = Vec::new();
    for find in [claude_plugins, codex_plugins, copilot_plugins] {
        for plugin in find(homes, trail) {
            places.extend(plugin.places(trail));
        }
    }
    places.extend(gemini_extensions(homes, trail));
    trail.paths.extend(places.iter().map(|place| place.path.clone()));
    places
}

impl InstalledPlugin {
    fn new(client: Client, key: &str, folder: PathBuf) -> Self {
        Self { client, key: key.into(), folder, entry: Value::Null, is_on_by_default: false, project: None }
    }

    fn places(&self, trail: &mut Trail) -> Vec<Place> {
        let stem = match self.client {
            Client::Claude => format!("plugins/{}", self.key),
            client => format!("{}-plugins/{}", client.name(), self.key),
        };
        let kind = PlaceKind::Plugin { key: self.key.clone(), is_on_by_default: self.is_on_by_default };
        let place = |path: PathBuf| {
            let label = match main_file(&path) {
                Some(_) if path != self.folder => format!("{stem}/{}", name_of(&path)),
                _ => stem.clone(),
            };
            Place { project: self.project.clone(), ..Place::new(label, path, kind.clone(), &[self.client]) }
        };
        self.skill_paths(trail).into_iter().map(place).collect()
    }

    /// Each is a skill or a folder of skills.
    fn skill_paths(&self, trail: &mut Trail) -> Vec<PathBuf> {
        let inside = |paths: &Value| strings(paths).filter_map(|path| within(&self.folder, path)).collect();
        let listed: Vec<PathBuf> = inside(&self.entry["skills"]);
        let source = self.entry["relativeSource"].as_str().or(self.entry["source"].as_str());
        // The whole marketplace was copied, and the entry picks this plugin's skills out of it.
        if !listed.is_empty()
            && source.and_then(|source| within(&self.folder, source)).as_ref() == Some(&self.folder)
        {
            return listed;
        }
        let mut paths = listed;
        if let Some(manifest) = first_file(&self.folder, &MANIFESTS) {
            paths.extend(inside(&trail.read(&manifest)["skills"]));
        }
        let usual = self.folder.join("skills");
        if paths.is_empty() && !usual.is_dir() && main_file(&self.folder).is_some() {
            return vec![self.folder.clone()];
        }
        paths.retain(|path| !path.starts_with(&usual));
        paths.insert(0, usual);
        paths
    }
}

fn claude_plugins(homes: &Homes, trail: &mut Trail) -> Vec<InstalledPlugin> {
    let list = trail.read(&homes.claude_plugins.join("installed_plugins.json"));
    let markets = trail.read(&homes.claude_plugins.join("known_marketplaces.json"));
    let mut plugins = Vec::new();
    for (key, records) in members(&list["plugins"]) {
        for record in records.as_array().map_or(std::slice::from_ref(records), Vec::as_slice) {
            let Some(folder) = record["installPath"].as_str() else { continue };
            let entry = record.get("entryDeclarations").cloned().or_else(|| {
                let (name, market) = key.split_once('@')?;
                catalogue_entry(Path::new(markets[market]["installLocation"].as_str()?), name, trail)
            });
            let project = record["projectPath"].as_str().filter(|_| record["scope"] != "user");
            plugins.push(InstalledPlugin {
                entry: entry.unwrap_or_default(),
                is_on_by_default: true,
                project: project.map(|folder| Workplace::at(Path::new(folder), homes)),
                ..InstalledPlugin::new(Client::Claude, key, homes.expand(folder, &homes.claude_plugins))
            });
        }
    }
    plugins
}

fn codex_plugins(homes: &Homes, trail: &mut Trail) -> Vec<InstalledPlugin> {
    let mut plugins = Vec::new();
    for market in trail.subfolders(&homes.of(Client::Codex).join("plugins/cache")) {
        for plugin in trail.subfolders(&market) {
            let key = format!("{}@{}", name_of(&plugin), name_of(&market));
            let newest = trail.subfolders(&plugin).into_iter().max_by_key(|version| version_numbers(version));
            plugins.extend(newest.map(|folder| InstalledPlugin::new(Client::Codex, &key, folder)));
        }
    }
    plugins
}

fn version_numbers(folder: &Path) -> Vec<u64> {
    name_of(folder).split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect()
}

/// Copilot copies a plugin, unless its marketplace is a local folder.
fn copilot_plugins(homes: &Homes, trail: &mut Trail) -> Vec<InstalledPlugin> {
    let settings = merged_settings(&homes.settings_files(Client::Copilot, None));
    let mut plugins = Vec::new();
    for record in settings["installedPlugins"].as_array().into_iter().flatten() {
        let (Some(name), Some(folder)) = (record["name"].as_str(), record["cache_path"].as_str()) else {
            continue;
        };
        let market = record["marketplace"].as_str().filter(|market| !market.is_empty());
        let key = market.map_or(name.to_owned(), |market| format!("{name}@{market}"));
        let plugin = InstalledPlugin::new(Client::Copilot, &key, folder.into());
        plugins.push(InstalledPlugin { is_on_by_default: record["enabled"] != false, ..plugin });
    }
    for (key, _) in members(&settings["enabledPlugins"]) {
        let mut read_in_place = || {
            let (name, market) = key.split_once('@')?;
            let market = Path::new(settings["extraKnownMarketplaces"][market]["source"]["path"].as_str()?);
            let entry = catalogue_entry(market, name, trail)?;
            let folder = within(market, entry["source"].as_str()?)?;
            Some(InstalledPlugin { entry, ..InstalledPlugin::new(Client::Copilot, key, folder) })
        };
        if plugins.iter().all(|plugin| plugin.key != *key) {
            plugins.extend(read_in_place());
        }
    }
    plugins
}

fn gemini_extensions(homes: &Homes, trail: &mut Trail) -> Vec<Place> {
    let extensions = homes.of(Client::Gemini).join("extensions");
    trail.paths.push(extensions.join("extension-enablement.json"));
    let mut places = Vec::new();
    for folder in trail.subfolders(&extensions) {
        let key = name_of(&folder);
        let record = trail.read(&folder.join(".gemini-extension-install.json"));
        let linked = record["source"].as_str().filter(|_| record["type"] == "link");
        let path = linked.map_or(folder, PathBuf::from).join("skills");
        let label = format!("gemini-extensions/{key}/skills");
        places.push(Place::new(
            label,
            path,
            PlaceKind::Plugin { key, is_on_by_default: true },
            &[Client::Gemini],
        ));
    }
    places
}

fn catalogue_entry(market: &Path, name: &str, trail: &mut Trail) -> Option<Value> {
    let catalogue = trail.read(&first_file(market, &CATALOGUES)?);
    catalogue["plugins"].as_array()?.iter().find(|entry| entry["name"] == name).cloned()
}

fn first_file(folder: &Path, names: &[&str]) -> Option<PathBuf> {
    names.iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

/// A path that a manifest gives, unless it leaves the manifest's folder. It may name a `SKILL.md` for its skill.
fn within(folder: &Path, written: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for part in Path::new(written).components() {
        match part {
            Component::Normal(name) if name.eq_ignore_ascii_case("SKILL.md") => {}
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            _ => return None,
        }
    }
    Some(path)
}
