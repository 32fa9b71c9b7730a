//! Files that released versions wrote must open for good. The samples are never written again.

use serde_json::{Map, json};

use crate::sandbox::{Dice, Sandbox, strings};

const FORMAT_1: &[u8] = include_bytes!("../frozen/format-1.db");
const WIDTH: usize = 32;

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
