//! Reading a found skill's files from disk. What goes wrong is recorded, and the run goes on.

use std::fs::File;
use std::io::{ErrorKind, Read};

use crate::parse::{self, Parsed};
use crate::record::{Document, Problem, Unusable};
use crate::text::{Decoded, decode};
use crate::walk::{FoundFile, FoundSkill, Problems};

/// The largest file that is read. The largest in 42 public libraries is under 1 MiB.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// Its `SKILL.md`, or `None` if that cannot be used.
pub fn skill(found: &FoundSkill, problems: &mut Problems) -> Option<Parsed> {
    let main = found.files.first()?;
    let (line, reason) = match text(main, problems)? {
        Err(reason) => (None, reason),
        Ok(Decoded { text, form, .. }) => match parse::skill(&found.id, main.name.clone(), text) {
            Err(note) => (Some(note.line), note.message),
            Ok(mut parsed) => {
                problems.warnings.extend(
                    parsed.notes.iter().map(|note| Problem::new(&main.path, Some(note.line), &note.message)),
                );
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
    let read = |file: &FoundFile| {
        let left_out = |reason| Problem::new(&file.path, None, format!("left out: {reason}"));
        let decoded =
            text(file, problems)?.map_err(|reason| problems.warnings.push(left_out(reason))).ok()?;
        Some(Document {
            encoding: decoded.form.unusual(),
            ..parse::supporting(file.name.clone(), decoded.text)
        })
    };
    found.files.iter().skip(1).filter_map(read).collect()
}

/// `None` if it is unreadable; otherwise its text, or why that is unusable.
fn text(file: &FoundFile, problems: &mut Problems) -> Option<Result<Decoded, String>> {
    let mut bytes = Vec::with_capacity(file.size.min(MAX_FILE_BYTES) as usize + 1);
    let decoded =
        match File::open(&file.path).and_then(|open| open.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Err("it vanished during the run".to_owned()),
            Err(cause) => {
                problems.unreadable.push(Problem::new(&file.path, None, cause));
                return None;
            }
            Ok(size) if size as u64 > MAX_FILE_BYTES => {
                Err(format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20))
            }
            Ok(_) => decode(&bytes).map_err(str::to_owned),
        };
    let warning = decoded.as_ref().ok().and_then(|decoded| decoded.warning);
    problems.warnings.extend(warning.map(|warning| Problem::new(&file.path, None, warning)));
    Some(decoded)
}
