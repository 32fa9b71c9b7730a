//! What a pull request's check relies on: `--fail-on`, baselines, links in prose, and `relink`.

use serde_json::json;

use crate::sandbox::{Sandbox, strings};

const RELATED: &str = "Steep it for three minutes.\n## Related skills\n- **mate**: for gourds";

fn text(sandbox: &Sandbox, id: &str) -> String {
    String::from_utf8(sandbox.read(&format!("lib/{id}/SKILL.md"))).unwrap()
}

#[test]
fn a_deleted_skill_a_clone_and_an_empty_description_each_fail_the_gate() {
    type Damage = fn(&Sandbox);
    let damages: [(&str, Damage); 3] = [
        ("related-dangling", |sandbox| std::fs::remove_dir_all(sandbox.path("lib/mate")).unwrap()),
        ("body-duplicate", |sandbox| _ = sandbox.skill("chai", "Brew loose leaves.", "", RELATED)),
        ("description-vague", |sandbox| _ = sandbox.skill("mate", "Helps with stuff.", "", "")),
    ];
    for (rule, damage) in damages {
        let sandbox = Sandbox::new();
        sandbox.skill("tea", "Brew loose leaves.", "", RELATED).skill("mate", "Fill a gourd.", "", "");
        let gate = |severity| sandbox.run(&["audit", "--root", "lib", "--fail-on", severity]);
        assert_eq!([gate("warning").code, gate("info").code], [0, 1]);
        sandbox.json(&["index", "lib", "--db", "old.db"]);
        damage(&sandbox);
        sandbox.index();
        let diff = |old, what| sandbox.run(&["diff", old, "skills.db", "--fail-on", what]).code;
        assert_eq!(["error", "warning", "regression"].map(|what| diff("old.db", what)), [0, 1, 1], "{rule}");
        assert_eq!(diff("skills.db", "info"), 0);
        assert_eq!([gate("error").code, gate("warning").code], [0, 1]);
        assert!(gate("warning").out.contains(rule), "{rule}");
    }
}

#[test]
fn a_baseline_does_not_accept_a_finding_that_has_become_more_severe() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brew loose leaves.", "", RELATED);
    sandbox.json(&["audit", "--root", "lib", "--write-baseline", "accepted.json"]);
    sandbox.skill("tea", "Brew loose leaves.", "related-skills: mate", "");
    let audit = ["audit", "--root", "lib", "--rule", "related-dangling", "--baseline", "accepted.json"];
    assert_eq!(strings(&sandbox.report(&audit)["findings"], "severity"), ["error"]);
    sandbox.write(
        "accepted.json",
        r#"{"findings": [{"rule": "related-dangling", "skills": ["tea"], "term": "mate"}]}"#,
    );
    assert_eq!(sandbox.run(&audit).code, 0);
}

#[test]
fn links_are_read_and_renamed_in_each_style_and_never_in_code_or_comments() {
    let sandbox = Sandbox::new();
    let styles = [
        "- [Leaves](../green-tea/SKILL.md#steps)",
        "- [Leaves](../green-tea)",
        "- [Leaves][t]\n\n[t]: ../green-tea/SKILL.md",
        "- **Green Tea** - for leaves",
        "- [[green-tea]]",
        "| Skill | Use |\n|---|---|\n| green-tea | leaves |",
        "1. green-tea: leaves",
        "- `drinks:green-tea`",
    ];
    let unread = "\n\n```\n- `your-skill`\n```\n<!--\n- `old-skill`\n-->";
    sandbox.skill("green-tea", "Brew sencha.", "", "").skill("matcha", "Whisk powder.", "", "");
    for (number, style) in styles.iter().enumerate() {
        sandbox.skill(
            &format!("style{number}"),
            "Pour.",
            "",
            &format!("## Related skills\n\n{style}{unread}"),
        );
    }
    let links = || {
        let map = sandbox.json(&[
            "map",
            "style0,style1,style2,style3,style4,style5,style6,style7",
            "--root",
            "lib",
        ]);
        let skills = map["clusters"][0]["skills"].as_array().unwrap().clone();
        skills.iter().map(|skill| format!("{}{}", skill["related"], skill["dangling"])).collect::<Vec<_>>()
    };
    assert_eq!(links(), [r#"["green-tea"][]"#; 8]);
    sandbox.json(&["relink", "green-tea", "matcha", "--root", "lib"]);
    assert_eq!(links(), [r#"["matcha"][]"#; 8]);
}

#[test]
fn relink_changes_the_one_name_and_nothing_else() {
    let cases = [
        ("metadata:\n  related-skills: a, gone, b # why", "metadata:\n  related-skills: a, b # why"),
        (
            "metadata:\n  related-skills: a,\n    gone\n  layer: tactical",
            "metadata:\n  related-skills: a\n  layer: tactical",
        ),
        ("license: MIT\nmetadata:\n  related-skills: gone", "license: MIT"),
        ("related:\n  - 'gone'\n  - gone-too", "related:\n  - gone-too"),
        ("depends_on: [\"a\", \"gone\"]", "depends_on: [\"a\"]"),
    ];
    for (before, removed) in cases {
        let [sandbox, expected] = [Sandbox::new(), Sandbox::new()];
        sandbox.skill("mate", "Fill a gourd.", "", "").skill("tea", "Brew.", before, "All gone.");
        assert!(sandbox.run(&["relink", "gone", "mate", "--root", "lib", "--diff"]).out.contains("mate"));
        sandbox.json(&["relink", "gone", "--remove", "--root", "lib"]);
        assert_eq!(text(&sandbox, "tea"), text(expected.skill("tea", "Brew.", removed, "All gone."), "tea"));
    }

    let sandbox = Sandbox::new();
    let body = "## Related skills\n- **ads**: for running ads\n- `mate`";
    sandbox.skill("paid", "Buy space.", "", "").skill("tea", "Brew. For ads, see ads.", "", body);
    sandbox.json(&["relink", "ads", "paid", "--root", "lib"]);
    assert!(
        text(&sandbox, "tea").contains("For ads, see paid.")
            && text(&sandbox, "tea").contains("**paid**: for running ads")
    );
    let run = sandbox.run(&["relink", "paid", "--remove", "--root", "lib"]);
    assert!(run.code == 1 && run.err.contains("needs rewording"), "{}", run.err);
    assert!(text(&sandbox, "tea").ends_with("## Related skills\n- `mate`\n"));
    sandbox.run(&["relink", "nowhere", "--remove", "--root", "lib"]).fails_with(&["nowhere"]);
    sandbox.run(&["relink", "mate", "nowhere", "--root", "lib"]).fails_with(&["nowhere"]);
}

/// The names that `related-dangling` reports for the sources.
fn dangling(sandbox: &Sandbox) -> Vec<String> {
    strings(&sandbox.report(&["audit", "--root", "lib", "--rule", "related-dangling"])["findings"], "term")
}

#[test]
fn a_name_under_see_also_dangles_if_it_is_listed_as_skills_are() {
    for (list, expected) in [
        ("- `mate` — gourds\n- `chai` — spices", &["chai"][..]),
        ("1. **mate**: gourds\n2. **green-tea**: leaves", &["green-tea"]),
        ("- [`mate`](../mate/SKILL.md)\n- [`green-tea`](../green-tea/SKILL.md)", &["green-tea"]),
        ("- [mate](../mate/SKILL.md)\n- [quota](../quota.md)", &[]),
        ("- `jq` — filters\n- `git-lfs` — large files\n- `mate` — gourds", &[]),
        ("- `mate` — gourds\n- `/shop:order` — a command\n- `tea-shop` MCP server\n- Ask `tea-bot`", &[]),
    ] {
        let sandbox = Sandbox::with_tiny_model();
        sandbox.skill("mate", "Fill a gourd.", "", "").skill(
            "tea",
            "Brew.",
            "",
            &format!("## See also\n{list}"),
        );
        assert_eq!(dangling(&sandbox), expected, "{list}");
    }

    // An entry that stands alone is judged by the library's other lists.
    let sandbox = Sandbox::with_tiny_model();
    sandbox.skill("tea", "Brew.", "", "## See also\n- `green-tea` — leaves");
    assert_eq!(dangling(&sandbox), [""; 0]);
    for name in ["assam", "chai", "mate", "puer"] {
        sandbox.skill(name, "Brew.", "", "");
    }
    sandbox.skill("menu", "Choose.", "", "## See also\n- `assam`\n- `chai`\n- `mate`\n- `puer`");
    assert_eq!(dangling(&sandbox), ["green-tea"]);
}

#[test]
fn diff_reports_each_link_that_lost_its_target_once_and_with_its_line() {
    let sandbox = Sandbox::with_tiny_model();
    sandbox.skill("green-tea", "Cool the water.", "", "").skill(
        "tea",
        "Brew. For sencha, use green-tea.",
        "",
        "",
    );
    sandbox.skill("menu", "Choose.", "related: green-tea\ndepends_on: green-tea", "");
    sandbox.json(&["index", "lib", "--db", "old.db"]);
    std::fs::remove_dir_all(sandbox.path("lib/green-tea")).unwrap();
    sandbox.index();
    let run = sandbox.run(&["diff", "old.db", "skills.db"]);
    let expected = "Removed (1)\n  green-tea\nNew findings (3)
  error related-dangling: menu/SKILL.md:4: 'green-tea' matches no skill
  error related-dangling: menu/SKILL.md:5: 'green-tea' matches no skill
  warning related-dangling: tea/SKILL.md:3: 'green-tea' matches no skill\n";
    assert_eq!(run.out, expected);
    sandbox.run(&["diff", "main", "lib"]).fails_with(&["main", "not branches or folders"]);
}

#[test]
fn a_clone_is_found_though_its_body_has_the_originals_name() {
    let sandbox = Sandbox::with_tiny_model();
    let steps = "Fill the gourd with mate, and pour.";
    sandbox.skill("mate", "Fill a gourd.", "", &format!("# Mate\n{steps}"));
    sandbox.skill("pasted", "Serve yerba.", "", &format!("# Mate\n{steps}"));
    sandbox.skill("retitled", "Pour yerba.", "", &format!("# Pouring\n\n{steps}"));
    sandbox.skill("tea", "Brew tea.", "", "# Leaves").skill("rye", "Bake rye.", "", "# Loaves");
    let findings = sandbox.report(&["audit", "--root", "lib", "--rule", "body-duplicate"])["findings"].take();
    assert_eq!(
        (findings.as_array().unwrap().len(), &findings[0]["skills"]),
        (1, &json!(["mate", "pasted", "retitled"]))
    );
    assert_eq!(strings(&sandbox.json(&["overlap", "--root", "lib"])["pairs"], "kind"), ["copies"; 2]);
}

#[test]
fn a_skill_that_takes_the_phrases_of_others_fails_the_gate() {
    let sandbox = Sandbox::with_tiny_model();
    sandbox.skill("tea", "Say 'brew tea' or 'oolong'.", "", "").skill(
        "coffee",
        "Say 'grind beans' or 'espresso'.",
        "",
        "",
    );
    let severities = |description: &str, body| {
        sandbox.skill("helper", &format!("Say 'lay the table', 'wash up', {description}."), "", body);
        strings(
            &sandbox.report(&["audit", "--root", "lib", "--rule", "trigger-shared"])["findings"],
            "severity",
        )
    };
    assert_eq!(severities("'brew tea' or 'grind beans'", ""), ["warning"; 2]);
    assert_eq!(severities("'brew tea' or 'espresso'", ""), ["info"]);
    assert_eq!(severities("'brew tea' or 'grind beans'", "## See also\n- `tea`"), ["info"]);
}

#[test]
fn a_baseline_from_other_sources_is_called_out() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brew tea.", "triggers: espresso", "Steep oolong.");
    sandbox.skill("coffee", "Pull an espresso.", "", "An espresso takes 25 seconds.").index();
    sandbox.json(&["audit", "--root", "lib", "--write-baseline", "accepted.json"]);
    let warning =
        |flags: &[&str]| sandbox.run(&[&["audit", "--baseline", "accepted.json"], flags].concat()).err;
    assert_eq!(warning(&["--root", "lib"]), "");
    assert!(warning(&["--root", "."]).contains("another root"));
    assert!(warning(&["--root", "lib", "--db", "skills.db"]).contains("need an index"));
}

#[test]
fn a_skill_may_be_named_by_its_path() {
    let sandbox = Sandbox::with_tiny_model();
    sandbox
        .skill("hot/tea", "Brew.", "", "")
        .skill("hot/mate", "Fill.", "", "")
        .skill("juice", "Press.", "", "");
    sandbox.index();
    let count = |args: &[&str]| sandbox.report(&[&["audit"], args].concat())["summary"]["skills"].take();
    for path in ["lib/hot/tea", "./lib/hot/tea/", "lib/hot/tea/SKILL.md"] {
        assert_eq!([count(&[path, "--root", "lib"]), count(&[path])], [1, 1], "{path}");
    }
    assert_eq!(count(&["lib/hot", "--root", "lib"]), 2);
    assert_eq!(sandbox.report(&["suggest", "lib/juice", "--root", "lib"])["skill"], "juice");
    #[cfg(unix)]
    {
        sandbox.write("elsewhere/chai/SKILL.md", crate::sandbox::TEA);
        std::os::unix::fs::symlink(sandbox.path("elsewhere/chai"), sandbox.path("lib/hot/chai")).unwrap();
        assert_eq!(count(&["lib/hot", "--root", "lib"]), 3);
    }
}

#[test]
fn the_audit_counts_skills_as_the_index_does() {
    let sandbox = Sandbox::with_tiny_model();
    sandbox.skill("tea", "Brew tea.", "", "").skill("mate", "Fill a gourd.", "", "").index();
    sandbox.write("lib/tea/SKILL.md", "---\nname: [tea\n").json(&["index", "lib", "--on-broken", "keep"]);
    let totals = |args: &[&str]| sandbox.run(&[&["audit"], args].concat()).out;
    assert!(totals(&[]).contains("\n2 skills: 1 error"), "{}", totals(&[]));
    assert!(totals(&["--root", "lib"]).contains("\n1 skill, and 1 that cannot be read: 1 error"));
}
