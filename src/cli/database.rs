//! Which file a command means.

use std::path::{Path, PathBuf};

use crate::reader::Reader;
use crate::skill::discover::path_variable;

pub const DEFAULT_FILE: &str = "skills.db";

pub struct Database {
    flag: Option<PathBuf>,
    variable: Option<PathBuf>,
}

impl Database {
    pub fn new(flag: Option<PathBuf>) -> Self {
        Self { flag, variable: path_variable("SKILLDB") }
    }

    /// The file that the user named, if any.
    pub fn named(&self) -> Option<&Path> {
        self.flag.as_deref().or(self.variable.as_deref())
    }

    pub fn per_user() -> Option<PathBuf> {
        let data =
            path_variable("XDG_DATA_HOME").or_else(|| Some(std::env::home_dir()?.join(".local/share")));
        Some(data?.join("skilldb").join(DEFAULT_FILE))
    }

    pub fn to_write(&self) -> &Path {
        self.named().unwrap_or(Path::new(DEFAULT_FILE))
    }

    /// Falls back to the per-user file, since agents run in any folder.
    pub fn to_read(&self) -> PathBuf {
        let falls_back = self.named().is_none() && !self.to_write().exists();
        Self::per_user()
            .filter(|path| falls_back && path.exists())
            .unwrap_or_else(|| self.to_write().to_owned())
    }

    pub fn open(&self) -> crate::error::Result<Reader> {
        Reader::open(self.to_read())
    }
}
