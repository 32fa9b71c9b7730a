//! An index that follows its path when the nightly job replaces the file.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use same_file::Handle;

use crate::error::{Failure, Result};
use crate::reader::Reader;

pub struct LiveIndex {
    path: PathBuf,
    state: Mutex<LiveState>,
}

struct LiveState {
    loaded: Option<LoadedIndex>,
    on_failed_reload: Box<dyn FnMut(&Failure) + Send>,
}

struct LoadedIndex {
    /// A call keeps the index that it began with, even if another is published meanwhile.
    reader: Arc<Reader>,
    /// What was at the path on the last look.
    seen: Option<FileStamp>,
    /// Whether that could not be opened. The cause may pass with no change to the stamp, as wrong permissions do.
    is_fallback: bool,
}

impl LoadedIndex {
    /// Whether the file that it reads is the one that has changed, as when `cp` is writing over it.
    fn was_overwritten(&self, now: Option<&FileStamp>) -> bool {
        !self.is_fallback && self.seen.as_ref().zip(now).is_some_and(|(seen, now)| seen.handle == now.handle)
    }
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
        let state = Mutex::new(LiveState { loaded: None, on_failed_reload: Box::new(|_| {}) });
        let live = Self { path: path.to_owned(), state };
        live.current()?;
        Ok(live)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn on_failed_reload(&mut self, listener: impl FnMut(&Failure) + Send + 'static) {
        self.state().on_failed_reload = Box::new(listener);
    }

    /// While the path holds no usable index, the last good one answers, and each call tries the path again.
    pub fn current(&self) -> Result<Arc<Reader>> {
        let mut state = self.state();
        let loaded = state.take_newest(&self.path)?;
        let reader = loaded.reader.clone();
        // Windows cannot replace a file that is open.
        if !cfg!(windows) {
            state.loaded = Some(loaded);
        }
        Ok(reader)
    }

    /// Whether the last look found no usable index at the path.
    pub fn is_fallback(&self) -> bool {
        self.state().loaded.as_ref().is_some_and(|loaded| loaded.is_fallback)
    }

    fn state(&self) -> MutexGuard<'_, LiveState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl LiveState {
    fn take_newest(&mut self, path: &Path) -> Result<LoadedIndex> {
        // The stamp is taken first, so that a file which arrives during the opening is noticed by the next call.
        let seen = FileStamp::of(path);
        if let Some(current) = self.loaded.take_if(|loaded| loaded.seen == seen && !loaded.is_fallback) {
            return Ok(current);
        }
        match (Reader::open(path).map(Arc::new), self.loaded.take()) {
            (Ok(reader), _) => Ok(LoadedIndex { reader, seen, is_fallback: false }),
            (Err(failure), Some(previous)) if !previous.was_overwritten(seen.as_ref()) => {
                if previous.seen != seen {
                    (self.on_failed_reload)(&failure);
                }
                Ok(LoadedIndex { reader: previous.reader, seen, is_fallback: true })
            }
            (Err(failure), _) => Err(failure),
        }
    }
}
