//! The main job: from folders of skills to a published file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::broken::{LastGood, OnBroken, refuse_unknown_roots};
use super::examples::OutsideExamples;
use super::input::SkillInput;
use super::model_choice::{LoadModel, ModelChoice};
use super::pipeline::Pipeline;
use super::previous::{PreviousIndex, refuse_shard_over_whole};
use super::run::Run;
use super::unchanged::Comparer;
use super::{CancelHandle, Report};
use crate::error::{Failure, Result};
use crate::math::joined;
use crate::model::{Embedder, ModelInfo, ModelOptions};
use crate::progress::Listener;
use crate::reader::Reader;
use crate::skill::discover::{Found, Root, WalkOptions, walk};
use crate::skill::{Kind, Problem, Problems, SourceKind};
use crate::store::{EmbedLevel, SealedEntries, Settings, Shard, Store};

/// What to index, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The folders, archives and repositories of skills.
    pub roots: Vec<Root>,
    /// Those of plain Markdown and MDX, where each file is a document.
    pub docs: Vec<Root>,
    /// What to do about a skill that cannot be used, or a root that cannot be reached.
    pub on_broken: OnBroken,
    /// A version or time to record in the file. Without one, the same input gives the same bytes.
    pub stamp: Option<String>,
    /// Globs for paths below a root to leave out. One without a slash matches a name at any depth.
    pub excludes: Vec<String>,
    /// Example requests by skill id, beside those in the skills' own metadata.
    pub examples: BTreeMap<String, Vec<String>>,
    /// Test files, or folders with some, whose requests become examples of the skills that should answer them.
    pub examples_from: Vec<PathBuf>,
    /// Which text gets vectors.
    pub embed: EmbedLevel,
    /// Whether to store every file of each skill, but for secrets and ignored files.
    pub bundle: bool,
    /// Index only this part of the library, for [`merge`](crate::merge) to join.
    pub shard: Option<Shard>,
    /// Which model to run, and how.
    pub model: ModelOptions,
    /// Whether to take vectors from earlier files and from an interrupted run.
    pub reuse: bool,
    /// More indexes to take vectors from, beside the one that is replaced. One that cannot be used is a warning.
    pub reuse_from: Vec<PathBuf>,
    /// Whether to index without files that cannot be read, rather than fail.
    pub keep_going: bool,
    /// Whether to publish even if a root is empty or has lost more than half of its skills, or if a shard
    /// would replace the whole index that readers use.
    pub allow_shrink: bool,
    /// Whether to wait for another run that is writing the same file, rather than fail.
    pub wait: bool,
    /// Keep a clone of this to stop the run from elsewhere.
    pub cancel: CancelHandle,
}

impl BuildOptions {
    /// The defaults, for these roots.
    pub fn new(roots: impl IntoIterator<Item = Root>) -> Self {
        Self {
            roots: roots.into_iter().collect(),
            docs: Vec::new(),
            on_broken: OnBroken::default(),
            stamp: None,
            excludes: Vec::new(),
            examples: BTreeMap::new(),
            examples_from: Vec::new(),
            embed: EmbedLevel::default(),
            bundle: false,
            shard: None,
            model: ModelOptions::default(),
            reuse: true,
            reuse_from: Vec::new(),
            keep_going: false,
            allow_shrink: false,
            wait: false,
            cancel: CancelHandle::default(),
        }
    }

    /// Does what [`build`](crate::build) does, but fails with a [`Failure`], whose kind tells the causes apart.
    pub fn run(&self, target: impl AsRef<Path>, listener: Listener) -> Result<Report, Failure> {
        build(target, self, listener)
    }
}

/// Indexes the roots and publishes the result as `target`. The listener hears of progress.
pub fn build(target: impl AsRef<Path>, options: &BuildOptions, listener: Listener) -> Result<Report> {
    let load = |model: &ModelOptions, carrier: Option<&Store>| match carrier {
        Some(store) => Embedder::from_quantised(store.whole_model()?, model),
        None => Embedder::load(model, listener),
    };
    build_with(target.as_ref(), options, listener, &load)
}

fn build_with(target: &Path, options: &BuildOptions, listener: Listener, load: LoadModel) -> Result<Report> {
    let &BuildOptions { bundle, shard, allow_shrink, keep_going, on_broken, .. } = options;
    let is_installed = options.roots.iter().any(|root| root.is_installed);
    let run = Run::begin(target, options.wait, &options.cancel, listener)?;
    if shard.is_some() && !allow_shrink {
        refuse_shard_over_whole(target)?;
    }
    let mut previous_problems = Problems::default();
    let (found, previous) = std::thread::scope(|scope| {
        let opening = scope.spawn(|| PreviousIndex::open(target, &mut previous_problems));
        (find(options, &run), joined(opening))
    });
    let mut found = found?;
    let mut problems = std::mem::take(&mut found.problems);
    problems.refuse_unreadable(keep_going)?;
    on_broken.check(target, &problems)?;

    let previous = previous?;
    problems.extend(previous_problems);
    let others: Vec<Reader> =
        options.reuse_from.iter().filter_map(|path| open_for_reuse(path, &mut problems)).collect();
    // A shard's own file may be older than the last merge.
    let keeper = previous.index.iter().chain(&others).min_by_key(|index| index.settings().shard.is_some());
    if let Some(keeper) = keeper.filter(|_| on_broken == OnBroken::Fail) {
        LastGood::new(keeper)?.refuse_losses(target, &found)?;
    }
    let last_good = keeper.filter(|_| on_broken == OnBroken::Keep).map(LastGood::new).transpose()?;
    if !allow_shrink {
        refuse_unknown_roots(&found, last_good.as_ref())?;
    }
    last_good.iter().for_each(|last_good| last_good.restore_sources(&mut found.sources));
    let mut inputs = inputs(&found, bundle, last_good.as_ref())?;
    let ids: Vec<&str> =
        inputs.iter().filter(|input| input.kind() == Kind::Skill).map(SkillInput::id).collect();
    let examples = &OutsideExamples::of_options(options, &ids, &mut problems)?;
    let shard_of = shard.map(|_| {
        let pinned = found.sources.iter().filter(|source| source.kind != SourceKind::Folder || source.stale);
        let mut states: Vec<String> =
            pinned.map(|source| format!("{} {} {}", source.label, source.revision, source.stale)).collect();
        states.sort();
        Shard::library_key(inputs.iter().map(SkillInput::id).chain(states.iter().map(String::as_str)))
    });
    inputs.retain(|input| shard.is_none_or(|shard| shard.holds(input.id())));
    let labels = Settings::tidy_labels(found.sources.iter().map(|source| source.label.clone()).collect());

    // A shard may well be empty, so it is the merge that is guarded against shrinking.
    let is_guarded = !allow_shrink && shard.is_none();
    if is_guarded {
        let ids: Vec<_> = inputs.iter().map(|input| (input.kind(), input.id())).collect();
        previous.refuse_shrinking(&ids, &labels, &problems)?;
    }
    let mut earlier: Vec<&Store> = previous.index.iter().chain(&others).map(|index| &*index.store).collect();
    run.check_cancelled()?;
    let model = ModelChoice::make(&options.model, &earlier, load)?;
    let kept_model = model.kept.clone();
    let sealed = sealed_entries(&previous, options, model.info())?;
    if let Some(sealed) = &sealed {
        let comparer = Comparer { run: &run, sealed, examples, threads: options.model.thread_count() };
        let differences = comparer.compare(&mut inputs, &found.sources, &mut problems)?;
        let old = &sealed.store.settings;
        // The report on installed skills names those that shadow each other, which only the builder finds.
        if (old.shard, old.shard_of, &old.labels, &old.stamp) == (shard, shard_of, &labels, &options.stamp)
            && !is_installed
            && let Some(report) = differences.report_if_same(sealed, &mut problems)?
        {
            problems.refuse_unreadable(keep_going)?;
            on_broken.check(target, &problems)?;
            return run.end(Report { kept_model, ..report }, problems);
        }
    }
    let embedder = model.into_embedder(&options.model, load)?;
    earlier.retain(|store| options.reuse && store.settings.model.fingerprint == embedder.model().fingerprint);
    let settings = Settings {
        model: embedder.model().clone(),
        precision: embedder.precision,
        embed: options.embed,
        bundle,
        shard,
        shard_of,
        labels,
        stamp: options.stamp.clone(),
        cosine_scale: match &sealed {
            Some(sealed) => sealed.store.settings.cosine_scale,
            None => embedder.cosine_scale()?,
        },
    };

    let pipeline = Pipeline {
        run: &run,
        inputs: &inputs,
        examples,
        sources: &found.sources,
        embedder: &embedder,
        settings: &settings,
        sealed: sealed.as_ref().map(|sealed| sealed.store),
        keep_going,
    };
    let (builder, mut report) = pipeline.write_skills(&earlier, options.reuse, &mut problems)?;
    on_broken.check(target, &problems)?;
    // Skills that were found may have turned out to be unusable, so the guard looks again.
    if is_guarded {
        previous.refuse_shrinking(&builder.ids(), &settings.labels, &problems)?;
        previous.warn_of_dropped_roots(&builder.ids(), &mut problems);
    }
    report.kept_model = kept_model;
    if is_installed {
        report.shadowed = builder.namesakes();
    }
    let old_seal = previous.seal;
    drop(sealed);
    drop((previous, others));
    run.publish(builder, old_seal, report, problems, &embedder.workers)
}

/// The previous file's entries, if this run would write an unchanged one in just the same way.
fn sealed_entries<'a>(
    previous: &'a PreviousIndex,
    options: &BuildOptions,
    model: &ModelInfo,
) -> Result<Option<SealedEntries<'a>>> {
    let is_alike = |index: &&Reader| {
        let old = index.settings();
        (&old.model, old.precision, old.embed, old.bundle)
            == (model, options.model.precision, options.embed, options.bundle)
    };
    let sealed = previous.index.as_ref().filter(|_| options.reuse && previous.seal.is_some());
    sealed.filter(is_alike).map(|index| SealedEntries::load(&index.store)).transpose()
}

fn find(options: &BuildOptions, run: &Run) -> Result<Found> {
    let walked = walk(
        &options.roots,
        WalkOptions {
            docs: &options.docs,
            excludes: &options.excludes,
            allow_empty: options.allow_shrink,
            allow_lost_roots: options.on_broken == OnBroken::Keep,
            bundle: options.bundle,
            is_cancelled: Some(&|| run.check_cancelled().is_err()),
        },
    );
    run.check_cancelled()?;
    let mut found = walked?;
    for skill in &mut found.skills {
        skill.assets.retain(|file| !run.workspace.owns(&file.real));
    }
    Ok(found)
}

/// What was found, and what is kept in place of what was not, in the order of the file.
fn inputs<'a>(
    found: &'a Found,
    bundle: bool,
    last_good: Option<&LastGood<'a>>,
) -> Result<Vec<SkillInput<'a>>> {
    let mut inputs = last_good.map_or(Ok(Vec::new()), |last_good| last_good.in_gaps(found))?;
    for found in found.skills.iter().chain(&found.documents) {
        let last_good = last_good.map_or(Ok(None), |last_good| last_good.of(found))?;
        inputs.push(SkillInput::Folder { found, bundle, last_good });
    }
    inputs.sort_by(SkillInput::order);
    Ok(inputs)
}

fn open_for_reuse(path: &Path, problems: &mut Problems) -> Option<Reader> {
    let opened = Reader::open_verified(path);
    if let Err(cause) = &opened {
        problems.warnings.push(Problem::new(path, None, format!("not reused: {cause}")));
    }
    opened.ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{MergeOptions, Query, merge};

    #[test]
    fn vectors_from_the_gpu_path_are_reused_merged_and_counted() {
        let folder = tempfile::tempdir().unwrap();
        let [gpu, cpu, whole] = ["gpu.db", "cpu.db", "whole.db"].map(|name| folder.path().join(name));
        let options = |shard: &str| BuildOptions {
            shard: shard.parse().ok(),
            embed: EmbedLevel::Cards,
            ..BuildOptions::new([Root::new("examples/skills")])
        };
        let on_gpu_path = |_: &ModelOptions, _: Option<&Store>| {
            Embedder::load(&ModelOptions::default(), &|_| {})?.with_gpu_path_on_cpu()
        };
        let halves =
            [build_with(&gpu, &options("1/2"), &|_| {}, &on_gpu_path), build(&cpu, &options("2/2"), &|_| {})];
        let counts = halves.map(|report| report.unwrap().embedded);
        merge(&whole, &MergeOptions::new([Root::new(gpu), Root::new(cpu)]), &|_| {}).unwrap();
        assert_eq!(build(&whole, &options(""), &|_| {}).unwrap().embedded, 0);

        let index = Reader::open(&whole).unwrap();
        let devices = index.info().unwrap().devices;
        assert!(counts[0] > 0 && [devices.cuda, devices.cpu] == counts, "{devices:?} against {counts:?}");
        for skill in index.skills(None, None).unwrap() {
            assert_eq!(index.search(&Query::new(skill.description)).unwrap().results[0].summary.id, skill.id);
        }
    }
}
