//! Triggers, tags and related skills in frontmatter, under the keys that each dialect uses.

use super::yaml::{Node, Value};
use crate::text::collapse;

/// The first that is present counts.
pub const TRIGGER_KEYS: [&str; 7] = [
    "metadata.triggers",
    "triggers",
    "metadata.trigger",
    "trigger",
    "metadata.trigger-phrases",
    "trigger-phrases",
    "trigger-keywords",
];
/// The first that is present counts.
pub const RELATED_KEYS: [&str; 7] = [
    "metadata.related-skills",
    "related-skills",
    "metadata.hermes.related-skills",
    "metadata.related",
    "related",
    "metadata.see-also",
    "see-also",
];
pub const TAG_KEYS: [&str; 8] = [
    "keywords",
    "metadata.keywords",
    "metadata.keyword",
    "tags",
    "metadata.tags",
    "metadata.labels",
    "metadata.hermes.tags",
    "metadata.skillport.tags",
];
pub const ANTI_TRIGGER_KEYS: [&str; 4] =
    ["metadata.anti-triggers", "anti-triggers", "metadata.triggers.none-of", "triggers.none-of"];
/// Where a mapping keeps phrases. Its other keys hold file globs and the like.
const PHRASE_KEYS: [&str; 5] = ["keywords", "phrases", "all-of", "any-of", "name"];
pub const SEPARATORS: [char; 5] = [',', ';', '，', '；', '、'];

/// One item of a list, with its line.
pub struct Item {
    pub text: String,
    pub line: usize,
}

/// The items under the first of `keys` that is present. `lines` are the file's.
pub fn first(root: &Node, keys: &[&str], lines: &[&str]) -> Vec<Item> {
    keys.iter().find_map(|key| root.at(key)).map_or_else(Vec::new, |node| items(node, lines))
}

/// The items under all of `keys`.
pub fn all(root: &Node, keys: &[&str]) -> Vec<String> {
    keys.iter()
        .filter_map(|key| root.at(key))
        .flat_map(|node| items(node, &[]))
        .map(|item| item.text)
        .collect()
}

fn items(node: &Node, lines: &[&str]) -> Vec<Item> {
    let mut found = match &node.value {
        Value::Null => Vec::new(),
        Value::Text { text, .. } => split(text, node, lines),
        Value::List(list) => {
            let item = |node: &Node| match node.text() {
                Some(text) => vec![Item { text: collapse(text), line: node.line }],
                None => items(node, lines),
            };
            list.iter().flat_map(item).collect()
        }
        Value::Map(_) => {
            PHRASE_KEYS.iter().filter_map(|key| node.get(key)).flat_map(|node| items(node, lines)).collect()
        }
    };
    found.retain(|item| !item.text.is_empty());
    found
}

fn split(text: &str, node: &Node, lines: &[&str]) -> Vec<Item> {
    // With separators a line may break in mid-phrase; without them each line is an item.
    let parts: Vec<&str> =
        if text.contains(SEPARATORS) { text.split(SEPARATORS).collect() } else { text.lines().collect() };
    let mut line = node.line;
    let mut rest = lines.get(line.saturating_sub(1)).copied().unwrap_or_default();
    let item = |part: &str| {
        // Follow the words through the source, to learn where each item starts.
        let mut first_line = None;
        for word in part.split_whitespace() {
            while !rest.contains(word) && line < node.end_line.min(lines.len()) {
                (rest, line) = (lines[line], line + 1);
            }
            rest = rest.split_once(word).map_or("", |(_, after)| after);
            first_line.get_or_insert(line);
        }
        Item { text: collapse(part), line: first_line.unwrap_or(line) }
    };
    parts.into_iter().map(item).collect()
}
