//! `skilldb.toml`: settings that a library keeps beside its skills. Flags win over it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use skilldb::EmbedLevel;

const DEFAULT_FILE: &str = "skilldb.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub roots: Vec<String>,
    #[serde(alias = "exclude")]
    pub excludes: Vec<String>,
    pub embed: Option<EmbedLevel>,
    pub model: Option<String>,
    /// What its paths are relative to.
    #[serde(skip)]
    pub folder: PathBuf,
}

impl Config {
    /// The named file, else `skilldb.toml` in the current folder if there is one.
    pub fn load(named: Option<&Path>) -> Result<Self> {
        let Some(path) = named.or(Some(Path::new(DEFAULT_FILE)).filter(|path| path.exists())) else {
            return Ok(Self::default());
        };
        let config: Self =
            toml::from_str(&skilldb::read_text(path)?).with_context(|| path.display().to_string())?;
        Ok(Self { folder: path.parent().unwrap_or(path).to_owned(), ..config })
    }
}
