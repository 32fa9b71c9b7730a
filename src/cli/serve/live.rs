//! An index that follows its path when the nightly job replaces the file.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use same_file::Handle;

use crate::cli::output::note;
use crate::error::Result;
use crate::reader::Reader;

pub struct LiveIndex {
    path: PathBuf,
    open: Option<(Reader, Option<Stamp>)>,
}

/// A rename changes the handle, and a copy over the file changes the rest.
#[derive(PartialEq)]
struct Stamp(Handle, u64, SystemTime);

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    Some(Stamp(Handle::from_path(path).ok()?, metadata.len(), metadata.modified().ok()?))
}

impl LiveIndex {
    pub fn open(path: PathBuf) -> Result<Self> {
        let mut live = Self { path, open: None };
        live.with(|_| Ok(())).map(|()| live)
    }

    /// While the path holds no usable index, the last good one answers.
    pub fn with<T>(&mut self, work: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        // Stamped before it is opened, so that a file which arrives in between is noticed by the next call.
        let now = stamp(&self.path);
        let index = match self.open.take() {
            Some((index, known)) if known == now => index,
            Some((old, _)) => Reader::open(&self.path).unwrap_or_else(|cause| {
                note(format_args!("warning: still serving the previous index: {cause}"));
                old
            }),
            None => Reader::open(&self.path)?,
        };
        let result = work(&index);
        // Windows cannot replace a file that is open.
        self.open = (!cfg!(windows)).then_some((index, now));
        result
    }
}
