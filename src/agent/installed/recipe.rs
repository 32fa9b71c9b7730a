//! What the user asked of an index beside the installed skills, which each refresh repeats.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::{Failure, Result};
use crate::indexer::{BuildOptions, OnBroken};
use crate::model::Precision;
use crate::skill::discover::SavedRoot;
use crate::store::EmbedLevel;

#[derive(Clone, Serialize, Deserialize)]
pub struct Recipe {
    roots: Vec<SavedRoot>,
    docs: Vec<SavedRoot>,
    excludes: Vec<String>,
    examples: BTreeMap<String, Vec<String>>,
    examples_from: Vec<PathBuf>,
    embed: EmbedLevel,
    bundle: bool,
    precision: Precision,
}

impl Recipe {
    pub fn of(options: &BuildOptions) -> Result<Self> {
        let absolute = |path: &PathBuf| std::path::absolute(path).map_err(Failure::io(path));
        Ok(Self {
            roots: options.roots.iter().map(SavedRoot::of).collect::<Result<_>>()?,
            docs: options.docs.iter().map(SavedRoot::of).collect::<Result<_>>()?,
            excludes: options.excludes.clone(),
            examples: options.examples.clone(),
            examples_from: options.examples_from.iter().map(absolute).collect::<Result<_>>()?,
            embed: options.embed,
            bundle: options.bundle,
            precision: options.model.precision,
        })
    }

    /// The installed skills and nothing else. Their other files add little to ranking, so they get no vectors.
    pub fn plain(precision: Precision) -> Result<Self> {
        Ok(Self { embed: EmbedLevel::Skill, precision, ..Self::of(&BuildOptions::new([]))? })
    }

    /// With nobody to ask, the index follows the disk: what is gone or cannot be read is left out. It keeps its
    /// own model, so none is named.
    pub fn options(&self) -> BuildOptions {
        let mut options = BuildOptions {
            docs: self.docs.iter().filter_map(SavedRoot::restored).collect(),
            excludes: self.excludes.clone(),
            examples: self.examples.clone(),
            examples_from: self.examples_from.iter().filter(|path| path.exists()).cloned().collect(),
            embed: self.embed,
            bundle: self.bundle,
            allow_shrink: true,
            keep_going: true,
            wait: true,
            ..BuildOptions::new(self.roots.iter().filter_map(SavedRoot::restored))
        };
        options.model.precision = self.precision;
        // A repository that is out of reach must not hold up the installed skills.
        if options.roots.iter().chain(&options.docs).any(|root| root.local_folder().is_none()) {
            options.on_broken = OnBroken::Keep;
        }
        options
    }
}
