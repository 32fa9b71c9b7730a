//! Requests and skills in other languages, with the default model and the multilingual one.

use serde_json::json;

use crate::requests::{credited, offered};
use crate::sandbox::{Run, Sandbox, json_lines};

fn library() -> Sandbox {
    let sandbox = Sandbox::new();
    for (id, description) in [
        ("bread", "Bake sourdough bread and feed a starter."),
        ("bikes", "Repair a bicycle: chain, brakes and flat tyres."),
        ("slides", "Design a slide deck for a talk."),
        ("backups", "Back up a database, and restore it after a failure."),
        ("zh", "预订会议室并通知同事。不适用于“差旅报销”。"),
        ("ja", "在庫を数えて倉庫の棚を整理します。"),
        ("th", "จองตั๋วเครื่องบินและโรงแรมสำหรับพนักงาน"),
        ("ru", "Расчёт зарплаты и отпусков сотрудников."),
        ("es", "Redacta los contratos de alquiler y los envía a los inquilinos."),
    ] {
        sandbox.skill(id, description, "", "1.");
    }
    sandbox
}

#[test]
fn an_english_model_goes_by_words_where_it_cannot_read() {
    let sandbox = library();
    let first = sandbox.run(&["index", "lib", "--embed", "cards"]);
    assert!(
        first.err.contains("5 of the 9 skills are not in English") && first.err.contains("--multilingual")
    );
    assert!(!sandbox.run(&["index", "lib", "--embed", "cards"]).err.contains("--multilingual"));

    for (request, skill) in [
        ("帮我预订会议室", "zh"),
        ("倉庫の在庫", "ja"),
        ("ช่วยจองโรงแรมหน่อย", "th"),
        ("зарплату сотрудника", "ru"),
        ("redactar un contrato para el inquilino", "es"),
    ] {
        let answer = sandbox.json(&["query", request]);
        assert_eq!(
            (&answer["results"][0]["id"], &answer["fits"]),
            (&json!(skill), &json!(true)),
            "{request}"
        );
    }
    for talk in [
        "明天会下雨吗",
        "差旅报销",
        "おはよう",
        "อากาศดีมาก",
        "сколько времени",
        "mueve el logo a la derecha de los menús",
    ] {
        assert_eq!(sandbox.json(&["query", talk])["fits"], false, "{talk}");
        assert_eq!(offered(&sandbox, &[], talk), [""; 0], "{talk}");
    }
    assert_eq!(credited(&sandbox, "words_in_skill", "棚"), ["ja"]);
    assert_eq!(credited(&sandbox, "words_in_skill", "de los y a los"), [""; 0]);
    assert_eq!(sandbox.sql("SELECT term FROM triggers WHERE skill = 'zh'"), [""; 0]);
}

#[test]
fn a_multilingual_index_matches_across_languages_and_keeps_the_english_vectors() {
    let sandbox = library();
    sandbox.write("skilldb.toml", "multilingual = true\n");
    assert!(!sandbox.run(&["index", "lib", "--embed", "cards"]).err.contains("hint"));
    let pairs = [
        ("自行车的刹车坏了", "bikes"),
        ("パンを焼きたい", "bread"),
        ("как восстановить базу данных", "backups"),
        ("Ich brauche Folien für einen Vortrag", "slides"),
        ("book a flight and a hotel", "th"),
        ("work out the payroll of our employees", "ru"),
    ];
    // A batch holds the whole model from its second request on, and a lone query reads only what it needs.
    let requests = json_lines("query", &pairs.map(|(request, _)| request));
    let batch = Run::of(&mut sandbox.command(&["query", "--batch"]), &requests).lines();
    for ((request, skill), answer) in pairs.into_iter().zip(batch) {
        assert_eq!(answer["results"][0]["id"], skill, "{request}");
        assert_eq!(sandbox.json(&["query", request]), answer);
    }

    let embed = |flags: &[&str]| {
        Run::of(
            &mut sandbox.command(&[&["embed"], flags].concat()),
            &json_lines("text", &["my tyre is flat"]),
        )
        .lines()
    };
    assert_eq!(embed(&["--db", "skills.db"]), embed(&["--model", "skills-v1"]));

    // A later run keeps the model without being told to, and needs no download.
    let before = sandbox.read("skills.db");
    sandbox.write("skilldb.toml", "");
    let night = Run::of(&mut sandbox.offline(&["index", "lib", "--embed", "cards", "--json"]), "");
    assert_eq!((&night.json()["embedded"], night.err.contains("hint")), (&json!(0), false));
    assert!(sandbox.read("skills.db") == before);

    sandbox.write("skilldb.toml", "multilingual = true\nmodel = \"e5-small-v2\"\n");
    sandbox.run(&["index", "lib"]).fails_with(&["skilldb.toml", "keep one"]);
}
