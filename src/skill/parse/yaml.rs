//! YAML as a tree that keeps every scalar as typed and every node's lines.

use std::collections::{HashMap, HashSet};

use serde_json::Value as Json;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Span};

use super::Note;

const MAX_DEPTH: usize = 32;
/// Bytes that a document may grow to once its aliases are expanded.
const MAX_EXPANDED: usize = 1 << 20;
/// What a node counts for, beside its text.
const NODE_BYTES: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub value: Value,
    pub line: usize,
    pub end_line: usize,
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
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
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

    pub fn entry(&self, key: &str) -> Option<&Entry> {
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

    pub fn entries(&self) -> &[Entry] {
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
                let pair = |entry: &Entry| format!("{}: {}", entry.key, entry.node.flattened());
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

    /// Its expanded size and its depth.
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

/// Parses `yaml`, which has `lines_above` lines of its file above it. Also returns notes on repeated keys.
pub fn parse(yaml: &str, lines_above: usize) -> Result<(Node, Vec<Note>), YamlError> {
    let mut reader = Reader {
        events: &mut Parser::new_from_str(yaml).map(|event| {
            event.map_err(|cause| {
                YamlError::Syntax(Note::new(lines_above + cause.marker().line(), cause.info()))
            })
        }),
        lines_above,
        anchors: HashMap::new(),
        expanded: 0,
        notes: Vec::new(),
    };
    let root = reader.node(0)?.unwrap_or_default();
    // Errors can lie after the root's end.
    if let Some(extra) = reader.node(0)? {
        return Err(YamlError::Syntax(Note::new(extra.line, "a second document starts here")));
    }
    Ok((root, reader.notes))
}

struct Reader<'a, 'yaml> {
    events: &'a mut dyn Iterator<Item = Result<(Event<'yaml>, Span), YamlError>>,
    lines_above: usize,
    anchors: HashMap<usize, Node>,
    expanded: usize,
    notes: Vec<Note>,
}

impl Reader<'_, '_> {
    /// The next node, or `None` at the end of the enclosing one.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, YamlError> {
        while let Some((event, span)) = self.events.next().transpose()? {
            let line = self.lines_above + span.start.line();
            let mut end_line =
                line.max(self.lines_above + span.end.line() - usize::from(span.end.col() == 0));
            self.check(line, 0, depth)?;
            let (value, anchor) = match event {
                Event::Scalar { value, style, anchor_id, .. } => {
                    let plain = matches!(style, ScalarStyle::Plain { .. });
                    let is_null = plain && matches!(&*value, "" | "~" | "null" | "Null" | "NULL");
                    (
                        if is_null { Value::Null } else { Value::Text { text: value.into_owned(), plain } },
                        anchor_id,
                    )
                }
                Event::SequenceStart { anchor_id, .. } => {
                    let items: Vec<Node> =
                        std::iter::from_fn(|| self.node(depth + 1).transpose()).collect::<Result<_, _>>()?;
                    end_line = items.last().map_or(line, |item| item.end_line);
                    (Value::List(items), anchor_id)
                }
                Event::MappingStart { anchor_id, .. } => {
                    let entries = self.entries(depth + 1)?;
                    end_line = entries.last().map_or(line, |entry| entry.node.end_line);
                    (Value::Map(entries), anchor_id)
                }
                Event::Alias { anchor_id, .. } => {
                    let Some((size, below)) = self.anchors.get(&anchor_id).map(Node::measure) else {
                        return Err(YamlError::Limit(Note::new(
                            line,
                            "an alias refers to the value that holds it",
                        )));
                    };
                    self.check(line, size, depth + below)?;
                    (self.anchors[&anchor_id].value.clone(), 0)
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => return Ok(None),
                _ => continue,
            };
            let node = Node { value, line, end_line };
            if anchor != 0 {
                self.check(line, node.measure().0, depth)?;
                self.anchors.insert(anchor, node.clone());
            }
            return Ok(Some(node));
        }
        Ok(None)
    }

    fn entries(&mut self, depth: usize) -> Result<Vec<Entry>, YamlError> {
        let (mut entries, mut keys) = (Vec::new(), HashSet::new());
        while let Some(key) = self.node(depth)? {
            let entry =
                Entry { key: key.flattened(), line: key.line, node: self.node(depth)?.unwrap_or_default() };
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

    fn check(&mut self, line: usize, growth: usize, depth: usize) -> Result<(), YamlError> {
        self.expanded += growth;
        let reason = match () {
            () if depth > MAX_DEPTH => format!("the frontmatter nests more than {MAX_DEPTH} levels deep"),
            () if self.expanded > MAX_EXPANDED => {
                format!("the frontmatter's aliases expand to over {MAX_EXPANDED} bytes")
            }
            () => return Ok(()),
        };
        Err(YamlError::Limit(Note::new(line, reason)))
    }
}
