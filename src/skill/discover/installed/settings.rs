//! Reading the clients' settings files, which are JSON, JSON with comments, or TOML.

use std::path::{Path, PathBuf};

use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_json::Value;

use crate::error::{Failure, Result};
use crate::files::read_found_text;
use crate::skill::Problem;

/// Strict JSON or, for a client that `is_lenient`, JSON with comments and trailing commas.
pub fn json_dialect(is_lenient: bool) -> ParseOptions {
    ParseOptions {
        allow_comments: is_lenient,
        allow_trailing_commas: is_lenient,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

/// What a settings file holds. One that is missing or empty holds null.
pub fn read_settings(file: &Path) -> Result<Value> {
    if !file.exists() {
        return Ok(Value::Null);
    }
    let text = read_found_text(file)?;
    if file.extension().is_some_and(|extension| extension == "toml") {
        toml::from_str(&text)
            .map_err(|cause| Failure::input(file, format!("it is not valid TOML: {}", cause.message())))
    } else {
        parse_to_ast(&text, &CollectOptions::default(), &json_dialect(true))
            .map(|parsed| parsed.value.map(Value::from).unwrap_or_default())
            .map_err(|cause| Failure::input(file, format!("it is not valid JSON: {cause}")))
    }
}

/// The files' settings as one, where a later value wins and lists add up. Like a client, it passes over a
/// broken file.
pub fn merged_settings(files: &[PathBuf]) -> Value {
    let mut merged = Value::Null;
    for layer in files.iter().filter_map(|file| read_settings(file).ok()) {
        merge(&mut merged, layer);
    }
    merged
}

fn merge(weaker: &mut Value, stronger: Value) {
    match (weaker, stronger) {
        (_, Value::Null) => {}
        (Value::Object(weaker), Value::Object(stronger)) => {
            for (key, value) in stronger {
                merge(weaker.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(weaker), Value::Array(stronger)) => weaker.extend(stronger),
        (weaker, stronger) => *weaker = stronger,
    }
}

/// A string, or each string of a list.
pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

/// The members of an object, and none for anything else.
pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The paths that a search looked at. While none of them changes, it would find the same.
#[derive(Default)]
pub struct Trail {
    pub paths: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

impl Trail {
    pub fn read(&mut self, file: &Path) -> Value {
        self.paths.push(file.to_owned());
        read_settings(file).unwrap_or_else(|failure| {
            self.problems.push(Problem::new(file, None, format!("passed over, as {}", failure.cause())));
            Value::Null
        })
    }

    /// The folders in `folder`, by name.
    pub fn subfolders(&mut self, folder: &Path) -> Vec<PathBuf> {
        self.paths.push(folder.to_owned());
        subfolders(folder)
    }
}

pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    found.sort();
    found
}
