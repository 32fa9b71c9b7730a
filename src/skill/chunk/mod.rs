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
    let (text, mut sections) = (&document.text, document.sections.iter().peekable());
    let newlines = |text: &str| text.bytes().filter(|&byte| byte == b'\n').count();
    let (mut done, mut line) = (0, 1);
    let mut chunks = Vec::with_capacity(ranges.len());
    for range in ranges {
        while sections.next_if(|section| section.range.end <= range.start).is_some() {}
        let section = sections.peek().filter(|_| range.start >= document.body_start)?;
        let start_line = line + newlines(text.get(done..range.start)?);
        (done, line) = (range.end, start_line + newlines(text.get(range.clone())?));
        let content_start =
            if range.contains(&section.content_start) { section.content_start } else { range.start };
        let passage = if section.headings.iter().any(|heading| is_negative_heading(heading)) {
            String::new()
        } else {
            // Headings with nothing under them are in no path, so they stay as text.
            let alone =
                text[range.start..content_start].trim().rsplit_once('\n').map_or("", |(above, _)| above);
            let alone =
                alone.lines().filter(|line| !section.headings.iter().any(|heading| line.ends_with(heading)));
            let lead: Vec<&str> = alone.filter(|line| !line.is_empty()).collect();
            let content = split_body(text[content_start..range.end].trim_start_matches('\n')).favouring;
            [window.heading_path(section), lead.join("\n"), content].join("\n")
        };
        chunks.push(Chunk {
            range: range.clone(),
            heading: section.headings.join(" > "),
            start_line,
            end_line: line,
            passage,
        });
    }
    Some(chunks)
}
