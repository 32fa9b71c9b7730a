//! A finished change to one file, which can be shown or made.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::{Failure, FailureKind, Result};
use crate::files::{Content, Destination, read_at_most};
use crate::skill::load::MAX_FILE_BYTES;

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
    pub(super) before: Vec<u8>,
    #[serde(skip)]
    pub(super) after: Vec<u8>,
    #[serde(skip)]
    pub(super) text: String,
}

impl Change {
    /// The new text, as the parser reads it.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Replaces the file in one step, keeping its owner, group and mode and any link to it.
    pub fn apply(&self) -> Result<()> {
        let path = &self.path;
        if read_at_most(path, MAX_FILE_BYTES).map_err(Failure::io(path))? != self.before {
            let failure =
                Failure::input(path, "it changed while it was being repaired, so it was left alone");
            return Err(failure.of_kind(FailureKind::Refused));
        }
        Destination::following_links(path, Content::SkillFile)?.write(&self.after)
    }
}

/// Returns a diff that `git apply` and `patch` accept for a UTF-8 file with LF or CRLF line ends.
pub fn unified_diff(path: &Path, old: &str, new: &str) -> String {
    // No tool takes a lone CR for a line end, so such a file's diff is only for reading.
    let [old, new] = [old, new].map(|text| {
        text.split("\r\n").map(|piece| piece.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
    });
    let name = header_name(path);
    similar::TextDiff::from_lines(&old, &new).unified_diff().header(&name, &name).to_string()
}

/// Quotes an awkward name as Git does, so that a line break in it starts no line.
fn header_name(path: &Path) -> String {
    let name = path.display().to_string();
    if !name.contains(|c: char| c.is_control() || matches!(c, '"' | '\u{2028}' | '\u{2029}')) {
        return name;
    }
    let escaped = name.bytes().map(|byte| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
