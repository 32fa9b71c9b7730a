//! What a client's settings switch off.

use std::path::Path;

use globset::{Glob, GlobMatcher};
use serde_json::Value;

use super::settings::{members, merged_settings, read_settings, strings};
use super::{Client, Homes, InstalledSkill, Place, PlaceKind, Workplace};

/// Who may start a skill, from the most to the fewest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkillAccess {
    On,
    UserOnly,
    Off,
}

/// One client's switches in one workplace.
pub struct Switches {
    client: Client,
    settings: Value,
    /// The names that Gemini or Copilot has disabled, sorted.
    disabled: Vec<String>,
    /// OpenCode's patterns for names, each with whether it denies them. The last that matches wins.
    patterns: Vec<(GlobMatcher, bool)>,
    /// The extensions that Gemini has disabled here.
    disabled_extensions: Vec<String>,
}

impl Switches {
    pub fn read(client: Client, homes: &Homes, workplace: Option<&Workplace>) -> Self {
        let settings = merged_settings(&homes.settings_files(client, workplace));
        let lists = [&settings["skills"]["disabled"], &settings["disabledSkills"]];
        let mut disabled: Vec<String> = lists.into_iter().flat_map(strings).map(str::to_lowercase).collect();
        disabled.sort();
        let pattern = |(names, action): (&String, &Value)| {
            Some((Glob::new(names).ok()?.compile_matcher(), action == "deny"))
        };
        let patterns = members(&settings["permission"]["skill"]).filter_map(pattern).collect();
        let disabled_extensions = match client {
            Client::Gemini => disabled_extensions(homes, workplace.map_or(&homes.home, |here| &here.folder)),
            _ => Vec::new(),
        };
        Self { client, settings, disabled, patterns, disabled_extensions }
    }

    /// Whether the client can still load skills itself. Where it cannot, that job has been handed to skilldb.
    pub fn has_own_loader(&self) -> bool {
        match self.client {
            Client::Gemini => self.settings["skills"]["enabled"] != false,
            Client::Opencode => self.settings["permission"]["skill"] != "deny",
            _ => true,
        }
    }

    pub fn access(&self, place: &Place, skill: &InstalledSkill) -> SkillAccess {
        let is_plugin = matches!(place.kind, PlaceKind::Plugin { .. });
        let is_on = match self.client {
            _ if !self.is_plugin_on(place) => false,
            Client::Claude if is_plugin => true,
            Client::Claude => match self.settings["skillOverrides"][skill.folder_name()].as_str() {
                Some("user-invocable-only") => return SkillAccess::UserOnly,
                state => state != Some("off"),
            },
            Client::Codex => self.is_on_in_codex(place, skill),
            Client::Gemini | Client::Copilot => {
                self.disabled.is_empty() || self.disabled.binary_search(&skill.name.to_lowercase()).is_err()
            }
            Client::Opencode => !self
                .patterns
                .iter()
                .rfind(|(names, _)| names.is_match(&skill.name))
                .is_some_and(|rule| rule.1),
            Client::Cursor => true,
        };
        if is_on { SkillAccess::On } else { SkillAccess::Off }
    }

    fn is_plugin_on(&self, place: &Place) -> bool {
        let PlaceKind::Plugin { key, is_on_by_default } = &place.kind else { return true };
        let switch = match self.client {
            Client::Gemini => return !self.disabled_extensions.contains(key),
            Client::Codex => &self.settings["plugins"][key]["enabled"],
            _ => &self.settings["enabledPlugins"][key],
        };
        switch.as_bool().unwrap_or(*is_on_by_default)
    }

    fn is_on_in_codex(&self, place: &Place, skill: &InstalledSkill) -> bool {
        let is_about_it = |rule: &&Value| match (rule["name"].as_str(), rule["path"].as_str().map(Path::new))
        {
            (Some(name), None) => name == place.name_in(Client::Codex, skill),
            // Codex writes the path with its links resolved, and people also write the folder.
            (None, Some(path)) => {
                let folder = if path.ends_with("SKILL.md") { path.parent().unwrap_or(path) } else { path };
                let own = place.folder_of(skill);
                own == folder
                    || (folder.ends_with(skill.folder_name()) || folder.ends_with(&skill.name))
                        && same_file::is_same_file(folder, own).unwrap_or(false)
            }
            _ => false,
        };
        let rules = self.settings["skills"]["config"].as_array();
        rules.and_then(|rules| rules.iter().rfind(is_about_it)).is_none_or(|rule| rule["enabled"] != false)
    }
}

/// Each rule is a folder, with `*` for all below it and `!` to disable. The last that matches wins.
fn disabled_extensions(homes: &Homes, here: &Path) -> Vec<String> {
    let file = homes.of(Client::Gemini).join("extensions/extension-enablement.json");
    let matches = |rule: &&str| match rule.trim_start_matches('!') {
        folder if folder.ends_with('*') => here.starts_with(folder.trim_end_matches('*')),
        folder => here == Path::new(folder),
    };
    let is_disabled = |rules: &Value| {
        strings(&rules["overrides"]).filter(matches).last().is_some_and(|rule| rule.starts_with('!'))
    };
    let extensions = read_settings(&file).unwrap_or_default();
    members(&extensions).filter(|(_, rules)| is_disabled(rules)).map(|(name, _)| name.clone()).collect()
}
