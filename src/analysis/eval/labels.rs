//! Reading labelled requests for the skills of an index.

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::{Failure, Remedy, Result};
use crate::reader::Reader;
use crate::skill::Resolver;
use crate::skill::requests::{LabelledRequest, TestSet};
use crate::store::Summary;

/// Reads a file of labelled requests, or every test file below a folder.
///
/// A request that names no skill is about `skill`, or else the skill that its file names or lies beside.
/// For the hook a file `may_lack_labels`, since it is then a list of prompts that need no skill.
pub fn read_tests(
    index: &Reader,
    path: &Path,
    skill: Option<&str>,
    may_lack_labels: bool,
) -> Result<TestSet> {
    let subject = skill.map(|name| index.store.summary(index.find(name)?)).transpose()?;
    read_among(&index.store.summaries()?, path, subject.as_ref(), may_lack_labels)
}

/// Reads requests for a comparison. A label may name a skill of either index, or losing that skill would go unnoticed.
pub fn read_requests(old: &Reader, new: &Reader, path: &Path) -> Result<Vec<LabelledRequest>> {
    let both = old.store.summaries()?.into_iter().chain(new.store.summaries()?);
    let by_id: BTreeMap<String, Summary> = both.map(|skill| (skill.id.clone(), skill)).collect();
    Ok(read_among(&Vec::from_iter(by_id.into_values()), path, None, false)?.requests)
}

/// The skills are sorted by id.
fn read_among(
    skills: &[Summary],
    path: &Path,
    subject: Option<&Summary>,
    may_lack_labels: bool,
) -> Result<TestSet> {
    let resolver = Resolver::new(skills.iter().map(|skill| (skill.id.as_str(), skill.name.as_str())));
    let tests = TestSet::read(path, &resolver, subject.map(|skill| skill.id.as_str()))?;
    if tests.requests.iter().any(|request| may_lack_labels || request.is_labelled()) {
        return Ok(tests);
    }
    let mut cause = "it holds no request with a skill that should or should not answer it".to_owned();
    if let Some(first) = tests.passed_over.first() {
        cause += &format!(" (passed over {first})");
    }
    if !tests.requests.is_empty() {
        return Err(Failure::input(path, cause).with_remedy(Remedy::NameSkill));
    }
    let line = serde_json::json!({"query": "what a user asks", "relevant": Vec::from_iter(skills.first().map(|skill| &skill.id))});
    Err(Failure::input(path, format!("{cause}; write a .jsonl file with lines such as {line}")))
}
