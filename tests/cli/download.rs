//! Fetching a model, from a mock hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::sandbox::{Run, Sandbox, TEA};

/// Answers every request with `response`.
fn mock_hub(response: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .for_each(drop);
            let _ = stream.write_all(response.as_bytes());
        }
    });
    address
}

#[test]
fn a_bad_download_is_refused_and_not_kept() {
    for (response, cause) in [
        ("HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}", "checksum"),
        ("HTTP/1.1 200 OK\r\ncontent-length: 900\r\n\r\n{", "cut short"),
        ("HTTP/1.1 503 Busy\r\ncontent-length: 0\r\n\r\n", "503"),
    ] {
        let sandbox = Sandbox::new();
        let snapshot = "models--sentence-transformers--all-MiniLM-L6-v2/snapshots/1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
        if cause != "503" {
            sandbox.write(&format!("no-cache/{snapshot}/.skilldb-partial-killed"), "{");
        }
        let mut command = sandbox.write("lib/tea/SKILL.md", TEA).offline(&["index", "lib"]);
        command
            .env_remove("HF_HUB_OFFLINE")
            .env("HF_ENDPOINT", mock_hub(response))
            .env("NO_PROXY", "127.0.0.1");
        Run::of(&mut command, "").fails_with(&["all-MiniLM-L6-v2", cause]);
        assert_eq!(sandbox.files_below(""), ["lib/tea/SKILL.md"]);
    }
}

#[test]
fn without_a_network_the_message_says_how_to_supply_a_model() {
    let sandbox = Sandbox::new();
    Run::of(&mut sandbox.write("lib/tea/SKILL.md", TEA).offline(&["index", "lib"]), "")
        .fails_with(&["HF_HUB_OFFLINE", "--model DIR"]);
}
