//! `skilldb list`

use anyhow::Result;
use clap::Args;

use super::output::{BOLD, DIM, Output, PLAIN, excerpt};
use super::{Database, Filters, Outcome};

/// Ids longer than this push their own line along rather than widen every line.
const MAX_ID_COLUMN: usize = 48;

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb list --domain operations")]
pub struct ListCommand {
    #[command(flatten)]
    filters: Filters,
}

impl ListCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let skills =
            database.open()?.skills(self.filters.domain.as_deref(), self.filters.under.as_deref())?;
        if out.json {
            out.value(&skills)?;
            return Ok(Outcome::Done);
        }
        let ids = skills.iter().map(|skill| skill.id.chars().count()).max().unwrap_or(0).min(MAX_ID_COLUMN);
        let domains =
            skills.iter().map(|skill| skill.domain.chars().count()).max().unwrap_or(0).min(MAX_ID_COLUMN / 3);
        for skill in skills {
            let (id, domain) = (format!("{:ids$}  ", skill.id), format!("{:domains$}  ", skill.domain));
            out.line(&[(BOLD, &id), (DIM, &domain), (PLAIN, &excerpt(&skill.description, 70))])?;
        }
        Ok(Outcome::Done)
    }
}
