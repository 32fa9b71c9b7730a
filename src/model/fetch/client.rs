//! Requests to the hub: redirects, the access token, and trying again when it is busy.
//!
//! The `hf-hub` crate would bring an async runtime and a second HTTP stack, and checks no checksums.

use std::cell::{Cell, RefCell};
use std::io::ErrorKind;
use std::thread;
use std::time::Duration;

use ureq::http::{HeaderMap, Method, Request, Response, StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::environment;

/// The seconds to wait before each further try. These and the statuses are those of `huggingface_hub`.
const RETRY_SECONDS: [u64; 5] = [1, 2, 4, 8, 8];
const BUSY_STATUSES: [u16; 6] = [408, 429, 500, 502, 503, 504];
/// The hub counts requests in windows of five minutes, so a longer `Retry-After` is reported and not waited out.
const MAX_RETRY_AFTER_SECONDS: u64 = 300;
const MAX_REDIRECTS: usize = 10;

pub struct HubClient {
    agent: Agent,
    endpoint: String,
    token: RefCell<Option<String>>,
    /// Until the hub has answered once, a failure to connect most likely means that there is no network.
    has_answered: Cell<bool>,
}

/// The last response to a request, with what the hub said on the way to it.
pub struct HubReply {
    pub response: Response<Body>,
    /// The commit that the revision stands for.
    pub commit: Option<String>,
    /// The file's checksum, which the hub knows only for large files.
    pub sha256: Option<String>,
}

/// The waits between the tries of one request.
#[derive(Default)]
pub struct Backoff {
    retries: usize,
}

impl Backoff {
    /// Sleeps for the seconds that the server asked for, or else the next step. Returns false when it is time to give up.
    pub fn wait(&mut self, asked: Option<u64>) -> bool {
        let Some(&step) = RETRY_SECONDS.get(self.retries) else { return false };
        let seconds = asked.unwrap_or(step);
        if seconds > MAX_RETRY_AFTER_SECONDS {
            return false;
        }
        self.retries += 1;
        thread::sleep(Duration::from_secs(seconds));
        true
    }
}

impl HubClient {
    pub fn new() -> Self {
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_recv_response(Some(Duration::from_secs(300)))
            .timeout_recv_body(Some(Duration::from_secs(3600)));
        Self {
            agent: config.build().into(),
            endpoint: environment::endpoint(),
            token: RefCell::new(environment::token()),
            has_answered: Cell::new(false),
        }
    }

    /// Asks for `path` from byte `start` on, until the answer is one that waiting would not change.
    pub fn request(&self, method: &Method, path: &str, start: u64) -> Result<HubReply, ureq::Error> {
        let mut backoff = Backoff::default();
        loop {
            let outcome = self.follow_redirects(method, path, start);
            let tries_again = match &outcome {
                // An expired token must not keep a public model from its user.
                Ok(reply) if reply.response.status() == StatusCode::UNAUTHORIZED => {
                    self.token.take().is_some()
                }
                Ok(reply) if reply.is_busy() => backoff.wait(reply.retry_after()),
                Ok(_) => false,
                Err(cause) => self.is_transient(cause) && backoff.wait(None),
            };
            if !tries_again {
                return outcome;
            }
        }
    }

    /// Redirects are followed here, since the token goes to the hub alone and only the hub's hashes count.
    fn follow_redirects(&self, method: &Method, path: &str, start: u64) -> Result<HubReply, ureq::Error> {
        let mut uri = parse_uri(&format!("{}/{path}", self.endpoint))?;
        let hub = origin(&uri);
        let mut commit = None;
        let mut sha256 = None;
        for _ in 0..=MAX_REDIRECTS {
            let is_hub = origin(&uri) == hub;
            let mut request = Request::builder().method(method).uri(&uri);
            if is_hub && let Some(token) = &*self.token.borrow() {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            if start > 0 {
                request = request.header("range", format!("bytes={start}-"));
            }
            let response = self.agent.run(request.body(())?)?;
            self.has_answered.set(true);

            let headers = response.headers();
            commit = commit.or_else(|| hash(headers, "x-repo-commit", 40));
            sha256 = sha256.or_else(|| hash(headers, "x-linked-etag", 64));
            if is_hub && response.status().is_success() {
                sha256 = sha256.or_else(|| hash(headers, "etag", 64));
            }
            match header(headers, "location") {
                Some(location) if response.status().is_redirection() => uri = resolve(&uri, location)?,
                _ => return Ok(HubReply { response, commit, sha256 }),
            }
        }
        Err(ureq::Error::TooManyRedirects)
    }

    /// Whether a failure of the connection is of a kind that may be gone in a moment.
    fn is_transient(&self, cause: &ureq::Error) -> bool {
        use ureq::Error::{ConnectionFailed, HostNotFound, Io, Timeout};
        match cause {
            Io(cause) if matches!(cause.kind(), ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof) => {
                true
            }
            Io(_) | Timeout(_) | HostNotFound | ConnectionFailed => self.has_answered.get(),
            _ => false,
        }
    }
}

impl HubReply {
    pub fn header(&self, name: &str) -> Option<&str> {
        header(self.response.headers(), name)
    }

    /// Whether the same request may succeed later.
    pub fn is_busy(&self) -> bool {
        BUSY_STATUSES.contains(&self.response.status().as_u16())
    }

    /// The seconds that the server asks its client to wait.
    pub fn retry_after(&self) -> Option<u64> {
        self.header("retry-after")?.trim().parse().ok()
    }

    /// Says why the hub gave no file, and what to do about it.
    pub fn refusal(&self) -> String {
        let status = self.response.status();
        let advice = match (status.as_u16(), self.retry_after()) {
            (401 | 403, _) => {
                "check the name; a private or gated model needs a valid token in HF_TOKEN".into()
            }
            (_, Some(seconds @ 1..)) => format!("try again in {seconds} seconds"),
            _ if self.is_busy() || status.is_server_error() => "try again later".into(),
            _ => "check the name, and HF_ENDPOINT if it is set".into(),
        };
        format!("the hub answered with HTTP status {}; {advice}", status.as_u16())
    }
}

pub fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn hash(headers: &HeaderMap, name: &str, digits: usize) -> Option<String> {
    let value = header(headers, name)?.trim_matches('"');
    is_hex(value, digits).then(|| value.to_ascii_lowercase())
}

fn origin(uri: &Uri) -> String {
    let authority = uri.authority().map_or("", |authority| authority.as_str());
    format!("{}://{authority}", uri.scheme_str().unwrap_or("https"))
}

/// The address that a `Location` header means, in an answer from `base`.
fn resolve(base: &Uri, location: &str) -> Result<Uri, ureq::Error> {
    let absolute = if location.starts_with("https://") || location.starts_with("http://") {
        location.to_owned()
    } else if location.starts_with("//") {
        format!("{}:{location}", base.scheme_str().unwrap_or("https"))
    } else if location.starts_with('/') {
        format!("{}{location}", origin(base))
    } else {
        let folder = base.path().rsplit_once('/').map_or("", |(folder, _)| folder);
        format!("{}{folder}/{location}", origin(base))
    };
    parse_uri(&absolute)
}

fn parse_uri(text: &str) -> Result<Uri, ureq::Error> {
    text.parse().map_err(|_| ureq::Error::BadUri(text.to_owned()))
}
