//! Finding test files, and reading them as JSON, JSON Lines or YAML.

use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use super::entries::{EntryFinder, TestEntry};
use crate::error::{Failure, Result};
use crate::files::{read_found_text, read_text};
use crate::skill::Problem;
use crate::skill::discover::NEVER_ENTERED;

/// Larger files in a folder are data, not tests.
const MAX_FOUND_BYTES: u64 = 4 << 20;
/// A path with one of these in it is taken for a test's.
const TEST_WORDS: [&str; 7] = ["eval", "test", "trigger", "routing", "queries", "requests", "-workspace"];
/// The old copy of a skill that skill-creator keeps in its workspace.
const SNAPSHOT: &str = "skill-snapshot";

pub struct TestFile {
    pub path: PathBuf,
    pub entries: Vec<TestEntry>,
    /// The number of items that stand among its requests and are none.
    pub skipped: usize,
}

impl TestFile {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &read_text(path)?)
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        // A pipe has no extension, so the text decides then.
        let is_yaml = has_extension(path, &["yaml", "yml"])
            || !(has_extension(path, &["json", "jsonl"]) || text.trim_start().starts_with(['[', '{']));
        let values: Result<Vec<Value>, String> = if is_yaml {
            serde_saphyr::from_multiple(text).map_err(|cause| cause.without_snippet().to_string())
        } else {
            let values = serde_json::Deserializer::from_str(text).into_iter();
            values.collect::<Result<_, _>>().map_err(|cause| cause.to_string())
        };
        let values = values.map_err(|cause| {
            Failure::input(path, format!("it is not a list of labelled requests: {cause}"))
        })?;
        let mut finder = EntryFinder::default();
        finder.visit(&Value::Array(values), None);
        Ok(Self { path: path.to_owned(), entries: finder.entries, skipped: finder.skipped })
    }

    fn has_labels(&self) -> bool {
        self.entries.iter().any(|entry| entry.should_trigger.is_some() || entry.request.is_labelled())
    }
}

/// The test files below a folder: those with labels, and those with requests whose paths speak of tests.
pub fn below(folder: &Path, passed_over: &mut Vec<Problem>) -> Result<Vec<TestFile>> {
    let mut files = Vec::new();
    let top = std::path::absolute(folder).map_err(Failure::io(folder))?;
    let mut walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(|cause| Failure::input(folder, cause))?;
        let path = entry.path();
        if entry.file_type().is_dir() {
            if entry.depth() > 0 && entry.file_name() == SNAPSHOT {
                passed_over.push(Problem::new(path, None, "it is an old copy of a skill"));
                walk.skip_current_dir();
            } else if NEVER_ENTERED.iter().any(|name| entry.file_name() == *name) {
                walk.skip_current_dir();
            }
            continue;
        }
        if !has_extension(path, &["json", "jsonl", "yaml", "yml"]) {
            continue;
        }
        let shown =
            Path::new(top.file_name().unwrap_or_default()).join(path.strip_prefix(folder).unwrap_or(path));
        let shown = shown.to_string_lossy().to_lowercase();
        let is_named_test = TEST_WORDS.iter().any(|word| shown.contains(word));
        let text = if entry.metadata().is_ok_and(|metadata| metadata.len() > MAX_FOUND_BYTES) {
            Err(Failure::input(path, format!("it is over {} MiB", MAX_FOUND_BYTES >> 20)))
        } else {
            read_found_text(path)
        };
        // A broken set of trigger tests must fail a check, rather than leave it with less to do.
        let is_trigger_set = text.as_ref().is_ok_and(|text| text.contains("\"should_trigger\""));
        match text.and_then(|text| TestFile::parse(path, &text)) {
            Ok(file) if file.has_labels() || (is_named_test && !file.entries.is_empty()) => files.push(file),
            Err(failure) if is_trigger_set => return Err(failure),
            Ok(_) if is_named_test => passed_over.push(Problem::new(path, None, "it holds no request")),
            Err(failure) if is_named_test => passed_over.push(Problem::new(path, None, failure.cause())),
            _ => {}
        }
    }
    Ok(files)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}
