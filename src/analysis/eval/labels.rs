//! Reading labelled requests, in either of the two formats.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use walkdir::WalkDir;

use crate::error::{Failure, Remedy, Result};
use crate::files::read_text;
use crate::reader::Reader;
use crate::skill::discover::NEVER_ENTERED;

/// Larger JSON files in a folder are data, not tests.
const MAX_FOUND_BYTES: u64 = 4 << 20;

/// A request, with the skills that should and should not answer it.
#[derive(Clone, Debug, Deserialize)]
pub struct LabelledRequest {
    /// The request.
    pub query: String,
    /// The ids of the skills that fit it.
    #[serde(default)]
    pub relevant: Vec<String>,
    /// The ids of skills that are harmless: neither demanded nor blamed.
    #[serde(default)]
    pub acceptable: Vec<String>,
    /// For a request that holds several tasks, the ids that fit each.
    #[serde(default)]
    pub groups: Vec<Vec<String>>,
    /// What sort of request it is, for the report.
    #[serde(default, deserialize_with = "text_if_any")]
    pub kind: Option<String>,
    /// Any value that the prompts of one conversation share.
    #[serde(default)]
    pub session: Value,
    /// The ids of skills that must not fire on it.
    #[serde(default)]
    pub not_relevant: Vec<String>,
    /// Rank only the skills below this folder.
    #[serde(default)]
    pub under: Option<String>,
}

impl LabelledRequest {
    /// Every id that its labels name.
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        [&self.relevant, &self.acceptable, &self.not_relevant].into_iter().chain(&self.groups).flatten()
    }
}

/// Files may use the key for something else, such as a number.
fn text_if_any<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Value::deserialize(deserializer)?.as_str().map(str::to_owned))
}

#[derive(Deserialize)]
struct LabelEntry {
    #[serde(flatten)]
    request: LabelledRequest,
    should_trigger: Option<bool>,
}

/// Reads a file of labelled requests, or every `[{query, should_trigger}]` file below a folder.
///
/// A file is a JSON array or JSON lines. `should_trigger` is about `skill`, or else the skill whose folder holds the file.
/// For the hook a file `may_lack_labels`, since it is then a list of prompts that need no skill.
pub fn read_requests(
    index: &Reader,
    path: &Path,
    skill: Option<&str>,
    may_lack_labels: bool,
) -> Result<Vec<LabelledRequest>> {
    let files = if path.is_dir() { trigger_files(path)? } else { vec![path.to_owned()] };
    let mut requests = Vec::new();
    for file in &files {
        let mut subject = None;
        for LabelEntry { mut request, should_trigger } in entries(file)? {
            if let Some(should) = should_trigger {
                if subject.is_none() {
                    subject = Some(subject_of(index, file, skill)?);
                }
                if should { &mut request.relevant } else { &mut request.not_relevant }
                    .extend(subject.clone());
            }
            requests.push(request);
        }
    }
    let is_labelled = |request: &LabelledRequest| may_lack_labels || request.ids().next().is_some();
    if !requests.iter().any(is_labelled) {
        return Err(Failure::input(
            path,
            "it holds no request with `relevant`, `not_relevant` or `should_trigger`",
        ));
    }
    Ok(requests)
}

fn entries(file: &Path) -> Result<Vec<LabelEntry>> {
    let text = read_text(file)?;
    let entries = if text.trim_start().starts_with('[') {
        serde_json::from_str(&text)
    } else {
        serde_json::Deserializer::from_str(&text).into_iter().collect()
    };
    entries.map_err(|cause| Failure::input(file, format!("it is not a list of labelled requests: {cause}")))
}

fn trigger_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| NEVER_ENTERED.iter().all(|name| entry.file_name() != *name)) {
        let entry = entry.map_err(|cause| Failure::input(folder, cause))?;
        let is_json = entry.file_type().is_file()
            && entry.path().extension().is_some_and(|extension| extension == "json");
        if !is_json || entry.metadata().is_ok_and(|metadata| metadata.len() > MAX_FOUND_BYTES) {
            continue;
        }
        // A test file with a syntax error is kept, so that it is reported rather than passed over.
        let is_test = |text: String| match serde_json::from_str::<Value>(&text) {
            Ok(json) => json[0].get("should_trigger").is_some(),
            Err(_) => text.trim_start().starts_with('[') && text.contains("\"should_trigger\""),
        };
        if read_text(entry.path()).is_ok_and(is_test) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// The id of the skill that a file's `should_trigger` labels are about.
fn subject_of(index: &Reader, file: &Path, named: Option<&str>) -> Result<String> {
    if let Some(name) = named {
        return Ok(index.skill(name)?.summary.id);
    }
    let path = std::path::absolute(file).map_err(Failure::io(file))?;
    let skills = index.skills(None, None)?;
    for folder in path.ancestors().skip(1) {
        if let Some(skill) =
            skills.iter().filter(|skill| folder.ends_with(&skill.id)).max_by_key(|skill| skill.id.len())
        {
            return Ok(skill.id.clone());
        }
    }
    // Under a labelled root, or in a tree of tests beside the skills, only a name matches.
    let names = path.ancestors().skip(1).take(3).filter_map(Path::file_name).chain(path.file_stem());
    let found = names.filter_map(|name| index.skill(name.to_str()?).ok()).next();
    found.map(|skill| skill.summary.id).ok_or_else(|| {
        Failure::input(file, "it is in no indexed skill's folder").with_remedy(Remedy::NameSkill)
    })
}
