//! Damaged text is never handed out, and a sound file is never called damaged.

use rusqlite::Connection;
use skilldb::{Error, ExportOptions, Index, Query};

use crate::sandbox::{Sandbox, strings};
use crate::stranger::tampered;

const SAMPLE: &[u8] = include_bytes!("../frozen/format-1.db");

/// The calls that report damage once `change` has been made to the sample's rows.
fn calls_that_notice(sandbox: &Sandbox, change: &str) -> Vec<&'static str> {
    let path = sandbox.write("skills.db", SAMPLE).path("skills.db");
    Connection::open(&path).unwrap().execute_batch(change).unwrap();
    // Each call gets its own handle, so that none relies on a check that another made.
    let open = || Index::open(&path).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let outcomes = [
        ("search", open().search(&Query::new("steeping oolong in a gaiwan")).err()),
        ("list", open().skills(None, None).err()),
        ("skill", open().skill("hot/tea").err()),
        ("file", open().file("hot/tea", None).err()),
        ("section", open().section("hot/tea", None, "Steep").err()),
        ("export", open().export(&["hot/coffee", "hot/tea"], &ExportOptions::new(folder.path())).err()),
    ];
    let mut noticed = Vec::new();
    for (call, error) in outcomes {
        if let Some(error) = error {
            assert!(matches!(error, Error::Damaged { .. }), "{change}: {call}: {error}");
            noticed.push(call);
        }
    }
    assert_eq!(folder.path().read_dir().unwrap().count() == 0, noticed.contains(&"export"), "{change}");
    noticed
}

#[test]
fn each_call_checks_what_it_hands_out() {
    let sandbox = Sandbox::new();
    assert_eq!(calls_that_notice(&sandbox, "VACUUM"), [""; 0]);
    let chunk = |assignment| format!("UPDATE stored_chunks SET {assignment} WHERE heading = 'Tea > Steep'");
    let skill = |assignment| format!("UPDATE skills SET {assignment} WHERE id = 'hot/tea'");
    for (change, calls) in [
        (chunk("text = upper(text)"), "search skill file section export"),
        (chunk("gap = gap || ' '"), "search skill file section export"),
        (chunk("heading = 'Tea > Sleep'"), "search skill section"),
        (chunk("end_line = end_line + 1"), "search skill section"),
        (skill("description = upper(description)"), "search list skill export"),
        (skill("name = 'sea'"), "search list skill export"),
        (skill("frontmatter = json_set(frontmatter, '$.license', 'none')"), "list skill"),
        ("UPDATE stored_files SET head = upper(head)".into(), "search skill file section export"),
        ("UPDATE stored_triggers SET term = upper(term)".into(), "skill"),
        ("UPDATE stored_links SET target = 0".into(), "skill"),
        ("UPDATE bundled_files SET executable = NOT executable".into(), "skill file section export"),
        ("UPDATE bundled_contents SET data = x'00'".into(), "export"),
    ] {
        assert_eq!(calls_that_notice(&sandbox, &change).join(" "), calls, "{change}");
    }
}

#[test]
fn a_search_notices_a_flipped_bit_in_an_id_or_a_domain() {
    let sandbox = Sandbox::new();
    // A row's values lie end to end: the id, the name and the domain.
    let row = SAMPLE.windows(13).position(|bytes| bytes == b"hot/teateahot").unwrap();
    for at in [row, row + 10] {
        let mut bytes = SAMPLE.to_vec();
        bytes[at] ^= 1;
        sandbox.write("skills.db", bytes).run(&["query", "steeping oolong"]).fails_with(&["damaged"]);
    }
}

#[test]
fn text_that_another_release_cut_or_accepted_is_no_damage() {
    let sandbox = Sandbox::new();
    tampered(&sandbox, SAMPLE, "UPDATE stored_files SET cuts_key = zeroblob(16)");
    assert_eq!(sandbox.ranked(&["steeping oolong in a gaiwan"])[0], "hot/tea");

    let unclosed = "UPDATE stored_files SET head = '---' || char(10) WHERE skill = 0 AND path = 'SKILL.md'";
    tampered(&sandbox, SAMPLE, unclosed);
    assert_eq!(sandbox.json(&["verify"])["ok"], true);
    sandbox.json(&["show", "cold/juice", "--file", "SKILL.md"]);
    let findings = sandbox.report(&["audit", "--db", "skills.db"])["findings"].take();
    let is_reported = |finding: &serde_json::Value| {
        finding["file"] == "cold/juice/SKILL.md"
            && finding["message"].as_str().unwrap().contains("never closed")
    };
    assert!(findings.as_array().unwrap().iter().any(is_reported), "{findings}");
    let merged = sandbox.json(&["merge", "skills.db", "--db", "merged.db"]);
    assert_eq!(strings(&merged["skipped"], "path"), ["broken/SKILL.md", "cold/juice/SKILL.md"]);
    assert_eq!(merged["skills"], 2);
}
