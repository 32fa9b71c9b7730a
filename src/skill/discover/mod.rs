//! Finding skills and documents, and the files that belong to them.
//!
//! A skill reached twice is found once, under its real path where a root holds that. The index gets
//! passed around, so the only links followed out of the roots are those to a skill's folder, and none
//! is followed out of a repository that was fetched.

mod archive;
mod bundle_filter;
mod cache;
mod clutter;
mod collect;
mod git;
pub mod installed;
mod links_as_text;
mod names;
mod plugins;
mod remote;
mod resolve;
mod roots;
mod unpack;
mod walker;

use std::path::PathBuf;

pub use self::clutter::{Clutter, LeftOut};
pub use self::installed::path_variable;
pub use self::names::{NEVER_ENTERED, archive_stem, is_markdown, is_script};
#[cfg(feature = "fuzz")]
pub use self::remote::Remote;
pub use self::roots::{Root, SavedRoot};
#[cfg(feature = "fuzz")]
pub use self::unpack::{PackedContent, PackedEntry, UnpackLimit, each_entry, each_in_tar};
pub use self::walker::walk;
use crate::skill::{Placement, Problems, Source};

/// A skill, or a document, which has one file.
pub struct FoundSkill {
    pub id: String,
    /// Its Markdown: `SKILL.md` first, then by name.
    pub files: Vec<FoundFile>,
    /// Its scripts and, for a bundle, all its other files.
    pub assets: Vec<FoundFile>,
    pub placement: Placement,
    /// Whether it came from Git or an archive, so that its files are copies in the cache.
    pub is_fetched: bool,
}

pub struct FoundFile {
    /// Relative to the skill's folder.
    pub name: String,
    /// As reached from the root that was given. For what was fetched, no file has this path.
    pub path: PathBuf,
    /// The path with no links in it.
    pub real: PathBuf,
    pub size: u64,
    pub executable: bool,
}

#[derive(Clone, Copy, Default)]
pub struct WalkOptions<'a> {
    /// The roots of documents.
    pub docs: &'a [Root],
    pub excludes: &'a [String],
    /// An empty root is likelier a lost mount than a wish.
    pub allow_empty: bool,
    /// Whether a root that is out of reach or empty becomes a [`Gap`], rather than an error.
    pub allow_lost_roots: bool,
    /// Whether to find every file that a bundle may hold.
    pub bundle: bool,
    pub is_cancelled: Option<&'a (dyn Fn() -> bool + Sync)>,
}

/// A part of a source that the walk could not see into.
pub struct Gap {
    /// A place in the list of sources.
    pub source: u32,
    /// The id of the folder or file, which is empty for the whole of a lone root.
    pub under: String,
}

/// A root that is out of reach, or that holds nothing.
pub struct LostRoot {
    /// A place in the list of sources.
    pub source: usize,
    pub path: PathBuf,
    pub reason: String,
}

pub struct Found {
    /// The skills, in order of id.
    pub skills: Vec<FoundSkill>,
    /// The documents, in order of id.
    pub documents: Vec<FoundSkill>,
    /// One for each root. Those out of reach are stale, and they and folders have no revision yet.
    pub sources: Vec<Source>,
    pub gaps: Vec<Gap>,
    /// Each of these is among the gaps too.
    pub lost_roots: Vec<LostRoot>,
    pub problems: Problems,
}
