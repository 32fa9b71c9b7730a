//! Documents to chunks that cover all their text but its residue, and each fit the model's window.
//!
//! Only `cut` needs the tokenizer, so an unchanged file can be labelled from last night's cuts.

mod card;
mod cut;

use std::ops::Range;

pub use self::card::Card;
use crate::error::Result;
use crate::skill::{Chunk, Document, Section, residue};
use crate::text::{is_negative_heading, split_body};

/// Raise this whenever `cut` would cut the same text differently, so that stored cuts are not reused.
pub const CUTS_VERSION: u8 = 1;

/// What the model can read at once.
pub struct Window<'a> {
    /// Tokens, after the special ones and the model's prefix.
    pub room: usize,
    /// The byte at which each of a text's tokens starts.
    pub token_starts: &'a (dyn Fn(&str) -> Result<Vec<usize>> + Sync),
}

impl Window<'_> {
    /// The headings that lead a section's passages: the innermost that fit half the window, a byte for a token.
    fn heading_path(&self, section: &Section) -> String {
        let path = section.headings.join(" > ");
        let end = &path[path.ceil_char_boundary(path.len().saturating_sub(self.room / 2))..];
        let whole_headings = end.split_once(" > ").filter(|_| end.len() < path.len());
        whole_headings.map_or(end, |(_, rest)| rest).to_owned()
    }
}

/// The byte ranges of a document's chunks, in order.
pub fn cut(document: &Document, window: &Window) -> Result<Vec<Range<usize>>> {
    let text = residue::blanked(&document.path, &document.text);
    let mut ranges = Vec::new();
    for section in &document.sections {
        ranges.extend(cut::cut_section(&text, section, window)?);
    }
    let data = residue::inline_data(&document.text);
    if data.is_empty() {
        return Ok(ranges);
    }
    let mut around_data = Vec::new();
    for Range { mut start, end } in ranges {
        let inside = data[data.partition_point(|data| data.end <= start)..].iter();
        for data in inside.take_while(|data| data.start < end) {
            around_data.push(start..data.start.max(start));
            start = data.end.min(end);
        }
        around_data.push(start..end);
    }
    around_data.retain(|range| !text[range.clone()].trim().is_empty());
    Ok(around_data)
}

/// Gives each range its heading, lines and passage. `None` if the ranges are not cuts of this document.
///
/// A file that belongs to no skill has a `title`, which leads its passages.
pub fn label(
    document: &Document,
    title: Option<&str>,
    ranges: &[Range<usize>],
    window: &Window,
) -> Option<Vec<Chunk>> {
    let text = &residue::blanked(&document.path, &document.text);
    let mut sections = document.sections.iter().peekable();
    // Lines are counted as far as this byte, which lies on `line`.
    let mut counted = 0;
    let mut line = 1;
    let mut chunks = Vec::with_capacity(ranges.len());
    for range in ranges {
        while sections.next_if(|section| section.range.end <= range.start).is_some() {}
        let section = sections.peek().filter(|_| range.start >= document.body_start)?;
        let start_line = line + count_newlines(text.get(counted..range.start)?);
        line = start_line + count_newlines(text.get(range.clone())?);
        counted = range.end;
        chunks.push(Chunk {
            range: range.clone(),
            heading: section.headings.join(" > "),
            start_line,
            end_line: line,
            passage: passage(text, range, section, title, window),
        });
    }
    Some(chunks)
}

/// Returns what is searched of a chunk. A section on when not to use the skill must attract no request.
fn passage(
    text: &str,
    range: &Range<usize>,
    section: &Section,
    title: Option<&str>,
    window: &Window,
) -> String {
    if title.is_none() && section.headings.iter().any(|heading| is_negative_heading(heading)) {
        return String::new();
    }
    let content_start =
        if range.contains(&section.content_start) { section.content_start } else { range.start };
    let empty_headings = headings_outside_path(&text[range.start..content_start], section);
    let content = text[content_start..range.end].trim_start_matches('\n');
    let path = window.heading_path(section);
    match title {
        None => [path, empty_headings, split_body(content).favouring].join("\n"),
        Some(title) if path.starts_with(title) => [&path, &empty_headings, content].join("\n"),
        Some(title) => [title, &path, &empty_headings, content].join("\n"),
    }
}

/// A heading with nothing under it may be in no section's path, so it is kept as text of the next section.
fn headings_outside_path(heading_lines: &str, section: &Section) -> String {
    let Some((above_own, _)) = heading_lines.trim().rsplit_once('\n') else { return String::new() };
    let is_in_path = |line: &str| section.headings.iter().any(|heading| line.ends_with(heading));
    above_own.lines().filter(|line| !line.is_empty() && !is_in_path(line)).collect::<Vec<_>>().join("\n")
}

fn count_newlines(text: &str) -> usize {
    text.bytes().filter(|&byte| byte == b'\n').count()
}
