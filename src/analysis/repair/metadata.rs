//! Writing one key of `metadata`, and nothing else.

use serde_json::Value as Json;

use super::file::SourceFile;
use crate::skill::parse::{self, Node, Parsed, Value};

/// `text` as a YAML value, in quotes only if it needs them.
pub fn scalar(text: &str) -> String {
    let read = parse::skill("", String::new(), format!("---\nkey: {text}\n---\n"))
        .ok()
        .filter(|parsed| parsed.notes.is_empty());
    // Other readers would take these for a number or a boolean.
    let is_typed =
        text.parse::<f64>().is_ok() || ["yes", "no", "on", "off"].contains(&text.to_lowercase().as_str());
    let is_plain = !is_typed
        && read.is_some_and(|parsed| parsed.root.get("key").is_some_and(|node| node.to_json() == text));
    if is_plain { text.to_owned() } else { Json::from(text).to_string() }
}

impl SourceFile {
    /// Sets `metadata.KEY` to the items joined by commas. False if that cannot be done safely.
    pub fn set_metadata(&mut self, key: &str, items: &[String], step: impl Into<String>) -> bool {
        let (text, root) = (items.join(", "), &self.parsed.root);
        if self.parsed.document.body_start == 0 || items.iter().any(|item| item.contains(parse::SEPARATORS)) {
            return false;
        }
        let indent = |line: usize| {
            self.line(line)[..self.line(line).len() - self.line(line).trim_start().len()].to_owned()
        };
        let metadata = root.entries().iter().rfind(|entry| entry.key.eq_ignore_ascii_case("metadata"));
        let siblings = metadata.map_or(&[][..], |entry| entry.node.entries());
        let present = metadata
            .and_then(|entry| entry.node.entry(key))
            .or_else(|| siblings.iter().rfind(|entry| entry.key == key));
        let key = present.map_or(key, |entry| &entry.key).to_owned();
        let pair = format!("{key}: {}", scalar(&text));
        let (numbers, new) = match (present, siblings.last(), metadata) {
            // A mapping is another client's dialect.
            (Some(entry), ..) if matches!(entry.node.value, Value::Map(_)) => return false,
            (Some(entry), ..) => {
                let numbers = entry.line..self.last_line(entry.line, &entry.node) + 1;
                let old = entry.node.flattened();
                let mut comments = numbers
                    .clone()
                    .filter_map(|line| comment(self.line(line), &old))
                    .map(str::to_owned)
                    .collect::<Vec<_>>();
                let trailing = comments
                    .pop_if(|_| numbers.len() == 1)
                    .map(|comment| format!(" {comment}"))
                    .unwrap_or_default();
                let lines =
                    comments.into_iter().chain([pair + &trailing]).map(|line| indent(entry.line) + &line);
                (numbers, lines.collect())
            }
            (None, Some(last), _) => {
                let after = self.last_line(last.line, &last.node) + 1;
                (after..after, vec![indent(last.line) + &pair])
            }
            (None, None, Some(empty)) => (empty.line + 1..empty.line + 1, vec![format!("  {pair}")]),
            (None, None, None) => (
                self.closing_fence()..self.closing_fence(),
                vec!["metadata:".to_owned(), format!("  {pair}")],
            ),
        };
        self.edit(numbers, &new, step, |old, new| {
            let mut expected = old.skill.frontmatter.clone();
            let name = old.root.entry("metadata").map_or("metadata", |entry| &entry.key);
            let is_settable = expected[name].is_object() || expected[name].is_null();
            if is_settable {
                expected[name][&key] = text.as_str().into();
            }
            is_settable && new.skill.frontmatter == expected && has_no_new_fault(old, new)
        })
    }

    pub fn closing_fence(&self) -> usize {
        self.parsed.document.text[..self.parsed.document.body_start].lines().count()
    }

    /// The last line of the value whose key is on `key_line`, a closing bracket's included.
    fn last_line(&self, key_line: usize, node: &Node) -> usize {
        let end = if matches!(node.value, Value::Null) { key_line } else { node.end_line.max(key_line) };
        // A block of text takes in the blank lines after it.
        let end = (key_line..=end).rfind(|&line| !self.line(line).trim().is_empty()).unwrap_or(end);
        end + usize::from(self.line(end + 1).trim_start().starts_with([']', '}']))
    }
}

pub fn has_no_new_fault(old: &Parsed, new: &Parsed) -> bool {
    new.notes.len() <= old.notes.len()
}

/// The comment on a line of a value. A `#` that is part of `value` is none.
fn comment<'a>(line: &'a str, value: &str) -> Option<&'a str> {
    let starts =
        line.match_indices('#').map(|(at, _)| at).filter(|&at| at == 0 || line[..at].ends_with([' ', '\t']));
    starts
        .map(|at| &line[at..])
        .find(|rest| !value.contains(rest.split(['"', '\'']).next().unwrap_or(rest).trim_end()))
}
