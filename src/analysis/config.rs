//! `skilldb.toml`: settings that a library keeps beside its skills. Flags win over it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::{Table, Value};

use crate::analysis::policy::Policy;
use crate::error::{Failure, Result};
use crate::files::read_text;
use crate::indexer::OnBroken;
use crate::model::MULTILINGUAL_MODEL;
use crate::skill::discover::{Clutter, Root};
use crate::store::EmbedLevel;
use crate::text::collapse;

const DEFAULT_FILE: &str = "skilldb.toml";
/// The keys that say what to index. All others belong to the `Policy`.
const INDEX_KEYS: [&str; 11] = [
    "examples_from",
    "roots",
    "docs",
    "include",
    "on_broken",
    "excludes",
    "exclude",
    "embed",
    "model",
    "multilingual",
    "bundle",
];
/// The tables whose keys are the user's own names.
const NAMED: [&str; 2] = ["skills", "domains"];
/// The keys whose values are one of a few words.
const CHOICES: [&str; 6] = ["embed", "include", "on_broken", "profile", "layer", "rule"];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Config {
    roots: Vec<String>,
    docs: Vec<String>,
    include: Vec<Clutter>,
    pub on_broken: OnBroken,
    #[serde(alias = "exclude")]
    excludes: Vec<String>,
    examples_from: Vec<PathBuf>,
    pub embed: Option<EmbedLevel>,
    model: Option<String>,
    multilingual: bool,
    pub bundle: bool,
    #[serde(skip)]
    pub policy: Policy,
    /// What its paths are relative to.
    #[serde(skip)]
    folder: PathBuf,
}

impl Config {
    /// The named file, else `skilldb.toml` in the current folder if there is one.
    pub fn load(named: Option<&Path>) -> Result<Self> {
        let Some(path) = named.or(Some(Path::new(DEFAULT_FILE)).filter(|path| path.is_file())) else {
            return Ok(Self::default());
        };
        let invalid = |cause: toml::de::Error| Failure::input(path, collapse(&cause.to_string()));
        let text = read_text(path)?;
        let table = toml::from_str(&text).map_err(|cause: toml::de::Error| {
            let start = text.floor_char_boundary(cause.span().map_or(0, |span| span.start));
            let line = text[..start].split('\n').count();
            Failure::input(path, format!("it is not valid TOML at line {line}: {}", cause.message()))
        })?;
        let table = normalised(table, false).map_err(|reason| Failure::input(path, reason))?;
        let (own, policy): (Table, Table) =
            table.into_iter().partition(|(key, _)| INDEX_KEYS.contains(&key.as_str()));
        if own.contains_key("model") && own.get("multilingual") == Some(&Value::Boolean(true)) {
            return Err(Failure::input(
                path,
                "`multilingual` chooses a model, and so does `model`; keep one",
            ));
        }
        Ok(Self {
            policy: policy.try_into().map_err(invalid)?,
            folder: path.parent().unwrap_or(path).to_owned(),
            ..own.try_into().map_err(invalid)?
        })
    }

    /// Its roots then take in the sorts of folder in `flags`, if there are any, instead of its own.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line calls it"))]
    pub fn including(self, flags: &[Clutter]) -> Self {
        if flags.is_empty() { self } else { Self { include: flags.to_vec(), ..self } }
    }

    /// The roots in `flags`, else its own.
    pub fn roots(&self, flags: &[OsString]) -> Vec<Root> {
        self.parsed(flags, &self.roots)
    }

    /// The roots of documents in `flags`, else its own.
    pub fn docs(&self, flags: &[OsString]) -> Vec<Root> {
        self.parsed(flags, &self.docs)
    }

    fn parsed(&self, flags: &[OsString], own: &[String]) -> Vec<Root> {
        let root = |written: &OsStr, base: &Path| Root::parse(written, base).including(&self.include);
        if flags.is_empty() {
            own.iter().map(|written| root(written.as_ref(), &self.folder)).collect()
        } else {
            flags.iter().map(|written| root(written, Path::new(""))).collect()
        }
    }

    /// The globs in `flags`, else its own.
    pub fn excludes(&self, flags: &[String]) -> Vec<String> {
        if flags.is_empty() { &self.excludes } else { flags }.to_vec()
    }

    /// The test files and folders in `flags`, else its own.
    pub fn examples_from(&self, flags: &[PathBuf]) -> Vec<PathBuf> {
        if flags.is_empty() {
            self.examples_from.iter().map(|path| self.folder.join(path)).collect()
        } else {
            flags.to_vec()
        }
    }

    pub fn model(&self) -> Option<String> {
        if self.multilingual {
            return Some(MULTILINGUAL_MODEL.to_owned());
        }
        let folder = self.folder.join(self.model.as_ref()?);
        if folder.is_dir() { Some(folder.display().to_string()) } else { self.model.clone() }
    }
}

/// Keys and choices match in any letter case and with `-` or `_`, as frontmatter keys do.
fn normalised(table: Table, holds_names: bool) -> Result<Table, String> {
    let mut tidy = Table::new();
    for (key, value) in table {
        let key = if holds_names { key } else { key.to_lowercase().replace('-', "_") };
        let is = |keys: &[&str]| !holds_names && keys.contains(&key.as_str());
        let within = |value| match value {
            Value::Table(inner) => normalised(inner, is(&NAMED)).map(Value::Table),
            Value::String(word) if is(&CHOICES) => Ok(word.trim().to_lowercase().replace('_', "-").into()),
            other => Ok(other),
        };
        let value = match value {
            Value::Array(items) => Value::Array(items.into_iter().map(within).collect::<Result<_, _>>()?),
            other => within(other)?,
        };
        if tidy.insert(key.clone(), value).is_some() {
            return Err(format!("`{key}` is set twice, in different spellings; keep one"));
        }
    }
    Ok(tidy)
}
