//! `skilldb show`

use std::io::{self, IsTerminal};

use anyhow::{Result, anyhow};
use clap::Args;

use super::installed::{explain_unknown, warn_of_drift};
use super::output::{Output, excerpt};
use super::{Database, Outcome};
use crate::agent::installed::AgentView;
use crate::agent::usage::{self, UsageEvent};
use crate::error::Remedy;
use crate::reader::Details;

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb show postgres-backups --file SKILL.md")]
pub struct ShowCommand {
    /// A skill's id, or a name or folder that only one skill has
    id: String,
    /// Print this file of the skill
    #[arg(long, value_name = "F")]
    file: Option<String>,
    /// Print the text under this heading, in SKILL.md unless --file is given
    #[arg(long, value_name = "H")]
    section: Option<String>,
}

/// The JSON output.
#[derive(serde::Serialize)]
struct Shown {
    #[serde(flatten)]
    details: Details,
    /// Where an installed skill lies.
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

impl ShowCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let index = database.open()?;
        warn_of_drift(&index);
        let details = index.skill(&self.id).map_err(|failure| explain_unknown(&index, &self.id, failure))?;
        let id = &details.summary.id;
        let folder = AgentView::folder_in(&index, id)?.map(|folder| folder.to_string_lossy().into_owned());
        let text = match (self.file.as_deref(), &self.section) {
            (file, Some(heading)) => Some(index.section(id, file, heading)),
            (None, None) => None,
            (file, None) => Some(index.file(id, file)),
        };
        let text = text.transpose().map_err(|failure| match &folder {
            Some(folder) if failure.remedy() == Some(Remedy::Bundle) => {
                anyhow!("{}. Its scripts and other files are in {folder}", failure.cause())
            }
            _ => failure.into(),
        })?;
        // This is the command that an offer gives an agent, whose shell is no terminal.
        if self.file.as_deref() == Some("SKILL.md") && self.section.is_none() && !io::stdout().is_terminal() {
            usage::note(None, UsageEvent::Loaded { skill: id.clone() });
        }
        match text {
            text if out.json => out.value(&Shown { details, folder, text })?,
            Some(text) => out.text(&text)?,
            None => print(&details, folder.as_deref(), out)?,
        }
        Ok(Outcome::Done)
    }
}

fn print(details: &Details, folder: Option<&str>, out: &mut Output) -> io::Result<()> {
    out.field("id", &details.summary.id)?;
    out.field("kind", details.summary.kind.as_str())?;
    out.field("name", &details.summary.name)?;
    out.field("domain", &details.summary.domain)?;
    out.field("folder", folder.unwrap_or_default())?;
    out.field("description", excerpt(&details.summary.description, usize::MAX))?;
    out.field("triggers", details.triggers.join(", "))?;
    if let Some(lineage) = &details.lineage {
        out.field("plugin", lineage.plugin.as_deref().unwrap_or_default())?;
        out.field("source", &lineage.source)?;
        out.field("hash", &lineage.hash)?;
        out.field("stale", if lineage.stale { "yes: this is its last good version" } else { "" })?;
    }
    for (label, items) in
        [("related", &details.related), ("files", &details.files), ("sections", &details.sections)]
    {
        for (at, item) in items.iter().enumerate() {
            out.field(if at == 0 { label } else { "" }, item)?;
        }
    }
    Ok(())
}
