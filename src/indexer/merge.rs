//! Joining shards or libraries. Their stored text goes through the pipeline again with their vectors as
//! its cache, so all that is global is worked out afresh, by the code that a single run uses.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Instant;

use super::Report;
use super::pipeline::Pipeline;
use super::previous::Previous;
use super::source::Source;
use super::workspace::Workspace;
use crate::error::{Failure, Result};
use crate::model::{Device, Embedder, ModelOptions};
use crate::progress::{Listener, Progress};
use crate::reader::Reader;
use crate::skill::discover::Root;
use crate::skill::{Problem, Problems, Unusable, join_path};
use crate::store::{Settings, Shard};

/// What to join, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MergeOptions {
    /// The index files. A label goes before the ids in its file, and all shards of a library take the same one.
    pub files: Vec<Root>,
    /// How many threads to use; by default, one for each core.
    pub threads: Option<NonZeroUsize>,
    /// Whether to publish even if a root has lost more than half of its skills.
    pub allow_shrink: bool,
    /// Whether to wait for another run that is writing the same file, rather than fail.
    pub wait: bool,
}

impl MergeOptions {
    /// The defaults, for these files.
    pub fn new(files: impl IntoIterator<Item = Root>) -> Self {
        Self { files: files.into_iter().collect(), threads: None, allow_shrink: false, wait: false }
    }
}

struct Input<'a> {
    index: Reader,
    label: &'a str,
}

/// Joins the files and publishes the result as `target`, without embedding again.
///
/// They must share a model, a precision and a level, and a library's shards must each be there once.
pub fn merge(target: impl AsRef<Path>, options: &MergeOptions, listener: Listener) -> Result<Report> {
    let (target, start, mut problems) = (target.as_ref(), Instant::now(), Problems::default());
    let workspace = Workspace::claim(target, options.wait)?;
    let inputs = options.files.iter().map(Input::open).collect::<Result<Vec<_>>>()?;
    let settings = joint_settings(&inputs)?;
    check_shards(&inputs)?;
    let sources = sources(&inputs)?;
    inputs.iter().try_for_each(|input| input.add_unusable(&mut problems))?;
    problems.unusable.sort_by(|a, b| a.id.cmp(&b.id));
    let previous = Previous::open(target, &mut problems)?;
    if !options.allow_shrink {
        previous.refuse_shrinking(
            &sources.iter().map(Source::id).collect::<Vec<_>>(),
            &settings.labels,
            &problems,
        )?;
    }

    let model = ModelOptions { device: Device::Cpu, threads: options.threads, ..ModelOptions::default() };
    let embedder = Embedder::from_quantised(inputs[0].index.store.whole_model()?, &model)?;
    let earlier: Vec<_> = inputs.iter().map(|input| &*input.index.store).collect();
    let pipeline =
        Pipeline { sources: &sources, embedder: &embedder, settings: &settings, keep_going: false, listener };
    let (library, report) = pipeline.run(&workspace, &earlier, false, &mut problems)?;
    listener(Progress::Finish);
    library.finish(&problems.unusable, &embedder.workers)?;
    // Windows cannot replace a file that is open.
    drop((previous, inputs));
    workspace.publish()?;
    Ok(report.closed(problems, start))
}

impl<'a> Input<'a> {
    fn open(file: &'a Root) -> Result<Self> {
        Ok(Self { index: Reader::open_verified(&file.path)?, label: file.label()?.unwrap_or_default() })
    }

    fn path(&self) -> &Path {
        &self.index.store.path
    }

    fn settings(&self) -> &Settings {
        &self.index.store.settings
    }

    fn add_unusable(&self, problems: &mut Problems) -> Result<()> {
        for skill in self.index.store.unusable()? {
            let skill = Unusable { id: join_path(self.label, &skill.id), ..skill };
            problems.skipped.push(Problem::new(
                &Path::new(&skill.id).join(&skill.file),
                skill.line,
                &skill.reason,
            ));
            problems.unusable.push(skill);
        }
        Ok(())
    }
}

fn joint_settings(inputs: &[Input]) -> Result<Settings> {
    let first = inputs.first().ok_or_else(|| Failure::invalid("name at least one index to merge"))?;
    let flags = |input: &Input| {
        let Settings { model, precision, embed, .. } = input.settings();
        let choices = format!("--precision {precision:?} --embed {embed:?}").to_lowercase();
        format!("the model {} ({:.8}), {choices}", model.name, model.fingerprint)
    };
    let key = |input: &Input| {
        (input.settings().model.fingerprint.clone(), input.settings().precision, input.settings().embed)
    };
    if let Some(other) = inputs.iter().find(|input| key(input) != key(first)) {
        let (own, theirs, path) = (flags(other), flags(first), first.path().display());
        return Err(Failure::input(
            other.path(),
            format!("it was built with {own}, and {path} with {theirs}; build them alike"),
        ));
    }
    let labels = inputs.iter().flat_map(|input| {
        let inner = input.settings().labels.iter().map(|label| join_path(input.label, label));
        inner.chain([input.label.to_owned()])
    });
    Ok(Settings {
        bundle: inputs.iter().all(|input| input.settings().bundle),
        shard: None,
        shard_of: None,
        labels: Settings::tidy_labels(labels.collect()),
        ..first.settings().clone()
    })
}

/// The shards under each label must be those of one library, each once.
fn check_shards(inputs: &[Input]) -> Result<()> {
    let mut libraries: BTreeMap<&str, Vec<(Shard, &Input)>> = BTreeMap::new();
    for (input, shard) in inputs.iter().filter_map(|input| Some((input, input.settings().shard?))) {
        let seen = libraries.entry(input.label).or_default();
        for &(other, earlier) in seen.iter() {
            let (own, theirs) = (input.settings(), earlier.settings());
            let fault = match () {
                () if own.shard_of != theirs.shard_of => {
                    "they found different skills, so one is stale or of another library"
                }
                () if other == shard => "a shard is repeated",
                () if other.count != shard.count => "they were split differently",
                () if own.bundle != theirs.bundle => "only one was built with --bundle",
                () => continue,
            };
            let path = earlier.path().display();
            return Err(Failure::input(
                input.path(),
                format!("it is shard {shard} and {path} is shard {other}: {fault}"),
            ));
        }
        seen.push((shard, input));
    }
    for shards in libraries.values() {
        let (first, path) = (shards[0].0, shards[0].1.path());
        let is_missing = |&number: &u32| shards.iter().all(|(shard, _)| shard.number != number);
        if let Some(number) = (1..=first.count).find(is_missing) {
            let missing = Shard { number, ..first };
            return Err(Failure::input(
                path,
                format!("it is shard {first}, and shard {missing} is missing; name them all"),
            ));
        }
    }
    Ok(())
}

/// By id.
fn sources<'a>(inputs: &'a [Input]) -> Result<Vec<Source<'a>>> {
    let mut sources = BTreeMap::new();
    for input @ Input { index, label } in inputs {
        for (number, skill) in (0..).zip(index.store.summaries()?) {
            let id = join_path(label, &skill.id);
            let chunks =
                index.store.files(number)?.iter().fold(0u32, |sum, file| sum.saturating_add(file.chunks));
            let bundled_bytes = index.store.bundle(number)?.iter().map(|entry| entry.bytes).sum();
            let source = Source::Stored { id: id.clone(), index, number, chunks, bundled_bytes };
            if let Some((_, other)) = sources.insert(id.clone(), (source, input.path())) {
                let reason = format!(
                    "it and {} both hold the id {id}; give them labels, as in LABEL=FILE",
                    other.display()
                );
                return Err(Failure::input(input.path(), reason));
            }
        }
    }
    Ok(sources.into_values().map(|(source, _)| source).collect())
}
