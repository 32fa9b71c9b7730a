//! `audit`: its rules, profiles, formats and settings.

use serde_json::{Value, json};

use crate::sandbox::{EXAMPLES, Run, Sandbox, strings};

/// Each finding as `rule severity skills`.
fn findings(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let line = |finding: &Value| {
        let skills: Vec<String> = serde_json::from_value(finding["skills"].clone()).unwrap();
        format!(
            "{} {} {}",
            finding["rule"].as_str().unwrap(),
            finding["severity"].as_str().unwrap(),
            skills.join("+")
        )
    };
    sandbox.report(&[&["audit"], args].concat())["findings"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn the_example_library_is_clean_and_needs_no_model() {
    let sandbox = Sandbox::new();
    let run = Run::of(
        &mut sandbox.offline(&["audit", "--root", &format!("{EXAMPLES}/skills"), "--strict-spec"]),
        "",
    );
    assert!(run.code == 0 && run.out.starts_with("18 skills: 0 errors, 0 warnings"), "{}", run.out);
}

#[test]
fn an_index_gives_the_findings_of_its_sources() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brew: tea.", "metadata:\n  triggers: code, a, a\n  related-skills: gone, mate", "");
    sandbox
        .write("lib/mate/SKILL.md", "\u{feff}---\nname: mate\n---\n")
        .write("lib/open/SKILL.md", "---\nname: x\n")
        .index();
    let from_sources = findings(&sandbox, &["--root", "lib"]);
    let mut from_index = findings(&sandbox, &[]);
    from_index.retain(|finding| !finding.starts_with("trigger-misroutes"));
    assert_eq!(from_index, from_sources);
    for expected in [
        "frontmatter-invalid error open",
        "lenient-only warning mate",
        "trigger-generic error tea",
        "related-dangling error tea",
    ] {
        assert!(from_sources.iter().any(|finding| finding == expected), "{expected} in {from_sources:?}");
    }
}

#[test]
fn the_auto_profile_reads_prose_and_spares_other_styles() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Use for \"data\" or \"TeaPotController\".", "", "## Related skills\n- `gone`");
    let auto = findings(&sandbox, &["--root", "lib"]);
    assert_eq!(
        auto,
        [
            "trigger-too-few info tea",
            "tier-missing info tea",
            "trigger-generic warning tea",
            "related-dangling warning tea"
        ]
    );
    assert!(sandbox.run(&["audit", "--root", "lib"]).out.contains("--profile two-tier"));
    assert_eq!(
        findings(&sandbox, &["--root", "lib", "--profile", "two-tier"]),
        ["trigger-missing error tea"]
    );
}

#[test]
fn lengths_are_in_characters() {
    let sandbox = Sandbox::new();
    sandbox.skill("fits", &"茶".repeat(1024), "", "").skill("over", &"茶".repeat(1025), "", "");
    assert_eq!(
        findings(&sandbox, &["--root", "lib", "--rule", "spec-description"]),
        ["spec-description error over"]
    );
}

#[test]
fn the_methods_worked_pairs() {
    let linked_pair = |first: &str, second: &str| {
        let sandbox = Sandbox::new();
        sandbox.skill("a", "One.", &format!("metadata:\n  triggers: {first}\n  related-skills: b"), "");
        sandbox.skill("b", "Two.", &format!("metadata:\n  triggers: {second}\n  related-skills: a"), "");
        findings(&sandbox, &["--root", "lib"])
    };
    let has = |found: &[String], expected: &[&str]| {
        expected
            .iter()
            .for_each(|line| assert!(found.iter().any(|finding| finding == line), "{line} in {found:?}"))
    };
    has(
        &linked_pair(
            "position sizing, how much to trade, risk management",
            "stop loss, risk management, position protection",
        ),
        &["overlap-shared-terms info a+b"],
    );
    has(
        &linked_pair(
            "risk, position sizing, how do i decide amount",
            "risk, stop loss, how do i protect capital",
        ),
        &["trigger-generic error a", "trigger-generic error b"],
    );
    let found = linked_pair(
        "position sizing, how much should i trade, capital allocation, kelly criterion, portfolio weighting, risk budgeting",
        "stop loss, trailing stop, exit strategy, stop placement, stop-loss, position protection, emergency stop",
    );
    has(
        &found,
        &[
            "trigger-grammar warning a",
            "tier-minimum info a",
            "trigger-variant info b",
            "tier-missing warning b",
            "overlap-words info a+b",
        ],
    );
    let at_the_limit = linked_pair("a1, a2, a3, b1, b2, b3", "a1, a2, a3, c1, c2, c3, c4");
    assert!(at_the_limit.iter().all(|finding| !finding.starts_with("overlap-jaccard")));
    has(&linked_pair("a1, a2, a3, b1, b2, b3", "a1, a2, a3, c1, c2, c3"), &["overlap-jaccard error a+b"]);
}

#[test]
fn clones_are_one_finding_and_mirrors_are_no_rivals() {
    let sandbox = Sandbox::new();
    for clone in 0..300 {
        sandbox.skill(&format!("c{clone}"), "A clone.", "triggers: same, again", "");
    }
    sandbox.skill("one/tea", "Tea.", "triggers: oolong", "").skill("two/tea", "Tea.", "triggers: oolong", "");
    let report = sandbox.report(&["audit", "--root", "lib", "--rule", "overlap-jaccard"]);
    assert_eq!(
        (
            strings(&report["findings"], "rule").len(),
            report["findings"][0]["skills"].as_array().unwrap().len()
        ),
        (1, 300)
    );
}

#[test]
fn a_baseline_fails_only_on_what_is_new() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Tea.", "triggers: code", "");
    assert_eq!(sandbox.run(&["audit", "--root", "lib"]).code, 1);
    assert_eq!(sandbox.run(&["audit", "--root", "lib", "--write-baseline", "known.json"]).code, 0);
    sandbox.write("report.json", sandbox.report(&["audit", "--root", "lib"]).to_string());
    sandbox.skill("tea", "Tea.", "\n\ntriggers: code", "");
    for baseline in ["known.json", "report.json"] {
        assert!(findings(&sandbox, &["--root", "lib", "--baseline", baseline]).is_empty());
    }
    sandbox.skill("tea", "Tea.", "triggers: code, data", "");
    let run = sandbox.run(&["audit", "--root", "lib", "--baseline", "known.json"]);
    assert!(
        run.code == 1 && run.out.contains("`data` fits") && !run.out.contains("`code` fits"),
        "{}",
        run.out
    );
}

#[test]
fn settings_tune_the_rules() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brew tea.", "metadata:\n  triggers: code, os.path, brew, pot", "");
    let settings = "roots = ['lib']\nvocabulary = ['os.path']\ngeneric = ['brew']\n[skills.tea]\nsingle_vocabulary = true\n\
        [[suppress]]\nrule = 'trigger-generic'\nskill = 'tea'\nterm = 'code'\nreason = 'It is about codes.'";
    let report = sandbox.write("skilldb.toml", settings).report(&["audit"]);
    assert_eq!(strings(&report["findings"], "rule"), ["trigger-generic", "calibration-failed"]);
    assert_eq!(report["findings"][0]["term"], "brew");
}

#[test]
fn bad_settings_name_their_cause() {
    let sandbox = Sandbox::new();
    let audit = |more: &[&str]| sandbox.run(&[&["audit", "--root", "lib"], more].concat());
    sandbox.skill("tea", "Tea.", "", "").write("bad.json", "{\"findings\": 3}");
    audit(&["--jaccard-limit", "0.31"]).fails_with(&["0.30", "0.31"]);
    audit(&["--baseline", "bad.json"]).fails_with(&["bad.json", "not a baseline"]);
    audit(&["--baseline", "absent.json"]).fails_with(&["absent.json"]);
    audit(&["tae"]).fails_with(&["no skill is called \"tae\""]);
    audit(&["--rule", "trigger-genric"]).fails_with(&["did you mean trigger-generic"]);
    for (settings, cause) in [
        ("jaccard_limit = 0.5", "0.30"),
        ("profile = 'strict'", "two-tier"),
        ("vocabulary = [", "line 1"),
        ("[[suppress]]\nrule = 'key-typo'", "reason"),
        ("[[suppress]]\nrule = 'key-typo'\nreason = ' '", "needs a reason"),
        ("[[suppress]]\nrule = 'key-typo'\nskill = 'gone'\nreason = 'x'", "\"gone\""),
        ("[skills.gone]\nlayer = 'tactical'", "\"gone\""),
    ] {
        sandbox.write("skilldb.toml", settings);
        audit(&[]).fails_with(&[cause]);
    }
}

#[test]
fn each_format_locates_a_finding_and_keeps_text_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "lib/a b,c/SKILL.md",
        "---\nname: tea\ndescription: Brew tea.\nrelated-skills: [\"50% {x}\\e::y\"]\n---\n",
    );
    let output = |format| sandbox.run(&["audit", "--root", "lib", "--format", format]).out;
    assert!(output("text").starts_with("error[related-dangling]: `50% {x}\\u{1b}::y` matches no skill\n  --> lib/a b,c/SKILL.md:4\n   |  related-skills:"));
    assert!(
        output("github")
            .starts_with("::error file=lib/a b%2Cc/SKILL.md,line=4,title=related-dangling::`50%25 {x}")
    );
    let result = &serde_json::from_str::<Value>(&output("sarif")).unwrap()["runs"][0]["results"][0];
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "lib/a%20b%2Cc/SKILL.md"},
            "region": {"startLine": 4, "startColumn": 1, "endLine": 4, "endColumn": 33},
        })
    );
    assert!(result["message"]["text"].as_str().unwrap().starts_with("`50% {{x}}"));
}

#[cfg(unix)]
#[test]
fn sarif_has_what_code_scanning_needs_to_show_and_to_follow_an_alert() {
    let sandbox = Sandbox::new();
    let sarif = |lines_above: &str| -> Value {
        sandbox.skill("tea", "Tea.", &format!("{lines_above}triggers: code"), "");
        let args = ["audit", "--root", "link", "--rule", "trigger-generic", "--format", "sarif"];
        serde_json::from_str::<Value>(&sandbox.run(&args).out).unwrap()["runs"][0].take()
    };
    std::os::unix::fs::symlink("lib", sandbox.path("link")).unwrap();
    let [before, after] = ["", "license: MIT\n"].map(sarif);
    let rules = before["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(rules.iter().all(|rule| rule["help"]["text"].as_str().unwrap().contains("Bad:")));
    let [before, after] = [&before["results"][0], &after["results"][0]];
    assert_eq!(before["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "lib/tea/SKILL.md");
    assert_ne!(before["locations"], after["locations"]);
    assert!(before["partialFingerprints"]["primaryLocationLineHash"].is_string());
    assert_eq!(before["partialFingerprints"], after["partialFingerprints"]);
}

#[test]
fn annotations_end_with_the_totals_once_github_would_hide_some() {
    let sandbox = Sandbox::new();
    let annotations = |links: usize| {
        let names: Vec<String> = (0..links).map(|number| format!("gone{number}")).collect();
        sandbox.skill("tea", "Tea.", &format!("related-skills: {}", names.join(", ")), "");
        sandbox.run(&["audit", "--root", "lib", "--rule", "related-dangling", "--format", "github"]).out
    };
    assert_eq!(annotations(10).lines().count(), 10);
    let totals = "::notice title=skilldb audit::11 findings in total (errors: 11, warnings: 0, notices: 0)";
    assert!(annotations(11).lines().nth(11).unwrap().starts_with(totals));
}

#[test]
fn the_probe_simulates_keyword_loading() {
    let sandbox = Sandbox::with_examples();
    let fired = sandbox.json(&["query", "--probe", "Rebase, then the reflog"]);
    assert_eq!(strings(&fired["probe"], "id"), ["engineering/git-rebase", "engineering/git-recovery"]);
    assert!(
        sandbox
            .run(&["query", "--probe", "rebasing"])
            .out
            .starts_with("Simulation: a client that loads on keywords would fire 0 skills.")
    );
    sandbox.write("cases.json", r#"[{"query": "squash it", "should_trigger": true}, {"query": "grow a squash", "should_trigger": false}]"#);
    let result = sandbox.json(&["eval", "cases.json", "--skill", "git-rebase", "--probe"]);
    assert_eq!((&result["hit_at_1"], &result["false_fire_rate"]), (&json!(1.0), &json!(1.0)));
}
