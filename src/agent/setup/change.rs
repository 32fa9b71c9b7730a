//! The change to one settings file: working it out, and writing it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::document;
use super::edit::{Additions, Edits};
use super::wanted::{Purpose, Setting, as_object};
use crate::error::{Failure, Result};
use crate::files::{self, read_at_most};
use crate::skill::discover::installed::Client;
use crate::text::decode_exactly;

/// Claude Code's list of servers shares a file with its history, which can reach tens of MiB.
const MAX_SETTINGS_BYTES: u64 = 256 << 20;

/// What setup has done to one file.
#[derive(Clone, Serialize, Deserialize)]
pub struct FileRecord {
    pub client: Client,
    pub additions: Additions,
    /// The file, and the folders above it, if setup made them. The file comes first.
    made: Vec<PathBuf>,
    /// What the file held, if that was only white space or brackets.
    blank: Option<String>,
}

pub struct SettingsChange {
    pub file: PathBuf,
    pub edits: Edits,
    /// Why the file is left alone, if it is. `edits` then holds what the user would have to do.
    pub fault: Option<String>,
    pub record: FileRecord,
    content: NewContent,
}

enum NewContent {
    Same,
    Bytes(Vec<u8>),
    Deleted,
}

impl FileRecord {
    pub fn new(client: Client) -> Self {
        Self { client, additions: Additions::default(), made: Vec::new(), blank: None }
    }
}

impl SettingsChange {
    /// Reads the file, and works out what it would hold with `wanted` as its settings of these purposes.
    pub fn plan(file: &Path, record: FileRecord, purposes: &[Purpose], wanted: Vec<Setting>) -> Self {
        Self::try_plan(file, record.clone(), purposes, &wanted).unwrap_or_else(|fault| {
            let written = record.additions.settings.iter().map(|(setting, _)| setting);
            let removed = written
                .filter(|old| purposes.contains(&old.purpose) && !wanted.contains(old))
                .cloned()
                .collect();
            let edits = Edits { added: wanted, removed, left: Vec::new() };
            Self { file: file.to_owned(), edits, fault: Some(fault), record, content: NewContent::Same }
        })
    }

    fn try_plan(
        file: &Path,
        mut record: FileRecord,
        purposes: &[Purpose],
        wanted: &[Setting],
    ) -> Result<Self, String> {
        let bytes = match read_at_most(file, MAX_SETTINGS_BYTES) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                let is_missing = |path: &&Path| path.symlink_metadata().is_err();
                record.made = file.ancestors().take_while(is_missing).map(Path::to_owned).collect();
                Vec::new()
            }
            read => read.map_err(|cause| format!("it cannot be read: {cause}"))?,
        };
        let old = decode_exactly(&bytes)?;
        let is_blank = |text: &str| text.chars().all(|c| c.is_whitespace() || "{}".contains(c));
        if is_blank(&old.text) {
            record.blank = Some(old.text.clone());
        }
        if old.form.encode(&old.text).is_none_or(|same| same != bytes) {
            return Err("some of its bytes are not text, and would be lost".into());
        }
        let mut text = document::parse(file, record.client, &old.text)?;
        let edits = record.additions.update(text.as_mut(), purposes, wanted)?;
        let mut new = text.text();
        document::parse(file, record.client, &new).map_err(|fault| format!("with the change, {fault}"))?;
        let content = if edits.added.is_empty() && edits.removed.is_empty() {
            NewContent::Same
        } else if is_blank(&new) && !record.made.is_empty() && !file.is_symlink() {
            NewContent::Deleted
        } else {
            if let Some(blank) = record.blank.as_ref().filter(|_| is_blank(&new)) {
                new.clone_from(blank);
            }
            NewContent::Bytes(old.form.encode(&new).ok_or("its encoding cannot hold the new settings")?)
        };
        Ok(Self { file: file.to_owned(), edits, fault: None, record, content })
    }

    pub fn is_pending(&self) -> bool {
        !matches!(self.content, NewContent::Same)
    }

    /// What is to be added, as the file's format has it.
    pub fn lines_to_paste(&self) -> String {
        let object = as_object(&self.edits.added);
        match self.file.extension() {
            Some(extension) if extension == "toml" => toml::to_string(&object).unwrap_or_default(),
            _ => format!("{object:#}\n"),
        }
    }

    /// Writes the file. If that fails, as where Nix keeps it read-only, the cause becomes the change's fault.
    pub fn write(&mut self) {
        if let Err(failure) = self.try_write() {
            self.fault = Some(format!("it cannot be written: {}", failure.cause()));
        }
    }

    fn try_write(&self) -> Result<()> {
        let file = &self.file;
        match &self.content {
            NewContent::Same => {}
            NewContent::Bytes(bytes) => {
                let is_new = !file.exists();
                file.parent().map_or(Ok(()), fs::create_dir_all).map_err(Failure::io(file))?;
                files::write(file, bytes)?;
                // A client may go on to keep its tokens there.
                #[cfg(unix)]
                if is_new {
                    let private = std::os::unix::fs::PermissionsExt::from_mode(0o600);
                    fs::set_permissions(file, private).map_err(Failure::io(file))?;
                }
            }
            NewContent::Deleted => {
                fs::remove_file(file).map_err(Failure::io(file))?;
                // A folder that has anything else in it stays.
                self.record.made.iter().skip(1).for_each(|folder| _ = fs::remove_dir(folder));
            }
        }
        Ok(())
    }
}
