//! The MCP tools, their schemas and their answers, and the methods of the skills extension.

use serde_json::Value;

use super::snapshot::Snapshot;
use super::{run, sandbox_with_inputs};

#[test]
fn every_tool_keeps_its_arguments_and_the_fields_of_its_answer() {
    let sandbox = sandbox_with_inputs();
    run(&sandbox, "index lib --json").json();
    run(&sandbox, "index tuesday --docs tuesday-notes --db tuesday.db --reuse-from skills.db --json").json();
    let mut snapshot = Snapshot::default();
    let conversations = ["serve < mcp.jsonl", "serve --db tuesday.db < mcp-0.2.jsonl"];
    for reply in conversations.into_iter().flat_map(|line| run(&sandbox, line).lines()) {
        // The requests in the files have their tool or method as their id.
        let id = reply["id"].as_str().unwrap();
        if id == "tools/list" {
            reply["result"]["tools"]
                .as_array()
                .unwrap()
                .iter()
                .for_each(|tool| add_tool(&mut snapshot, tool));
            continue;
        }
        snapshot.add_json(&format!("{id} reply $"), &reply);
        if let Some(is_error) = reply["result"].get("isError") {
            snapshot.add_value(format!("{id} is an error"), is_error);
        }
        if let Some(code) = reply["error"].get("code") {
            snapshot.add_value(format!("{id} error code"), code);
        }
        if let Ok(answer) =
            serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap_or_default())
        {
            snapshot.add_json(&format!("{id} text $"), &answer);
        }
    }
    // A skill's author chooses these keys.
    snapshot.drop_fields_of("skills/list reply $.result.skills[].frontmatter");
    snapshot.drop_fields_of("skills/get reply $.result.skill.frontmatter");
    snapshot.assert_keeps("mcp.snap");
}

fn add_tool(snapshot: &mut Snapshot, tool: &Value) {
    let name = tool["name"].as_str().unwrap();
    let schema = &tool["inputSchema"];
    snapshot.add(format!("{name} requires")).extend(names(&schema["required"]));
    for (hint, value) in tool["annotations"].as_object().unwrap() {
        snapshot.add_value(format!("{name} {hint}"), value);
    }
    for (argument, property) in schema["properties"].as_object().unwrap() {
        for kind in accepted(property) {
            snapshot.add(format!("{name} argument {argument} takes {kind}"));
        }
        // A constraint may be dropped, but not added or changed.
        let constraints = snapshot.add(format!("{name} argument {argument} has"));
        for (keyword, value) in property.as_object().unwrap() {
            if !["type", "anyOf", "description"].contains(&keyword.as_str()) {
                constraints.insert(format!("{keyword} {value}"));
            }
        }
    }
}

/// The types and the fixed values that a schema accepts, in any of its alternatives.
fn accepted(schema: &Value) -> Vec<String> {
    let alternatives =
        ["anyOf", "oneOf"].into_iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
    let mut found = names(&schema["type"]);
    found.extend(schema.get("const").map(Value::to_string));
    found.extend(alternatives.flat_map(accepted));
    found
}

/// JSON Schema gives one name as a string, and several as an array.
fn names(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
