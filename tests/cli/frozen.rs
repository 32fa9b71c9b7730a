//! Files that released versions wrote must open for good. The samples are never written again.

use std::collections::BTreeMap;

use rusqlite::Connection;
use serde_json::{Map, json};

use crate::sandbox::{Dice, Run, Sandbox, json_lines, strings};

const FORMAT_1: &[u8] = include_bytes!("../frozen/format-1.db");
const FORMAT_2: &[u8] = include_bytes!("../frozen/format-2.db");
const WIDTH: usize = 32;
/// Processors round differently, which moves a score by less than these. The real model's six layers add it up.
const TINY_TOLERANCE: f64 = 0.002;
const REAL_TOLERANCE: f64 = 0.02;

/// The one-layer BERT of random weights that the samples were built with, as the folder `tiny`.
pub fn write_tiny_model(sandbox: &Sandbox) {
    let letters = ('a'..='z').flat_map(|letter| [letter.to_string(), format!("##{letter}")]);
    let tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"].map(String::from).into_iter().chain(letters);
    let vocabulary: Map<_, _> = tokens.zip(0..).map(|(token, id)| (token, json!(id))).collect();
    let config = json!({"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2,
        "max_position_embeddings": 128, "vocab_size": vocabulary.len()});
    let tokenizer = json!({
        "normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "lowercase": true},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 3], "cls": ["[CLS]", 2]},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": vocabulary},
    });

    let (mut header, mut data, mut dice) = (Map::new(), Vec::new(), Dice(1));
    let mut add = |name: String, shape: &[usize], centre: f32| {
        let start = data.len();
        let values = (0..shape.iter().product()).map(|_| centre + (dice.below(65) as f32 - 32.0) / 256.0);
        data.extend(values.flat_map(f32::to_le_bytes));
        header.insert(name, json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]}));
    };
    for (kind, rows) in [("word", vocabulary.len()), ("position", 128), ("token_type", 2)] {
        add(format!("embeddings.{kind}_embeddings.weight"), &[rows, WIDTH], 0.0);
    }
    for name in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"] {
        add(format!("{name}.LayerNorm.weight"), &[WIDTH], 1.0);
        add(format!("{name}.LayerNorm.bias"), &[WIDTH], 0.0);
    }
    let attention =
        ["self.query", "self.key", "self.value", "output.dense"].map(|name| format!("attention.{name}"));
    for name in attention.into_iter().chain(["intermediate.dense".into(), "output.dense".into()]) {
        add(format!("encoder.layer.0.{name}.weight"), &[WIDTH, WIDTH], 0.0);
        add(format!("encoder.layer.0.{name}.bias"), &[WIDTH], 0.0);
    }
    let header = json!(header).to_string().into_bytes();
    sandbox.write(
        "tiny/model.safetensors",
        [(header.len() as u64).to_le_bytes().to_vec(), header, data].concat(),
    );
    sandbox.write("tiny/config.json", config.to_string()).write("tiny/tokenizer.json", tokenizer.to_string());
}

#[test]
fn format_1_opens_answers_and_is_reindexed() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.write("skills.db", FORMAT_1).json(&["verify"])["ok"], true);
    let info = sandbox.json(&["info"]);
    assert_eq!([&info["format"], &info["skills"], &info["vectors"]], [&json!(1), &json!(3), &json!(8)]);
    let ask = || {
        let best = sandbox.json(&["query", "steeping oolong in a gaiwan"])["results"][0].take();
        assert_eq!((&best["id"], &best["related"]), (&json!("hot/tea"), &json!(["hot/coffee"])));
        assert!(strings(&best["passages"], "heading").contains(&"Tea > Steep".to_owned()));
    };
    ask();
    assert_eq!(sandbox.ranked(&["数据"])[0], "cold/juice");
    assert_eq!(sandbox.sql("SELECT a, b, shared FROM overlaps WHERE jaccard > 0"), ["hot/coffee|hot/tea|1"]);
    assert_eq!(sandbox.sql("SELECT id FROM skills WHERE NOT model_invocable"), ["cold/juice"]);
    assert_eq!(
        sandbox.sql("SELECT term, tier FROM triggers WHERE skill = 'hot/tea' AND tier = 'C'"),
        ["how do i brew tea|C"]
    );
    assert!(strings(&sandbox.report(&["audit"])["findings"], "file").contains(&"broken/SKILL.md".to_owned()));

    sandbox.json(&["export", "--all", "-o", "lib"]);
    assert_eq!(sandbox.read("lib/hot/tea/brew.sh"), b"#!/bin/sh\r\necho hot\r\n");
    write_tiny_model(&sandbox);
    sandbox.skill("hot/cocoa", "Melt chocolate.", "", "");
    let report = sandbox.json(&["index", "lib", "--model", "tiny"]);
    assert_eq!(
        [&report["reused"], &report["embedded"], &report["warnings"]],
        [&json!(8), &json!(1), &json!([])]
    );
    ask();
}

#[test]
fn format_2_opens_answers_and_is_reindexed() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.write("skills.db", FORMAT_2).json(&["verify"])["ok"], true);
    let info = sandbox.json(&["info"]);
    assert_eq!([&info["format"], &info["skills"], &info["documents"]], [&json!(2), &json!(5), &json!(1)]);
    assert_eq!([&info["stamp"], &info["stale"]], [&json!("frozen"), &json!(["cold/juice"])]);
    assert_eq!(strings(&info["sources"], "kind"), ["archive", "git", "folder"]);
    let ask = || {
        for (request, id) in [
            ("steeping oolong in a gaiwan", "hot/tea"),
            ("portafliter", "hot/coffee"),
            ("grind size", "hot/coffee"),
            ("my morning cup is bitter", "hot/coffee"),
            ("果汁", "cold/juice"),
            ("чайника", "hot/samovar"),
        ] {
            assert_eq!(sandbox.ranked(&[request])[0], id, "{request}");
        }
        assert_eq!(sandbox.ranked(&["descale", "--kind", "document"]), ["wiki/kettles.md"]);
        assert_eq!(sandbox.sql("SELECT skill, target FROM links"), ["hot/tea|hot/coffee"]);
        assert_eq!(
            sandbox.sql("SELECT a, b, shared FROM overlaps WHERE jaccard > 0"),
            ["hot/coffee|hot/tea|1"]
        );
    };
    ask();
    assert_eq!(sandbox.sql("SELECT id FROM skills WHERE NOT model_invocable"), ["cold/ice"]);
    assert!(
        strings(&sandbox.report(&["audit"])["findings"], "file").contains(&"hot/broken/SKILL.md".to_owned())
    );

    export_format_2(&sandbox);
    assert_eq!(sandbox.read("lib/hot/tea/brew.sh"), b"#!/bin/sh\r\necho hot\r\n");
    assert_eq!(sandbox.read("lib/hot/tea/cup.bin"), [0, 159, 255]);
    let layout = || {
        let terms = sandbox.sql("SELECT term FROM postings ORDER BY term");
        (sandbox.sql("PRAGMA user_version"), sandbox.sql("SELECT sql FROM sqlite_schema"), terms)
    };
    let frozen = layout();
    write_tiny_model(&sandbox);
    let report = sandbox.json(&["index", "lib", "--docs", "wiki=lib/wiki", "--model", "tiny", "--bundle"]);
    assert_eq!([&report["embedded"], &report["warnings"]], [&json!(0), &json!([])]);
    ask();
    assert_eq!(layout(), frozen, "other tables or search terms need a new format");
}

fn export_format_2(sandbox: &Sandbox) {
    sandbox.write("sample.db", FORMAT_2).json(&["export", "--all", "-o", "lib", "--db", "sample.db"]);
    sandbox.json(&["export", "wiki/kettles.md", "-o", "lib", "--db", "sample.db"]);
}

/// The vectors of the cards and then of the chunks, read as any SQLite client would.
fn stored_vectors(sandbox: &Sandbox, width: usize) -> Vec<Vec<f64>> {
    let connection = Connection::open(sandbox.path("skills.db")).unwrap();
    let of_table = |table: &str| {
        let query = format!(
            "SELECT vectors, (SELECT count(*) FROM {table}_vectors_rowids) FROM {table}_vectors_vector_chunks00"
        );
        let (block, count): (Vec<u8>, u32) = connection.query_row(&query, [], |row| row.try_into()).unwrap();
        let widened = |vector: &[u8]| vector.iter().map(|&byte| f64::from(byte.cast_signed())).collect();
        block.chunks(width).take(count as usize).map(widened).collect::<Vec<_>>()
    };
    [of_table("card"), of_table("chunk")].concat()
}

/// Compares the cosine between each request and each of the index's vectors with the one that a release gave.
fn assert_scores(sandbox: &Sandbox, scores: &str, tolerance: f64) {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for (request, released) in serde_json::from_str::<BTreeMap<String, Vec<f64>>>(scores).unwrap() {
        let mut embed = sandbox.offline(&["embed", "--db", "skills.db", "--role", "query"]);
        let line = Run::of(&mut embed, &json_lines("text", &[&request])).json();
        let asked: Vec<f64> = serde_json::from_value(line["vector"].clone()).unwrap();
        let vectors = stored_vectors(sandbox, asked.len());
        assert_eq!(vectors.len(), released.len());
        for (vector, released) in vectors.iter().zip(released) {
            let score = dot(&asked, vector) / dot(vector, vector).sqrt();
            assert!(
                (score - released).abs() < tolerance,
                "{request:?} scores {score}, and scored {released}"
            );
        }
    }
}

#[test]
fn requests_score_against_the_samples_vectors_as_they_did() {
    let sandbox = Sandbox::new();
    assert_scores(
        sandbox.write("skills.db", FORMAT_1),
        include_str!("../frozen/format-1.scores.json"),
        TINY_TOLERANCE,
    );
    assert_scores(
        sandbox.write("skills.db", FORMAT_2),
        include_str!("../frozen/format-2.scores.json"),
        TINY_TOLERANCE,
    );
}

#[test]
fn the_default_model_scores_cards_and_passages_as_it_did() {
    let sandbox = Sandbox::new();
    export_format_2(&sandbox);
    sandbox.json(&["index", "lib/hot", "--model", "skills-v1"]);
    assert_scores(&sandbox, include_str!("../frozen/skills-v1.scores.json"), REAL_TOLERANCE);
}
