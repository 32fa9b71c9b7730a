//! Where to cut a section so that each piece fits the model's window.

use std::ops::Range;

use text_splitter::{ChunkConfig, ChunkSizer, MarkdownSplitter, TextSplitter};

use super::Window;
use crate::error::Result;
use crate::skill::Section;

/// The most text handed to text-splitter at once, whose time grows with the square of it.
const MAX_PIECE_BYTES: usize = 16 << 10;
/// An endless word is one unknown token, so bytes count too: this many make a token.
const BYTES_PER_TOKEN: usize = 16;

/// Ranges that cover all of the section but the whitespace between them.
pub fn cut_section(text: &str, section: &Section, window: &Window) -> Result<Vec<Range<usize>>> {
    let heading_lines = &text[section.range.start..section.content_start];
    let path_size = window.size(&window.heading_path(section))?;
    let heading_size =
        if heading_lines.len() > MAX_PIECE_BYTES { usize::MAX } else { window.size(heading_lines)? };
    // The heading stays with the first piece, unless it is so long that it must be cut too.
    let keeps_heading =
        heading_size <= window.room / 2 && !text[section.content_start..section.range.end].trim().is_empty();
    let (start, reserved) = if keeps_heading {
        (section.content_start, path_size.max(heading_size))
    } else {
        (section.range.start, path_size)
    };
    let budget = window.room.saturating_sub(reserved).max(window.room / 4);

    let mut ranges = Vec::new();
    for piece in pieces(text, start..section.range.end, &section.blocks) {
        let sizer =
            Sizer { piece: &text[piece.clone()], starts: (window.token_starts)(&text[piece.clone()])? };
        for range in split(text, piece, &section.blocks, &sizer, budget) {
            push_fitting(text, range, budget, window, &mut ranges)?;
        }
    }
    if let Some(first) = ranges.first_mut().filter(|_| keeps_heading) {
        first.start = trimmed(text, section.range.start..first.end).start;
    }
    Ok(ranges)
}

/// Prose is split by its Markdown structure, and a fence that is too long by its lines.
fn split(
    text: &str,
    piece: Range<usize>,
    blocks: &[usize],
    sizer: &Sizer,
    budget: usize,
) -> Vec<Range<usize>> {
    let fits = |range: &Range<usize>| sizer.size(&text[range.clone()]) <= budget;
    if fits(&piece) {
        return vec![piece];
    }
    let config = || ChunkConfig::new(budget).with_sizer(sizer);
    let by_structure = MarkdownSplitter::new(config());
    let by_lines = TextSplitter::new(config().with_trim(false));
    let mut parts: Vec<Range<usize>> = Vec::new();
    let mut add = |start: usize, (offset, part): (usize, &str)| {
        let part = start + offset..start + offset + part.len();
        match parts.last_mut() {
            // A scrap, such as a lone closing fence, joins the part before it.
            Some(last) if fits(&(last.start..part.end)) => last.end = part.end,
            _ => parts.push(part),
        }
    };
    let inside =
        &blocks[blocks.partition_point(|&at| at < piece.start)..blocks.partition_point(|&at| at < piece.end)];
    let mut done = piece.start;
    for (&start, &end) in inside.iter().zip(inside.iter().skip(1).chain([&piece.end])) {
        if ["```", "~~~"].iter().any(|fence| text[start..end].starts_with(fence)) && !fits(&(start..end)) {
            by_structure.chunk_indices(&text[done..start]).for_each(|part| add(done, part));
            by_lines.chunk_indices(&text[start..end]).for_each(|part| add(start, part));
            done = end;
        }
    }
    by_structure.chunk_indices(&text[done..piece.end]).for_each(|part| add(done, part));
    parts
}

/// Cuts a long range between blocks where it can, else between lines, else between words.
fn pieces(text: &str, range: Range<usize>, blocks: &[usize]) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = range.start;
    while range.end - start > MAX_PIECE_BYTES {
        let limit = text.floor_char_boundary(start + MAX_PIECE_BYTES);
        let block = blocks[..blocks.partition_point(|&block| block <= limit)]
            .last()
            .copied()
            .filter(|&block| block > start);
        let after = |mark: char| text[start..limit].rfind(mark).map(|at| start + at + 1);
        let end = block.or_else(|| after('\n')).or_else(|| after(' ')).unwrap_or(limit);
        pieces.push(start..end);
        start = end;
    }
    pieces.push(start..range.end);
    pieces
}

/// A cut inside a word changes its tokens, so such a range is measured again and halved if need be.
fn push_fitting(
    text: &str,
    range: Range<usize>,
    budget: usize,
    window: &Window,
    ranges: &mut Vec<Range<usize>>,
) -> Result<()> {
    let range = trimmed(text, range);
    let inside_word = |at: usize| {
        text[..at].ends_with(|c: char| !c.is_whitespace())
            && text[at..].starts_with(|c: char| !c.is_whitespace())
    };
    let middle = text.floor_char_boundary(range.start.midpoint(range.end));
    if (inside_word(range.start) || inside_word(range.end))
        && middle > range.start
        && window.size(&text[range.clone()])? > budget
    {
        push_fitting(text, range.start..middle, budget, window, ranges)?;
        push_fitting(text, middle..range.end, budget, window, ranges)?;
    } else if !range.is_empty() {
        ranges.push(range);
    }
    Ok(())
}

/// Returns the range without blank lines at the start or whitespace at the end. Indentation stays.
fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let part = text[range.clone()].trim_end();
    let lead = &part[..part.len() - part.trim_start().len()];
    range.start + lead.rfind('\n').map_or(0, |at| at + 1)..range.start + part.len()
}

impl Window<'_> {
    fn size(&self, text: &str) -> Result<usize> {
        Ok((self.token_starts)(text)?.len().max(text.len() / BYTES_PER_TOKEN))
    }
}

/// Sizes any slice of `piece` from one tokenisation of the whole, ten times faster than tokenising each.
struct Sizer<'a> {
    piece: &'a str,
    starts: Vec<usize>,
}

impl ChunkSizer for Sizer<'_> {
    fn size(&self, part: &str) -> usize {
        let start = part.as_ptr().addr().wrapping_sub(self.piece.as_ptr().addr());
        let tokens_before = |at: usize| self.starts.partition_point(|&token| token < at);
        (tokens_before(start.saturating_add(part.len())) - tokens_before(start))
            .max(part.len() / BYTES_PER_TOKEN)
    }
}
