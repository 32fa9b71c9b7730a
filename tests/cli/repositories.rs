//! Repositories as people clone them: mirrors, clutter, and what Git leaves in files.

use crate::sandbox::{Sandbox, TEA, strings};

fn errors(sandbox: &Sandbox, source: [&str; 2]) -> Vec<String> {
    let findings = sandbox.report(&["audit", source[0], source[1]])["findings"].take();
    let rules = strings(&findings, "rule").into_iter().zip(strings(&findings, "severity"));
    rules
        .filter(|(rule, severity)| severity == "error" || rule == "related-ambiguous")
        .map(|(rule, _)| rule)
        .collect()
}

#[test]
fn mirrors_translations_and_vendored_copies_are_one_result_under_the_id_with_the_files() {
    let sandbox = Sandbox::with_tiny_model();
    sandbox.skill("skills/tea", "Brew green tea.", "", "Steep.").write("lib/skills/tea/leaves.md", "Sencha.");
    sandbox.skill(".cursor/skills/tea", "Brew green tea in Cursor.", "", "Steep in a zarf.");
    sandbox.skill("docs/zh-CN/skills/tea", "冲泡绿茶。", "", "泡。").skill(
        "skills/tea/vendor/tea",
        "Old.",
        "",
        "Old.",
    );
    sandbox.skill(".agents/skills/mate", "Fill a gourd.", "related-skills: tea", "Sip.").index();
    for request in ["green tea", "zarf", "绿茶"] {
        // The tiny model's vectors mean nothing, so neither does the order.
        let results = sandbox.json(&["query", request, "--explain"])["results"].take();
        let ids = strings(&results, "id");
        let tea = &results[ids.iter().position(|id| id == "skills/tea").unwrap()];
        assert_eq!((ids.len(), tea["copies"].as_array().unwrap().len()), (2, 3), "{request}");
        let mut signals = tea["signals"].as_array().unwrap().iter();
        let is_of_words = |name: &serde_json::Value| name.as_str().unwrap().starts_with("words");
        assert!(signals.any(|signal| is_of_words(&signal["name"]) && signal["value"] != 0.0), "{request}");
    }
    assert_eq!(sandbox.ranked(&["tea", "--under", "docs"]), ["docs/zh-CN/skills/tea"]);
    assert_eq!(sandbox.sql("SELECT target FROM links"), ["skills/tea"]);
    assert_eq!(errors(&sandbox, ["--root", "lib"]), [""; 0]);
}

#[test]
fn different_skills_of_one_name_collide_unless_their_plugins_differ() {
    let sandbox = Sandbox::with_tiny_model();
    sandbox.skill("hr/skills/setup", "Enrol a new colleague.", "", "Ask.").skill(
        "it/skills/setup",
        "Image a laptop.",
        "",
        "Boot.",
    );
    sandbox.skill(".claude/skills/setup", "Prepare this repository.", "", "Clone.").index();
    assert_eq!(sandbox.ranked(&["setup"]).len(), 3);
    assert_eq!(errors(&sandbox, ["--db", "skills.db"]), ["name-collision"]);
    sandbox.write("lib/hr/.claude-plugin/plugin.json", "\u{feff}{\"name\": \"hr\"}");
    sandbox.write("lib/it/.claude-plugin/plugin.json", r#"{"name": "it"}"#).index();
    assert!(
        errors(&sandbox, ["--db", "skills.db"]).is_empty() && errors(&sandbox, ["--root", "lib"]).is_empty()
    );
}

#[test]
fn clutter_is_counted_and_can_be_asked_for() {
    let sandbox = Sandbox::with_tiny_model();
    let kept = ["skills/fixtures/pytest", "skills/tea", "sub/tea", "tests/unit"];
    let clutter = ["env/lib/x", "skills/tea/tests/bad", "tests/fixtures/old", "trees/old/tea"];
    kept.iter().chain(&clutter).for_each(|id| _ = sandbox.write(&format!("lib/{id}/SKILL.md"), TEA));
    sandbox.write("lib/env/pyvenv.cfg", "").write("lib/.gitignore", "trees/\nsub/\n");
    sandbox
        .write("lib/trees/old/.git", "gitdir: ../../.git/worktrees/old\n")
        .write("lib/sub/.git", "gitdir: ../.git/modules/sub\n");
    let unindexed =
        sandbox.run(&["why", "tea", "brew", "--root", "lib", "--include", "fixtures", "--exclude", "a*"]);
    assert!(
        unindexed.err.contains("`skilldb index lib --include fixtures --exclude 'a*'`"),
        "{}",
        unindexed.err
    );
    assert_eq!(
        strings(&sandbox.index()["left_out"], "kind"),
        ["environments", "fixtures", "fixtures", "worktrees"]
    );
    assert_eq!(sandbox.sql("SELECT id FROM skills"), kept);
    assert!(sandbox.run(&["index", "lib"]).err.contains("left out: 2 test fixtures"));
    assert_eq!(sandbox.json(&["index", "lib", "--include", "fixtures,worktrees"])["skills"], 7);

    let map = ["map", "--root", "lib", "--db", "skills.db"];
    assert!(sandbox.run(&map).err.contains("give its --exclude and --include here too"));
    let agreeing = sandbox.run(&[&map[..], &["--include", "fixtures,worktrees"]].concat());
    assert_eq!(agreeing.err, "");
}

#[cfg(unix)]
#[test]
fn a_linked_mirror_is_no_second_skill() {
    let sandbox = Sandbox::with_tiny_model();
    std::fs::create_dir_all(sandbox.write("lib/tea/SKILL.md", TEA).path("lib/.gemini/tea")).unwrap();
    std::os::unix::fs::symlink("../../tea/SKILL.md", sandbox.path("lib/.gemini/tea/SKILL.md")).unwrap();
    assert_eq!(sandbox.index()["skills"], 1);
    assert_eq!(sandbox.sql("SELECT id FROM skills"), ["tea"]);
}

#[test]
fn residue_is_named_and_becomes_no_description_heading_or_chunk() {
    let sandbox = Sandbox::with_tiny_model();
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\r\noid sha256:{}\r\nsize 9\r\n", "ab".repeat(32));
    let conflict = "<<<<<<< HEAD\nTwo minutes.\n=======\nTen minutes.\n>>>>>>> тема\n";
    let image = |size| format!("![pot](data:image/png;base64,{})", "QUJD".repeat(size));
    let tea = format!(
        "---\nname: tea\n---\n{conflict}\n## Serve\n\n{} and {}\n\nPour.\n",
        image(100),
        image(50_000)
    );
    sandbox
        .write("lib/tea/SKILL.md", &tea)
        .write("lib/tea/big.md", &pointer)
        .write("lib/lfs/SKILL.md", &pointer);
    sandbox.write("lib/link/SKILL.md", "../tea/SKILL.md").skill("merged", "Brew.", conflict, "");
    let report = sandbox.skill("git", "Resolve conflicts.", "", &format!("```\n{conflict}```")).index();
    assert_eq!(strings(&report["skipped"], "path"), ["lib/lfs/SKILL.md", "lib/merged/SKILL.md"]);
    assert!(strings(&report["skipped"], "reason")[1].contains("merge conflict"));
    assert_eq!(
        strings(&report["warnings"], "path"),
        ["lib/link/SKILL.md", "lib/merged/SKILL.md", "lib/tea/SKILL.md", "lib/tea/big.md"]
    );
    assert_eq!(sandbox.sql("SELECT description FROM skills"), ["Resolve conflicts.", "Two minutes."]);
    assert_eq!(sandbox.sql("SELECT DISTINCT heading FROM chunks"), ["", "Serve"]);
    assert!(sandbox.sql("SELECT 1 FROM chunks WHERE text LIKE '%QUJD%'").is_empty());
    assert_eq!(sandbox.run(&["show", "tea", "--file", "SKILL.md"]).out, tea);
}

#[test]
fn a_link_to_a_folder_that_became_text_is_named() {
    let sandbox = Sandbox::with_tiny_model();
    sandbox.write("lib/skills/tea/SKILL.md", TEA).write("lib/.claude/skills", "../skills");
    let report = sandbox.write("lib/CODEOWNERS", "skills/tea\n").index();
    assert_eq!(strings(&report["warnings"], "path"), ["lib/.claude/skills"]);
}
