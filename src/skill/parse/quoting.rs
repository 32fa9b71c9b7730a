//! Quoting a frontmatter value that YAML rejects or cuts short, so that it reads as its author meant it.

use std::sync::LazyLock;

use regex::Regex;

use super::lists;
use crate::skill::keys;

/// A `key: value` or `- value` line, up to the value.
static LEAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^( *)(?:([\w.-]+):|-)(?: +|$)").expect("a valid pattern"));

/// Words that open a comment even with no space after the `#`.
const COMMENT_MARKERS: [&str; 6] = ["todo", "fixme", "note", "xxx", "hack", "noqa"];

/// More words than this in quotes are a whole value rather than a name.
const MAX_NAME_WORDS: usize = 4;

/// The frontmatter with one value in quotes.
pub struct Quoted {
    /// All its lines. The value's further lines are left blank, so that line numbers stay true.
    pub lines: Vec<String>,
    /// The value's own lines, if its author can have meant nothing else, so that they may be written back.
    pub repair: Option<Vec<String>>,
}

/// Quotes the value that starts on line `at`. Returns `None` if no value starts there.
pub fn quote_value(lines: &[String], at: usize) -> Option<Quoted> {
    let lead = LEAD.captures(&lines[at])?;
    let key = lead.get(2).map(|key| key.as_str());
    let first = lines[at][lead[0].len()..].trim();
    let is_block_marker = first.len() <= 3 && first.starts_with(['|', '>']);
    let is_description = key.is_some_and(|key| key.eq_ignore_ascii_case("description"));
    if is_block_marker || (first.is_empty() && !is_description) {
        return None;
    }
    let further = continuation(&lines[at + 1..], lead[1].len());
    let parts = std::iter::once(first).chain(further.iter().map(|line| line.trim()));
    let value = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
    let (written, is_faithful) = rewrite(&value, key);

    let own_lines = at..at + 1 + further.len();
    let mut repaired = lines.to_vec();
    repaired[own_lines.clone()].fill(String::new());
    repaired[at] = format!("{} {written}", lead[0].trim_end());
    let is_certain = is_faithful
        && further.iter().all(|line| is_prose(line))
        && !uses_properties(&value, lines)
        && only_text_follows_hashes(&value, key);
    let repair = is_certain.then(|| repaired[own_lines].to_vec());
    Some(Quoted { lines: repaired, repair })
}

/// Writes `text` in double quotes, as YAML 1.1 and 1.2 both read it.
pub fn double_quoted(text: &str) -> String {
    let mut quoted = String::new();
    for c in serde_json::Value::from(text).to_string().chars() {
        // JSON allows these, but YAML forbids them or takes them for line breaks.
        if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') {
            quoted.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            quoted.push(c);
        }
    }
    quoted
}

/// Returns the lines that go on with a value whose key has this indent, less any blank ones at their end.
fn continuation(below: &[String], indent: usize) -> &[String] {
    let continues = |line: &&String| line.trim().is_empty() || line.len() - line.trim_start().len() > indent;
    let further = &below[..below.iter().take_while(continues).count()];
    &further[..further.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1)]
}

/// Returns the value as valid YAML, and whether that surely keeps its meaning.
fn rewrite(value: &str, key: Option<&str>) -> (String, bool) {
    // A list with one awkward item, like `[input, @if]`, stays a list.
    if let Some(items) = flow_items(value) {
        let has_mapping = items.iter().any(|item| item.starts_with('{') || item.contains(": "));
        let has_alias = items.iter().any(|item| item.starts_with(['&', '!']));
        return (flow_list(&items, list_item), !has_mapping && !has_alias);
    }
    if key.is_none_or(keys::holds_list) && value.starts_with(['"', '\'']) {
        let before_comment = value.split_once(" #").and_then(|(list, _)| lists::all_quoted(list));
        let whole = lists::all_quoted(value);
        let has_escapes = value.contains('\\') || value.contains("''");
        let is_faithful = whole.is_some() && key.is_some() && !has_escapes;
        let items = whole.or(before_comment).unwrap_or_else(|| lists::split(value));
        if items.len() > 1 {
            return (flow_list(&items, double_quoted), is_faithful);
        }
    }
    // Quotes round the whole value, with more inside it, were probably meant as YAML's own.
    let inner = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    let may_be_mapping = value.starts_with('{') || (key.is_none() && LEAD.is_match(value));
    let may_be_list = value.starts_with('[') && key.is_some_and(keys::holds_list);
    let is_faithful = inner.is_none() && !may_be_mapping && !may_be_list && !may_open_as_yaml(value, key);
    (double_quoted(inner.unwrap_or(value)), is_faithful)
}

/// Whether the quote that opens a value may be YAML's own, with stray text after its end or no end at all.
///
/// It is surely text only where a sentence starts with a quoted name, as in `"Green" teas need cool water`.
fn may_open_as_yaml(value: &str, key: Option<&str>) -> bool {
    let Some(quote) = value.chars().next().filter(|first| ['"', '\''].contains(first)) else { return false };
    let opens_sentence = value[1..].split_once(quote).is_some_and(|(name, rest)| {
        let goes_on = rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_lowercase));
        goes_on && name.ends_with(char::is_alphanumeric) && name.split(' ').count() <= MAX_NAME_WORDS
    });
    !(opens_sentence && key.is_some_and(|key| keys::PROSE.contains(&key)))
}

/// Returns the items of a flat `[a, b]`. A comma inside an item's brackets, as in `Bash(echo {a,b})`, divides nothing.
fn flow_items(value: &str) -> Option<Vec<&str>> {
    let inner = value.strip_prefix('[')?.strip_suffix(']')?;
    if inner.contains(['[', ']', '"', '\'']) {
        return None;
    }
    let mut depth = 0usize;
    let divides = |c: char| {
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    Some(inner.split(divides).map(str::trim).filter(|item| !item.is_empty()).collect())
}

fn flow_list(items: &[&str], write: fn(&str) -> String) -> String {
    format!("[{}]", items.iter().map(|item| write(item)).collect::<Vec<_>>().join(", "))
}

fn list_item(item: &str) -> String {
    let is_word = !item.starts_with('-') && item.chars().all(|c| c.is_alphanumeric() || " -_./".contains(c));
    // Quotes would turn these into text.
    let is_typed = item == "~" || super::yaml::is_typed(item);
    if is_word || is_typed { item.to_owned() } else { double_quoted(item) }
}

/// A further line of a value may as well be a key that is indented too far, or a comment.
fn is_prose(line: &str) -> bool {
    let is_key = LEAD.is_match(line) && !line.trim_start().starts_with(char::is_uppercase);
    !is_key && !line.trim_start().starts_with('#')
}

/// Whether the value has an anchor, a tag or an alias, which quotes would turn into text.
fn uses_properties(value: &str, lines: &[String]) -> bool {
    let may_have_anchors = || lines.iter().any(|line| line.contains(": &") || line.contains("- &"));
    value.starts_with(['&', '!']) || (value.contains('*') && may_have_anchors())
}

/// Whether each ` #` in a value is part of its text, as in `post to #kitchen`, rather than the start of a comment.
fn only_text_follows_hashes(value: &str, key: Option<&str>) -> bool {
    let is_list = key.is_none_or(keys::holds_list);
    value.match_indices('#').all(|(at, _)| {
        let (before, after) = (&value[..at], &value[at + 1..]);
        if at > 0 && !before.ends_with([' ', '\t']) {
            return true;
        }
        let word = after.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        let is_word = !word.is_empty() && !COMMENT_MARKERS.contains(&word.to_lowercase().as_str());
        let before = before.trim_end();
        let is_unfinished = if is_list {
            before.ends_with(lists::SEPARATORS)
        } else {
            !before.is_empty() && !before.ends_with(['.', '!', '?', '"', '\'', ']', '}', '。'])
        };
        is_word && is_unfinished
    })
}
