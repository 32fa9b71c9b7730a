//! Indexing again: what is reused, and that reuse changes nothing.

use std::fs;

use crate::sandbox::{Dice, EXAMPLES, Run, Sandbox, TEA};

#[test]
fn only_changed_text_is_embedded_and_no_model_is_needed() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brew tea.", "", "# A\nBoil.\n# B\nPour.").skill(
        "mate",
        "Brew mate.",
        "",
        "# A\nBoil.",
    );
    let counts = |report: serde_json::Value| {
        ["chunks", "embedded", "reused"].map(|field| report[field].as_u64().unwrap())
    };
    assert_eq!(counts(sandbox.index()), [3, 4, 0]);
    sandbox.skill("tea", "Brew tea.", "", "# A\nBoil.\n# B\nPour slowly.");
    assert_eq!(counts(Run::of(&mut sandbox.offline(&["index", "lib", "--json"]), "").json()), [3, 1, 3]);
    assert_eq!(
        counts(Run::of(&mut sandbox.offline(&["index", "lib", "--json", "--no-reuse"]), "").json()),
        [3, 4, 0]
    );
    assert_eq!(counts(sandbox.json(&["index", "lib", "--precision", "f32"])), [3, 4, 0]);
    assert_eq!(sandbox.listing(), ["lib", "skills.db"]);
}

#[test]
fn each_level_embeds_more_and_all_text_stays_searchable() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/tea/SKILL.md", TEA).write("lib/tea/more.md", "A zarf holds the cup.").skill(
        "mate",
        "Brew mate.",
        "",
        "",
    );
    for (level, vectors) in [("cards", 2), ("skill", 3), ("all", 4)] {
        sandbox.json(&["index", "lib", "--embed", level]);
        assert_eq!(sandbox.json(&["info"])["vectors"], vectors);
        assert_eq!(sandbox.json(&["query", "zarf"])["results"][0]["passages"][0]["file"], "more.md");
    }
}

#[test]
fn the_thread_count_changes_no_byte() {
    let sandbox = Sandbox::new();
    for threads in ["1", "5"] {
        sandbox.json(&["index", &format!("{EXAMPLES}/skills"), "--threads", threads, "--db", threads]);
    }
    assert!(sandbox.read("1") == sandbox.read("5"));
}

#[test]
fn any_run_of_edits_ends_as_a_fresh_build() {
    let (sandbox, mut dice) = (Sandbox::new(), Dice(3));
    let (ids, words) =
        (["a", "b", "c/d", "c/e", "f"], ["tea", "pot", "\n## Steps\n", "\n\n", "leaves and water. ", "a"]);
    sandbox.write("lib/keep/SKILL.md", TEA);
    for _ in 0..6 {
        for _ in 0..4 {
            let (id, other) = (dice.pick(&ids), dice.pick(&ids));
            let body: String = (0..dice.below(300)).map(|_| dice.pick(&words)).collect();
            // A folder that is not there cannot be renamed or removed, which is just one edit fewer.
            match dice.below(4) {
                0 => drop(fs::remove_dir_all(sandbox.path(&format!("lib/{id}")))),
                1 => drop(fs::rename(
                    sandbox.path(&format!("lib/{id}")),
                    sandbox.path(&format!("lib/{other}")),
                )),
                _ => drop(sandbox.skill(
                    id,
                    "A skill.",
                    &format!("triggers: {other}, tea\nrelated: {other}"),
                    &body,
                )),
            }
        }
        sandbox.json(&["index", "lib", "--allow-shrink"]);
        sandbox.json(&["index", "lib", "--allow-shrink", "--no-reuse", "--db", "fresh.db"]);
        assert!(sandbox.read("skills.db") == sandbox.read("fresh.db"));
    }
}
