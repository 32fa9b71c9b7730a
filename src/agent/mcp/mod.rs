//! The MCP server, which lets an agent search an index and read its skills.

mod arguments;
mod budget;
mod handler;
mod http;
mod live;
mod message;
mod shelf;
mod skills;
mod tools;
mod transport;

use std::io::{BufRead, ErrorKind, Write};
use std::path::Path;
use std::sync::{Arc, mpsc};

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::handler::{LocalAgent, McpHandler, Served};
pub use self::http::HttpOptions;
use self::live::LiveIndex;
use self::shelf::ServedPart;
use self::transport::SerialTransport;
use crate::agent::invocation::Invocation;
use crate::error::{Failure, FailureKind, Result};
use crate::skill::discover::installed::Client;

/// Serves an index to MCP clients, and follows the path when a new index is published there.
///
/// ```no_run
/// use std::io::{BufReader, stdin, stdout};
///
/// skilldb::McpServer::open("skills.db")?.serve(BufReader::new(stdin()), stdout())?;
/// # Ok::<(), skilldb::Failure>(())
/// ```
pub struct McpServer {
    served: Served,
}

impl McpServer {
    /// Opens the index.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let index = LiveIndex::open(path.as_ref())?;
        Ok(Self { served: Served { index, part: ServedPart::default(), agent: None, is_logged: false } })
    }

    /// Serves only the skills in `domain` and below the folder `under`, where those are given.
    pub fn limited_to(mut self, domain: Option<&str>, under: Option<&str>) -> Self {
        self.served.part = ServedPart { domain: domain.map(str::to_owned), under: under.map(str::to_owned) };
        self
    }

    /// Writes searches and loads to the user's [`UsageLog`](crate::UsageLog), while that is on.
    pub fn logged(mut self) -> Self {
        self.served.is_logged = true;
        self
    }

    /// Of an index of installed skills, serves what this client would load in the current folder, and keeps it fresh.
    pub(crate) fn for_local_agent(mut self, client: Option<Client>) -> Result<Self> {
        let invocation = Invocation::new(self.served.index.path())?;
        self.served.agent = Some(LocalAgent { client, folder: std::env::current_dir().ok(), invocation });
        Ok(self)
    }

    /// Calls `listener` once for each file at the path that cannot be opened. The last good index answers meanwhile.
    pub fn on_failed_reload(mut self, listener: impl FnMut(&Failure) + Send + 'static) -> Self {
        self.served.index.on_failed_reload(listener);
        self
    }

    /// Answers each line of JSON-RPC in turn, until the input ends or the client stops reading.
    ///
    /// It blocks, and runs a Tokio runtime of its own, so an async program should give it a thread.
    pub fn serve(
        self,
        input: impl BufRead + Send + 'static,
        output: impl Write + Send + 'static,
    ) -> Result<()> {
        let (error_sender, stream_errors) = mpsc::channel();
        let transport = SerialTransport::new(input, output, error_sender);
        let handler = self.into_handler()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(stopped)?;
        runtime.block_on(async {
            match handler.serve(transport).await {
                Ok(running) => running.waiting().await.map(drop).map_err(stopped),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(cause) => Err(stopped(cause)),
            }
        })?;
        match stream_errors.try_recv() {
            Ok(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(stopped(cause)),
            _ => Ok(()),
        }
    }

    /// A limit that leaves no skill is most likely a typing mistake, so it fails at the start.
    fn into_handler(self) -> Result<McpHandler> {
        self.served.shelf()?;
        Ok(McpHandler(Arc::new(self.served)))
    }
}

fn stopped(cause: impl std::fmt::Display) -> Failure {
    Failure::invalid(format!("the MCP server stopped: {cause}")).of_kind(FailureKind::System)
}
