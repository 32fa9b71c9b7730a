//! `serve`, in raw JSON-RPC. `scripts/test_clients.py` drives it with the official client.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, strings};

const HELLO: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}"#;

pub struct Client(Child, BufReader<ChildStdout>);

fn request(id: usize, tool: &str, arguments: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}).to_string()
}

impl Client {
    fn start(sandbox: &Sandbox) -> Self {
        Self::start_with_log(sandbox, Stdio::inherit())
    }

    fn start_with_log(sandbox: &Sandbox, log: Stdio) -> Self {
        Self::running(sandbox.offline(&["serve"]), log)
    }

    pub fn running(mut server: Command, log: Stdio) -> Self {
        let mut child = server.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let mut client = Self(child, stdout);
        client.exchange(HELLO);
        client
    }

    fn exchange(&mut self, message: &str) -> Value {
        let mut line = String::new();
        writeln!(self.0.stdin.as_mut().unwrap(), "{message}").unwrap();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.exchange(&request(1, tool, arguments))
    }

    pub fn text(&mut self, tool: &str, arguments: Value) -> String {
        let reply = self.call(tool, arguments);
        assert_eq!(reply["result"]["isError"], false, "{reply}");
        reply["result"]["content"][0]["text"].as_str().unwrap().to_owned()
    }

    pub fn json(&mut self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.text(tool, arguments)).unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        assert!(self.0.wait().unwrap().success() || std::thread::panicking());
    }
}

#[test]
fn every_answer_keeps_to_its_budget_and_says_when_it_was_cut() {
    let sandbox = Sandbox::with_examples();
    let mut client = Client::start(&sandbox);
    let whole = client.json("search_skills", json!({"query": "my pods keep crashing", "max_chars": 100_000}));
    assert!(
        whole["fits"] == true && whole["truncated"] == false && whole["results"][0]["related"][0].is_string()
    );
    assert!(whole["results"][0]["passages"][0]["text"].as_str().unwrap().contains("exit"));
    for budget in [200, 500, 1200, 3000] {
        let text =
            client.text("search_skills", json!({"query": "my pods keep crashing", "max_chars": budget}));
        let cut: Value = serde_json::from_str(&text).unwrap();
        assert!(text.chars().count() <= budget && cut["truncated"] == true, "{text}");
        assert_eq!(cut["results"][0]["id"], "operations/k8s-crash-loops");
    }

    let (mut ids, mut cursor) = (Vec::new(), Value::Null);
    while ids.is_empty() || !cursor.is_null() {
        let page = client.json("list_skills", json!({"cursor": cursor, "max_chars": 700}));
        assert!(
            page.to_string().chars().count() <= 700 && page["truncated"] == !page["next_cursor"].is_null()
        );
        ids.extend(strings(&page["skills"], "id"));
        cursor = page["next_cursor"].clone();
    }
    assert_eq!(ids, strings(&sandbox.json(&["list"]), "id"));
}

#[test]
fn a_long_file_is_read_in_pages_that_join_up() {
    let sandbox = Sandbox::new();
    let long = format!("# Pots\n{}\n# Cups\nSmall.\n", "🍵 é line\n".repeat(90) + &"茶".repeat(700));
    sandbox
        .skill("tea", "Brew tea.", "", "Boil.")
        .write("lib/tea/pots.md", &long)
        .write("lib/tea/brew.sh", "echo hot\r\n");
    sandbox.write("lib/tea/pot.png", [0x89, 0, 0, 1]).json(&["index", "lib", "--bundle"]);
    let (mut client, mut read) = (Client::start(&sandbox), String::new());
    while read != long {
        let arguments =
            json!({"id": "tea", "file": "pots.md", "offset": read.chars().count(), "max_chars": 300});
        let page = client.text("read_skill_file", arguments);
        let (text, note) = page.split_once("\n[truncated").unwrap_or((&page, ""));
        read += text;
        assert!(page.chars().count() <= 300 && long.starts_with(&read));
        assert_eq!(note.ends_with(&format!("offset={}]", read.chars().count())), read != long);
    }
    let loaded = client.text("load_skill", json!({"id": "tea"}));
    assert!(loaded.contains("pots.md, brew.sh, pot.png") && loaded.ends_with("---\nBoil.\n"), "{loaded}");
    assert_eq!(
        client.text("read_skill_file", json!({"id": "tea", "file": "pots.md", "section": "cups"})),
        "# Cups\nSmall.\n"
    );
    assert_eq!(client.text("read_skill_file", json!({"id": "tea", "file": "brew.sh"})), "echo hot\n");
    assert!(
        client
            .call("read_skill_file", json!({"id": "tea", "file": "pot.png"}))
            .to_string()
            .contains("not text")
    );
}

#[test]
fn bad_calls_get_errors_and_every_call_before_the_end_is_answered() {
    let sandbox = Sandbox::with_examples();
    let mut lines = vec![r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#.into(), HELLO.into()];
    lines.extend([
        request(1, "no_such_tool", json!({})),
        request(2, "search_skills", json!({"query": 7})),
        request(3, "search_skills", json!({"query": "tea", "limit": 0})),
        request(4, "load_skill", json!({"id": "git-rebase", "max_chars": 1})),
        request(5, "load_skill", json!({"id": "git-rebaze"})),
        request(6, "read_skill_file", json!({"id": "git-rebase", "file": "../../etc/passwd"})),
    ]);
    lines.extend((7..300).map(|id| request(id, "search_skills", json!({"query": "rebase", "limit": 1}))));
    let replies = Run::of(&mut sandbox.command(&["serve"]), &(lines.join("\n") + "\n")).lines();
    assert!(replies.len() == 300 && replies.iter().enumerate().all(|(id, reply)| reply["id"] == id));
    assert_eq!(replies[1]["error"]["code"], -32602);
    let causes = [
        "query: invalid type",
        "limit: invalid value",
        "at least 200",
        "did you mean: engineering/git-rebase",
        "no file",
    ];
    for (reply, cause) in replies[2..].iter().zip(causes) {
        assert!(reply["result"]["isError"] == true && reply.to_string().contains(cause), "{reply}");
    }
    assert_eq!(sandbox.run(&["serve"]).code, 0);
    sandbox.run(&["serve", "--db", "absent.db"]).fails_with(&["absent.db", "no index"]);
}

#[test]
fn the_next_call_uses_a_replaced_file_and_offers_no_user_only_skill() {
    let sandbox = Sandbox::with_examples();
    let mut client = Client::start(&sandbox);
    assert_eq!(client.json("list_skills", json!({}))["total"], 18);
    sandbox.skill("tea", "Brew tea.", "related-skills: urn", "").skill(
        "urn",
        "Brew tea in an urn.",
        "disable-model-invocation: Yes",
        "",
    );
    sandbox.json(&["index", "lib", "--allow-shrink"]);
    for (tool, arguments) in [
        ("search_skills", json!({"query": "brew tea"})),
        ("list_skills", json!({})),
        ("load_skill", json!({"id": "tea"})),
    ] {
        let text = client.text(tool, arguments).replace("related-skills: urn", "");
        assert!(text.contains("tea") && !text.contains("urn"), "{text}");
    }
    assert_eq!(
        client.json("search_skills", json!({"query": "an urn", "include_user_only": true}))["results"][0]["id"],
        "urn"
    );
    fs::rename(sandbox.write("junk", "not an index").path("junk"), sandbox.path("skills.db")).unwrap();
    assert_eq!(client.json("list_skills", json!({}))["total"], 1);
}

#[test]
fn a_half_finished_copy_over_the_served_file_fails_calls_until_it_is_whole() {
    let sandbox = Sandbox::with_examples();
    let whole = sandbox.read("skills.db");
    let mut client = Client::start_with_log(&sandbox, File::create(sandbox.path("log")).unwrap().into());
    assert_eq!(client.json("list_skills", json!({}))["total"], 18);
    sandbox.write("skills.db", &whole[..whole.len() / 3]);
    assert_eq!(client.call("list_skills", json!({}))["result"]["isError"], true);
    sandbox.write("skills.db", whole);
    assert_eq!(client.json("list_skills", json!({}))["total"], 18);
    assert!(!String::from_utf8(sandbox.read("log")).unwrap().contains("still serving"));
}

#[test]
fn a_failed_reload_is_tried_again_and_reported_once() {
    let sandbox = Sandbox::with_examples();
    let index = include_bytes!("../frozen/format-1.db");
    let mut client = Client::start_with_log(&sandbox, File::create(sandbox.path("log")).unwrap().into());
    fs::rename(sandbox.write("next", vec![0; index.len()]).path("next"), sandbox.path("skills.db")).unwrap();
    for _ in 0..2 {
        assert_eq!(client.json("list_skills", json!({}))["total"], 18);
    }

    // The file becomes usable with no change to its identity, size or time.
    let mut file = File::options().write(true).open(sandbox.path("skills.db")).unwrap();
    let modified = file.metadata().unwrap().modified().unwrap();
    file.write_all(index).unwrap();
    file.set_modified(modified).unwrap();
    assert_eq!(
        client.json("list_skills", json!({"include_user_only": true}))["total"],
        sandbox.json(&["info"])["skills"]
    );
    let log = String::from_utf8(sandbox.read("log")).unwrap();
    assert_eq!(log.matches("still serving the previous index").count(), 1, "{log}");
}

#[test]
fn every_malformed_request_is_answered_with_its_id_where_it_has_one() {
    let sandbox = Sandbox::with_examples();
    let id_last =
        |params: &str| format!(r#"{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":9}}"#);
    let cases = [
        ("not json".to_owned(), json!(null), -32700),
        (r#"{"jsonrpc":"2.0","id":"cut","method":"pi"#.into(), json!("cut"), -32700),
        (id_last(&("[".repeat(500) + &"]".repeat(500))), json!(9), -32700),
        (id_last("1e999"), json!(9), -32700),
        (id_last(&format!("\"{}\"", "x".repeat(17 << 20))), json!(9), -32600),
        ("7".into(), json!(null), -32600),
        ("[]".into(), json!(null), -32600),
        (r#"{"jsonrpc":"2.0","id":9}"#.into(), json!(9), -32600),
        (r#"{"id":9,"method":"ping"}"#.into(), json!(9), -32600),
        (r#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#.into(), json!(1.5), -32600),
        (r#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#.into(), json!(null), -32600),
        (r#"{"jsonrpc":"2.0","id":9,"method":"brew"}"#.into(), json!(9), -32601),
        (id_last("7"), json!(9), -32602),
        (id_last("{}"), json!(9), -32602),
        (id_last(r#"{"name":"list_skills","arguments":[1]}"#), json!(9), -32602),
    ];
    let mut client = Client::start(&sandbox);
    for (line, id, code) in cases {
        let reply = client.exchange(&line);
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&id, &json!(code)), "{line:.80}: {reply}");
    }

    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let batch = client.exchange(&json!([ping, notification, {"id": 2}]).to_string());
    assert_eq!(batch.as_array().unwrap().len(), 2);
    assert_eq!((&batch[0]["result"], &batch[1]["id"]), (&json!({}), &json!(2)));

    // A stray response and a blank line get no reply and end nothing, and the last line needs no line break.
    let input = format!("{{\"jsonrpc\":\"2.0\",\"id\":5,\"result\":{{}}}}\n\n\u{feff}{HELLO}\r\n{ping}");
    let replies = Run::of(&mut sandbox.command(&["serve"]), &input).lines();
    assert_eq!(replies.iter().map(|reply| &reply["id"]).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn a_cut_emoji_and_a_whole_float_are_accepted() {
    let sandbox = Sandbox::with_examples();
    let mut client = Client::start(&sandbox);
    let call = request(1, "search_skills", json!({"query": "my pods keep crashing HALF", "limit": 2.0}));
    let reply = client.exchange(&call.replace("HALF", r"\ud83d"));
    let answer: Value =
        serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap();
    let ids = strings(&answer["results"], "id");
    assert_eq!((ids.len(), ids[0].as_str()), (2, "operations/k8s-crash-loops"));
    assert_eq!(client.call("list_skills", json!({"limit": 2.5}))["result"]["isError"], true);

    for (command, field) in [(&["hook"][..], "prompt"), (&["query", "--batch"], "query")] {
        let input = format!(r#"{{"{field}": "my pods keep crashing \ud83d"}}"#);
        assert!(
            Run::of(&mut sandbox.command(command), &input).out.contains("k8s-crash-loops"),
            "{command:?}"
        );
    }
}
