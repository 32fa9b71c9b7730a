//! Finds a file's frontmatter and reads it as leniently as the agents that load skills do.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::quoting::{Quoted, quote_value};
use super::yaml::{self, Node, Tree, Value, YamlError};
use super::{Fault, Note};
use crate::skill::{Document, keys};

/// How the note on a value that was quoted in memory starts.
pub const NEEDS_QUOTES: &str = "this value needs quotes";
const MAX_BYTES: usize = 128 << 10;
/// Parses spent on repairs before a file counts as hopeless.
const MAX_PARSES: usize = 64;

/// The start of a `key: value` or `- value` line that may have no-break spaces, as text pasted from a web page does.
static PASTED_LEAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[ \xA0]*(?:[\w.-]+:|-)(?:[ \xA0]+|$)").expect("a valid pattern"));

/// Where the frontmatter lies in a file's text.
pub struct Fence {
    /// The bytes between the fences.
    pub yaml: Range<usize>,
    /// The byte after the closing fence's line.
    pub end: usize,
}

/// Finds the fences. Blank lines and HTML comments may stand above the opening one.
pub fn locate(text: &str) -> Result<Option<Fence>, Note> {
    let mut rest = text.trim_start();
    while let Some((_, after)) = rest.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
        rest = after.trim_start();
    }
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

fn is_fence(line: &str) -> bool {
    line.starts_with("---") && line.trim_end().bytes().all(|byte| byte == b'-')
}

/// Returns the `key:` lines right below the closing fence, with their numbers. Further down, look-alikes abound.
pub fn stranded(document: &Document) -> Vec<(usize, &str)> {
    let (head, body) = document.text.split_at(document.body_start);
    let is_key =
        |line: &str| line.trim_start().split_once(':').is_some_and(|(key, _)| keys::STRANDED.contains(&key));
    let lines = (head.lines().count() + 1..).zip(body.lines()).filter(|(_, line)| !line.trim().is_empty());
    lines.take_while(|(_, line)| !head.is_empty() && is_key(line)).collect()
}

/// Reads the frontmatter's mapping. The tree's notes say what had to be repaired or looks lost.
pub fn read(text: &str, fence: &Fence) -> Result<Tree, Note> {
    let lines_above = text[..fence.yaml.start].lines().count();
    if fence.yaml.len() > MAX_BYTES {
        let message = format!("the frontmatter is over the limit of {} KiB", MAX_BYTES >> 10);
        return Err(Note::new(lines_above, message));
    }
    let lines = text[fence.yaml.clone()].lines().map(str::to_owned).collect();
    let mut reader = LenientReader { lines, lines_above, parses: 0 };
    let mut notes = Vec::from_iter(reader.mend_no_break_spaces());
    let mut attempt = reader.parse(None);
    let mut tree = loop {
        let fault = match attempt {
            Ok(tree) => break tree,
            Err(YamlError::Limit(note)) => return Err(note),
            Err(YamlError::Syntax(fault)) => fault,
        };
        let Some((note, next)) = reader.mend_tabs().or_else(|| reader.quote_culprit(&fault)) else {
            let message = format!("the frontmatter is not valid YAML: {}", fault.message);
            return Err(Note::new(fault.line, message));
        };
        notes.push(note);
        attempt = next;
    };
    if !matches!(tree.root.value, Value::Map(_) | Value::Null) {
        return Err(Note::new(tree.root.line, "the frontmatter is not a set of `key: value` lines"));
    }
    notes.append(&mut tree.notes);
    notes.extend(keys::PROSE.into_iter().filter_map(|key| reader.lost_tail(&tree.root, key)));
    Ok(Tree { notes, ..tree })
}

type ParseAttempt = Result<Tree, YamlError>;

/// The frontmatter's lines while they are mended in memory. Their number never changes, so line numbers stay true.
struct LenientReader {
    lines: Vec<String>,
    lines_above: usize,
    parses: usize,
}

impl LenientReader {
    /// Parses the `trial` lines, or else its own.
    fn parse(&mut self, trial: Option<&[String]>) -> ParseAttempt {
        self.parses += 1;
        yaml::parse(&(trial.unwrap_or(&self.lines).join("\n") + "\n"), self.lines_above)
    }

    /// YAML takes a no-break space for part of a key, so the key would be lost without any error.
    fn mend_no_break_spaces(&mut self) -> Option<Note> {
        let mut first = None;
        let numbered = (self.lines_above + 1..).zip(&mut self.lines);
        for (number, line) in numbered.filter(|(_, line)| line.contains('\u{a0}')) {
            let lead = PASTED_LEAD.find(line).map_or(0, |lead| lead.end());
            if line[..lead].contains('\u{a0}') {
                *line = line[..lead].replace('\u{a0}', " ") + &line[lead..];
                first.get_or_insert(number);
            }
        }
        let message = "no-break spaces stand round a key, which other clients misread; use plain spaces";
        Some(Note { fault: Fault::Lenient, ..Note::new(first?, message) })
    }

    fn mend_tabs(&mut self) -> Option<(Note, ParseAttempt)> {
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let first = self.lines.iter().position(|line| line[..indent(line)].contains('\t'))?;
        for line in &mut self.lines {
            *line = line[..indent(line)].replace('\t', "  ") + &line[indent(line)..];
        }
        let message = "tabs indent the frontmatter, which strict clients reject; use spaces";
        let note = Note { fault: Fault::Lenient, ..Note::new(self.lines_above + first + 1, message) };
        Some((note, self.parse(None)))
    }

    /// Quotes the nearest value that gets the parser past `fault`.
    ///
    /// An open quote or bracket is only noticed further down, so the search goes upwards.
    fn quote_culprit(&mut self, fault: &Note) -> Option<(Note, ParseAttempt)> {
        for at in (0..fault.line.saturating_sub(self.lines_above).min(self.lines.len())).rev() {
            if self.parses > MAX_PARSES {
                break;
            }
            let Some(Quoted { lines, repair }) = quote_value(&self.lines, at) else { continue };
            let attempt = self.parse(Some(&lines));
            if matches!(&attempt, Err(YamlError::Syntax(next)) if next.line <= fault.line) {
                continue;
            }
            self.lines = lines;
            let message = format!(
                "{NEEDS_QUOTES} ({}); it was read as text, but strict clients reject the file",
                fault.message
            );
            let note = Note { line: self.lines_above + at + 1, message, fault: Fault::Lenient, repair };
            return Some((note, attempt));
        }
        None
    }

    /// In YAML ` #` starts a comment, which authors of prose seldom intend.
    fn lost_tail(&self, root: &Node, key: &str) -> Option<Note> {
        let node = root.at(key)?;
        let Value::Text { text, plain: true } = &node.value else { return None };
        let at = node.end_line.checked_sub(self.lines_above + 1)?;
        let (kept, tail) = self.lines.get(at)?.split_once(" #")?;
        // `# like this` is a comment on purpose more often than not.
        let may_be_text = node.line == node.end_line && !tail.starts_with(' ');
        let ends_value = kept.trim_end().ends_with(text.split_whitespace().next_back()?);
        if !(ends_value && (may_be_text || key == "description")) {
            return None;
        }
        let message = format!("YAML reads ` #` as a comment, so `{key}` loses `#{tail}`; put it in quotes");
        let repair = quote_value(&self.lines, at).and_then(|quoted| quoted.repair).filter(|_| may_be_text);
        Some(Note { line: node.end_line, message, fault: Fault::LostText, repair })
    }
}
