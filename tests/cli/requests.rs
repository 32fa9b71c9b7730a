//! Requests as people type them: with slips, pastes, exclusions and two tasks, or as bare replies.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, strings};

/// A library whose skills are far apart, but for the pairs that a test is about.
fn library() -> Sandbox {
    let sandbox = Sandbox::new();
    for (id, description, body) in [
        ("bread", "Bake sourdough bread and feed a starter.", "Fold the dough, and proof it overnight."),
        ("bikes", "Repair a bicycle: chain, derailleur, brakes and flat tyres.", "Index the derailleur."),
        ("taxes", "Prepare a yearly tax return with receipts.", "Total the deductions."),
        ("review", "Review a pull request and list its problems.", "Read the diff, and comment on bugs."),
        ("refactor", "Refactor and simplify source code, and rename functions.", "Extract a method."),
        (
            "mongodb-indexes",
            "Speed up slow MongoDB queries with indexes.",
            "Read the plan, then add an index.",
        ),
        ("delivery", "Set up continuous delivery of a service.", "Deploy each green build."),
        ("client", "Reference for our client library.", "Call `renewParkingPermit` each year."),
    ] {
        sandbox.skill(id, description, "", body);
    }
    sandbox.json(&["index", "lib", "--embed", "skill"]);
    sandbox
}

/// The ids that the hook names.
pub fn offered(sandbox: &Sandbox, flags: &[&str], prompt: &str) -> Vec<String> {
    let run =
        Run::of(&mut sandbox.command(&[&["hook"], flags].concat()), &json!({"prompt": prompt}).to_string());
    assert_eq!(run.err, "");
    let told = run.lines().pop().unwrap_or_default();
    let lines = told["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().lines();
    lines.filter_map(|line| Some(line.strip_prefix("- ")?.split(' ').next()?.to_owned())).collect()
}

/// The ids of the results for which this signal is above zero.
pub fn credited(sandbox: &Sandbox, signal: &str, request: &str) -> Vec<String> {
    let answer = sandbox.json(&["query", request, "--explain", "-k", "20"]);
    let has_signal = |hit: &&Value| {
        let mut signals = hit["signals"].as_array().unwrap().iter();
        signals.any(|found| found["name"] == signal && found["value"].as_f64().unwrap() > 0.0)
    };
    strings(&answer["results"].as_array().unwrap().iter().filter(has_signal).cloned().collect(), "id")
}

#[test]
fn slips_and_names_from_code_match_the_librarys_words() {
    let sandbox = library();
    for (request, skill) in [
        ("deraileur", "bikes"),
        ("suordough", "bread"),
        ("sourdoughbread", "bread"),
        ("parking permit", "client"),
        ("renewParkingPermit", "client"),
        ("totalDeductions", "taxes"),
    ] {
        assert_eq!(credited(&sandbox, "words_in_skill", request), [skill], "{request}");
    }
    // These are English words, each one slip away from a word of the library.
    assert!(credited(&sandbox, "words_in_skill", "beard chin").is_empty());
}

#[test]
fn the_ask_outweighs_a_paste_and_what_is_ruled_out() {
    let sandbox = library();
    let paste =
        "2026-01-01 bicycle chain=worn brakes=ok\n2026-01-02 bicycle tyres=flat derailleur=bent\n".repeat(6);
    for request in [
        format!("Prepare my tax return from these:\n{paste}"),
        format!("{paste}\nwhich can I deduct on my taxes?"),
    ] {
        assert_eq!(sandbox.ranked(&[&request])[0], "taxes");
    }
    let request = "Review this pull request, but don't refactor or simplify the source code";
    assert_eq!(offered(&sandbox, &[], request), ["review"]);
    assert!(credited(&sandbox, "ruled_out", request).contains(&"refactor".to_owned()));
}

#[test]
fn two_tasks_get_two_skills() {
    let sandbox = library();
    let request = "Refactor and simplify this source code and rename its functions. Separately, bake a loaf";
    let answer = sandbox.json(&["query", request, "-k", "2"]);
    let mut ids = strings(&answer["results"], "id");
    ids.sort();
    assert_eq!(ids, ["bread", "refactor"]);
    assert!(answer["results"][1]["confidence"].as_f64().unwrap() > 0.2, "{answer}");
}

#[test]
fn a_rival_technology_does_not_fit() {
    let sandbox = library();
    let fits =
        |database: &str| sandbox.json(&["query", &format!("my {database} query is slow")])["fits"].clone();
    assert_eq!([fits("MongoDB"), fits("MySQL")], [true, false]);
}

#[test]
fn a_mention_in_a_reference_file_does_not_beat_a_card() {
    let sandbox = library();
    let aside = "# Notes\nTo repair a bicycle chain, see elsewhere. A bicycle chain is no topic of ours.\n";
    sandbox.write("lib/taxes/references/notes.md", aside).index();
    assert_eq!(sandbox.ranked(&["repair a bicycle chain"])[0], "bikes");
}

#[test]
fn eagerness_moves_the_hook_but_never_onto_a_bare_reply() {
    let sandbox = library();
    assert_eq!(offered(&sandbox, &[], "review my changes"), ["review"]);
    assert!(offered(&sandbox, &["--eagerness", "0"], "review my changes").is_empty());
    assert!(offered(&sandbox, &[], "move that line up a bit").is_empty());
    assert!(!offered(&sandbox, &["--eagerness", "1"], "move that line up a bit").is_empty());
    for reply in ["continue", "Yes, go ahead!", "ok, option 2", "looks good 👍"] {
        assert!(offered(&sandbox, &["--eagerness", "1"], reply).is_empty(), "{reply}");
    }
}

#[test]
fn eval_reports_kinds_and_replays_conversations() {
    let sandbox = library();
    let review = "Review this pull request and list its problems";
    let lines = [
        json!({"query": review, "relevant": ["review"], "kind": "direct", "session": 1}),
        json!({"query": "thanks", "relevant": ["taxes"], "kind": "reply", "session": 1}),
        json!({"query": review, "relevant": ["refactor"], "acceptable": ["review"], "kind": "direct", "session": 1}),
        json!({"query": review, "session": 2}),
    ];
    sandbox.write("labels.jsonl", lines.map(|line| format!("{line}\n")).concat());
    let direct = &sandbox.json(&["eval", "labels.jsonl"])["kinds"]["direct"];
    assert_eq!([&direct["hit_at_1"], &direct["right_at_1"]], [0.5, 1.0]);
    let replay = sandbox.json(&["eval", "labels.jsonl", "--hook"]);
    let expected = json!({"offers": 3, "wrong_per_100": 25.0, "precision": 2.0 / 3.0, "recall": 2.0 / 3.0,
        "conversations": 2, "clean_conversations": 0.5, "repeats": 1,
        "with_memory": {"offers": 2, "wrong_per_100": 25.0, "precision": 0.5, "recall": 1.0 / 3.0}});
    assert_eq!(replay["hook"], expected);
    assert_eq!(strings(&replay["wrong_offers"], "winner"), ["review"]);
}

#[test]
fn a_nightly_job_keeps_its_files_model_offline_until_it_names_another() {
    let sandbox = Sandbox::new();
    sandbox.skill("tea", "Brew tea.", "", "Boil water.").json(&[
        "index",
        "lib",
        "--model",
        "all-MiniLM-L6-v2",
    ]);
    let model = || sandbox.json(&["info"])["model"]["name"].clone();
    let night = Run::of(&mut sandbox.offline(&["index", "lib", "--strict", "--json"]), "");
    assert_eq!(night.json()["embedded"], 0);
    assert_eq!(night.err.matches("hint:").count(), 1);
    assert_eq!(model(), "sentence-transformers/all-MiniLM-L6-v2");

    assert_eq!(sandbox.json(&["index", "lib", "--model", "skills-v1"])["reused"], 0);
    let night = Run::of(&mut sandbox.offline(&["index", "lib", "--json"]), "");
    assert!(night.json()["embedded"] == 0 && !night.err.contains("hint:"));
    assert_eq!(model(), "skilldb/skills-v1");
}
