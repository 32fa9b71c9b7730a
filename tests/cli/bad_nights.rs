//! `--on-broken`, stamps, and shards of several sorts of source.

use std::fs;

use serde_json::json;

use crate::archives::zipped;
use crate::git_sources::{commit, url};
use crate::sandbox::{Sandbox, TEA};

/// A repository, an archive, a folder with a package in it, and documents, all in `skilldb.toml`.
fn sources() -> Sandbox {
    let sandbox = Sandbox::with_tiny_model();
    sandbox.write("team/tea/SKILL.md", TEA).write("team/tea/run.sh", "echo").write("team/mate/SKILL.md", TEA);
    commit(&sandbox, "team");
    sandbox.write("vendor.zip", zipped(&[("a/SKILL.md", TEA), ("b/SKILL.md", TEA)]));
    sandbox
        .skill("juice", "Press fruit.", "", "Squeeze.")
        .write("lib/chai.skill", zipped(&[("chai/SKILL.md", TEA)]));
    sandbox.write("wiki/cups.md", "# Cups\nWash them.").write("wiki/pots.md", "# Pots\nWarm them.");
    let roots = format!("roots = ['{}', 'vendor.zip', 'lib']", url(&sandbox, "team"));
    sandbox.write("skilldb.toml", format!("{roots}\ndocs = ['wiki']\nmodel = 'tiny'\non-broken = 'Keep'"));
    sandbox
}

#[test]
fn a_broken_skill_is_kept_skipped_or_stops_the_run() {
    let sandbox = sources();
    let good = sandbox.json(&["index"]);
    let (hash, file) = (sandbox.json(&["show", "team/tea"])["hash"].take(), sandbox.read("skills.db"));
    commit(sandbox.write("team/tea/SKILL.md", "---\nname: [tea\n"), "team");
    sandbox.run(&["index", "--on-broken", "fail"]).fails_with(&["not published", "tea/SKILL.md"]);
    assert!(sandbox.read("skills.db") == file);

    for _ in 0..2 {
        let report = sandbox.json(&["index"]);
        assert_eq!([&report["stale"], &report["embedded"]], [&json!(["team/tea"]), &json!(0)]);
        let kept = sandbox.json(&["show", "team/tea"]);
        assert_eq!(
            [&kept["stale"], &kept["hash"], &kept["source"]],
            [&json!(true), &hash, &good["sources"][1]]
        );
    }
    assert_eq!(sandbox.sql("SELECT id FROM provenance WHERE stale"), ["team/tea"]);
    assert_eq!(
        sandbox.json(&["index", "--on-broken", "skip", "--db", "other.db", "--reuse-from", "skills.db"])["skills"],
        5
    );

    // What was deleted on purpose is not kept.
    fs::remove_dir_all(sandbox.path("team/mate")).unwrap();
    commit(sandbox.write("team/tea/SKILL.md", TEA), "team");
    let mended = sandbox.json(&["index"]);
    assert_eq!([&mended["stale"], &mended["skills"]], [&json!([]), &json!(5)]);
}

#[test]
fn sources_out_of_reach_answer_as_before_in_one_run_or_in_shards() {
    let sandbox = sources();
    let night = || {
        for shard in ["1/2", "2/2"] {
            sandbox.json(&["index", "--shard", shard, "--db", &shard[..1]]);
        }
        let report = sandbox.json(&["index"]);
        sandbox.json(&["merge", "2", "1", "--db", "merged.db"]);
        assert!(sandbox.read("merged.db") == sandbox.read("skills.db"));
        (
            sandbox.json(&["query", "warm tea pots", "-k", "9"]),
            sandbox.sql("SELECT id, hash, revision FROM provenance"),
            report,
        )
    };
    let (answer, provenance, _) = night();
    for name in ["team", "vendor.zip", "wiki"] {
        fs::rename(sandbox.path(name), sandbox.path(&format!("{name}-away"))).unwrap();
    }
    sandbox.write("lib/chai.skill", "torn");
    sandbox.run(&["index", "--on-broken", "skip"]).fails_with(&["team", "--on-broken keep"]);
    let bad = night();
    assert_eq!((bad.0, bad.1), (answer, provenance));
    assert_eq!(bad.2["stale"].as_array().unwrap().len(), 7);
    assert_eq!(sandbox.sql("SELECT label FROM sources WHERE stale"), ["team", "vendor", "wiki"]);
}

#[test]
fn a_lost_root_that_no_earlier_index_had_stops_the_run() {
    let sandbox = sources();
    sandbox.json(&["index"]);
    let file = sandbox.read("skills.db");
    sandbox.run(&["index", "libary"]).fails_with(&["libary", "no earlier index"]);
    assert!(sandbox.read("skills.db") == file);

    sandbox.json(&["index", &url(&sandbox, "team"), "--db", "lone.db"]);
    sandbox.run(&["index", &url(&sandbox, "taem"), "--db", "lone.db"]).fails_with(&["no earlier index"]);

    fs::rename(sandbox.path("team"), sandbox.path("away")).unwrap();
    let first_night = ["index", "--db", "new.db"];
    sandbox.run(&first_night).fails_with(&[
        "team",
        "git repository; Could not read",
        "repository, and no earlier",
    ]);
    assert_eq!(sandbox.json(&[&first_night[..], &["--allow-shrink"]].concat())["skills"], 4);
}

#[test]
fn an_emptied_root_is_kept_until_shrinking_is_allowed() {
    let sandbox = sources();
    sandbox.json(&["index"]);
    for skill in ["team/tea", "team/mate"] {
        fs::remove_dir_all(sandbox.path(skill)).unwrap();
    }
    commit(sandbox.write("team/LICENSE", "Free.").skill("cocoa", "Melt chocolate.", "", ""), "team");
    sandbox.run(&["index", "--on-broken", "skip"]).fails_with(&["no SKILL.md", "--allow-shrink"]);
    let kept = sandbox.json(&["index"]);
    assert_eq!([&kept["stale"], &kept["skills"]], [&json!(["team/mate", "team/tea"]), &json!(7)]);
    assert_eq!(sandbox.json(&["index", "--allow-shrink"])["skills"], 5);
}

#[test]
fn shards_of_different_commits_do_not_merge() {
    let sandbox = sources();
    sandbox.json(&["index", "--shard", "1/2", "--db", "1"]);
    commit(sandbox.write("team/tea/more.md", "More."), "team");
    sandbox.json(&["index", "--shard", "2/2", "--db", "2"]);
    sandbox.run(&["merge", "1", "2"]).fails_with(&["different skills or commits"]);
}

#[test]
fn only_a_stamp_tells_two_runs_on_one_input_apart() {
    let sandbox = sources();
    sandbox.json(&["index", "--db", "first.db"]);
    fs::remove_dir_all(sandbox.path("cache")).unwrap();
    sandbox.json(&["index"]);
    assert!(sandbox.read("skills.db") == sandbox.read("first.db"));
    sandbox.json(&["index", "--stamp", "2026.1", "--db", "first.db"]);
    sandbox.json(&["merge", "first.db"]);
    assert_eq!(sandbox.json(&["info"])["stamp"], "2026.1");
    assert_eq!(sandbox.sql("SELECT DISTINCT stamp FROM provenance"), ["2026.1"]);
}
