//! What `index` and `merge` share: their guards, and their report.

use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::help;
use super::output::{Output, counted, note};
use crate::indexer::Report;
use crate::skill::discover::{Clutter, LeftOut};

/// Lines of each kind that are printed before the rest are only counted. `--json` lists them all.
const MAX_LINES: usize = 20;
/// One lost root makes many skills stale, and a long list would bury the line that gives the cause.
const MAX_STALE: usize = 3;

#[derive(Args)]
pub struct PublishFlags {
    /// Publish even if a root is empty or has lost over half of its skills, or a shard replaces a whole index
    #[arg(long, help_heading = help::PUBLISHING)]
    pub allow_shrink: bool,
    /// Wait for another run that is writing the same file, rather than stop
    #[arg(long, help_heading = help::PUBLISHING)]
    pub wait: bool,
    /// Record this version or time in the file, for `info` to show
    #[arg(long, value_name = "TEXT", help_heading = help::PUBLISHING)]
    pub stamp: Option<String>,
    /// Exit with 1 if anything was skipped or warned about
    #[arg(long, help_heading = help::PUBLISHING)]
    strict: bool,
}

impl PublishFlags {
    /// Prints a run's report, which opens with `verb`, and decides the exit status.
    pub fn report(&self, report: &Report, verb: &str, target: &Path, out: &mut Output) -> Result<Outcome> {
        let shadows: Vec<String> = report
            .shadowed
            .iter()
            .map(|group| format!("{} names different skills: {}", group.name, group.skills.join(", ")))
            .collect();
        note_some("warning", &report.warnings);
        note_some("not bundled", &report.withheld);
        note_some("shadowed", &shadows);
        report.skipped.iter().for_each(|skipped| note(format_args!("skipped: {skipped}")));
        let kept = &report.stale;
        if !kept.is_empty() {
            let named = kept[..kept.len().min(MAX_STALE)].join(", ");
            let more = if kept.len() > MAX_STALE {
                format!(" and {} more", kept.len() - MAX_STALE)
            } else {
                String::new()
            };
            note(format_args!("stale: kept the last good version of {named}{more}"));
        }
        note_left_out(&report.left_out);
        if out.json {
            out.value(report)?;
        } else {
            let Report { embedded, reused, seconds, .. } = report;
            let skills = match (counted(report.skills, "skill"), counted(report.documents, "document")) {
                (skills, _) if report.documents == 0 => skills,
                (_, documents) if report.skills == 0 => documents,
                (skills, documents) => format!("{skills} and {documents}"),
            };
            let stale = if kept.is_empty() { String::new() } else { format!(", {} stale", kept.len()) };
            let chunks = counted(report.chunks, "chunk");
            let skipped = report.skipped.len();
            let target = target.display();
            out.say(format_args!(
                "{verb} {skills} ({chunks}) into {target} in {seconds:.1} s: {embedded} embedded, {reused} reused, {skipped} skipped{stale}."
            ))?;
            if report.unchanged {
                out.say(format_args!("Nothing has changed, so the file was left as it was."))?;
            }
        }
        let clean = report.skipped.is_empty() && report.warnings.is_empty();
        Ok(if self.strict && !clean { Outcome::Findings } else { Outcome::Done })
    }
}

fn note_left_out(folders: &[LeftOut]) {
    for (kind, noun, value) in [
        (Clutter::Fixtures, "test fixture", "fixtures"),
        (Clutter::Environments, "virtual environment", "environments"),
        (Clutter::Worktrees, "worktree", "worktrees"),
    ] {
        let own: Vec<&LeftOut> = folders.iter().filter(|folder| folder.kind == kind).collect();
        if let Some(LeftOut { path, .. }) = own.first() {
            note(format_args!(
                "left out: {}, such as {path}; `--include {value}` reads them",
                counted(own.len(), noun)
            ));
        }
    }
}

fn note_some(label: &str, items: &[impl std::fmt::Display]) {
    items.iter().take(MAX_LINES).for_each(|item| note(format_args!("{label}: {item}")));
    if items.len() > MAX_LINES {
        note(format_args!("{label}: and {} more; --json lists them all", items.len() - MAX_LINES));
    }
}
