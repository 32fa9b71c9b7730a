//! A file of plain Markdown or MDX, read as a document.

use super::yaml::{Node, Tree};
use super::{Note, Parsed, described, frontmatter, outline};
use crate::skill::{Document, Skill, residue};
use crate::text::{clipped, collapse};

/// Characters of a title, and of a first paragraph that stands in for a description.
const MAX_TITLE: usize = 300;
const MAX_SUMMARY: usize = 300;

/// Reads a document, whose name is its title. It needs no frontmatter, and any that cannot be read stays as text.
pub fn document(id: &str, path: String, text: String) -> Result<Parsed, Note> {
    let fence = frontmatter::locate(&text).ok().flatten();
    let read = fence.and_then(|fence| Some((frontmatter::read(&text, &fence).ok()?.root, fence.end)));
    let (root, document) = match read {
        Some((root, body_start)) => {
            let sections = outline::sections(&text, body_start, body_start)?;
            (root, Document { sections, path, text, encoding: None, body_start })
        }
        None => (Tree::default().root, super::supporting(path, text)?),
    };
    let field = |key: &str| root.at(key).map(Node::flattened).filter(|value| !value.is_empty());
    let heading = || document.sections.iter().find_map(|section| section.headings.first().cloned());
    let stem = || document.path.rsplit_once('.').map_or(&*document.path, |(stem, _)| stem).to_owned();
    let opening = || {
        let paragraph = outline::first_paragraph(&residue::blanked(&document.path, document.body()));
        clipped(&collapse(&paragraph), MAX_SUMMARY)
    };
    let skill = Skill {
        name: clipped(&collapse(&field("title").or_else(heading).unwrap_or_else(stem)), MAX_TITLE),
        description: field("description").or_else(|| field("summary")).unwrap_or_else(opening),
        declared_domain: None,
        model_invocable: true,
        examples: Vec::new(),
        ..described(id, &root, "")
    };
    Ok(Parsed { skill, document, root, notes: Vec::new() })
}
