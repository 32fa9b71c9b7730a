//! Where repositories and archives are unpacked. A tree there is whole and never changes, so runs may share it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::path_variable;
use crate::math::{hash_of, hex};

/// Once a source has a newer tree, an older one stays this long after its last use, for runs that still read it.
const KEPT_FOR: Duration = Duration::from_secs(12 * 60 * 60);
/// A tree's time of last use is that of this file beside it.
const USED: &str = "used";
const TREE: &str = "tree";

/// The folder that holds every source's trees.
pub fn folder() -> Option<PathBuf> {
    let shared = || path_variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    Some(path_variable("SKILLDB_CACHE").or_else(|| Some(shared()?.join("skilldb")))?.join("sources"))
}

/// The trees of one source, by revision.
pub struct TreeCache(PathBuf);

impl TreeCache {
    /// `names` tell the source from all others.
    pub fn open(names: &[&str]) -> io::Result<Self> {
        let top = folder().ok_or_else(|| io::Error::other("there is no home folder; set SKILLDB_CACHE"))?;
        let own = top.join(hex(&hash_of(&names.iter().map(|name| name.as_bytes()).collect::<Vec<_>>())));
        let mut builder = fs::DirBuilder::new();
        // Private repositories end up here.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&own).and_then(|()| own.canonicalize()).map(Self).map_err(|cause| {
            let top = top.display();
            io::Error::other(format!(
                "cannot write in the cache {top}: {cause}; set SKILLDB_CACHE to another"
            ))
        })
    }

    pub fn get(&self, revision: &str) -> Option<PathBuf> {
        let entry = self.0.join(revision);
        let tree = Some(entry.join(TREE)).filter(|tree| tree.is_dir())?;
        // A cache that cannot be written can still be read.
        let _ = fs::write(entry.join(USED), revision);
        Some(tree)
    }

    /// A folder that is removed when it is dropped.
    pub fn scratch(&self) -> io::Result<tempfile::TempDir> {
        tempfile::tempdir_in(&self.0)
    }

    /// Has `fill` write a revision's tree into an empty folder, and returns the place where that is kept.
    pub fn add(&self, revision: &str, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<PathBuf> {
        let scratch = self.scratch()?;
        fs::create_dir(scratch.path().join(TREE))?;
        fill(&scratch.path().join(TREE))?;
        let renamed = fs::rename(scratch.path(), self.0.join(revision));
        // Another run may have got there first, with the same tree.
        let tree =
            self.get(revision).ok_or_else(|| renamed.err().unwrap_or(io::ErrorKind::NotFound.into()))?;
        self.remove_unused();
        Ok(tree)
    }

    /// Also removes what a killed run left. What cannot be removed only takes space.
    fn remove_unused(&self) {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let used =
                entry.join(USED).metadata().or_else(|_| entry.metadata()).and_then(|file| file.modified());
            if used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
                // A tree that is half removed must not pass for its revision.
                let _ = self.scratch().and_then(|bin| fs::rename(&entry, bin.path().join(TREE)));
            }
        }
    }
}
