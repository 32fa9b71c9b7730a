//! Ranking.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::sandbox::{EXAMPLES, Run, Sandbox, json_lines, strings};

#[test]
fn answers_from_the_file_alone() {
    let sandbox = Sandbox::with_examples();
    let answer = Run::of(
        &mut sandbox.offline(&["query", "--json", "the container was OOMKilled with exit code 137"]),
        "",
    )
    .json();
    let best = &answer["results"][0];
    assert_eq!((&answer["fits"], &best["id"]), (&json!(true), &json!("operations/k8s-crash-loops")));
    assert_eq!(best["related"], json!(["operations/k8s-basics", "operations/incident-response"]));
    let passage = &best["passages"][0];
    assert_eq!(
        (&passage["heading"], &passage["start_line"]),
        (&json!("Debugging crash loops > Match it to a cause"), &json!(21))
    );
    assert_eq!(
        (strings(&answer["results"], "id").len(), sandbox.listing()),
        (5, vec!["skills.db".to_owned()])
    );
}

#[test]
fn says_so_when_nothing_fits() {
    let sandbox = Sandbox::with_examples();
    for text in ["zxqv orbital tariff", "bake a lemon cake for a birthday", "thanks, that is all", ""] {
        let answer = sandbox.json(&["query", text]);
        assert!(
            answer["fits"] == false && answer["results"][0]["confidence"].as_f64().unwrap() < 0.3,
            "{answer}"
        );
    }
    assert!(
        sandbox
            .run(&["query", "zxqv orbital tariff"])
            .out
            .starts_with("No skill fits this request. The nearest are:")
    );
}

#[test]
fn a_stub_fits_by_its_description() {
    let sandbox = Sandbox::new();
    sandbox
        .skill("delta", "File tax returns.", "", "TODO")
        .skill("gamma", "Prune roses.", "", "TODO")
        .index();
    assert_eq!(sandbox.json(&["query", "file tax returns"])["fits"], true);
}

#[test]
fn a_one_off_query_answers_as_a_batch_does() {
    let sandbox = Sandbox::with_examples();
    for text in ["Unsquashable CAFÉ commits [SEP] 数据库 🍵 ##s", &"restore my database, ".repeat(90)] {
        let batch = Run::of(
            &mut sandbox.command(&["query", "--batch", "--explain"]),
            &json_lines("query", &[text; 3]),
        )
        .lines();
        assert_eq!(batch, vec![sandbox.json(&["query", "--explain", text]); 3]);
    }
}

#[test]
fn any_text_is_a_query() {
    let sandbox = Sandbox::with_examples();
    let long =
        format!("{} my pods keep crashing with CrashLoopBackOff", "Please note the following. ".repeat(150));
    let texts = [
        &long,
        "don't",
        "ci/cd",
        "c++",
        "why?",
        "\"open",
        "AND",
        "",
        "'; DROP TABLE skills; --",
        "\0",
        "🍵",
        &"x".repeat(1 << 20),
    ];
    let answers = Run::of(&mut sandbox.command(&["query", "--batch"]), &json_lines("query", &texts)).lines();
    assert_eq!(strings(&Value::from(answers.clone()), "query"), texts);
    assert!(answers.iter().all(|answer| answer["results"][4]["score"].is_f64()));
    assert_eq!(answers[0]["results"][0]["id"], "operations/k8s-crash-loops");
}

#[test]
fn look_alike_terms_are_kept_apart() {
    let sandbox = Sandbox::new();
    let terms = ["C++", "C#", "C", ".NET", "net", "Node.js", "node", "3.11.4", "生成数据库迁移脚本"];
    for (at, term) in terms.iter().enumerate() {
        sandbox.skill(&format!("s{at}"), "Notes.", "", &format!("Working with {term} here."));
    }
    sandbox.json(&["index", "lib", "--embed", "cards"]);
    for (query, skill) in [
        ("c++", 0),
        ("c#", 1),
        (".net", 3),
        ("net", 4),
        ("node.js", 5),
        ("3.11.4", 7),
        ("数据库", 8),
        ("迁移", 8),
    ] {
        assert_eq!(sandbox.ranked(&[query])[0], format!("s{skill}"), "{query}");
    }
}

#[test]
fn what_a_skill_is_not_for_never_helps_it() {
    let sandbox = Sandbox::new();
    let plain = "---\nname: tea\ndescription: Brew tea.\n---\n# Tea\nBoil water.\n";
    let refusing = plain
        .replace("tea.\n", "tea. Do not use for espresso machines.\nanti_triggers: [espresso]\n")
        + "\n## When not to use\nEspresso machines.\n\n## Limits\nDo not use this skill for espresso.\n";
    sandbox
        .write("lib/plain/SKILL.md", plain.to_owned() + "\n## Limits\nDo\n")
        .write("lib/refusing/SKILL.md", refusing)
        .index();
    let results = &sandbox.json(&["query", "espresso machines", "--explain"])["results"];
    for hit in results.as_array().unwrap() {
        let mut of_words = hit["signals"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|signal| signal["name"].as_str().unwrap().starts_with("words"));
        assert!(of_words.clone().count() > 0 && of_words.all(|signal| signal["value"] == 0.0), "{hit}");
        assert!(!hit["passages"].to_string().contains("When not to use"));
    }
    assert_eq!(sandbox.json(&["query", "espresso machines"])["fits"], false);
}

#[test]
fn filters_apply_before_the_cut_and_copies_collapse() {
    let sandbox = Sandbox::new();
    for at in 0..150 {
        sandbox.skill(&format!("hot/tea{at}"), "Brew green tea in a pot.", "", "");
    }
    for folder in ["hotel", "cold", "iced"] {
        sandbox.skill(&format!("{folder}/juice"), "Press oranges.", "", "Squeeze.");
    }
    sandbox.index();
    let answer = sandbox.json(&["query", "orange juice", "-k", "5000"]);
    assert_eq!(
        (&answer["results"][0]["id"], &answer["results"][0]["copies"]),
        (&json!("cold/juice"), &json!(["hotel/juice", "iced/juice"]))
    );
    assert_eq!(strings(&answer["results"], "id").len(), 151);
    assert_eq!(sandbox.ranked(&["green tea", "--domain", "iced"]), ["iced/juice"]);
    assert!(sandbox.ranked(&["juice", "--under", "hot/"]).iter().all(|id| id.starts_with("hot/")));
    let batch =
        Run::of(&mut sandbox.command(&["query", "--batch"]), "{\"query\": \"tea\", \"under\": \"hotel\"}\n")
            .lines();
    assert_eq!(strings(&batch[0]["results"], "id"), ["hotel/juice"]);
    sandbox.run(&["query", "tea", "--domain", "warm"]).fails_with(&["no skill is in the domain \"warm\""]);
}

#[test]
fn folders_above_a_skill_are_not_searchable() {
    let sandbox = Sandbox::new();
    sandbox
        .skill("juice/tea", "Brew tea.", "", "One.")
        .skill("other/tea", "Brew tea.", "", "One.")
        .write("lib/other/tea/x.txt", "");
    sandbox.skill("z/press", "Make juice.", "", "Two.").index();
    assert_eq!(sandbox.ranked(&["juice"]), ["z/press", "juice/tea"]);
}

#[test]
fn the_parts_add_up_to_the_score_and_k_changes_no_result() {
    let sandbox = Sandbox::with_examples();
    let answer = sandbox.json(&["query", "how do i restore a database", "--explain"]);
    for hit in answer["results"].as_array().unwrap() {
        let sum: f64 =
            hit["signals"].as_array().unwrap().iter().map(|signal| signal["part"].as_f64().unwrap()).sum();
        assert!((sum - hit["score"].as_f64().unwrap()).abs() < 1e-3);
    }
    assert_eq!(
        sandbox.json(&["query", "how do i restore a database", "--explain", "-k", "1"])["results"][0],
        answer["results"][0]
    );
}

#[test]
fn paraphrases_that_share_no_word_with_their_skill_find_it() {
    let (sandbox, file) = (Sandbox::with_examples(), format!("{EXAMPLES}/paraphrases.jsonl"));
    let labels = std::fs::read_to_string(&file).unwrap();
    let answers =
        Run::of(&mut sandbox.command(&["query", "--batch", "--explain", "-k", "18"]), &labels).lines();
    let mut skills = HashSet::new();
    for (label, answer) in labels.lines().zip(&answers) {
        let wanted = serde_json::from_str::<Value>(label).unwrap()["relevant"][0].clone();
        let hit = answer["results"].as_array().unwrap().iter().find(|hit| hit["id"] == wanted).unwrap();
        let shared = hit["signals"]
            .as_array()
            .unwrap()
            .iter()
            .find(|signal| signal["name"] == "words_in_skill")
            .unwrap();
        assert_eq!(shared["value"], 0.0, "{label} shares a word with its skill");
        skills.insert(wanted);
    }
    assert_eq!(skills.len(), 18);
    let result = sandbox.json(&["eval", &file]);
    assert!(
        result["hit_at_1"].as_f64().unwrap() >= 0.7 && result["hit_at_5"].as_f64().unwrap() >= 0.95,
        "{result}"
    );
}

#[test]
fn a_batch_may_be_saved_any_way_and_an_endless_request_is_refused() {
    let (sandbox, clean) = (Sandbox::with_examples(), json_lines("query", &["café rebase", "pods"]));
    let answers = |bytes: Vec<u8>| {
        let file = std::fs::File::open(sandbox.write("in", bytes).path("in")).unwrap();
        sandbox.command(&["query", "--batch"]).stdin(file).output().unwrap().stdout
    };
    let expected = answers(clean.clone().into());
    assert_eq!(String::from_utf8_lossy(&expected).lines().count(), 2);
    for saved in [
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        clean.chars().map(|c| c as u8).collect(),
        clean.replace('\n', "\r").into(),
    ] {
        assert!(answers(saved) == expected);
    }
    for (bytes, limit) in [(2 << 20, "1 MiB"), (17 << 20, "16 MiB")] {
        let line = json_lines("query", &["a".repeat(bytes)]);
        Run::of(&mut sandbox.command(&["query", "--batch"]), &line).fails_with(&["over the limit", limit]);
    }
}
