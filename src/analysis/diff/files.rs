//! Which of a skill's files, lines and frontmatter keys differ between two indexes.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use crate::error::Result;
use crate::skill::discover::{is_markdown, is_script};
use crate::store::{BundleEntry, Store};
use crate::text::decode;

/// After this long, a diff of two very different texts settles for a longer form.
const DIFF_TIME: Duration = Duration::from_secs(2);

/// A file that was added to a skill, removed from it or changed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FileChange {
    /// The new id of the skill or document.
    pub id: String,
    /// Relative to the skill's folder.
    pub file: String,
    /// `added`, `removed` or `changed`.
    pub change: &'static str,
    /// Lines that it gained, if the indexes hold its text.
    pub lines_added: usize,
    /// Lines that it lost.
    pub lines_removed: usize,
    /// The hunks of a unified diff. It is empty for a file whose text the indexes do not hold.
    pub diff: String,
}

/// A frontmatter key whose value differs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KeyChange {
    /// The new id of the skill or document.
    pub id: String,
    /// Its path, as in `metadata.version`.
    pub key: String,
    /// The old value, or null.
    pub was: Value,
    /// The new one.
    pub now: Value,
}

/// What an index knows of one file.
#[derive(Default)]
pub struct FileState {
    markdown: Option<String>,
    /// A hash of its bytes where those are not just its Markdown, and its run bit.
    identity: (Option<[u8; 16]>, bool),
    bundled: Option<BundleEntry>,
}

/// A skill's files in one index.
pub struct SkillFiles<'a> {
    store: &'a Store,
    pub files: BTreeMap<String, FileState>,
    pub frontmatter: Value,
}

impl<'a> SkillFiles<'a> {
    /// Reads those files that `other` would know of too, so that the way an index was built is no change.
    pub fn read(store: &'a Store, number: u32, other: &Store) -> Result<Self> {
        let mut files: BTreeMap<String, FileState> = BTreeMap::new();
        for file in store.files(number)? {
            files.entry(file.path.clone()).or_default().markdown = Some(store.file_text(&file)?);
        }
        let lists_scripts = other.has_sources() || other.settings.bundle;
        let are_bundles = store.settings.bundle && other.settings.bundle;
        for script in store.scripts(number)?.into_iter().filter(|_| lists_scripts && !are_bundles) {
            files.entry(script.path).or_default().identity = (Some(script.hash), script.executable);
        }
        for entry in store.bundle(number)? {
            if are_bundles || (lists_scripts && is_script(&entry.path, entry.executable)) {
                let state = files.entry(entry.path.clone()).or_default();
                (state.identity, state.bundled) = ((entry.hash, entry.executable), Some(entry));
            }
        }
        Ok(Self { store, files, frontmatter: store.frontmatter(number)? })
    }

    /// What a skill that is new had before.
    pub fn none(store: &'a Store) -> Self {
        Self { store, files: BTreeMap::new(), frontmatter: Value::Null }
    }

    /// The paths of the files that differ from those of `newer`.
    pub fn differing<'b>(&'b self, newer: &'b Self) -> Vec<&'b str> {
        let paths: BTreeSet<&String> = self.files.keys().chain(newer.files.keys()).collect();
        let state = |skill: &'b Self, path| skill.files.get(path).map(|file| (&file.markdown, file.identity));
        paths
            .into_iter()
            .filter(|&path| state(self, path) != state(newer, path))
            .map(String::as_str)
            .collect()
    }

    /// A file's text, which is empty for a file that is not there, and `None` for one that is not held as text.
    pub fn text(&self, path: &str) -> Result<Option<String>> {
        let Some(file) = self.files.get(path) else { return Ok(Some(String::new())) };
        let Some(entry) = file.bundled.clone().filter(|_| file.markdown.is_none()) else {
            return Ok(file.markdown.clone());
        };
        let bytes = self.store.bundled_file(entry)?.content.unwrap_or_default();
        Ok(decode(&bytes).ok().map(|decoded| decoded.text))
    }

    pub fn has_script(&self, path: &str) -> bool {
        !is_markdown(path) && self.files.get(path).is_some_and(|file| is_script(path, file.identity.1))
    }

    pub fn file_change(&self, newer: &Self, id: &str, path: &str) -> Result<FileChange> {
        let change = match (self.files.contains_key(path), newer.files.contains_key(path)) {
            (false, _) => "added",
            (_, false) => "removed",
            _ => "changed",
        };
        let (old, new) = self.text(path)?.zip(newer.text(path)?).unwrap_or_default();
        let lines = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&old, &new);
        let count = |tag| lines.iter_all_changes().filter(|line| line.tag() == tag).count();
        Ok(FileChange {
            id: id.to_owned(),
            file: path.to_owned(),
            change,
            lines_added: count(ChangeTag::Insert),
            lines_removed: count(ChangeTag::Delete),
            diff: lines.unified_diff().context_radius(1).missing_newline_hint(false).to_string(),
        })
    }

    pub fn key_changes(&self, newer: &Self, id: &str) -> Vec<KeyChange> {
        let [old, new] = [self, newer].map(|skill| leaves(&skill.frontmatter));
        let keys: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
        let value = |values: &BTreeMap<String, &Value>, key: &String| {
            values.get(key).copied().cloned().unwrap_or_default()
        };
        let change = |key: &String| KeyChange {
            id: id.to_owned(),
            key: key.clone(),
            was: value(&old, key),
            now: value(&new, key),
        };
        keys.into_iter().filter(|&key| old.get(key) != new.get(key)).map(change).collect()
    }
}

/// Each value that is no map, by its dotted path.
fn leaves(frontmatter: &Value) -> BTreeMap<String, &Value> {
    let mut found = BTreeMap::new();
    for (key, value) in frontmatter.as_object().into_iter().flatten() {
        if value.is_object() {
            found.extend(leaves(value).into_iter().map(|(inner, value)| (format!("{key}.{inner}"), value)));
        } else {
            found.insert(key.clone(), value);
        }
    }
    found
}
