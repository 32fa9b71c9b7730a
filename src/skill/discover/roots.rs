//! The folders to index, and the labels that keep their ids apart.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::error::{Failure, Result};

/// A folder of skills, or for [`merge`](crate::merge) an index of them.
#[derive(Clone, Debug)]
pub struct Root {
    pub(crate) path: PathBuf,
    pub(super) label: Option<String>,
    /// An agent's own folder, which may well be empty.
    pub(crate) is_installed: bool,
}

impl Root {
    /// A root whose skills' ids are their paths below it.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), label: None, is_installed: false }
    }

    /// A root whose skills' ids start with `label`.
    pub fn labelled(label: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { label: Some(label.into()), ..Self::new(path) }
    }

    /// Reads `LABEL=PATH`, unless something really has that name. A relative path starts at `base`.
    pub(crate) fn parse(written: &OsStr, base: &Path) -> Self {
        // No shell expands a tilde in a settings file, and not all do after `=`.
        let located = |path: &Path| match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => base.join(path),
        };
        let whole = located(written.as_ref());
        match written.to_str().and_then(|text| text.split_once('=')) {
            Some((label, path)) if !whole.exists() => Self::labelled(label, located(path.as_ref())),
            _ => Self::new(whole),
        }
    }

    pub(crate) fn label(&self) -> Result<Option<&str>> {
        match self.label.as_deref() {
            Some(label) if label.split('/').any(|part| matches!(part, "" | "." | "..")) => {
                Err(Failure::input(&self.path, "its label must be a plain name, as in `team=PATH`"))
            }
            label => Ok(label),
        }
    }
}

pub struct ResolvedRoot {
    /// As the user wrote it, for messages.
    pub given: PathBuf,
    pub real: PathBuf,
    /// Empty for a lone root.
    pub label: String,
    pub is_installed: bool,
}

pub fn resolve(roots: &[Root]) -> Result<Vec<ResolvedRoot>> {
    if roots.is_empty() {
        return Err(Failure::invalid("name at least one folder of skills"));
    }
    let mut distinct: Vec<(&Root, PathBuf)> = Vec::new();
    for root in roots {
        let real = root.path.canonicalize().map_err(Failure::io(&root.path))?;
        if !real.is_dir() {
            return Err(Failure::input(
                &root.path,
                "it is not a folder; name the folder that holds the skills",
            ));
        }
        root.label()?;
        if distinct.iter().all(|(_, seen)| *seen != real) {
            distinct.push((root, real));
        }
    }
    let parts: Vec<Vec<String>> = distinct.iter().map(|(root, real)| parts(&root.path, real)).collect();
    let label = |at: usize| if parts.len() == 1 { String::new() } else { distinct_ending(&parts, at) };
    let resolved = distinct.into_iter().enumerate().map(|(at, (root, real))| ResolvedRoot {
        given: root.path.clone(),
        real,
        label: root.label.clone().unwrap_or_else(|| label(at)),
        is_installed: root.is_installed,
    });
    Ok(resolved.collect())
}

/// The folder names in a root's path. Links stay as written, so that moving their target keeps the ids.
fn parts(given: &Path, real: &Path) -> Vec<String> {
    let written = std::path::absolute(given).ok().filter(|path| path.iter().all(|part| part != ".."));
    let path = written.as_deref().unwrap_or(real);
    let named = path.components().filter(|part| matches!(part, std::path::Component::Normal(_)));
    named.map(|part| part.as_os_str().to_string_lossy().into_owned()).collect()
}

fn distinct_ending(paths: &[Vec<String>], at: usize) -> String {
    let own = &paths[at];
    let mut endings = (0..own.len()).rev().map(|from| &own[from..]);
    let unique = endings.find(|ending| paths.iter().filter(|path| path.ends_with(ending)).count() == 1);
    unique.unwrap_or(own).join("/")
}
