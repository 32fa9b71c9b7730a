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
        let mut command = sandbox.write("lib/tea/SKILL.md", TEA).offline(&["index", "lib"]);
        command
            .env_remove("HF_HUB_OFFLINE")
            .env("HF_ENDPOINT", mock_hub(response))
            .env("NO_PROXY", "127.0.0.1");
        Run::of(&mut command, "").fails_with(&["all-MiniLM-L6-v2", cause]);
        let files = walkdir::WalkDir::new(sandbox.path(""))
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file());
        assert_eq!(files.count(), 1, "only the skill is left");
    }
}

#[test]
fn without_a_network_the_message_says_how_to_supply_a_model() {
    let sandbox = Sandbox::new();
    Run::of(&mut sandbox.write("lib/tea/SKILL.md", TEA).offline(&["index", "lib"]), "")
        .fails_with(&["HF_HUB_OFFLINE", "--model DIR"]);
}
