//! The one error type. Every message names its subject, the cause and, where there is one, the remedy.

use std::io;
use std::path::{Path, PathBuf};

/// The result of a library call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// A file or folder is there but cannot be used as asked.
    #[error("{}: {reason}", path.display())]
    Input {
        /// The file or folder.
        path: PathBuf,
        /// The cause and the remedy.
        reason: String,
    },
    /// An index file contradicts itself or its checksums.
    #[error("{}: the index is damaged ({reason}); run `skilldb index` to rebuild it", path.display())]
    Damaged {
        /// The index file.
        path: PathBuf,
        /// What was found.
        reason: String,
    },
    /// A model could not be fetched, loaded or run.
    #[error("model {name}: {reason}")]
    Model {
        /// The model's name or folder.
        name: String,
        /// The cause and the remedy.
        reason: String,
    },
    /// No skill has this id, name or folder.
    #[error("no skill is called {wanted:?}{}", listed("; did you mean", similar))]
    UnknownSkill {
        /// What was asked for.
        wanted: String,
        /// Ids that are spelled alike.
        similar: Vec<String>,
    },
    /// Several skills have this name or folder.
    #[error("{wanted:?} names several skills{}", listed("; use one of", candidates))]
    AmbiguousSkill {
        /// What was asked for.
        wanted: String,
        /// The ids that match.
        candidates: Vec<String>,
    },
    /// An argument is out of range or contradicts another.
    #[error("{0}")]
    Invalid(String),
}

fn listed(lead: &str, ids: &[String]) -> String {
    if ids.is_empty() { String::new() } else { format!("{lead}: {}", ids.join(", ")) }
}

impl Error {
    /// For `map_err`: attaches the path to an I/O error.
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn input(path: &Path, reason: impl ToString) -> Self {
        Self::Input { path: path.to_owned(), reason: reason.to_string() }
    }

    /// For a failure to write the new index or its journal.
    pub(crate) fn unwritten(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::input(
            path,
            format!(
                "could not write the new index: {cause}. The old one is untouched; check the disk's free space"
            ),
        )
    }

    pub(crate) fn model(name: &str, reason: impl ToString) -> Self {
        Self::Model { name: name.to_owned(), reason: reason.to_string() }
    }
}
