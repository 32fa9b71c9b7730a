//! A night takes over what has not changed, and still ends with the bytes and the report of a full rebuild.

use std::fs;

use same_file::Handle;
use serde_json::Value;

use crate::sandbox::{Sandbox, TEA};

const BUILD: [&str; 6] = ["index", "lib", "--docs", "docs=docs", "--bundle", "--allow-shrink"];

/// Each entry has something that is worked out while it is parsed, or across entries.
fn library() -> Sandbox {
    let sandbox = Sandbox::with_tiny_model();
    sandbox
        .skill("hot/tea", "Brew tea. For beans, use coffee instead.", "triggers: oolong", "# Steep\nWait.")
        .write("lib/hot/tea/pots.md", "# Pots\r\nA gaiwan has a lid.\r\n")
        .write("lib/hot/tea/brew.sh", "echo hot\n")
        .write("lib/hot/tea/cup.png", [0, 1, 2])
        .skill(
            "hot/mate",
            "Brew mate: in a gourd.",
            "metadata:\n  domain: herbs\n  examples: [my gourd leaks]",
            "",
        )
        .skill("cold/juice", "Press fruit.", "related: tea, cider\nratio: 0.1234567890123456789", "Press it.")
        .write("lib/cold/kvass/SKILL.md", b"---\nname: kvass\ndescription: Ferment rye \xe0 la russe.\n---\n")
        .write("lib/.cursor/tea/SKILL.md", TEA)
        .write("lib/plain/tea/SKILL.md", TEA)
        .write("lib/broken/SKILL.md", "")
        .write("docs/kettles.md", "# Kettles\nDescale them.")
        .write("docs/water.md", "# Water\nFilter it.");
    sandbox
}

/// Runs a night, checks it against a full rebuild, and says whether the file was left as it was.
#[track_caller]
fn night(sandbox: &Sandbox, flags: &[&str]) -> bool {
    let before = Handle::from_path(sandbox.path("skills.db")).ok();
    let mut report = sandbox.json(&[&BUILD, flags].concat());
    let _ = fs::remove_file(sandbox.path("fresh.db"));
    let mut fresh = sandbox.json(&[&BUILD, flags, &["--db", "fresh.db"]].concat());
    assert!(sandbox.read("skills.db") == sandbox.read("fresh.db"));

    let vectors = |report: &Value| report["embedded"].as_u64().unwrap() + report["reused"].as_u64().unwrap();
    assert_eq!(vectors(&report), vectors(&fresh));
    let is_left = before == Handle::from_path(sandbox.path("skills.db")).ok();
    assert_eq!(report["unchanged"], is_left);
    for field in ["embedded", "reused", "tokens", "seconds", "embed_seconds", "unchanged"] {
        drop((report[field].take(), fresh[field].take()));
    }
    assert_eq!(report, fresh);
    is_left
}

#[test]
fn each_kind_of_change_is_noticed_and_then_the_file_is_left_alone() {
    let sandbox = library();
    assert!(!night(&sandbox, &[]) && night(&sandbox, &[]));
    let changes: [(&str, &[u8]); 13] = [
        ("lib/hot/tea/pots.md", b"# Pots\r\nA gaiwan has a rim.\r\n"),
        ("lib/hot/tea/pots.md", b"# Pots\nA gaiwan has a rim.\n"),
        ("lib/hot/tea/pots.md", b"\xef\xbb\xbf# Pots\nA gaiwan has a rim.\n"),
        ("lib/hot/tea/brew.sh", b"echo cold\n"),
        ("lib/hot/tea/cup.png", &[3]),
        ("lib/hot/tea/agents/openai.yaml", b"policy:\n  allow_implicit_invocation: false\n"),
        ("lib/hot/.claude-plugin/plugin.json", br#"{"name": "drinks"}"#),
        // An unchanged skill's mention of it becomes a link, and every later number moves.
        ("lib/an/coffee/SKILL.md", b"---\nname: coffee\ndescription: Brew coffee.\n---\n# Grind\nFinely."),
        ("lib/broken/SKILL.md", b"\0"),
        ("lib/cold/juice/SKILL.md", b""),
        ("docs/cups.md", b"# Cups\nWarm them."),
        ("skilldb.toml", b"model = 'tiny'\n[skills.'hot/tea']\nexamples = ['my leaves are bitter']"),
        ("skilldb.toml", b"model = 'tiny'\nexclude = ['kvass']"),
    ];
    for (file, content) in changes {
        sandbox.write(file, content);
        assert!(!night(&sandbox, &[]) && night(&sandbox, &[]), "{file}");
    }
    for flags in [["--stamp", "monday"], ["--embed", "cards"], ["--precision", "f32"], ["--shard", "1/2"]] {
        assert!(!night(&sandbox, &flags) && night(&sandbox, &flags), "{flags:?}");
    }
}

#[test]
fn nearest_neighbours_follow_the_skills_that_come_change_and_go() {
    const WORDS: [&str; 7] = ["tea", "coffee", "bread", "water", "pot", "brew", "bake"];
    let sandbox = library();
    let write = |number: usize, seed: usize| {
        let description = [seed, seed / 7, seed / 49].map(|digit| WORDS[digit % 7]).join(" ");
        sandbox.skill(&format!("many/s{number}"), &description, "", "Stir.");
    };
    (0..90).for_each(|number| write(number, number * 3));
    night(&sandbox, &[]);
    for round in 1..4 {
        write(round * 11, round * 100);
        write(round + 100, round * 50);
        fs::remove_dir_all(sandbox.path(&format!("lib/many/s{}", round * 20))).unwrap();
        assert!(!night(&sandbox, &[]));
    }
}

#[test]
fn a_skills_policy_is_noticed_outside_a_bundle() {
    let sandbox = library();
    for (allows, invocable) in [("true", "1"), ("false", "0"), ("true", "1")] {
        sandbox.write(
            "lib/hot/tea/agents/openai.yaml",
            format!("policy:\n  allow_implicit_invocation: {allows}"),
        );
        assert_eq!(sandbox.index()["unchanged"], false);
        assert_eq!(sandbox.sql("SELECT model_invocable FROM skills WHERE id = 'hot/tea'"), [invocable]);
    }
}

#[test]
fn a_file_with_any_byte_changed_is_written_again() {
    let sandbox = library();
    sandbox.json(&BUILD);
    let whole = sandbox.read("skills.db");
    let text = whole.windows(6).position(|bytes| bytes == b"gaiwan").unwrap();
    // The second page ends with the seal, and nothing else is in its middle.
    for (at, is_damage) in [(text, true), (24 << 10, false), ((32 << 10) - 1, false)] {
        let mut changed = whole.clone();
        changed[at] ^= 1;
        let report = sandbox.write("skills.db", changed).json(&BUILD);
        assert_eq!(report["warnings"].to_string().contains("damaged"), is_damage);
        assert!(report["unchanged"] == false && sandbox.read("skills.db") == whole);
    }
    assert_eq!(sandbox.sql("SELECT hash = zeroblob(16), length(hash) FROM seal"), ["0|16"]);
}

#[test]
fn a_skill_that_is_kept_stale_leaves_the_file_alone_too() {
    let sandbox = library();
    let keep = ["index", "lib", "--on-broken", "keep"];
    sandbox.json(&keep);
    let text = sandbox.read("lib/hot/tea/SKILL.md");
    sandbox.write("lib/hot/tea/SKILL.md", "");
    assert_eq!([0, 1].map(|_| sandbox.json(&keep)["unchanged"] == true), [false, true]);
    assert_eq!(sandbox.write("lib/hot/tea/SKILL.md", text).json(&keep)["stale"], serde_json::json!([]));
    assert_eq!(sandbox.sql("SELECT count(*) FROM provenance WHERE stale"), ["0"]);
}
