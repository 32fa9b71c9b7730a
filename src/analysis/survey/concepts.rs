//! What skills are about: their concept words, families and bridges.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Member, Survey};
use crate::analysis::policy::Layer;
use crate::text::{content_words, spaced_words};

const MIN_FAMILY: usize = 3;
/// Triggers that a bridge needs for each domain that it joins.
pub const BRIDGE_TRIGGERS: usize = 2;

/// For each skill, the words that set it apart, each with a weight that grows with its rarity.
pub struct Concepts(pub Vec<BTreeMap<String, f32>>);

impl Concepts {
    pub(super) fn new(survey: &Survey) -> Self {
        let words_of = |member: &Member| -> BTreeSet<String> {
            let triggers = member.terms().into_iter().filter(|term| !survey.is_crowded(term));
            [member.folder(), &member.skill.description]
                .into_iter()
                .chain(triggers)
                .flat_map(content_words)
                .collect()
        };
        let sets: Vec<BTreeSet<String>> = survey.members.iter().map(words_of).collect();
        let mut holders: HashMap<&str, f32> = HashMap::new();
        sets.iter().flatten().for_each(|word| *holders.entry(word).or_default() += 1.0);
        let skills = sets.len() as f32;
        let weigh = |word: &String| {
            (holders[word.as_str()] <= (skills / 10.0).max(5.0))
                .then(|| (word.clone(), (1.0 + skills / holders[word.as_str()]).ln()))
        };
        Self(sets.iter().map(|set| set.iter().filter_map(weigh).collect()).collect())
    }

    pub fn shared(&self, a: usize, b: usize) -> Vec<&str> {
        self.0[a].keys().filter(|word| self.0[b].contains_key(*word)).map(String::as_str).collect()
    }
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

    /// A domain's terms: the configured ones, or else the telling triggers of its skills other than `apart`.
    pub fn domain_vocabulary(&self, domain: &str, apart: &Member) -> Vec<&str> {
        if let Some(configured) = self.policy.domains.get(domain) {
            return configured.iter().map(String::as_str).collect();
        }
        let others =
            self.members.iter().filter(|member| member.domain == domain && member.number != apart.number);
        others
            .flat_map(Member::terms)
            .filter(|term| !self.policy.is_generic(term) && !self.is_broad(term))
            .collect()
    }

    /// For the skill's own domain and each of `joined`, how many of its triggers hold one of that domain's terms.
    pub fn bridge_sides(&self, member: &Member, joined: &[String]) -> Vec<(String, usize)> {
        let triggers: Vec<String> = member.terms().into_iter().map(spaced_words).collect();
        let side = |domain: &String| {
            let terms: Vec<String> = self
                .domain_vocabulary(domain, member)
                .into_iter()
                .map(spaced_words)
                .filter(|term| term.len() > 1)
                .collect();
            (
                domain.clone(),
                triggers.iter().filter(|trigger| terms.iter().any(|term| trigger.contains(term))).count(),
            )
        };
        [&member.domain].into_iter().chain(joined).map(side).collect()
    }
}
