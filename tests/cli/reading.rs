//! Frontmatter as people really write it.

use crate::sandbox::{Dice, Run, Sandbox, strings};

const CLEAN: &str = "---\nname: thé\ndescription: Brew tea.\nmetadata:\n  triggers: green tea, oolong\n---\n# Tea\nBoil water.\n";

#[test]
fn a_skill_saved_another_way_reads_the_same() {
    let sandbox = Sandbox::new();
    let changed = |from: &str, to: &str| CLEAN.replace(from, to).into_bytes();
    let utf16 = |order: fn(u16) -> [u8; 2], mark: &str| {
        format!("{mark}{CLEAN}").encode_utf16().flat_map(order).collect()
    };
    let variants: Vec<Vec<u8>> = vec![
        CLEAN.into(),
        format!("\u{feff}{CLEAN}").into(),
        utf16(u16::to_le_bytes, "\u{feff}"),
        utf16(u16::to_be_bytes, "\u{feff}"),
        utf16(u16::to_le_bytes, ""),
        CLEAN.chars().map(|c| c as u8).collect(),
        changed("\n", "\r\n"),
        changed("\n", "\r"),
        changed("é", "e\u{301}"),
        changed("  triggers", "\ttriggers"),
        changed("  triggers", "\u{a0}\u{a0}triggers"),
        changed(": ", ":\u{a0}"),
        format!("\n<!-- a\ncomment -->\n{CLEAN}").into(),
        changed("---\n#", "------ \n#"),
        changed("description", "Description"),
        changed("Brew tea.", ">-\n  Brew\n  tea."),
        changed("green tea, oolong", "[green tea, Oolong]"),
        changed("green tea, oolong", "\n    - green tea\n    - oolong"),
        changed("green tea, oolong", "green\n    tea; oolong;"),
        changed("green tea, oolong", "green tea，oolong"),
        changed("green tea, oolong", "\n    keywords: [green tea, oolong]\n    files: ['*.tea']"),
        changed("metadata:\n  triggers", "triggers"),
        changed("metadata:", "argument-hint: [leaf] [minutes]\nmetadata:"),
    ];
    for (at, variant) in variants.iter().enumerate() {
        sandbox.write(&format!("lib/v{at}/SKILL.md"), variant);
    }
    assert_eq!(sandbox.index()["skills"], variants.len());
    let read = sandbox.sql(
        "SELECT DISTINCT name, description, (SELECT group_concat(term) FROM triggers WHERE skill = id), heading, text
         FROM skills JOIN chunks ON skill = id",
    );
    assert_eq!(read, ["thé|Brew tea.|green tea,oolong|Tea|# Tea\nBoil water."]);
}

#[test]
fn values_stay_as_typed_and_repairs_are_reported() {
    let sandbox = Sandbox::new();
    sandbox.skill("007", "hot --- not boiling", "version: 1.10\ncount: 3", "Text.\n\n---\nMore\n---");
    sandbox.skill("colon", "Brew tea. Triggers on: oolong,\n  sencha", "", "Text.");
    sandbox.skill("hash", "Post the rota to #kitchen daily", "", "Text.");
    sandbox.skill("no", "\"Quoted\" and then not", "", "Text.");
    sandbox.write("lib/plain/SKILL.md", "# Title\n![badge](x.png)\n\nSteep the *leaves*\nslowly.\n\nMore.");
    let report = sandbox.index();
    let expected = [
        "007|hot --- not boiling",
        "colon|Brew tea. Triggers on: oolong, sencha",
        "hash|Post the rota to",
        "no|\"Quoted\" and then not",
        "plain|Steep the leaves slowly.",
    ];
    assert_eq!(sandbox.sql("SELECT name, description FROM skills ORDER BY id"), expected);
    let frontmatter = &sandbox.json(&["show", "007"])["frontmatter"];
    assert_eq!((&frontmatter["version"], &frontmatter["count"]), (&"1.10".into(), &3.into()));
    let warnings = &report["warnings"];
    assert_eq!(
        strings(warnings, "path"),
        ["colon", "hash", "no", "plain"].map(|id| format!("lib/{id}/SKILL.md"))
    );
    assert_eq!((&warnings[0]["line"], &warnings[1]["line"]), (&3.into(), &3.into()));
    assert!(strings(warnings, "reason")[1].contains("#kitchen daily"));
    assert_eq!(sandbox.run(&["index", "lib", "--strict"]).code, 1);
}

#[test]
fn broken_files_are_skipped_with_line_and_cause() {
    let sandbox = Sandbox::new();
    let bomb: String = (1..30).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1)).collect();
    let broken = [
        ("alias", format!("---\nk0: &k0 x\n{bomb}---\n"), "aliases expand"),
        ("binary", "\0\u{1}\u{2}\0\0".into(), "NUL"),
        ("deep", format!("---\na: {}{}\n---\n", "[".repeat(100), "]".repeat(100)), "levels deep"),
        ("empty", String::new(), ":1: the file is empty"),
        ("huge", "a".repeat(17 << 20), "16 MiB"),
        ("list", "---\n- a\n---\n".into(), ":2: the frontmatter is not a set"),
        (
            "many",
            format!("---\ntriggers: {}\n---\n", (0..1001).map(|n| format!("t{n},")).collect::<String>()),
            "more than 1000 triggers",
        ),
        (
            "nested",
            format!("---\nname: nested\n---\n{} x", ">".repeat(300)),
            ":4: its Markdown nests more than 200",
        ),
        ("open", "---\nname: open\n# Title\n".into(), ":1: the frontmatter is never closed"),
        ("syntax", "---\nname: a\n}\n---\n".into(), ":3: the frontmatter is not valid YAML"),
    ];
    sandbox.write("lib/good/SKILL.md", CLEAN);
    for (id, text, _) in &broken {
        sandbox.write(&format!("lib/{id}/SKILL.md"), text);
    }
    let run = sandbox.run(&["index", "lib", "--json"]);
    assert_eq!(
        (&run.json()["skills"], strings(&run.json()["skipped"], "path").len()),
        (&1.into(), broken.len())
    );
    for ((id, _, cause), line) in broken.iter().zip(run.err.lines()) {
        assert!(line.starts_with(&format!("skipped: lib/{id}/SKILL.md")) && line.contains(cause), "{line}");
    }
}

#[test]
fn scrambled_frontmatter_is_indexed_or_skipped() {
    let (sandbox, mut dice) = (Sandbox::new(), Dice(1));
    let pieces = [
        "name: ",
        "description: ",
        "metadata:",
        "triggers: ",
        "\n",
        "\n",
        "\n  ",
        "\t",
        "- ",
        "[",
        "]",
        "{",
        "}",
        "\"",
        "'",
        ", ",
        ": ",
        " #",
        "&a ",
        "*a",
        "|",
        ">",
        "é🍵",
        "tea",
        "<<: ",
        "? ",
        "!!",
        "%",
        "\u{2028}",
        "Do not use for ",
        "(",
        "see `x`",
    ];
    for skill in 0..600 {
        let yaml: String = (0..dice.below(16)).map(|_| dice.pick(&pieces)).collect();
        sandbox.write(&format!("lib/s{skill}/SKILL.md"), format!("---\ndescription: {yaml}\n---\n"));
    }
    let report = sandbox.index();
    let (indexed, skipped) =
        (report["skills"].as_u64().unwrap() as usize, strings(&report["skipped"], "path").len());
    assert!(indexed > 100 && skipped > 20 && indexed + skipped == 600, "{indexed} and {skipped}");
}

#[test]
fn every_command_takes_the_same_skills_for_copies() {
    let sandbox = Sandbox::new();
    sandbox.skill("a/tea", "Brew tea.", "metadata:\n  triggers: oolong, sencha", "Boil water.");
    sandbox.skill(
        "b/tea",
        "Brew tea.",
        "license: MIT\nmetadata:\n  triggers: oolong, sencha",
        "Boil\nwater.",
    );
    sandbox.json(&["index", "lib", "--embed", "cards"]);
    assert_eq!(sandbox.ranked(&["oolong"]), ["a/tea"]);
    for source in [["--root", "lib"], ["--db", "skills.db"]] {
        let findings = &sandbox
            .report(&[&["audit", "--rule=name-collision", "--rule=overlap-jaccard"], &source[..]].concat())["findings"];
        assert!(
            strings(findings, "message").iter().any(|message| message.contains("are copies of one skill"))
        );
        assert!(!strings(findings, "rule").contains(&"overlap-jaccard".to_owned()));
        assert!(sandbox.run(&[&["overlap"], &source[..]].concat()).out.contains("b/tea"));
    }
}

#[test]
fn a_bad_request_a_deleted_skill_and_an_unreadable_library_are_all_told() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brew tea.", "", "").skill("mate", "Brew mate.", "", "");
    sandbox.json(&["index", "lib", "--embed", "cards"]);
    let requests = "{\"query\": \"tea\"}\n\n{\"query\": \"tea\", \"domain\": \"nope\"}\n";
    Run::of(&mut sandbox.command(&["query", "--batch"]), requests).fails_with(&["line 3", "nope"]);

    sandbox.write("lib/mate/SKILL.md", "");
    let run = sandbox.run(&["audit", "--root", "lib", "--db", "skills.db", "--rule", "name-collision"]);
    assert!(run.err.contains("out of date for 1 skill"), "{}", run.err);

    sandbox.write("lib/tea/SKILL.md", "");
    assert_eq!(sandbox.json(&["map", "--root", "lib"])["publishable"], false);
}
