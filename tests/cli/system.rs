//! Faults that come from the system: permissions, a full disk, and files that change under a run.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Once;

use skilldb::{BuildOptions, Progress, Root};

use crate::sandbox::{Run, Sandbox, TEA, strings};

const NOBODY: u32 = 65534;

fn set_mode(sandbox: &Sandbox, name: &str, mode: u32) {
    fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode)).unwrap();
}

/// Permissions do not bind root, so root runs a copy of the binary as another user.
fn unprivileged(sandbox: &Sandbox, args: &[&str]) -> Run {
    if !sandbox.path("bin").exists() {
        // Copied by another process, since a file that this one has open for writing cannot be run.
        assert!(
            Command::new("cp")
                .arg(env!("CARGO_BIN_EXE_skilldb"))
                .arg(sandbox.path("bin"))
                .status()
                .unwrap()
                .success()
        );
    }
    let mut command = Command::new(sandbox.path("bin"));
    command.args(args).current_dir(sandbox.path("")).env_clear().env("HF_HUB_OFFLINE", "1");
    if sandbox.path("bin").metadata().unwrap().uid() == 0 {
        command.uid(NOBODY).gid(NOBODY);
    }
    Run::of(&mut command, "")
}

fn three_skills() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("lib/tea/SKILL.md", TEA).skill("mate", "Brew mate.", "", "").skill(
        "chai",
        "Brew chai.",
        "",
        "",
    );
    sandbox.write("lib/tea/notes/pots.md", "Pots.").index();
    set_mode(&sandbox, "", 0o777);
    sandbox
}

#[test]
fn what_cannot_be_read_fails_the_run_unless_told_to_keep_going() {
    for (name, skills) in
        [("lib/tea/SKILL.md", 2), ("lib/tea", 2), ("lib/tea/notes/pots.md", 3), ("lib/tea/notes", 3)]
    {
        let sandbox = three_skills();
        let before = sandbox.read("skills.db");
        set_mode(&sandbox, name, 0);
        unprivileged(&sandbox, &["index", "lib"]).fails_with(&[name, "Permission denied", "--keep-going"]);
        assert!(sandbox.read("skills.db") == before && sandbox.listing() == ["bin", "lib", "skills.db"]);
        let report = unprivileged(&sandbox, &["index", "lib", "--keep-going", "--json"]).json();
        assert!(report["skills"] == skills && strings(&report["skipped"], "path") == [name], "{report}");
        set_mode(&sandbox, name, 0o755);
    }
}

#[test]
fn a_read_only_folder_serves_readers_and_stops_a_writer() {
    let sandbox = three_skills();
    assert_eq!(unprivileged(&sandbox, &["verify"]).code, 0);
    set_mode(&sandbox, "skills.db", 0o444);
    set_mode(&sandbox, "", 0o555);
    let before = sandbox.read("skills.db");
    assert_eq!(unprivileged(&sandbox, &["query", "mate", "--json"]).json()["results"][0]["id"], "mate");
    unprivileged(&sandbox, &["index", "lib"]).fails_with(&["skills.db", "cannot write in its folder"]);
    assert!(sandbox.read("skills.db") == before && sandbox.listing() == ["bin", "lib", "skills.db"]);
    set_mode(&sandbox, "", 0o777);
    unprivileged(&sandbox, &["index", "lib", "--json"]).json();
    assert_eq!(sandbox.path("skills.db").metadata().unwrap().mode() & 0o777, 0o444);
}

#[test]
fn a_link_in_the_journals_place_is_not_written_through() {
    let sandbox = three_skills();
    std::os::unix::fs::symlink("lib/tea/SKILL.md", sandbox.path("skills.db.resume")).unwrap();
    sandbox.run(&["index", "lib"]).fails_with(&["skills.db.resume", "not a plain file"]);
    assert_eq!(sandbox.read("lib/tea/SKILL.md"), TEA.as_bytes());
}

/// A limit on file size makes writes fail as a full disk does, and needs no privilege.
#[test]
fn a_full_disk_loses_nothing() {
    let sandbox = three_skills();
    let before = sandbox.read("skills.db");
    sandbox.skill("new", "Brew coffee.", "", "# A\nGrind.\n# B\nPour.");
    for blocks in [1, 2000, before.len() / 512 - 100] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" index lib");
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_skilldb")])
            .current_dir(sandbox.path(""))
            .env("POSIXLY_CORRECT", "1");
        Run::of(shell.env_remove("SKILLDB"), "").fails_with(&["skills.db", "free space"]);
        assert!(sandbox.read("skills.db") == before && !sandbox.path("skills.db.building").exists());
    }
    assert!(sandbox.index()["skills"] == 4 && sandbox.listing() == ["lib", "skills.db"]);
}

#[test]
fn files_may_change_or_vanish_after_they_are_found() {
    let (sandbox, once) = (Sandbox::new(), Once::new());
    // More than the queues hold lies before them, so they are not yet read when progress is first told.
    for filler in 0..4 {
        sandbox.skill(&format!("a{filler}"), "Filler.", "", &"Stir the pot.\n\n".repeat(20_000));
    }
    sandbox.skill("y", "Old.", "", "").write("lib/y/gone.md", "Text.").skill("z", "Gone.", "", "");
    let meddle = |_: Progress| {
        once.call_once(|| {
            sandbox.skill("y", "New, and longer than it was.", "", "");
            ["lib/y/gone.md", "lib/z/SKILL.md"]
                .iter()
                .for_each(|name| fs::remove_file(sandbox.path(name)).unwrap());
        });
    };
    let mut options = BuildOptions::new([Root::new(sandbox.path("lib"))]);
    (options.embed, options.model.threads) = (skilldb::EmbedLevel::Cards, 1.try_into().ok());
    let report = skilldb::build(sandbox.path("skills.db"), &options, &meddle).unwrap();
    assert!(
        [&report.skipped, &report.warnings]
            .iter()
            .all(|list| list.len() == 1 && list[0].reason.contains("vanished"))
    );
    assert_eq!(sandbox.json(&["show", "y"])["description"], "New, and longer than it was.");
    assert_eq!(sandbox.json(&["verify"])["ok"], true);
}
