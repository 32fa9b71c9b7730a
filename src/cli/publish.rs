//! What `index` and `merge` share: their guards, and their report.

use std::path::Path;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::output::{Output, counted, note};
use crate::indexer::Report;

/// Lines of each kind that are printed before the rest are only counted. `--json` lists them all.
const MAX_LINES: usize = 20;

#[derive(Args)]
pub struct PublishFlags {
    /// Publish even if a root is empty or has lost more than half of its skills
    #[arg(long)]
    pub allow_shrink: bool,
    /// Wait for another run that is writing the same file, rather than stop
    #[arg(long)]
    pub wait: bool,
    /// Exit with 1 if anything was skipped or warned about
    #[arg(long)]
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
        if out.json {
            out.value(report)?;
        } else {
            let Report { embedded, reused, seconds, .. } = report;
            let skills = counted(report.skills, "skill");
            let chunks = counted(report.chunks, "chunk");
            let skipped = report.skipped.len();
            let target = target.display();
            out.say(format_args!(
                "{verb} {skills} ({chunks}) into {target} in {seconds:.1} s: {embedded} embedded, {reused} reused, {skipped} skipped."
            ))?;
        }
        let clean = report.skipped.is_empty() && report.warnings.is_empty();
        Ok(if self.strict && !clean { Outcome::Findings } else { Outcome::Done })
    }
}

fn note_some(label: &str, items: &[impl std::fmt::Display]) {
    items.iter().take(MAX_LINES).for_each(|item| note(format_args!("{label}: {item}")));
    if items.len() > MAX_LINES {
        note(format_args!("{label}: and {} more; --json lists them all", items.len() - MAX_LINES));
    }
}
