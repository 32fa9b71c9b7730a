//! From a file's text to a skill: frontmatter, triggers, related skills and sections.

mod declared;
mod document;
mod frontmatter;
mod lists;
mod outline;
mod prose;
mod quoting;
mod related;
mod yaml;

use std::collections::HashSet;

use self::declared::ListItem;
pub use self::document::document;
pub use self::frontmatter::stranded;
pub use self::lists::{SEPARATORS, has_doubtful_separator};
pub use self::prose::occasions;
pub use self::quoting::double_quoted;
pub use self::related::is_related_heading;
use self::yaml::Tree;
pub use self::yaml::{Comment, MapEntry, Node, Value, is_typed};
use crate::skill::{Document, Provenance, Reference, Skill, Trigger, folder_of, keys};
use crate::text::{collapse, split_description};

/// The most triggers, related skills or example requests that one skill may have.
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
    /// The file breaks a rule of YAML or of the format.
    Invalid,
    /// Only lenient clients load the file.
    Lenient,
    /// A value is cut short by a comment.
    LostText,
    /// A value can be read in two ways, and other clients choose the other.
    Ambiguous,
}

impl Note {
    /// Whether it is about a value that could be read only by quoting it in memory.
    pub fn is_unquoted(&self) -> bool {
        self.message.starts_with(frontmatter::NEEDS_QUOTES)
    }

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
    if text.trim().is_empty() {
        return Err(Note::new(1, "the file is empty"));
    }
    let (Tree { root, mut notes, .. }, body_start) = match frontmatter::locate(&text)? {
        Some(fence) => (frontmatter::read(&text, &fence)?, fence.end),
        None => {
            let message = "there is no frontmatter, so the folder gives the name and the first paragraph the description";
            (Tree { notes: vec![Note::new(1, message)], ..Tree::default() }, 0)
        }
    };
    notes.extend(declared::packed_triggers_note(&root));
    let sections = outline::sections(&text, body_start, body_start)?;
    let document = Document { sections, path, text, encoding: None, body_start };

    let mut skill = described(id, &root, document.body());
    let lines: Vec<&str> = document.text[..body_start].lines().collect();
    skill.triggers = triggers(&skill, &root, &lines);
    skill.references = references(&skill, &root, &lines, &document);
    if let Some(extra) = skill.triggers.get(MAX_ITEMS) {
        return Err(Note::new(extra.line, format!("it has more than {MAX_ITEMS} triggers")));
    }
    if let Some(extra) = skill.references.get(MAX_ITEMS) {
        return Err(Note::new(extra.line, format!("it has more than {MAX_ITEMS} related skills")));
    }
    if skill.examples.len() > MAX_ITEMS {
        return Err(Note::new(1, format!("it has more than {MAX_ITEMS} example requests")));
    }
    Ok(Parsed { skill, document, root, notes })
}

/// Returns the comments in the frontmatter of a `SKILL.md`, in order.
pub fn comments(document: &Document) -> Vec<Comment> {
    let Ok(Some(fence)) = frontmatter::locate(&document.text) else { return Vec::new() };
    frontmatter::read(&document.text, &fence).map(|tree| tree.comments).unwrap_or_default()
}

/// Returns the skill without its triggers and references, which may be read from its other fields.
fn described(id: &str, root: &Node, body: &str) -> Skill {
    let field = |key: &str| root.at(key).map(Node::flattened).filter(|value| !value.is_empty());
    let description = field("description")
        .unwrap_or_else(|| outline::first_paragraph(body).chars().take(MAX_FALLBACK_DESCRIPTION).collect());
    let is_user_only = field(keys::DISABLE_MODEL_INVOCATION)
        .is_some_and(|value| ["true", "yes", "on", "1"].contains(&value.to_lowercase().as_str()));
    Skill {
        id: id.to_owned(),
        name: collapse(&field("name").unwrap_or_else(|| folder_of(id).to_owned())),
        description,
        when_to_use: keys::WHEN_TO_USE.into_iter().find_map(field).unwrap_or_default(),
        declared_domain: field(keys::DOMAIN),
        frontmatter: if root.entries().is_empty() { serde_json::json!({}) } else { root.to_json() },
        model_invocable: !is_user_only,
        triggers: Vec::new(),
        tags: declared::all(root, &keys::TAGS),
        anti_triggers: declared::all(root, &keys::ANTI_TRIGGERS),
        examples: declared::examples(root),
        references: Vec::new(),
    }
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
    let mut items = declared::first(root, &keys::TRIGGERS, lines);
    let source = if items.is_empty() { Provenance::Prose } else { Provenance::Declared };
    if source == Provenance::Prose {
        for (key, text) in [("description", &skill.description), ("when-to-use", &skill.when_to_use)] {
            let line = root.get(key).map_or(1, |node| node.line);
            let phrases = prose::triggers(&split_description(text).favouring);
            items.extend(phrases.into_iter().map(|text| ListItem { text, line }));
        }
    }
    let mut seen = HashSet::new();
    items
        .into_iter()
        .map(|ListItem { text, line }| Trigger { term: text.to_lowercase(), text, line, source })
        .filter(|trigger| seen.insert(trigger.term.clone()))
        .collect()
}

fn references(skill: &Skill, root: &Node, lines: &[&str], document: &Document) -> Vec<Reference> {
    let mut references = Vec::new();
    for ListItem { text, line } in declared::first(root, &keys::RELATED, lines) {
        references.push(Reference { text, line, source: Provenance::Declared, tentative: false });
    }
    if references.is_empty() {
        references = in_prose(skill, root, document);
    }
    let mut seen = HashSet::new();
    references.retain(|reference| seen.insert(reference.text.to_lowercase()));
    references
}

/// Every mention of another skill in a "Related skills" section or the description, repeats included.
pub fn prose_references(parsed: &Parsed) -> Vec<Reference> {
    in_prose(&parsed.skill, &parsed.root, &parsed.document)
}

fn in_prose(skill: &Skill, root: &Node, document: &Document) -> Vec<Reference> {
    let line = root.get("description").map_or(1, |node| node.line);
    let hand_offs =
        prose::hand_offs(&skill.description).into_iter().map(|text| (ListItem { text, line }, true));
    let mentions = related::related(document).into_iter().chain(hand_offs);
    mentions
        .map(|(ListItem { text, line }, tentative)| Reference {
            text,
            line,
            source: Provenance::Prose,
            tentative,
        })
        .collect()
}

/// The phrases that a skill gives as triggers in its description, and that it quotes under "When to use".
pub fn quoted_phrases(skill: &Skill, document: &Document) -> Vec<String> {
    let texts = [&skill.description, &skill.when_to_use];
    let mut phrases: Vec<String> =
        texts.into_iter().flat_map(|text| prose::triggers(&split_description(text).favouring)).collect();
    if phrases.is_empty() {
        phrases = prose::quoted_occasions(document);
    }
    phrases.truncate(MAX_ITEMS);
    phrases
}
