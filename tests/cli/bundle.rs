//! `index --bundle` and `export`.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::{Sandbox, TEA, strings};

#[test]
fn files_come_back_byte_for_byte_with_their_run_bits() {
    let sandbox = Sandbox::new();
    let files: [(&str, Vec<u8>); 7] = [
        ("SKILL.md", format!("\u{feff}{}", TEA.replace('\n', "\r\n")).into()),
        ("notes/plain.md", "# Plain\n\n\ntext  \n\n".into()),
        ("notes/binary.md", vec![0, 0, 0, 7]),
        ("assets/pot é.png", (0..=255).cycle().take(100_000).collect()),
        ("assets/again.png", (0..=255).cycle().take(100_000).collect()),
        ("scripts/brew.sh", "#!/bin/sh\necho hot\n".into()),
        (".keep", Vec::new()),
    ];
    files.iter().for_each(|(name, bytes)| _ = sandbox.write(&format!("lib/hot/tea/{name}"), bytes));
    fs::set_permissions(sandbox.path("lib/hot/tea/scripts/brew.sh"), Permissions::from_mode(0o4750)).unwrap();
    sandbox
        .write("lib/hot/tea/inner/SKILL.md", TEA)
        .write("lib/hot/tea/inner/own.txt", "")
        .json(&["index", "lib", "--bundle"]);
    assert_eq!(sandbox.sql("SELECT count(*) FROM bundled_contents WHERE length(data) = 100000"), ["1"]);

    sandbox.json(&["export", "hot/tea", "-o", "out"]);
    assert_eq!(sandbox.files_below("out").len(), files.len());
    for (name, bytes) in &files {
        let path = format!("out/hot/tea/{name}");
        let special = sandbox.path(&path).metadata().unwrap().permissions().mode() & 0o7100;
        assert!(
            sandbox.read(&path) == *bytes && special == if name.ends_with(".sh") { 0o100 } else { 0 },
            "{name}"
        );
    }
    sandbox.json(&["export", "--all", "--flat", "-o", "flat"]);
    assert!(sandbox.path("flat/inner/own.txt").exists() && sandbox.path("flat/tea/.keep").exists());

    sandbox
        .write("lib/hot/tea/scripts/brew.sh", "echo cold")
        .json(&["index", "lib", "--bundle", "--db", "next.db"]);
    assert_eq!(sandbox.json(&["diff", "skills.db", "next.db"])["changed"], serde_json::json!(["hot/tea"]));

    sandbox.index();
    let run = sandbox.run(&["export", "hot/tea", "-o", "text"]);
    assert!(
        run.code == 0
            && run.err.contains("without --bundle")
            && sandbox.read("text/hot/tea/SKILL.md") == TEA.as_bytes()
    );
}

#[test]
fn secrets_and_ignored_files_stay_out_and_are_named() {
    let sandbox = Sandbox::new();
    let key = format!("-----BEGIN {} KEY-----\\n{}", "PRIVATE", "SECRETxy".repeat(8));
    sandbox.write(".git/info/exclude", "*.bak").write(".gitignore", "*.log\n/lib/**\n/lib/");
    sandbox
        .write("lib/tea/SKILL.md", TEA)
        .write("lib/tea/.gitignore", "build/\r\n!kept.log\r\nprivate.md\r\n");
    let out = [
        ".ENV.local",
        ".env",
        "a.bak",
        "a.log",
        "build/a/b",
        "certs/site.pem",
        "id_rsa",
        "node_modules/x",
        "private.md",
    ];
    out.iter().for_each(|name| _ = sandbox.write(&format!("lib/tea/{name}"), "SECRET"));
    sandbox
        .write("lib/tea/account.json", &key)
        .write("lib/tea/scan.py", &key[..27])
        .write("lib/tea/kept.log", "");
    sandbox
        .write("lib/.gitignore", "drafts")
        .write("lib/drafts/x/SKILL.md", "SECRET")
        .write("lib/.ssh/deploy", "SECRET");
    sandbox
        .write("lib/mate/SKILL.md", TEA)
        .write("lib/mate/gourd.txt", "")
        .write("elsewhere/notes", "SECRET");
    for (link, target) in [
        ("env.md", ".env"),
        ("key", "../.ssh/deploy"),
        ("outside", "../../elsewhere/notes"),
        ("settings", "build/a/b"),
        ("same", "certs"),
    ] {
        symlink(target, sandbox.path(&format!("lib/tea/{link}"))).unwrap();
    }

    let report = sandbox.json(&["index", "lib", "--bundle", "--db", "lib/tea/skills.db"]);
    let named = [
        ".ENV.local",
        ".env",
        "a.bak",
        "a.log",
        "account.json",
        "build",
        "certs/site.pem",
        "id_rsa",
        "node_modules",
        "private.md",
        "same",
        "settings",
    ];
    let withheld = strings(&report["withheld"], "path");
    assert_eq!(
        (withheld[0].as_str(), &withheld[1..]),
        ("lib/drafts", &named.map(|name| format!("lib/tea/{name}"))[..])
    );
    assert_eq!(strings(&report["warnings"], "path"), ["lib/tea/env.md", "lib/tea/key", "lib/tea/outside"]);
    sandbox.json(&["index", "lib", "--bundle", "--db", "lib/tea/skills.db"]);
    assert!(!String::from_utf8_lossy(&sandbox.read("lib/tea/skills.db")).contains("SECRET"));
    sandbox.json(&["export", "--all", "-o", "out", "--db", "lib/tea/skills.db"]);
    assert_eq!(
        sandbox.files_below("out"),
        ["mate/SKILL.md", "mate/gourd.txt", "tea/.gitignore", "tea/SKILL.md", "tea/kept.log", "tea/scan.py"]
    );
}

#[test]
fn export_overwrites_only_when_told_and_never_through_a_link() {
    let sandbox = Sandbox::new();
    sandbox
        .write("lib/a/tea/SKILL.md", TEA)
        .write("lib/a/tea/z/run.sh", "new")
        .write("lib/b/tea/SKILL.md", format!("{TEA}Add milk."));
    sandbox
        .write("mine/run.sh", "mine")
        .write("out/a/tea/z/run.sh", "old")
        .json(&["index", "lib", "--bundle"]);
    sandbox.run(&["export", "a/tea", "-o", "out"]).fails_with(&["run.sh", "--force"]);
    sandbox
        .run(&["export", "--all", "--flat", "-o", "out"])
        .fails_with(&["tea/SKILL.md", "two of the files"]);
    assert_eq!(sandbox.files_below("out"), ["a/tea/z/run.sh"]);

    fs::remove_file(sandbox.path("out/a/tea/z/run.sh")).unwrap();
    symlink(sandbox.path("mine/run.sh"), sandbox.path("out/a/tea/z/run.sh")).unwrap();
    sandbox.json(&["export", "a/tea", "-o", "out", "--force"]);
    assert_eq!(sandbox.read("out/a/tea/z/run.sh"), b"new");
    fs::remove_dir_all(sandbox.path("out/a/tea/z")).unwrap();
    symlink(sandbox.path("mine"), sandbox.path("out/a/tea/z")).unwrap();
    sandbox.run(&["export", "a/tea", "-o", "out", "--force"]).fails_with(&["a/tea/z", "link"]);
    assert_eq!(sandbox.read("mine/run.sh"), b"mine");
}
