//! The settings that sentence-transformers saves beside a model are followed, or the model is refused.

use serde_json::{Value, json};

use crate::frozen::write_tiny_model;
use crate::sandbox::{Run, Sandbox, TEA};

const POOLING: &str = "1_Pooling/config.json";
const PROMPTS: &str = "config_sentence_transformers.json";
const TRANSFORMER: &str = "sentence_bert_config.json";
const TOKENIZER: &str = "tokenizer_config.json";

fn tiny_model_with(files: &[(&str, Value)]) -> Sandbox {
    let sandbox = Sandbox::new();
    write_tiny_model(sandbox.write("lib/tea/SKILL.md", TEA));
    for (name, content) in files {
        sandbox.write(&format!("tiny/{name}"), content.to_string());
    }
    sandbox
}

/// What an index records of the model.
fn recorded(files: &[(&str, Value)]) -> Value {
    let sandbox = tiny_model_with(files);
    sandbox.json(&["index", "lib", "--model", "tiny"]);
    sandbox.json(&["info"])["model"].take()
}

fn modules(class: &str, path: &str) -> (&'static str, Value) {
    let transformer =
        json!({"type": "sentence_transformers.base.modules.transformer.Transformer", "path": ""});
    ("modules.json", json!([transformer, {"type": class, "path": path}]))
}

#[test]
fn pooling_is_read_in_either_form_and_from_the_folder_that_the_modules_name() {
    for (settings, pooling) in [
        (json!({"pooling_mode": "cls", "include_prompt": false}), "cls"),
        (json!({"pooling_mode": ["cls"]}), "cls"),
        (json!({"pooling_mode": "mean", "pooling_mode_cls_token": true}), "mean"),
        (json!({"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}), "cls"),
        (json!({}), "mean"),
    ] {
        assert_eq!(recorded(&[(POOLING, settings.clone())])["pooling"], pooling, "{settings}");
    }
    let elsewhere = [
        modules("sentence_transformers.models.Pooling", "pool"),
        ("pool/config.json", json!({"pooling_mode": "cls"})),
    ];
    assert_eq!(recorded(&elsewhere)["pooling"], "cls");
}

#[test]
fn the_window_falls_back_to_the_tokenizers_and_then_to_the_positions() {
    let limit = (TOKENIZER, json!({"model_max_length": 64}));
    assert_eq!(recorded(&[limit.clone(), (TRANSFORMER, json!({"max_seq_length": 96}))])["window"], 96);
    assert_eq!(recorded(&[limit])["window"], 64);
    assert_eq!(recorded(&[(TOKENIZER, json!({"model_max_length": 1e30}))])["window"], 128);
}

#[test]
fn a_role_without_a_prompt_of_its_own_gets_the_default() {
    let prompts = json!({"prompts": {"corpus": "text: ", "any": "task: "}, "default_prompt_name": "any"});
    let model = recorded(&[(PROMPTS, prompts)]);
    assert_eq!([&model["query_prefix"], &model["passage_prefix"]], ["task: ", "text: "]);
}

#[test]
fn do_lower_case_applies_to_a_cased_tokenizer() {
    for lower_case in [true, false] {
        let sandbox = tiny_model_with(&[(TRANSFORMER, json!({"do_lower_case": lower_case}))]);
        let tokenizer = String::from_utf8(sandbox.read("tiny/tokenizer.json")).unwrap();
        sandbox
            .write("tiny/tokenizer.json", tokenizer.replace(r#""lowercase":true"#, r#""lowercase":false"#));
        let input = "{\"text\": \"TEA\"}\n{\"text\": \"tea\"}\n";
        let lines = Run::of(&mut sandbox.command(&["embed", "--model", "tiny"]), input).lines();
        assert_eq!(lines[0]["vector"] == lines[1]["vector"], lower_case);
    }
}

#[test]
fn a_setting_that_cannot_be_followed_is_refused() {
    let prompt = (PROMPTS, json!({"prompts": {"query": "query: "}}));
    let both = json!({"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": true});
    for (files, cause) in [
        (vec![(POOLING, json!({"pooling_mode": "max"}))], "pools by max"),
        (vec![(POOLING, json!({"pooling_mode": ["mean", "max"]}))], "mean and max"),
        (vec![(POOLING, both)], "cls and mean"),
        (vec![(POOLING, json!({"include_prompt": false})), prompt], "prompts out of the pooling"),
        (vec![modules("sentence_transformers.models.Dense", "2_Dense")], "dense layer"),
        (vec![modules("sentence_transformers.models.LayerNorm", "2_LayerNorm")], "LayerNorm"),
        (vec![modules("mine.Pooling", "1_Pooling")], "mine.Pooling"),
        (vec![modules("sentence_transformers.models.Pooling", "../lib")], "../lib"),
    ] {
        tiny_model_with(&files).run(&["embed", "--model", "tiny"]).fails_with(&["not supported", cause]);
    }
}
