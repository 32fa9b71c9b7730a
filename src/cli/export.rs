//! `skilldb export`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::output::{Output, counted, note};
use super::{Database, Outcome};
use crate::reader::ExportOptions;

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
}

impl ExportCommand {
    pub fn run(mut self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let index = database.open()?;
        if self.all {
            self.skills = index.skills(None, None)?.into_iter().map(|skill| skill.id).collect();
        }
        let options = ExportOptions { folder: self.output, flat: self.flat, overwrite: self.force };
        let files = index.export(&self.skills, &options)?;
        let bundle = index.settings().bundle;
        if !bundle {
            note(
                "warning: the index was built without --bundle, so it holds only Markdown, as UTF-8 with LF line ends",
            );
        }
        if out.json {
            let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
            out.value(&json!({"files": files, "bundle": bundle}))?;
        } else {
            out.say(format_args!(
                "Wrote {} into {}.",
                counted(files.len(), "file"),
                options.folder.display()
            ))?;
        }
        Ok(Outcome::Done)
    }
}
