//! `export --prune`

use std::fs;

use serde_json::json;

use crate::sandbox::{Sandbox, TEA};

#[test]
fn removes_only_what_an_export_wrote_and_the_index_has_lost() {
    let sandbox = Sandbox::with_tiny_model();
    for name in ["tea", "mate", "chai", "juice"] {
        sandbox
            .write(&format!("lib/{name}/SKILL.md"), TEA)
            .write(&format!("lib/{name}/notes/old.md"), "Old.");
    }
    sandbox.index();
    sandbox.json(&["export", "--all", "-o", "out"]);
    sandbox.write("out/mine/SKILL.md", TEA).write("out/chai/notes/old.md", "Edited.");
    ["mate", "chai", "tea/notes"]
        .iter()
        .for_each(|name| fs::remove_dir_all(sandbox.path(&format!("lib/{name}"))).unwrap());
    sandbox.write("lib/tea/SKILL.md", format!("{TEA}Pour.")).index();

    let report = sandbox.json(&["export", "tea", "-o", "out", "--prune"]);
    assert_eq!(report["edited"], json!(["out/chai/notes/old.md"]));
    let left = [
        ".skilldb-export.json",
        "chai/notes/old.md",
        "juice/SKILL.md",
        "juice/notes/old.md",
        "mine/SKILL.md",
        "tea/SKILL.md",
    ];
    assert_eq!(sandbox.files_below("out"), left);
    assert!(sandbox.read("out/tea/SKILL.md").ends_with(b"Pour.") && !sandbox.path("out/mate").exists());

    // The record now travels with the folder, and an edit is still never overwritten unasked.
    fs::rename(sandbox.path("out"), sandbox.path("moved")).unwrap();
    fs::remove_dir_all(sandbox.path("lib/juice")).unwrap();
    sandbox.write("moved/tea/SKILL.md", "Edited.").index();
    sandbox.run(&["export", "--all", "-o", "moved", "--prune"]).fails_with(&["tea/SKILL.md", "--force"]);
    let report = sandbox.json(&["export", "--all", "-o", "moved", "--prune", "--force"]);
    assert_eq!(report["removed"], json!(["moved/juice/SKILL.md", "moved/juice/notes/old.md"]));
}

#[test]
fn a_flat_export_writes_a_mirrored_skill_once() {
    let sandbox = Sandbox::with_tiny_model();
    sandbox.write("lib/skills/tea/SKILL.md", TEA).write("lib/skills/tea/leaves.md", "Sencha.");
    sandbox.write("lib/.cursor/skills/tea/SKILL.md", TEA).index();
    let report = sandbox.json(&["export", "--all", "--flat", "--prune", "-o", "out"]);
    assert_eq!(report["files"], json!(["out/tea/SKILL.md", "out/tea/leaves.md"]));
    let report = sandbox.json(&["export", ".cursor/skills/tea", "--flat", "-o", "mirror"]);
    assert_eq!(report["files"], json!(["mirror/tea/SKILL.md"]));
}

#[cfg(unix)]
#[test]
fn follows_no_link_and_no_path_out_of_the_folder() {
    let sandbox = Sandbox::with_tiny_model();
    sandbox.write("lib/tea/SKILL.md", TEA).write("lib/mate/SKILL.md", TEA).index();
    sandbox.json(&["export", "--all", "-o", "out", "--prune"]);
    fs::rename(sandbox.path("out/mate"), sandbox.path("mine")).unwrap();
    std::os::unix::fs::symlink("../mine", sandbox.path("out/mate")).unwrap();
    let mut record: serde_json::Value =
        serde_json::from_slice(&sandbox.read("out/.skilldb-export.json")).unwrap();
    record["../mine/SKILL.md"] = record["mate/SKILL.md"].clone();
    fs::remove_dir_all(sandbox.path("lib/mate")).unwrap();
    sandbox.write("out/.skilldb-export.json", record.to_string()).index();
    assert_eq!(sandbox.json(&["export", "--all", "-o", "out", "--prune"])["removed"], json!([]));
    assert!(sandbox.path("mine/SKILL.md").exists());
}
