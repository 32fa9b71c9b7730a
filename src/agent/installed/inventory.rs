//! All the installed skills of an index, whichever agent and project they are for, beside what is on disk now.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Notices;
use super::ledger::Ledger;
use crate::agent::listing::Listing;
use crate::error::Result;
use crate::reader::Reader;
use crate::skill::discover::installed::{Census, Client, InstalledSkill, Place, PlaceKind, Workplace};

pub struct Inventory(Ledger);

/// How the skills on disk differ from those that were indexed.
#[derive(Default)]
pub struct Drift {
    /// Whether a skill may have come, changed or gone.
    pub has_changed: bool,
    /// The ids of the skills that are deleted or uninstalled.
    pub gone: HashSet<String>,
}

impl Drift {
    /// The numbers of the entries that are not gone, in order, unless that is all.
    pub fn remaining(&self, index: &Reader) -> Result<Option<Arc<[u32]>>> {
        if self.gone.is_empty() {
            return Ok(None);
        }
        let numbered = (0..).zip(index.store.unverified_ids()?);
        Ok(Some(numbered.filter(|(_, id)| !self.gone.contains(id)).map(|(number, _)| number).collect()))
    }
}

impl Inventory {
    /// Returns `None` for an index that was not built from installed skills.
    pub fn of(index: &Reader) -> Result<Option<Self>> {
        Ok(Ledger::of(index)?.map(Self))
    }

    pub fn notices(&self) -> &Notices {
        &self.0.notices
    }

    /// Whether the skills' bodies have their vectors, which `setup` leaves to the background.
    pub fn is_complete(&self) -> bool {
        self.0.built.is_some()
    }

    /// Looks at the known folders and `SKILL.md` files, and for new folders of the user's or of the project here.
    pub fn drift(self, folder: Option<&Path>) -> Drift {
        let Ledger { homes, mut places, watches, .. } = self.0;
        let mut drift = Drift::default();
        let ids = |places: &[Place]| -> HashSet<String> {
            places.iter().flat_map(|place| &place.skills).filter_map(|skill| skill.id.clone()).collect()
        };
        let indexed = ids(&places);
        for (place, watch) in places.iter_mut().zip(&watches.places) {
            drift.has_changed |= watch.drop_deleted(place);
        }
        let mut possible = folder.map_or(Vec::new(), |here| Workplace::at(here, &homes).usual_places(&homes));
        if watches.user.has_changed() {
            possible.extend(Census::empty_withdrawn(&mut places, &homes));
        }
        let is_new = |other: &Place| other.is_usable() && places.iter().all(|known| known.path != other.path);
        drift.gone = &indexed - &ids(&places);
        drift.has_changed |= !drift.gone.is_empty() || possible.iter().any(is_new);
        drift
    }

    /// Each indexed skill's `SKILL.md`, by id. Those from Git or an archive have none.
    pub fn files(&self) -> HashMap<String, PathBuf> {
        let located = |(place, skill): (&Place, &InstalledSkill)| {
            Some((skill.id.clone()?, place.path.join(&skill.file)))
        };
        // Of several ways to one skill, the first is kept.
        self.skills().filter_map(located).rev().collect()
    }

    /// Whether this file belongs to a plugin, whose next update replaces it.
    pub fn is_in_plugin(&self, file: &Path) -> bool {
        let mut holders = self.0.places.iter().filter(|place| file.starts_with(&place.path));
        holders.any(|place| matches!(place.kind, PlaceKind::Plugin { .. }))
    }

    /// The name and the folder of each skill that was left out because it is switched off or excluded.
    pub fn switched_off(&self) -> Vec<(&str, PathBuf)> {
        let (indexed, rest): (Vec<_>, Vec<_>) = self.skills().partition(|(_, skill)| skill.id.is_some());
        let mut seen: HashSet<&str> = indexed.into_iter().map(|(_, skill)| skill.folder_name()).collect();
        let distinct = rest.into_iter().filter(|(_, skill)| seen.insert(skill.folder_name()));
        distinct.map(|(place, skill)| (skill.folder_name(), place.folder_of(skill))).collect()
    }

    /// What each of the user's clients lists when it works in this folder.
    pub fn listings(&self, folder: &Path) -> Vec<Listing> {
        let Ledger { homes, places, .. } = &self.0;
        let (here, clients) = (Workplace::at(folder, homes), Client::ALL.into_iter());
        let own = clients.filter(|&client| homes.has(client));
        own.filter_map(|client| Listing::of_installed(client, places, homes, &here)).collect()
    }

    fn skills(&self) -> impl DoubleEndedIterator<Item = (&Place, &InstalledSkill)> {
        self.0.places.iter().flat_map(|place| place.skills.iter().map(move |skill| (place, skill)))
    }
}
