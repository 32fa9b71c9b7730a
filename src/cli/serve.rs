//! `skilldb serve`: MCP over stdio, where nothing but the protocol goes to stdout, or over HTTP.

use std::io::{self, BufReader};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::advice::worded;
use super::output::note;
use super::{Database, Filters, Outcome};
use crate::agent::mcp::{HttpOptions, McpServer};
use crate::files::read_text;
use crate::skill::discover::installed::Client;

#[derive(Args)]
#[command(after_help = "Examples:\n  claude mcp add --scope user skilldb -- skilldb serve\n  \
    skilldb serve --http 0.0.0.0:8377 --token-file token --under team")]
pub struct ServeCommand {
    /// Serve any number of clients at http://ADDRESS/mcp; a port alone is on loopback [default: 127.0.0.1:8377]
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "8377", value_parser = address)]
    http: Option<SocketAddr>,
    /// The file that holds the bearer token, which any address but loopback needs [default: $SKILLDB_TOKEN]
    #[arg(long, value_name = "FILE", requires = "http")]
    token_file: Option<PathBuf>,
    /// Let web pages of this origin call the server, as in https://tools.example.com:443
    #[arg(long, value_name = "ORIGIN", requires = "http")]
    allow_origin: Vec<String>,
    /// Of installed skills, serve only what this agent would load
    #[arg(long, value_enum, conflicts_with = "http")]
    agent: Option<Client>,
    #[command(flatten)]
    filters: Filters,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(text);
    let local = port.parse().map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    local
        .or_else(|_| text.parse())
        .map_err(|_| "give a port, or an IP address and a port, as in 127.0.0.1:8377")
}

impl ServeCommand {
    pub fn run(self, database: &Database) -> Result<Outcome> {
        let server = McpServer::open(database.to_read())?
            .limited_to(self.filters.domain.as_deref(), self.filters.under.as_deref())
            .logged()
            .on_failed_reload(|failure| {
                note(format_args!("warning: still serving the previous index: {}", worded(failure)));
            });
        let Some(address) = self.http else {
            server.for_local_agent(self.agent)?.serve(BufReader::new(io::stdin()), io::stdout())?;
            return Ok(Outcome::Done);
        };
        let token = match &self.token_file {
            Some(file) => Some(read_text(file)?),
            None => std::env::var("SKILLDB_TOKEN").ok().filter(|token| !token.is_empty()),
        };
        let token = token.map(|token| token.trim().to_owned());
        let options = HttpOptions { address, token, origins: self.allow_origin };
        server.serve_http(&options, |address| note(format_args!("Serving at http://{address}/mcp")))?;
        Ok(Outcome::Done)
    }
}
