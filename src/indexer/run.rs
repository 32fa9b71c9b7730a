//! The start and the end that a build and a merge share.

use std::path::Path;
use std::time::Instant;

use super::builder::IndexBuilder;
use super::workspace::Workspace;
use super::{CancelHandle, Report};
use crate::error::Result;
use crate::math::Workers;
use crate::progress::{Listener, Progress};
use crate::skill::Problems;
use crate::store::Seal;

/// One build or merge, from taking its target's lock to publishing.
pub struct Run<'a> {
    pub workspace: Workspace,
    pub listener: Listener<'a>,
    target: &'a Path,
    cancel: &'a CancelHandle,
    start: Instant,
}

impl<'a> Run<'a> {
    pub fn begin(
        target: &'a Path,
        wait: bool,
        cancel: &'a CancelHandle,
        listener: Listener<'a>,
    ) -> Result<Self> {
        let start = Instant::now();
        cancel.check(target)?;
        let workspace = Workspace::claim(target, wait, cancel)?;
        Ok(Self { workspace, listener, target, cancel, start })
    }

    pub fn check_cancelled(&self) -> Result<()> {
        self.cancel.check(self.target)
    }

    /// Completes the new file and the report, and puts the file in the target's place unless its seal is `old_seal`.
    ///
    /// The caller must first close the old file, since Windows cannot replace one that is open.
    pub fn publish(
        self,
        builder: IndexBuilder,
        old_seal: Option<Seal>,
        mut report: Report,
        mut problems: Problems,
        workers: &Workers,
    ) -> Result<Report> {
        self.check_cancelled()?;
        (self.listener)(Progress::Finish);
        problems.unusable.sort_by(|a, b| a.id.cmp(&b.id));
        report.unchanged = old_seal == Some(builder.finish(&problems.unusable, workers)?);
        self.end(report, problems)
    }

    /// Publishes the new file, unless the report says that the old one stands.
    pub fn end(self, mut report: Report, problems: Problems) -> Result<Report> {
        self.check_cancelled()?;
        if report.unchanged {
            self.workspace.keep_old()
        } else {
            self.workspace.publish()?
        }
        report.set_problems(problems);
        report.seconds = self.start.elapsed().as_secs_f64();
        Ok(report)
    }
}
