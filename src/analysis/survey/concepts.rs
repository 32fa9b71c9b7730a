//! What skills are about: their concept words and their families.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Member, Survey};
use crate::analysis::policy::Layer;
use crate::text::content_words;

/// Two skills with one stem are often chance, so a family has at least this many.
const MIN_FAMILY: usize = 3;
/// A word sets a skill apart only if at most one skill in this many has it.
const RARITY: f32 = 10.0;
/// In a small library, a word that this many skills have still counts.
const ALWAYS_RARE: f32 = 5.0;

/// For each skill, the words that set it apart, each weighted by its inverse document frequency.
pub struct Concepts {
    pub weights: Vec<BTreeMap<String, f32>>,
}

impl Concepts {
    pub(super) fn new(survey: &Survey) -> Self {
        let sets: Vec<BTreeSet<String>> =
            survey.members.iter().map(|member| words_of(survey, member)).collect();
        let mut frequencies: HashMap<&str, f32> = HashMap::new();
        for word in sets.iter().flatten() {
            *frequencies.entry(word).or_default() += 1.0;
        }
        let skills = sets.len() as f32;
        let most = (skills / RARITY).max(ALWAYS_RARE);
        let weighted = |word: &String| {
            let frequency = frequencies[word.as_str()];
            (frequency <= most).then(|| (word.clone(), (1.0 + skills / frequency).ln()))
        };
        Self { weights: sets.iter().map(|set| set.iter().filter_map(weighted).collect()).collect() }
    }

    /// The words that both skills have, in order.
    pub fn shared(&self, a: usize, b: usize) -> impl Iterator<Item = &str> {
        let mut sides = [&self.weights[a], &self.weights[b]];
        sides.sort_by_key(|words| words.len());
        let [fewer, more] = sides;
        fewer.keys().filter(|word| more.contains_key(*word)).map(String::as_str)
    }

    pub fn share_a_word(&self, a: usize, b: usize) -> bool {
        self.shared(a, b).next().is_some()
    }
}

fn words_of(survey: &Survey, member: &Member) -> BTreeSet<String> {
    let triggers = member.terms().into_iter().filter(|term| !survey.is_crowded(term));
    [member.folder(), &member.skill.description].into_iter().chain(triggers).flat_map(content_words).collect()
}

impl Member {
    /// Its folder's name up to the first hyphen.
    pub fn stem(&self) -> &str {
        self.folder().split('-').next().unwrap_or_default()
    }

    /// The name of its family, if enough others share it.
    pub fn family(&self) -> String {
        format!("{}/{}", self.domain, self.stem())
    }
}

impl Survey {
    /// Three or more skills with one domain and one stem, as `domain/stem`.
    pub fn families(&self) -> BTreeMap<String, Vec<usize>> {
        let mut families = self.grouped(|member| Some(member.family()));
        families.retain(|_, members| members.len() >= MIN_FAMILY);
        families
    }

    /// Whether the skills include a foundational one and two tactical ones.
    pub fn is_layered(&self, skills: &[usize]) -> bool {
        let count = |layer| skills.iter().filter(|&&skill| self.members[skill].layer() == layer).count();
        count(Layer::Foundational) >= 1 && count(Layer::Tactical) >= 2
    }
}
