//! A model's files, whether they lie in a folder or on the hub.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::hub::Repository;
use super::manifest::{KnownModel, STOCK_MODEL};
use crate::error::{Failure, Result};

pub struct ModelFiles<'a> {
    /// The name or folder that messages call the model by.
    pub model: &'a str,
    pub location: ModelLocation<'a>,
}

pub enum ModelLocation<'a> {
    Folder(&'a Path),
    /// A known model's files must have the checksums of the manifest.
    Hub(Box<Repository<'a>>, Option<&'a KnownModel>),
}

impl ModelFiles<'_> {
    pub fn required(&self, file: &str) -> Result<PathBuf> {
        let found = match &self.location {
            ModelLocation::Folder(folder) => file_in(folder, file),
            ModelLocation::Hub(repository, known) => {
                let pinned = known.and_then(|known| known.sha256.get(file));
                repository.file(file, pinned.map(String::as_str))?
            }
        };
        found.ok_or_else(|| Failure::model(self.model, format!("{file} was not found there")))
    }

    /// A JSON file's value, or null if the model has no such file.
    pub fn optional_json(&self, file: &str) -> Result<Value> {
        let found = match &self.location {
            ModelLocation::Folder(folder) => file_in(folder, file),
            ModelLocation::Hub(repository, _) => repository.optional_file(file)?,
        };
        found.map_or(Ok(Value::Null), |path| read_json(&path))
    }

    pub fn unsupported(&self, reason: impl Display) -> Failure {
        let cause = format!("not supported: {reason}. Use a BERT sentence model, such as {STOCK_MODEL}");
        Failure::model(self.model, cause)
    }
}

/// Whether a name is safe as one part of both a path and a URL.
pub fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('.')
        && name.chars().all(|character| character.is_ascii_alphanumeric() || "-_.".contains(character))
}

pub fn read_json(path: &Path) -> Result<Value> {
    let bytes = fs::read(path).map_err(Failure::io(path))?;
    serde_json::from_slice(&bytes)
        .map_err(|cause| Failure::input(path, format!("it is not valid JSON: {cause}")))
}

fn file_in(folder: &Path, file: &str) -> Option<PathBuf> {
    Some(folder.join(file)).filter(|path| path.is_file())
}
