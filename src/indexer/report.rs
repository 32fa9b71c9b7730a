//! What a run says of itself.

use serde::Serialize;

use crate::skill::discover::LeftOut;
use crate::skill::{Problem, Problems, Source};

/// What a run did.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Skills in the new file.
    pub skills: usize,
    /// Documents in the new file.
    pub documents: usize,
    /// Its roots, each with its revision.
    pub sources: Vec<Source>,
    /// The ids of the entries that are last good versions, kept because they are broken or out of reach.
    pub stale: Vec<String>,
    /// Fixtures, virtual environments and worktrees that were not read.
    pub left_out: Vec<LeftOut>,
    /// Skills that were found but could not be used, and whatever could not be read.
    pub skipped: Vec<Problem>,
    /// Files that were repaired, and other things that were left out.
    pub warnings: Vec<Problem>,
    /// What a bundle left out on purpose: secrets, and ignored files.
    pub withheld: Vec<Problem>,
    /// Among [installed](crate::Root::installed) skills, the different ones that share a name.
    pub shadowed: Vec<Namesakes>,
    /// The model of the earlier index, if it was kept in place of the default because none was asked for.
    pub kept_model: Option<String>,
    /// Whether the file already had the very bytes that were due, and so was left as it was.
    pub unchanged: bool,
    /// Chunks in the new file.
    pub chunks: usize,
    /// Distinct cards and chunks that went through the model.
    pub embedded: usize,
    /// Distinct cards and chunks whose vectors came from an earlier run.
    pub reused: usize,
    /// Tokens that went through the model.
    pub tokens: usize,
    /// The whole run's time.
    pub seconds: f64,
    /// The time spent in the model.
    pub embed_seconds: f64,
}

/// Skills of one name or folder, of which an agent loads only one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Namesakes {
    /// What they share, in lower case.
    pub name: String,
    /// Their ids.
    pub skills: Vec<String>,
}

impl Report {
    pub(super) fn set_problems(&mut self, problems: Problems) {
        self.skipped = [problems.skipped, problems.unreadable].concat();
        self.warnings = problems.warnings;
        self.withheld = problems.withheld;
        self.left_out = problems.left_out;
        for list in [&mut self.skipped, &mut self.warnings, &mut self.withheld] {
            list.sort();
            list.dedup();
        }
    }
}
