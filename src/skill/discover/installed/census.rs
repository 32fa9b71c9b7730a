//! Finding every installed skill, and the roots that index those which some agent would load.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::places::user_places;
use super::plugins::plugin_places;
use super::settings::{Trail, subfolders};
use super::switches::{SkillAccess, Switches};
use super::{Client, Homes, InstalledSkill, Place, PlaceKind, Workplace};
use crate::error::{Failure, Remedy, Result};
use crate::skill::discover::roots::AgentRules;
use crate::skill::discover::{FoundSkill, Root, WalkOptions, walk};
use crate::skill::{Problem, Problems, join_path, load};
use crate::text::collapse;

/// What is installed, for the user and in some projects.
pub struct Census {
    /// The places that exist, with all their skills. None has its id yet.
    pub places: Vec<Place>,
    /// A root for each place, which leaves out what is switched off everywhere.
    pub roots: Vec<Root>,
    /// The user's files and folders that decide which places there are, and which skills are on.
    pub watched: Vec<PathBuf>,
    /// The settings files that could not be read.
    pub warnings: Vec<Problem>,
}

impl Census {
    /// Looks in the user's folders, and in those that count in `folders`. A place that is among the `earlier`
    /// keeps its label, so that ids last.
    pub fn take(homes: &Homes, folders: &[PathBuf], earlier: &[Place]) -> Result<Self> {
        let workplaces: Vec<Workplace> = folders.iter().map(|folder| Workplace::at(folder, homes)).collect();
        let mut trail = Trail::default();
        for file in Client::ALL.iter().flat_map(|&client| homes.settings_files(client, None)) {
            trail.read(&file);
        }
        let mut places = user_places(homes, &mut trail);
        places.extend(plugin_places(homes, &mut trail));
        for workplace in &workplaces {
            places.extend(workplace.usual_places(homes));
            places.extend(workplace.further_places(homes));
        }
        let mut seen = HashSet::new();
        places.retain(|place| {
            let project = place.project.as_ref().map(|project| project.folder.clone());
            place.is_usable() && seen.insert((place.path.clone(), place.readers.clone(), project))
        });
        for place in &mut places {
            place.list_skills()?;
        }
        make_labels_distinct(&mut places, earlier);
        let roots = roots_of(&places, homes, &workplaces);
        Ok(Self { places, roots, watched: trail.paths, warnings: trail.problems })
    }

    /// Empties the places that the user's settings no longer lead to. A plugin's files stay in its client's cache
    /// when it is uninstalled or updated. Returns the places that they lead to now, which need not exist.
    pub fn empty_withdrawn(places: &mut [Place], homes: &Homes) -> Vec<Place> {
        let trail = &mut Trail::default();
        let current = [user_places(homes, trail), plugin_places(homes, trail)].concat();
        let is_current = |place: &Place| {
            let is_same = |other: &Place| {
                (&other.path, &other.readers, &other.project) == (&place.path, &place.readers, &place.project)
            };
            matches!(place.kind, PlaceKind::Project | PlaceKind::Named) || current.iter().any(is_same)
        };
        places.iter_mut().filter(|place| !is_current(place)).for_each(|place| place.skills.clear());
        current
    }

    pub fn refuse_none(&self, homes: &Homes) -> Result<()> {
        if self.roots.is_empty() {
            let reason = "no agent keeps skills here or in the current project, as in .claude/skills or .agents/skills";
            return Err(Failure::input(&homes.home, reason).with_remedy(Remedy::NameSources));
        }
        Ok(())
    }
}

impl Place {
    /// Whether it exists, under a path that can be written down.
    pub fn is_usable(&self) -> bool {
        self.path.is_dir() && self.path.to_str().is_some()
    }

    /// Finds and reads its skills. The run that indexes them reports those that cannot be used.
    pub fn list_skills(&mut self) -> Result<()> {
        let root = match self.kind {
            PlaceKind::Named => Root::new(&self.path),
            _ => Root { label: None, ..self.root() },
        };
        let found = walk(&[root], WalkOptions { allow_empty: true, ..WalkOptions::default() })?;
        self.skills = found.skills.par_iter().filter_map(|found| self.read_skill(found)).collect();
        Ok(())
    }

    /// The folders below it in which a new skill could appear. An unfinished skill's folder is one of them.
    pub fn groups(&self) -> Vec<PathBuf> {
        let skills: HashSet<PathBuf> = self.skills.iter().map(|skill| self.folder_of(skill)).collect();
        let mut groups = BTreeSet::from([self.path.clone()]);
        for folder in &skills {
            let above = folder.ancestors().skip(1).take_while(|above| above.starts_with(&self.path));
            groups.extend(above.map(Path::to_owned));
        }
        let is_hidden =
            |folder: &Path| folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let mut bare: Vec<PathBuf> = groups.iter().flat_map(|group| subfolders(group)).collect();
        bare.retain(|folder| !skills.contains(folder) && !is_hidden(folder) && folder.to_str().is_some());
        groups.extend(bare);
        groups.into_iter().collect()
    }

    fn read_skill(&self, found: &FoundSkill) -> Option<InstalledSkill> {
        let skill = load::skill(found, &mut Problems::default())?.skill;
        let file = found.files.first()?.path.strip_prefix(&self.path).ok()?.to_str()?;
        Some(InstalledSkill {
            file: file.replace(std::path::MAIN_SEPARATOR, "/"),
            description_chars: collapse(&format!("{} {}", skill.description, skill.when_to_use))
                .chars()
                .count(),
            name: skill.name,
            id: None,
            model_invocable: skill.model_invocable,
        })
    }

    fn root(&self) -> Root {
        let rules = AgentRules {
            trusts_links: matches!(self.kind, PlaceKind::User | PlaceKind::Managed),
            plugin: match &self.kind {
                PlaceKind::Plugin { key, .. } => key.split('@').next().map(str::to_owned),
                _ => None,
            },
            switched_off: HashSet::new(),
        };
        Root { is_installed: true, rules, ..Root::labelled(&self.label, &self.path) }
    }
}

/// Two projects may have one name. The later one's labels then start with `NAME-2`.
fn make_labels_distinct(places: &mut [Place], earlier: &[Place]) {
    let known: HashMap<&Path, &str> =
        earlier.iter().map(|place| (place.path.as_path(), place.label.as_str())).collect();
    let mut order: Vec<&mut Place> = places.iter_mut().collect();
    order.sort_by_key(|place| !known.contains_key(place.path.as_path()));
    let mut labels: HashMap<PathBuf, String> = HashMap::new();
    // A label and an id can be the same text, so both are kept here.
    let mut taken: HashSet<String> = HashSet::new();
    for place in order {
        let ids = |label: &str| -> Vec<String> {
            let belows = place.skills.iter().map(InstalledSkill::below);
            belows.chain([""]).map(|below| join_path(label, below)).collect()
        };
        let numbered = |number: usize| match place.label.split_once('/') {
            Some((project, rest)) if place.kind == PlaceKind::Project => format!("{project}-{number}/{rest}"),
            _ => format!("{}-{number}", place.label),
        };
        let label = labels.entry(place.path.clone()).or_insert_with(|| {
            let first =
                known.get(place.path.as_path()).map_or(place.label.clone(), |&label| label.to_owned());
            let mut candidates = std::iter::once(first).chain((2..).map(numbered));
            let label = candidates.find(|label| ids(label).iter().all(|id| !taken.contains(id)));
            let label = label.unwrap_or_default();
            taken.extend(ids(&label));
            label
        });
        place.label.clone_from(label);
    }
}

/// A skill is left out when each of the user's clients that reads it has it off, wherever it counts.
fn roots_of(places: &[Place], homes: &Homes, workplaces: &[Workplace]) -> Vec<Root> {
    let workplaces: Vec<Option<&Workplace>> = workplaces.iter().map(Some).chain([None]).collect();
    let mut switches = BTreeMap::new();
    // A folder may be several places, by links or by being installed for several projects.
    let real = |place: &Place| place.path.canonicalize().unwrap_or_else(|_| place.path.clone());
    let mut wanted: HashMap<PathBuf, HashSet<&str>> = HashMap::new();
    for place in places {
        let mut judges = place.readers.clone();
        if judges.iter().any(|&judge| homes.has(judge)) {
            judges.retain(|&judge| homes.has(judge));
        } else {
            judges.truncate(1);
        }
        let mut undecided: Vec<&InstalledSkill> = place.skills.iter().collect();
        let wanted = wanted.entry(real(place)).or_default();
        if judges.is_empty() {
            wanted.extend(undecided.iter().map(|skill| skill.below()));
        }
        for (number, &workplace) in workplaces.iter().enumerate() {
            for &judge in judges.iter().filter(|&&judge| place.counts(Some(judge), workplace)) {
                let switches = switches
                    .entry((number, judge))
                    .or_insert_with(|| Switches::read(judge, homes, workplace));
                let on = undecided.extract_if(.., |skill| switches.access(place, skill) != SkillAccess::Off);
                wanted.extend(on.map(InstalledSkill::below));
            }
        }
    }
    let mut roots = Vec::new();
    for place in places {
        let wanted = &wanted[&real(place)];
        let off = place.skills.iter().map(InstalledSkill::below).filter(|below| !wanted.contains(below));
        let mut root = place.root();
        root.rules.switched_off = off.map(str::to_owned).collect();
        if !root.rules.switched_off.contains("") {
            roots.push(root);
        }
    }
    roots
}
