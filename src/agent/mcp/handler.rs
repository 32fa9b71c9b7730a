//! The protocol's methods, on any transport. Each runs on a thread that may block, so that several run at once.

use std::path::PathBuf;
use std::sync::Arc;

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetSkillRequestParams,
    GetSkillResult, Implementation, ListSkillsResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceDirectoryRequestParams, ReadResourceDirectoryResult, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::live::LiveIndex;
use super::shelf::{ServedPart, Shelf};
use super::tools::{self, RefusedCall, ToolCall};
use super::{budget, skills};
use crate::agent::installed::AgentView;
use crate::agent::invocation::Invocation;
use crate::agent::usage::{self, UsageEvent};
use crate::error::{FailureKind, Result};
use crate::skill::discover::installed::Client;
use crate::text::clipped;

const INSTRUCTIONS: &str = "A library of agent skills: tested instructions for particular tasks. Before starting \
    a task that a skill could cover, call search_skills with the task in the user's words. If `fits` is true, \
    call load_skill with the best id and follow it.";
/// How long a client may keep a skill's entry or file. The index may be replaced at any time.
const TTL_MS: u64 = 60_000;

/// What is served, and to whom.
pub struct Served {
    pub index: LiveIndex,
    pub part: ServedPart,
    pub agent: Option<LocalAgent>,
    /// Whether calls go into the user's log, if that is on.
    pub is_logged: bool,
}

/// The agent on this machine that started the server.
pub struct LocalAgent {
    pub client: Option<Client>,
    pub folder: Option<PathBuf>,
    pub invocation: Invocation,
}

impl Served {
    /// For an agent with no hook, these calls are what keeps an index of installed skills fresh.
    pub fn shelf(&self) -> Result<Shelf> {
        let index = self.index.current()?;
        let mut view = None;
        if let Some(LocalAgent { client, folder, invocation }) = &self.agent {
            view = AgentView::of(&index, *client, folder.as_deref())?;
            // The call can be answered whether or not a refresh starts.
            view.iter().for_each(|view| drop(view.keep_fresh(invocation)));
        }
        Shelf::new(index, &self.part, view)
    }

    fn note(&self, event: Option<UsageEvent>) {
        if let Some(event) = event.filter(|_| self.is_logged) {
            usage::note(None, event);
        }
    }
}

#[derive(Clone)]
pub struct McpHandler(pub Arc<Served>);

impl McpHandler {
    /// Even a panic must give a reply, since a client waits for one.
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Served) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let served = self.0.clone();
        let finished = tokio::task::spawn_blocking(move || work(&served)).await;
        finished.map_err(|_| ErrorData::internal_error("skilldb failed on this call", None))
    }

    /// For the methods of the skills extension, whose failures are protocol errors.
    async fn on_shelf<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Shelf) -> Result<T> + Send + 'static,
    ) -> Result<T, ErrorData> {
        self.run(|served| work(&served.shelf()?)).await?.map_err(|failure| {
            let message = clipped(failure.cause(), budget::LEAST);
            match failure.kind() {
                FailureKind::NotFound | FailureKind::BadArgument => ErrorData::invalid_params(message, None),
                _ => ErrorData::internal_error(message, None),
            }
        })
    }
}

impl ServerHandler for McpHandler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_resources().enable_tools();
        ServerConfig::new(capabilities.enable_skills_with_directory_read().build())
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
        self.run(move |served| match served.shelf().and_then(|shelf| call.answer(&shelf)) {
            Ok((text, event)) => {
                served.note(event);
                CallToolResult::success(vec![ContentBlock::text(text)]).into()
            }
            Err(failure) => tool_error(call.explain(&failure)),
        })
        .await
    }

    async fn list_skills(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListSkillsResult, ErrorData> {
        let cursor = request.and_then(|request| request.cursor);
        let (entries, next_cursor) =
            self.on_shelf(move |shelf| skills::list(shelf, cursor.as_deref())).await?;
        let page = ListSkillsResult { next_cursor, ..ListSkillsResult::with_all_items(entries) };
        Ok(page.with_ttl_ms(TTL_MS).with_cache_scope(CacheScope::Private))
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetSkillResult, ErrorData> {
        let entry = self.on_shelf(move |shelf| skills::get(shelf, &request.uri)).await?;
        Ok(GetSkillResult::new(entry).with_ttl_ms(TTL_MS).with_cache_scope(CacheScope::Private))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let (contents, skill) = self.on_shelf(move |shelf| skills::read(shelf, &request.uri)).await?;
        self.0.note(skill.map(|skill| UsageEvent::Loaded { skill }));
        Ok(ReadResourceResult::new(vec![contents])
            .with_ttl_ms(TTL_MS)
            .with_cache_scope(CacheScope::Private)
            .into())
    }

    async fn read_resource_directory(
        &self,
        request: ReadResourceDirectoryRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceDirectoryResult, ErrorData> {
        let children = self.on_shelf(move |shelf| skills::read_directory(shelf, &request.uri)).await?;
        Ok(ReadResourceDirectoryResult::with_all_items(children))
    }
}

fn tool_error(message: String) -> CallToolResponse {
    CallToolResult::error(vec![ContentBlock::text(message)]).into()
}
