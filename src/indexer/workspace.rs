//! The two files that a run keeps beside its target, and the rename that publishes one of them.
//!
//! `NAME.resume` is both the lock and the journal of new vectors. `NAME.building` is the new index.
//! A finished run leaves neither; a failed one leaves only a journal that has something in it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use same_file::Handle;

use super::CancelHandle;
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::files::{Content, Destination, PendingFile};

/// How often a waiting run tries the lock. Blocking on it could not be cancelled.
const LOCK_RETRY: Duration = Duration::from_millis(50);

pub struct Workspace {
    target: PathBuf,
    pub building: PathBuf,
    pub journal_path: PathBuf,
    pub journal: File,
    /// The file at `building`, until it is published.
    pending: Option<PendingFile>,
    published: bool,
}

impl Workspace {
    /// Takes the lock on `target`, and begins the new file.
    pub fn claim(target: &Path, wait: bool, cancel: &CancelHandle) -> Result<Self> {
        let destination = Destination::following_links(target, Content::Index)?;
        let target = destination.path().to_owned();
        let journal_path = target.with_added_extension("resume");
        let journal = lock(&journal_path, &destination, wait, cancel)?;
        let pending = destination.begin_as("building")?;
        let building = pending.path().to_owned();
        Ok(Self { target, building, journal_path, journal, pending: Some(pending), published: false })
    }

    /// Whether this is the index or one of its working files, which may lie in a skill's folder.
    pub fn owns(&self, file: &Path) -> bool {
        let is_same = |own: &&PathBuf| {
            own.file_name() == file.file_name() && same_file::is_same_file(own, file).unwrap_or(false)
        };
        [&self.target, &self.building, &self.journal_path].iter().any(is_same)
    }

    /// A reader sees the old file or the new one, even if the power fails.
    pub fn publish(mut self) -> Result<()> {
        self.pending.take().map_or(Ok(()), PendingFile::commit)?;
        self.published = true;
        Ok(())
    }

    /// Ends a run that found the old file to be the right one.
    pub fn keep_old(mut self) {
        self.published = true;
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // The unfinished index goes first, while the lock still keeps other runs away.
        self.pending = None;
        if self.published || self.journal.metadata().is_ok_and(|journal| journal.len() == 0) {
            let _ = fs::remove_file(&self.journal_path);
        }
        // Closing the file is not enough while a child process that another thread is starting shares it.
        let _ = self.journal.unlock();
    }
}

fn lock(path: &Path, destination: &Destination, wait: bool, cancel: &CancelHandle) -> Result<File> {
    let target = destination.path();
    let unwritable = |cause| Failure::input(target, format!("cannot write in its folder: {cause}"));
    fs::create_dir_all(destination.folder()).map_err(unwritable)?;
    // The journal is cut short, which through a link would destroy another file.
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return Err(Failure::input(
            path,
            "the run's journal goes here, and this is not a plain file; remove it",
        ));
    }
    loop {
        let file = destination.open_companion(path).map_err(unwritable)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if wait => {
                cancel.check(target)?;
                std::thread::sleep(LOCK_RETRY);
                continue;
            }
            Err(TryLockError::WouldBlock) => {
                return Err(Failure::input(target, "another skilldb is writing it")
                    .of_kind(FailureKind::Busy)
                    .with_remedy(Remedy::Wait));
            }
            Err(TryLockError::Error(cause)) => return Err(Failure::io(path)(cause)),
            Ok(()) => {}
        }
        // The last holder may have removed the file between our opening and locking it.
        let held = file.try_clone().and_then(Handle::from_file).map_err(Failure::io(path))?;
        if Handle::from_path(path).is_ok_and(|named| named == held) {
            return Ok(file);
        }
    }
}
