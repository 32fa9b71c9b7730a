//! Git repositories as roots, on disk and behind a server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::sandbox::{Run, Sandbox, TEA, strings};

const LOGIN: &str = "bot:hunter2-token";
const AUTHORIZATION: &str = "Basic Ym90Omh1bnRlcjItdG9rZW4=";

/// Runs Git in a folder of the sandbox, and returns what it prints.
pub fn git(sandbox: &Sandbox, folder: &str, args: &str) -> String {
    let mut command = Command::new("git");
    command.current_dir(sandbox.path(folder)).env("GIT_CONFIG_GLOBAL", sandbox.path("no-config"));
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]).args(args.split(' '));
    let run = Run::of(&mut command, "");
    assert_eq!(run.code, 0, "{}", run.err);
    run.out.trim().to_owned()
}

/// Commits all of a folder, and returns the commit's id.
pub fn commit(sandbox: &Sandbox, folder: &str) -> String {
    for args in ["init -q -b main", "add -A -f", "commit -q -m change"] {
        git(sandbox, folder, args);
    }
    git(sandbox, folder, "rev-parse HEAD")
}

pub fn url(sandbox: &Sandbox, folder: &str) -> String {
    format!("file://{}", sandbox.path(folder).display())
}

/// Serves the repositories in a folder through `git http-backend`, to those who give `LOGIN`.
struct GitServer {
    address: String,
    /// The body of each request that was let in.
    requests: Arc<Mutex<Vec<String>>>,
}

impl GitServer {
    fn start(folder: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|stream| answer(stream, &folder, &requests))
        });
        server
    }

    /// The commands of Git's protocol that it has had since it was last asked.
    fn commands(&self) -> Vec<&'static str> {
        let bodies = std::mem::take(&mut *self.requests.lock().unwrap());
        let command = |body: &String| {
            ["ls-refs", "fetch"].into_iter().find(|name| body.contains(&format!("command={name}")))
        };
        bodies.iter().filter_map(command).collect()
    }
}

fn answer(mut stream: TcpStream, folder: &Path, requests: &Mutex<Vec<String>>) {
    let mut reader = BufReader::new(stream.try_clone().unwrap());
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
    let mut body = vec![0; header("Content-Length: ").parse().unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    if header("Authorization: ") != AUTHORIZATION {
        let refusal = "HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"git\"\r\n\r\n";
        return stream.write_all(refusal.as_bytes()).unwrap();
    }
    requests.lock().unwrap().push(String::from_utf8_lossy(&body).into_owned());
    let words: Vec<&str> = head[0].split(' ').collect();
    let (path, query) = words[1].split_once('?').unwrap_or((words[1], ""));
    let mut backend = Command::new("git");
    backend.arg("http-backend").env("GIT_PROJECT_ROOT", folder).stdin(Stdio::piped()).stdout(Stdio::piped());
    backend.envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REQUEST_METHOD", words[0]),
        ("PATH_INFO", path),
        ("QUERY_STRING", query),
    ]);
    backend.envs([("CONTENT_TYPE", header("Content-Type: ")), ("GIT_PROTOCOL", header("Git-Protocol: "))]);
    let mut child = backend.stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&body).unwrap();
    let output = child.wait_with_output().unwrap().stdout;
    let status = if output.starts_with(b"Status: 404") { "404 Not Found" } else { "200 OK" };
    stream.write_all(&[format!("HTTP/1.0 {status}\r\n").as_bytes(), &output].concat()).unwrap();
}

#[test]
fn a_ref_and_a_folder_choose_what_is_read_and_the_commit_is_recorded() {
    let sandbox = Sandbox::with_tiny_model();
    sandbox.write("team/skills/tea/SKILL.md", TEA).write("team/other/SKILL.md", TEA);
    let first = commit(&sandbox, "team");
    git(&sandbox, "team", "tag -a v1 -m v1");
    let second = commit(sandbox.write("team/skills/mate/SKILL.md", TEA), "team");
    let index = |fragment: &str| {
        sandbox.json(&["index", &(url(&sandbox, "team") + fragment), "--allow-shrink"]);
        [
            sandbox.sql("SELECT id FROM skills").join(" "),
            sandbox.sql("SELECT kind, origin, revision FROM sources").remove(0),
        ]
    };
    assert_eq!(index(""), ["other skills/mate skills/tea", &format!("git|team|{second}")]);
    assert_eq!(index("#v1:skills/"), ["tea", &format!("git|team|{first}")]);
    assert_eq!(index(&format!("#{first}:skills/tea")), ["tea", &format!("git|team|{first}")]);
    assert_eq!(index("#main:skills"), ["mate tea", &format!("git|team|{second}")]);

    let shown = sandbox.json(&["show", "tea"]);
    assert_eq!(shown["source"], sandbox.json(&["info"])["sources"][0]);
    assert_eq!([&shown["source"]["ref"], &shown["source"]["revision"]], [&json!("main"), &json!(second)]);
    assert_eq!(
        sandbox.sql("SELECT hash FROM provenance WHERE id = 'tea'"),
        [shown["hash"].as_str().unwrap()]
    );
    assert!(
        !String::from_utf8_lossy(&sandbox.read("skills.db")).contains(sandbox.path("").to_str().unwrap())
    );

    let [one, other] = ["#:skills", "#:other"].map(|fragment| url(&sandbox, "team") + fragment);
    sandbox.json(&["index", &one, &other]);
    assert_eq!(sandbox.sql("SELECT id FROM skills"), ["team/other", "team/skills/mate", "team/skills/tea"]);
    for (fragment, cause) in [
        ("#nope", "no branch or tag \"nope\""),
        ("#main:nope", "no folder \"nope\""),
        ("#main:../team", "inside the repository"),
        ("#--upload-pack=x", "not a branch"),
    ] {
        sandbox.run(&["index", &(url(&sandbox, "team") + fragment)]).fails_with(&[cause]);
    }
}

#[test]
fn credentials_work_and_are_kept_out_of_the_file_the_log_and_the_cache() {
    let sandbox = Sandbox::with_tiny_model();
    commit(sandbox.write("served/team/tea/SKILL.md", TEA), "served/team");
    let server = GitServer::start(sandbox.path("served"));
    let [plain, secret] =
        ["", &format!("{LOGIN}@")].map(|login| format!("http://{login}{}/team", server.address));
    let index =
        |root: &str| Run::of(sandbox.command(&["index", root, "--json"]).env("no_proxy", "127.0.0.1"), "");
    index(&plain).fails_with(&[&plain, "git failed"]);
    index(&format!("{secret}/tree/main/tea")).fails_with(&[&format!("write {plain}#main:tea")]);

    let mut seen = Vec::new();
    for (root, code) in [
        (&secret, 0),
        (&format!("{secret}-gone"), 2),
        (&secret.replace("token", "to/ken"), 2),
        (&secret.replace("http", "htp"), 2),
    ] {
        let run = index(&format!("team={root}"));
        assert_eq!(run.code, code, "{}", run.err);
        seen.extend([run.out.into_bytes(), run.err.into_bytes()]);
    }
    assert_eq!(sandbox.sql("SELECT label, origin FROM sources"), [format!("team|{plain}")]);
    seen.push(sandbox.read("skills.db"));
    seen.extend(sandbox.files_below("cache").iter().map(|file| sandbox.read(&format!("cache/{file}"))));
    assert!(seen.iter().all(|bytes| !String::from_utf8_lossy(bytes).contains("hunter2")));

    assert!(server.commands().contains(&"fetch"));
    sandbox.write("home/.git-credentials", format!("http://{LOGIN}@{}\n", server.address));
    sandbox.write("home/.gitconfig", "[credential]\nhelper = store\n");
    assert_eq!(index(&format!("team={plain}")).json()["embedded"], 0);
    assert_eq!(server.commands(), ["ls-refs"]);
}

#[cfg(unix)]
#[test]
fn files_come_as_committed_and_no_filter_runs_and_no_link_leaves() {
    let sandbox = Sandbox::with_tiny_model();
    sandbox.write("team/tea/SKILL.md", TEA).write("team/notes.md", "Shared.").write("private/SKILL.md", TEA);
    sandbox
        .write("team/.gitattributes", "* filter=mark export-ignore eol=crlf\n")
        .write("team/.gitignore", "*.md\n");
    let filter = format!("[filter \"mark\"]\nsmudge = touch {}\n", sandbox.path("ran").display());
    sandbox.write("home/.gitconfig", filter);
    std::os::unix::fs::symlink(sandbox.path("private"), sandbox.path("team/outside")).unwrap();
    std::os::unix::fs::symlink("../notes.md", sandbox.path("team/tea/notes.md")).unwrap();
    commit(&sandbox, "team");
    let report = sandbox.json(&["index", &url(&sandbox, "team"), "--bundle"]);
    assert_eq!(strings(&report["warnings"], "reason"), ["the link leaves the repository"]);
    sandbox.json(&["export", "--all", "-o", "out"]);
    assert_eq!(sandbox.files_below("out"), ["tea/SKILL.md", "tea/notes.md"]);
    assert!(sandbox.read("out/tea/SKILL.md") == TEA.as_bytes() && !sandbox.path("ran").exists());
}

#[test]
fn repairs_decline_what_was_fetched() {
    let sandbox = Sandbox::new();
    commit(sandbox.skill("tea", "Brew tea.", "metadata:\n  triggers: pot, pot", ""), "lib");
    let audit = |flags: &[&str]| sandbox.run(&[&["audit", "--root", &url(&sandbox, "lib")], flags].concat());
    let before = audit(&[]).out;
    assert!(audit(&["--fix"]).err.contains("came from Git or an archive"));
    assert_eq!(audit(&[]).out, before);
}

#[test]
fn a_kept_source_is_recorded_as_it_was_fetched_and_not_as_it_was_mistyped() {
    let sandbox = Sandbox::with_tiny_model();
    commit(sandbox.write("team/skills/tea/SKILL.md", TEA), "team");
    let source = |place: &str| {
        let root = format!("team={}#{place}", url(&sandbox, "team"));
        sandbox.json(&["index", &root, "--on-broken", "keep"]);
        sandbox.json(&["info"])["sources"][0].clone()
    };
    let mut kept = source("main:skills");
    assert_eq!([&kept["ref"], &kept["folder"]], ["main", "skills"]);
    kept["stale"] = json!(true);
    assert_eq!(source("mian:skills"), kept);
    assert_eq!(source("main:skils"), kept);
}
