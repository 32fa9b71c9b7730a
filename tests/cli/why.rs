//! Example requests, and `why`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, strings};

const REQUEST: &str = "my espresso habit keeps me awake, so what else could I drink at night?";

fn drinks(tea_metadata: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .skill(
            "tea",
            "Brew loose leaves.",
            tea_metadata,
            "Steep rooibos for five minutes. A milk frother helps.",
        )
        .skill("coffee", "Pull an espresso drink, with a milk frother.", "", "An espresso takes 25 seconds.")
        .skill("taxes", "File a tax return.", "", "Keep receipts.");
    sandbox
}

fn score_of(sandbox: &Sandbox, request: &str, id: &str) -> Value {
    let answer = sandbox.json(&["query", request]);
    answer["results"].as_array().unwrap().iter().find(|hit| hit["id"] == id).unwrap()["score"].clone()
}

#[test]
fn an_example_wins_its_request_from_any_of_its_places_and_leaves_other_skills_alone() {
    let plain = drinks("");
    plain.index();
    assert_eq!(plain.ranked(&[REQUEST])[0], "coffee");

    let in_metadata = drinks(&format!("metadata:\n  examples: |\n    {REQUEST}"));
    let in_settings = drinks("");
    in_settings.write("skilldb.toml", format!("[skills.tea]\nexamples = [{REQUEST:?}]"));
    let in_tests = drinks("");
    in_tests
        .write("skilldb.toml", "examples_from = ['lib']")
        .write("lib/tea/evals/evals.json", json!({"evals": [{"prompt": REQUEST}]}).to_string());
    for sandbox in [&in_metadata, &in_settings, &in_tests] {
        sandbox.index();
        let answer = sandbox.json(&["query", &REQUEST.to_uppercase()]);
        assert_eq!((&answer["results"][0]["id"], &answer["fits"]), (&json!("tea"), &json!(true)));
        assert_eq!(score_of(sandbox, REQUEST, "coffee"), score_of(&plain, REQUEST, "coffee"));
    }
    let reworded = "espresso keeps me awake at night, what else can I drink?";
    assert_eq!([&plain.ranked(&[reworded])[0], &in_tests.ranked(&[reworded])[0]], ["coffee", "tea"]);

    let result = in_tests.json(&["eval", "lib"]);
    assert_eq!((&result["held_out"], &result["hit_at_1"]), (&json!(1), &json!(0.0)));
    assert_eq!(in_tests.index()["embedded"], 0);
    assert_eq!(in_tests.json(&["merge", "all=skills.db", "--db", "merged.db"])["embedded"], 0);
    assert_eq!(in_tests.ranked(&[REQUEST, "--db", "merged.db"])[0], "all/tea");
}

#[test]
fn each_tried_change_does_just_what_a_new_index_then_does() {
    let request = "which milk frother should I buy";
    let metadata = "metadata:\n  triggers: rooibos, teapot";
    let fresh = || {
        let sandbox = drinks(metadata);
        sandbox.skill(
            "tea",
            "'Brew loose leaves'",
            metadata,
            "A milk frother helps. Rinse the milk frother.",
        );
        sandbox.index();
        sandbox
    };
    let diagnosis = fresh().report(&["why", "tea", request]);
    assert_eq!((&diagnosis["winner"], &diagnosis["rank"]), (&json!("coffee"), &json!(2)));
    assert!(
        diagnosis["reasons"].to_string().contains("coffee is nearer to the request in meaning"),
        "{diagnosis}"
    );
    let mut kinds = strings(&diagnosis["changes"], "kind");
    kinds.sort();
    assert_eq!(kinds, ["boundary", "description", "example", "trigger"]);

    for (number, tried) in (1..).zip(diagnosis["changes"].as_array().unwrap()) {
        let sandbox = fresh();
        sandbox.json(&["why", "tea", request, "--root", "lib", "--write", "--pick", &number.to_string()]);
        sandbox.index();
        let after = sandbox.report(&["why", "tea", request]);
        for field in ["reached", "rank", "confidence", "winner", "winner_confidence"] {
            assert_eq!(after[field], tried[field], "{field} after {}", tried["summary"]);
        }
    }
}

#[test]
fn a_change_is_written_unless_it_breaks_more_than_it_mends() {
    let sandbox = drinks("metadata:\n  examples:\n    - a calming cup # keep");
    sandbox.index();
    let before = sandbox.read("lib/tea/SKILL.md");
    let alike = [
        "my espresso habit keeps me awake, so what else could I drink?",
        "my espresso habit keeps me awake; what else should I drink?",
    ];
    sandbox.write("near.json", json!({"skill": "coffee", "should_trigger": alike}).to_string());
    let run = sandbox.run(&["why", "tea", REQUEST, "--root", "lib", "--write", "--tests", "near.json"]);
    assert!(
        run.code == 1 && run.out.contains("breaks 2") && sandbox.read("lib/tea/SKILL.md") == before,
        "{}",
        run.out
    );

    sandbox.run(&["why", "tea", REQUEST, "--write"]).fails_with(&["--root"]);
    sandbox.json(&["why", "tea", REQUEST, "--root", "lib", "--write"]);
    let after = String::from_utf8(sandbox.read("lib/tea/SKILL.md")).unwrap();
    assert!(after.contains(&format!("    - a calming cup # keep\n    - \"{REQUEST}\"\n---")), "{after}");
    sandbox.index();
    assert_eq!(sandbox.json(&["why", "tea", REQUEST])["reached"], true);
}

#[test]
fn a_root_finds_its_skills_in_an_index_that_gives_them_other_ids() {
    for (indexed, root, id) in
        [(&["team=lib"][..], "lib", "team/tea"), (&["lib", "more"], "lib", "lib/tea"), (&["lib"], ".", "tea")]
    {
        let sandbox = drinks("");
        sandbox.write("more/chess/SKILL.md", "---\nname: chess\ndescription: Play chess.\n---\n");
        sandbox.run(&["why", "tea", REQUEST, "--root", "lib"]).fails_with(&["`skilldb index lib`"]);
        sandbox.json(&[&["index"], indexed].concat());
        let run = sandbox.run(&["why", id, REQUEST, "--root", root, "--write"]);
        assert!(
            run.code == 0 && !run.err.contains("warning") && run.err.contains("rewording"),
            "{}",
            run.err
        );
        assert!(String::from_utf8(sandbox.read("lib/tea/SKILL.md")).unwrap().contains(REQUEST));
    }
}

#[test]
fn the_reasons_name_their_skill_and_no_function_word() {
    let sandbox = drinks("");
    sandbox.index();
    let reasons = sandbox.report(&["why", "tea", "pull each espresso unlike every other"])["reasons"].take();
    let last = reasons.as_array().unwrap().last().unwrap().as_str().unwrap();
    assert!(last.starts_with("The SKILL.md of tea never says `pull`, `espresso`"), "{last}");
    assert!(["each", "every", "other"].iter().all(|word| !last.contains(word)), "{last}");
}

#[test]
fn the_view_of_descriptions_sees_no_body_trigger_or_example() {
    let sandbox = drinks("metadata:\n  triggers: tax rooibos\n  examples: a tax on rooibos");
    sandbox.write("labels.jsonl", json!({"query": "tax rooibos", "relevant": ["tea"]}).to_string()).index();
    let unaided = ["--view", "descriptions"];
    assert_eq!(sandbox.json(&["eval", "labels.jsonl"])["hit_at_1"], 1.0);
    assert_eq!(
        sandbox.json(&[&["eval", "labels.jsonl"], &unaided[..]].concat())["misses"][0]["winner"],
        "taxes"
    );

    let misroutes = ["audit", "--rule", "trigger-misroutes"];
    assert_eq!(sandbox.json(&misroutes)["findings"], json!([]));
    assert_eq!(
        strings(&sandbox.json(&[&misroutes[..], &unaided].concat())["findings"], "term"),
        ["tax rooibos"]
    );

    let diagnosis = sandbox.report(&[&["why", "tea", "tax rooibos"], &unaided[..]].concat());
    assert_eq!(
        (&diagnosis["changes"][0]["kind"], &diagnosis["changes"][0]["reached"]),
        (&json!("description"), &json!(true))
    );
}
