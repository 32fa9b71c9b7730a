//! Joining shards or libraries. Their stored text goes through the pipeline again with their vectors as
//! its cache, so all that is global is worked out afresh, by the code that a single run uses.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::Path;

use super::examples::OutsideExamples;
use super::input::{SkillInput, StoredSkill};
use super::pipeline::Pipeline;
use super::previous::PreviousIndex;
use super::run::Run;
use super::{CancelHandle, Report};
use crate::error::{Failure, Result};
use crate::model::{Device, ModelOptions};
use crate::progress::Listener;
use crate::reader::Reader;
use crate::skill::discover::Root;
use crate::skill::{Placement, Problems, Source, Unusable, join_path};
use crate::store::{Settings, Shard};

/// What to join, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MergeOptions {
    /// The index files. A label goes before the ids in its file, and all shards of a library take the same one.
    pub files: Vec<Root>,
    /// A version or time to record in the file; by default, the one that all the files have.
    pub stamp: Option<String>,
    /// How many threads to use; by default, one for each core.
    pub threads: Option<NonZeroUsize>,
    /// Whether to publish even if a root has lost more than half of its skills.
    pub allow_shrink: bool,
    /// Whether to wait for another run that is writing the same file, rather than fail.
    pub wait: bool,
    /// Keep a clone of this to stop the run from elsewhere.
    pub cancel: CancelHandle,
}

impl MergeOptions {
    /// The defaults, for these files.
    pub fn new(files: impl IntoIterator<Item = Root>) -> Self {
        Self {
            files: files.into_iter().collect(),
            stamp: None,
            threads: None,
            allow_shrink: false,
            wait: false,
            cancel: CancelHandle::default(),
        }
    }

    /// Does what [`merge`](crate::merge) does, but fails with a [`Failure`], whose kind tells the causes apart.
    pub fn run(&self, target: impl AsRef<Path>, listener: Listener) -> Result<Report, Failure> {
        merge(target, self, listener)
    }
}

/// One of the files to join. It may be in any supported format.
struct MergedFile<'a> {
    index: Reader,
    label: &'a str,
}

/// Joins the files and publishes the result as `target`, without embedding again.
///
/// They must share a model, a precision and a level, and a library's shards must each be there once.
pub fn merge(target: impl AsRef<Path>, options: &MergeOptions, listener: Listener) -> Result<Report> {
    let target = target.as_ref();
    let run = Run::begin(target, options.wait, &options.cancel, listener)?;
    let mut files = Vec::new();
    let mut problems = Problems::default();
    let mut examples = OutsideExamples::default();
    for root in &options.files {
        run.check_cancelled()?;
        let file = MergedFile::open(root)?;
        for skill in file.index.store.unusable()? {
            problems.add_stored_unusable(Unusable { id: join_path(file.label, &skill.id), ..skill });
        }
        examples.add_stored(&file.index.store, file.label)?;
        files.push(file);
    }
    let mut settings = joint_settings(&files)?;
    settings.stamp = options.stamp.clone().or(settings.stamp);
    check_shards(&files)?;
    let (sources, firsts) = joint_sources(&files)?;
    let inputs = skill_inputs(&files, &firsts, sources.len())?;
    let previous = PreviousIndex::open(target, &mut problems)?;
    if !options.allow_shrink {
        previous.refuse_shrinking(
            &inputs.iter().map(|input| (input.kind(), input.id())).collect::<Vec<_>>(),
            &settings.labels,
            &problems,
        )?;
    }

    let model = ModelOptions { device: Device::Cpu, threads: options.threads, ..ModelOptions::default() };
    let embedder = files[0].index.embedder(&model)?;
    let earlier: Vec<_> = files.iter().map(|file| &*file.index.store).collect();
    let pipeline = Pipeline {
        run: &run,
        inputs: &inputs,
        examples: &examples,
        sources: &sources,
        embedder: &embedder,
        settings: &settings,
        sealed: None,
        keep_going: false,
    };
    let (builder, report) = pipeline.write_skills(&earlier, false, &mut problems)?;
    // This release may have refused skills that an earlier one stored, so the guard looks again.
    if !options.allow_shrink {
        previous.refuse_shrinking(&builder.ids(), &settings.labels, &problems)?;
    }
    let old_seal = previous.seal;
    drop((previous, files));
    run.publish(builder, old_seal, report, problems, &embedder.workers)
}

impl<'a> MergedFile<'a> {
    fn open(file: &'a Root) -> Result<Self> {
        Ok(Self { index: Reader::open_verified(&file.path)?, label: file.label()?.unwrap_or_default() })
    }

    fn path(&self) -> &Path {
        &self.index.store.path
    }

    fn settings(&self) -> &Settings {
        self.index.settings()
    }

    fn is_embedded_like(&self, other: &Self) -> bool {
        let [own, theirs] = [self.settings(), other.settings()];
        own.model.fingerprint == theirs.model.fingerprint
            && own.precision == theirs.precision
            && own.embed == theirs.embed
    }

    /// The settings that decide its vectors, in words.
    fn embedding(&self) -> String {
        let Settings { model, precision, embed, .. } = self.settings();
        let choices = format!("precision {precision:?}, embed level {embed:?}").to_lowercase();
        format!("the model {} ({:.8}), {choices}", model.name, model.fingerprint)
    }
}

/// The settings of the merged file. It is an error if the files' vectors cannot be mixed.
fn joint_settings(files: &[MergedFile]) -> Result<Settings> {
    let first = files.first().ok_or_else(|| Failure::invalid("name at least one index to merge"))?;
    if let Some(other) = files.iter().find(|file| !file.is_embedded_like(first)) {
        let reason = format!(
            "it was built with {}, and {} with {}; build them alike",
            other.embedding(),
            first.path().display(),
            first.embedding()
        );
        return Err(Failure::input(other.path(), reason));
    }
    let mut labels = Vec::new();
    for file in files {
        labels.push(file.label.to_owned());
        labels.extend(file.settings().labels.iter().map(|label| join_path(file.label, label)));
    }
    Ok(Settings {
        bundle: files.iter().all(|file| file.settings().bundle),
        stamp: first
            .settings()
            .stamp
            .clone()
            .filter(|_| files.iter().all(|file| file.settings().stamp == first.settings().stamp)),
        shard: None,
        shard_of: None,
        labels: Settings::tidy_labels(labels),
        ..first.settings().clone()
    })
}

/// Fails unless the shards under each label are all those of one library, each once.
fn check_shards(files: &[MergedFile]) -> Result<()> {
    let mut libraries: BTreeMap<&str, Vec<(Shard, &MergedFile)>> = BTreeMap::new();
    for file in files {
        let Some(shard) = file.settings().shard else { continue };
        let seen = libraries.entry(file.label).or_default();
        for &(other, earlier) in seen.iter() {
            if let Some(fault) = shard_conflict(file.settings(), earlier.settings()) {
                let reason =
                    format!("it is shard {shard} and {} is shard {other}: {fault}", earlier.path().display());
                return Err(Failure::input(file.path(), reason));
            }
        }
        seen.push((shard, file));
    }
    for shards in libraries.values() {
        let (first, file) = shards[0];
        let is_missing = |&number: &u32| shards.iter().all(|(shard, _)| shard.number != number);
        if let Some(number) = (1..=first.count).find(is_missing) {
            let missing = Shard { number, ..first };
            let reason = format!("it is shard {first}, and shard {missing} is missing; name them all");
            return Err(Failure::input(file.path(), reason));
        }
    }
    Ok(())
}

/// Why two shards cannot be parts of one index, if they cannot.
fn shard_conflict(a: &Settings, b: &Settings) -> Option<&'static str> {
    if a.shard_of != b.shard_of {
        Some("they found different skills or commits, so one is stale or of another library")
    } else if a.shard == b.shard {
        Some("a shard is repeated")
    } else if a.shard?.count != b.shard?.count {
        Some("they were split differently")
    } else if a.bundle != b.bundle {
        Some("only one is a bundle")
    } else {
        None
    }
}

/// The sources of all the files, and the place among them of each file's first. A library's shards share theirs.
fn joint_sources(files: &[MergedFile]) -> Result<(Vec<Source>, Vec<u32>)> {
    let mut sources = Vec::new();
    let mut firsts = Vec::new();
    let mut sharded = BTreeMap::new();
    for file in files {
        let next = sources.len() as u32;
        let first =
            if file.settings().shard.is_some() { *sharded.entry(file.label).or_insert(next) } else { next };
        firsts.push(first);
        if first == next {
            let mut own = file.index.store.sources()?;
            // Format 1 was built from folders, and does not say which.
            own.resize(own.len().max(1), Source::default());
            sources.extend(
                own.into_iter()
                    .map(|source| Source { label: join_path(file.label, &source.label), ..source }),
            );
        }
    }
    Ok((sources, firsts))
}

/// The skills and documents of all the files, by their new ids. `firsts` has the place of each file's first source.
fn skill_inputs<'a>(files: &'a [MergedFile], firsts: &[u32], sources: usize) -> Result<Vec<SkillInput<'a>>> {
    let mut by_id = BTreeMap::new();
    for (file, first) in files.iter().zip(firsts) {
        for (number, skill) in (0..).zip(file.index.store.entries()?) {
            let id = join_path(file.label, &skill.id);
            let own = file.index.store.placement(number)?;
            let placement = Placement { source: first.saturating_add(own.source), ..own };
            if placement.source as usize >= sources {
                return Err(file.index.store.damaged("a skill has no source"));
            }
            let stored = StoredSkill::new(id.clone(), &file.index, number, placement)?;
            if let Some((_, other)) = by_id.insert(id.clone(), (stored, file.path())) {
                let reason = format!(
                    "it and {} both hold the id {id}; give them labels, as in LABEL=FILE",
                    other.display()
                );
                return Err(Failure::input(file.path(), reason));
            }
        }
    }
    let mut inputs: Vec<_> = by_id.into_values().map(|(stored, _)| SkillInput::Stored(stored)).collect();
    inputs.sort_by(SkillInput::order);
    Ok(inputs)
}
