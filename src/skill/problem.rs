//! What goes wrong with input files. A run records it and goes on.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::discover::LeftOut;
use crate::error::{Failure, Remedy, Result};

/// Something wrong with an input file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The file, as reached from the root that was given.
    pub path: String,
    /// The line, where one is to blame.
    pub line: Option<usize>,
    /// The cause.
    pub reason: String,
}

impl Problem {
    pub(crate) fn new(path: &Path, line: Option<usize>, reason: impl ToString) -> Self {
        Self { path: path.display().to_string(), line, reason: reason.to_string() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line}: {}", self.path, self.reason),
            None => write!(out, "{}: {}", self.path, self.reason),
        }
    }
}

/// A skill that was found and cannot be used.
#[derive(Clone, Debug, PartialEq)]
pub struct Unusable {
    pub id: String,
    /// The name of its `SKILL.md`.
    pub file: String,
    pub line: Option<usize>,
    pub reason: String,
}

#[derive(Default)]
pub struct Problems {
    /// Skills that cannot be used.
    pub skipped: Vec<Problem>,
    /// Those of them whose text is at fault, by id.
    pub unusable: Vec<Unusable>,
    /// Other things that were left out or repaired.
    pub warnings: Vec<Problem>,
    /// What is there but could not be read.
    pub unreadable: Vec<Problem>,
    /// What a bundle leaves out on purpose.
    pub withheld: Vec<Problem>,
    /// Fixtures and other clutter.
    pub left_out: Vec<LeftOut>,
}

impl Problems {
    /// Records an unusable skill that comes from an index, where its id stands for its folder.
    pub fn add_stored_unusable(&mut self, skill: Unusable) {
        self.skipped.push(Problem::new(&Path::new(&skill.id).join(&skill.file), skill.line, &skill.reason));
        self.unusable.push(skill);
    }

    pub fn extend(&mut self, more: Self) {
        self.skipped.extend(more.skipped);
        self.unusable.extend(more.unusable);
        self.warnings.extend(more.warnings);
        self.unreadable.extend(more.unreadable);
        self.withheld.extend(more.withheld);
        self.left_out.extend(more.left_out);
    }

    /// A file that is there but cannot be read would silently drop out of the index.
    pub fn refuse_unreadable(&self, keep_going: bool) -> Result<()> {
        match self.unreadable.first() {
            Some(first) if !keep_going => {
                let reason = format!("{}; the index was left as it was", first.reason);
                Err(Failure::input(first.path.as_ref(), reason).with_remedy(Remedy::KeepGoing))
            }
            _ => Ok(()),
        }
    }
}
