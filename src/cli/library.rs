//! Where the commands that look at a whole library get it from: an index, its sources, or both.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};

use super::Database;
use super::help;
use super::output::{counted, note};
use crate::analysis::View;
use crate::analysis::config::Config;
use crate::reader::Reader;
use crate::{Library, LibraryOptions, Profile};

#[derive(Args)]
pub struct LibraryFlags {
    /// Read the skills in this folder rather than an index; add --db to use both
    #[arg(long, value_name = "[LABEL=]DIR", help_heading = help::LIBRARY)]
    root: Vec<OsString>,
    /// With --root, leave out paths that match
    #[arg(long, value_name = "GLOB", help_heading = help::LIBRARY)]
    exclude: Vec<String>,
    /// Which skills the house-style rules apply to [default: auto]
    #[arg(long, value_enum, help_heading = help::LIBRARY)]
    profile: Option<ProfileFlag>,
    /// The most that two trigger sets may overlap, up to 0.30 [default: 0.30]
    #[arg(long, value_name = "J", help_heading = help::LIBRARY)]
    jaccard_limit: Option<f64>,
    /// The settings file [default: skilldb.toml, if there is one]
    #[arg(long, value_name = "FILE", help_heading = help::LIBRARY)]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ProfileFlag {
    /// Those that already use the style; the others are read for triggers and links in prose
    Auto,
    /// All, on declared triggers and links alone
    TwoTier,
}

#[derive(Args)]
pub struct ViewFlag {
    /// What the router sees of each skill [default: whole]
    #[arg(long, value_enum)]
    view: Option<ViewName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ViewName {
    /// All that is indexed, as `query` does
    Whole,
    /// Only names and descriptions, as an agent that chooses unaided does
    Descriptions,
}

impl ViewFlag {
    pub fn view(&self) -> View {
        match self.view {
            Some(ViewName::Descriptions) => View::Descriptions,
            Some(ViewName::Whole) | None => View::Whole,
        }
    }
}

impl LibraryFlags {
    /// Opens the library with its index, even if no flag names one.
    pub fn open_with_index(&self, database: &Database, edits: bool) -> Result<Library> {
        let (options, index) = self.locate(database, edits)?;
        open_library(options, Some(index.map_or_else(|| database.open(), Ok)?))
    }

    /// Opens the library, and warns of the skills that had to be left out.
    pub fn open(&self, database: &Database, edits: bool) -> Result<Library> {
        let (options, index) = self.locate(database, edits)?;
        let library = open_library(options, index)?;
        let unusable = library.unusable_skills();
        if let Some(first) = unusable.first() {
            note(format_args!(
                "warning: left out {} that cannot be read, such as {first}; `skilldb audit` says why",
                counted(unusable.len(), "skill")
            ));
        }
        Ok(library)
    }

    /// Decides between the sources, an index and both.
    ///
    /// A command that `edits` files needs their folder, and takes it from the settings file if no flag names it.
    pub fn locate(&self, database: &Database, edits: bool) -> Result<(LibraryOptions, Option<Reader>)> {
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
        Ok((LibraryOptions { roots, excludes, policy }, index))
    }

    /// Whether there is any library to open.
    pub fn is_at_hand(&self, database: &Database) -> Result<bool> {
        Ok(database.named().is_some()
            || database.to_read().exists()
            || !Config::load(self.config.as_deref())?.roots(&self.root).is_empty())
    }
}

pub fn open_library(options: LibraryOptions, index: Option<Reader>) -> Result<Library> {
    let library = Library::with_reader(options, index.map(Arc::new))?;
    warn_if_stale(&library)?;
    Ok(library)
}

pub fn warn_if_stale(library: &Library) -> Result<()> {
    let stale = library.stale_skills()?;
    if stale > 0 {
        note(format_args!(
            "warning: the index is out of date for {}; run `skilldb index` again",
            counted(stale, "skill")
        ));
    }
    Ok(())
}
