//! Every kernel that this processor can run, through the main job and the parallel readers.

use crate::sandbox::{EXAMPLES, Run, Sandbox, json_lines};

fn run_on(sandbox: &Sandbox, kernel: &str, args: &[&str], input: &str) -> Run {
    // More threads than searches can keep busy make it likely that one waits while the model loads.
    Run::of(sandbox.command(args).env("SKILLDB_KERNEL", kernel).env("RAYON_NUM_THREADS", "8"), input)
}

#[test]
fn each_kernel_builds_the_same_file_and_serves_parallel_searches() {
    let sandbox = Sandbox::new();
    let refusal = run_on(&sandbox, "abacus", &["embed"], "");
    refusal.fails_with(&["SKILLDB_KERNEL", "abacus", "rten"]);
    let (_, kernels) = refusal.err.trim().split_once("can run: ").unwrap();

    let skills = format!("{EXAMPLES}/skills");
    let labels = format!("{EXAMPLES}/paraphrases.jsonl");
    let requests = json_lines("query", &["my pods keep crashing"; 48]);
    let mut first = None;
    for kernel in kernels.split(", ") {
        run_on(&sandbox, kernel, &["index", &skills, "--embed", "cards", "--no-reuse", "--json"], "").json();
        let answers = run_on(&sandbox, kernel, &["query", "--batch"], &requests).lines();
        assert_eq!(answers.len(), 48);
        assert_eq!(answers[47]["results"][0]["id"], "operations/k8s-crash-loops");
        let evaluation = run_on(&sandbox, kernel, &["eval", &labels, "--json"], "").json();
        let audit = run_on(&sandbox, kernel, &["audit", "--json"], "").json();
        let outcome = (sandbox.read("skills.db"), answers, evaluation, audit);
        assert!(*first.get_or_insert_with(|| outcome.clone()) == outcome, "{kernel} differs");
    }
}
