//! `build` and `merge`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use pyo3::prelude::*;
use skilldb::{BuildOptions, Device, EmbedLevel, MergeOptions, ModelOptions, OnBroken, Precision, Shard};

use crate::arguments::{choice, including, parse_roots, replace_unless_empty, thread_count};
use crate::errors::{Error, Result};
use crate::job::Job;
use crate::json;

/// A cancelled run gets this long to release its lock. Only a download, or a step in `f32`, should take longer.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct BuildArguments {
    roots: Vec<OsString>,
    docs: Vec<OsString>,
    config: Option<PathBuf>,
    embed: Option<String>,
    excludes: Vec<String>,
    include: Vec<String>,
    examples_from: Vec<PathBuf>,
    bundle: Option<bool>,
    on_broken: Option<String>,
    keep_going: bool,
    model: Option<String>,
    multilingual: bool,
    precision: String,
    device: String,
    reuse: bool,
    reuse_from: Vec<PathBuf>,
    shard: Option<String>,
    stamp: Option<String>,
    threads: Option<i64>,
    allow_shrink: bool,
    wait: bool,
}

impl BuildArguments {
    fn options(self) -> Result<BuildOptions> {
        let mut options = self.config.as_ref().map_or(Ok(BuildOptions::new([])), BuildOptions::read)?;
        options.model = self.model_options(options.model)?;
        replace_unless_empty(&mut options.roots, parse_roots(&self.roots));
        replace_unless_empty(&mut options.docs, parse_roots(&self.docs));
        replace_unless_empty(&mut options.excludes, self.excludes);
        replace_unless_empty(&mut options.examples_from, self.examples_from);
        if options.roots.is_empty() && options.docs.is_empty() {
            return Err(Error::bad_argument("there is nothing to index; name a folder of skills in `roots`"));
        }
        options.roots = including(options.roots, &self.include)?;
        options.docs = including(options.docs, &self.include)?;
        if let Some(level) = self.embed {
            let levels =
                [("cards", EmbedLevel::Cards), ("skill", EmbedLevel::Skill), ("all", EmbedLevel::All)];
            options.embed = choice("embed", &level, &levels)?;
        }
        if let Some(action) = self.on_broken {
            let actions = [("skip", OnBroken::Skip), ("keep", OnBroken::Keep), ("fail", OnBroken::Fail)];
            options.on_broken = choice("on_broken", &action, &actions)?;
        }
        if let Some(shard) = self.shard {
            let invalid = |cause| Error::bad_argument(format!("`shard` is {shard:?}; {cause}"));
            options.shard = Some(shard.parse::<Shard>().map_err(invalid)?);
        }
        options.bundle = self.bundle.unwrap_or(options.bundle);
        options.keep_going = self.keep_going;
        options.reuse = self.reuse;
        options.reuse_from = self.reuse_from;
        options.stamp = self.stamp;
        options.allow_shrink = self.allow_shrink;
        options.wait = self.wait;
        Ok(options)
    }

    fn model_options(&self, fallback: ModelOptions) -> Result<ModelOptions> {
        let mut options = match (&self.model, self.multilingual) {
            (Some(_), true) => {
                return Err(Error::bad_argument(
                    "`multilingual` chooses a model, and so does `model`; keep one",
                ));
            }
            (Some(model), false) => ModelOptions::named(model),
            (None, true) => ModelOptions::multilingual(),
            (None, false) => fallback,
        };
        let precisions = [("int8", Precision::Int8), ("f32", Precision::F32)];
        options.precision = choice("precision", &self.precision, &precisions)?;
        let devices = [("auto", Device::Auto), ("cpu", Device::Cpu), ("cuda", Device::Cuda)];
        options.device = choice("device", &self.device, &devices)?;
        options.threads = thread_count(self.threads)?;
        Ok(options)
    }
}

#[pyfunction]
pub fn build<'py>(
    py: Python<'py>,
    file: PathBuf,
    arguments: BuildArguments,
    progress: Option<Bound<'py, PyAny>>,
) -> PyResult<String> {
    let options = arguments.options()?;
    let job =
        Job { threads: options.model.threads, progress, cancel: options.cancel.clone(), patience: PATIENCE };
    job.run(py, move |listener| Ok(json(&options.run(file, listener)?)))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct MergeArguments {
    files: Vec<OsString>,
    stamp: Option<String>,
    threads: Option<i64>,
    allow_shrink: bool,
    wait: bool,
}

#[pyfunction]
pub fn merge<'py>(
    py: Python<'py>,
    file: PathBuf,
    arguments: MergeArguments,
    progress: Option<Bound<'py, PyAny>>,
) -> PyResult<String> {
    let mut options = MergeOptions::new(parse_roots(&arguments.files));
    options.stamp = arguments.stamp;
    options.threads = thread_count(arguments.threads)?;
    options.allow_shrink = arguments.allow_shrink;
    options.wait = arguments.wait;
    let job = Job { threads: options.threads, progress, cancel: options.cancel.clone(), patience: PATIENCE };
    job.run(py, move |listener| Ok(json(&options.run(file, listener)?)))
}
