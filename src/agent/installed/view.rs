//! The part of an index of installed skills that one agent may use in one folder, as things stand on disk now.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::InstalledIndex;
use super::ledger::{Ledger, project_stamp};
use crate::agent::invocation::{Invocation, shell};
use crate::agent::state::now;
use crate::error::Result;
use crate::reader::Reader;
use crate::skill::discover::installed::{
    Census, Client, InstalledSkill, Loadable, Place, PlaceKind, Workplace, loadable,
};

/// Each call looks only at folders, settings and `SKILL.md` files. After this many seconds a refresh looks at all.
const RECHECK_SECONDS: u64 = 900;

/// Why a skill that only the user may start is not offered.
pub const USER_ONLY: &str = "its frontmatter or the agent's settings say that only you may start it.";

pub struct AgentView {
    /// The client that it is for. One that the user does not have counts as unknown.
    pub client: Option<Client>,
    ledger: Ledger,
    /// The skills that are in sight, by id.
    entries: HashMap<String, ViewEntry>,
    workplace: Option<Workplace>,
    is_stale: bool,
}

struct ViewEntry {
    /// Its place in the ledger, and its place in that.
    at: Option<(usize, usize)>,
    name: Option<String>,
    model_invocable: bool,
}

/// Where an installed skill lies, and what the agent calls it.
pub struct LocalSkill<'a> {
    pub folder: PathBuf,
    /// Its name in the client, if the client can load it itself.
    pub name: Option<&'a str>,
    /// Whether it lies in a root that the user named, which the agent may not be allowed to read.
    pub is_outside: bool,
}

impl AgentView {
    /// Returns `None` for an index that was not built from installed skills.
    pub fn of(index: &Reader, client: Option<Client>, folder: Option<&Path>) -> Result<Option<Self>> {
        let Some(mut ledger) = Ledger::of(index)? else { return Ok(None) };
        let homes = &ledger.homes;
        let client = client.filter(|&client| homes.has(client));
        let workplace = folder.map(|folder| Workplace::at(folder, homes));
        let is_known =
            |here: &Workplace| ledger.projects.contains(&(here.folder.clone(), project_stamp(here, homes)));
        let can_be_known = |here: &&Workplace| here.folder.to_str().is_some() && here.folder.is_dir();
        let has_new_settings = ledger.watches.user.has_changed();
        let mut is_stale = has_new_settings
            || ledger.built.is_none()
            || now().abs_diff(ledger.checked) > RECHECK_SECONDS
            || !workplace.as_ref().filter(can_be_known).is_none_or(is_known);
        for (place, watch) in ledger.places.iter_mut().zip(&ledger.watches.places) {
            if place.counts(client, workplace.as_ref()) {
                is_stale |= watch.drop_deleted(place);
            }
        }
        if has_new_settings {
            Census::empty_withdrawn(&mut ledger.places, homes);
        }

        let skills = loadable(&ledger.places, homes, client, workplace.as_ref());
        let mut entries = HashMap::with_capacity(skills.len() + ledger.unplaced.len());
        for Loadable { at, skill, name, model_invocable, .. } in skills {
            let entry = ViewEntry { at: Some(at), name: name.map(String::from), model_invocable };
            if let Some(id) = &skill.id {
                entries.entry(id.clone()).or_insert(entry);
            }
        }
        for id in std::mem::take(&mut ledger.unplaced) {
            entries.insert(id, ViewEntry { at: None, name: None, model_invocable: true });
        }
        Ok(Some(Self { client, ledger, entries, workplace, is_stale }))
    }

    /// Where a skill of this index lies, whichever agent and project it is for.
    pub fn folder_in(index: &Reader, id: &str) -> Result<Option<PathBuf>> {
        let places = Ledger::of(index)?.map(|ledger| ledger.places).unwrap_or_default();
        let skills = places.iter().flat_map(|place| place.skills.iter().map(move |skill| (place, skill)));
        let mut folders = skills
            .filter(|(_, skill)| skill.id.as_deref() == Some(id))
            .map(|(place, skill)| place.folder_of(skill));
        Ok(folders.find(|folder| folder.is_dir()))
    }

    /// The numbers of the skills in sight, in order. `for_model` leaves out those that only the user may start.
    pub fn numbers(&self, index: &Reader, for_model: bool) -> Result<Arc<[u32]>> {
        let numbered = (0..).zip(index.store.unverified_ids()?);
        Ok(numbered.filter(|(_, id)| self.shows(id, for_model)).map(|(number, _)| number).collect())
    }

    pub fn shows(&self, id: &str, for_model: bool) -> bool {
        self.entries.get(id).is_some_and(|entry| entry.model_invocable || !for_model)
    }

    /// Why the agent is never offered this skill here, and what would change that. It continues a sentence.
    pub fn absence(&self, id: &str) -> Option<String> {
        if let Some(entry) = self.entries.get(id) {
            return (!entry.model_invocable).then(|| USER_ONLY.to_owned());
        }
        let agent = self.client.map_or("the agent", Client::title);
        let holders: Vec<(&Place, &InstalledSkill)> = (self.ledger.places.iter())
            .filter_map(|place| {
                Some((place, place.skills.iter().find(|skill| skill.id.as_deref() == Some(id))?))
            })
            .collect();
        let here = self.workplace.as_ref();
        if let Some((place, skill)) = holders.iter().find(|(place, _)| place.counts(self.client, here)) {
            let name = self.client.map(|client| place.name_in(client, skill));
            return Some(match name.and_then(|name| self.id_of(&name)) {
                Some(other) => {
                    format!("{agent} loads {other} in its place, as they have one name. Rename one of them.")
                }
                None if self.client.is_some_and(|client| !place.finds(client, skill)) => {
                    format!("it lies too deep in {} for {agent} to find.", place.path.display())
                }
                None => format!("it is switched off in the settings of {agent}."),
            });
        }
        let Some((place, skill)) = holders.iter().min_by_key(|(place, _)| !place.counts(None, here)) else {
            return Some("it is no longer installed.".into());
        };
        if let Some(project) = place.project.as_ref().filter(|_| !place.counts(None, here)) {
            return Some(format!("it counts only in the project {}.", project.folder.display()));
        }
        let base = place.project.as_ref().map(|project| project.folder.as_path());
        let shared =
            self.client.map(|client| self.ledger.homes.skills_folder(client, base)).unwrap_or_default();
        let [from, to] = [place.folder_of(skill), shared].map(|path| shell(&path.to_string_lossy()));
        Some(format!(
            "{agent} does not read {}. This shares the skill with it:\n  mkdir -p {to} && ln -s {from} {to}/",
            place.path.display()
        ))
    }

    pub fn local(&self, id: &str) -> Option<LocalSkill<'_>> {
        let entry = self.entries.get(id)?;
        let (place, skill) = entry.at?;
        let place = &self.ledger.places[place];
        Some(LocalSkill {
            folder: place.folder_of(&place.skills[skill]),
            name: entry.name.as_deref(),
            is_outside: place.kind == PlaceKind::Named,
        })
    }

    /// The id of the skill that the client calls this.
    pub fn id_of(&self, name: &str) -> Option<&str> {
        let named = self.entries.iter().filter(|(_, entry)| entry.name.as_deref() == Some(name));
        named.map(|(id, _)| id.as_str()).min()
    }

    /// Starts a refresh in the background if anything has changed, unless one is running or has just failed.
    pub fn keep_fresh(&self, invocation: &Invocation) -> Result<()> {
        if self.is_stale {
            let folder = self.workplace.as_ref().map(|here| here.folder.as_path());
            InstalledIndex::at(&invocation.index).start_refresh(invocation, folder)?;
        }
        Ok(())
    }
}
