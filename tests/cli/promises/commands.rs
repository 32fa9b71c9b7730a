//! Exit statuses and JSON fields, from running the lines of `commands.txt` in order.

use std::fs;

use serde_json::{Deserializer, Value};

use super::snapshot::Snapshot;
use super::{promises_file, run, sandbox_with_inputs};

#[test]
fn every_command_keeps_its_exit_statuses_and_json_fields() {
    let sandbox = sandbox_with_inputs();
    let script = fs::read_to_string(promises_file("commands.txt")).unwrap();
    let mut statuses = Snapshot::default();
    let mut fields = Snapshot::default();
    let mut output_name = "";
    for line in script.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with('[') {
            output_name = line.trim_matches(['[', ']']);
            continue;
        }
        let run = run(&sandbox, line);
        statuses.add_value(line, run.code);
        if output_name != "text" {
            for value in Deserializer::from_str(&run.out).into_iter::<Value>() {
                let value = value.unwrap_or_else(|cause| panic!("`{line}` printed no JSON: {cause}"));
                fields.add_json(&format!("{output_name} $"), &value);
            }
        }
    }
    fields.add_json("baseline file $", &serde_json::from_slice(&sandbox.read("accepted.json")).unwrap());
    for request in Deserializer::from_slice(&sandbox.read("logged.jsonl")).into_iter::<Value>() {
        fields.add_json("stats file $", &request.unwrap());
    }
    // These hold parts of the agents' own settings, whose keys include the names of skills.
    for part in ["added", "removed", "left"] {
        fields.drop_fields_of(&format!("setup $.agents[].files[].{part}"));
    }
    statuses.assert_keeps("exit-statuses.snap");
    fields.assert_keeps("json-fields.snap");
}
