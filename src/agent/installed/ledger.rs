//! What is remembered of an index of installed skills, and the stamps that tell when it is out of date.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Notices;
use super::recipe::Recipe;
use crate::agent::state::{self, digest, state_path};
use crate::error::{Failure, Remedy, Result};
use crate::reader::Reader;
use crate::skill::discover::installed::{Census, Client, Homes, Place, Workplace};

#[derive(Serialize, Deserialize)]
pub struct Ledger {
    pub homes: Homes,
    pub recipe: Recipe,
    /// The labels of the index's roots. An index with any other has been built by something else since.
    pub labels: Vec<String>,
    pub places: Vec<Place>,
    pub watches: Watches,
    /// The folders that an agent has worked in, the latest last, each with its [`project_stamp`].
    pub projects: Vec<(PathBuf, u64)>,
    /// The ids that lie in no place, such as a Git root's.
    pub unplaced: Vec<String>,
    /// A stamp of every file that the index was built from, or none while it has only cards.
    pub built: Option<u64>,
    /// When all of those were last looked at, or 0 if some changed meanwhile.
    pub checked: u64,
    #[serde(default)]
    pub notices: Notices,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Watches {
    /// The user's settings and manifests, and the folders of skills that may yet appear.
    pub user: Watch,
    /// For each place, its folders that are no skills, with a stamp of them and of its `SKILL.md` files.
    pub places: Vec<Watch>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub paths: Vec<PathBuf>,
    pub stamp: u64,
}

impl Ledger {
    /// The path of one of the state files that belong to an index.
    pub fn file(index: &Path, extension: &str) -> Result<PathBuf> {
        let real =
            index.canonicalize().or_else(|_| std::path::absolute(index)).map_err(Failure::io(index))?;
        state_path(&format!("installed/{}.{extension}", digest(&[real.as_os_str().as_encoded_bytes()])))
    }

    /// The ledger of this index, if it is one of installed skills.
    pub fn of(index: &Reader) -> Result<Option<Self>> {
        // Without a home folder nothing is installed.
        let Ok(file) = Self::file(&index.store.path, "json") else { return Ok(None) };
        let labels = &index.settings().labels;
        if labels.is_empty() || !file.exists() {
            return Ok(None);
        }
        let ledger: Option<Self> =
            state::load(&file).map_err(|failure| failure.with_remedy(Remedy::IndexInstalled))?;
        Ok(ledger.filter(|ledger| labels.iter().all(|label| ledger.labels.contains(label))))
    }

    pub fn save(&self, index: &Path) -> Result<()> {
        state::save(&Self::file(index, "json")?, self)
    }
}

impl Watches {
    pub fn of(census: &Census) -> Self {
        let user = Watch { stamp: Stamp::of(&census.watched).value(), paths: census.watched.clone() };
        Self { user, places: census.places.iter().map(Watch::of_place).collect() }
    }
}

impl Watch {
    fn of_place(place: &Place) -> Self {
        let mut paths = place.groups();
        // A broken skill counts as a group, and mending its file need not touch its folder.
        let broken = paths.iter().map(|group| group.join("SKILL.md")).filter(|file| file.exists());
        paths.extend(broken.collect::<Vec<_>>());
        let mut watch = Self { paths, stamp: 0 };
        watch.stamp = watch.sweep(place).0;
        watch
    }

    pub fn has_changed(&self) -> bool {
        Stamp::of(&self.paths).value() != self.stamp
    }

    /// Takes the deleted skills out of a place, and returns whether anything in it has changed.
    pub fn drop_deleted(&self, place: &mut Place) -> bool {
        let (stamp, exists) = self.sweep(place);
        let mut exists = exists.into_iter();
        place.skills.retain(|_| exists.next() == Some(true));
        stamp != self.stamp
    }

    /// The stamp that a place has now, and whether each of its skills is still there.
    fn sweep(&self, place: &Place) -> (u64, Vec<bool>) {
        let mut stamp = Stamp::of(&self.paths);
        let exists = place.skills.iter().map(|skill| stamp.add(&place.path.join(&skill.file))).collect();
        (stamp.value(), exists)
    }
}

/// A stamp of the settings that count in a workplace, and of the folders of skills that it could have.
pub fn project_stamp(workplace: &Workplace, homes: &Homes) -> u64 {
    let mut paths: Vec<PathBuf> = workplace.usual_places(homes).into_iter().map(|place| place.path).collect();
    paths.extend(Client::ALL.iter().flat_map(|&client| homes.settings_files(client, Some(workplace))));
    Stamp::of(&paths).value()
}

/// A hash of what the file system says of some files, which changes when one of them does.
#[derive(Default)]
pub struct Stamp(DefaultHasher);

impl Stamp {
    fn of(paths: &[PathBuf]) -> Self {
        let mut stamp = Self::default();
        paths.iter().for_each(|path| _ = stamp.add(path));
        stamp
    }

    /// Returns whether the file exists.
    pub fn add(&mut self, path: &Path) -> bool {
        let found = path.metadata().ok();
        found.as_ref().map(|found| (found.len(), found.modified().ok())).hash(&mut self.0);
        // Nix gives every file one time, so only its inode tells a new version from the old.
        #[cfg(unix)]
        found.as_ref().map(std::os::unix::fs::MetadataExt::ino).hash(&mut self.0);
        found.is_some()
    }

    pub fn add_text(&mut self, text: &str) {
        text.hash(&mut self.0);
    }

    pub fn value(&self) -> u64 {
        self.0.finish()
    }
}
