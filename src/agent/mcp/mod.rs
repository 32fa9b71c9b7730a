//! The MCP server, which lets an agent search an index and read its skills.

mod arguments;
mod budget;
mod live;
mod message;
mod tools;
mod transport;

use std::io::{BufRead, ErrorKind, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Mutex, PoisonError, mpsc};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use self::live::LiveIndex;
use self::tools::{RefusedCall, ToolCall};
use self::transport::SerialTransport;
use crate::error::{Failure, FailureKind, Result};

const INSTRUCTIONS: &str = "A library of agent skills: tested instructions for particular tasks. Before starting \
    a task that a skill could cover, call search_skills with the task in the user's words. If `fits` is true, \
    call load_skill with the best id and follow it.";

/// Serves an index to one MCP client, and follows the path when a new index is published there.
///
/// ```no_run
/// use std::io::{BufReader, stdin, stdout};
///
/// skilldb::McpServer::open("skills.db")?.serve(BufReader::new(stdin()), stdout())?;
/// # Ok::<(), skilldb::Failure>(())
/// ```
pub struct McpServer {
    index: LiveIndex,
}

impl McpServer {
    /// Opens the index.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { index: LiveIndex::open(path.as_ref())? })
    }

    /// Calls `listener` once for each file at the path that cannot be opened. The last good index answers meanwhile.
    pub fn on_failed_reload(mut self, listener: impl FnMut(&Failure) + Send + 'static) -> Self {
        self.index.on_failed_reload = Box::new(listener);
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
        let handler = ToolHandler(Mutex::new(self.index));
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
}

fn stopped(cause: impl std::fmt::Display) -> Failure {
    Failure::invalid(format!("the MCP server stopped: {cause}")).of_kind(FailureKind::System)
}

struct ToolHandler(Mutex<LiveIndex>);

impl ServerHandler for ToolHandler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("skilldb", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all()))
    }

    /// An unknown tool is a protocol error. Any other failure is a result, so that the model sees it and can try again.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = match ToolCall::read(&request.name, request.arguments.unwrap_or_default()) {
            Ok(call) => call,
            Err(RefusedCall::UnknownTool(message)) => return Err(ErrorData::invalid_params(message, None)),
            Err(RefusedCall::BadArguments(message)) => return Ok(tool_error(message)),
        };
        let mut index = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // The transport reads nothing more until it has seen a reply, so even a panic must give one.
        match catch_unwind(AssertUnwindSafe(|| index.with(|index| call.answer(index)))) {
            Ok(Ok(text)) => Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into()),
            Ok(Err(failure)) => Ok(tool_error(call.explain(&failure))),
            Err(_) => Err(ErrorData::internal_error("skilldb failed on this call", None)),
        }
    }
}

fn tool_error(message: String) -> CallToolResponse {
    CallToolResult::error(vec![ContentBlock::text(message)]).into()
}
