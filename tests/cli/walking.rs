//! Which skills and files are found, and what they are called.

use crate::sandbox::{Sandbox, TEA, strings};

#[test]
fn finds_skills_at_any_depth_and_gives_files_to_the_nearest() {
    let sandbox = Sandbox::new();
    for folder in [
        "drinks/hot/tea",
        "drinks/hot/tea/matcha",
        ".curated/mate",
        "node_modules/x",
        ".git/y",
        "a_b",
        "a-b",
        "drafts/z",
    ] {
        sandbox.write(&format!("lib/{folder}/SKILL.md"), TEA);
    }
    sandbox.write("lib/lower/skill.md", TEA).write("lib/README.md", "Belongs to no skill.");
    sandbox
        .write("lib/drinks/hot/tea/notes/pots.md", "Pots.")
        .write("lib/drinks/hot/tea/matcha/whisk.md", "Whisk.");
    sandbox.json(&["index", "lib", "--exclude", "drafts"]);
    let expected = [
        ".curated/mate|.curated",
        "a-b|a-b",
        "a_b|a_b",
        "drinks/hot/tea|drinks",
        "drinks/hot/tea/matcha|drinks",
        "lower|lower",
    ];
    assert_eq!(sandbox.sql("SELECT id, domain FROM skills ORDER BY id"), expected);
    let others = sandbox.sql("SELECT skill, file FROM chunks WHERE file NOT LIKE 'skill.md' ORDER BY 1");
    assert_eq!(others, ["drinks/hot/tea|notes/pots.md", "drinks/hot/tea/matcha|whisk.md"]);
    assert_eq!(strings(&sandbox.json(&["list", "--under", "a_b"]), "id"), ["a_b"]);
}

#[test]
fn roots_get_labels_and_a_root_may_be_a_skill() {
    let sandbox = Sandbox::new();
    sandbox
        .write("one/skills/tea/SKILL.md", TEA)
        .write("two/skills/tea/SKILL.md", TEA)
        .write("solo/SKILL.md", TEA);
    let ids = |args: &[&str]| {
        sandbox.json(&[&["index", "--allow-shrink"], args].concat());
        sandbox.sql("SELECT id FROM skills ORDER BY id")
    };
    assert_eq!(ids(&["one/skills", "two/skills", "solo"]), ["one/skills/tea", "solo", "two/skills/tea"]);
    assert_eq!(ids(&["mine=one/skills", "two"]), ["mine/tea", "two/skills/tea"]);
    assert_eq!(ids(&["solo"]), ["solo"]);
    sandbox.run(&["index", "x=one", "x=two"]).fails_with(&["x/skills/tea", "different labels"]);
}

#[test]
fn the_settings_file_names_roots_and_flags_win() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/tea/SKILL.md", TEA).write("lib/old/SKILL.md", TEA);
    sandbox.write("skilldb.toml", "\u{feff}roots = ['lib']\r\nexcludes = ['old']\r\nembed = 'cards'\r\n");
    assert_eq!(sandbox.json(&["index"])["skills"], 1);
    assert_eq!(sandbox.json(&["info"])["embed"], "cards");
    sandbox.write(
        "skilldb.toml",
        "Roots = ['lib']\nEMBED = 'Cards'\nstrict-spec = true\n[skills.My-Tea]\nDepends-On = []",
    );
    assert_eq!(sandbox.json(&["index"])["skills"], 2);
    sandbox.json(&["index", "--embed", "skill"]);
    assert_eq!(sandbox.json(&["info"])["embed"], "skill");
    sandbox
        .write("skilldb.toml", "root = ['lib']")
        .run(&["index"])
        .fails_with(&["skilldb.toml", "unknown field `root`"]);
}

#[cfg(unix)]
#[test]
fn follows_linked_skills_and_reads_nothing_else_outside() {
    let sandbox = Sandbox::new();
    sandbox
        .write("store/tea/SKILL.md", TEA)
        .write("private/diary.md", "Secret.")
        .write("lib/zen/SKILL.md", TEA);
    sandbox.write("lib/shared/cups.md", "Cups.");
    for (link, target) in [
        ("lib/tea", "../store/tea"),
        ("store/tea/again", "."),
        ("lib/alias", "zen"),
        ("lib/gone", "nowhere"),
        ("lib/zen/notes.md", "../../private/diary.md"),
        ("lib/zen/folder", "../../private"),
        ("lib/zen/refs", "../shared"),
        ("lib/zen/up", ".."),
        ("lib/shared/loop", "."),
    ] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    let report = sandbox.index();
    assert_eq!(
        sandbox.sql("SELECT skill, file FROM chunks ORDER BY 1, 2"),
        ["tea|SKILL.md", "zen|SKILL.md", "zen|refs/cups.md"]
    );
    assert_eq!(strings(&report["warnings"], "path"), ["lib/gone", "lib/zen/folder", "lib/zen/notes.md"]);
    assert_eq!(sandbox.json(&["index", "lib", "store"])["skills"], 2);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_not_opened() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/tea/SKILL.md", TEA).write("lib/pipe/other.md", "Text.");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(sandbox.path("lib/pipe/SKILL.md"))
            .status()
            .unwrap()
            .success()
    );
    let report = sandbox.index();
    assert_eq!(
        (&report["skills"], strings(&report["skipped"], "path")),
        (&1.into(), vec!["lib/pipe/SKILL.md".to_owned()])
    );
}
