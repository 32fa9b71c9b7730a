//! An open index.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyString;
use rayon::prelude::*;
use skilldb::{Failure, FailureKind, Kind, Query, Role};

use crate::arguments::{choice, positive, thread_count};
use crate::errors::{Error, Result};
use crate::job::Job;
use crate::json;

#[pyclass(frozen, module = "skilldb._native")]
pub struct Index(pub Arc<skilldb::Index<Failure>>);

#[pyfunction]
pub fn default_index() -> PathBuf {
    skilldb::default_index()
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct SearchArguments {
    limit: i64,
    domain: Option<String>,
    under: Option<String>,
    kind: Option<String>,
    passages: i64,
    for_model: bool,
    explain: bool,
}

impl SearchArguments {
    fn query(self, text: String) -> Result<Query> {
        let mut query = Query::new(text);
        query.limit = positive("limit", self.limit)?.get();
        query.domain = self.domain;
        query.under = self.under;
        let kinds = [("skill", Kind::Skill), ("document", Kind::Document)];
        query.kind = self.kind.map(|kind| choice("kind", &kind, &kinds)).transpose()?;
        query.passages =
            self.passages.try_into().map_err(|_| Error::bad_argument("`passages` must be 0 or more"))?;
        query.for_model = self.for_model;
        query.explain = self.explain;
        Ok(query)
    }
}

#[pymethods]
impl Index {
    #[new]
    fn new(py: Python, file: PathBuf) -> Result<Self> {
        py.detach(|| Ok(Self(Arc::new(skilldb::Index::open_with_failures(file)?))))
    }

    fn search(&self, py: Python, text: Bound<PyString>, arguments: SearchArguments) -> Result<String> {
        let query = arguments.query(lossy(&text))?;
        py.detach(|| Ok(json(&self.0.search(&query)?)))
    }

    fn search_batch(
        &self,
        py: Python,
        texts: Vec<Bound<PyString>>,
        arguments: SearchArguments,
        threads: Option<i64>,
    ) -> PyResult<Vec<String>> {
        let (index, blank) = (self.0.clone(), arguments.query(String::new())?);
        for_each_text(py, &texts, threads, move |text| {
            let mut query = blank.clone();
            query.text = text;
            Ok(json(&index.search(&query)?))
        })
    }

    fn embed(
        &self,
        py: Python,
        texts: Vec<Bound<PyString>>,
        role: &str,
        threads: Option<i64>,
    ) -> PyResult<Vec<String>> {
        let role = choice("role", role, &[("passage", Role::Passage), ("query", Role::Query)])?;
        let index = self.0.clone();
        for_each_text(py, &texts, threads, move |text| Ok(json(&index.embed(&text, role)?)))
    }

    fn info(&self, py: Python) -> Result<String> {
        py.detach(|| Ok(json(&self.0.info()?)))
    }

    fn skills(&self, py: Python, domain: Option<&str>, under: Option<&str>) -> Result<String> {
        py.detach(|| Ok(json(&self.0.skills(domain, under)?)))
    }

    fn documents(&self, py: Python, under: Option<&str>) -> Result<String> {
        py.detach(|| Ok(json(&self.0.documents(under)?)))
    }

    fn show(&self, py: Python, skill: &str) -> Result<String> {
        py.detach(|| Ok(json(&self.0.skill(skill)?)))
    }

    fn read(&self, py: Python, skill: &str, file: Option<&str>, section: Option<&str>) -> Result<String> {
        Ok(py.detach(|| match section {
            Some(heading) => self.0.section(skill, file, heading),
            None => self.0.file(skill, file),
        })?)
    }

    fn verify(&self, py: Python) -> PyResult<()> {
        let index = self.0.clone();
        Job::default().run(py, move |_| Ok(index.verify()?))
    }
}

/// A prompt that was cut in the middle of an emoji has a lone surrogate, and still deserves an answer.
fn lossy(text: &Bound<PyString>) -> String {
    text.to_string_lossy().into_owned()
}

/// Answers the texts in parallel, and keeps their order. Ctrl-C leaves the rest undone.
fn for_each_text(
    py: Python,
    texts: &[Bound<PyString>],
    threads: Option<i64>,
    answer: impl Fn(String) -> Result<String> + Send + Sync + 'static,
) -> PyResult<Vec<String>> {
    let texts: Vec<String> = texts.iter().map(lossy).collect();
    let threads = thread_count(threads)?.or_else(|| std::thread::available_parallelism().ok());
    let job = Job { threads: threads.min(NonZeroUsize::new(texts.len().max(1))), ..Job::default() };
    let cancel = job.cancel.clone();
    let unless_cancelled = move |text| {
        if cancel.is_cancelled() { Err(Error::of(FailureKind::Cancelled, "cancelled")) } else { answer(text) }
    };
    job.run(py, move |_| texts.into_par_iter().map(unless_cancelled).collect())
}
