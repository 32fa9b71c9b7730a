//! What one conversation has been told, so that no skill is offered to it twice.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::agent::state::{make_folder_for, state_path};
use crate::error::{Failure, Result};

/// A conversation that has been told nothing for this long is forgotten.
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);

/// The ids of the skills that a conversation has been offered or has loaded.
#[derive(Default)]
pub struct Conversation {
    known: HashSet<String>,
}

impl Conversation {
    /// Keeps what is news in an offer, and remembers that. Runners-up are not worth an offer without the best.
    pub fn news<T>(&mut self, mut offer: Vec<T>, id: impl Fn(&T) -> &str) -> Vec<T> {
        if offer.first().is_some_and(|best| self.known.contains(id(best))) {
            return Vec::new();
        }
        offer.retain(|skill| self.known.insert(id(skill).to_owned()));
        offer
    }
}

/// The file that carries a conversation from one prompt to the next. It holds an id on each line, and no prompt.
pub struct ConversationFile(PathBuf);

impl ConversationFile {
    pub fn of(session: &str) -> Result<Self> {
        state_path(&format!("conversations/{session}")).map(Self)
    }

    pub fn read(&self) -> Conversation {
        Conversation {
            known: fs::read_to_string(&self.0).unwrap_or_default().lines().map(str::to_owned).collect(),
        }
    }

    pub fn add<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<()> {
        if !self.0.exists() {
            make_folder_for(&self.0)?;
            self.0.parent().into_iter().for_each(remove_old_files);
        }
        let lines: String = ids.into_iter().flat_map(|id| [id, "\n"]).collect();
        let file = File::options().append(true).create(true).open(&self.0);
        file.and_then(|mut file| file.write_all(lines.as_bytes())).map_err(Failure::io(&self.0))
    }

    pub fn clear(&self) -> Result<()> {
        match fs::remove_file(&self.0) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Failure::io(&self.0)(cause)),
            _ => Ok(()),
        }
    }
}

fn remove_old_files(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age =
            entry.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_FOR) {
            // Another hook may have just removed it.
            let _ = fs::remove_file(entry.path());
        }
    }
}
