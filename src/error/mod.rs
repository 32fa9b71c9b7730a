//! Why a job could not be done: a kind to match on, the subject, the cause and a remedy.

mod released;
mod remedy;

use std::path::{Path, PathBuf};
use std::{fmt, io};

pub use self::released::{Error, ReleasedResult};
pub use self::remedy::Remedy;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Why a job could not be done. It converts into [`Error`].
#[derive(Debug)]
pub struct Failure(Box<FailureDetails>);

#[derive(Debug)]
struct FailureDetails {
    kind: FailureKind,
    subject: Subject,
    cause: String,
    remedy: Option<Remedy>,
    /// The ids that a skill's name may have meant.
    candidates: Vec<String>,
    source: Option<io::Error>,
}

/// The sort of thing that went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailureKind {
    /// A file or folder could not be read or written.
    Io,
    /// A file or folder is there, but cannot be used as asked.
    BadInput,
    /// An argument is out of range or contradicts another.
    BadArgument,
    /// There is no index at the path.
    NoIndex,
    /// The index was written by a newer release.
    NewerFormat,
    /// The index contradicts itself or its checksums.
    Damaged,
    /// Another run is writing the same index.
    Busy,
    /// The job would have lost or replaced something, so it was not done.
    Refused,
    /// The new index could not be written. The old one is untouched.
    Unwritten,
    /// A model could not be fetched, loaded or run.
    Model,
    /// No skill has the id, name or folder.
    UnknownSkill,
    /// Several skills have the name or folder.
    AmbiguousSkill,
    /// The file, section, domain or rule that was named does not exist.
    NotFound,
    /// The system would not supply a thread or another resource.
    System,
    /// The caller cancelled the job.
    Cancelled,
}

/// What a failure is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// A file or folder.
    Path(PathBuf),
    /// A model, by its name or folder.
    Model(String),
    /// A skill, as the caller named it.
    Skill(String),
    /// The call's arguments as a whole.
    Arguments,
}

impl Failure {
    /// The sort of thing that went wrong.
    pub fn kind(&self) -> FailureKind {
        self.0.kind
    }

    /// What it is about.
    pub fn subject(&self) -> &Subject {
        &self.0.subject
    }

    /// What happened, without the subject or the remedy.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// What would mend it, where that is known.
    pub fn remedy(&self) -> Option<Remedy> {
        self.0.remedy
    }

    /// For an unknown or ambiguous skill, the ids that may have been meant.
    pub fn candidates(&self) -> &[String] {
        &self.0.candidates
    }

    /// The whole message, ending in a front end's own `advice` for the remedy.
    pub fn message(&self, advice: Option<&str>) -> String {
        let explanation = self.explanation(advice);
        match self.subject() {
            Subject::Path(path) => format!("{}: {explanation}", path.display()),
            Subject::Model(name) => format!("model {name}: {explanation}"),
            Subject::Skill(_) | Subject::Arguments => explanation,
        }
    }

    fn explanation(&self, advice: Option<&str>) -> String {
        let cause = match self.kind() {
            FailureKind::Damaged => format!("the index is damaged ({})", self.cause()),
            _ => self.cause().to_owned(),
        };
        match advice {
            Some(advice) if cause.ends_with('?') => format!("{cause} {advice}"),
            Some(advice) => format!("{cause}; {advice}"),
            None => cause,
        }
    }

    fn new(kind: FailureKind, subject: Subject, cause: impl ToString) -> Self {
        let cause = cause.to_string();
        Self(Box::new(FailureDetails {
            kind,
            subject,
            cause,
            remedy: None,
            candidates: Vec::new(),
            source: None,
        }))
    }

    /// Gives a failure a more exact kind than its constructor did.
    pub(crate) fn of_kind(mut self, kind: FailureKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn with_remedy(mut self, remedy: Remedy) -> Self {
        self.0.remedy = Some(remedy);
        self
    }

    /// Returns a function for `map_err` that attaches the path to an I/O error.
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| {
            let mut failure = Self::input(path, &cause).of_kind(FailureKind::Io);
            failure.0.source = Some(cause);
            failure
        }
    }

    pub(crate) fn input(path: &Path, cause: impl ToString) -> Self {
        Self::new(FailureKind::BadInput, Subject::Path(path.to_owned()), cause)
    }

    pub(crate) fn invalid(cause: impl ToString) -> Self {
        Self::new(FailureKind::BadArgument, Subject::Arguments, cause)
    }

    pub(crate) fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::input(path, cause).of_kind(FailureKind::Damaged).with_remedy(Remedy::RebuildIndex)
    }

    /// The new index or its journal could not be written.
    pub(crate) fn unwritten(path: &Path, cause: impl fmt::Display) -> Self {
        Self::input(path, format!("could not write the new index: {cause}. The old one is untouched"))
            .of_kind(FailureKind::Unwritten)
            .with_remedy(Remedy::FreeSpace)
    }

    pub(crate) fn model(name: &str, cause: impl ToString) -> Self {
        Self::new(FailureKind::Model, Subject::Model(name.to_owned()), cause)
    }

    pub(crate) fn unknown_skill(wanted: &str, similar: Vec<String>) -> Self {
        let cause = format!("no skill is called {wanted:?}{}", listed("; did you mean", &similar));
        let mut failure = Self::new(FailureKind::UnknownSkill, Subject::Skill(wanted.to_owned()), cause);
        failure.0.candidates = similar;
        failure
    }

    pub(crate) fn ambiguous_skill(wanted: &str, candidates: Vec<String>) -> Self {
        let cause = format!("{wanted:?} names several skills{}", listed("; use one of", &candidates));
        let mut failure = Self::new(FailureKind::AmbiguousSkill, Subject::Skill(wanted.to_owned()), cause);
        failure.0.candidates = candidates;
        failure
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message(self.remedy().map(Remedy::for_programs)))
    }
}

impl std::error::Error for Failure {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_ref().map(|cause| cause as _)
    }
}

fn listed(lead: &str, ids: &[String]) -> String {
    if ids.is_empty() { String::new() } else { format!("{lead}: {}", ids.join(", ")) }
}
