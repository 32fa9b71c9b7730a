//! `skilldb.toml`: settings that a library keeps beside its skills. Flags win over it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use skilldb::{EmbedLevel, Policy, Root};

const DEFAULT_FILE: &str = "skilldb.toml";
/// The keys that say what to index. All others belong to the `Policy`.
const INDEX_KEYS: [&str; 5] = ["roots", "excludes", "exclude", "embed", "model"];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Config {
    roots: Vec<String>,
    #[serde(alias = "exclude")]
    excludes: Vec<String>,
    pub embed: Option<EmbedLevel>,
    model: Option<String>,
    #[serde(skip)]
    pub policy: Policy,
    /// What its paths are relative to.
    #[serde(skip)]
    folder: PathBuf,
}

impl Config {
    /// The named file, else `skilldb.toml` in the current folder if there is one.
    pub fn load(named: Option<&Path>) -> Result<Self> {
        let Some(path) = named.or(Some(Path::new(DEFAULT_FILE)).filter(|path| path.exists())) else {
            return Ok(Self::default());
        };
        let text = skilldb::read_text(path)?;
        let parse = || -> Result<Self> {
            let mut table: toml::Table = toml::from_str(&text)?;
            table.retain(|key, _| !INDEX_KEYS.contains(&key));
            Ok(Self {
                policy: table.try_into()?,
                folder: path.parent().unwrap_or(path).to_owned(),
                ..toml::from_str(&text)?
            })
        };
        parse().with_context(|| path.display().to_string())
    }

    /// The roots in `flags`, else its own.
    pub fn roots(&self, flags: &[OsString]) -> Vec<Root> {
        if flags.is_empty() {
            self.roots.iter().map(|written| root(written.as_ref(), &self.folder)).collect()
        } else {
            flags.iter().map(|written| root(written, Path::new(""))).collect()
        }
    }

    /// The globs in `flags`, else its own.
    pub fn excludes(&self, flags: &[String]) -> Vec<String> {
        if flags.is_empty() { &self.excludes } else { flags }.to_vec()
    }

    pub fn model(&self) -> Option<String> {
        let folder = self.folder.join(self.model.as_ref()?);
        if folder.is_dir() { Some(folder.display().to_string()) } else { self.model.clone() }
    }
}

/// `LABEL=PATH`, unless a folder really has that name.
fn root(written: &OsStr, base: &Path) -> Root {
    // No shell expands a tilde in a settings file, and not all do after `=`.
    let located = |path: &Path| match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => base.join(path),
    };
    let whole = located(written.as_ref());
    match written.to_str().and_then(|text| text.split_once('=')) {
        Some((label, path)) if !whole.exists() => Root::labelled(label, located(path.as_ref())),
        _ => Root::new(whole),
    }
}
