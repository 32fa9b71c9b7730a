//! Documents to chunks that cover all their text and each fit the model's window.
//!
//! Only `cut` needs the tokenizer, so an unchanged file can be labelled from last night's cuts.

mod card;
mod cut;

use std::ops::Range;

pub use self::card::Card;
use crate::error::Result;
use crate::skill::{Chunk, Document, Section};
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
    let mut ranges = Vec::new();
    for section in &document.sections {
        ranges.extend(cut::cut_section(&document.text, section, window)?);
    }
    Ok(ranges)
}

/// Gives each range its heading, lines and passage. `None` if the ranges are not cuts of this document.
pub fn label(document: &Document, ranges: &[Range<usize>], window: &Window) -> Option<Vec<Chunk>> {
    let text = &document.text;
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
            passage: passage(text, range, section, window),
        });
    }
    Some(chunks)
}

/// Returns what is searched of a chunk. A section on when not to use the skill must attract no request.
fn passage(text: &str, range: &Range<usize>, section: &Section, window: &Window) -> String {
    if section.headings.iter().any(|heading| is_negative_heading(heading)) {
        return String::new();
    }
    let content_start =
        if range.contains(&section.content_start) { section.content_start } else { range.start };
    let empty_headings = headings_outside_path(&text[range.start..content_start], section);
    let content = split_body(text[content_start..range.end].trim_start_matches('\n')).favouring;
    [window.heading_path(section), empty_headings, content].join("\n")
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
