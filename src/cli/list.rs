//! `skilldb list`

use anyhow::Result;
use clap::Args;

use super::installed::warn_of_drift;
use super::output::{BOLD, DIM, Output, PLAIN, excerpt};
use super::{Database, Filters, Outcome};
use crate::skill::Kind;

/// Ids longer than this push their own line along rather than widen every line.
const MAX_ID_COLUMN: usize = 48;
/// How much of a description is shown, so that a skill takes about one line.
const DESCRIPTION_CHARS: usize = 70;

#[derive(Args)]
#[command(after_help = "Example:\n  skilldb list --domain operations")]
pub struct ListCommand {
    #[command(flatten)]
    filters: Filters,
    /// What to list
    #[arg(long, value_enum, default_value_t = Kind::Skill)]
    kind: Kind,
}

impl ListCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let index = database.open()?;
        let gone = warn_of_drift(&index).gone;
        let mut skills =
            index.list(self.kind, self.filters.domain.as_deref(), self.filters.under.as_deref())?;
        skills.retain(|skill| !gone.contains(&skill.id));
        if out.json {
            out.value(&skills)?;
            return Ok(Outcome::Done);
        }
        let id_width =
            skills.iter().map(|skill| skill.id.chars().count()).max().unwrap_or(0).min(MAX_ID_COLUMN);
        let domain_width =
            skills.iter().map(|skill| skill.domain.chars().count()).max().unwrap_or(0).min(MAX_ID_COLUMN / 3);
        for skill in skills {
            let id = format!("{:id_width$}  ", skill.id);
            let domain = format!("{:domain_width$}  ", skill.domain);
            out.line(&[
                (BOLD, &id),
                (DIM, &domain),
                (PLAIN, &excerpt(&skill.description, DESCRIPTION_CHARS)),
            ])?;
        }
        Ok(Outcome::Done)
    }
}
