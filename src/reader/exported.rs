//! What exports have written into a folder, so that pruning removes that and nothing else.
//!
//! The record is kept under the user's state folder, so that an export adds nothing of its own to the skills.
//! From the first pruning on it is kept in the folder itself, where it outlives a job's machine.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Failure, Result};
use crate::files::{self, read_at_most, read_found_text};
use crate::math::{hash_of, hex};
use crate::skill::MAX_BUNDLED_FILE_BYTES;
use crate::skill::discover::path_variable;

const IN_FOLDER: &str = ".skilldb-export.json";

/// One file as an export wrote it.
#[derive(Serialize, Deserialize)]
pub struct ExportedFile {
    /// The id of its skill, and its name in that.
    pub id: String,
    pub file: String,
    hash: String,
}

pub struct ExportRecord {
    folder: PathBuf,
    /// The files by their paths below the folder. Anyone may have edited these.
    pub files: BTreeMap<String, ExportedFile>,
}

impl ExportedFile {
    pub fn new(id: String, file: String, bytes: &[u8]) -> Self {
        Self { id, file, hash: hex(&hash_of(&[bytes])) }
    }
}

impl ExportRecord {
    pub fn load(folder: &Path) -> Result<Self> {
        let mut record = Self { folder: folder.to_owned(), files: BTreeMap::new() };
        let places = [Some(folder.join(IN_FOLDER)), record.in_state_folder()];
        if let Some(path) = places.into_iter().flatten().find(|path| path.is_file()) {
            record.files = serde_json::from_str(&read_found_text(&path)?).map_err(|cause| {
                Failure::input(
                    &path,
                    format!("it is not the record of an export ({cause}); remove it to start anew"),
                )
            })?;
        }
        Ok(record)
    }

    /// Whether this is a plain file that an export wrote, unchanged since, with no link on the way to it.
    pub fn is_untouched(&self, below: &str) -> bool {
        let path = self.folder.join(below);
        let is_as_written = |file: &ExportedFile| {
            read_at_most(&path, MAX_BUNDLED_FILE_BYTES)
                .is_ok_and(|bytes| hex(&hash_of(&[&bytes])) == file.hash)
        };
        !path.ancestors().take(below.split('/').count()).any(Path::is_symlink)
            && self.files.get(below).is_some_and(is_as_written)
    }

    pub fn save(&self, is_pruned: bool) -> Result<()> {
        let json = format!("{:#}\n", serde_json::json!(self.files));
        let in_folder = self.folder.join(IN_FOLDER);
        if is_pruned || in_folder.is_file() {
            fs::create_dir_all(&self.folder).map_err(Failure::io(&self.folder))?;
            return files::Destination::exactly(&in_folder, files::Content::Other)?.write(json.as_bytes());
        }
        // An export works without a home folder too. A later pruning then leaves these files alone.
        if let Some(path) = self.in_state_folder() {
            let _ =
                fs::create_dir_all(path.with_file_name("")).map(|()| files::write(&path, json.as_bytes()));
        }
        Ok(())
    }

    fn in_state_folder(&self) -> Option<PathBuf> {
        let state =
            path_variable("XDG_STATE_HOME").or_else(|| Some(std::env::home_dir()?.join(".local/state")))?;
        let name = hex(&hash_of(&[self.folder.canonicalize().ok()?.as_os_str().as_encoded_bytes()]));
        Some(state.join("skilldb/exports").join(name).with_extension("json"))
    }
}
