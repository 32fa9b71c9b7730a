//! Failures as the exceptions of `skilldb.errors`.

use pyo3::prelude::*;
use skilldb::{Failure, FailureKind, Remedy, Subject};

/// A failure on its way to Python. It needs the GIL only once it becomes a `PyErr`.
pub struct Error {
    class: &'static str,
    message: String,
    subject: Subject,
    candidates: Vec<String>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn of(kind: FailureKind, message: impl ToString) -> Self {
        Self {
            class: class_of(kind),
            message: message.to_string(),
            subject: Subject::Arguments,
            candidates: Vec::new(),
        }
    }

    pub fn bad_argument(message: impl ToString) -> Self {
        Self::of(FailureKind::BadArgument, message)
    }

    fn exception<'py>(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let exception = py.import("skilldb.errors")?.getattr(self.class)?.call1((self.message,))?;
        if let Subject::Path(path) = &self.subject {
            exception.setattr("path", path)?;
        }
        if let Subject::Skill(_) = self.subject {
            exception.setattr("candidates", self.candidates)?;
        }
        Ok(exception)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        // The other remedies name options that Python spells as Rust does.
        let advice = match failure.remedy() {
            Some(Remedy::UseCpu) => Some("`device=\"cpu\"` does without a GPU"),
            Some(Remedy::ListSkills) => Some("`Index.skills` gives ids and domains"),
            Some(Remedy::Export) => Some("`skilldb export` writes it to disk"),
            _ => None,
        };
        Self {
            class: class_of(failure.kind()),
            message: advice.map_or_else(|| failure.to_string(), |advice| failure.message(Some(advice))),
            subject: failure.subject().clone(),
            candidates: failure.candidates().to_vec(),
        }
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        Python::attach(|py| error.exception(py).map_or_else(|cause| cause, Self::from_value))
    }
}

fn class_of(kind: FailureKind) -> &'static str {
    match kind {
        FailureKind::Io => "FileError",
        FailureKind::BadInput => "BadInputError",
        FailureKind::BadArgument => "BadArgumentError",
        FailureKind::NoIndex => "NoIndexError",
        FailureKind::NewerFormat => "NewerFormatError",
        FailureKind::Damaged => "DamagedError",
        FailureKind::Busy => "BusyError",
        FailureKind::Refused => "RefusedError",
        FailureKind::Unwritten => "UnwrittenError",
        FailureKind::Model => "ModelError",
        FailureKind::UnknownSkill => "UnknownSkillError",
        FailureKind::AmbiguousSkill => "AmbiguousSkillError",
        FailureKind::NotFound => "NotFoundError",
        FailureKind::System => "ResourceError",
        _ => "Error",
    }
}
