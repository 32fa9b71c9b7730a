//! `skilldb relink`

use anyhow::Result;
use clap::{ArgGroup, Args};

use super::edits::note_reindex;
use super::library::LibraryFlags;
use super::output::{Output, counted, note};
use super::{Database, Outcome};
use crate::analysis::Repairs;

#[derive(Args)]
#[command(group(ArgGroup::new("action").required(true).args(["new", "remove"])))]
#[command(after_help = "Exits with 1 if some mention has to be edited by hand.\n\nExamples:\n  \
    skilldb relink git-undo git-recovery --root skills\n  skilldb relink git-undo --remove --root skills --diff")]
pub struct RelinkCommand {
    /// The name that links give now, whether or not a skill has it
    old: String,
    /// The skill that they should name
    new: Option<String>,
    /// Remove the links
    #[arg(long)]
    remove: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    library: LibraryFlags,
}

impl RelinkCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let repairs = self.library.open(database, true)?.relink(&self.old, self.new.as_deref())?;
        let Repairs { changes, declined } = &repairs;
        if !self.diff {
            changes.iter().try_for_each(|change| change.apply())?;
        }
        if out.json {
            out.value(&repairs)?;
        } else if self.diff {
            changes.iter().try_for_each(|change| out.patch(&change.diff))?;
        }
        declined.iter().for_each(|problem| note(format_args!("not changed: {problem}")));
        let done = if self.diff { "Would change" } else { "Changed" };
        note(format_args!("{done} {}.", counted(changes.len(), "file")));
        if !self.diff && !changes.is_empty() {
            note_reindex(database);
        }
        Ok(if declined.is_empty() { Outcome::Done } else { Outcome::Findings })
    }
}
