//! The main job: from folders of skills to a published file.
//!
//! Every run builds the whole file anew. The previous one only saves work, and only once it has
//! passed its checksums. Whatever goes wrong, the published file is left as it was.

mod cache;
mod library;
mod pipeline;
mod prepare;
mod workspace;

use std::path::Path;
use std::time::Instant;

use serde::Serialize;

use self::cache::VectorCache;
use self::library::Library;
use self::pipeline::Pipeline;
use self::prepare::Preparer;
use self::workspace::Workspace;
use crate::chunk::Window;
use crate::embed::{Embedder, ModelOptions, Role, thread_pool};
use crate::error::{Error, Result};
use crate::record::{EmbedLevel, Listener, Problem, Progress, Settings};
use crate::store::{Store, Writer};
use crate::walk::{Problems, Root, walk};

/// What to index, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The folders of skills.
    pub roots: Vec<Root>,
    /// Globs for paths below a root to leave out. One without a slash matches a name at any depth.
    pub excludes: Vec<String>,
    /// Which text gets vectors.
    pub embed: EmbedLevel,
    /// Which model to run, and how.
    pub model: ModelOptions,
    /// Whether to take vectors from the previous file and from an interrupted run.
    pub reuse: bool,
    /// Whether to index without files that cannot be read, rather than fail.
    pub keep_going: bool,
    /// Whether to publish even if a root is empty or more than half of the skills are gone.
    pub allow_shrink: bool,
}

impl BuildOptions {
    /// The defaults, for these roots.
    pub fn new(roots: impl IntoIterator<Item = Root>) -> Self {
        Self {
            roots: roots.into_iter().collect(),
            excludes: Vec::new(),
            embed: EmbedLevel::default(),
            model: ModelOptions::default(),
            reuse: true,
            keep_going: false,
            allow_shrink: false,
        }
    }
}

/// What a run did.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Skills in the new file.
    pub skills: usize,
    /// Skills that were found but could not be used, and whatever could not be read.
    pub skipped: Vec<Problem>,
    /// Files that were repaired, and other things that were left out.
    pub warnings: Vec<Problem>,
    /// Chunks in the new file.
    pub chunks: usize,
    /// Distinct cards and chunks that went through the model.
    pub embedded: usize,
    /// Distinct cards and chunks whose vectors came from an earlier run.
    pub reused: usize,
    /// Tokens that went through the model.
    pub tokens: usize,
    /// The whole run's time.
    pub seconds: f64,
    /// The time spent in the model.
    pub embed_seconds: f64,
}

/// Indexes the roots and publishes the result as `target`.
pub fn build(target: impl AsRef<Path>, options: &BuildOptions, listener: Listener) -> Result<Report> {
    let (target, start) = (target.as_ref(), Instant::now());
    let (found, mut problems) = walk(&options.roots, &options.excludes, options.allow_shrink)?;
    problems.refuse_unreadable(options.keep_going)?;
    let workspace = Workspace::claim(target)?;
    let previous = open_previous(target, &mut problems)?;
    let had = previous.as_ref().map_or(Ok(0), Store::skill_count)? as usize;
    refuse_shrinking(target, had, found.len(), &problems, options)?;

    let embedder = match &previous {
        Some(store) if options.model.is_met_by(&store.settings.model) => {
            Embedder::from_quantised(store.whole_model()?, &options.model)?
        }
        _ => Embedder::load(&options.model, listener)?,
    };
    let settings = Settings {
        model: embedder.model().clone(),
        precision: embedder.precision,
        embed: options.embed,
        cosine_scale: embedder.cosine_scale()?,
    };
    let reusable = previous
        .filter(|store| options.reuse && store.settings.model.fingerprint == settings.model.fingerprint);
    let mut cache =
        VectorCache::new(reusable.as_ref(), &workspace, settings.model.dimensions, options.reuse)?;
    let window = Window {
        room: embedder.encoder.opening(Role::Passage)?.1,
        token_starts: &|text| embedder.encoder.tokenizer.starts(text),
    };
    let known_cuts = reusable.as_ref().map(Store::cuts).transpose()?.unwrap_or_default();
    let pipeline = Pipeline {
        found: &found,
        preparer: Preparer { embedder: &embedder, window, level: options.embed, known_cuts },
        embedder: &embedder,
        pool: thread_pool(options.model.thread_count())?,
        keep_going: options.keep_going,
        listener,
    };

    let mut library = Library::new(Writer::create(&workspace.building, &settings, &embedder.model)?);
    let mut report = Report::default();
    pipeline.run(&mut cache, &mut library, &mut problems, &mut report)?;
    (report.skills, report.chunks, report.reused) = (library.skills(), library.chunks, cache.reused);
    refuse_shrinking(target, had, report.skills, &problems, options)?;
    listener(Progress::Finish);
    library.finish(&problems.unusable, &embedder.workers)?;
    // Windows cannot replace a file that is open.
    drop(reusable);
    workspace.publish()?;

    (report.skipped, report.warnings) = ([problems.skipped, problems.unreadable].concat(), problems.warnings);
    report.skipped.sort();
    report.warnings.sort();
    report.seconds = start.elapsed().as_secs_f64();
    Ok(report)
}

/// The file about to be replaced, if it is sound. Anything that is not ours to replace is an error.
fn open_previous(target: &Path, problems: &mut Problems) -> Result<Option<Store>> {
    if !target.exists() {
        return Ok(None);
    }
    match Store::open(target).and_then(|store| store.verify_content().map(|()| store)) {
        Err(Error::Damaged { reason, .. }) => {
            problems.warnings.push(Problem::new(
                target,
                None,
                format!("the previous index was damaged ({reason}), so nothing in it was reused"),
            ));
            Ok(None)
        }
        opened => opened.map(Some),
    }
}

/// A lost mount or a mistyped path must not empty the index.
fn refuse_shrinking(
    target: &Path,
    had: usize,
    has: usize,
    problems: &Problems,
    options: &BuildOptions,
) -> Result<()> {
    if options.allow_shrink || (has > 0 && 2 * has >= had) {
        return Ok(());
    }
    let skipped = problems
        .skipped
        .first()
        .map(|first| format!(" ({} skipped; the first is {first})", problems.skipped.len()));
    let change = if had == 0 {
        "no skill can be used".to_owned()
    } else {
        format!("it would go from {had} skills to {has}")
    };
    Err(Error::input(
        target,
        format!(
            "not published: {change}{}. If that is right, pass --allow-shrink",
            skipped.unwrap_or_default()
        ),
    ))
}
