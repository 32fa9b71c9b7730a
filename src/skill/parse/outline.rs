//! A Markdown text's sections, as CommonMark sees its headings.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::Note;
use crate::skill::{Section, residue};

/// A heading is repeated for each of its chunks, so an endless one is cut to this many bytes.
const MAX_HEADING: usize = 300;
/// How deep quotes, lists, their items and emphasis may lie inside each other.
const MAX_NESTING: usize = 200;

/// Sections that cover `text` from `start` on. The bytes up to `markdown_start` are not read as Markdown.
pub fn sections(text: &str, start: usize, markdown_start: usize) -> Result<Vec<Section>, Note> {
    let mut sections = Vec::new();
    let mut open =
        Section { headings: Vec::new(), range: start..text.len(), content_start: start, blocks: Vec::new() };
    let mut path: Vec<(HeadingLevel, String)> = Vec::new();
    let mut depth = 0usize;
    let mut in_heading = false;
    // A conflict's `=======` would make a heading of the lines above it.
    let markdown = residue::blanked("", &text[markdown_start..]);
    for (event, range) in Parser::new_ext(&markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let range = markdown_start + range.start..markdown_start + range.end;
        match &event {
            // A heading inside a quote or list is part of that block.
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                if !text[open.content_start..range.start].trim().is_empty() {
                    let next = Section {
                        headings: Vec::new(),
                        range: range.start..text.len(),
                        content_start: 0,
                        blocks: Vec::new(),
                    };
                    open.range.end = range.start;
                    open.headings = titles(&path);
                    sections.push(std::mem::replace(&mut open, next));
                }
                open.content_start = range.end;
                path.retain(|(outer, _)| outer < level);
                path.push((*level, String::new()));
                in_heading = true;
            }
            Event::Start(_) if depth == 0 => open.blocks.push(range.start),
            Event::Start(_) if depth == MAX_NESTING => {
                let line = text[..range.start].matches('\n').count() + 1;
                return Err(Note::new(
                    line,
                    format!("its Markdown nests more than {MAX_NESTING} levels deep"),
                ));
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Text(words) | Event::Code(words) if in_heading => extend_title(&mut path, words),
            Event::SoftBreak | Event::HardBreak if in_heading => extend_title(&mut path, " "),
            _ => {}
        }
        depth = depth + usize::from(matches!(event, Event::Start(_)))
            - usize::from(matches!(event, Event::End(_)));
    }
    match sections.last_mut() {
        Some(last) if text[open.content_start..].trim().is_empty() => last.range.end = text.len(),
        _ if text[open.range.start..].trim().is_empty() => {}
        _ => sections.push(Section { headings: titles(&path), ..open }),
    }
    Ok(sections)
}

fn extend_title(path: &mut [(HeadingLevel, String)], words: &str) {
    if let Some((_, title)) = path.last_mut() {
        title.push_str(&words[..words.floor_char_boundary(MAX_HEADING - title.len())]);
    }
}

fn titles(path: &[(HeadingLevel, String)]) -> Vec<String> {
    path.iter().map(|(_, title)| title.trim().to_owned()).filter(|title| !title.is_empty()).collect()
}

/// The plain text of the first paragraph that is more than pictures.
pub fn first_paragraph(markdown: &str) -> String {
    let mut text = String::new();
    let mut in_paragraph = false;
    let mut in_image = false;
    for event in Parser::new(&residue::blanked("", markdown)) {
        match event {
            Event::Start(Tag::Paragraph) => in_paragraph = true,
            Event::End(TagEnd::Paragraph) if text.trim().is_empty() => in_paragraph = false,
            Event::End(TagEnd::Paragraph) => break,
            Event::Start(Tag::Image { .. }) => in_image = true,
            Event::End(TagEnd::Image) => in_image = false,
            Event::Text(words) | Event::Code(words) if in_paragraph && !in_image => text.push_str(&words),
            Event::SoftBreak | Event::HardBreak if in_paragraph => text.push(' '),
            _ => {}
        }
    }
    text.trim().to_owned()
}
