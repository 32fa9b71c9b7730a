//! `skilldb refresh`

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::output::{Output, counted};
use super::progress::Meter;
use super::{Database, Outcome};
use crate::agent::installed::{InstalledIndex, Refreshed};
use crate::agent::setup::keep_listing_hidden;

#[derive(Args)]
#[command(
    after_help = "The hook and the server run this when they see a change.\n\nExample:\n  skilldb refresh"
)]
pub struct RefreshCommand {
    /// Use half of the cores, and do nothing if another run is under way
    #[arg(long)]
    background: bool,
}

impl RefreshCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let (path, folder) = (database.for_installed()?, std::env::current_dir()?);
        let refreshed = Meter::watching(|listener| {
            InstalledIndex::at(&path).refresh(&folder, self.background, listener)
        })?;
        let (report, outcome) = match refreshed {
            Refreshed::Rebuilt(report) => {
                let outcome = format!("now holds {}", counted(report.skills, "skill"));
                (Some(report), outcome)
            }
            Refreshed::Unchanged => (None, "is up to date".into()),
            Refreshed::Busy => (None, "is being refreshed by another run".into()),
        };
        keep_listing_hidden(&path)?;
        if out.json {
            out.value(&json!({"rebuilt": report.is_some(), "report": report}))?;
        } else {
            out.say(format_args!("{} {outcome}.", path.display()))?;
        }
        Ok(Outcome::Done)
    }
}
