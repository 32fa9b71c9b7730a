//! A snapshot that may grow but not shrink.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::{Value, json};

use super::{promises_file, release_to_pin};

/// Things that exist, such as a JSON field, each with the values that it takes, such as the field's types.
#[derive(Default)]
pub struct Snapshot(BTreeMap<String, BTreeSet<String>>);

impl Snapshot {
    pub fn add(&mut self, key: impl ToString) -> &mut BTreeSet<String> {
        self.0.entry(key.to_string()).or_default()
    }

    pub fn add_value(&mut self, key: impl ToString, value: impl ToString) {
        self.add(key).insert(value.to_string());
    }

    /// Adds the type of `value`, and the path and type of all that it holds.
    pub fn add_json(&mut self, path: &str, value: &Value) {
        let kind = match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(number) if number.is_f64() => "number",
            Value::Number(_) => "integer",
            Value::String(_) => "string",
            Value::Array(items) => {
                items.iter().for_each(|item| self.add_json(&format!("{path}[]"), item));
                "array"
            }
            Value::Object(fields) => {
                fields.iter().for_each(|(name, field)| self.add_json(&format!("{path}.{name}"), field));
                "object"
            }
        };
        self.add_value(path, kind);
    }

    /// Keeps the object at `path` but not its fields, for one whose keys are not ours to promise.
    pub fn drop_fields_of(&mut self, path: &str) {
        let start = format!("{path}.");
        self.0.retain(|key, _| !key.starts_with(&start));
    }

    /// Fails unless this keeps the promises in the file. When a release is being pinned, it adds to the file first.
    #[track_caller]
    pub fn assert_keeps(&self, file: &str) {
        let path = promises_file(file);
        let mut pinned = Self::parse(&fs::read_to_string(&path).unwrap());
        if release_to_pin().is_some() {
            for (key, values) in &self.0 {
                pinned.0.entry(key.clone()).or_insert_with(|| values.clone());
            }
            fs::write(&path, pinned.to_text()).unwrap();
        }
        assert!(!pinned.0.is_empty(), "{file} pins nothing");
        let broken = self.breaks(&pinned);
        assert!(broken.is_empty(), "promises in {file} are broken:\n{}", broken.join("\n"));
    }

    fn breaks(&self, pinned: &Self) -> Vec<String> {
        let mut broken = Vec::new();
        for (key, promised) in &pinned.0 {
            let Some(found) = self.0.get(key) else {
                broken.push(format!("{key} is gone"));
                continue;
            };
            let is_now_always_null = found.len() == 1 && found.contains("null") && promised.len() > 1;
            if is_now_always_null || !found.is_subset(promised) {
                broken.push(format!("{key} was {promised:?}, and is {found:?}"));
            }
        }
        broken
    }

    fn parse(text: &str) -> Self {
        let mut snapshot = Self::default();
        for line in text.lines() {
            let (key, values) = line.split_once(" => ").unwrap_or((line, ""));
            snapshot.add(key).extend(values.split_terminator(" | ").map(str::to_owned));
        }
        snapshot
    }

    fn to_text(&self) -> String {
        let mut text = String::new();
        for (key, values) in &self.0 {
            let values: Vec<&str> = values.iter().map(String::as_str).collect();
            let arrow = if values.is_empty() { "" } else { " => " };
            text += &format!("{key}{arrow}{}\n", values.join(" | "));
        }
        text
    }
}

#[test]
fn a_removal_or_a_change_of_type_is_a_break_and_an_addition_is_not() {
    let shape = |value: Value| {
        let mut snapshot = Snapshot::default();
        snapshot.add_json("", &value);
        snapshot
    };
    let pinned = Snapshot::parse(&shape(json!({"count": 1, "ranks": [1, null]})).to_text());
    for (output, broken) in [
        (json!({"count": 2, "ranks": [3], "added": true}), None),
        (json!({"ranks": [1]}), Some(".count is gone")),
        (json!({"count": "1", "ranks": [1]}), Some(".count was")),
        (json!({"count": 1.5, "ranks": [1]}), Some(".count was")),
        (json!({"count": null, "ranks": [1]}), Some(".count was")),
        (json!({"count": 1, "ranks": [null]}), Some(".ranks[] was")),
    ] {
        let found = shape(output).breaks(&pinned);
        assert_eq!(found.len(), usize::from(broken.is_some()), "{found:?}");
        assert!(broken.is_none_or(|start| found[0].starts_with(start)), "{found:?}");
    }
}
