//! Setting an agent up to use the hook and the server, and undoing that.
//!
//! A record in the user's state folder lists each value that was written, so that nothing else is ever removed.

mod change;
mod document;
mod edit;
mod json;
mod status;
mod toml;
mod wanted;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::change::FileRecord;
pub use self::change::SettingsChange;
pub use self::status::{HookSource, find_hook, is_shell_operator};
pub use self::wanted::{Purpose, Setting, as_object, hook_settings, hooks_file, prompt_event};
use super::installed::{InstalledIndex, KnownPlaces};
use super::invocation::{Invocation, is_program};
use super::listing::Listing;
use super::state::{self, state_path};
use crate::error::{Failure, Result};
use crate::skill::discover::installed::{Census, Client, Homes, Place, Workplace};

const ALL_PURPOSES: [Purpose; 3] = [Purpose::Hook, Purpose::Server, Purpose::Listing];

#[derive(Default, Serialize, Deserialize)]
struct SetupRecord {
    files: BTreeMap<PathBuf, FileRecord>,
    /// The clients whose listing is kept hidden, each with the index that stands in for it.
    hidden: BTreeMap<Client, PathBuf>,
    /// The eagerness that each client's hook was given, if not the default.
    #[serde(default)]
    eagerness: BTreeMap<Client, f64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SetupAction {
    /// A listing that was hidden before stays hidden, and a hook keeps its eagerness unless one is chosen.
    Add {
        hide_listing: bool,
        eagerness: Option<EagernessChoice>,
    },
    Undo,
    /// Undo only the hiding.
    ShowListing,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EagernessChoice {
    /// That of the index's model.
    Default,
    Fixed(f64),
}

/// One run of setup.
pub struct Setup {
    pub clients: Vec<Client>,
    action: SetupAction,
    homes: Homes,
    invocation: Invocation,
    workplace: Workplace,
    places: Vec<Place>,
}

/// What a run does for one client.
pub struct ClientPlan {
    pub client: Client,
    pub changes: Vec<SettingsChange>,
    /// What the user must do or know.
    pub notes: Vec<String>,
    /// What its own listing of the skills costs, where that is known.
    pub listing: Option<Listing>,
    /// Whether that listing is hidden once the changes are made.
    pub is_hidden: bool,
}

impl Setup {
    /// With no clients named, it is for those that the user has or, to undo, for those that were set up.
    pub fn new(named: &[Client], action: SetupAction, index: &Path, folder: &Path) -> Result<Self> {
        let homes = Homes::from_environment()?;
        let record = SetupRecord::load()?;
        let is_adding = matches!(action, SetupAction::Add { .. });
        let is_meant = |client: &Client| match named {
            [] if is_adding => homes.has(*client) || is_program(client.name()),
            [] => {
                record.files.values().any(|file| file.client == *client) || record.hidden.contains_key(client)
            }
            named => named.contains(client),
        };
        let clients = Client::ALL.into_iter().filter(is_meant).collect();
        let mut places = Vec::new();
        if is_adding {
            let known = InstalledIndex::at(index).known_places();
            let (known, mut folders) = known.map(|known| (known.places, known.folders)).unwrap_or_default();
            folders.push(folder.to_owned());
            places = Census::take(&homes, &folders, &known)?.places;
        }
        let (invocation, workplace) = (Invocation::lasting(index)?, Workplace::at(folder, &homes));
        Ok(Self { clients, action, homes, invocation, workplace, places })
    }

    /// What would change. Nothing is written.
    pub fn plan(&self) -> Result<Vec<ClientPlan>> {
        let record = SetupRecord::load()?;
        Ok(self.clients.iter().map(|&client| self.plan_for(client, &record)).collect())
    }

    /// Makes the changes, from the files as they are now, since a client may have written them meanwhile.
    pub fn apply(&self) -> Result<Vec<ClientPlan>> {
        SetupRecord::update(|record| {
            let mut plans: Vec<_> =
                self.clients.iter().map(|&client| self.plan_for(client, record)).collect();
            for plan in &mut plans {
                plan.changes.iter_mut().for_each(|change| record.write(change));
                if plan.is_hidden {
                    record.hidden.insert(plan.client, self.invocation.index.clone());
                } else {
                    record.hidden.remove(&plan.client);
                }
                match self.eagerness(plan.client, record) {
                    Some(eagerness) => record.eagerness.insert(plan.client, eagerness),
                    None => record.eagerness.remove(&plan.client),
                };
            }
            plans
        })
    }

    fn plan_for(&self, client: Client, record: &SetupRecord) -> ClientPlan {
        let mut plan =
            ClientPlan { client, changes: Vec::new(), notes: Vec::new(), listing: None, is_hidden: false };
        let SetupAction::Add { hide_listing, .. } = self.action else {
            let purposes: &[Purpose] =
                if self.action == SetupAction::Undo { &ALL_PURPOSES } else { &[Purpose::Listing] };
            plan.changes = record.changes(client, purposes, Vec::new());
            return plan;
        };
        let mut wanted = Vec::new();
        let eagerness = self.eagerness(client, record).map(|eagerness| eagerness.to_string());
        if let Some(plugin) = status::our_plugin(client, &self.homes, None) {
            plan.notes.push(format!("The plugin {plugin} gives it the hook and the server."));
            let advice =
                "The plugin's hook takes no --eagerness. To set one, remove the plugin and run setup again.";
            plan.notes.extend(eagerness.map(|_| advice.to_owned()));
        } else {
            let flags: Vec<&str> = eagerness.iter().flat_map(|value| ["--eagerness", value]).collect();
            wanted.extend(hook_settings(client, &self.homes, &self.invocation, &flags));
            wanted.push(wanted::server_setting(client, &self.homes, &self.invocation));
        }
        plan.is_hidden =
            (hide_listing || record.hidden.contains_key(&client)) && wanted::can_hide_listing(client);
        if plan.is_hidden {
            wanted.extend(wanted::listing_settings(client, &self.homes, &self.places));
        } else if hide_listing {
            plan.notes
                .push("It has no setting that hides its listing and leaves the skills loadable.".into());
        }
        plan.changes = record.changes(client, &ALL_PURPOSES, wanted);
        let is_refused = |change: &SettingsChange| {
            let mut refused =
                change.edits.left.iter().chain(change.edits.added.iter().filter(|_| change.fault.is_some()));
            // Claude Code has a setting for each skill, and the user's own choice for a few refuses nothing.
            refused.any(|setting| setting.purpose == Purpose::Listing)
                && (client != Client::Claude || change.fault.is_some())
        };
        plan.is_hidden &= !plan.changes.iter().any(is_refused);
        plan.listing = Listing::of_installed(client, &self.places, &self.homes, &self.workplace);
        plan.notes.extend(
            status::obstacle(client, &self.homes, Some(&self.workplace)).map(|failure| format!("{failure}.")),
        );
        plan.notes.extend(approval_note(client).map(str::to_owned));
        plan
    }

    /// The eagerness that the client's hook is to have, if not the default.
    fn eagerness(&self, client: Client, record: &SetupRecord) -> Option<f64> {
        match self.action {
            SetupAction::Add { eagerness: Some(EagernessChoice::Fixed(eagerness)), .. } => Some(eagerness),
            SetupAction::Add { eagerness: Some(EagernessChoice::Default), .. } | SetupAction::Undo => None,
            _ => record.eagerness.get(&client).copied(),
        }
    }

    /// The settings files in which one of these clients, or with none named any client, still runs the hook.
    pub fn remaining_hooks(&self, named: &[Client]) -> Vec<PathBuf> {
        let clients = Client::ALL.into_iter().filter(|client| named.is_empty() || named.contains(client));
        let file = |client| match find_hook(client, &self.homes, &self.workplace) {
            Ok(Some(HookSource::Settings { file, .. })) => Some(file),
            _ => None,
        };
        clients.filter_map(file).collect()
    }
}

/// The clients whose listing is hidden.
pub fn hidden_listings() -> Result<Vec<Client>> {
    Ok(SetupRecord::load()?.hidden.into_keys().collect())
}

/// Whether any client's settings still hold something that setup wrote.
pub fn is_set_up() -> Result<bool> {
    Ok(!SetupRecord::load()?.files.is_empty())
}

/// Hides the skills that have come since setup, and drops the settings of those that have gone.
///
/// Only Claude Code has a setting for each skill. The others' one switch needs no upkeep.
pub fn keep_listing_hidden(index: &Path) -> Result<()> {
    let stands_in = |record: &SetupRecord| {
        record
            .hidden
            .get(&Client::Claude)
            .is_some_and(|own| same_file::is_same_file(own, index).unwrap_or(false))
    };
    if !stands_in(&SetupRecord::load()?) {
        return Ok(());
    }
    let Some(KnownPlaces { homes, places, .. }) = InstalledIndex::at(index).known_places() else {
        return Ok(());
    };
    SetupRecord::update(|record| {
        if stands_in(record) {
            let wanted = wanted::listing_settings(Client::Claude, &homes, &places);
            for mut change in record.changes(Client::Claude, &[Purpose::Listing], wanted) {
                record.write(&mut change);
            }
        }
    })
}

/// What a client asks of its user before it runs what was added. skilldb never answers for them.
fn approval_note(client: Client) -> Option<&'static str> {
    match client {
        Client::Codex => {
            Some("Codex runs a new hook only once you approve it: start codex, and review it with /hooks.")
        }
        Client::Gemini => Some("Gemini CLI starts servers and hooks only in a folder that you have trusted."),
        _ => None,
    }
}

impl SetupRecord {
    fn load() -> Result<Self> {
        Ok(state::load(&state_path("setup.json")?)?.unwrap_or_default())
    }

    /// Lets `change` work on the record while no other process does.
    fn update<T>(change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let path = state_path("setup.lock")?;
        let lock = state::open_lock(&path)?;
        lock.lock().map_err(Failure::io(&path))?;
        let mut record = Self::load()?;
        let outcome = change(&mut record);
        state::save(&state_path("setup.json")?, &record)?;
        Ok(outcome)
    }

    /// A change for each of the client's files that has a setting of these purposes, or should have.
    fn changes(&self, client: Client, purposes: &[Purpose], wanted: Vec<Setting>) -> Vec<SettingsChange> {
        let mut by_file: BTreeMap<PathBuf, Vec<Setting>> = BTreeMap::new();
        for (file, record) in self.files.iter().filter(|(_, record)| record.client == client) {
            if record.additions.settings.iter().any(|(setting, _)| purposes.contains(&setting.purpose)) {
                by_file.entry(file.clone()).or_default();
            }
        }
        for setting in wanted {
            by_file.entry(setting.file.clone()).or_default().push(setting);
        }
        let record = |file: &Path| self.files.get(file).cloned().unwrap_or_else(|| FileRecord::new(client));
        by_file
            .into_iter()
            .map(|(file, wanted)| SettingsChange::plan(&file, record(&file), purposes, wanted))
            .collect()
    }

    fn write(&mut self, change: &mut SettingsChange) {
        change.write();
        if change.fault.is_some() {
            return;
        }
        if change.record.additions.settings.is_empty() {
            self.files.remove(&change.file);
        } else {
            self.files.insert(change.file.clone(), change.record.clone());
        }
    }
}
