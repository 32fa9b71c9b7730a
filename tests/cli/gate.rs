//! What a pull request's check relies on: `--fail-on`, baselines, links in prose, and `relink`.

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
