//! Whatever goes wrong, the published file stays whole.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use rusqlite::Connection;

use crate::sandbox::{EXAMPLES, Sandbox, TEA};

#[test]
fn a_lost_library_is_not_published() {
    let sandbox = Sandbox::with_examples();
    let before = sandbox.read("skills.db");
    sandbox.run(&["index", "lib"]).fails_with(&["lib", "No such file"]);
    sandbox.write("lib/notes.txt", "").run(&["index", "lib"]).fails_with(&[
        "lib",
        "no SKILL.md",
        "--allow-shrink",
    ]);
    sandbox
        .write("lib/tea/SKILL.md", TEA)
        .run(&["index", "lib"])
        .fails_with(&["from 18 skills to 1", "--allow-shrink"]);
    assert!(sandbox.read("skills.db") == before);
    assert_eq!(sandbox.listing(), ["lib", "skills.db"]);
    fs::remove_dir_all(sandbox.path("lib/tea")).unwrap();
    assert_eq!(sandbox.json(&["index", "lib", "--allow-shrink"])["skills"], 0);
    assert_eq!(
        sandbox.json(&["query", "tea"]),
        serde_json::json!({"query": "tea", "fits": false, "offer_confidence": 0.0, "results": []})
    );
}

#[test]
fn other_files_and_newer_formats_are_left_alone() {
    let sandbox = Sandbox::with_examples();
    sandbox.write("lib/tea/SKILL.md", TEA).write("notes.db", "my notes");
    Connection::open(sandbox.path("theirs.db")).unwrap().execute_batch("CREATE TABLE t (x)").unwrap();
    Connection::open(sandbox.path("skills.db")).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
    for (file, cause) in [
        ("notes.db", "not a skilldb index"),
        ("theirs.db", "not a skilldb index"),
        ("skills.db", "format 99"),
    ] {
        let before = sandbox.read(file);
        sandbox.run(&["index", "lib", "--db", file]).fails_with(&[file, cause]);
        sandbox.run(&["query", "tea", "--db", file]).fails_with(&[file, cause]);
        assert!(sandbox.read(file) == before);
    }
}

#[test]
fn damage_is_found_and_never_reused() {
    let sandbox = Sandbox::with_examples();
    let whole = sandbox.read("skills.db");
    assert_eq!(sandbox.json(&["verify"])["ok"], true);
    let connection = Connection::open(sandbox.path("skills.db")).unwrap();
    let flipped = |sample: &str| {
        let sample: Vec<u8> = connection.query_row(sample, [], |row| row.get(0)).unwrap();
        let mut bytes = whole.clone();
        bytes[whole.windows(sample.len()).position(|window| window == sample).unwrap()] ^= 1;
        bytes
    };
    let damaged = [
        flipped("SELECT CAST('Mitigate before you diagnose' AS BLOB)"),
        flipped("SELECT substr(vectors, 1, 32) FROM chunk_vectors_vector_chunks00"),
        flipped("SELECT substr(data, 1, 32) FROM encoder_parts WHERE name = '3.up.weight'"),
        whole[..whole.len() / 2].to_vec(),
    ];
    for bytes in damaged {
        let run = sandbox.write("skills.db", bytes).run(&["verify"]);
        assert!(run.code == 1 && run.out.contains("damaged"), "{}{}", run.out, run.err);
        let report = sandbox.json(&["index", &format!("{EXAMPLES}/skills")]);
        assert!(
            report["reused"] == 0 && report["warnings"][0]["reason"].as_str().unwrap().contains("damaged")
        );
        assert!(sandbox.read("skills.db") == whole);
    }
}

#[test]
fn one_root_losing_most_of_its_skills_is_not_published() {
    let sandbox = Sandbox::new();
    for id in ["a/1", "a/2", "a/3", "b/1", "b/2", "b/3", "b/4"] {
        sandbox.write(&format!("lib/{id}/SKILL.md"), TEA);
    }
    sandbox.json(&["index", "lib/a", "lib/b"]);
    sandbox.write("lib/a/1/SKILL.md", "").write("lib/a/2/SKILL.md", "");
    sandbox
        .run(&["index", "lib/a", "lib/b"])
        .fails_with(&["the root a would go from 3 skills to 1", "2 skipped"]);
    let warnings = sandbox.json(&["index", "b=lib/b"])["warnings"].to_string();
    assert!(warnings.contains("the root a is no longer in it; it had 3"), "{warnings}");
}

#[test]
fn a_second_job_stops_or_waits_and_a_killed_one_resumes() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/tea/SKILL.md", TEA).index();
    let sections: String = (0..2000)
        .map(|n| format!("# Step {n}\nStir the pot {n} times, then let the leaves settle.\n"))
        .collect();
    sandbox.skill("long", "Many steps.", "", &sections);
    let mut job = sandbox.command(&["index", "lib", "--threads", "1"]).stdout(Stdio::null()).spawn().unwrap();
    while !fs::metadata(sandbox.path("skills.db.resume")).is_ok_and(|journal| journal.len() > 1000) {
        assert!(job.try_wait().unwrap().is_none(), "the job ended before it could be interrupted");
        std::thread::sleep(Duration::from_millis(5));
    }
    sandbox.run(&["index", "lib"]).fails_with(&["skills.db", "another"]);
    assert_eq!(sandbox.ranked(&["tea"]), ["tea"]);
    let report = std::thread::scope(|scope| {
        let waiting = scope.spawn(|| sandbox.json(&["index", "lib", "--wait"]));
        std::thread::sleep(Duration::from_millis(100));
        job.kill().unwrap();
        job.wait().unwrap();
        waiting.join().unwrap()
    });
    assert!(report["reused"].as_u64().unwrap() > 2 && report["skills"] == 2, "{report}");
    assert_eq!(sandbox.listing(), ["lib", "skills.db"]);
    sandbox.json(&["index", "lib", "--db", "fresh.db"]);
    assert!(sandbox.read("skills.db") == sandbox.read("fresh.db"));
}
