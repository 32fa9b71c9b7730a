//! The two files that a run keeps beside its target, and the rename that publishes one of them.
//!
//! `NAME.resume` is both the lock and the journal of new vectors. `NAME.building` is the new index.
//! A finished run leaves neither; a failed one leaves only a journal that has something in it.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::error::{Failure, FailureKind, Remedy, Result};

pub struct Workspace {
    target: PathBuf,
    pub building: PathBuf,
    pub journal_path: PathBuf,
    pub journal: File,
    published: bool,
}

impl Workspace {
    pub fn claim(target: &Path, wait: bool) -> Result<Self> {
        // A link keeps pointing at the index.
        let target = if target.is_symlink() {
            target.canonicalize().map_err(Failure::io(target))?
        } else {
            target.to_owned()
        };
        let beside = |suffix: &str| target.with_added_extension(suffix);
        let (journal_path, building) = (beside("resume"), beside("building"));
        let journal = lock(&journal_path, &target, wait)?;
        match fs::remove_file(&building) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Failure::io(&building)(cause)),
            _ => Ok(Self { target, building, journal_path, journal, published: false }),
        }
    }

    /// Whether this is the index or its journal, which may lie in a skill's folder.
    pub fn owns(&self, file: &Path) -> bool {
        let is_same = |own: &&PathBuf| {
            own.file_name() == file.file_name() && same_file::is_same_file(own, file).unwrap_or(false)
        };
        [&self.target, &self.journal_path].iter().any(is_same)
    }

    /// A reader sees the old file or the new one, even if the power fails.
    pub fn publish(mut self) -> Result<()> {
        let file = File::options().write(true).open(&self.building).map_err(Failure::io(&self.building))?;
        if let Ok(old) = self.target.metadata() {
            file.set_permissions(old.permissions()).map_err(Failure::io(&self.building))?;
        }
        file.sync_all().map_err(|cause| Failure::unwritten(&self.building, cause))?;
        fs::rename(&self.building, &self.target).map_err(Failure::io(&self.target))?;
        self.published = true;
        // Not every system can sync a folder, and the file is in place either way.
        let _ = File::open(folder_of(&self.target)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // Whatever cannot be removed now, the next run removes.
        let _ = fs::remove_file(&self.building);
        if self.published || self.journal.metadata().is_ok_and(|journal| journal.len() == 0) {
            let _ = fs::remove_file(&self.journal_path);
        }
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn lock(path: &Path, target: &Path, wait: bool) -> Result<File> {
    let unwritable = |cause| Failure::input(target, format!("cannot write in its folder: {cause}"));
    fs::create_dir_all(folder_of(path)).map_err(unwritable)?;
    // The journal is cut short, which through a link would destroy another file.
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return Err(Failure::input(
            path,
            "the run's journal goes here, and this is not a plain file; remove it",
        ));
    }
    loop {
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)
            .map_err(unwritable)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if wait => file.lock().map_err(Failure::io(path))?,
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
