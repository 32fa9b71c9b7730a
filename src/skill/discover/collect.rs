//! The end of a walk: giving what it found its ids, and leaving out what is there twice or must not be kept.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::bundle_filter::BundleFilter;
use super::names::is_markdown;
use super::plugins::Plugins;
use super::resolve::ResolvedRoot;
use super::walker::{RootedPath, SkillFolder, Walked};
use super::{Found, FoundFile, FoundSkill, Gap};
use crate::error::{Failure, Result};
use crate::skill::{Kind, Placement, Source, join_path};

pub fn collect(roots: &[ResolvedRoot], walked: Walked, bundle: bool) -> Result<Found> {
    let Walked { skills: folders, documents, gaps, lost_roots, mut problems } = walked;
    let mut sources: Vec<Source> = roots.iter().map(|root| root.source.clone()).collect();
    for (source, root) in sources.iter_mut().zip(roots) {
        source.stale = root.failure.is_some();
    }
    // A lone root that is a skill takes its folder's name, which a skill inside it may have too.
    let has = |below: &str| folders.contains_key(&RootedPath { root: 0, below: below.to_owned() });
    if sources[0].label.is_empty() && has("") && has(&roots[0].name) {
        sources[0].label.clone_from(&roots[0].name);
    }
    let id_of = |place: &RootedPath| join_path(&sources[place.root].label, &place.below);

    let mut skills = Vec::new();
    let mut filter = BundleFilter::new();
    let mut plugins = Plugins::default();
    let linked = linked_mirrors(folders.iter());
    for (place, SkillFolder { real, main, mut files, archive }) in folders {
        let root = &roots[place.root];
        let bounds = archive.as_ref().or(root.bounds.as_ref());
        files.sort_by(|a, b| (a.name != main, &a.name).cmp(&(b.name != main, &b.name)));
        let is_checked = |file: &FoundFile| bundle || !is_markdown(&file.name);
        filter.retain_allowed(bounds.unwrap_or(&root.real), &real, bounds.is_none(), &mut files, is_checked);
        if linked.contains(&place) || files.first().is_none_or(|file| file.name != main) {
            continue;
        }
        let (files, assets) = files.into_iter().partition(|file| is_markdown(&file.name));
        let plugin = root.rules.plugin.clone().or_else(|| plugins.of(&real, bounds.unwrap_or(&root.real)));
        skills.push(FoundSkill {
            id: Some(id_of(&place)).filter(|id| !id.is_empty()).unwrap_or_else(|| root.name.clone()),
            files,
            assets,
            placement: Placement { source: place.root as u32, plugin, ..Placement::default() },
            is_fetched: bounds.is_some(),
        });
    }
    if bundle {
        filter.report(&mut problems);
    }

    // A file is indexed once: with its skill, or else under the first path that reached it.
    let mut taken: HashSet<PathBuf> = HashSet::new();
    if !documents.is_empty() {
        taken.extend(skills.iter().flat_map(|skill| &skill.files).map(|file| file.real.clone()));
    }
    let documents = documents.into_iter().filter(|(_, file)| taken.insert(file.real.clone()));
    let document = |(place, file): (RootedPath, FoundFile)| FoundSkill {
        id: id_of(&place),
        files: vec![file],
        assets: Vec::new(),
        placement: Placement { kind: Kind::Document, source: place.root as u32, ..Placement::default() },
        is_fetched: roots[place.root].bounds.is_some(),
    };
    let mut documents: Vec<FoundSkill> = documents.map(document).collect();
    skills.sort_by(|a, b| a.id.cmp(&b.id));
    documents.sort_by(|a, b| a.id.cmp(&b.id));
    refuse_shared_ids(skills.iter().chain(&documents))?;
    let gaps = gaps.iter().map(|place| Gap { source: place.root as u32, under: id_of(place) }).collect();
    Ok(Found { skills, documents, sources, gaps, lost_roots, problems })
}

/// The skills whose files are all links into one other skill, as when a repository mirrors it for an agent.
fn linked_mirrors<'a>(
    folders: impl Iterator<Item = (&'a RootedPath, &'a SkillFolder)> + Clone,
) -> HashSet<RootedPath> {
    let main_file = |folder: &'a SkillFolder| folder.files.iter().find(|file| file.name == folder.main);
    let homes: HashMap<&Path, &Path> = folders
        .clone()
        .filter_map(|(_, folder)| Some((main_file(folder)?.real.as_path(), folder.real.as_path())))
        .filter(|(main, home)| main.parent() == Some(home))
        .collect();
    let is_mirror = |folder: &'a SkillFolder| {
        let home = main_file(folder).and_then(|main| homes.get(main.real.as_path()));
        home.is_some_and(|home| {
            *home != folder.real && folder.files.iter().all(|file| file.real.starts_with(home))
        })
    };
    folders.filter(|(_, folder)| is_mirror(folder)).map(|(place, _)| place.clone()).collect()
}

fn refuse_shared_ids<'a>(found: impl Iterator<Item = &'a FoundSkill>) -> Result<()> {
    let mut by_id = HashMap::new();
    for second in found {
        if let Some(first) = by_id.insert(&second.id, second) {
            let (id, other) = (&first.id, second.files[0].path.display());
            let reason = format!(
                "it would share the id {id} with {other}; give the roots different labels, as in LABEL=PATH"
            );
            return Err(Failure::input(&first.files[0].path, reason));
        }
    }
    Ok(())
}
