//! Reading a found skill's files from disk. What goes wrong is recorded, and the run goes on.

mod bundle;
mod policy;

use std::io::{self, ErrorKind};

pub use self::bundle::{bundle, scripts};
pub use self::policy::POLICY_FILE;
use crate::files::read_at_most;
use crate::skill::discover::{FoundFile, FoundSkill};
use crate::skill::parse::{self, Note, Parsed};
use crate::skill::{Document, Problem, Problems, Unusable, residue};
use crate::text::{Decoded, decode};

/// The largest Markdown file that is read. The largest in 42 public libraries is under 1 MiB.
pub const MAX_FILE_BYTES: u64 = 16 << 20;
/// The most that is read of one skill's other Markdown files, all of which is in memory at once.
const MAX_SKILL_BYTES: u64 = 64 << 20;

/// Makes a document of a file's name and text.
type Parse = fn(String, String) -> Result<Document, Note>;

/// Why a file was not loaded.
enum LoadError {
    /// The system would not hand it over. That may pass, so by default it stops an index from being published.
    Unreadable(io::Error),
    /// The file itself is at fault, and is left out.
    Unusable { line: Option<usize>, reason: String },
}

impl LoadError {
    fn unusable(reason: impl ToString) -> Self {
        Self::Unusable { line: None, reason: reason.to_string() }
    }

    /// Records that a file other than a `SKILL.md` is missing. `outcome` says from what.
    fn record(self, file: &FoundFile, outcome: &str, problems: &mut Problems) {
        match self {
            Self::Unreadable(cause) => problems.unreadable.push(Problem::new(&file.path, None, cause)),
            Self::Unusable { line, reason } => {
                problems.warnings.push(Problem::new(&file.path, line, format!("{outcome}: {reason}")));
            }
        }
    }
}

impl From<Note> for LoadError {
    fn from(note: Note) -> Self {
        Self::Unusable { line: Some(note.line), reason: note.message }
    }
}

impl From<io::Error> for LoadError {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            ErrorKind::NotFound => Self::unusable("it vanished during the run"),
            ErrorKind::FileTooLarge | ErrorKind::InvalidInput => Self::unusable(cause),
            _ => Self::Unreadable(cause),
        }
    }
}

/// Returns the skill's `SKILL.md`, or `None` if that cannot be used.
pub fn skill(found: &FoundSkill, problems: &mut Problems) -> Option<Parsed> {
    let main = found.files.first()?;
    match load_main(&found.id, main, problems) {
        Ok(mut parsed) => {
            parsed.skill.model_invocable &= policy_allows_model(found, problems);
            return Some(parsed);
        }
        Err(LoadError::Unreadable(cause)) => problems.unreadable.push(Problem::new(&main.path, None, cause)),
        Err(LoadError::Unusable { line, reason }) => {
            problems.skipped.push(Problem::new(&main.path, line, &reason));
            problems.unusable.push(Unusable { id: found.id.clone(), file: main.name.clone(), line, reason });
        }
    }
    None
}

/// Whether the files beside its `SKILL.md` leave a model free to start the skill.
pub fn policy_allows_model(found: &FoundSkill, problems: &mut Problems) -> bool {
    // A `SKILL.md` that is a link has the file beside the link.
    let main = found.files.first().map(|main| if found.is_fetched { &main.real } else { &main.path });
    let folder = main.and_then(|main| main.parent());
    folder.is_none_or(|folder| policy::allows_implicit_invocation(folder, problems))
}

/// Returns the text of each of the entry's Markdown files, with no sections, or `None` if the first cannot be read.
pub fn unparsed(found: &FoundSkill, problems: &mut Problems) -> Option<Vec<Document>> {
    let as_it_is =
        |path, text| Ok(Document { path, text, encoding: None, body_start: 0, sections: Vec::new() });
    let mut documents = vec![load_with(found.files.first()?, as_it_is, problems).ok()?];
    documents.extend(supporting_with(found, as_it_is, problems));
    Some(documents)
}

/// Returns a document, or `None` if it cannot be used.
pub fn document(found: &FoundSkill, problems: &mut Problems) -> Option<Parsed> {
    let file = found.files.first()?;
    let load = |Decoded { text, form, .. }| {
        let mut parsed = parse::document(&found.id, file.name.clone(), text)?;
        parsed.document.encoding = form.unusual();
        Ok(parsed)
    };
    match read_markdown(file, problems).and_then(load) {
        Ok(parsed) => return Some(parsed),
        Err(LoadError::Unreadable(cause)) => problems.unreadable.push(Problem::new(&file.path, None, cause)),
        Err(LoadError::Unusable { line, reason }) => {
            problems.skipped.push(Problem::new(&file.path, line, reason))
        }
    }
    None
}

/// Returns the skill's other Markdown files.
pub fn supporting(found: &FoundSkill, problems: &mut Problems) -> Vec<Document> {
    supporting_with(found, parse::supporting, problems)
}

fn supporting_with(found: &FoundSkill, parse: Parse, problems: &mut Problems) -> Vec<Document> {
    let mut documents = Vec::new();
    let mut total = 0;
    for file in found.files.iter().skip(1) {
        total += if file.size > MAX_FILE_BYTES { 0 } else { file.size };
        let loaded = if total > MAX_SKILL_BYTES {
            Err(LoadError::unusable(format!("its skill has over {} MiB of Markdown", MAX_SKILL_BYTES >> 20)))
        } else {
            load_with(file, parse, problems)
        };
        match loaded {
            Ok(document) => documents.push(document),
            Err(error) => error.record(file, "left out", problems),
        }
    }
    documents
}

fn load_main(id: &str, file: &FoundFile, problems: &mut Problems) -> Result<Parsed, LoadError> {
    let Decoded { text, form, .. } = read_markdown(file, problems)?;
    let conflict = residue::first_conflict(&text);
    // A conflict in the frontmatter is the cause of whatever YAML makes of it.
    let mut parsed = parse::skill(id, file.name.clone(), text).map_err(|note| match conflict {
        Some(_) => LoadError::Unusable { line: conflict, reason: residue::CONFLICT.to_owned() },
        None => note.into(),
    })?;
    parsed.document.encoding = form.unusual();
    let warnings = parsed.notes.iter().map(|note| Problem::new(&file.path, Some(note.line), &note.message));
    problems.warnings.extend(warnings);
    Ok(parsed)
}

fn load_with(file: &FoundFile, parse: Parse, problems: &mut Problems) -> Result<Document, LoadError> {
    let Decoded { text, form, .. } = read_markdown(file, problems)?;
    Ok(Document { encoding: form.unusual(), ..parse(file.name.clone(), text)? })
}

fn read_markdown(file: &FoundFile, problems: &mut Problems) -> Result<Decoded, LoadError> {
    let decoded = decode(&read_at_most(&file.real, MAX_FILE_BYTES)?).map_err(LoadError::unusable)?;
    if residue::is_lfs_pointer(&decoded.text) {
        return Err(LoadError::unusable(residue::LFS_POINTER));
    }
    if let Some(line) = residue::first_conflict(&decoded.text) {
        problems.warnings.push(Problem::new(&file.path, Some(line), residue::CONFLICT));
    }
    problems.warnings.extend(decoded.warning.iter().map(|warning| Problem::new(&file.path, None, warning)));
    Ok(decoded)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::skill::discover::{Root, WalkOptions, walk};

    #[test]
    fn a_file_that_becomes_a_pipe_after_the_walk_is_skipped() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("SKILL.md");
        std::fs::write(&path, "# Tea").unwrap();
        let mut found = walk(&[Root::new(folder.path())], WalkOptions::default()).unwrap();
        std::fs::remove_file(&path).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
        assert!(skill(&found.skills[0], &mut found.problems).is_none());
        assert!(found.problems.skipped[0].reason.contains("pipe"));
    }
}
