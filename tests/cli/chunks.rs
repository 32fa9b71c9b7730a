//! How Markdown is cut.

use serde_json::Value;

use crate::sandbox::{Dice, Run, Sandbox, json_lines};

#[test]
fn sections_have_their_heading_path_and_true_lines() {
    let sandbox = Sandbox::new();
    let body = "Tea\n===\n## Empty\n## Steps\nBoil.\n\n## Run\n~~~sh\n# warm the pot\n~~~\n\n````\n```\n# inner\n```\n````\n### Last `one`\nPour.\n# End";
    sandbox.skill("tea", "Brew tea.", "", body).index();
    let chunks = sandbox.sql("SELECT heading, start_line, end_line FROM chunks ORDER BY start_line");
    assert_eq!(chunks, ["Tea > Steps|6|10", "Tea > Run|12|21", "Tea > Run > Last one|22|24"]);
}

#[test]
fn fences_and_tables_stay_whole_where_they_fit() {
    let sandbox = Sandbox::new();
    let prose = "Pour the water slowly over the leaves. ".repeat(22);
    let fence = |lines: usize| format!("```sh\n{}```", "steep leaves\n\n".repeat(lines));
    let table = format!("| a | b |\n|---|---|\n{}", "| pot | cup |\n".repeat(20));
    sandbox
        .skill(
            "tea",
            "Brew tea.",
            "",
            &format!("# Tea\n{prose}\n\n{}\n\n{prose}\n\n{table}\n{prose}\n\n{}", fence(60), fence(200)),
        )
        .index();
    let chunks = sandbox.sql("SELECT text FROM chunks");
    assert!(
        [&fence(60), table.trim_end()].iter().all(|block| chunks.iter().any(|chunk| chunk.contains(block)))
    );
    assert!(chunks.iter().all(|chunk| chunk.len() > 10), "a fence's first line is not left alone");
}

#[test]
fn any_text_is_covered_within_the_window_with_true_lines() {
    let (sandbox, mut dice) = (Sandbox::new(), Dice(7));
    let long = [
        "word ".repeat(400),
        "x".repeat(20_000),
        "a.b-".repeat(300),
        "数据库".repeat(150),
        "🍵".repeat(3000),
        "# h\n".repeat(200),
        "zq".repeat(45),
    ];
    let short = [
        "\n",
        "\n\n",
        "# ",
        "\n## Title\n",
        "\n```\n",
        "\n> ",
        "\n- ",
        "| a | b |\n|---|---|\n",
        "\n===\n",
        "tea ",
        "    ",
        "<div>",
        "Do not use for:\n",
        "\u{a0}",
    ];
    let pieces: Vec<&str> =
        long.iter().map(String::as_str).chain(short.into_iter().cycle().take(4 * short.len())).collect();
    let bodies: Vec<String> =
        (0..30).map(|_| (0..dice.below(40)).map(|_| dice.pick(&pieces)).collect()).collect();
    for (at, body) in bodies.iter().enumerate() {
        sandbox.skill(&format!("s{at}"), "Random text.", "", body);
    }
    sandbox.json(&["index", "lib", "--embed", "cards"]);

    let index = skilldb::Index::open(sandbox.path("skills.db")).unwrap();
    let mut texts = Vec::new();
    for (at, body) in bodies.iter().enumerate() {
        let file = String::from_utf8(sandbox.read(&format!("lib/s{at}/SKILL.md"))).unwrap();
        assert_eq!(index.file(&format!("s{at}"), None).unwrap(), file);
        let (lines, mut covered): (Vec<&str>, _) = (file.split('\n').collect(), String::new());
        for row in sandbox
            .sql(&format!("SELECT json_array(start_line, end_line, text) FROM chunks WHERE skill = 's{at}'"))
        {
            let (start, end, text): (usize, usize, String) = serde_json::from_str(&row).unwrap();
            assert!(
                lines[start - 1..end].join("\n").contains(&text) && text.lines().count() == end + 1 - start
            );
            covered.extend(text.split_whitespace());
            texts.push(text);
        }
        assert!(covered == body.split_whitespace().collect::<String>(), "skill {at} lost text");
    }
    texts.sort();
    texts.dedup();
    let embedded = Run::of(&mut sandbox.command(&["embed"]), &json_lines("text", &texts)).lines();
    assert!(embedded.len() > 100 && embedded.iter().all(|line| line["truncated"] == Value::Bool(false)));
}

#[test]
fn the_end_of_a_long_section_is_found_by_meaning() {
    let sandbox = Sandbox::new();
    let filler = "The committee reviewed the quarterly budget and the minutes. ".repeat(220);
    sandbox.skill(
        "minutes",
        "Meeting notes.",
        "",
        &format!("# Notes\n{filler}\n\n{}", "A samovar keeps water hot for tea. ".repeat(30)),
    );
    sandbox.skill("other", "Meeting agendas.", "", "# Agenda\nList the topics.").index();
    let best = &sandbox.json(&["query", "russian urn kettle"])["results"][0];
    assert!(best["id"] == "minutes" && best["passages"][0]["text"].as_str().unwrap().contains("samovar"));
}
