//! Which index is meant: the one that is named, else `$SKILLDB`, else `skills.db` here, else the user's own.

use std::path::{Path, PathBuf};

use super::Reader;
use crate::error::Result;
use crate::skill::discover::path_variable;

const DEFAULT_FILE: &str = "skills.db";

/// Where a job looks for its index.
pub struct IndexLocation {
    named: Option<PathBuf>,
}

impl IndexLocation {
    pub fn new(named: Option<PathBuf>) -> Self {
        Self { named: named.or_else(|| path_variable("SKILLDB")) }
    }

    /// The file that the caller or the environment named, if any.
    pub fn named(&self) -> Option<&Path> {
        self.named.as_deref()
    }

    /// The index of the user's installed skills, whether or not it exists.
    pub fn per_user() -> Option<PathBuf> {
        let data =
            path_variable("XDG_DATA_HOME").or_else(|| Some(std::env::home_dir()?.join(".local/share")));
        Some(data?.join("skilldb").join(DEFAULT_FILE))
    }

    /// The index of installed skills. No `skills.db` in the current folder is taken for it.
    #[cfg(feature = "cli")]
    pub fn for_installed(&self) -> Result<PathBuf> {
        let homeless = || crate::error::Failure::invalid("there is no home folder for the per-user file");
        let path = self.named.clone().or_else(Self::per_user);
        path.ok_or_else(|| homeless().with_remedy(crate::error::Remedy::ChooseIndex))
    }

    pub fn to_write(&self) -> &Path {
        self.named().unwrap_or(Path::new(DEFAULT_FILE))
    }

    /// The file to read. It falls back to the per-user file, since agents run in any folder.
    pub fn to_read(&self) -> PathBuf {
        if self.named.is_none()
            && !self.to_write().exists()
            && let Some(per_user) = Self::per_user().filter(|path| path.exists())
        {
            return per_user;
        }
        self.to_write().to_owned()
    }

    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line calls it"))]
    pub fn open(&self) -> Result<Reader> {
        Reader::open(self.to_read())
    }

    /// Whether some reader would find this existing file without being told its name.
    pub fn is_found_by_default(path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        let is_usual = Self::new(None).to_write().canonicalize().is_ok_and(|usual| usual == real);
        is_usual || path.ends_with(DEFAULT_FILE) || real.ends_with(DEFAULT_FILE)
    }
}
