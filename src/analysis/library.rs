//! The handle through which a whole library is analysed. Each analysis adds its calls in its own module.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::config::Config;
use super::policy::Policy;
use super::repair::{self, Repairs};
use super::survey::Survey;
use crate::agent::installed::Inventory;
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::reader::Reader;
use crate::skill::discover::Root;
use crate::skill::requests::{LabelledRequest, TestSet};

/// Where a library's skills are, and how they are judged.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LibraryOptions {
    /// The folders that hold the skills. With none, the skills are read from the index.
    pub roots: Vec<Root>,
    /// Globs for the paths below the roots that are left out.
    pub excludes: Vec<String>,
    /// The library's own settings for the audit.
    pub policy: Policy,
}

impl LibraryOptions {
    /// Options for the skills in these folders, with no excludes and the default policy.
    pub fn new(roots: impl IntoIterator<Item = Root>) -> Self {
        Self { roots: roots.into_iter().collect(), ..Self::default() }
    }

    /// Reads the roots, the excludes and the policy from a `skilldb.toml`, as the command line does.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Failure> {
        let config = Config::load(Some(path.as_ref()))?;
        Ok(Self { roots: config.roots(&[]), excludes: config.excludes(&[]), policy: config.policy })
    }
}

/// A library of skills, read into memory from its sources, an index or both.
///
/// Sources need no model, and only they can be repaired. An index adds meaning: the rules that use the
/// ranker, cosines, and better clusters. No call changes a file; [`Change::apply`](super::Change::apply) does that.
///
/// ```
/// use skilldb::analysis::{AuditOptions, MapOptions};
/// use skilldb::{Library, LibraryOptions, Root};
///
/// let library = Library::open(&LibraryOptions::new([Root::new("examples/skills")]), None)?;
/// assert!(library.audit(&AuditOptions::default())?.passes());
/// assert!(library.map(&MapOptions::default())?.to_mermaid().starts_with("flowchart"));
/// # Ok::<(), skilldb::Failure>(())
/// ```
pub struct Library {
    pub(crate) survey: Survey,
    index: Option<Arc<Reader>>,
    options: LibraryOptions,
    /// The names last given to `select`, which `reload` applies again.
    selection: Vec<String>,
}

impl Library {
    pub(crate) fn with_reader(options: LibraryOptions, index: Option<Arc<Reader>>) -> Result<Self> {
        let policy = options.policy.clone();
        let survey = if !options.roots.is_empty() {
            Survey::of_sources(&options.roots, &options.excludes, policy)?
        } else if let Some(index) = &index {
            Survey::of_index(index, policy)?
        } else {
            return Err(
                Failure::invalid("a library needs sources or an index").with_remedy(Remedy::NameSources)
            );
        };
        Ok(Self { survey, index, options, selection: Vec::new() })
    }

    /// The index's skills under the index's ids, of which those that have one of these `files` can be edited.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line calls it"))]
    pub(crate) fn with_files(
        options: LibraryOptions,
        index: Arc<Reader>,
        files: impl FnOnce(&Survey) -> HashMap<String, PathBuf>,
    ) -> Result<Self> {
        let mut survey = Survey::of_index(&index, options.policy.clone())?;
        survey.locate(files(&survey));
        Ok(Self { survey, index: Some(index), options, selection: Vec::new() })
    }

    /// A library with no skills yet, in which triggers can be drafted for the first.
    pub fn empty() -> Self {
        let options = LibraryOptions::default();
        Self { survey: Survey::empty(options.policy.clone()), index: None, options, selection: Vec::new() }
    }

    /// Reads the sources again, so that later calls see the changes that were applied.
    pub fn reload(&mut self) -> Result<(), Failure> {
        if self.survey.has_sources {
            let mut current = Self::with_reader(self.options.clone(), self.index.clone())?;
            current.select(&self.selection)?;
            *self = current;
        }
        Ok(())
    }

    /// Narrows audits and repairs to those that involve these skills, or with none, widens them to all.
    ///
    /// Each is an id, a name or folder that only one skill has, a domain, family or folder of skills, or a path.
    /// The whole library is still compared.
    pub fn select(&mut self, skills: &[impl AsRef<str>]) -> Result<(), Failure> {
        let skills: Vec<String> = skills.iter().map(|skill| skill.as_ref().to_owned()).collect();
        self.survey.select(&skills)?;
        self.selection = skills;
        Ok(())
    }

    /// Whether it was opened with an index.
    pub fn has_index(&self) -> bool {
        self.index.is_some()
    }

    /// The ids of the skills that cannot be read. An audit says why, and the other calls leave them out.
    pub fn unusable_skills(&self) -> Vec<&str> {
        self.survey.unusable().collect()
    }

    /// The number of skills in the sources that the index lacks or has an older `SKILL.md` for.
    ///
    /// It is 0 unless the library has both sources and an index.
    pub fn stale_skills(&self) -> Result<usize, Failure> {
        match self.index() {
            Some(index) if self.survey.has_sources => self.survey.stale_in(index),
            _ => Ok(0),
        }
    }

    /// The changes that make the safe repairs to the selected skills. They need the sources.
    pub fn repairs(&self) -> Result<Repairs, Failure> {
        repair::repairs(&self.survey)
    }

    /// The changes that point every link to `old` at the skill `new`, or with none, remove them. They need the sources.
    ///
    /// `old` is a name as links write it, which no skill need have.
    pub fn relink(&self, old: &str, new: Option<&str>) -> Result<Repairs, Failure> {
        repair::relink(&self.survey, old, new)
    }

    /// The labelled requests in these test files and folders, or with none, in those below the roots.
    pub(super) fn test_requests(&self, paths: &[PathBuf]) -> Result<Vec<LabelledRequest>> {
        let roots =
            self.options.roots.iter().map(|root| &root.path).filter(|path| paths.is_empty() && path.is_dir());
        let mut requests = Vec::new();
        for path in paths.iter().chain(roots) {
            requests.extend(TestSet::read(path, &self.survey.resolver, None)?.requests);
        }
        requests.retain(LabelledRequest::is_labelled);
        Ok(requests)
    }

    /// The number of linked pairs that overlap too much. It rises when a repair restores hidden links.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line calls it"))]
    pub(crate) fn linked_overlaps(&self) -> usize {
        self.survey.linked_overlaps()
    }

    /// What is installed, if the library is read from an index of installed skills alone.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line calls it"))]
    pub(crate) fn inventory(&self) -> Option<Inventory> {
        // An index answers without its ledger, so a damaged one is left for `hook --check` to report.
        Inventory::of(self.index().filter(|_| self.options.roots.is_empty())?).ok()?
    }

    pub(crate) fn index(&self) -> Option<&Reader> {
        self.index.as_deref()
    }

    /// The index, for a job that cannot do without one. `job` is the subject of the message.
    pub(super) fn required_index(&self, job: &str) -> Result<&Arc<Reader>> {
        self.index.as_ref().ok_or_else(|| {
            Failure::invalid(format!("{job} needs an index"))
                .of_kind(FailureKind::NoIndex)
                .with_remedy(Remedy::BuildIndex)
        })
    }
}
