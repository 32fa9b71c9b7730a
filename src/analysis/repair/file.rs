//! A `SKILL.md` under repair. It changes only through the guard, and untouched lines keep their very bytes.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::change::{Change, unified_diff};
use super::guard::{self, Intent, Reason};
use crate::skill::parse::{self, Parsed};
use crate::text::{ByteForm, decode_exactly};

pub struct SkillFile {
    pub path: PathBuf,
    bytes: Vec<u8>,
    form: ByteForm,
    original: String,
    /// Each line has its own line end.
    lines: Vec<String>,
    /// The file as it stands after the edits so far.
    pub parsed: Parsed,
    steps: Vec<String>,
}

/// An edit that the guard has passed. It holds for the file as it was when it was checked.
pub struct CheckedEdit {
    lines: Vec<String>,
    parsed: Parsed,
}

impl SkillFile {
    pub fn from_bytes(id: &str, path: &Path, bytes: Vec<u8>) -> Result<Self, Reason> {
        let decoded = decode_exactly(&bytes)?;
        let lines = split_lines(&decoded.text);
        let parsed = parse_lines(id, &lines).ok_or("it can no longer be read as a skill")?;
        let path = path.to_owned();
        Ok(Self { path, bytes, form: decoded.form, original: decoded.text, lines, parsed, steps: Vec::new() })
    }

    /// Returns a line, counting from 1, without its end.
    pub fn line(&self, number: usize) -> &str {
        self.lines.get(number.wrapping_sub(1)).map_or("", |line| without_end(line))
    }

    /// Returns the number of the closing fence's line, or 0 if there is no frontmatter.
    pub fn closing_fence(&self) -> usize {
        self.parsed.document.text[..self.parsed.document.body_start].lines().count()
    }

    /// Asks the guard whether `new` may take the place of the numbered lines.
    pub fn check(
        &self,
        numbers: Range<usize>,
        new: &[String],
        intent: Intent,
    ) -> Result<CheckedEdit, Reason> {
        if self.form.encode(&self.original).as_ref() != Some(&self.bytes) {
            return Err("some of its bytes are not valid text, and would be lost");
        }
        let lines = self.spliced(numbers, new).ok_or("its lines are not where they were expected")?;
        if lines == self.lines {
            return Err("it would change nothing");
        }
        let parsed = parse_lines(&self.parsed.skill.id, &lines).ok_or("it would not leave valid YAML")?;
        guard::check(&self.parsed, &parsed, intent)?;
        // A guessed encoding may be guessed differently once the bytes change.
        let text = lines.concat();
        let read_back = self.form.encode(&text).and_then(|bytes| decode_exactly(&bytes).ok());
        if read_back.is_none_or(|decoded| decoded.text != text) {
            return Err("the file's encoding cannot hold the new text");
        }
        Ok(CheckedEdit { lines, parsed })
    }

    /// Makes the edit in memory. `step` says in a few words what it does.
    pub fn accept(&mut self, edit: CheckedEdit, step: impl Into<String>) {
        self.lines = edit.lines;
        self.parsed = edit.parsed;
        self.steps.push(step.into());
    }

    /// Returns `None` if nothing was edited.
    pub fn into_change(self) -> Option<Change> {
        if self.steps.is_empty() {
            return None;
        }
        let text = self.lines.concat();
        let after = self.form.encode(&text)?;
        let mark = if self.form.has_bom { "\u{feff}" } else { "" };
        let diff = unified_diff(&self.path, &format!("{mark}{}", self.original), &format!("{mark}{text}"));
        let text = self.parsed.document.text;
        Some(Change { path: self.path, steps: self.steps, diff, before: self.bytes, after, text })
    }

    /// Each new line ends as the line that it replaces did, or else as the file's first line does.
    fn spliced(&self, numbers: Range<usize>, new: &[String]) -> Option<Vec<String>> {
        let range = numbers.start.checked_sub(1)?..numbers.end.checked_sub(1)?.min(self.lines.len());
        let old = self.lines.get(range.clone())?;
        let usual_end = line_end(self.lines.first()?);
        let ended = new.iter().enumerate().map(|(at, line)| {
            // The last old line may be the file's last and have no end, so only the last new line takes after it.
            let counterpart =
                if at + 1 == new.len() { old.last() } else { old.get(at).filter(|_| at + 1 < old.len()) };
            format!("{line}{}", counterpart.map_or(usual_end, |old| line_end(old)))
        });
        let mut lines = self.lines.clone();
        lines.splice(range, ended);
        // A CR that ends one line and an LF that is the next would be read back as one line end.
        Some(split_lines(&lines.concat()))
    }
}

fn without_end(line: &str) -> &str {
    line.trim_end_matches(['\r', '\n'])
}

fn line_end(line: &str) -> &str {
    &line[without_end(line).len()..]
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
    let text = lines.iter().flat_map(|line| [without_end(line), "\n"]).collect();
    parse::skill(id, String::new(), text).ok()
}
