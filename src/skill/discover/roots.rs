//! What is to be indexed, as the user names it.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Clutter;
use super::remote::Remote;
use crate::error::{Failure, Result};

/// A folder, an archive or a Git repository to index, or for [`merge`](crate::merge) an index.
#[derive(Clone, Debug)]
pub struct Root {
    /// For a repository, its address without credentials, which only messages use.
    pub(crate) path: PathBuf,
    pub(super) label: Option<String>,
    /// An agent's own folder, which may well be empty.
    pub(crate) is_installed: bool,
    pub(super) remote: Option<Remote>,
    pub(super) included: Vec<Clutter>,
    pub(super) rules: AgentRules,
}

/// How an agent's own folder differs from another root.
#[derive(Clone, Debug, Default)]
pub struct AgentRules {
    /// Whether it is the user's, so that its links to groups of skills, and its skills made of links, are followed.
    pub trusts_links: bool,
    /// The plugin that it belongs to.
    pub plugin: Option<String>,
    /// The paths below it of the skills that no agent would load.
    pub switched_off: HashSet<String>,
}

/// A root as it is kept for a later run, which may be in another folder. It holds no credentials.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedRoot {
    path: PathBuf,
    label: Option<String>,
    included: Vec<Clutter>,
}

impl SavedRoot {
    pub fn of(root: &Root) -> Result<Self> {
        let path = match &root.remote {
            Some(remote) => remote.without_secrets().into(),
            None => std::path::absolute(&root.path).map_err(Failure::io(&root.path))?,
        };
        Ok(Self { path, label: root.label.clone(), included: root.included.clone() })
    }

    /// Returns `None` while it is not on the disk.
    pub fn restored(&self) -> Option<Root> {
        let root = Root { label: self.label.clone(), ..Root::new(&self.path) }.including(&self.included);
        (root.remote.is_some() || root.path.exists()).then_some(root)
    }
}

impl Root {
    /// A root whose skills' ids are their paths below it.
    ///
    /// It is a folder, a `.skill`, `.zip` or `.tar.gz` file, or a Git URL with an optional `#REF` or `#REF:FOLDER`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path: PathBuf = path.into();
        let remote = path.to_str().and_then(Remote::parse);
        let path = remote.as_ref().map_or(path, |remote| remote.to_string().into());
        Self {
            path,
            label: None,
            is_installed: false,
            remote,
            included: Vec::new(),
            rules: AgentRules::default(),
        }
    }

    /// A root whose skills' ids start with `label`.
    pub fn labelled(label: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { label: Some(label.into()), ..Self::new(path) }
    }

    /// The same root, with these sorts of folder read rather than left out.
    pub fn including(mut self, clutter: &[Clutter]) -> Self {
        self.included = clutter.to_vec();
        self
    }

    /// Reads a root as the command line does: `LABEL=PATH` has a label, unless something really has that name.
    ///
    /// A leading `~` is the home folder, and a relative path starts at `base`.
    pub fn parse(written: &OsStr, base: &Path) -> Self {
        let is_url = |path: &Path| path.to_str().and_then(Remote::parse).is_some();
        // No shell expands a tilde in a settings file, and not all do after `=`.
        let located = |path: &Path| match (path.strip_prefix("~"), std::env::home_dir()) {
            _ if is_url(path) => path.to_owned(),
            (Ok(rest), Some(home)) => home.join(rest),
            _ => base.join(path),
        };
        let whole = located(written.as_ref());
        match written.to_str().and_then(|text| text.split_once('=')) {
            Some((label, path)) if !whole.exists() && !is_url(&whole) => {
                Self::labelled(label, located(path.as_ref()))
            }
            _ => Self::new(whole),
        }
    }

    /// Its absolute path, unless it is a repository or an archive.
    pub(crate) fn local_folder(&self) -> Option<PathBuf> {
        std::path::absolute(&self.path).ok().filter(|path| self.remote.is_none() && path.is_dir())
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
