//! `skilldb serve`: MCP over stdio. Nothing but the protocol goes to stdout.

mod budget;
mod live;
mod tools;
mod turns;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use clap::Args;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use self::live::LiveIndex;
use self::tools::Call;
use super::{Database, Outcome};

const INSTRUCTIONS: &str = "A library of agent skills: tested instructions for particular tasks. Before starting \
    a task that a skill could cover, call search_skills with the task in the user's words. If `fits` is true, \
    call load_skill with the best id and follow it.";

#[derive(Args)]
#[command(after_help = "Example:\n  claude mcp add --scope user skilldb -- skilldb serve")]
pub struct Command {}

impl Command {
    pub fn run(self, database: &Database) -> Result<Outcome> {
        let server = Server(Mutex::new(LiveIndex::open(database.to_read())?));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        let served = runtime.block_on(async {
            match server.serve(turns::stdio()).await {
                Ok(running) => Ok(running.waiting().await.map(drop)?),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(cause) => Err(anyhow::Error::from(cause)),
            }
        });
        // A read of stdin that is under way cannot be cancelled.
        runtime.shutdown_background();
        served.map(|()| Outcome::Done)
    }
}

struct Server(Mutex<LiveIndex>);

impl ServerHandler for Server {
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

    /// A call that breaks its schema is a protocol error. Any other failure is told to the model, which may mend it.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = Call::read(&request.name, request.arguments.unwrap_or_default())
            .map_err(|reason| ErrorData::invalid_params(reason, None))?;
        let mut index = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Unanswered, a call would stop the transport for good.
        let answer = catch_unwind(AssertUnwindSafe(|| index.with(|index| call.answer(index))));
        Ok(match answer.map_err(|_| ErrorData::internal_error("skilldb failed on this call", None))? {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(cause) => CallToolResult::error(vec![ContentBlock::text(call.failure(&cause))]),
        }
        .into())
    }
}
