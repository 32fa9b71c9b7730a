//! Reading a skill's Markdown, whole or by passage. No text leaves here unchecked.
//!
//! A file's `cuts_key` is a hash of its text, and its chunks' headings and lines follow from that text.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rusqlite::Row;

use super::keys::{CutsKey, cuts_key};
use super::{ChunkedFile, Passage, Store};
use crate::error::Result;
use crate::skill::{Chunk, Document, parse};

/// All that a file's text and its key are made from.
const TEXT_TABLES: [&str; 3] = ["stored_files", "stored_chunks", "meta"];

/// One of a skill's Markdown files, without its chunks.
pub struct StoredFile {
    pub path: String,
    pub first_chunk: u32,
    pub chunks: u32,
    /// The source's encoding, unless that is plain UTF-8.
    pub encoding: Option<String>,
    number: u32,
    cuts_key: CutsKey,
    /// The frontmatter.
    head: String,
    /// The whitespace after the last chunk.
    tail: String,
}

/// A file's text, put together from its rows.
struct AssembledFile {
    text: String,
    body_start: usize,
    chunks: Vec<PlacedChunk>,
}

struct PlacedChunk {
    /// Where the whitespace before the chunk starts.
    gap_start: usize,
    range: Range<usize>,
    heading: String,
    start_line: u32,
    end_line: u32,
}

impl Store {
    pub fn main_file(&self, skill: u32) -> Result<StoredFile> {
        self.files(skill)?.into_iter().next().ok_or_else(|| self.damaged("a skill has no file"))
    }

    /// A skill's Markdown files, `SKILL.md` first.
    pub fn files(&self, skill: u32) -> Result<Vec<StoredFile>> {
        self.verify_tables(&["stored_files"])?;
        self.rows("files", [skill], stored_file)
    }

    pub fn file_text(&self, file: &StoredFile) -> Result<String> {
        Ok(self.assemble(file)?.text)
    }

    /// The file's chunks whose heading path is wanted, each with the whitespace before it.
    pub fn text_under(&self, file: &StoredFile, is_wanted: impl Fn(&str) -> bool) -> Result<String> {
        let AssembledFile { text, chunks, .. } = self.assemble_with_labels(file)?;
        let wanted = chunks.iter().filter(|chunk| is_wanted(&chunk.heading));
        Ok(wanted.map(|chunk| &text[chunk.gap_start..chunk.range.end]).collect())
    }

    /// A run of chunks.
    pub fn passages(&self, first_chunk: u32, count: u32) -> Result<Vec<Passage>> {
        let mut files: Vec<u32> = Vec::new();
        let passages = self.rows("passages", [first_chunk, count], |row| {
            files.push(row.get(5)?);
            Ok(Passage {
                file: row.get(0)?,
                heading: row.get(1)?,
                start_line: row.get(2)?,
                end_line: row.get(3)?,
                text: row.get(4)?,
            })
        })?;
        if passages.len() != count as usize {
            return Err(self.damaged("a chunk is missing from its file"));
        }
        for file in files {
            if !self.verified().files.contains(&file) {
                self.assemble_with_labels(&self.row("file", [file], stored_file)?)?;
                self.verified().files.insert(file);
            }
        }
        Ok(passages)
    }

    /// The byte ranges that each file was cut into.
    pub fn cuts(&self) -> Result<HashMap<CutsKey, Vec<Range<usize>>>> {
        let length = |row: &Row, column| row.get::<_, u32>(column).map(|length| length as usize);
        let mut chunks =
            self.rows("chunk_cuts", [], |row| Ok((length(row, 0)?, length(row, 1)?)))?.into_iter();
        let files = self.rows("file_cuts", [], |row| {
            let mut end = length(row, 1)?;
            let mut ranges = Vec::new();
            for (gap, text) in chunks.by_ref().take(length(row, 2)?) {
                end += gap + text;
                ranges.push(end - text..end);
            }
            Ok((row.get(0)?, ranges))
        })?;
        Ok(files.into_iter().collect())
    }

    /// A file of a sealed index, as the writer takes it. It has no sections, and its chunks have no passages.
    pub(super) fn chunked_file(&self, file: StoredFile) -> Result<ChunkedFile> {
        let AssembledFile { text, body_start, chunks } = self.assemble_unchecked(&file)?;
        let chunk = |PlacedChunk { range, heading, start_line, end_line, .. }| Chunk {
            range,
            heading,
            start_line: start_line as usize,
            end_line: end_line as usize,
            passage: String::new(),
        };
        let StoredFile { path, encoding, cuts_key, .. } = file;
        let document = Document { path, text, encoding, body_start, sections: Vec::new() };
        Ok(ChunkedFile { document, cuts_key, chunks: chunks.into_iter().map(chunk).collect() })
    }

    /// Reads a file, and checks its text.
    fn assemble(&self, file: &StoredFile) -> Result<AssembledFile> {
        let assembled = self.assemble_unchecked(file)?;
        // A release that cuts differently writes other keys, so only the checksums can prove damage.
        if cuts_key(&self.settings.model.fingerprint, assembled.body_start, &assembled.text) != file.cuts_key
        {
            self.verify_tables(&TEXT_TABLES)?;
        }
        Ok(assembled)
    }

    fn assemble_unchecked(&self, file: &StoredFile) -> Result<AssembledFile> {
        let mut text = file.head.clone();
        let chunks = self.rows("file_chunks", [file.first_chunk, file.chunks, file.number], |row| {
            let gap_start = text.len();
            text.push_str(row.get_ref(0)?.as_str()?);
            let start = text.len();
            text.push_str(row.get_ref(1)?.as_str()?);
            Ok(PlacedChunk {
                gap_start,
                range: start..text.len(),
                heading: row.get(2)?,
                start_line: row.get(3)?,
                end_line: row.get(4)?,
            })
        })?;
        text.push_str(&file.tail);
        Ok(AssembledFile { text, body_start: file.head.len(), chunks })
    }

    /// Reads a file, and checks its chunks' headings and lines as well as its text.
    fn assemble_with_labels(&self, file: &StoredFile) -> Result<AssembledFile> {
        let file = self.assemble(file)?;
        if !(file.lines_agree() && (file.titles_are_in_text() || file.headings_match_outline())) {
            self.verify_tables(&TEXT_TABLES)?;
        }
        Ok(file)
    }
}

impl AssembledFile {
    fn lines_agree(&self) -> bool {
        let newlines = |range: Range<usize>| self.text[range].matches('\n').count();
        let mut line = 1 + newlines(0..self.body_start);
        for chunk in &self.chunks {
            let start_line = line + newlines(chunk.gap_start..chunk.range.start);
            line = start_line + newlines(chunk.range.clone());
            if start_line != chunk.start_line as usize || line != chunk.end_line as usize {
                return false;
            }
        }
        true
    }

    /// Whether each title in the chunks' headings stands on a `#` line. This spares most files a parse.
    fn titles_are_in_text(&self) -> bool {
        let titles: HashSet<String> = self
            .text
            .lines()
            .filter(|line| line.starts_with('#'))
            .map(|line| line.trim_start_matches('#').trim().replace(['`', '*'], ""))
            .collect();
        let headings = self.chunks.iter().map(|chunk| &chunk.heading).filter(|heading| !heading.is_empty());
        headings.flat_map(|heading| heading.split(" > ")).all(|title| titles.contains(title))
    }

    fn headings_match_outline(&self) -> bool {
        let Ok(body) = parse::supporting(String::new(), self.text[self.body_start..].to_owned()) else {
            return false;
        };
        self.chunks.iter().all(|chunk| {
            let start = chunk.range.start - self.body_start;
            let section =
                body.sections.get(body.sections.partition_point(|section| section.range.end <= start));
            section.is_some_and(|section| section.headings.join(" > ") == chunk.heading)
        })
    }
}

fn stored_file(row: &Row) -> rusqlite::Result<StoredFile> {
    Ok(StoredFile {
        path: row.get(0)?,
        head: row.get(1)?,
        tail: row.get(2)?,
        first_chunk: row.get(3)?,
        chunks: row.get(4)?,
        encoding: row.get(5)?,
        number: row.get(6)?,
        cuts_key: row.get(7)?,
    })
}
