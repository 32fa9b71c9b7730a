//! Writing one list in `metadata` as a string with commas.

use std::ops::Range;

use super::file::{CheckedEdit, SkillFile};
use super::guard::{Intent, Reason};
use crate::skill::parse::{self, MapEntry, SEPARATORS, Value};

/// Returns `text` as a YAML value, in quotes only if some reader needs them.
pub fn scalar(text: &str) -> String {
    let quoted = parse::double_quoted(text);
    let needs_escapes = quoted.contains("\\u") || text.contains(char::is_control);
    let reads_back =
        parse::skill("", String::new(), format!("---\nkey: {text}\n---\n")).is_ok_and(|parsed| {
            parsed.notes.is_empty() && parsed.root.get("key").is_some_and(|node| node.text() == Some(text))
        });
    if reads_back && !needs_escapes && !parse::is_typed(text) { text.to_owned() } else { quoted }
}

/// Whether the items that a list has now must all stay.
#[derive(Clone, Copy)]
pub enum OldItems {
    Keep,
    Replace,
}

/// Returns the edit that sets `metadata.KEY` to the items.
pub fn set_list(file: &SkillFile, key: &str, items: &[String], old: OldItems) -> Result<CheckedEdit, Reason> {
    if file.closing_fence() == 0 {
        return Err("it has no frontmatter");
    }
    if items.iter().any(|item| item.contains(SEPARATORS)) {
        return Err("an item has a comma in it, and would be split in two");
    }
    let text = items.join(", ");
    let (numbers, lines) = placed(file, key, &scalar(&text));
    let intent = match old {
        OldItems::Keep => Intent::ExtendList { key, text: &text },
        OldItems::Replace => Intent::ReplaceList { key, text: &text },
    };
    file.check(numbers, &lines, intent)
}

/// Returns the numbers of the lines to replace, which may be none, and the lines to put there.
pub fn placed(file: &SkillFile, key: &str, value: &str) -> (Range<usize>, Vec<String>) {
    let Some(metadata) = find(&file.parsed.root, "metadata") else {
        let fence = file.closing_fence();
        return (fence..fence, vec!["metadata:".to_owned(), format!("  {key}: {value}")]);
    };
    if let Some(present) = find(&metadata.node, key) {
        return rewritten(file, present, value);
    }
    let (above, indent) = match metadata.node.entries().last() {
        Some(sibling) => (last_line(file, sibling), indent_of(file.line(sibling.line))),
        None => (metadata.line, "  "),
    };
    (above + 1..above + 1, vec![format!("{indent}{key}: {value}")])
}

/// Finds a key as the reader does, or else one that has no value.
fn find<'a>(mapping: &'a parse::Node, key: &str) -> Option<&'a MapEntry> {
    mapping.entry(key).or_else(|| mapping.entries().iter().rfind(|entry| entry.key == key))
}

/// A comment on a one-line value stays at its end. Those inside a longer value go above its key, in order.
pub fn rewritten(file: &SkillFile, entry: &MapEntry, value: &str) -> (Range<usize>, Vec<String>) {
    let numbers = entry.line..last_line(file, entry) + 1;
    let indent = indent_of(file.line(entry.line));
    let mut comments = parse::comments(&file.parsed.document);
    comments.retain(|comment| numbers.contains(&comment.line));
    let mut pair = format!("{indent}{}: {value}", entry.key);
    if let Some(trailing) = comments.pop_if(|_| numbers.len() == 1) {
        pair.extend([" ", &trailing.text]);
    }
    let above = comments.iter().map(|comment| format!("{indent}{}", comment.text));
    (numbers, above.chain([pair]).collect())
}

/// Returns the last line of an entry's value, a closing bracket's included.
pub fn last_line(file: &SkillFile, entry: &MapEntry) -> usize {
    let is_empty = matches!(entry.node.value, Value::Null);
    let end = if is_empty { entry.line } else { entry.node.end_line.max(entry.line) };
    // A block of text takes in the blank lines after it.
    let end = (entry.line..=end).rfind(|&line| !file.line(line).trim().is_empty()).unwrap_or(end);
    end + usize::from(file.line(end + 1).trim_start().starts_with([']', '}']))
}

pub fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}
