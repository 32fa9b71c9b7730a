//! The hook, the server and the usage log, since release 0.2.

use std::io::{BufRead, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use skilldb::{
    Failure, Hit, Hook, HookDecision, HookOptions, HttpOptions, Index, LoggedRequest, McpServer, UsageEntry,
    UsageEvent, UsageLog,
};

use super::{Plain, Shared, Text};

implement!([Plain] for HookDecision, HookOptions, LoggedRequest, UsageEntry, UsageEvent, UsageLog);
implement!([Default] for HookOptions);
implement!([Serialize] for LoggedRequest, UsageEntry, UsageEvent);
implement!([DeserializeOwned] for UsageEntry, UsageEvent);

fields!(HookOptions { limit: usize, domain: Option<String>, under: Option<String>, eagerness: Option<f32> });
fields!(HttpOptions { address: SocketAddr, token: Option<String>, origins: Vec<String> });
fields!(LoggedRequest {
    text: String, time: u64, session: Option<String>, offered: Vec<String>, nearest: Option<String>,
    loaded: Vec<String>
});
fields!(UsageEntry { time: u64, session: Option<String>, event: UsageEvent });

implement!([Clone + Shared] for HttpOptions);
implement!([Shared] for Hook, McpServer);

const _: fn(&Index, HookOptions) -> Hook = Hook::new;
const _: fn(&Hook, &str) -> Result<HookDecision, Failure> = Hook::decide;
const _: fn(SocketAddr) -> HttpOptions = HttpOptions::new;
const _: fn(McpServer, Text, Text) -> McpServer = McpServer::limited_to;
const _: fn(McpServer) -> McpServer = McpServer::logged;
const _: fn() -> Result<UsageLog, Failure> = UsageLog::of_user;
const _: fn(&UsageLog) -> &Path = UsageLog::path;
const _: fn(&UsageLog) -> bool = UsageLog::is_on;
const _: fn(&UsageLog) -> Result<(), Failure> = UsageLog::turn_on;
const _: fn(&UsageLog) -> Result<(), Failure> = UsageLog::turn_off;
const _: fn(&UsageLog, Text, UsageEvent) -> Result<(), Failure> = UsageLog::record;
const _: fn(&UsageLog) -> Result<Vec<UsageEntry>, Failure> = UsageLog::entries;
const _: fn(&UsageLog) -> Result<Vec<LoggedRequest>, Failure> = UsageLog::requests;

#[expect(dead_code, reason = "it only has to compile")]
fn generic_calls(
    path: impl AsRef<Path> + Copy,
    file: impl Into<PathBuf>,
    input: impl BufRead + Send + 'static,
    output: impl Write + Send + 'static,
    on_failure: impl FnMut(&Failure) + Send + 'static,
    on_listening: impl FnOnce(SocketAddr),
    options: &HttpOptions,
) -> Result<(), Failure> {
    let _: UsageLog = UsageLog::at(file);
    let opened: Result<McpServer, Failure> = McpServer::open(path);
    let server: McpServer = opened?.on_failed_reload(on_failure);
    let _: Result<(), Failure> = server.serve(input, output);
    McpServer::open(path)?.serve_http(options, on_listening)
}

// A program may build these variants, so none can gain a field.
const _: fn(Vec<Hit>) -> HookDecision = HookDecision::Offer;
const _: fn(&'static str) -> HookDecision = HookDecision::NoRequest;
const _: fn(String, Vec<String>) -> UsageEvent = |request, skills| UsageEvent::Offered { request, skills };
const _: fn(String, Option<String>) -> UsageEvent =
    |request, nearest| UsageEvent::Unfitted { request, nearest };
const _: fn(String) -> UsageEvent = |skill| UsageEvent::Loaded { skill };

const _: fn(HookDecision) = |decision| {
    if let HookDecision::NoFit { nearest, chance, .. } = decision {
        let _: (Option<Box<Hit>>, f32) = (nearest, chance);
    }
};

#[test]
fn an_entry_of_the_log_keeps_its_json() {
    for line in [
        r#"{"time":1,"session":"a","event":"offered","request":"brew sencha","skills":["green-tea"]}"#,
        r#"{"time":2,"event":"unfitted","request":"tune a harp","nearest":"green-tea"}"#,
        r#"{"time":3,"event":"loaded","skill":"green-tea"}"#,
    ] {
        let entry: UsageEntry = serde_json::from_str(line).unwrap();
        let again = serde_json::to_value(entry).unwrap();
        for (name, value) in serde_json::from_str::<Value>(line).unwrap().as_object().unwrap() {
            assert_eq!(&again[name], value, "{name}");
        }
    }
}
