//! The error of the calls that release 0.1 has. Its variants cannot gain fields, so newer calls return [`Failure`].

use std::io;
use std::path::PathBuf;

use super::{Failure, FailureKind, Subject, listed};

/// The result of a library call.
pub type ReleasedResult<T, E = Error> = std::result::Result<T, E>;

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

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let reason = failure.explanation(failure.remedy().map(|remedy| remedy.for_programs()));
        let details = *failure.0;
        match (details.kind, details.subject, details.source) {
            (FailureKind::Io, Subject::Path(path), Some(cause)) => Self::Io { path, cause },
            (FailureKind::Damaged, Subject::Path(path), _) => Self::Damaged { path, reason: details.cause },
            (FailureKind::AmbiguousSkill, Subject::Skill(wanted), _) => {
                Self::AmbiguousSkill { wanted, candidates: details.candidates }
            }
            (_, Subject::Skill(wanted), _) => Self::UnknownSkill { wanted, similar: details.candidates },
            (_, Subject::Path(path), _) => Self::Input { path, reason },
            (_, Subject::Model(name), _) => Self::Model { name, reason },
            (_, Subject::Arguments, _) => Self::Invalid(reason),
        }
    }
}
