//! YAML as a tree that keeps every scalar as typed and every node's lines.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Json;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Span};

use super::Note;

const MAX_DEPTH: usize = 32;
/// Bytes that a document may grow to once its aliases are expanded.
const MAX_EXPANDED: usize = 1 << 20;
/// What a node counts for, beside its text.
const NODE_BYTES: usize = 8;

/// The plain scalars that YAML 1.1 or 1.2 reads as a boolean, a number, a date or a special key.
static TYPED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xi-u) ^(?:
        y | n | yes | no | on | off | true | false | null | ~ | = | <<
        | [-+]? (?: \.?inf(?:inity)? | \.?nan | 0[xob][0-9a-f_]+ | [0-9.][0-9_.:]* (?:e[-+]?[0-9]+)? )
        | [0-9]{4}-[0-9]{1,2}-[0-9]{1,2} (?: [t\x20\t][0-9:.z+\x20\t-]* )?
    )$";
    Regex::new(pattern).expect("a valid pattern")
});

/// Whether some reader of YAML takes `text` for other than text when it has no quotes.
pub fn is_typed(text: &str) -> bool {
    TYPED.is_match(text)
}

/// A parsed YAML document.
#[derive(Default)]
pub struct Tree {
    pub root: Node,
    /// The faults that did not stop it from being read.
    pub notes: Vec<Note>,
    pub comments: Vec<Comment>,
}

pub struct Comment {
    pub line: usize,
    /// The whitespace before the `#`.
    pub gap: String,
    /// From the `#` on.
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub value: Value,
    pub line: usize,
    pub end_line: usize,
    /// Whether it has an anchor or a tag, or is an alias.
    pub has_properties: bool,
}

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    /// `plain` text has no quotes or block marker.
    Text {
        text: String,
        plain: bool,
    },
    List(Vec<Node>),
    Map(Vec<MapEntry>),
}

#[derive(Clone, Debug)]
pub struct MapEntry {
    pub key: String,
    pub line: usize,
    pub node: Node,
}

pub enum YamlError {
    Syntax(Note),
    /// A limit was passed, which no repair helps.
    Limit(Note),
}

impl Node {
    /// The value of a key, whatever its letter case, hyphens or underscores. Null counts as absent.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    pub fn entry(&self, key: &str) -> Option<&MapEntry> {
        let letters =
            |key: &str| key.chars().filter(|c| !"-_".contains(*c)).collect::<String>().to_lowercase();
        let present = || self.entries().iter().rev().filter(|entry| !matches!(entry.node.value, Value::Null));
        let wanted = letters(key);
        present()
            .find(|entry| entry.key == key)
            .or_else(|| present().find(|entry| letters(&entry.key) == wanted))
    }

    /// `get`, along a path like `metadata.triggers`.
    pub fn at(&self, path: &str) -> Option<&Node> {
        path.split('.').try_fold(self, Node::get)
    }

    /// `entry`, along such a path.
    pub fn entry_at(&self, path: &str) -> Option<&MapEntry> {
        match path.rsplit_once('.') {
            Some((parent, key)) => self.at(parent)?.entry(key),
            None => self.entry(path),
        }
    }

    pub fn entries(&self) -> &[MapEntry] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text { text, .. } = &self.value { Some(text) } else { None }
    }

    /// All the text in it, for a value that should have been a string and may not be.
    pub fn flattened(&self) -> String {
        match &self.value {
            Value::Null => String::new(),
            Value::Text { text, .. } => text.trim().to_owned(),
            Value::List(items) => items.iter().map(Node::flattened).collect::<Vec<_>>().join(", "),
            Value::Map(entries) => {
                let pair = |entry: &MapEntry| format!("{}: {}", entry.key, entry.node.flattened());
                entries.iter().map(pair).collect::<Vec<_>>().join(" ")
            }
        }
    }

    /// A plain scalar becomes a number or boolean only if that prints back the same, so `007` and `1.10` survive.
    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Null => Json::Null,
            Value::Text { text, plain } => {
                let typed = serde_json::from_str::<Json>(text)
                    .ok()
                    .filter(|json| json.is_number() || json.is_boolean());
                typed
                    .filter(|json| *plain && *text == format!("{json}"))
                    .unwrap_or_else(|| text.as_str().into())
            }
            Value::List(items) => items.iter().map(Node::to_json).collect(),
            Value::Map(entries) => {
                entries.iter().map(|entry| (entry.key.clone(), entry.node.to_json())).collect()
            }
        }
    }

    /// Returns its size in bytes, with aliases expanded, and its depth.
    fn measure(&self) -> (usize, usize) {
        let join = |(size, depth): (usize, usize), (inner, below): (usize, usize)| {
            (size + inner, depth.max(below + 1))
        };
        match &self.value {
            Value::Null => (NODE_BYTES, 0),
            Value::Text { text, .. } => (NODE_BYTES + text.len(), 0),
            Value::List(items) => items.iter().map(Node::measure).fold((NODE_BYTES, 1), join),
            Value::Map(entries) => {
                let keys: usize = entries.iter().map(|entry| entry.key.len()).sum();
                entries.iter().map(|entry| entry.node.measure()).fold((NODE_BYTES + keys, 1), join)
            }
        }
    }
}

/// Parses `yaml`, which has `lines_above` lines of its file above it.
pub fn parse(yaml: &str, lines_above: usize) -> Result<Tree, YamlError> {
    let mut events = Parser::new_from_str(yaml).map(|event| {
        event.map_err(|cause| YamlError::Syntax(Note::new(lines_above + cause.marker().line(), cause.info())))
    });
    let mut builder = TreeBuilder {
        yaml,
        events: &mut events,
        lines_above,
        anchors: HashMap::new(),
        expanded: 0,
        notes: Vec::new(),
        scalars: Vec::new(),
    };
    let root = builder.node(0)?.unwrap_or_default();
    // Errors can lie after the root's end.
    if let Some(extra) = builder.node(0)? {
        return Err(YamlError::Syntax(Note::new(extra.line, "a second document starts here")));
    }
    Ok(Tree { root, notes: builder.notes, comments: comments(yaml, &builder.scalars, lines_above) })
}

/// A comment starts at a `#` that follows whitespace and lies in none of the `scalars`, which are in order.
fn comments(yaml: &str, scalars: &[Range<usize>], lines_above: usize) -> Vec<Comment> {
    let is_in_scalar = |at: usize| {
        scalars.get(scalars.partition_point(|scalar| scalar.end <= at)).is_some_and(|next| next.contains(&at))
    };
    let mut comments = Vec::new();
    let mut line_start = 0;
    for (line, text) in (lines_above + 1..).zip(yaml.split_inclusive('\n')) {
        let start = text
            .match_indices('#')
            .map(|(at, _)| at)
            .find(|&at| (at == 0 || text[..at].ends_with([' ', '\t'])) && !is_in_scalar(line_start + at));
        if let Some((before, comment)) = start.map(|at| text.split_at(at)) {
            let gap = before[before.trim_end_matches([' ', '\t']).len()..].to_owned();
            comments.push(Comment { line, gap, text: comment.trim_end().to_owned() });
        }
        line_start += text.len();
    }
    comments
}

struct TreeBuilder<'a, 'yaml> {
    yaml: &'yaml str,
    events: &'a mut dyn Iterator<Item = Result<(Event<'yaml>, Span), YamlError>>,
    lines_above: usize,
    anchors: HashMap<usize, Node>,
    /// The bytes that anchors and aliases have added so far.
    expanded: usize,
    notes: Vec<Note>,
    /// The bytes of each scalar that has any text.
    scalars: Vec<Range<usize>>,
}

impl TreeBuilder<'_, '_> {
    /// Returns the next node, or `None` at the end of the enclosing one.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, YamlError> {
        while let Some((event, span)) = self.events.next().transpose()? {
            let line = self.lines_above + span.start.line();
            let mut end_line = line.max(self.lines_above + self.last_line_of(span));
            self.check_limits(line, 0, depth)?;
            // The parser numbers anchors from 1.
            let (value, anchor, is_marked) = match event {
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    self.scalars.extend(span.byte_range().filter(|_| !value.trim().is_empty()));
                    let plain = matches!(style, ScalarStyle::Plain { .. });
                    (scalar_value(value.into_owned(), plain), anchor_id, tag.is_some())
                }
                Event::SequenceStart { anchor_id, tag, .. } => {
                    let mut items = Vec::new();
                    while let Some(item) = self.node(depth + 1)? {
                        items.push(item);
                    }
                    end_line = items.last().map_or(line, |item| item.end_line);
                    (Value::List(items), anchor_id, tag.is_some())
                }
                Event::MappingStart { anchor_id, tag, .. } => {
                    let entries = self.entries(depth + 1)?;
                    end_line = entries.last().map_or(line, |entry| entry.node.end_line);
                    (Value::Map(entries), anchor_id, tag.is_some())
                }
                Event::Alias { anchor_id, .. } => (self.expand(anchor_id, line, depth)?, 0, true),
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => return Ok(None),
                _ => continue,
            };
            let node = Node { value, line, end_line, has_properties: is_marked || anchor != 0 };
            if anchor != 0 {
                self.check_limits(line, node.measure().0, depth)?;
                self.anchors.insert(anchor, node.clone());
            }
            return Ok(Some(node));
        }
        Ok(None)
    }

    /// A block of text ends only where the next line's indentation does, and that line is no part of it.
    fn last_line_of(&self, span: Span) -> usize {
        let tail = span.slice(self.yaml).and_then(|source| source.rsplit_once('\n'));
        let ends_in_indent = span.end.col() == 0 || tail.is_some_and(|(_, tail)| tail.trim().is_empty());
        span.end.line().saturating_sub(usize::from(ends_in_indent))
    }

    fn expand(&mut self, anchor: usize, line: usize, depth: usize) -> Result<Value, YamlError> {
        let Some((size, below)) = self.anchors.get(&anchor).map(Node::measure) else {
            return Err(YamlError::Limit(Note::new(line, "an alias refers to the value that holds it")));
        };
        self.check_limits(line, size, depth + below)?;
        Ok(self.anchors[&anchor].value.clone())
    }

    fn entries(&mut self, depth: usize) -> Result<Vec<MapEntry>, YamlError> {
        let mut entries = Vec::new();
        let mut keys = HashSet::new();
        while let Some(key) = self.node(depth)? {
            let entry = MapEntry {
                key: key.flattened(),
                line: key.line,
                node: self.node(depth)?.unwrap_or_default(),
            };
            if entry.key == "<<" && !entry.node.entries().is_empty() {
                // Later entries win, so merged ones go first.
                entries.splice(..0, entry.node.entries().iter().cloned());
                continue;
            }
            if !keys.insert(entry.key.clone()) {
                self.notes.push(Note::new(
                    entry.line,
                    format!("the key `{}` is repeated; the last one counts", entry.key),
                ));
            }
            entries.push(entry);
        }
        Ok(entries)
    }

    fn check_limits(&mut self, line: usize, growth: usize, depth: usize) -> Result<(), YamlError> {
        self.expanded += growth;
        let reason = if depth > MAX_DEPTH {
            format!("the frontmatter nests more than {MAX_DEPTH} levels deep")
        } else if self.expanded > MAX_EXPANDED {
            format!("the frontmatter's aliases expand to over {MAX_EXPANDED} bytes")
        } else {
            return Ok(());
        };
        Err(YamlError::Limit(Note::new(line, reason)))
    }
}

fn scalar_value(text: String, plain: bool) -> Value {
    let is_null = plain && matches!(text.as_str(), "" | "~" | "null" | "Null" | "NULL");
    if is_null { Value::Null } else { Value::Text { text, plain } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_told_from_text_in_every_style() {
        let yaml = "# 1\na: c# é # 2\nb: 'x # no' # 3\nc: \"x\n  # no\" # 4\nd: | # 5\n  # no\n  x # no\n# 6\n\
            e: [x, # 7\n  '# no'] # 8\nf: # 9\ng: > # 10\n# 11\nh: &a # 12\n  x\n";
        let Ok(tree) = parse(yaml, 0) else { panic!("it is valid YAML") };
        let found: Vec<_> = tree.comments.into_iter().map(|comment| comment.text).collect();
        assert_eq!(found, (1..=12).map(|number| format!("# {number}")).collect::<Vec<_>>());
    }
}
