//! An index that follows its path when the nightly job replaces the file.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use same_file::Handle;

use crate::error::{Failure, Result};
use crate::reader::Reader;

pub struct LiveIndex {
    path: PathBuf,
    loaded: Option<LoadedIndex>,
    pub on_failed_reload: Box<dyn FnMut(&Failure) + Send>,
}

struct LoadedIndex {
    reader: Reader,
    /// What was at the path on the last look.
    seen: Option<FileStamp>,
    /// Whether that could not be opened. The cause may pass with no change to the stamp, as wrong permissions do.
    is_stale: bool,
}

/// A rename changes the handle, and a copy over the file changes the rest.
#[derive(PartialEq)]
struct FileStamp {
    handle: Handle,
    bytes: u64,
    modified: SystemTime,
}

impl FileStamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(Metadata::is_file)?;
        Some(Self {
            handle: Handle::from_path(path).ok()?,
            bytes: metadata.len(),
            modified: metadata.modified().ok()?,
        })
    }
}

impl LiveIndex {
    pub fn open(path: &Path) -> Result<Self> {
        let mut live = Self { path: path.to_owned(), loaded: None, on_failed_reload: Box::new(|_| {}) };
        live.with(|_| Ok(()))?;
        Ok(live)
    }

    /// While the path holds no usable index, the last good one answers, and each call tries the path again.
    pub fn with<T>(&mut self, work: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        let loaded = self.take_newest()?;
        let result = work(&loaded.reader);
        // Windows cannot replace a file that is open.
        if !cfg!(windows) {
            self.loaded = Some(loaded);
        }
        result
    }

    fn take_newest(&mut self) -> Result<LoadedIndex> {
        // The stamp is taken first, so that a file which arrives during the opening is noticed by the next call.
        let seen = FileStamp::of(&self.path);
        if let Some(current) = self.loaded.take_if(|loaded| loaded.seen == seen && !loaded.is_stale) {
            return Ok(current);
        }
        match (Reader::open(&self.path), self.loaded.take()) {
            (Ok(reader), _) => Ok(LoadedIndex { reader, seen, is_stale: false }),
            (Err(failure), Some(previous)) => {
                if previous.seen != seen {
                    (self.on_failed_reload)(&failure);
                }
                Ok(LoadedIndex { reader: previous.reader, seen, is_stale: true })
            }
            (Err(failure), None) => Err(failure),
        }
    }
}
