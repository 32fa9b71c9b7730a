//! A library under analysis. Its calls cannot be cancelled, so Ctrl-C leaves one to end unattended.

use std::cmp::Ordering;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use pyo3::prelude::*;
use serde_json::json;
use skilldb::analysis::{AuditOptions, Baseline, DiffOptions, Map, MapOptions, SuggestOptions, View};
use skilldb::{Failure, LibraryOptions, Profile};

use crate::arguments::{choice, parse_roots, positive, replace_unless_empty};
use crate::errors::Result;
use crate::index::Index;
use crate::job::Job;
use crate::json;

/// Only an audit of some of the skills writes to it, since that changes the selection.
#[pyclass(frozen, module = "skilldb._native")]
pub struct Library(Arc<RwLock<skilldb::Library>>);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct OpenArguments {
    roots: Vec<OsString>,
    config: Option<PathBuf>,
    excludes: Vec<String>,
    profile: Option<String>,
    strict_spec: Option<bool>,
    jaccard_limit: Option<f64>,
}

impl OpenArguments {
    fn options(self, has_index: bool) -> Result<LibraryOptions> {
        let mut options = self.config.map_or(Ok(LibraryOptions::default()), LibraryOptions::read)?;
        // As on the command line, an index that is named alone is read in place of the settings' roots.
        if has_index || !self.roots.is_empty() {
            options.roots = parse_roots(&self.roots);
        }
        replace_unless_empty(&mut options.excludes, self.excludes);
        let policy = &mut options.policy;
        if let Some(profile) = self.profile {
            policy.profile =
                choice("profile", &profile, &[("auto", Profile::Auto), ("two-tier", Profile::TwoTier)])?;
        }
        policy.strict_spec = self.strict_spec.unwrap_or(policy.strict_spec);
        policy.jaccard_limit = self.jaccard_limit.unwrap_or(policy.jaccard_limit);
        Ok(options)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct SuggestArguments {
    skill: Option<String>,
    name: Option<String>,
    terms: Vec<String>,
    actions: Vec<String>,
    concerns: Vec<String>,
    audiences: Vec<String>,
    phrases: Vec<String>,
    tests: Vec<PathBuf>,
}

type Render = fn(&skilldb::Library, &Map) -> std::result::Result<String, Failure>;

#[pymethods]
impl Library {
    #[new]
    fn new(py: Python, arguments: OpenArguments, index: Option<PyRef<Index>>) -> PyResult<Self> {
        let index = index.map(|index| skilldb::Index::from(&*index.0));
        let options = arguments.options(index.is_some())?;
        let library =
            Job::default().run(py, move |_| Ok(skilldb::Library::open(&options, index.as_ref())?))?;
        Ok(Self(Arc::new(RwLock::new(library))))
    }

    fn unusable_skills(&self, py: Python) -> PyResult<Vec<String>> {
        self.run(py, |library| Ok(library.unusable_skills().into_iter().map(str::to_owned).collect()))
    }

    fn stale_skills(&self, py: Python) -> PyResult<usize> {
        self.run(py, |library| Ok(library.stale_skills()?))
    }

    fn audit(
        &self,
        py: Python,
        skills: Vec<String>,
        rules: Vec<String>,
        view: &str,
        baseline: Option<PathBuf>,
    ) -> PyResult<String> {
        let mut options = AuditOptions::default();
        options.rules = rules;
        options.view = choice("view", view, &[("whole", View::Whole), ("descriptions", View::Descriptions)])?;
        let shared = self.0.clone();
        Job::default().run(py, move |_| {
            let baseline = baseline.map(Baseline::read).transpose()?;
            let mut audit = if skills.is_empty() {
                read(&shared).audit(&options)?
            } else {
                let mut library = shared.write().unwrap_or_else(PoisonError::into_inner);
                let audit = library.select(&skills).and_then(|()| library.audit(&options));
                library.select(&[] as &[String])?;
                audit?
            };
            if let Some(baseline) = &baseline {
                audit.accept(baseline);
            }
            Ok(json(&(&audit, json!({"passes": audit.passes()}))))
        })
    }

    fn suggest(&self, py: Python, arguments: SuggestArguments) -> PyResult<String> {
        let mut options = SuggestOptions::default();
        options.skill = arguments.skill;
        options.name = arguments.name;
        options.terms = arguments.terms;
        options.actions = arguments.actions;
        options.concerns = arguments.concerns;
        options.audiences = arguments.audiences;
        options.phrases = arguments.phrases;
        options.tests = arguments.tests;
        self.run(py, move |library| Ok(json(&library.suggest(&options)?)))
    }

    fn overlap(&self, py: Python, a: Option<String>, b: Option<String>, limit: i64) -> PyResult<String> {
        let limit = positive("limit", limit)?.get();
        self.run(py, move |library| {
            Ok(json(&match (a, b) {
                (Some(a), Some(b)) => vec![library.compare(&a, &b)?],
                (a, b) => library.overlaps(a.or(b).as_deref(), limit)?,
            }))
        })
    }

    fn map(
        &self,
        py: Python,
        format: &str,
        cluster: Option<String>,
        goal: Option<String>,
        capabilities: Vec<String>,
    ) -> PyResult<String> {
        let formats: [(&str, Render); 5] = [
            ("markdown", |_, map| Ok(map.to_markdown())),
            ("html", |library, map| library.map_page(map)),
            ("mermaid", |_, map| Ok(map.to_mermaid())),
            ("dot", |_, map| Ok(map.to_dot())),
            ("json", |_, map| Ok(json(map))),
        ];
        let render = choice("format", format, &formats)?;
        let mut options = MapOptions::default();
        options.cluster = cluster;
        options.goal = goal;
        options.capabilities = capabilities;
        self.run(py, move |library| Ok(render(library, &library.map(&options)?)?))
    }

    fn diff(&self, py: Python, newer: &Self, queries: Option<PathBuf>, with_info: bool) -> PyResult<String> {
        let mut options = DiffOptions::default();
        options.queries = queries;
        options.with_info = with_info;
        let (old, new) = (self.0.clone(), newer.0.clone());
        Job::default().run(py, move |_| {
            // Two locks are always taken in one order, and no lock twice, or a waiting audit could block both.
            let changes = match Arc::as_ptr(&old).cmp(&Arc::as_ptr(&new)) {
                Ordering::Less => read(&old).diff(&read(&new), &options),
                Ordering::Greater => {
                    let new = read(&new);
                    read(&old).diff(&new, &options)
                }
                Ordering::Equal => {
                    let both = read(&old);
                    both.diff(&both, &options)
                }
            }?;
            let verdict =
                json!({"is_regression": changes.is_regression(), "markdown": changes.to_markdown()});
            Ok(json(&(&changes, verdict)))
        })
    }
}

impl Library {
    fn run<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&skilldb::Library) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let shared = self.0.clone();
        Job::default().run(py, move |_| work(&read(&shared)))
    }
}

fn read(library: &RwLock<skilldb::Library>) -> RwLockReadGuard<'_, skilldb::Library> {
    library.read().unwrap_or_else(PoisonError::into_inner)
}
