//! An open index: the one handle through which programs look things up.

mod evidence;

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use crate::embed::{Embedder, ModelOptions};
use crate::error::{Error, Result};
use crate::graph::find_skill;
use crate::method::{Firing, probe};
use crate::record::{Settings, Summary};
use crate::search::{Answer, Query, Ranker};
use crate::store::{Counts, FORMAT_VERSION, Store, StoredFile};

/// A `skills.db`, open for reading. One handle serves any number of threads.
///
/// It keeps reading the file that it opened; open the path again to see a newly published index.
pub struct Index {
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
}

/// All that is known about one skill, but for its text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Details {
    /// Who it is.
    #[serde(flatten)]
    pub summary: Summary,
    /// Its triggers, in lower case.
    pub triggers: Vec<String>,
    /// The ids of the skills that it links to.
    pub related: Vec<String>,
    /// Its Markdown files, `SKILL.md` first.
    pub files: Vec<String>,
    /// The heading paths in its `SKILL.md`.
    pub sections: Vec<String>,
    /// Its frontmatter.
    pub frontmatter: serde_json::Value,
}

impl Index {
    /// Opens the file. The model is loaded by the first search.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let store = Arc::new(Store::open(path.as_ref())?);
        Ok(Self { ranker: Ranker::new(store.clone()), store })
    }

    /// Ranks the skills for a request.
    pub fn search(&self, query: &Query) -> Result<Answer> {
        self.ranker.search(query)
    }

    /// Simulates a client that loads skills on keywords: the skills whose triggers the request contains, best first.
    pub fn probe(&self, query: &Query) -> Result<Vec<Firing>> {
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
        Ok(Info {
            format: FORMAT_VERSION,
            bytes: *bytes,
            counts: self.store.counts()?,
            settings: settings.clone(),
        })
    }

    /// Fails unless the file is whole and holds exactly what was written.
    pub fn verify(&self) -> Result<()> {
        self.store.verify_structure().and_then(|()| self.store.verify_content())
    }

    /// The skills in `domain` and below the folder `under`, where those are given, by id.
    pub fn skills(&self, domain: Option<&str>, under: Option<&str>) -> Result<Vec<Summary>> {
        match self.store.filtered(domain, under)? {
            Some(skills) => skills.into_iter().map(|skill| self.store.summary(skill)).collect(),
            None => self.store.summaries(),
        }
    }

    /// One skill. Here and below, `skill` is an id, or a name or folder that only one skill has.
    pub fn skill(&self, skill: &str) -> Result<Details> {
        let number = self.find(skill)?;
        let files = self.store.files(number)?;
        let mut sections = Vec::new();
        if let Some(main) = files.first() {
            let headings = self
                .store
                .passages(main.first_chunk, main.chunks)?
                .into_iter()
                .map(|passage| passage.heading);
            sections.extend(headings.filter(|heading| !heading.is_empty()));
            sections.dedup();
        }
        Ok(Details {
            summary: self.store.summary(number)?,
            triggers: self.store.triggers(number)?,
            related: self.store.related(number)?,
            files: files.into_iter().map(|file| file.path).collect(),
            sections,
            frontmatter: self.store.frontmatter(number)?,
        })
    }

    /// The text of one of a skill's Markdown files, by default its `SKILL.md`, with `\n` line ends.
    pub fn file(&self, skill: &str, file: Option<&str>) -> Result<String> {
        self.store.file_text(&self.find_file(skill, file)?)
    }

    /// The text under a heading, or a run of headings joined by ` > `, subsections included.
    pub fn section(&self, skill: &str, file: Option<&str>, heading: &str) -> Result<String> {
        let file = self.find_file(skill, file)?;
        let wanted = format!(" > {} > ", heading.trim_start_matches('#').trim().to_lowercase());
        let text = self
            .store
            .text_under(&file, |path| format!(" > {} > ", path.to_lowercase()).contains(&wanted))?;
        if text.is_empty() {
            let mut known: Vec<String> = self
                .store
                .passages(file.first_chunk, file.chunks)?
                .into_iter()
                .map(|passage| passage.heading)
                .collect();
            known.dedup();
            return Err(Error::Invalid(format!(
                "{} of {skill} has no section {heading:?}; it has: {}",
                file.path,
                known.join("; ")
            )));
        }
        Ok(format!("{}\n", text.trim_start_matches('\n')))
    }

    /// The model that the file carries, ready to embed text with. Of `options`, only device and threads count.
    pub fn embedder(&self, options: &ModelOptions) -> Result<Embedder> {
        Embedder::from_quantised(self.store.whole_model()?, options)
    }

    pub(crate) fn find(&self, wanted: &str) -> Result<u32> {
        if let Some(number) = self.store.skill_by_id(wanted)? {
            return Ok(number);
        }
        let skills = self.store.summaries()?;
        Ok(find_skill(
            wanted,
            &skills.iter().map(|skill| (skill.id.as_str(), skill.name.as_str())).collect::<Vec<_>>(),
        )? as u32)
    }

    fn find_file(&self, skill: &str, wanted: Option<&str>) -> Result<StoredFile> {
        let mut files = self.store.files(self.find(skill)?)?;
        let wanted = wanted.map_or("SKILL.md", |path| path.trim_start_matches("./"));
        let exact = files.iter().position(|file| file.path == wanted);
        match exact.or_else(|| files.iter().position(|file| file.path.eq_ignore_ascii_case(wanted))) {
            Some(at) => Ok(files.swap_remove(at)),
            None => {
                let known: Vec<String> = files.into_iter().map(|file| file.path).collect();
                Err(Error::Invalid(format!("{skill} has no file {wanted:?}; it has: {}", known.join(", "))))
            }
        }
    }
}
