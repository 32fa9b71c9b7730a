//! `skilldb show`

use anyhow::Result;
use clap::Args;

use super::output::{Output, excerpt};
use super::{Database, Outcome};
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
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

impl ShowCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let index = database.open()?;
        let details = index.skill(&self.id)?;
        let text = match (self.file.as_deref(), &self.section) {
            (file, Some(heading)) => Some(index.section(&details.summary.id, file, heading)?),
            (None, None) => None,
            (file, None) => Some(index.file(&details.summary.id, file)?),
        };
        match text {
            text if out.json => out.value(&Shown { details, text })?,
            Some(text) => out.text(&text)?,
            None => print(&details, out)?,
        }
        Ok(Outcome::Done)
    }
}

fn print(details: &Details, out: &mut Output) -> std::io::Result<()> {
    out.field("id", &details.summary.id)?;
    out.field("kind", details.summary.kind.as_str())?;
    out.field("name", &details.summary.name)?;
    out.field("domain", &details.summary.domain)?;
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
