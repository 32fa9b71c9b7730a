//! Which skills of a library are one skill: exact copies, and the variants that a repository keeps of it.
//!
//! A variant has its original's name, and lies where a repository puts variants: in an agent's own folder,
//! in a translation's, in a package, or inside the original.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::discover::archive_stem;
use super::identity::MirrorKey;
use super::{Skill, lies_in};
use crate::text::words;

/// A variant is compared with no more of its namesakes than this.
const MAX_NAMESAKES: usize = 64;
/// The folders whose children may be named for any language.
const TRANSLATION_FOLDERS: [&str; 7] = ["docs", "doc", "i18n", "l10n", "locale", "locales", "translations"];
/// The codes that name a language wherever they stand. Others, such as `it`, `hr` and `ml`, also name subjects.
const LANGUAGES: [&str; 11] = ["zh", "ja", "ko", "es", "fr", "de", "pt", "ru", "vi", "tr", "en"];

/// What decides whether a skill is a copy of another.
pub struct CopyTraits {
    pub id: String,
    pub name: String,
    pub description: String,
    pub key: MirrorKey,
    /// How many files it has.
    pub files: usize,
}

/// Why a skill's place suggests that it is a variant. Of several copies, the one that comes first here leads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum CopyStanding {
    Plain,
    /// In a folder such as `.cursor`, or in a package.
    Mirrored,
    English,
    Translated,
}

impl CopyTraits {
    pub fn new(skill: &Skill, key: MirrorKey, files: usize) -> Self {
        let Skill { id, name, description, .. } = skill;
        Self { id: id.clone(), name: name.clone(), description: description.clone(), key, files }
    }

    /// Its standing, and the folder in which its original would lie.
    fn place(&self) -> (CopyStanding, &str) {
        let parts: Vec<&str> = self.id.split('/').collect();
        let above =
            |at: usize| self.id[..parts[..at].iter().map(|part| part.len() + 1).sum()].trim_end_matches('/');
        for (at, part) in parts[..parts.len() - 1].iter().enumerate() {
            let is_listed = at > 0 && TRANSLATION_FOLDERS.contains(&parts[at - 1]);
            if let Some(language) = language_of(part).filter(|code| is_listed || LANGUAGES.contains(code)) {
                let standing =
                    if language == "en" { CopyStanding::English } else { CopyStanding::Translated };
                return (standing, above(at - usize::from(is_listed)));
            }
            if part.starts_with('.') || archive_stem(part).is_some() {
                return (CopyStanding::Mirrored, above(at - usize::from(at > 0 && parts[at - 1] == "dist")));
            }
        }
        (CopyStanding::Plain, "")
    }

    /// Whether at least half of the words in the two descriptions are in both.
    fn reads_like(&self, other: &Self) -> bool {
        let [own, theirs] =
            [self, other].map(|skill| HashSet::<String>::from_iter(words(&skill.description)));
        2 * own.intersection(&theirs).count() >= own.union(&theirs).count()
    }
}

/// The `zh` of `zh`, `zh-CN` or `zh_Hant`.
fn language_of(folder: &str) -> Option<&str> {
    let (code, region) = folder.split_once(['-', '_']).unwrap_or((folder, "US"));
    let is_region = region.len() == 2 || ["hans", "hant"].contains(&region.to_lowercase().as_str());
    (code.len() == 2 && code.bytes().all(|letter| letter.is_ascii_lowercase()) && is_region).then_some(code)
}

/// For each skill, the number of the one that stands for all its copies. The skills are in order of id.
///
/// That is the one with the most files among those that are not translated, and then the plainest and the first.
pub fn originals(skills: &[CopyTraits]) -> Vec<u32> {
    let places: Vec<(CopyStanding, &str)> = skills.iter().map(CopyTraits::place).collect();
    let mut groups = petgraph::unionfind::UnionFind::new(skills.len());
    let mut first_with_key = HashMap::new();
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (number, skill) in skills.iter().enumerate() {
        groups.union(number, *first_with_key.entry(skill.key).or_insert(number));
        by_name.entry(&skill.name).or_default().push(number);
    }
    for namesakes in by_name.values().filter(|namesakes| namesakes.len() > 1) {
        for &number in namesakes {
            if let Some(original) = varied_from(number, namesakes, skills, &places) {
                groups.union(number, original);
            }
        }
    }
    let rank = |number: usize| {
        let standing = places[number].0;
        (standing == CopyStanding::Translated, Reverse(skills[number].files), standing, number)
    };
    let groups = groups.into_labeling();
    let mut leaders = groups.clone();
    for (number, &group) in groups.iter().enumerate() {
        leaders[group] = std::cmp::min_by_key(leaders[group], number, |&number| rank(number));
    }
    groups.iter().map(|&group| leaders[group] as u32).collect()
}

/// The namesake that a skill is a variant of, if there is one.
fn varied_from(
    number: usize,
    namesakes: &[usize],
    skills: &[CopyTraits],
    places: &[(CopyStanding, &str)],
) -> Option<usize> {
    let own = &skills[number];
    let find = |id: &str| namesakes.binary_search_by(|&other| skills[other].id.as_str().cmp(id));
    if let Some(at) = own.id.match_indices('/').find_map(|(slash, _)| find(&own.id[..slash]).ok()) {
        return Some(namesakes[at]);
    }
    let (standing, home) = places[number];
    let is_original = |&other: &usize| {
        (places[other].0, other) < (standing, number)
            && (home.is_empty() || lies_in(&skills[other].id, home))
            && match standing {
                CopyStanding::Plain => false,
                CopyStanding::Mirrored => own.reads_like(&skills[other]),
                CopyStanding::English | CopyStanding::Translated => true,
            }
    };
    let shared_ending = |other: usize| {
        own.id.rsplit('/').zip(skills[other].id.rsplit('/')).take_while(|(a, b)| a == b).count()
    };
    let near = namesakes[find(home).unwrap_or_else(|at| at)..].iter().copied().take(MAX_NAMESAKES);
    near.filter(is_original).min_by_key(|&other| (Reverse(shared_ending(other)), places[other].0))
}
