//! `skilldb refresh`

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::installed::{notice_lines, refresh};
use super::output::{Output, counted, note};
use super::{Database, Outcome};
use crate::agent::installed::{InstalledIndex, Refreshed};

#[derive(Args)]
#[command(
    after_help = "The hook, the server and `query` start this when they see a change.\n\nExample:\n  skilldb refresh"
)]
pub struct RefreshCommand {
    /// Use half of the cores, and do nothing if another run is under way
    #[arg(long)]
    background: bool,
}

impl RefreshCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let path = database.for_installed()?;
        let refreshed = refresh(&path, self.background)?;
        let (report, outcome) = match refreshed {
            Refreshed::Rebuilt(report) => {
                let outcome = format!("now holds {}", counted(report.skills, "skill"));
                (Some(report), outcome)
            }
            Refreshed::Unchanged => (None, "is up to date".into()),
            Refreshed::Busy => (None, "is being refreshed by another run".into()),
        };
        let notices = InstalledIndex::at(&path).notices();
        notice_lines(&notices, &path).iter().for_each(note);
        if out.json {
            out.value(&json!({"rebuilt": report.is_some(), "report": report, "notices": notices}))?;
        } else {
            out.say(format_args!("{} {outcome}.", path.display()))?;
        }
        Ok(Outcome::Done)
    }
}
