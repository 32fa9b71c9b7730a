//! Fetching a model, from a mock hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

use crate::frozen::write_tiny_model;
use crate::sandbox::{Run, Sandbox, TEA};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const WEIGHTS: &str = "model.safetensors";
const CACHED: &str = "no-cache/models--team--tiny";

#[derive(Clone)]
struct Request {
    is_head: bool,
    path: String,
    token: Option<String>,
    range_start: Option<usize>,
    /// How many times this path has been asked for before.
    earlier: usize,
}

struct MockServer {
    address: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl MockServer {
    fn start(respond: impl Fn(&Request) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::<Request>::new()));
        let log = requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let lines: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let header = |start: &str| lines.iter().find_map(|line| line.strip_prefix(start));
                let path = lines[0].split(' ').nth(1).unwrap().to_owned();
                let mut log = log.lock().unwrap();
                let request = Request {
                    is_head: lines[0].starts_with("HEAD"),
                    token: header("authorization: Bearer ").map(str::to_owned),
                    range_start: header("range: bytes=")
                        .map(|range| range.trim_matches('-').parse().unwrap()),
                    earlier: log.iter().filter(|earlier| earlier.path == path).count(),
                    path,
                };
                let _ = stream.write_all(&respond(&request));
                log.push(request);
            }
        });
        Self { address, requests }
    }

    fn requests_for(&self, file: &str) -> Vec<Request> {
        self.requests.lock().unwrap().iter().filter(|request| request.path.ends_with(file)).cloned().collect()
    }

    /// A command that downloads from this server, with no token but those that a test gives it.
    fn command(&self, sandbox: &Sandbox, args: &[&str]) -> Command {
        let mut command = sandbox.offline(args);
        for name in
            ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE", "HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH"]
        {
            command.env_remove(name);
        }
        command
            .env("HF_ENDPOINT", &self.address)
            .env("NO_PROXY", "127.0.0.1")
            .env("HF_HOME", sandbox.path("hf"));
        command
    }

    fn fetch_tiny(&self, sandbox: &Sandbox) -> Command {
        self.command(sandbox, &["embed", "--model", "team/tiny"])
    }
}

fn response(status: u16, headers: &[&str], body: &[u8]) -> Vec<u8> {
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let head = format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

fn cut_short(mut response: Vec<u8>, missing: usize) -> Vec<u8> {
    response.truncate(response.len() - missing);
    response
}

/// A sandbox with a tiny model, and the folder that holds it.
fn published() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    write_tiny_model(&sandbox);
    let folder = sandbox.path("tiny");
    (sandbox, folder)
}

/// Answers as the hub does, from the files in `folder`.
fn as_hub(folder: &std::path::Path, request: &Request) -> Vec<u8> {
    let commit = format!("x-repo-commit: {COMMIT}");
    let file = request.path.splitn(6, '/').last().unwrap();
    let Ok(bytes) = std::fs::read(folder.join(file)) else {
        return response(404, &[&commit, "x-error-code: EntryNotFound"], b"");
    };
    let sha256: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    let etag = format!("etag: \"{sha256}\"");
    match request.range_start {
        _ if request.is_head => response(200, &[&commit, &etag], b""),
        Some(start) => {
            let range = format!("content-range: bytes {start}-{}/{}", bytes.len() - 1, bytes.len());
            response(206, &[&commit, &etag, &range], &bytes[start..])
        }
        None => response(200, &[&commit, &etag], &bytes),
    }
}

#[track_caller]
fn assert_fetches(sandbox: &Sandbox, command: &mut Command) {
    assert_eq!(Run::of(command, "{\"text\": \"tea\"}").lines().len(), 1);
    assert!(
        sandbox.read(&format!("{CACHED}/snapshots/{COMMIT}/{WEIGHTS}"))
            == sandbox.read(&format!("tiny/{WEIGHTS}"))
    );
}

#[test]
fn a_bad_download_is_refused_and_leaves_nothing() {
    let cut = cut_short(response(200, &["retry-after: 0"], &[b' '; 900]), 899);
    for (answer, cause, tries) in [
        (response(200, &[], b"{}"), "checksum", 1),
        (cut, "cut short", 7),
        (response(503, &["retry-after: 0"], b""), "503; try again later", 6),
        (response(429, &["retry-after: 3600"], b""), "429; try again in 3600 seconds", 1),
        (response(401, &[], b""), "HF_TOKEN", 1),
        (response(404, &[], b""), "config.json was not found", 1),
        (response(302, &["location: config.json"], b""), "redirects", 11),
    ] {
        let sandbox = Sandbox::new();
        let snapshot = "models--sentence-transformers--all-MiniLM-L6-v2/snapshots/1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
        if answer.starts_with(b"HTTP/1.1 200") {
            sandbox.write(&format!("no-cache/{snapshot}/.skilldb-partial-killed"), "{");
        }
        let hub = MockServer::start(move |_| answer.clone());
        let args = ["index", "lib", "--model", "all-MiniLM-L6-v2"];
        Run::of(&mut hub.command(sandbox.write("lib/tea/SKILL.md", TEA), &args), "")
            .fails_with(&["all-MiniLM-L6-v2", cause]);
        assert_eq!(hub.requests_for("config.json").len(), tries, "{cause}");
        assert_eq!(sandbox.files_below(""), ["lib/tea/SKILL.md"]);
    }
}

#[test]
fn a_busy_hub_is_asked_again_and_a_cut_body_is_resumed() {
    let (sandbox, folder) = published();
    let size = sandbox.read(&format!("tiny/{WEIGHTS}")).len();
    let hub = MockServer::start(move |request| match (request.path.ends_with(WEIGHTS), request.earlier) {
        (_, 0) => response(429, &["retry-after: 0"], b""),
        (true, 1) => cut_short(as_hub(&folder, request), 3000),
        // A server may ignore the range and start over.
        (true, 2) => cut_short(as_hub(&folder, &Request { range_start: None, ..request.clone() }), 2000),
        (true, 3) => cut_short(as_hub(&folder, request), 1000),
        _ => as_hub(&folder, request),
    });
    assert_fetches(&sandbox, &mut hub.fetch_tiny(&sandbox));
    let starts: Vec<_> = hub.requests_for(WEIGHTS).iter().map(|request| request.range_start).collect();
    assert_eq!(starts, [None, None, Some(size - 3000), Some(size - 2000), Some(size - 1000)]);
}

#[test]
fn the_token_follows_a_rename_but_does_not_leave_the_hub() {
    let (sandbox, folder) = published();
    let served = folder.clone();
    let store = MockServer::start(move |request| as_hub(&served, request));
    let store_address = store.address.clone();
    let hub = MockServer::start(move |request| {
        if request.token.as_deref() != Some("secret") {
            response(401, &[], b"")
        } else if request.path.starts_with("/team/") {
            response(307, &[&format!("location: {}", request.path.replace("/team/", "/renamed/"))], b"")
        } else if request.path.ends_with(WEIGHTS) {
            response(302, &[&format!("location: {store_address}{}", request.path)], b"")
        } else {
            as_hub(&folder, request)
        }
    });
    Run::of(&mut hub.fetch_tiny(&sandbox), "").fails_with(&["401", "HF_TOKEN"]);
    assert_fetches(&sandbox, hub.fetch_tiny(&sandbox).env("HF_TOKEN", "secret"));
    std::fs::remove_dir_all(sandbox.write("hf/token", "secret\n").path("no-cache")).unwrap();
    assert_fetches(&sandbox, &mut hub.fetch_tiny(&sandbox));
    let tokens: Vec<_> = store.requests_for(WEIGHTS).into_iter().map(|request| request.token).collect();
    assert_eq!(tokens, [None, None]);
}

#[test]
fn an_expired_token_does_not_block_a_public_model() {
    let (sandbox, folder) = published();
    let hub = MockServer::start(move |request| match request.token {
        Some(_) => response(401, &[], b""),
        None => as_hub(&folder, request),
    });
    assert_fetches(&sandbox, hub.fetch_tiny(&sandbox).env("HF_TOKEN", "expired"));
}

#[test]
fn an_unpinned_file_must_match_the_checksum_that_the_hub_gives() {
    let (sandbox, folder) = published();
    let hub = MockServer::start(move |request| {
        if request.path.starts_with("/team/") && request.path.ends_with(WEIGHTS) {
            let location = format!("location: {}", request.path.replace("/team/", "/store/"));
            return response(302, &[&location, &format!("x-linked-etag: \"{}\"", "0".repeat(64))], b"");
        }
        as_hub(&folder, request)
    });
    Run::of(&mut hub.fetch_tiny(&sandbox), "").fails_with(&[WEIGHTS, "checksum"]);
}

#[test]
fn only_the_hubs_own_404_is_believed_for_good() {
    let (sandbox, folder) = published();
    sandbox.write("tiny/sentence_bert_config.json", r#"{"max_seq_length": 64}"#);
    let hub = MockServer::start(move |request| {
        let is_proxys = request.path.ends_with("sentence_bert_config.json") && request.earlier == 0;
        if is_proxys { response(404, &[], b"") } else { as_hub(&folder, request) }
    });
    assert_fetches(&sandbox, &mut hub.fetch_tiny(&sandbox));
    let markers = sandbox.files_below(&format!("{CACHED}/.no_exist/{COMMIT}"));
    assert!(
        markers.contains(&"modules.json".into()) && !markers.contains(&"sentence_bert_config.json".into())
    );

    assert_fetches(&sandbox, hub.fetch_tiny(&sandbox).env("HF_HUB_OFFLINE", "1"));
    assert_fetches(&sandbox, &mut hub.fetch_tiny(&sandbox));
    assert_eq!(hub.requests_for("modules.json").len(), 1);
    assert!(sandbox.path(&format!("{CACHED}/snapshots/{COMMIT}/sentence_bert_config.json")).exists());
}

#[test]
fn the_variables_mean_what_they_do_to_hugging_faces_clients() {
    let (sandbox, folder) = published();
    let hub = MockServer::start(move |request| as_hub(&folder, request));
    for (name, value, cache) in [
        ("HF_HOME", "~/models", "home/models/hub"),
        ("HF_HUB_CACHE", "${HOME}/$PART", "home/part"),
        ("HUGGINGFACE_HUB_CACHE", "older", "older"),
    ] {
        let mut command = hub.fetch_tiny(&sandbox);
        command
            .env_remove("HF_HUB_CACHE")
            .env_remove("HUGGINGFACE_HUB_CACHE")
            .env("PART", "part")
            .env(name, value);
        Run::of(&mut command, "").lines();
        assert_eq!(sandbox.read(&format!("{cache}/models--team--tiny/refs/main")), COMMIT.as_bytes());
    }
    Run::of(hub.fetch_tiny(&sandbox).env("TRANSFORMERS_OFFLINE", "1"), "")
        .fails_with(&["TRANSFORMERS_OFFLINE"]);
}

#[test]
fn without_a_network_the_message_says_how_to_supply_a_model() {
    let sandbox = Sandbox::new();
    Run::of(&mut sandbox.write("lib/tea/SKILL.md", TEA).offline(&["index", "lib"]), "")
        .fails_with(&["HF_HUB_OFFLINE", "--model DIR"]);
}
