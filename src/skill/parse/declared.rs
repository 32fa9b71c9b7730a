//! Triggers, tags and related skills in frontmatter, under the keys that each dialect uses.

use super::yaml::{Node, Value};
use crate::skill::keys;
use crate::text::collapse;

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
            keys::PHRASES.iter().filter_map(|key| node.get(key)).flat_map(|node| items(node, lines)).collect()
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
