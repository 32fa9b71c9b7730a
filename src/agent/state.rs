//! The user's state folder, which holds all that skilldb remembers outside an index.
//!
//! Its files name local paths and may quote prompts, so only their owner can enter it.

use std::fs::{self, DirBuilder, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Failure, Result};
use crate::files;
use crate::math::hash_of;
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

/// A short name for something whose own name may be long, private or no file name.
pub fn digest(parts: &[&[u8]]) -> String {
    format!("{:032x}", u128::from_be_bytes(hash_of(parts)))
}

/// What a state file holds, if it exists.
pub fn load<T: DeserializeOwned>(file: &Path) -> Result<Option<T>> {
    let text = match fs::read_to_string(file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        text => text.map_err(Failure::io(file))?,
    };
    serde_json::from_str(&text).map_err(|cause| Failure::input(file, format!("it is damaged: {cause}")))
}

pub fn save(file: &Path, value: &impl Serialize) -> Result<()> {
    make_folder_for(file)?;
    files::write(file, &serde_json::to_vec(value).map_err(|cause| Failure::input(file, cause))?)
}

/// Opens a file that is there to be locked, and makes it if need be.
pub fn open_lock(file: &Path) -> Result<File> {
    make_folder_for(file)?;
    File::options().read(true).append(true).create(true).open(file).map_err(Failure::io(file))
}
