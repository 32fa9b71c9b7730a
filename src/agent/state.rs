//! The user's state folder, which holds all that skilldb remembers outside an index.
//!
//! Its files name local paths and may quote prompts, so only their owner can enter it.

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{Failure, Result};
use crate::skill::discover::path_variable;

/// The path of `name` in the state folder. Neither need exist.
pub fn state_path(name: &str) -> Result<PathBuf> {
    let base = path_variable("XDG_STATE_HOME").or_else(|| Some(std::env::home_dir()?.join(".local/state")));
    let base = base.ok_or_else(|| Failure::invalid("there is no home folder to keep state in; set HOME"))?;
    Ok(base.join("skilldb").join(name))
}

/// Makes the folders above a state file.
pub fn make_folder_for(file: &Path) -> Result<()> {
    let Some(folder) = file.parent() else { return Ok(()) };
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(Failure::io(folder))
}

/// Seconds since 1970.
pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}
