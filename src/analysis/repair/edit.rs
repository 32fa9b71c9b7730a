//! Edits that change what a skill answers to.

use super::file::{CheckedEdit, SkillFile};
use super::guard::{Intent, Reason};
use super::metadata::{OldItems, indent_of, last_line, placed, rewritten, set_list};
use crate::skill::keys;
use crate::skill::parse::{self, Node, Value};

/// The longest description that the Agent Skills specification allows.
const MAX_DESCRIPTION_CHARS: usize = 1024;

pub enum Edit {
    /// Makes these its `metadata.triggers`.
    SetTriggers(Vec<String>),
    /// Adds an example request, which has no line break.
    AddExample(String),
    /// Puts a sentence at the end of its description.
    ExtendDescription(String),
}

impl Edit {
    pub(super) fn check(&self, file: &SkillFile) -> Result<CheckedEdit, Reason> {
        match self {
            Self::SetTriggers(triggers) => set_list(file, "triggers", triggers, OldItems::Replace),
            Self::AddExample(request) => add_example(file, request),
            Self::ExtendDescription(sentence) => extend_description(file, sentence),
        }
    }
}

pub(super) fn text_value(text: String) -> Value {
    Value::Text { text, plain: false }
}

/// A list gets one more item. Otherwise each request is a line of one string, as the specification wants.
fn add_example(file: &SkillFile, request: &str) -> Result<CheckedEdit, Reason> {
    if file.closing_fence() == 0 {
        return Err("it has no frontmatter");
    }
    if request.contains(char::is_control) {
        return Err("the request has control characters in it");
    }
    let root = &file.parsed.root;
    let path = keys::EXAMPLES.into_iter().find(|key| root.at(key).is_some()).unwrap_or(keys::HOUSE_EXAMPLES);
    let entry = root.entry_at(path);
    if let Some((entry, Value::List(items))) = entry.map(|entry| (entry, &entry.node.value)) {
        let mut items = items.clone();
        items.push(Node { value: text_value(request.to_owned()), ..Node::default() });
        let quoted: Vec<String> = items.iter().filter_map(Node::text).map(parse::double_quoted).collect();
        let intent = Intent::Set { path, value: &Value::List(items.clone()) };
        let end = last_line(file, entry);
        let item = format!("{}- {}", indent_of(file.line(items[0].line)), parse::double_quoted(request));
        return file.check(end + 1..end + 1, &[item], intent).or_else(|_| {
            let (numbers, lines) = rewritten(file, entry, &format!("[{}]", quoted.join(", ")));
            file.check(numbers, &lines, intent)
        });
    }
    let present = match entry {
        Some(entry) => entry.node.text().ok_or("its examples are neither a list nor text")?,
        None => "",
    };
    let requests: Vec<&str> = present.lines().chain([request]).collect();
    let (numbers, mut lines) = match entry {
        Some(entry) => rewritten(file, entry, "|"),
        None => placed(file, "examples", "|"),
    };
    let indent = lines.last().map_or("", |key| indent_of(key)).to_owned();
    lines.extend(requests.iter().map(|request| format!("{indent}  {request}")));
    file.check(numbers, &lines, Intent::Set { path, value: &text_value(requests.join("\n") + "\n") })
}

/// The value keeps its style where that can hold the sentence, and else gets quotes.
fn extend_description(file: &SkillFile, sentence: &str) -> Result<CheckedEdit, Reason> {
    let entry = file.parsed.root.entry("description").ok_or("it has no description")?;
    let present = entry.node.text().ok_or("its description is not text")?;
    let (kept, end) = present.split_at(present.trim_end().len());
    let stop = if kept.ends_with(char::is_alphanumeric) { "." } else { "" };
    let added = format!("{stop} {sentence}");
    let text = format!("{kept}{added}{end}");
    if text.trim().chars().count() > MAX_DESCRIPTION_CHARS {
        return Err("the description would be over 1,024 characters");
    }
    let number = last_line(file, entry);
    let line = file.line(number).trim_end();
    let endings = [
        Some(format!("{line}{added}")),
        line.strip_suffix('"').map(|open| format!("{open}{}", &parse::double_quoted(&added)[1..])),
        line.strip_suffix('\'').map(|open| format!("{open}{}'", added.replace('\'', "''"))),
    ];
    let (numbers, quoted) = rewritten(file, entry, &parse::double_quoted(&text));
    let intent = Intent::Set { path: "description", value: &text_value(text) };
    let in_place =
        endings.into_iter().flatten().find_map(|line| file.check(number..number + 1, &[line], intent).ok());
    in_place.map_or_else(|| file.check(numbers, &quoted, intent), Ok)
}
