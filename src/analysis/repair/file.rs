//! A `SKILL.md` under repair. Lines that no edit touches keep their very bytes.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::{Failure, Result};
use crate::files::{Content, Destination};
use crate::skill::parse::{self, Parsed};
use crate::text::{Form, decode_exactly};

/// A change to one file, not yet made.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    /// The file.
    pub path: PathBuf,
    /// What is done to it, a few words for each step.
    pub steps: Vec<String>,
    /// The change as a unified diff.
    pub diff: String,
    #[serde(skip)]
    before: Vec<u8>,
    #[serde(skip)]
    after: Vec<u8>,
}

impl Change {
    /// Replaces the file in one step, keeping its permissions and any link to it.
    pub fn apply(&self) -> Result<()> {
        let path = &self.path;
        if fs::read(path).map_err(Failure::io(path))? != self.before {
            return Err(Failure::input(path, "it changed while it was being repaired, so it was left alone"));
        }
        Destination::following_links(path, Content::SkillFile)?.write(&self.after)
    }
}

pub struct SourceFile {
    path: PathBuf,
    bytes: Vec<u8>,
    form: Form,
    original: String,
    /// Each with its own line end.
    lines: Vec<String>,
    /// The file as it stands after the edits so far.
    pub parsed: Parsed,
    steps: Vec<String>,
}

impl SourceFile {
    /// `None` if its text would not be written back as the same bytes, or is no skill.
    pub fn open(id: &str, path: &Path) -> Result<Option<Self>> {
        Ok(Self::from_bytes(id, path, fs::read(path).map_err(Failure::io(path))?))
    }

    pub fn from_bytes(id: &str, path: &Path, bytes: Vec<u8>) -> Option<Self> {
        let decoded = decode_exactly(&bytes)
            .ok()
            .filter(|decoded| decoded.form.encode(&decoded.text).as_ref() == Some(&bytes))?;
        let lines = split_lines(&decoded.text);
        let file = |parsed| Self {
            path: path.to_owned(),
            bytes,
            form: decoded.form,
            original: decoded.text,
            lines: lines.clone(),
            parsed,
            steps: Vec::new(),
        };
        parse_lines(id, &lines).map(file)
    }

    /// A line, counting from 1, without its end.
    pub fn line(&self, number: usize) -> &str {
        self.lines.get(number.wrapping_sub(1)).map_or("", |line| line.trim_end_matches(['\r', '\n']))
    }

    /// Puts `new` in place of the numbered lines, if the result still parses and `is_right` accepts it beside the old.
    pub fn edit(
        &mut self,
        numbers: Range<usize>,
        new: &[String],
        step: impl Into<String>,
        is_right: impl FnOnce(&Parsed, &Parsed) -> bool,
    ) -> bool {
        let range = numbers.start - 1..(numbers.end - 1).min(self.lines.len());
        let ending = |line: &String| line[line.trim_end_matches(['\r', '\n']).len()..].to_owned();
        let usual = self.lines.first().map(ending).unwrap_or_default();
        let old = &self.lines[range.clone()];
        // The last line may be the file's, and have no end.
        let end_of = |at: usize| {
            if at + 1 == new.len() { old.last() } else { old.get(at).filter(|_| at + 1 < old.len()) }
                .map_or(usual.clone(), ending)
        };
        let mut lines = self.lines.clone();
        lines.splice(range, new.iter().enumerate().map(|(at, line)| format!("{line}{}", end_of(at))));
        let parsed = parse_lines(&self.parsed.skill.id, &lines)
            .filter(|parsed| lines != self.lines && is_right(&self.parsed, parsed));
        let Some(parsed) = parsed.filter(|_| self.form.encode(&lines.concat()).is_some()) else {
            return false;
        };
        (self.lines, self.parsed) = (lines, parsed);
        self.steps.push(step.into());
        true
    }

    pub fn into_change(self) -> Option<Change> {
        let (text, name) = (self.lines.concat(), self.path.display().to_string());
        let after = self.form.encode(&text).filter(|after| *after != self.bytes)?;
        let [old, new] = [&self.original, &text].map(|text| text.replace("\r\n", "\n").replace('\r', "\n"));
        let diff = similar::TextDiff::from_lines(&old, &new).unified_diff().header(&name, &name).to_string();
        Some(Change { path: self.path, steps: self.steps, diff, before: self.bytes, after })
    }
}

fn split_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for piece in text.split_inclusive(['\r', '\n']) {
        match lines.last_mut() {
            Some(last) if piece == "\n" && last.ends_with('\r') => last.push('\n'),
            _ => lines.push(piece.to_owned()),
        }
    }
    lines
}

fn parse_lines(id: &str, lines: &[String]) -> Option<Parsed> {
    parse::skill(
        id,
        String::new(),
        lines.iter().flat_map(|line| [line.trim_end_matches(['\r', '\n']), "\n"]).collect(),
    )
    .ok()
}
