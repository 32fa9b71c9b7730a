//! The lists that frontmatter declares: triggers, tags, related skills and the like.

use super::yaml::{Node, Value};
use super::{Fault, Note, lists};
use crate::skill::keys;
use crate::text::collapse;

/// One item of a list, with its line.
pub struct ListItem {
    pub text: String,
    pub line: usize,
}

/// Returns the items under the first of `keys` that is present. `lines` are the file's.
pub fn first(root: &Node, keys: &[&str], lines: &[&str]) -> Vec<ListItem> {
    keys.iter().find_map(|key| root.at(key)).map_or_else(Vec::new, |node| items(node, lines))
}

/// Returns the items under all of `keys`.
pub fn all(root: &Node, keys: &[&str]) -> Vec<String> {
    keys.iter()
        .filter_map(|key| root.at(key))
        .flat_map(|node| items(node, &[]))
        .map(|item| item.text)
        .collect()
}

/// Returns the example requests: a list's items or a string's lines. A comma is part of a request.
pub fn examples(root: &Node) -> Vec<String> {
    let requests: Vec<&str> = match keys::EXAMPLES.iter().find_map(|key| root.at(key)).map(|node| &node.value)
    {
        Some(Value::List(list)) => list.iter().filter_map(Node::text).collect(),
        Some(Value::Text { text, .. }) => {
            text.lines().map(|line| line.trim().trim_start_matches("- ")).collect()
        }
        _ => Vec::new(),
    };
    requests.into_iter().map(collapse).filter(|request| !request.is_empty()).collect()
}

/// Tells the author of triggers such as `["rye, spelt"]` how they were read, since clients read one trigger.
pub fn packed_triggers_note(root: &Node) -> Option<Note> {
    let (key, node) = keys::TRIGGERS.iter().find_map(|key| Some((key, root.at(key)?)))?;
    let packed = packed_list(node)?;
    let message = format!(
        "the only item of `{key}` has commas in it, and was read as {} triggers; make each an item of its own",
        items(node, &[]).len()
    );
    Some(Note { fault: Fault::Ambiguous, ..Note::new(packed.line, message) })
}

/// Returns a list's only item if a whole list is packed into it. Beside other items, a comma is part of a phrase.
fn packed_list(node: &Node) -> Option<&Node> {
    let Value::List(list) = &node.value else { return None };
    let [only] = &list[..] else { return None };
    let text = only.text()?;
    let is_packed = text.contains(lists::SEPARATORS)
        && !lists::has_doubtful_separator(text)
        && lists::split(text).len() > 1;
    is_packed.then_some(only)
}

fn items(node: &Node, lines: &[&str]) -> Vec<ListItem> {
    let node = packed_list(node).unwrap_or(node);
    let mut found = match &node.value {
        Value::Null => Vec::new(),
        Value::Text { text, .. } => located(lists::split(text), node, lines),
        Value::List(list) => list.iter().flat_map(|element| element_items(element, lines)).collect(),
        Value::Map(_) => {
            keys::PHRASES.iter().filter_map(|key| node.get(key)).flat_map(|node| items(node, lines)).collect()
        }
    };
    found.retain(|item| !item.text.is_empty());
    found
}

fn element_items(element: &Node, lines: &[&str]) -> Vec<ListItem> {
    let Some(text) = element.text() else { return items(element, lines) };
    let phrases = lists::all_quoted(text).unwrap_or_else(|| vec![text]);
    phrases.into_iter().map(|phrase| ListItem { text: collapse(phrase), line: element.line }).collect()
}

/// Follows the words of a string's items through the source, to learn on which line each item starts.
fn located(phrases: Vec<&str>, node: &Node, lines: &[&str]) -> Vec<ListItem> {
    let last_line = node.end_line.min(lines.len());
    let mut line = node.line;
    let mut rest = lines.get(line.saturating_sub(1)).copied().unwrap_or_default();
    let mut items = Vec::new();
    for phrase in phrases {
        let mut first_line = None;
        for word in phrase.split_whitespace() {
            while !rest.contains(word) && line < last_line {
                rest = lines[line];
                line += 1;
            }
            rest = rest.split_once(word).map_or("", |(_, after)| after);
            first_line.get_or_insert(line);
        }
        items.push(ListItem { text: collapse(phrase), line: first_line.unwrap_or(line) });
    }
    items
}

#[cfg(test)]
mod tests {
    use crate::skill::parse::{Fault, Parsed, skill};

    fn read(triggers: &str) -> Parsed {
        skill("bread", String::new(), format!("---\nname: bread\ntriggers: {triggers}\nx: 1\n---\n")).unwrap()
    }

    fn terms(triggers: &str) -> Vec<String> {
        read(triggers).skill.triggers.into_iter().map(|trigger| trigger.term).collect()
    }

    #[test]
    fn a_list_reads_the_same_however_it_is_typed() {
        for typed in [
            r#""rye", "durum wheat", "spelt""#,
            r#""rye" "durum wheat" "spelt""#,
            r#""rye," "durum wheat," or "spelt""#,
            r#""rye", durum wheat, spelt"#,
            r#""rye", "durum wheat", "spelt" # grains"#,
            "\"rye\",\n  \"durum wheat\",\n  \"spelt\",",
            "'rye'; 'durum wheat'; 'spelt'",
            r#"rye, "durum wheat", spelt"#,
            "“rye”, “durum wheat”, “spelt”",
            "`rye`, `durum wheat`, `spelt`",
            "「rye」「durum wheat」「spelt」",
            "[“rye”, “durum wheat”, “spelt”]",
            r#"["rye, durum wheat, spelt"]"#,
            "\n  - rye, durum wheat, spelt",
            "\n  - \"rye\", \"durum wheat\"\n  - spelt",
            r#"'["rye", "durum wheat", "spelt"]'"#,
            r#""[rye, durum wheat, spelt]""#,
            "|\n  - rye\n  - durum wheat\n  - spelt",
            "|\n  1. rye\n  2. durum wheat\n  3. spelt",
            "|\n  rye\n  durum wheat\n  spelt",
            "rye | durum wheat | spelt",
            "rye, durum wheat, and spelt",
        ] {
            assert_eq!(terms(typed), ["rye", "durum wheat", "spelt"], "{typed}");
        }
    }

    #[test]
    fn marks_inside_a_phrase_stay_there() {
        let cases: [(&str, &[&str]); 8] = [
            (r#"'"plan, build", "test, ship"'"#, &["plan, build", "test, ship"]),
            ("['plan, build', ship]", &["plan, build", "ship"]),
            ("1,000 rows, bulk load", &["1,000 rows", "bulk load"]),
            ("['1,000 rows']", &["1,000 rows"]),
            ("flour (rye, spelt), salt", &["flour (rye, spelt)", "salt"]),
            ("x, 'don't stop', rock 'n' roll", &["x", "don't stop", "rock 'n' roll"]),
            (r#"x, "no such file" error"#, &["x", r#""no such file" error"#]),
            ("xor, and gate", &["xor", "and gate"]),
        ];
        for (typed, expected) in cases {
            assert_eq!(terms(typed), expected, "{typed}");
        }
    }

    #[test]
    fn a_packed_list_is_reported() {
        let notes = read(r#"["rye, spelt"]"#).notes;
        assert_eq!(
            notes.iter().map(|note| (note.line, note.fault)).collect::<Vec<_>>(),
            [(3, Fault::Ambiguous)]
        );
        assert!(read("[rye, spelt]").notes.is_empty());
    }
}
