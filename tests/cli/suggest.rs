//! `suggest`

use serde_json::json;

use crate::sandbox::{Sandbox, strings};

#[test]
fn drafts_a_new_skill_from_what_is_supplied() {
    let sandbox = Sandbox::new();
    let terms = ["prometheus", "promql", "kubernetes", "alertmanager"].map(|term| ["--term", term]).concat();
    let rest = [
        "--name",
        "Prometheus",
        "--action",
        "monitor",
        "--concern",
        "performance tuning",
        "--concern",
        "cost optimization",
    ];
    let draft = sandbox.json(&[&["suggest"], &terms[..], &rest].concat());
    let line = "triggers: prometheus, promql, kubernetes, alertmanager, how do I monitor prometheus, help with performance tuning, what is Prometheus, help with cost optimization";
    assert_eq!(
        (&draft["frontmatter"], &draft["overflow"], &draft["ready"]),
        (&json!(line), &json!(["best practices for Prometheus"]), &json!(true))
    );
    assert_eq!(
        (strings(&draft["triggers"], "tier").concat(), &draft["triggers"][0]["score"]),
        ("TTTTCCCC".to_owned(), &json!(0.9))
    );

    let run = sandbox.run(
        &[&["suggest"], &terms[..4], &rest, &["--term", "PodController", "--audience", "operator"]].concat(),
    );
    for expected in
        ["Not ready.", "technical terms: it has 2 of 3", "rejected `PodController`", "audience-too-few"]
    {
        assert!(run.code == 1 && run.out.contains(expected), "{expected} in {}", run.out);
    }
    assert_eq!(sandbox.report(&[&["suggest"], &terms[..]].concat())["missing"][0], "a name");
}

#[test]
fn resolves_overlap_with_the_library() {
    let sandbox = Sandbox::new();
    let own = "metadata:\n  triggers: kettle, teapot, gaiwan, rinse, oxidation, how do i steep, help with bitterness\n  related-skills: sencha";
    sandbox.skill("oolong", "Oolong.", own, "").skill(
        "sencha",
        "Sencha.",
        "metadata:\n  triggers: kettle, teapot, gaiwan, rinse",
        "",
    );
    let draft = sandbox.json(&["suggest", "oolong", "--root", "lib"]);
    let overlap = &draft["overlaps"][0];
    assert!(
        overlap["before"] == 4.0 / 8.0 && overlap["jaccard"] == 2.0 / 8.0 && overlap["exceeds"] == false,
        "{draft}"
    );
    assert_eq!(overlap["replacements"], json!([["kettle", null], ["teapot", null]]));
    assert_eq!(draft["removed"], json!(["kettle", "teapot"]));
    assert_eq!(draft["links"], json!([{"skill": "sencha", "links_back": false}]));
}

#[test]
fn mines_a_skill_and_writes_a_draft_that_passes_the_audit() {
    let sandbox = Sandbox::new();
    let description = "Brew loose tea in a Gaiwan. Use when warming a teapot or judging water temperature.";
    let body = "# Overview\nA Gaiwan is a bowl. **Water temperature** matters. NEVER boil, never rush.\n## Overview\nWarm the Gaiwan. NEVER skip it, never. A Gaiwan keeps its water temperature.";
    sandbox
        .skill("tea", description, "license: MIT # keep", body)
        .skill("taxes", "File a tax return.", "", "# Overview\nKeep receipts.")
        .index();
    let draft = sandbox.json(&["suggest", "tea", "--root", "lib"]);
    let line = "triggers: tea, Gaiwan, water temperature, how do I brew tea, help with tea";
    assert_eq!(draft["frontmatter"], line);
    // An index also weighs each phrase by its meaning, and asks the ranker.
    let weighed = sandbox.report(&["suggest", "tea"]);
    assert!(strings(&weighed["triggers"], "text").contains(&"how do I brew tea".to_owned()), "{weighed}");
    assert!(strings(&weighed["triggers"], "routes_to").iter().all(|id| id == "tea"));

    sandbox.run(&["suggest", "tea", "--write"]).fails_with(&["--root"]);
    sandbox.json(&["suggest", "tea", "--write", "--root", "lib"]);
    let expected = format!(
        "---\nname: tea\ndescription: {description}\nlicense: MIT # keep\nmetadata:\n  {line}\n---\n{body}\n"
    );
    assert_eq!(String::from_utf8(sandbox.read("lib/tea/SKILL.md")).unwrap(), expected);
    let rules = strings(&sandbox.json(&["audit", "tea", "--root", "lib"])["findings"], "rule");
    assert!(rules.iter().all(|rule| !rule.starts_with("trigger") && !rule.starts_with("tier")), "{rules:?}");

    let before = sandbox.read("lib/taxes/SKILL.md");
    assert_eq!(sandbox.run(&["suggest", "taxes", "--write", "--root", "lib"]).code, 1);
    assert!(sandbox.read("lib/taxes/SKILL.md") == before);
    sandbox.run(&["suggest", "coffee"]).fails_with(&["no skill is called"]);
}

#[test]
fn keeps_the_authors_phrases_in_any_wording_unless_the_house_style_is_asked_for() {
    let sandbox = Sandbox::new();
    let description = "Set prices, with a \"do not\" list. Use when someone says 'how much should I charge', 'PPC', \
        'price tiers', 'freemium', 'annual plans' or 'why does nobody upgrade'.";
    sandbox
        .skill("pricing", description, "", "Charge for value.")
        .skill("tea", "Brew leaves.", "", "")
        .index();
    let own = [
        "PPC",
        "price tiers",
        "freemium",
        "annual plans",
        "pricing",
        "how much should I charge",
        "why does nobody upgrade",
    ];
    let draft = sandbox.json(&["suggest", "pricing", "--write", "--root", "lib", "--db", "skills.db"]);
    assert_eq!(strings(&draft["triggers"], "text"), own);
    sandbox.index();
    assert_eq!(sandbox.json(&["show", "pricing"])["triggers"], json!(own.map(str::to_lowercase)));
    let rules = strings(&sandbox.json(&["audit", "pricing"])["findings"], "rule");
    assert!(rules.iter().all(|rule| !rule.starts_with("trigger")), "{rules:?}");

    let strict = sandbox.report(&["suggest", "pricing", "--profile", "two-tier"]);
    assert!(strings(&strict["rejected"], "text").contains(&own[5].to_owned()), "{strict}");
}

#[test]
fn generated_triggers_and_occasions_are_not_taken_for_an_authors_words() {
    let sandbox = Sandbox::new();
    for name in ["assam", "ceylon", "chai", "mate", "matcha", "oolong", "puer", "sencha"] {
        let triggers = format!("metadata:\n  triggers: {name}, orchestrate {name}, help with {name}");
        sandbox.skill(name, &format!("Implements intelligent {name} with fallback chains."), &triggers, "");
    }
    let draft = sandbox.report(&["suggest", "chai", "--root", "lib"]);
    assert_eq!(strings(&draft["triggers"], "text"), ["chai", "help with chai"]);
    assert_eq!(draft["missing"], json!(["triggers: it has 2 of 5"]));

    let description =
        "'Repairs. Use for: cracked lids (glass, clay), descaling a kettle that has furred up.'";
    let draft =
        sandbox.skill("repairs", description, "", "").report(&["suggest", "repairs", "--root", "lib"]);
    assert_eq!(strings(&draft["triggers"], "text"), ["cracked lids", "repairs", "help with repairs"]);
}

#[test]
fn draws_on_test_requests_and_the_when_to_use_section() {
    let sandbox = Sandbox::new();
    let body = "## When to use\n- Descaling\n- Cleaning a kettle spout\n## Steps\nUse citric acid on the kettle spout.";
    let tests =
        json!({"evals": [{"prompt": "is citric acid safe?"}, {"prompt": "where do I get the citric acid"}]});
    sandbox
        .skill("kettle-care", "Look after it.", "", body)
        .write("lib/kettle-care/evals/evals.json", tests.to_string());
    sandbox.write(
        "lib/kettle-care/evals/more.json",
        json!([{"prompt": "can I do it with citric acid"}]).to_string(),
    );
    let texts = strings(&sandbox.report(&["suggest", "kettle-care", "--root", "lib"])["triggers"], "text");
    for expected in ["citric acid", "kettle spout"] {
        assert!(texts.contains(&expected.to_owned()), "{expected} in {texts:?}");
    }
}

#[test]
fn ties_mined_phrases_to_the_subject_and_leaves_out_what_is_not_the_skills_own() {
    let sandbox = Sandbox::new();
    let description = "'Queue work in Laravel: failed jobs, retry limits and lock-free miracles. It prepares worker \
        budgets. Use when someone says \"done\", \"restart worker X\" or \"my jobs are stuck in the queue\". \
        To ask \"is the cache warm\", use cache-warming.'";
    let body = "Laravel keeps failed jobs in a table. Set retry limits, or failed jobs pile up. Low retry limits \
        are best. Keep worker budgets low, as worker budgets add up.";
    sandbox.skill("acme-laravel-queues", description, "", body).skill(
        "cache-warming",
        "Warm a cache.",
        "",
        "",
    );
    sandbox.skill("acme-tea", "Brew tea.", "", "").skill("acme-rye", "Bake rye.", "", "");
    let draft = sandbox.json(&["suggest", "acme-laravel-queues", "--root", "lib"]);
    assert_eq!(
        strings(&draft["triggers"], "text"),
        [
            "Laravel queues",
            "Laravel failed jobs",
            "Laravel retry limits",
            "my jobs are stuck in the queue",
            "help with Laravel queues"
        ]
    );
    assert_eq!(strings(&draft["rejected"], "text"), ["done", "restart worker X", "is the cache warm"]);
    // Its product goes only before the terms that its description lists.
    assert_eq!(draft["overflow"], json!([]));
}

/// The triggers and the rejected candidates of a draft for a lone skill.
fn drafted(name: &str, description: &str, body: &str) -> [Vec<String>; 2] {
    let draft = Sandbox::new().skill(name, description, "", body).report(&["suggest", name, "--root", "lib"]);
    ["triggers", "rejected"].map(|list| strings(&draft[list], "text"))
}

#[test]
fn a_pile_of_name_words_is_a_trigger_only_if_its_prose_says_them_together() {
    let (name, pile) = ("kitchen-tea-water-temperature", "kitchen tea water temperature".to_owned());
    let [triggers, rejected] = drafted(name, "Keep it warm.", &format!("# {pile}\nRun {name}."));
    assert!(rejected.contains(&pile) && triggers.iter().all(|text| !text.contains(&pile)), "{triggers:?}");
    let [triggers, _] = drafted(name, "Keep it warm.", &format!("Check the {pile}."));
    assert!(triggers.contains(&pile), "{triggers:?}");
}

#[test]
fn fills_a_template_only_with_what_people_would_ask_about() {
    assert_eq!(drafted("tea-coach", "For a tea coach.", "")[0], ["tea coach"]);
    let asked = ["tea fermentation", "help with tea fermentation", "what is tea fermentation"];
    assert_eq!(drafted("tea-fermentation", "All about tea fermentation.", "")[0], asked);
    assert_eq!(drafted("tea-fermentation", "Fermentation of tea.", "")[0], asked[..2]);
    let whole = ["oolong batches", "sort Taiwan oolong batches", "help with oolong batches"];
    assert_eq!(drafted("oolong-batches", "Sort Taiwan oolong batches.", "")[0], whole);
}

#[test]
fn does_not_pad_what_the_author_wrote_and_leaves_out_what_fits_any_subject() {
    let sandbox = Sandbox::new();
    let description = "Steep green, black and oolong tea in a pot or a cup. Use when someone says 'tea timing', \
        'systematic', 'bitter tea', 'how long should tea steep' or 'why is my tea weak'.";
    sandbox.skill("tea", description, "", "").skill("taxes", "File a tax return.", "", "").index();
    let draft = sandbox.report(&["suggest", "tea"]);
    assert_eq!(
        strings(&draft["triggers"], "text"),
        ["tea timing", "bitter tea", "how long should tea steep", "why is my tea weak"]
    );
    assert_eq!(strings(&draft["rejected"], "text"), ["systematic"]);
    assert_eq!(draft["overflow"], json!(["tea"]));
}

#[test]
fn three_triggers_are_ready_only_outside_the_house_style() {
    let sandbox = Sandbox::new();
    sandbox.skill("bug-reports", "Write bug reports.", "", "Keep bug reports short.");
    let draft = sandbox.json(&["suggest", "bug-reports", "--root", "lib", "--write"]);
    assert_eq!(
        draft["frontmatter"],
        "triggers: bug reports, how do I write bug reports, help with bug reports"
    );
    assert!(draft["approved"] == false && draft["notes"].to_string().contains("trigger-too-few"), "{draft}");
    let again = sandbox.report(&["suggest", "bug-reports", "--root", "lib"]);
    assert_eq!(again["missing"], json!(["triggers: it has 3 of 5"]));
}

#[test]
fn a_ready_draft_has_both_tiers_and_names_the_warnings_that_writing_it_adds() {
    let sandbox = Sandbox::with_tiny_model();
    let description =
        "Use when asked to 'find leaks', 'drip hunt', 'trace damp', 'test this pipe/tap/tank' or 'done'.";
    sandbox.skill("plumb", description, "", "## Related skills\n- `tiling`").skill(
        "tiling",
        "Lay tiles.",
        "",
        "",
    );
    let suggest = ["suggest", "plumb", "--root", "lib"];
    let bare = sandbox.report(&suggest);
    assert!(bare["ready"] == false && bare["missing"].to_string().contains("how do I"), "{bare}");
    let run = sandbox.run(&suggest);
    assert!(
        run.out.contains("Left out, but still in the description: test this pipe/tap/tank, done"),
        "{}",
        run.out
    );

    let supplied = ["--action", "find where a leak is hiding", "--concern", "leaks", "--write"];
    let draft = sandbox.json(&[&suggest[..], &supplied].concat());
    assert!(strings(&draft["rejected"], "text").contains(&"how do I find where a leak is hiding".to_owned()));
    let audit = sandbox.json(&["audit", "--root", "lib", "--severity", "warning"]);
    let rules = strings(&audit["findings"], "rule");
    assert_eq!(rules, ["related-not-reciprocal", "related-too-few"]);
    let notes = draft["notes"].to_string();
    assert!(
        notes.matches("warning[").count() == 2 && rules.iter().all(|rule| notes.contains(rule)),
        "{notes}"
    );
}
