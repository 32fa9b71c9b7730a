//! `skilldb serve`: MCP over stdio. Nothing but the protocol goes to stdout.

use std::io::{self, BufReader};

use anyhow::Result;
use clap::Args;

use super::advice::worded;
use super::output::note;
use super::{Database, Outcome};
use crate::agent::mcp::McpServer;

#[derive(Args)]
#[command(after_help = "Example:\n  claude mcp add --scope user skilldb -- skilldb serve")]
pub struct ServeCommand {}

impl ServeCommand {
    pub fn run(self, database: &Database) -> Result<Outcome> {
        McpServer::open(database.to_read())?
            .on_failed_reload(|failure| {
                note(format_args!("warning: still serving the previous index: {}", worded(failure)));
            })
            .serve(BufReader::new(io::stdin()), io::stdout())?;
        Ok(Outcome::Done)
    }
}
