//! `skilldb export`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::installed::warn_of_drift;
use super::output::{Output, counted, note};
use super::{Database, Outcome};
use crate::reader::{ExportOptions, ExportReport};

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb export postgres-backups -o ~/.claude/skills --flat")]
pub struct ExportCommand {
    /// The skills' ids, or names or folders that only one skill has
    #[arg(value_name = "ID", required_unless_present = "all", conflicts_with = "all")]
    skills: Vec<String>,
    /// Export every skill
    #[arg(long)]
    all: bool,
    /// The folder to write into; each skill goes to DIR/ID
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Use only the last part of each id, as agents expect
    #[arg(long)]
    flat: bool,
    /// Overwrite files that are already there
    #[arg(long, visible_alias = "overwrite")]
    force: bool,
    /// Update what earlier exports wrote into DIR, and remove what the index no longer has; edited files stay
    #[arg(long)]
    prune: bool,
}

impl ExportCommand {
    pub fn run(mut self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let index = database.open()?;
        warn_of_drift(&index);
        if self.all {
            self.skills = index.skills(None, None)?.into_iter().map(|skill| skill.id).collect();
        }
        let options =
            ExportOptions { folder: self.output, flat: self.flat, overwrite: self.force, prune: self.prune };
        let ExportReport { files, removed, edited } = index.export(&self.skills, &options)?;
        let bundle = index.settings().bundle;
        if !bundle {
            note(
                "warning: the index was built without --bundle, so it holds only Markdown, as UTF-8 with LF line ends",
            );
        }
        for file in &edited {
            note(format_args!(
                "warning: {}: the index no longer has it, but it was edited, so it stays",
                file.display()
            ));
        }
        if out.json {
            let names =
                |files: &[PathBuf]| Vec::from_iter(files.iter().map(|file| file.display().to_string()));
            out.value(&json!({"files": names(&files), "bundle": bundle, "removed": names(&removed), "edited": names(&edited)}))?;
        } else {
            removed.iter().try_for_each(|file| out.say(format_args!("Removed {}", file.display())))?;
            out.say(format_args!(
                "Wrote {} into {}.",
                counted(files.len(), "file"),
                options.folder.display()
            ))?;
        }
        Ok(Outcome::Done)
    }
}
