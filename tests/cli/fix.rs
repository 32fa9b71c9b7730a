//! `audit --fix` changes what it says, and nothing else.

use crate::sandbox::{Dice, Sandbox, strings};

fn fix(sandbox: &Sandbox) {
    assert!(sandbox.run(&["audit", "--root", "lib", "--fix"]).code < 2);
}

fn file(frontmatter: &str, below: &str) -> String {
    format!("---\n# Owned by the kitchen\nname:   thé\n{frontmatter}\n---\n{below}# Tea  \n\nBoil.")
}

/// A file before and after.
fn cases() -> Vec<(String, String)> {
    let changed = |before: &str, after: &str| (file(before, ""), file(after, ""));
    let kept = |text: &str| changed(text, text);
    vec![
        changed(
            "metadata:\n  triggers: [oolong, 'c#']  # ours\n  x: 1",
            "metadata:\n  triggers: oolong, c# # ours\n  x: 1",
        ),
        changed(
            "metadata:\n    triggers:\n    - oolong # best\n    # - old\n    - '@tea'\nx: 1",
            "metadata:\n    # best\n    # - old\n    triggers: oolong, @tea\nx: 1",
        ),
        changed("metadata:\n  triggers: [\n    '@a',\n    b,\n  ]", "metadata:\n  triggers: \"@a, b\""),
        changed(
            "metadata:\n  triggers: oolong, green\n    tea, Oolong,",
            "metadata:\n  triggers: oolong, green tea",
        ),
        changed("metadata:\n  triggers: >-\n    a, b,\n\nx: 1", "metadata:\n  triggers: a, b\n\nx: 1"),
        changed(
            "description: Brew. Use for: oolong,\n  sencha\n\nx: 1",
            "description: \"Brew. Use for: oolong, sencha\"\n\nx: 1",
        ),
        changed("description: Post to #kitchen", "description: \"Post to #kitchen\""),
        changed("tags: [if, @for]", "tags: [if, \"@for\"]"),
        (
            file("metadata:\n  x: 1", "\n  layer: tactical\n\n"),
            file("metadata:\n  x: 1\n  layer: tactical", "\n\n"),
        ),
        (file("license: MIT", "license: GPL\n"), file("license: MIT", "license: GPL\n")),
        changed(
            "description:\n  Brew. Use when: hot. Also: cold",
            "description: \"Brew. Use when: hot. Also: cold\"",
        ),
        changed(
            "metadata:\n  triggers: slack, #general, post",
            "metadata:\n  triggers: \"slack, #general, post\"",
        ),
        changed("metadata:\n  triggers: [1.10]", "metadata:\n  triggers: \"1.10\""),
        (
            file("metadata:\n  x: 1", "  layer: tactical\n  tags: y\n"),
            file("metadata:\n  x: 1\n  layer: tactical\n  tags: y", ""),
        ),
        (
            file("x: 1", "source: a book, which\nexplains it.\n"),
            file("x: 1", "source: a book, which\nexplains it.\n"),
        ),
        changed("metadata:\n  triggers: ['0x1F']", "metadata:\n  triggers: \"0x1F\""),
        changed("metadata:\n  triggers: \"rye\", \"spelt\"", "metadata:\n  triggers: rye, spelt"),
        changed("allowed-tools: [Read, Bash(echo {a,b})]", "allowed-tools: [Read, \"Bash(echo {a,b})\"]"),
        changed(
            "metadata:\n  triggers:\n    - c# dev\n    - dotnet # \"NET\" is typed too",
            "metadata:\n  # \"NET\" is typed too\n  triggers: c# dev, dotnet",
        ),
        changed(
            "metadata:\n  triggers: |\n    a,\n  # on x\n  x: 1",
            "metadata:\n  triggers: a\n  # on x\n  x: 1",
        ),
        kept("metadata:\n  triggers: alpha, beta #TODO add more"),
        kept("metadata:\n  triggers: '\"plan, ship\", \"test, ship\"'"),
        kept("metadata:\n  triggers: [null, undefined]"),
        kept("description: Use when: hot # rewrite this"),
        kept("metadata:\n  version: 1\n   author: me"),
        kept("description: Use when: hot\n  # rewrite this"),
        kept("description: \"Brew\" or \"steep\""),
        kept("metadata: {a: b: c, triggers: x}"),
        kept("metadata:\n  triggers: tl;dr, summary, summary"),
        kept("metadata:\n  triggers: 1,000 rows, 10,000 rows"),
        kept("triggers: [oolong, oolong]"),
        kept("metadata:\n  triggers:\n    keywords: [a, a]"),
        kept("metadata:\n  triggers: ['one, two', three]"),
        kept("metadata: {triggers: [a, b], x: 1}"),
        kept("description: Tea. # a real comment"),
    ]
}

#[test]
fn repairs_keep_comments_line_ends_and_encoding() {
    let forms: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|c| c as u8).collect(),
    ];
    let (sandbox, mut expected) = (Sandbox::new(), Vec::new());
    for (at, ((before, after), form)) in
        cases().iter().flat_map(|case| forms.map(|form| (case, form))).enumerate()
    {
        expected.push((format!("lib/s{at}/SKILL.md"), form(before), form(after)));
        sandbox.write(&expected[at].0, form(before));
    }
    let preview = sandbox.run(&["audit", "--root", "lib", "--diff"]);
    assert!(
        preview.code == 1
            && preview.out.contains("-description: Post to #kitchen\n+description: \"Post to #kitchen\"\n")
    );
    assert!(expected.iter().all(|(path, before, _)| sandbox.read(path) == *before));
    fix(&sandbox);
    for (path, _, after) in &expected {
        assert!(sandbox.read(path) == *after, "{path}:\n{}", String::from_utf8_lossy(&sandbox.read(path)));
    }
    assert_eq!(sandbox.run(&["audit", "--root", "lib", "--diff"]).code, 0);
    assert_eq!(sandbox.report(&["audit", "--root", "lib"])["summary"]["fixable"], 0);
}

#[test]
fn on_scrambled_frontmatter_no_other_key_or_body_changes() {
    let (sandbox, mut dice) = (Sandbox::new(), Dice(5));
    let pieces = [
        "a", "b", ", ", ",", "[", "]", "\n    - ", "\n    ", "\n  x: ", "\ny: ", " # note", "'", "\"", "&z ",
        "*z", "|\n    ", "~",
    ];
    for skill in 0..400 {
        let triggers: String = (0..dice.below(9)).map(|_| dice.pick(&pieces)).collect();
        sandbox.write(
            &format!("lib/s{skill}/SKILL.md"),
            file(&format!("metadata:\n  triggers: {triggers}\nlast: 1"), ""),
        );
    }
    let read = || {
        sandbox.json(&["index", "lib", "--embed", "cards"]);
        sandbox.sql("SELECT id, json_remove(frontmatter, '$.metadata.triggers'), (SELECT group_concat(term) FROM triggers WHERE skill = id), text FROM skills JOIN chunks ON skill = id")
    };
    let (before, changes) =
        (read(), sandbox.report(&["audit", "--root", "lib", "--diff"])["changes"].as_array().unwrap().len());
    fix(&sandbox);
    assert!(changes > 50, "{changes}");
    read().iter().zip(&before).for_each(|(after, before)| assert_eq!(after, before));
    assert_eq!(sandbox.run(&["audit", "--root", "lib", "--diff"]).code, 0);
}

#[test]
fn back_links_are_added_where_there_is_room() {
    let sandbox = Sandbox::new();
    for source in ["a", "b", "c", "d", "e"] {
        sandbox.skill(
            source,
            "A source.",
            &format!(
                "metadata:\n  related-skills: sink{}",
                if source == "a" { ", small, other, prose" } else { "" }
            ),
            "",
        );
    }
    for target in ["sink", "small"] {
        sandbox.skill(target, "A target.", "metadata:\n  triggers: x", "");
    }
    sandbox.skill("prose", "Links in prose.", "metadata:\n  triggers: x", "## Related skills\n- `b`");
    fix(sandbox.skill("other", "In another style.", "", ""));
    let links_back = |id: &str| {
        String::from_utf8(sandbox.read(&format!("lib/{id}/SKILL.md")))
            .unwrap()
            .contains("  related-skills: a\n")
    };
    assert_eq!(["small", "sink", "other", "prose"].map(links_back), [true, false, false, false]);
}

#[cfg(unix)]
#[test]
fn permissions_and_links_survive_and_an_index_cannot_be_fixed() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    sandbox.write("lib/tea/real.md", file("metadata:\n  triggers: a,", ""));
    std::fs::set_permissions(sandbox.path("lib/tea/real.md"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.md", sandbox.path("lib/tea/SKILL.md")).unwrap();
    fix(&sandbox);
    assert!(
        sandbox.path("lib/tea/SKILL.md").is_symlink()
            && sandbox.read("lib/tea/real.md") == file("metadata:\n  triggers: a", "").as_bytes()
    );
    assert_eq!(sandbox.path("lib/tea/real.md").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    sandbox.run(&["audit", "--fix"]).fails_with(&["--root"]);
}

#[test]
fn what_is_declined_is_reported_with_its_line_and_reason() {
    let sandbox = Sandbox::new();
    sandbox.skill(
        "tea",
        "Brew tea.",
        "metadata:\n  triggers:\n    - id: oolong",
        "role: You are a tea master.",
    );
    let before = sandbox.read("lib/tea/SKILL.md");
    let run = sandbox.run(&["audit", "--root", "lib", "--fix"]);
    assert!(run.err.contains("not fixed: lib/tea/SKILL.md:8: cannot move the lines"), "{}", run.err);
    assert_eq!(sandbox.read("lib/tea/SKILL.md"), before);
}

#[test]
fn a_diff_keeps_the_byte_order_mark_and_line_ends_of_its_file() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/tea/SKILL.md", "\u{feff}---\r\nmetadata:\r\n  triggers: a, a\r\n---\r\n");
    let hunk =
        "@@ -1,4 +1,4 @@\n \u{feff}---\r\n metadata:\r\n-  triggers: a, a\r\n+  triggers: a\r\n ---\r\n";
    let expected = format!("--- lib/tea/SKILL.md\n+++ lib/tea/SKILL.md\n{hunk}");
    assert_eq!(sandbox.run(&["audit", "--root", "lib", "--diff"]).out.replace('\\', "/"), expected);
}

#[cfg(unix)]
#[test]
fn a_file_that_two_skills_share_is_repaired_once() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/a/SKILL.md", file("metadata:\n  triggers: a, a", "")).write("lib/b/notes.md", "");
    std::os::unix::fs::symlink("../a/SKILL.md", sandbox.path("lib/b/SKILL.md")).unwrap();
    let run = sandbox.run(&["audit", "--root", "lib", "--fix"]);
    assert!(run.code < 2 && run.err.contains("Repaired 1 file."), "{}", run.err);
    assert_eq!(sandbox.read("lib/b/SKILL.md"), file("metadata:\n  triggers: a", "").as_bytes());
}

#[test]
fn a_null_list_takes_a_back_link() {
    let sandbox = Sandbox::new();
    sandbox.skill("a", "A source.", "metadata:\n  related-skills: b", "");
    fix(sandbox.skill("b", "A target.", "metadata:\n  triggers: x\n  related-skills: null", ""));
    assert!(sandbox.read("lib/b/SKILL.md").ends_with(b"  related-skills: a\n---\n\n"));
}

#[test]
fn text_after_a_closing_quote_is_never_hidden_in_more_quotes() {
    let sandbox = Sandbox::with_tiny_model();
    let stray = r#""Brew leaves, even if they just say "make tea" or "put the kettle on".". Not for mate."#;
    sandbox.skill("tea", stray, "", "").skill("mate", "Fill a gourd.", "version: \"1.0\". Not for tea.", "");
    sandbox.skill("rye", "\"Bake rye bread.", "", "").skill(
        "sencha",
        "\"Green\" teas need cool water.",
        "",
        "",
    );
    let preview = sandbox.report(&["audit", "--root", "lib", "--diff"]);
    assert_eq!(strings(&preview["changes"], "path"), ["lib/sencha/SKILL.md"]);
    let findings = sandbox.report(&["audit", "--root", "lib", "--fix"])["findings"].take();
    let left = strings(&findings, "fix").into_iter().filter(|fix| fix.contains("enclose the whole value"));
    assert_eq!(left.count(), 3);
    sandbox.index();
    assert_eq!(
        sandbox.json(&["show", "tea"])["triggers"],
        serde_json::json!(["make tea", "put the kettle on"])
    );
}

#[test]
fn a_repair_names_the_warnings_that_it_adds_and_the_index_that_it_outdates() {
    let sandbox = Sandbox::with_tiny_model();
    sandbox.skill("tea", "Brew loose leaves.", "metadata:\n  triggers: [oolong, sencha]", "").index();
    let audit = |flags: &[&str]| sandbox.run(&[&["audit", "--root", "lib"], flags].concat());
    assert!(audit(&[]).out.contains("0 warnings") && audit(&[]).out.contains("--fix repairs 1 finding;"));
    let (preview, fixed) = (audit(&["--diff"]), audit(&["--fix"]));
    for said in ["2 new findings", "[trigger-too-few]", "[tier-missing]"] {
        assert!(preview.err.contains(said) && fixed.err.contains(said), "{said} in {}", preview.err);
    }
    assert!(fixed.out.contains("2 warnings") && fixed.err.contains("skills.db still holds the old text"));
    assert_eq!(audit(&["--fix"]).err, "Repaired 0 files.\n");
}
