//! Vectors, against ones from other implementations of the same models.

use serde_json::Value;

use crate::sandbox::{EXAMPLES, Run, Sandbox, json_lines};

const MINI_LM: &str = "sentence-transformers/all-MiniLM-L6-v2";
const E5: &str = "intfloat/e5-small-v2";

fn cosine(a: &Value, b: &Value) -> f64 {
    let numbers = |line: &Value| serde_json::from_value::<Vec<f64>>(line["vector"].clone()).unwrap();
    numbers(a).iter().zip(numbers(b)).map(|(a, b)| a * b).sum()
}

fn assert_matches_golden(model: &str, golden: &str) {
    let sandbox = Sandbox::new();
    let expected: Vec<Value> = golden.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (precision, least) in [("f32", 0.9999), ("int8", 0.99)] {
        let lines =
            Run::of(&mut sandbox.command(&["embed", "--model", model, "--precision", precision]), golden)
                .lines();
        assert_eq!(lines.len(), expected.len());
        for (got, expected) in lines.iter().zip(&expected) {
            assert_eq!(got["tokens"], expected["tokens"]);
            assert!(cosine(got, expected) > least, "{precision}: {}", cosine(got, expected));
            assert!((cosine(got, got) - 1.0).abs() < 1e-5);
        }
    }
}

#[test]
fn the_default_model_matches_onnx_runtime() {
    assert_matches_golden(MINI_LM, include_str!("../golden/all-MiniLM-L6-v2.jsonl"));
}

#[test]
fn another_model_gets_its_prefixes_and_its_own_query_encoder() {
    assert_matches_golden(E5, include_str!("../golden/e5-small-v2.jsonl"));
    let sandbox = Sandbox::with_examples();
    assert_eq!(sandbox.json(&["index", &format!("{EXAMPLES}/skills"), "--model", E5])["reused"], 0);
    let ask = |text| Run::of(&mut sandbox.offline(&["query", "--json", text]), "").json();
    let answer = ask("my pods keep crashing");
    assert!(answer["results"][0]["id"] == "operations/k8s-crash-loops" && answer["fits"] == true);
    assert_eq!(ask("bake a lemon cake for a birthday")["fits"], false);
    sandbox.run(&["embed", "--db", "skills.db", "--model", MINI_LM]).fails_with(&["skills.db", E5]);
}

#[test]
fn a_vector_does_not_depend_on_its_neighbours() {
    let sandbox = Sandbox::new();
    let embed =
        |texts: &[&str]| Run::of(&mut sandbox.command(&["embed"]), &json_lines("text", texts)).lines();
    let together = embed(&[&"word ".repeat(900), "", "tea"]);
    assert_eq!(together[2], embed(&["tea"])[0]);
    assert_eq!(
        (&together[0]["tokens"], &together[0]["truncated"], &together[1]["tokens"]),
        (&256.into(), &true.into(), &2.into())
    );
}

#[test]
fn what_cannot_be_run_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("mine/config.json", r#"{"model_type": "mpnet"}"#).write("mine/model.safetensors", "");
    sandbox.run(&["embed", "--model", "mine"]).fails_with(&["mine", "not supported", "mpnet"]);
    sandbox.run(&["embed", "--model", "./absent"]).fails_with(&["./absent", "neither a folder"]);
    sandbox.run(&["embed", "--device", "cuda"]).fails_with(&["GPU"]);
    let run = Run::of(&mut sandbox.command(&["embed"]), "{\"text\": \"tea\"}\n\n{\"txt\": 1}\n");
    run.fails_with(&["line 3", "missing field `text`"]);
    assert_eq!(run.out.lines().count(), 1);
}
