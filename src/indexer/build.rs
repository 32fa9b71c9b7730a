//! The main job: from folders of skills to a published file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::examples::OutsideExamples;
use super::input::SkillInput;
use super::pipeline::Pipeline;
use super::previous::{PreviousIndex, refuse_shard_over_whole};
use super::run::Run;
use super::{CancelHandle, Report};
use crate::error::{Failure, Result};
use crate::model::{Embedder, ModelOptions, Precision};
use crate::progress::Listener;
use crate::skill::discover::{Found, Root, WalkOptions, walk};
use crate::skill::{Problem, Problems};
use crate::store::{EmbedLevel, Settings, Shard, Store};

/// What to index, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The folders of skills.
    pub roots: Vec<Root>,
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
    build_with(target.as_ref(), options, listener, load)
}

/// Builds with the embedder that `load` makes. It is given an earlier file that carries the wanted model, if there is one.
fn build_with(
    target: &Path,
    options: &BuildOptions,
    listener: Listener,
    load: impl FnOnce(&ModelOptions, Option<&Store>) -> Result<Embedder>,
) -> Result<Report> {
    let &BuildOptions { ref excludes, bundle, shard, allow_shrink, keep_going, .. } = options;
    let run = Run::begin(target, options.wait, &options.cancel, listener)?;
    if shard.is_some() && !allow_shrink {
        refuse_shard_over_whole(target)?;
    }
    let Found { mut skills, labels, mut problems } =
        walk(&options.roots, WalkOptions { excludes, allow_empty: allow_shrink, bundle })?;
    problems.refuse_unreadable(keep_going)?;
    let ids: Vec<&str> = skills.iter().map(|skill| skill.id.as_str()).collect();
    let examples = &OutsideExamples::of_options(options, &ids, &mut problems)?;
    let shard_of = shard.map(|_| Shard::library_key(skills.iter().map(|skill| skill.id.as_str())));
    skills.retain(|skill| shard.is_none_or(|shard| shard.holds(&skill.id)));
    for skill in &mut skills {
        skill.assets.retain(|file| !run.workspace.owns(&file.real));
    }
    let inputs: Vec<SkillInput> = skills.iter().map(|found| SkillInput::Folder { found, bundle }).collect();

    let previous = PreviousIndex::open(target, &mut problems)?;
    // A shard may well be empty, so it is the merge that is guarded against shrinking.
    let is_guarded = !allow_shrink && shard.is_none();
    if is_guarded {
        previous.refuse_shrinking(
            &inputs.iter().map(SkillInput::id).collect::<Vec<_>>(),
            &labels,
            &problems,
        )?;
    }
    let others: Vec<Store> =
        options.reuse_from.iter().filter_map(|path| open_for_reuse(path, &mut problems)).collect();
    let mut earlier: Vec<&Store> = previous.store.iter().chain(&others).collect();
    run.check_cancelled()?;
    let kept = earlier.first().copied().filter(|store| options.model.keeps(&store.settings.model));
    let kept_model = kept.map(|store| store.settings.model.name.clone());
    let embedder = match kept {
        Some(store) if options.model.precision == Precision::Int8 => load(&options.model, Some(store))?,
        // A file carries only 8-bit weights, so the reference needs the published ones.
        Some(store) => {
            let mut model = options.model.clone();
            model.model.clone_from(&store.settings.model.name);
            load(&model, None)?
        }
        None => load(
            &options.model,
            earlier.iter().copied().find(|store| options.model.is_met_by(&store.settings.model)),
        )?,
    };
    earlier.retain(|store| options.reuse && store.settings.model.fingerprint == embedder.model().fingerprint);
    let settings = Settings {
        model: embedder.model().clone(),
        precision: embedder.precision,
        embed: options.embed,
        bundle,
        shard,
        shard_of,
        labels: Settings::tidy_labels(labels),
        cosine_scale: embedder.cosine_scale()?,
    };

    let pipeline = Pipeline {
        run: &run,
        inputs: &inputs,
        examples,
        embedder: &embedder,
        settings: &settings,
        keep_going,
    };
    let (builder, mut report) = pipeline.write_skills(&earlier, options.reuse, &mut problems)?;
    // Skills that were found may have turned out to be unusable, so the guard looks again.
    if is_guarded {
        previous.refuse_shrinking(&builder.ids(), &settings.labels, &problems)?;
        previous.warn_of_dropped_roots(&builder.ids(), &mut problems);
    }
    report.kept_model = kept_model;
    if options.roots.iter().any(|root| root.is_installed) {
        report.shadowed = builder.namesakes();
    }
    drop((previous, others));
    run.publish(builder, report, problems, &embedder.workers)
}

fn open_for_reuse(path: &Path, problems: &mut Problems) -> Option<Store> {
    let opened = Store::open(path).and_then(|store| store.verify().map(|()| store));
    if let Err(cause) = &opened {
        problems.warnings.push(Problem::new(path, None, format!("not reused: {cause}")));
    }
    opened.ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reader::Reader;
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
            [build_with(&gpu, &options("1/2"), &|_| {}, on_gpu_path), build(&cpu, &options("2/2"), &|_| {})];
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
