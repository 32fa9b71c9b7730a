//! `skilldb verify`

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::output::Output;
use super::{Database, Outcome};
use crate::error::FailureKind;
use crate::reader::Reader;

#[derive(Args)]
#[command(after_help = "Exits with 1 if the file is damaged.\n\nExample:\n  skilldb verify --db skills.db")]
pub struct VerifyCommand {}

impl VerifyCommand {
    pub fn run(self, database: &Database, out: &mut Output) -> Result<Outcome> {
        let path = database.to_read();
        let damage = match Reader::open_verified(&path) {
            Ok(_) => None,
            Err(failure) if failure.kind() == FailureKind::Damaged => Some(super::advice::worded(&failure)),
            Err(other) => return Err(other.into()),
        };
        match &damage {
            _ if out.json => out.value(&json!({"ok": damage.is_none(), "damage": damage}))?,
            Some(damage) => out.say(damage)?,
            None => out.say(format_args!("{} is whole.", path.display()))?,
        }
        Ok(if damage.is_some() { Outcome::Findings } else { Outcome::Done })
    }
}
