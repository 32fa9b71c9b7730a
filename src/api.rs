//! The calls that release 0.1 has. Each hands its work to the crate, and keeps its released [`Error`](crate::Error).
//!
//! [`Library::open`] is here too, because it takes the released [`Index`].

use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use crate::analysis::audit;
use crate::analysis::config::Config;
use crate::analysis::survey::Survey;
use crate::reader::{IndexLocation, Reader};
use crate::{
    Answer, BuildOptions, Details, Embedding, Error, ExportOptions, Failure, Finding, Hook, HookOptions,
    Info, Library, LibraryOptions, Listener, MergeOptions, ModelOptions, Policy, Query, Report, Result, Role,
    Root, Shard, Summary, indexer,
};

/// Indexes the roots and publishes the result as `target`. The listener hears of progress.
pub fn build(target: impl AsRef<Path>, options: &BuildOptions, listener: Listener) -> Result<Report> {
    Ok(indexer::build(target, options, listener)?)
}

/// Joins the files and publishes the result as `target`, without embedding again.
///
/// They must share a model, a precision and a level, and a library's shards must each be there once.
pub fn merge(target: impl AsRef<Path>, options: &MergeOptions, listener: Listener) -> Result<Report> {
    Ok(indexer::merge(target, options, listener)?)
}

/// The index that a command reads unless it is told another: `$SKILLDB`, else `skills.db` in the current folder if
/// that exists, else the per-user index if that does.
pub fn default_index() -> PathBuf {
    IndexLocation::new(None).to_read()
}

/// Audits the skills in these folders, with no index and no model. Findings come in order of rule.
pub fn audit_folders(roots: &[Root], policy: &Policy) -> Result<Vec<Finding>> {
    Ok(audit::audit(&Survey::of_sources(roots, &[], policy.clone())?, None)?)
}

/// A `skills.db`, open for reading. One handle serves any number of threads.
///
/// It keeps reading the file that it opened; open the path again to see a newly published index.
///
/// Its calls fail with `E`: an [`Error`] after [`open`](Index::open), and a [`Failure`] after
/// [`open_with_failures`](Index::open_with_failures).
pub struct Index<E = Error> {
    pub(crate) reader: Arc<Reader>,
    error: PhantomData<fn() -> E>,
}

impl Index {
    /// Opens the file. The model is loaded by the first search.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::from(&Index::open_with_failures(path)?))
    }
}

impl Index<Failure> {
    /// Does what [`open`](Index::open) does, but every call fails with a [`Failure`], whose kind tells the causes apart.
    pub fn open_with_failures(path: impl AsRef<Path>) -> Result<Self, Failure> {
        Ok(Self { reader: Arc::new(Reader::open(path)?), error: PhantomData })
    }
}

/// Another handle on the same open file, for the calls that take a plain `Index`.
impl From<&Index<Failure>> for Index {
    fn from(index: &Index<Failure>) -> Self {
        Self { reader: index.reader.clone(), error: PhantomData }
    }
}

impl<E: From<Failure>> Index<E> {
    /// Ranks the skills, and any documents, for a request.
    pub fn search(&self, query: &Query) -> Result<Answer, E> {
        Ok(self.reader.search_with_documents(query)?)
    }

    /// The vector that the file's own model gives a text. Text past the model's window is cut off, and marked so.
    pub fn embed(&self, text: &str, role: Role) -> Result<Embedding, E> {
        Ok(self.reader.embed(text, role)?)
    }

    /// What the file is and holds.
    pub fn info(&self) -> Result<Info, E> {
        Ok(self.reader.info()?)
    }

    /// Fails unless the file is whole and holds exactly what was written.
    pub fn verify(&self) -> Result<(), E> {
        Ok(self.reader.verify()?)
    }

    /// The skills in `domain` and below the folder `under`, where those are given, by id.
    pub fn skills(&self, domain: Option<&str>, under: Option<&str>) -> Result<Vec<Summary>, E> {
        Ok(self.reader.skills(domain, under)?)
    }

    /// The documents below the folder `under`, if that is given, by id. The calls below take their ids too.
    pub fn documents(&self, under: Option<&str>) -> Result<Vec<Summary>, E> {
        Ok(self.reader.list(crate::Kind::Document, None, under)?)
    }

    /// One skill. Here and below, `skill` is an id, or a name or folder that only one skill has.
    pub fn skill(&self, skill: &str) -> Result<Details, E> {
        Ok(self.reader.skill(skill)?)
    }

    /// The text of one of a skill's files, by default its `SKILL.md`, with `\n` line ends.
    pub fn file(&self, skill: &str, file: Option<&str>) -> Result<String, E> {
        Ok(self.reader.file(skill, file)?)
    }

    /// The text under a heading, or a run of headings joined by ` > `, subsections included.
    pub fn section(&self, skill: &str, file: Option<&str>, heading: &str) -> Result<String, E> {
        Ok(self.reader.section(skill, file, heading)?)
    }

    /// Writes the skills' files, and returns their paths. Nothing is written if any of them is in the way.
    ///
    /// From a bundle they come back byte for byte with their run bits. Any other index holds only the
    /// Markdown, as UTF-8 with `\n` line ends.
    pub fn export(&self, skills: &[impl AsRef<str>], options: &ExportOptions) -> Result<Vec<PathBuf>, E> {
        Ok(self.reader.export(skills, options)?.files)
    }

    /// Does what [`export`](Self::export) does, and also says what was pruned.
    pub fn export_with_report(
        &self,
        skills: &[impl AsRef<str>],
        options: &ExportOptions,
    ) -> Result<crate::ExportReport, E> {
        Ok(self.reader.export(skills, options)?)
    }

    /// Audits the skills that it holds, the rules that need the ranker included. Findings come in order of rule.
    pub fn audit(&self, policy: &Policy) -> Result<Vec<Finding>, E> {
        Ok(audit::audit(&Survey::of_index(&self.reader, policy.clone())?, Some(&self.reader))?)
    }
}

impl Library {
    /// Reads the skills below the options' roots or, where there are none, those that the index holds.
    pub fn open(options: &LibraryOptions, index: Option<&Index>) -> Result<Self, Failure> {
        Self::with_reader(options.clone(), index.map(|index| index.reader.clone()))
    }
}

impl Hook {
    /// A hook that offers the skills of this index.
    pub fn new(index: &Index, options: HookOptions) -> Self {
        Self::with_reader(index.reader.clone(), options)
    }
}

impl BuildOptions {
    /// Reads what to index, and how, from a `skilldb.toml`, as the command line does.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Failure> {
        let config = Config::load(Some(path.as_ref()))?;
        Ok(Self {
            docs: config.docs(&[]),
            on_broken: config.on_broken,
            excludes: config.excludes(&[]),
            examples: config.policy.examples(),
            examples_from: config.examples_from(&[]),
            embed: config.embed.unwrap_or_default(),
            bundle: config.bundle,
            model: config.model().map_or_else(ModelOptions::default, ModelOptions::named),
            ..Self::new(config.roots(&[]))
        })
    }
}

impl Policy {
    /// The audit's settings in a `skilldb.toml`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Config::load(Some(path.as_ref()))?.policy)
    }
}

impl Root {
    /// The folders in which the common agents look for skills: the user's, then the current project's.
    ///
    /// Each is labelled with its agent's name. An index of them reports names that shadow each other.
    pub fn installed() -> Result<Vec<Self>> {
        Ok(Self::find_installed()?)
    }
}

impl Shard {
    /// Part `number` of `count`. The first part is number 1.
    pub fn new(number: u32, count: u32) -> Result<Self> {
        Ok(Self::checked(number, count)?)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self::parse(text)?)
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}
