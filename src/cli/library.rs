//! Where the commands that look at a whole library get it from: an index, its sources, or both.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};

use super::Database;
use super::output::{counted, note};
use crate::analysis::config::Config;
use crate::analysis::policy::{Policy, Profile};
use crate::analysis::survey::Survey;
use crate::reader::Reader;
use crate::skill::discover::Root;

#[derive(Args)]
pub struct LibraryFlags {
    /// Read the skills in this folder rather than an index; add --db to use both
    #[arg(long, value_name = "[LABEL=]DIR")]
    root: Vec<OsString>,
    /// With --root, leave out paths that match
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Which skills the house-style rules apply to [default: auto]
    #[arg(long, value_enum)]
    profile: Option<ProfileFlag>,
    /// The most that two trigger sets may overlap, up to 0.30 [default: 0.30]
    #[arg(long, value_name = "J")]
    jaccard_limit: Option<f64>,
    /// The settings file [default: skilldb.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ProfileFlag {
    /// Those that already use the style; the others are read for triggers and links in prose
    Auto,
    /// All, on declared triggers and links alone
    TwoTier,
}

pub struct Library {
    pub policy: Policy,
    pub index: Option<Reader>,
    roots: Vec<Root>,
    excludes: Vec<String>,
}

impl LibraryFlags {
    /// A command that `edits` files needs their folder, and takes it from the settings file if no flag names it.
    pub fn open(&self, database: &Database, edits: bool) -> Result<Library> {
        let config = Config::load(self.config.as_deref())?;
        let no_index = database.named().is_none() && !database.to_write().exists();
        let roots =
            if edits || no_index || !self.root.is_empty() { config.roots(&self.root) } else { Vec::new() };
        if edits && roots.is_empty() {
            bail!("an index does not know where its sources are; name their folder with --root");
        }
        if roots.is_empty() && no_index {
            let per_user = database.to_read();
            if !per_user.exists() {
                bail!(
                    "there is no skills.db here; name a folder of skills with --root, or an index with --db"
                );
            }
            note(format_args!(
                "Reading the per-user index, {}. For a folder of skills, pass --root.",
                per_user.display()
            ));
        }
        let index =
            if roots.is_empty() || database.named().is_some() { Some(database.open()?) } else { None };
        let excludes = config.excludes(&self.exclude);
        let mut policy = config.policy;
        policy.jaccard_limit = self.jaccard_limit.unwrap_or(policy.jaccard_limit);
        policy.profile = match self.profile {
            Some(ProfileFlag::Auto) => Profile::Auto,
            Some(ProfileFlag::TwoTier) => Profile::TwoTier,
            None => policy.profile,
        };
        Ok(Library { policy, index, roots, excludes })
    }

    /// Whether there is any library to open.
    pub fn is_at_hand(&self, database: &Database) -> Result<bool> {
        Ok(database.named().is_some()
            || database.to_read().exists()
            || !Config::load(self.config.as_deref())?.roots(&self.root).is_empty())
    }
}

impl Library {
    /// Reads the library, and warns of the skills that had to be left out.
    pub fn survey(&self) -> Result<Survey> {
        let survey = self.read()?;
        if let Some(first) = survey.unusable().next() {
            note(format_args!(
                "warning: left out {} that cannot be read, such as {first}; `skilldb audit` says why",
                counted(survey.unusable().count(), "skill")
            ));
        }
        Ok(survey)
    }

    /// Reads the library as it is now.
    pub fn read(&self) -> Result<Survey> {
        if let Some(index) = self.index.as_ref().filter(|_| self.roots.is_empty()) {
            return Ok(Survey::of_index(index, self.policy.clone())?);
        }
        let survey = Survey::of_sources(&self.roots, &self.excludes, self.policy.clone())?;
        if let Some(stale @ 1..) = self.index.as_ref().map(|index| survey.stale_in(index)).transpose()? {
            note(format_args!(
                "warning: the index is out of date for {}; run `skilldb index` again",
                counted(stale, "skill")
            ));
        }
        Ok(survey)
    }
}
