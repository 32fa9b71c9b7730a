//! How skills stand to each other: which one a name means, and which domain each is in.

use std::collections::HashMap;

use crate::error::{Failure, Result};
use crate::skill::{Reference, folder_of};
use crate::text::clipped;

/// Ids offered when a name is misspelt.
const MAX_SUGGESTIONS: usize = 3;
/// Comparing takes time in proportion, and no name is longer.
const MAX_COMPARED_CHARS: usize = 255;
/// Jaro-Winkler similarity at which a name counts as a misspelling.
const SIMILAR: f64 = 0.88;

/// The place, among ids and names, of the one skill that a user means.
pub fn find_skill(wanted: &str, skills: &[(&str, &str)]) -> Result<usize> {
    let wanted = wanted.trim_end_matches('/');
    if let Some(exact) = skills.iter().position(|&(id, _)| id == wanted) {
        return Ok(exact);
    }
    let ending = format!("/{wanted}");
    let matches: Vec<usize> =
        (0..skills.len()).filter(|&at| skills[at].1 == wanted || skills[at].0.ends_with(&ending)).collect();
    match matches[..] {
        [only] => Ok(only),
        [] => Err(Failure::unknown_skill(wanted, similar(wanted, skills))),
        _ => {
            Err(Failure::ambiguous_skill(wanted, matches.iter().map(|&at| skills[at].0.to_owned()).collect()))
        }
    }
}

fn similar(wanted: &str, skills: &[(&str, &str)]) -> Vec<String> {
    let wanted = clipped(&folder_of(wanted).to_lowercase(), MAX_COMPARED_CHARS);
    let similarity = |name: &str| strsim::jaro_winkler(&wanted, &name.to_lowercase());
    let mut scored: Vec<_> =
        skills.iter().map(|&(id, name)| (similarity(name).max(similarity(folder_of(id))), id)).collect();
    scored.retain(|&(similarity, _)| similarity >= SIMILAR);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(MAX_SUGGESTIONS).map(|(_, id)| id.to_owned()).collect()
}

/// What a skill's mention of another comes to.
pub enum Resolution<'a> {
    /// It names exactly one other skill.
    Link(u32),
    /// It names these skills: none, several, or only the one that wrote it.
    Faulty(&'a [u32]),
    /// It might have named a tool as well as a skill, and no single other skill is called that.
    NotASkill,
}

/// Works out what follows from a library's ids and names: links, and the domains that folders give.
pub struct Resolver {
    ids: Vec<String>,
    /// The length of the folder path that all the ids lie below.
    shared_prefix: usize,
    /// In order of preference: id, last two parts joined by a hyphen, folder, name.
    tables: [HashMap<String, Vec<u32>>; 4],
    /// For each skill, the one that stands for its copies.
    originals: Vec<u32>,
}

impl Resolver {
    /// Takes each skill's id and name, sorted by id.
    pub fn new<'a>(skills: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut resolver =
            Self { ids: Vec::new(), shared_prefix: 0, tables: Default::default(), originals: Vec::new() };
        for (number, (id, name)) in (0..).zip(skills) {
            let last_two =
                id.rsplit_once('/').map(|(parent, folder)| format!("{}-{folder}", folder_of(parent)));
            let keys = [Some(id), last_two.as_deref(), Some(folder_of(id)), Some(name)];
            for (table, key) in resolver.tables.iter_mut().zip(keys) {
                if let Some(key) = key {
                    table.entry(key.to_lowercase()).or_default().push(number);
                }
            }
            resolver.ids.push(id.to_owned());
        }
        if let Some((first, last)) = resolver.ids.first().zip(resolver.ids.last()) {
            resolver.shared_prefix = shared_prefix(first, last);
        }
        resolver
    }

    pub fn id(&self, skill: u32) -> &str {
        &self.ids[skill as usize]
    }

    /// Tells it the skills' [`originals`](super::copies::originals), so that copies of one count as one.
    pub fn with_originals(self, originals: Vec<u32>) -> Self {
        Self { originals, ..self }
    }

    /// The domain of a skill that declares none: its first folder below those that all the skills share.
    pub fn folder_domain(&self, skill: u32) -> &str {
        let id = &self.ids[skill as usize];
        let below = id.get(self.shared_prefix..).unwrap_or(id);
        below.split('/').next().unwrap_or(below)
    }

    /// Resolves a reference that the skill with the number `from` makes.
    pub fn resolve(&self, from: u32, reference: &Reference) -> Resolution<'_> {
        let original = |skill: u32| self.originals.get(skill as usize).copied().unwrap_or(skill);
        match self.candidates(&self.ids[from as usize], &reference.text) {
            &[target] if target != from => Resolution::Link(target),
            // A name that only copies of one skill have is not in doubt.
            &[first, ref others @ ..]
                if original(first) != original(from)
                    && others.iter().all(|&other| original(other) == original(first)) =>
            {
                Resolution::Link(original(first))
            }
            _ if reference.tentative => Resolution::NotASkill,
            candidates => Resolution::Faulty(candidates),
        }
    }

    /// The skills that `reference` may mean when the skill `from` writes it: one if it resolves.
    pub fn candidates(&self, from: &str, reference: &str) -> &[u32] {
        let reference = reference.to_lowercase();
        let find = |name: &str| self.tables.iter().find_map(|table| table.get(name));
        // A name may be written as a title, as in "Green Tea".
        let Some(matches) = find(&reference).or_else(|| find(&reference.replace(' ', "-"))) else {
            return &[];
        };
        // Ids are sorted, so the matches below any one folder lie together.
        for (slash, _) in from.rmatch_indices('/') {
            let folder = &from[..=slash];
            let rest =
                &matches[matches.partition_point(|&skill| self.ids[skill as usize].as_str() < folder)..];
            let near = &rest[..rest.partition_point(|&skill| self.ids[skill as usize].starts_with(folder))];
            if !near.is_empty() {
                return near;
            }
        }
        matches
    }
}

/// The length of the folder path that all the sorted ids lie below.
fn shared_prefix(first_id: &str, last_id: &str) -> usize {
    let folders = first_id.split_inclusive('/').zip(last_id.split_inclusive('/'));
    folders.take_while(|(a, b)| a == b && a.ends_with('/')).map(|(folder, _)| folder.len()).sum()
}
