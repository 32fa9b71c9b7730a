//! The skills that are installed for agents: where they lie, and which of them each agent would load.
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "only the command line sets agents up")
)]

mod census;
mod clients;
mod loadable;
mod places;
mod plugins;
mod settings;
mod switches;

use std::env;
use std::path::{Path, PathBuf};

pub use self::census::Census;
pub use self::clients::{Client, Homes};
pub use self::loadable::{Loadable, loadable};
pub use self::places::{InstalledSkill, Place, PlaceKind, Workplace};
pub use self::settings::{json_dialect, merged_settings, read_settings};
use super::Root;
use crate::error::{Failure, Result};

impl Root {
    /// The folders in which the common agents look for skills: the user's, then the current project's.
    ///
    /// Each is labelled with its agent's name. An index of them reports names that shadow each other.
    pub(crate) fn find_installed() -> Result<Vec<Self>> {
        let homes = Homes::from_environment()?;
        let current = env::current_dir().map_err(Failure::io(Path::new(".")))?;
        let census = Census::take(&homes, &[current], &[])?;
        census.refuse_none(&homes)?;
        Ok(census.roots)
    }
}

/// A path from the environment, unless it is unset or empty.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
