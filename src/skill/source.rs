//! Where the things in an index came from.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What an entry of an index is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[cfg_attr(feature = "mcp", derive(rmcp::schemars::JsonSchema), schemars(crate = "rmcp::schemars", inline))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// A folder with a `SKILL.md`.
    #[default]
    Skill,
    /// One file of plain Markdown or MDX.
    Document,
}

impl Kind {
    pub(crate) const ALL: [Self; 2] = [Self::Skill, Self::Document];

    /// Its name in JSON and SQL.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Skill => "skill",
            Self::Document => "document",
        }
    }
}

/// How a source is reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SourceKind {
    /// A folder on disk.
    #[default]
    Folder,
    /// A Git repository.
    Git,
    /// A `.skill`, `.zip` or `.tar.gz` file.
    Archive,
}

impl SourceKind {
    pub(crate) const ALL: [Self; 3] = [Self::Folder, Self::Git, Self::Archive];

    /// Its name in JSON and SQL.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Folder => "folder",
            Self::Git => "git",
            Self::Archive => "archive",
        }
    }
}

/// One root of an index, as it was when the index was built. It holds no credentials and no local path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// What its ids start with. It is empty for a lone root.
    pub label: String,
    /// How it is reached.
    pub kind: SourceKind,
    /// Whether it was read for skills or for documents.
    pub holds: Kind,
    /// A repository's URL, or the bare name of an archive or a local repository. It is empty for a folder.
    pub origin: String,
    /// The branch, tag or commit that was asked for, if any.
    #[serde(rename = "ref")]
    pub reference: String,
    /// The folder within the repository, if not its top.
    pub folder: String,
    /// A repository's full commit id, an archive's SHA-256, or a hash of all that was read from a folder.
    pub revision: String,
    /// Whether it could not be reached, so that its last good version was kept. The other fields describe that one.
    pub stale: bool,
}

/// The source as a root is written, with its revision.
impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { label, origin, reference, folder, revision, .. } = self;
        if !label.is_empty() {
            write!(out, "{label}=")?;
        }
        match (self.kind, reference.is_empty(), folder.is_empty()) {
            (SourceKind::Folder, ..) => write!(out, "(a folder)")?,
            (_, true, true) => write!(out, "{origin}")?,
            (_, _, true) => write!(out, "{origin}#{reference}")?,
            _ => write!(out, "{origin}#{reference}:{folder}")?,
        }
        if !revision.is_empty() {
            write!(out, " at {revision}")?;
        }
        out.write_str(if self.stale { ", out of reach" } else { "" })
    }
}

/// How an entry came into an index.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub kind: Kind,
    /// A place in the list of sources.
    pub source: u32,
    /// The plugin whose name clients put before the skill's.
    pub plugin: Option<String>,
    /// For a stale entry, the revision of its source in which it was last good.
    pub kept_from: Option<String>,
}

/// Where one skill or document came from, and which version of it this is.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Lineage {
    /// A hash of all that the index knows of its files: its Markdown, its scripts and, in a bundle, the rest.
    pub hash: String,
    /// Its source. For a stale entry, the revision is the one that the entry was kept from.
    pub source: Source,
    /// Whether this is its last good version, kept because it is now broken or out of reach.
    pub stale: bool,
    /// The plugin that it belongs to.
    pub plugin: Option<String>,
}
