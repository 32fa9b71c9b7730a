//! Finds a file's frontmatter and reads it as leniently as the agents that load skills do.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Json;

use super::yaml::{self, Node, Value, YamlError};
use super::{Fault, Note};
use crate::skill::{Document, keys};

const MAX_BYTES: usize = 128 << 10;
/// Parses spent on repairs before a file counts as hopeless.
const MAX_TRIES: usize = 64;

/// A `key: value` or `- value` line, up to the value.
static LEAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^( *)(?:[\w.-]+:|-)(?: +|$)").expect("a valid pattern"));

/// The same with no-break spaces, as text pasted from a web page has them.
static PASTED_LEAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[ \xA0]*(?:[\w.-]+:|-)(?:[ \xA0]+|$)").expect("a valid pattern"));

pub struct Fence {
    /// Between the fences.
    pub yaml: Range<usize>,
    /// The byte after the closing fence's line.
    pub end: usize,
}

/// Blank lines and HTML comments may stand above the opening fence.
pub fn locate(text: &str) -> Result<Option<Fence>, Note> {
    let mut rest = text.trim_start();
    while let Some((_, after)) = rest.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
        rest = after.trim_start();
    }
    let is_fence = |line: &str| line.starts_with("---") && line.trim_end().bytes().all(|byte| byte == b'-');
    let mut lines = rest.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| is_fence(line)) else { return Ok(None) };
    let start = text.len() - rest.len() + opening.len();
    let mut at = start;
    for line in lines {
        if is_fence(line) || line.trim_end() == "..." {
            return Ok(Some(Fence { yaml: start..at, end: at + line.len() }));
        }
        at += line.len();
    }
    let line = text[..start].lines().count();
    Err(Note::new(line, "the frontmatter is never closed; add a `---` line after it"))
}

/// The `key:` lines right below the closing fence, each with its number. Further down, bodies hold many look-alikes.
pub fn stranded(document: &Document) -> Vec<(usize, &str)> {
    let (head, body) = document.text.split_at(document.body_start);
    let is_key =
        |line: &str| line.trim_start().split_once(':').is_some_and(|(key, _)| keys::STRANDED.contains(&key));
    let lines = (head.lines().count() + 1..).zip(body.lines()).filter(|(_, line)| !line.trim().is_empty());
    lines.take_while(|(_, line)| !head.is_empty() && is_key(line)).collect()
}

/// The frontmatter's mapping. What had to be repaired or looks lost is added to `notes`.
pub fn read(text: &str, fence: &Fence, notes: &mut Vec<Note>) -> Result<Node, Note> {
    let above = text[..fence.yaml.start].lines().count();
    if fence.yaml.len() > MAX_BYTES {
        return Err(Note::new(
            above,
            format!("the frontmatter is over the limit of {} KiB", MAX_BYTES >> 10),
        ));
    }
    let lines: Vec<String> = text[fence.yaml.clone()].lines().map(str::to_owned).collect();
    let mut draft = Draft { lines, above, tries: 0 };
    notes.extend(draft.mend_no_break_spaces());
    let mut outcome = draft.parse(&draft.lines.clone());
    let (root, repeats) = loop {
        let fault = match outcome {
            Ok(parsed) => break parsed,
            Err(YamlError::Limit(note)) => return Err(note),
            Err(YamlError::Syntax(fault)) => fault,
        };
        let Some((note, next)) = draft.repair(&fault) else {
            return Err(Note::new(
                fault.line,
                format!("the frontmatter is not valid YAML: {}", fault.message),
            ));
        };
        notes.push(note);
        outcome = next;
    };
    if !matches!(root.value, Value::Map(_) | Value::Null) {
        return Err(Note::new(root.line, "the frontmatter is not a set of `key: value` lines"));
    }
    notes.extend(repeats);
    notes.extend(keys::PROSE.into_iter().filter_map(|key| draft.lost_tail(&root, key)));
    Ok(root)
}

type Outcome = Result<(Node, Vec<Note>), YamlError>;

/// The frontmatter's lines under repair. Their number never changes, so lines stay true.
struct Draft {
    lines: Vec<String>,
    above: usize,
    tries: usize,
}

impl Draft {
    fn parse(&mut self, lines: &[String]) -> Outcome {
        self.tries += 1;
        yaml::parse(&(lines.join("\n") + "\n"), self.above)
    }

    /// YAML takes them for part of a key, so the key would be lost without any error.
    fn mend_no_break_spaces(&mut self) -> Option<Note> {
        let mut first = None;
        for (number, line) in
            (self.above + 1..).zip(&mut self.lines).filter(|(_, line)| line.contains('\u{a0}'))
        {
            let lead = PASTED_LEAD.find(line).map_or(0, |lead| lead.end());
            if line[..lead].contains('\u{a0}') {
                *line = line[..lead].replace('\u{a0}', " ") + &line[lead..];
                first.get_or_insert(number);
            }
        }
        let message = "no-break spaces stand round a key, which other clients misread; use plain spaces";
        Some(Note { fault: Fault::Lenient, ..Note::new(first?, message) })
    }

    /// Makes the smallest change that gets the parser past `fault`.
    fn repair(&mut self, fault: &Note) -> Option<(Note, Outcome)> {
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        if let Some(first) = self.lines.iter().position(|line| line[..indent(line)].contains('\t')) {
            for line in &mut self.lines {
                *line = line[..indent(line)].replace('\t', "  ") + &line[indent(line)..];
            }
            let note = Note::new(
                self.above + first + 1,
                "tabs indent the frontmatter, which strict clients reject; use spaces",
            );
            return Some((Note { fault: Fault::Lenient, ..note }, self.parse(&self.lines.clone())));
        }
        // An open quote or bracket is only noticed further down, so look upwards for the culprit.
        for at in (0..fault.line.saturating_sub(self.above).min(self.lines.len())).rev() {
            if self.tries > MAX_TRIES {
                break;
            }
            let Some((lines, repair)) = quoted(&self.lines, at) else { continue };
            let outcome = self.parse(&lines);
            if !matches!(&outcome, Err(YamlError::Syntax(next)) if next.line <= fault.line) {
                self.lines = lines;
                let message = format!(
                    "this value needs quotes ({}); it was read as text, but strict clients reject the file",
                    fault.message
                );
                return Some((
                    Note { line: self.above + at + 1, message, fault: Fault::Lenient, repair },
                    outcome,
                ));
            }
        }
        None
    }

    /// In YAML ` #` starts a comment, which authors of prose seldom intend.
    fn lost_tail(&self, root: &Node, key: &str) -> Option<Note> {
        let node = root.at(key)?;
        let Value::Text { text, plain: true } = &node.value else { return None };
        let (kept, tail) = self.lines.get(node.end_line.checked_sub(self.above + 1)?)?.split_once(" #")?;
        let message = format!("YAML reads ` #` as a comment, so `{key}` loses `#{tail}`; put it in quotes");
        // `# like this` is a comment on purpose more often than not.
        let is_meant_as_text = node.line == node.end_line && !tail.starts_with(' ');
        let is_cut = kept.trim_end().ends_with(text.split_whitespace().next_back()?)
            && (is_meant_as_text || key == "description");
        let repair = quoted(&self.lines, node.end_line - self.above - 1)
            .and_then(|(_, repair)| repair)
            .filter(|_| is_meant_as_text);
        is_cut.then_some(Note { line: node.end_line, message, fault: Fault::LostText, repair })
    }
}

/// `lines` with the value that starts on line `at` turned into one quoted string, and that value's own
/// lines if its author can have meant nothing else, so that they may be written back.
fn quoted(lines: &[String], at: usize) -> Option<(Vec<String>, Option<Vec<String>>)> {
    let lead = LEAD.captures(&lines[at])?;
    let (indent, first) = (lead[1].len(), lines[at][lead[0].len()..].trim());
    let is_block_marker = first.len() <= 3 && first.starts_with(['|', '>']);
    if is_block_marker || (first.is_empty() && !lead[0].trim().eq_ignore_ascii_case("description:")) {
        return None;
    }
    let continues = |line: &&String| line.trim().is_empty() || line.len() - line.trim_start().len() > indent;
    let end = at + 1 + lines[at + 1..].iter().take_while(continues).count();
    let parts = std::iter::once(first).chain(lines[at + 1..end].iter().map(|line| line.trim()));
    let value = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
    // Quotes round the whole value, with more inside it, were meant as YAML's own.
    let inner = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    let mut repaired = lines.to_vec();
    // A list with one awkward item, like `[input, @if]`, stays a list.
    let list = value
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
        .filter(|items| !items.contains(['[', ']', '"', '\'']));
    let written = match list {
        Some(items) => format!(
            "[{}]",
            items.split(',').map(|item| list_item(item.trim())).collect::<Vec<_>>().join(", ")
        ),
        None => Json::from(inner.unwrap_or(&value)).to_string(),
    };
    repaired[at] = format!("{} {written}", lead[0].trim_end());
    repaired[at + 1..end].fill(String::new());
    // A further line may as well be a key that is indented too far, or a comment.
    let is_prose = |line: &String| {
        let is_key = LEAD.is_match(line) && !line.trim_start().starts_with(char::is_uppercase);
        !is_key && !line.trim_start().starts_with('#')
    };
    let is_certain = inner.is_none() && !value.starts_with('{') && lines[at + 1..end].iter().all(is_prose);
    let last = end - lines[at..end].iter().rev().take_while(|line| line.trim().is_empty()).count();
    let repair = is_certain.then(|| repaired[at..last].to_vec());
    Some((repaired, repair))
}

fn list_item(item: &str) -> String {
    let is_plain = !item.starts_with('-') && item.chars().all(|c| c.is_alphanumeric() || " -_./".contains(c));
    if is_plain { item.to_owned() } else { Json::from(item).to_string() }
}
