//! From a file's text to a skill: frontmatter, triggers, related skills and sections.

mod declared;
mod frontmatter;
mod outline;
mod prose;
mod yaml;

use std::collections::HashSet;

use self::declared::Item;
pub use self::declared::SEPARATORS;
pub use self::frontmatter::stranded;
pub use self::yaml::{Node, Value};
use crate::skill::{Document, Provenance, Reference, Skill, Trigger, folder_of, keys};
use crate::text::{collapse, split_description};

/// The most triggers, or related skills, that one skill may have.
const MAX_ITEMS: usize = 1000;
/// Characters of a first paragraph that stand in for a description: the Agent Skills limit.
const MAX_FALLBACK_DESCRIPTION: usize = 1024;

/// Something to tell the author about one line.
#[derive(Clone, Debug)]
pub struct Note {
    pub line: usize,
    pub message: String,
    pub fault: Fault,
    /// Lines to put in place of as many from `line` on, where that safely mends it.
    pub repair: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Invalid,
    /// Only lenient clients load the file.
    Lenient,
    /// A value is cut short by a comment.
    LostText,
}

impl Note {
    fn new(line: usize, message: impl Into<String>) -> Self {
        Self { line, message: message.into(), fault: Fault::Invalid, repair: None }
    }
}

pub struct Parsed {
    pub skill: Skill,
    pub document: Document,
    /// The frontmatter, with its lines.
    pub root: Node,
    /// Faults that did not stop it from being read.
    pub notes: Vec<Note>,
}

/// Reads a `SKILL.md`. An error means that it cannot be used.
pub fn skill(id: &str, path: String, text: String) -> Result<Parsed, Note> {
    let mut notes = Vec::new();
    if text.trim().is_empty() {
        return Err(Note::new(1, "the file is empty"));
    }
    let (root, body_start) = match frontmatter::locate(&text)? {
        Some(fence) => (frontmatter::read(&text, &fence, &mut notes)?, fence.end),
        None => {
            notes.push(Note::new(1, "there is no frontmatter, so the folder gives the name and the first paragraph the description"));
            (Node::default(), 0)
        }
    };
    let document = Document {
        sections: outline::sections(&text, body_start, body_start)?,
        path,
        text,
        encoding: None,
        body_start,
    };
    let field = |key: &str| root.at(key).map(Node::flattened).filter(|value| !value.is_empty());
    let first_paragraph = || {
        outline::first_paragraph(&document.text[body_start..])
            .chars()
            .take(MAX_FALLBACK_DESCRIPTION)
            .collect()
    };
    let mut skill = Skill {
        id: id.to_owned(),
        name: collapse(&field("name").unwrap_or_else(|| folder_of(id).to_owned())),
        description: field("description").unwrap_or_else(first_paragraph),
        when_to_use: keys::WHEN_TO_USE.into_iter().find_map(field).unwrap_or_default(),
        declared_domain: field(keys::DOMAIN),
        frontmatter: if root.entries().is_empty() { serde_json::json!({}) } else { root.to_json() },
        model_invocable: !field(keys::DISABLE_MODEL_INVOCATION)
            .is_some_and(|value| ["true", "yes", "on", "1"].contains(&value.to_lowercase().as_str())),
        triggers: Vec::new(),
        tags: declared::all(&root, &keys::TAGS),
        anti_triggers: declared::all(&root, &keys::ANTI_TRIGGERS),
        references: Vec::new(),
    };
    let lines: Vec<&str> = document.text[..body_start].lines().collect();
    skill.triggers = triggers(&skill, &root, &lines);
    skill.references = references(&skill, &root, &lines, &document);
    let trigger_lines = skill.triggers.iter().map(|trigger| (trigger.line, "triggers"));
    let reference_lines = skill.references.iter().map(|reference| (reference.line, "related skills"));
    if let Some((line, what)) = trigger_lines.skip(MAX_ITEMS).chain(reference_lines.skip(MAX_ITEMS)).next() {
        return Err(Note::new(line, format!("it has more than {MAX_ITEMS} {what}")));
    }
    Ok(Parsed { skill, document, root, notes })
}

/// The items under the first of these frontmatter keys that is present, each with its line.
pub fn items(root: &Node, keys: &[&str]) -> Vec<(String, usize)> {
    declared::first(root, keys, &[]).into_iter().map(|item| (item.text, item.line)).collect()
}

/// Reads one of a skill's other Markdown files. Any frontmatter stays, as text.
pub fn supporting(path: String, text: String) -> Result<Document, Note> {
    let fence = frontmatter::locate(&text).ok().flatten();
    // Two rules with prose between them are not frontmatter.
    let starts_with_key =
        |yaml: &str| yaml.split_once(':').is_some_and(|(key, _)| !key.contains(char::is_whitespace));
    let markdown_start =
        fence.filter(|fence| starts_with_key(&text[fence.yaml.clone()])).map_or(0, |fence| fence.end);
    let sections = outline::sections(&text, 0, markdown_start)?;
    Ok(Document { sections, path, text, encoding: None, body_start: 0 })
}

fn triggers(skill: &Skill, root: &Node, lines: &[&str]) -> Vec<Trigger> {
    let (mut items, mut source) = (declared::first(root, &keys::TRIGGERS, lines), Provenance::Declared);
    if items.is_empty() {
        source = Provenance::Prose;
        for (key, text) in [("description", &skill.description), ("when-to-use", &skill.when_to_use)] {
            let line = root.get(key).map_or(1, |node| node.line);
            items.extend(
                prose::triggers(&split_description(text).favouring)
                    .into_iter()
                    .map(|text| Item { text, line }),
            );
        }
    }
    let mut seen = HashSet::new();
    let triggers = items.into_iter().map(|Item { text, line }| Trigger {
        term: text.to_lowercase(),
        text,
        line,
        source,
    });
    triggers.filter(|trigger| seen.insert(trigger.term.clone())).collect()
}

fn references(skill: &Skill, root: &Node, lines: &[&str], document: &Document) -> Vec<Reference> {
    let declared = declared::first(root, &keys::RELATED, lines);
    let source = if declared.is_empty() { Provenance::Prose } else { Provenance::Declared };
    let mut items: Vec<(Item, bool)> = declared.into_iter().map(|item| (item, false)).collect();
    if source == Provenance::Prose {
        let line = root.get("description").map_or(1, |node| node.line);
        items = prose::related(document);
        items
            .extend(prose::hand_offs(&skill.description).into_iter().map(|text| (Item { text, line }, true)));
    }
    let mut seen = HashSet::new();
    let references =
        items.into_iter().map(|(Item { text, line }, tentative)| Reference { text, line, source, tentative });
    references.filter(|reference| seen.insert(reference.text.to_lowercase())).collect()
}
