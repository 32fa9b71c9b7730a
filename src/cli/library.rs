//! Where the commands that look at a whole library get it from: an index, its sources, or both.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use clap::{Args, ValueEnum};

use super::Database;
use super::advice::explained;
use super::help;
use super::installed::{catch_up, warn_of_drift};
use super::output::{counted, note};
use crate::agent::installed::Inventory;
use crate::agent::invocation::shell;
use crate::analysis::View;
use crate::analysis::config::Config;
use crate::files::lies_below;
use crate::reader::Reader;
use crate::{Clutter, Library, LibraryOptions, Profile, Root};

const NO_SOURCES: &str = "this changes files, so name the folder that holds the skills with --root";

#[derive(Args)]
pub struct LibraryFlags {
    /// Read the skills in this folder rather than an index; add --db to use both
    #[arg(long, value_name = "[LABEL=]DIR", help_heading = help::LIBRARY)]
    root: Vec<OsString>,
    /// With --root, leave out paths that match
    #[arg(long, value_name = "GLOB", help_heading = help::LIBRARY)]
    exclude: Vec<String>,
    /// With --root, read these sorts of folder too
    #[arg(long, value_enum, value_name = "SORT", value_delimiter = ',', help_heading = help::LIBRARY)]
    include: Vec<Clutter>,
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
    /// What the ranker sees of each skill [default: whole]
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
    pub fn is_given(&self) -> bool {
        self.view.is_some()
    }

    pub fn view(&self) -> View {
        match self.view {
            Some(ViewName::Descriptions) => View::Descriptions,
            Some(ViewName::Whole) | None => View::Whole,
        }
    }
}

impl LibraryFlags {
    /// Opens the library with its index, even if no flag names one, and under the ids that the index has.
    ///
    /// Installed skills need no root, and `is_for_hook` keeps the settings file from naming one for them.
    pub fn open_with_index(&self, database: &Database, edits: bool, is_for_hook: bool) -> Result<Library> {
        let config = self.config()?;
        let mut roots = config.roots(&self.root);
        let path = database.to_read();
        if !path.exists() && database.named().is_none() && !roots.is_empty() {
            return Err(self.needs_index(&roots));
        }
        if let Err(cause) = catch_up(&path) {
            note(format_args!("warning: the index may be out of date: {}", explained(&cause)));
        }
        let index = Arc::new(database.open()?);
        let is_fallback = path != database.to_write();
        if let Some(inventory) = Inventory::of(&index)? {
            let mut files = inventory.files();
            let has_own_library = !self.root.is_empty() || (is_fallback && !is_for_hook);
            if has_own_library
                && !roots.iter().all(|root| files.values().any(|file| lies_below(file, &root.path)))
            {
                return Err(self.needs_index(&roots));
            }
            if self.root.is_empty() {
                roots.clear();
            } else {
                files.retain(|_, file| roots.iter().any(|root| lies_below(file, &root.path)));
            }
            return Ok(Library::with_files(self.options(config, roots), index, |_| files)?);
        }
        if !edits && !is_fallback && self.root.is_empty() {
            roots.clear();
        }
        if edits && roots.is_empty() {
            bail!(NO_SOURCES);
        }
        let options = self.options(config, roots);
        let sources = Library::with_reader(options.clone(), Some(index.clone()))?;
        if options.roots.is_empty() || sources.survey.shares_ids_with(&index)? {
            warn_if_stale(&sources)?;
            return Ok(sources);
        }
        // The index was built with a label, or from a folder above or below these.
        let library =
            Library::with_files(options.clone(), index, |indexed| sources.survey.files_of(indexed))?;
        if library.survey.members.iter().all(|member| member.is_fetched) {
            return Err(self.needs_index(&options.roots));
        }
        Ok(library)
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
        let config = self.config()?;
        let no_index = database.named().is_none() && !database.to_write().exists();
        let roots =
            if edits || no_index || !self.root.is_empty() { config.roots(&self.root) } else { Vec::new() };
        if edits && roots.is_empty() {
            bail!(NO_SOURCES);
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
        if let Some(index) = index.as_ref().filter(|_| roots.is_empty()) {
            warn_of_drift(index);
        }
        Ok((self.options(config, roots), index))
    }

    fn needs_index(&self, roots: &[Root]) -> anyhow::Error {
        let roots: Vec<String> = roots.iter().map(|root| shell(&root.path.to_string_lossy())).collect();
        let roots = roots.join(" ");
        let sorts = self.include.iter().filter_map(ValueEnum::to_possible_value);
        let flags: String = (sorts.map(|sort| format!(" --include {}", sort.get_name())))
            .chain(self.exclude.iter().map(|glob| format!(" --exclude {}", shell(glob))))
            .collect();
        anyhow!(
            "this needs an index of {roots}; build one with `skilldb index {roots}{flags}`, or name one with --db"
        )
    }

    fn config(&self) -> Result<Config> {
        Ok(Config::load(self.config.as_deref())?.including(&self.include))
    }

    fn options(&self, config: Config, roots: Vec<Root>) -> LibraryOptions {
        let excludes = config.excludes(&self.exclude);
        let mut policy = config.policy;
        policy.jaccard_limit = self.jaccard_limit.unwrap_or(policy.jaccard_limit);
        policy.profile = match self.profile {
            Some(ProfileFlag::Auto) => Profile::Auto,
            Some(ProfileFlag::TwoTier) => Profile::TwoTier,
            None => policy.profile,
        };
        LibraryOptions { roots, excludes, policy }
    }

    /// Whether there is any library to open.
    pub fn is_at_hand(&self, database: &Database) -> Result<bool> {
        Ok(database.named().is_some()
            || database.to_read().exists()
            || !self.config()?.roots(&self.root).is_empty())
    }
}

pub fn open_library(options: LibraryOptions, index: Option<Reader>) -> Result<Library> {
    let library = Library::with_reader(options, index.map(Arc::new))?;
    warn_if_stale(&library)?;
    Ok(library)
}

pub fn warn_if_stale(library: &Library) -> Result<()> {
    let (Some(index), stale @ 1..) = (library.index(), library.stale_skills()?) else { return Ok(()) };
    if !library.survey.shares_ids_with(index)? {
        note(format_args!(
            "warning: {} has none of these skills under the same id; name the roots that it was built from, each as --root LABEL=DIR if it has a label",
            index.store.path.display()
        ));
    } else if matches!(Inventory::of(index), Ok(Some(_))) {
        // It holds the skills of other roots too, so a count would mislead.
        warn_of_drift(index);
    } else {
        note(format_args!(
            "warning: the index is out of date for {}; repeat the `skilldb index` command that built it, or give its --exclude and --include here too",
            counted(stale, "skill")
        ));
    }
    Ok(())
}
