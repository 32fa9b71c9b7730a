//! Streamable HTTP: who may call, and how much they may ask at once.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::serve::ListenerExt;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;
use tokio::sync::Semaphore;

use super::handler::McpHandler;
use super::{McpServer, stopped};
use crate::error::{Failure, FailureKind, Remedy, Result};

/// A request of 1 MiB, the most that a search takes, fits even if much of it is escaped.
const MAX_BODY_BYTES: usize = 2 << 20;
/// More requests than this at once are turned away, which bounds the memory that their bodies take.
const MAX_REQUESTS: usize = 256;
/// The time that a request has to arrive and be answered.
const REQUEST_TIME: Duration = Duration::from_secs(30);
const FEWEST_TOKEN_CHARS: usize = 16;

/// Where a server listens, and whom it answers.
#[derive(Clone)]
#[non_exhaustive]
pub struct HttpOptions {
    /// Any but a loopback address needs a `token`.
    pub address: SocketAddr,
    /// The bearer token that every call must carry.
    pub token: Option<String>,
    /// The origins whose web pages may call it, such as `https://tools.example.com:443`. By default none may.
    pub origins: Vec<String>,
}

impl HttpOptions {
    /// Listens at this address, with no token.
    pub fn new(address: SocketAddr) -> Self {
        Self { address, token: None, origins: Vec::new() }
    }

    fn check(&self) -> Result<()> {
        let refuse = |reason: String| Err(Failure::invalid(reason).with_remedy(Remedy::SupplyToken));
        match &self.token {
            None if !self.address.ip().to_canonical().is_loopback() => {
                refuse(format!("other machines can reach {}, so it needs a bearer token", self.address))
            }
            Some(token)
                if token.len() < FEWEST_TOKEN_CHARS || !token.bytes().all(|byte| byte.is_ascii_graphic()) =>
            {
                refuse(format!("a token needs at least {FEWEST_TOKEN_CHARS} ASCII characters, with no space"))
            }
            _ => Ok(()),
        }
    }
}

struct Gate {
    handler: McpHandler,
    service: StreamableHttpService<McpHandler, NeverSessionManager>,
    /// Hashes compare in constant time.
    token: Option<blake3::Hash>,
    requests: Semaphore,
}

impl McpServer {
    /// Serves any number of clients at `/mcp`, and answers at `/health`, until the process is interrupted.
    ///
    /// `on_listening` is told the address once clients can connect. Like [`serve`](Self::serve), this blocks.
    pub fn serve_http(self, options: &HttpOptions, on_listening: impl FnOnce(SocketAddr)) -> Result<()> {
        options.check()?;
        let handler = self.into_handler()?;
        let unusable = |cause: io::Error| {
            Failure::invalid(format!("cannot listen at {}: {cause}", options.address))
                .of_kind(FailureKind::System)
        };
        let listener = TcpListener::bind(options.address).map_err(unusable)?;
        listener.set_nonblocking(true).map_err(unusable)?;
        let address = listener.local_addr().map_err(unusable)?;
        let router = axum::Router::new()
            .route("/mcp", any(call))
            .route("/health", get(health))
            .with_state(Arc::new(Gate::new(handler, options)));

        // Searches take a core each, so more threads for them would only take more memory.
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        runtime.worker_threads(cores.div_ceil(4)).max_blocking_threads(cores.max(2)).enable_all();
        runtime.build().map_err(stopped)?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener).map_err(unusable)?;
            let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
            let interrupted = interruption().map_err(stopped)?;
            on_listening(address);
            axum::serve(listener, router).with_graceful_shutdown(interrupted).await.map_err(stopped)
        })
    }
}

impl Gate {
    fn new(handler: McpHandler, options: &HttpOptions) -> Self {
        let mut config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(MAX_BODY_BYTES)
            .with_allowed_origins(options.origins.clone())
            .enforce_origin_validation();
        config.allowed_hosts.push(options.address.ip().to_string());
        // The list of hosts stops a web page that points its own name at this machine. A token stops that too,
        // and lets a team use any name or proxy.
        if options.token.is_some() {
            config = config.disable_allowed_hosts();
        }
        let shared = handler.clone();
        Self {
            handler,
            service: StreamableHttpService::new(move || Ok(shared.clone()), Arc::default(), config),
            token: options.token.as_ref().map(|token| blake3::hash(token.as_bytes())),
            requests: Semaphore::new(MAX_REQUESTS),
        }
    }

    fn admits(&self, headers: &HeaderMap) -> bool {
        let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("Bearer"));
        self.token.is_none_or(|token| {
            given.is_some_and(|(_, given)| blake3::hash(given.trim().as_bytes()) == token)
        })
    }
}

async fn call(State(gate): State<Arc<Gate>>, request: Request) -> Response {
    if !gate.admits(request.headers()) {
        let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
        return (StatusCode::UNAUTHORIZED, challenge, "the bearer token is missing or wrong\n")
            .into_response();
    }
    let Ok(_permit) = gate.requests.try_acquire() else {
        return (StatusCode::SERVICE_UNAVAILABLE, [(header::RETRY_AFTER, "1")], "too many requests\n")
            .into_response();
    };
    match tokio::time::timeout(REQUEST_TIME, gate.service.handle(request)).await {
        Ok(response) => response.into_response(),
        Err(_) => (StatusCode::REQUEST_TIMEOUT, "the request took too long\n").into_response(),
    }
}

/// It needs no token, so it says nothing of the skills.
async fn health(State(gate): State<Arc<Gate>>) -> Response {
    let served = &gate.handler.0;
    let (code, status) = match served.shelf() {
        Ok(_) if served.index.is_fallback() => (StatusCode::OK, "degraded"),
        Ok(_) => (StatusCode::OK, "ok"),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "failing"),
    };
    (code, [(header::CONTENT_TYPE, "application/json")], format!("{}\n", json!({"status": status})))
        .into_response()
}

/// Ends on the signal with which a service manager stops a server, so that calls under way are answered.
#[cfg(unix)]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    let mut signal = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    Ok(async move { _ = signal.recv().await })
}

#[cfg(not(unix))]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
