//! An open index: the one handle through which programs look things up.

mod export;
mod exported;
mod locate;
mod reparse;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

pub use self::export::{ExportOptions, ExportReport};
pub use self::locate::IndexLocation;
use crate::error::{Failure, FailureKind, Remedy, Result};
use crate::model::{Embedder, Embedding, ModelOptions, Role};
use crate::search::{Answer, Firing, Query, Ranker, probe};
use crate::skill::{Kind, Lineage, Source, find_skill};
use crate::store::{Array, Counts, Settings, Store, StoredFile, Summary, VectorOrigin};
use crate::text::decode;

/// A `skills.db`, open for reading. One handle serves any number of threads.
///
/// It keeps reading the file that it opened; open the path again to see a newly published index.
pub struct Reader {
    pub(crate) store: Arc<Store>,
    ranker: Ranker,
}

/// What an index is and holds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// The version of its file format.
    pub format: u32,
    /// The file's size.
    pub bytes: u64,
    /// How much it holds.
    #[serde(flatten)]
    pub counts: Counts,
    /// How it was built.
    #[serde(flatten)]
    pub settings: Settings,
    /// Its roots, as they were when it was built. Format 1 does not record them.
    pub sources: Vec<Source>,
    /// The ids of the entries that were kept from an earlier index, because they were broken or out of reach.
    pub stale: Vec<String>,
    /// Where its vectors were computed.
    pub devices: Devices,
    /// The int8 kernel that this process would run its model with. It is no property of the file.
    pub kernel: &'static str,
}

/// The number of an index's vectors that came from each kind of device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Devices {
    /// From a processor.
    pub cpu: usize,
    /// From an NVIDIA GPU.
    pub cuda: usize,
}

/// All that is known about one skill, but for its text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Details {
    /// Its id, name, domain and description.
    #[serde(flatten)]
    pub summary: Summary,
    /// Its triggers, in lower case.
    pub triggers: Vec<String>,
    /// The ids of the skills that it links to.
    pub related: Vec<String>,
    /// Its Markdown files, `SKILL.md` first, and in a bundle all its others.
    pub files: Vec<String>,
    /// The heading paths in its `SKILL.md`.
    pub sections: Vec<String>,
    /// Its frontmatter.
    pub frontmatter: serde_json::Value,
    /// Where it came from. Format 1 does not record that.
    #[serde(flatten)]
    pub lineage: Option<Lineage>,
}

impl Reader {
    /// Opens the file. The model is loaded by the first search.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Store::open(path.as_ref()).map(Self::on)
    }

    /// A handle on a store that is open already, or on a variant of one.
    pub(crate) fn on(store: Store) -> Self {
        let store = Arc::new(store);
        Self { ranker: Ranker::new(store.clone()), store }
    }

    /// A handle on the same index that ranks each request as if it were not among the examples.
    pub(crate) fn holding_out_examples(&self) -> Self {
        let mut reader = Self::on((*self.store).clone());
        reader.ranker.holds_out_examples = true;
        reader
    }

    /// Opens the file, and fails unless all of it is as it was written.
    pub(crate) fn open_verified(path: &Path) -> Result<Self> {
        Self::open(path).and_then(|index| index.verify().map(|()| index))
    }

    /// How the index was built.
    pub(crate) fn settings(&self) -> &Settings {
        &self.store.settings
    }

    /// Ranks the skills for a request.
    pub fn search(&self, query: &Query) -> Result<Answer> {
        self.ranker.search(query)
    }

    /// Ranks the skills and the documents for a request.
    pub fn search_with_documents(&self, query: &Query) -> Result<Answer> {
        self.ranker.search_with_documents(query)
    }

    /// The chance of being right above which a hook offers a skill, unless the user sets another.
    pub fn offer_threshold(&self) -> Result<f32> {
        self.ranker.offer_threshold()
    }

    /// Simulates a client that loads skills on keywords: the skills whose triggers the request contains, best first.
    pub(crate) fn probe(&self, query: &Query) -> Result<Vec<Firing>> {
        let mut firings = probe(&query.text, &self.store.all_triggers()?);
        if query.domain.is_some() || query.under.is_some() {
            let allowed = self.skills(query.domain.as_deref(), query.under.as_deref())?;
            firings.retain(|firing| allowed.binary_search_by(|skill| skill.id.cmp(&firing.id)).is_ok());
        }
        Ok(firings)
    }

    /// What the file is and holds.
    pub fn info(&self) -> Result<Info> {
        let Store { bytes, settings, .. } = &*self.store;
        let origins: Vec<VectorOrigin> =
            [self.store.array(Array::CardOrigins)?, self.store.array(Array::ChunkOrigins)?].concat();
        let cuda = origins.iter().filter(|origin| origin.on_gpu != 0).count();
        Ok(Info {
            kernel: crate::math::simd::Kernel::chosen()?.name,
            devices: Devices { cpu: origins.len() - cuda, cuda },
            format: self.store.format.version(),
            bytes: *bytes,
            counts: self.store.counts()?,
            settings: settings.clone(),
            sources: self.store.sources()?,
            stale: self.store.stale_ids()?,
        })
    }

    /// Fails unless the file is whole and holds exactly what was written.
    pub fn verify(&self) -> Result<()> {
        self.store.verify()
    }

    /// The skills in `domain` and below the folder `under`, where those are given, by id.
    pub fn skills(&self, domain: Option<&str>, under: Option<&str>) -> Result<Vec<Summary>> {
        self.list(Kind::Skill, domain, under)
    }

    /// The skills or the documents in `domain` and below the folder `under`, where those are given, by id.
    pub fn list(&self, kind: Kind, domain: Option<&str>, under: Option<&str>) -> Result<Vec<Summary>> {
        let store = &self.store;
        match store.filtered(domain, under)? {
            Some(all) => all
                .into_iter()
                .filter(|&entry| store.kind(entry) == kind)
                .map(|entry| store.summary(entry))
                .collect(),
            None if kind == Kind::Skill => store.summaries(),
            None => store.documents(),
        }
    }

    /// One skill. Here and below, `skill` is an id, or a name or folder that only one skill has.
    pub fn skill(&self, skill: &str) -> Result<Details> {
        let number = self.find(skill)?;
        let mut sections = self.headings(&self.store.main_file(number)?)?;
        sections.retain(|heading| !heading.is_empty());
        self.store.verify_links()?;
        Ok(Details {
            summary: self.store.summary(number)?,
            triggers: self.store.triggers(number)?,
            related: self.store.related(number, false)?,
            files: self.file_names(number)?,
            sections,
            frontmatter: self.store.frontmatter(number)?,
            lineage: self.store.lineage(number)?,
        })
    }

    /// The text of one of a skill's files, by default its `SKILL.md`, with `\n` line ends.
    pub fn file(&self, skill: &str, file: Option<&str>) -> Result<String> {
        let (number, path) = self.find_file(skill, file)?;
        if let Some(markdown) = self.markdown(number, &path)? {
            return self.store.file_text(&markdown);
        }
        let entry = self.store.bundle(number)?.into_iter().find(|entry| entry.path == path);
        let content =
            entry.map(|entry| self.store.bundled_file(entry)).transpose()?.and_then(|file| file.content);
        let text = content.and_then(|bytes| decode(&bytes).ok()).map(|decoded| decoded.text);
        text.ok_or_else(|| {
            Failure::invalid(format!("{path} of {skill} is not text")).with_remedy(Remedy::Export)
        })
    }

    /// A file as `export` would write it.
    #[cfg(feature = "mcp")]
    pub(crate) fn file_bytes(&self, skill: &str, file: &str) -> Result<Vec<u8>> {
        let (number, path) = self.find_file(skill, Some(file))?;
        let entry = self.store.bundle(number)?.into_iter().find(|entry| entry.path == path);
        match entry.map(|entry| self.store.bundled_file(entry)).transpose()?.and_then(|file| file.content) {
            Some(bytes) => Ok(bytes),
            None => self.file(skill, Some(&path)).map(String::into_bytes),
        }
    }

    /// The text under a heading, or a run of headings joined by ` > `, subsections included.
    pub fn section(&self, skill: &str, file: Option<&str>, heading: &str) -> Result<String> {
        let (number, path) = self.find_file(skill, file)?;
        let file = self.markdown(number, &path)?.ok_or_else(|| {
            Failure::invalid(format!("{path} of {skill} is not Markdown, so it has no sections"))
        })?;
        let wanted = format!(" > {} > ", heading.trim_start_matches('#').trim().to_lowercase());
        let text = self
            .store
            .text_under(&file, |path| format!(" > {} > ", path.to_lowercase()).contains(&wanted))?;
        if text.is_empty() {
            return Err(Failure::invalid(format!(
                "{} of {skill} has no section {heading:?}; it has: {}",
                file.path,
                self.headings(&file)?.join("; ")
            ))
            .of_kind(FailureKind::NotFound));
        }
        Ok(format!("{}\n", text.trim_start_matches('\n')))
    }

    /// Embeds one text on the calling thread, with the model that searches use.
    pub fn embed(&self, text: &str, role: Role) -> Result<Embedding> {
        let encoder = self.ranker.encoder()?;
        encoder.run(&encoder.tokenise(text, role, 1)?)
    }

    /// The model that the file carries, ready to embed text with. Of `options`, only device and threads count.
    pub(crate) fn embedder(&self, options: &ModelOptions) -> Result<Embedder> {
        Embedder::from_quantised(self.store.whole_model()?, options)
    }

    /// The number of the skill with this id, or with a name or folder that only it has.
    pub(crate) fn find(&self, wanted: &str) -> Result<u32> {
        if let Some(number) = self.store.skill_by_id(wanted)? {
            return Ok(number);
        }
        self.find_among(wanted, None)
    }

    /// The same, where nothing is known but the entries with these numbers, which are in order.
    pub(crate) fn find_among(&self, wanted: &str, only: Option<&[u32]>) -> Result<u32> {
        let is_known = |number: &u32| only.is_none_or(|only| only.binary_search(number).is_ok());
        let (numbers, entries): (Vec<u32>, Vec<Summary>) =
            (0..).zip(self.store.entries()?).filter(|(number, _)| is_known(number)).unzip();
        let names: Vec<(&str, &str)> =
            entries.iter().map(|entry| (entry.id.as_str(), entry.name.as_str())).collect();
        // A document's title never makes a skill's name ambiguous.
        let skills = &names[..entries.partition_point(|entry| entry.kind == Kind::Skill)];
        match find_skill(wanted, skills) {
            Err(failure) if failure.kind() == FailureKind::UnknownSkill => {
                Ok(numbers[find_skill(wanted, &names)?])
            }
            found => Ok(numbers[found?]),
        }
    }

    fn headings(&self, file: &StoredFile) -> Result<Vec<String>> {
        let passages = self.store.passages(file.first_chunk, file.chunks)?;
        let mut headings: Vec<String> = passages.into_iter().map(|passage| passage.heading).collect();
        headings.dedup();
        Ok(headings)
    }

    fn markdown(&self, skill: u32, path: &str) -> Result<Option<StoredFile>> {
        Ok(self.store.files(skill)?.into_iter().find(|file| file.path == path))
    }

    fn file_names(&self, skill: u32) -> Result<Vec<String>> {
        let mut names: Vec<String> = self.store.files(skill)?.into_iter().map(|file| file.path).collect();
        names.extend(self.store.bundle(skill)?.into_iter().map(|entry| entry.path));
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(name.clone()));
        Ok(names)
    }

    /// The skill's number, and the file's name as it is stored.
    fn find_file(&self, skill: &str, wanted: Option<&str>) -> Result<(u32, String)> {
        let number = self.find(skill)?;
        let mut names = self.file_names(number)?;
        let is_document = self.store.kind(number) == Kind::Document;
        let main = names.first().filter(|_| is_document).cloned().unwrap_or_else(|| "SKILL.md".to_owned());
        let wanted = wanted.map_or(main.as_str(), |path| path.trim_start_matches("./"));
        let exact = names.iter().position(|name| name == wanted);
        if let Some(at) = exact.or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(wanted))) {
            return Ok((number, names.swap_remove(at)));
        }
        let failure =
            Failure::invalid(format!("{skill} has no file {wanted:?}; it has: {}", names.join(", ")))
                .of_kind(FailureKind::NotFound);
        Err(if self.store.settings.bundle { failure } else { failure.with_remedy(Remedy::Bundle) })
    }
}
