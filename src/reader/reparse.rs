//! Parsing an index's Markdown again, as `merge` and the analyses do.
//!
//! The store has checked the text, so a file that does not parse is no damage: the release that wrote it
//! accepted more than this one does. It is reported and left out, as it would be from a folder.

use std::path::Path;

use super::Reader;
use crate::error::Result;
use crate::skill::parse::{self, Parsed};
use crate::skill::{Document, Kind, Problem, Problems, Unusable};
use crate::store::StoredFile;

impl Reader {
    /// The `SKILL.md` of the skill with this number, read as the skill `id`, or `None` if that cannot be used.
    pub(crate) fn reparse_skill(
        &self,
        number: u32,
        id: &str,
        problems: &mut Problems,
    ) -> Result<Option<Parsed>> {
        let file = self.store.main_file(number)?;
        let read = if self.store.kind(number) == Kind::Document { parse::document } else { parse::skill };
        match read(id, file.path.clone(), self.store.file_text(&file)?) {
            Ok(mut parsed) => {
                parsed.document.encoding = file.encoding;
                // A file that is not stored may have kept the skill from the model.
                parsed.skill.model_invocable &= self.store.summary(number)?.model_invocable;
                Ok(Some(parsed))
            }
            Err(note) => {
                let line = Some(note.line);
                problems.add_stored_unusable(Unusable {
                    id: id.to_owned(),
                    file: file.path,
                    line,
                    reason: note.message,
                });
                Ok(None)
            }
        }
    }

    /// Another Markdown file of the skill `id`, or `None` if it cannot be used.
    pub(crate) fn reparse_supporting(
        &self,
        file: &StoredFile,
        id: &str,
        problems: &mut Problems,
    ) -> Result<Option<Document>> {
        match parse::supporting(file.path.clone(), self.store.file_text(file)?) {
            Ok(document) => Ok(Some(Document { encoding: file.encoding.clone(), ..document })),
            Err(note) => {
                let reason = format!("left out: {}", note.message);
                problems.warnings.push(Problem::new(
                    &Path::new(id).join(&file.path),
                    Some(note.line),
                    reason,
                ));
                Ok(None)
            }
        }
    }
}
