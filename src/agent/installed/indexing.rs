//! Building an index of installed skills, and building it again when they change. One run goes on at a time.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Notices;
use super::ledger::{Ledger, Stamp, Watches, project_stamp};
use super::recipe::Recipe;
use crate::agent::invocation::Invocation;
use crate::agent::state::{self, now, state_path};
use crate::error::{Failure, Remedy, Result};
use crate::indexer::{BuildOptions, Namesakes, Report};
use crate::model::ModelOptions;
use crate::progress::{Listener, Progress};
use crate::reader::Reader;
use crate::skill::discover::installed::{Census, Homes, Place, PlaceKind, Workplace};
use crate::skill::discover::{Root, WalkOptions, walk};
use crate::skill::load::POLICY_FILE;
use crate::skill::{Problem, lies_in};
use crate::store::EmbedLevel;

/// The most working folders that are remembered. One that was forgotten is found again by its next prompt.
const MAX_PROJECTS: usize = 200;
/// No refresh is started so soon after one that failed.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(60);

/// The path of an index of installed skills, which need not exist yet.
pub struct InstalledIndex<'a> {
    path: &'a Path,
}

/// What a refresh came to.
pub enum Refreshed {
    Rebuilt(Box<Report>),
    Unchanged,
    /// Another run is at it.
    Busy,
}

/// Where an index's skills lay at its last run.
pub struct KnownPlaces {
    pub homes: Homes,
    pub places: Vec<Place>,
    /// The folders that agents have worked in.
    pub folders: Vec<PathBuf>,
}

/// All that one run needs to know.
struct InstalledRun {
    homes: Homes,
    recipe: Recipe,
    /// Its roots are those that the user named.
    options: BuildOptions,
    earlier: Option<Ledger>,
    goal: Goal,
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// Build it now, unless there are no skills.
    Rebuild,
    /// Build it if its files have changed.
    Update,
    /// Build it with no vectors but the cards', which is quick, and leave the rest to a refresh.
    CardsFirst,
}

impl<'a> InstalledIndex<'a> {
    pub fn at(path: &'a Path) -> Self {
        Self { path }
    }

    /// Whether the file is an index of installed skills that can be refreshed.
    pub fn exists(&self) -> bool {
        self.ledger().is_some()
    }

    /// Indexes the user's skills, those of the project in `folder` and of the projects known before, and the
    /// options' own roots.
    pub fn build(&self, options: BuildOptions, folder: &Path, listener: Listener) -> Result<Report> {
        let lock = self.lock()?;
        self.wait_for(&lock, listener)?;
        let homes = Homes::from_environment()?;
        let run = InstalledRun {
            homes,
            recipe: Recipe::of(&options)?,
            options,
            earlier: self.ledger(),
            goal: Goal::Rebuild,
        };
        let report = self.run(run, folder, listener)?;
        lock.set_len(0).map_err(Failure::io(self.path))?;
        Ok(report.unwrap_or_default())
    }

    /// Makes sure that there is an index with this model, as quickly as can be. A refresh should follow.
    pub fn begin(&self, model: ModelOptions, folder: &Path, listener: Listener) -> Result<Refreshed> {
        // A run for cards alone would lose the vectors of an index that is there, as another model does anyway.
        let keeps_vectors = Reader::open(self.path)
            .is_ok_and(|index| !model.is_named || model.is_met_by(&index.settings().model));
        let lock = self.lock()?;
        if !keeps_vectors {
            self.wait_for(&lock, listener)?;
        } else if lock.try_lock().is_err() {
            return Ok(Refreshed::Busy);
        }
        let earlier = self.ledger();
        let recipe = match &earlier {
            Some(ledger) => ledger.recipe.clone(),
            None => Recipe::plain(model.precision)?,
        };
        let mut options = recipe.options();
        options.model = ModelOptions { precision: options.model.precision, ..model };
        let goal = if keeps_vectors { Goal::Update } else { Goal::CardsFirst };
        let run = InstalledRun { homes: Homes::from_environment()?, recipe, options, earlier, goal };
        Ok(self
            .run(run, folder, listener)?
            .map_or(Refreshed::Unchanged, |report| Refreshed::Rebuilt(report.into())))
    }

    /// Brings the index up to date, and adds the project in `folder`. In the background it leaves half of the cores
    /// to the agent, and gives way to a run that is under way.
    pub fn refresh(&self, folder: &Path, in_background: bool, listener: Listener) -> Result<Refreshed> {
        let mut lock = self.lock()?;
        if !in_background {
            self.wait_for(&lock, listener)?;
        } else if lock.try_lock().is_err() {
            return Ok(Refreshed::Busy);
        }
        let Some(ledger) = Ledger::of(&Reader::open(self.path)?)? else {
            let reason = "it is not an index of installed skills";
            return Err(Failure::input(self.path, reason).with_remedy(Remedy::IndexInstalled));
        };
        let mut options = ledger.recipe.options();
        if in_background {
            let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
            options.model.threads = NonZeroUsize::new(cores.div_ceil(2));
        }
        let (homes, recipe) = (ledger.homes.clone(), ledger.recipe.clone());
        let run = InstalledRun { homes, recipe, options, earlier: Some(ledger), goal: Goal::Update };
        let outcome = self.run(run, folder, listener);
        // Nobody sees what a background run prints, so the lock's file keeps its failure.
        let failure = outcome.as_ref().err().map(Failure::to_string).unwrap_or_default();
        lock.set_len(0).and_then(|()| lock.write_all(failure.as_bytes())).map_err(Failure::io(self.path))?;
        Ok(outcome?.map_or(Refreshed::Unchanged, |report| Refreshed::Rebuilt(report.into())))
    }

    /// Starts the refresh that [`begin`](Self::begin) has left work for, and returns whether it has.
    pub fn finish_in_background(&self, invocation: &Invocation, folder: &Path) -> Result<bool> {
        let is_unfinished = self.ledger().is_some_and(|ledger| ledger.built.is_none());
        if is_unfinished {
            self.start_refresh(invocation, Some(folder))?;
        }
        Ok(is_unfinished)
    }

    /// Starts a refresh in the background, unless one is running or has just failed.
    pub fn start_refresh(&self, invocation: &Invocation, folder: Option<&Path>) -> Result<()> {
        if self.may_refresh()? { invocation.start_refresh(folder) } else { Ok(()) }
    }

    /// What the last run found wrong with the skills.
    pub fn notices(&self) -> Notices {
        self.ledger().map(|ledger| ledger.notices).unwrap_or_default()
    }

    /// Why the last refresh failed, if it did.
    pub fn last_failure(&self) -> Option<String> {
        fs::read_to_string(Ledger::file(self.path, "lock").ok()?).ok().filter(|failure| !failure.is_empty())
    }

    pub fn known_places(&self) -> Option<KnownPlaces> {
        let Ledger { homes, places, projects, .. } = self.ledger()?;
        Some(KnownPlaces { homes, places, folders: projects.into_iter().map(|(folder, _)| folder).collect() })
    }

    /// Ends the refreshing of a file that has been built from other roots.
    pub fn forget(&self) {
        if let Ok(file) = Ledger::file(self.path, "json") {
            // Most indexes never had one.
            let _ = fs::remove_file(file);
        }
    }

    fn may_refresh(&self) -> Result<bool> {
        let lock = self.lock()?;
        let state = lock.metadata().map_err(Failure::io(self.path))?;
        let age = state.modified().ok().and_then(|time| time.elapsed().ok());
        let has_just_failed = state.len() > 0 && age.is_some_and(|age| age < PAUSE_AFTER_FAILURE);
        Ok(!has_just_failed && lock.try_lock().is_ok() && lock.unlock().is_ok())
    }

    fn lock(&self) -> Result<File> {
        state::open_lock(&Ledger::file(self.path, "lock")?)
    }

    fn wait_for(&self, lock: &File, listener: Listener) -> Result<()> {
        if lock.try_lock().is_ok() {
            return Ok(());
        }
        listener(Progress::Wait);
        lock.lock().map_err(Failure::io(self.path))
    }

    /// A damaged index or ledger is as good as none to a run that writes both anew.
    fn ledger(&self) -> Option<Ledger> {
        Reader::open(self.path).and_then(|index| Ledger::of(&index)).ok().flatten()
    }

    /// Every stamp is taken before the build, so that a change during it is noticed by the next prompt.
    fn run(&self, run: InstalledRun, folder: &Path, listener: Listener) -> Result<Option<Report>> {
        let InstalledRun { homes, recipe, mut options, mut earlier, goal } = run;
        let projects = remembered_projects(earlier.as_ref(), folder, &homes);
        let folders: Vec<PathBuf> = projects.iter().map(|(folder, _)| folder.clone()).collect();
        let known = earlier.as_ref().map_or(&[][..], |ledger| &ledger.places);
        let look = || stamped_census(&homes, &folders, known, &options.roots);
        // What to stamp is known only after a census, and a change in between would go unseen. Equal stamps
        // before and after a second census show that there was none.
        let (_, before) = look()?;
        let (census, watches) = look()?;
        let checked = if watches == before { now() } else { 0 };
        if goal == Goal::Rebuild {
            census.refuse_none(&homes)?;
        }
        let Census { mut places, roots, warnings, .. } = census;
        options.roots.extend(roots);
        if options.roots.is_empty() {
            options.roots.push(empty_root()?);
        }
        let stamp = identify(&mut places, &options, &warnings)?;

        let mut report = None;
        if goal != Goal::Update || earlier.as_ref().is_none_or(|ledger| ledger.built != Some(stamp)) {
            if goal == Goal::CardsFirst {
                options.embed = EmbedLevel::Cards;
            }
            // The earlier ledger must pass for the new index too, in the moment before its successor is written.
            if let Some(ledger) = &mut earlier {
                ledger.labels.extend(places.iter().map(|place| place.label.clone()));
                ledger.labels.sort();
                ledger.labels.dedup();
                ledger.save(self.path)?;
            }
            let report = report.insert(options.run(self.path, listener)?);
            report.warnings.extend(warnings);
            report.shadowed.retain(|namesakes| can_meet(namesakes, &places));
        }
        let index = Reader::open(self.path)?;
        let placed: HashSet<&String> =
            places.iter().flat_map(|place| &place.skills).flat_map(|skill| &skill.id).collect();
        let mut unplaced = index.store.unverified_ids()?;
        unplaced.retain(|id| !placed.contains(id) && place_of(id, &places).is_none());
        let labels = index.settings().labels.clone();
        let built = (goal != Goal::CardsFirst).then_some(stamp);
        let notices = report.as_ref().map(Notices::of).or(earlier.map(|ledger| ledger.notices));
        let notices = notices.unwrap_or_default();
        let ledger =
            Ledger { homes, recipe, labels, places, watches, projects, unplaced, built, checked, notices };
        ledger.save(self.path)?;
        Ok(report)
    }
}

/// A census that has a place for each of the user's `named` folders too, and their stamps.
fn stamped_census(
    homes: &Homes,
    folders: &[PathBuf],
    known: &[Place],
    named: &[Root],
) -> Result<(Census, Watches)> {
    let mut census = Census::take(homes, folders, known)?;
    for folder in named.iter().filter_map(Root::local_folder) {
        let mut place = Place::new("", folder, PlaceKind::Named, &[]);
        place.list_skills()?;
        census.places.push(place);
    }
    let watches = Watches::of(&census);
    Ok((census, watches))
}

/// The agent's folder that an id lies in.
fn place_of<'a>(id: &str, places: &'a [Place]) -> Option<&'a Place> {
    let holders = places.iter().filter(|place| place.kind != PlaceKind::Named && lies_in(id, &place.label));
    holders.max_by_key(|place| place.label.len())
}

/// Whether some project has two of them. Skills of different projects shadow nothing.
fn can_meet(namesakes: &Namesakes, places: &[Place]) -> bool {
    let mut projects = HashSet::new();
    namesakes.skills.iter().any(|id| {
        let project = place_of(id, places).and_then(|place| place.project.as_ref());
        project.is_none_or(|project| !projects.insert(project.top()))
    })
}

/// An agent can be set up before it has any skill, and an index needs a root.
fn empty_root() -> Result<Root> {
    let folder = state_path("no-skills")?;
    state::make_folder_for(&folder.join("any"))?;
    Ok(Root::labelled("installed", folder))
}

/// The known working folders that still exist, and then `folder`, each with its stamp.
fn remembered_projects(earlier: Option<&Ledger>, folder: &Path, homes: &Homes) -> Vec<(PathBuf, u64)> {
    let current = Workplace::at(folder, homes).folder;
    let known = earlier.iter().flat_map(|ledger| &ledger.projects).map(|(folder, _)| folder);
    let mut folders: Vec<&PathBuf> = known.filter(|&known| *known != current).chain([&current]).collect();
    folders.retain(|folder| folder.is_dir() && folder.to_str().is_some());
    let latest = &folders[folders.len().saturating_sub(MAX_PROJECTS)..];
    latest
        .iter()
        .map(|&folder| (folder.clone(), project_stamp(&Workplace::at(folder, homes), homes)))
        .collect()
}

/// Gives the places' skills the ids that a build will give them, and returns a stamp of all that it will read.
fn identify(places: &mut [Place], options: &BuildOptions, warnings: &[Problem]) -> Result<u64> {
    let local =
        |roots: &[Root]| Vec::from_iter(roots.iter().filter(|root| root.local_folder().is_some()).cloned());
    let (roots, docs) = (local(&options.roots), &local(&options.docs));
    if roots.is_empty() && docs.is_empty() {
        return Ok(0);
    }
    let BuildOptions { ref excludes, bundle, .. } = *options;
    let found =
        walk(&roots, WalkOptions { docs, excludes, bundle, allow_empty: true, ..WalkOptions::default() })?;
    let mut stamp = Stamp::default();
    // A dead link changes no skill, but only a build reports it.
    let problems = [warnings, &found.problems.warnings, &found.problems.skipped].concat();
    BTreeSet::from_iter(problems).iter().for_each(|problem| stamp.add_text(&problem.to_string()));
    options.examples_from.iter().for_each(|path| _ = stamp.add(path));
    let mut ids: HashMap<PathBuf, &String> = HashMap::new();
    for skill in found.documents.iter().chain(&found.skills) {
        stamp.add_text(&skill.id);
        for file in skill.files.iter().chain(&skill.assets) {
            stamp.add_text(&file.name);
            stamp.add(&file.real);
        }
        if let Some(folder) = skill.files.first().and_then(|main| main.path.parent()?.canonicalize().ok()) {
            stamp.add(&folder.join(POLICY_FILE));
            ids.insert(folder, &skill.id);
        }
    }
    for place in places {
        for skill in &mut place.skills {
            let folder = place.path.join(skill.below()).canonicalize().ok();
            skill.id = folder.and_then(|folder| ids.get(&folder)).map(|&id| id.clone());
        }
    }
    Ok(stamp.value())
}
