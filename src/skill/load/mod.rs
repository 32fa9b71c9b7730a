//! Reading a found skill's files from disk. What goes wrong is recorded, and the run goes on.

mod bundle;

use std::io::ErrorKind;

pub use self::bundle::bundle;
use crate::files::read_at_most;
use crate::skill::discover::{FoundFile, FoundSkill};
use crate::skill::parse::{self, Note, Parsed};
use crate::skill::{Document, Problem, Problems, Unusable};
use crate::text::{Decoded, decode};

/// The largest Markdown file that is read. The largest in 42 public libraries is under 1 MiB.
const MAX_FILE_BYTES: u64 = 16 << 20;
/// The most that is read of one skill's other Markdown files, all of which is in memory at once.
const MAX_SKILL_BYTES: u64 = 64 << 20;

/// Its `SKILL.md`, or `None` if that cannot be used.
pub fn skill(found: &FoundSkill, problems: &mut Problems) -> Option<Parsed> {
    let main = found.files.first()?;
    let (line, reason) = match text(main, problems)? {
        Err(reason) => (None, reason),
        Ok(Decoded { text, form, .. }) => match parse::skill(&found.id, main.name.clone(), text) {
            Err(note) => (Some(note.line), note.message),
            Ok(mut parsed) => {
                let warning = |note: &Note| Problem::new(&main.path, Some(note.line), &note.message);
                problems.warnings.extend(parsed.notes.iter().map(warning));
                parsed.document.encoding = form.unusual();
                return Some(parsed);
            }
        },
    };
    problems.skipped.push(Problem::new(&main.path, line, &reason));
    problems.unusable.push(Unusable { id: found.id.clone(), file: main.name.clone(), line, reason });
    None
}

/// Its other Markdown files.
pub fn supporting(found: &FoundSkill, problems: &mut Problems) -> Vec<Document> {
    let mut total = 0;
    let read = |file: &FoundFile| {
        total += if file.size > MAX_FILE_BYTES { 0 } else { file.size };
        let too_much = || Err(format!("its skill has over {} MiB of Markdown", MAX_SKILL_BYTES >> 20));
        let (line, reason) = match if total > MAX_SKILL_BYTES { too_much() } else { text(file, problems)? } {
            Err(reason) => (None, reason),
            Ok(Decoded { text, form, .. }) => match parse::supporting(file.name.clone(), text) {
                Err(note) => (Some(note.line), note.message),
                Ok(document) => return Some(Document { encoding: form.unusual(), ..document }),
            },
        };
        problems.warnings.push(Problem::new(&file.path, line, format!("left out: {reason}")));
        None
    };
    found.files.iter().skip(1).filter_map(read).collect()
}

/// `None` if it is unreadable; otherwise its text, or why that is unusable.
fn text(file: &FoundFile, problems: &mut Problems) -> Option<Result<Decoded, String>> {
    let decoded = read(file, MAX_FILE_BYTES, problems)?.and_then(|bytes| Ok(decode(&bytes)?));
    let warning = decoded.as_ref().ok().and_then(|decoded| decoded.warning);
    problems.warnings.extend(warning.map(|warning| Problem::new(&file.path, None, warning)));
    Some(decoded)
}

/// The same for its bytes.
fn read(file: &FoundFile, limit: u64, problems: &mut Problems) -> Option<Result<Vec<u8>, String>> {
    match read_at_most(&file.path, limit) {
        Ok(bytes) => Some(Ok(bytes)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Some(Err("it vanished during the run".into())),
        Err(cause) if matches!(cause.kind(), ErrorKind::FileTooLarge | ErrorKind::InvalidInput) => {
            Some(Err(cause.to_string()))
        }
        Err(cause) => {
            problems.unreadable.push(Problem::new(&file.path, None, cause));
            None
        }
    }
}
