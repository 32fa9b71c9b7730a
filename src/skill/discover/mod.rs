//! Finding skills and the files that belong to them.
//!
//! A skill reached twice is found once, under its real path where a root holds that. The index gets
//! passed around, so the only links followed out of the roots are those to a skill's folder.

mod bundle_filter;
mod installed;
mod names;
mod roots;
mod walker;

use std::path::PathBuf;

#[cfg(feature = "cli")]
pub use self::installed::claude_folder;
pub use self::installed::path_variable;
pub use self::names::NEVER_ENTERED;
pub use self::roots::Root;
pub use self::walker::walk;
use crate::skill::Problems;

pub struct FoundSkill {
    pub id: String,
    /// Its Markdown: `SKILL.md` first, then by name.
    pub files: Vec<FoundFile>,
    /// For a bundle, its other files.
    pub assets: Vec<FoundFile>,
}

pub struct FoundFile {
    /// Relative to the skill's folder.
    pub name: String,
    pub path: PathBuf,
    /// The path with no links in it.
    pub real: PathBuf,
    pub size: u64,
    pub executable: bool,
}

#[derive(Clone, Copy, Default)]
pub struct WalkOptions<'a> {
    pub excludes: &'a [String],
    /// An empty root is likelier a lost mount than a wish.
    pub allow_empty: bool,
    /// Whether to find every file that a bundle may hold.
    pub bundle: bool,
}

pub struct Found {
    /// The skills, in order of id.
    pub skills: Vec<FoundSkill>,
    /// The roots' labels, in order.
    pub labels: Vec<String>,
    pub problems: Problems,
}
