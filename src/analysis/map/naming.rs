//! Naming a group of skills, by the few phrases that together say the most about its members.

use std::collections::BTreeMap;

use super::grouping::Affinities;
use super::phrases::{LibraryPhrases, MAX_PHRASE_WORDS, PhraseUse, SELF_DESCRIPTION};
use crate::analysis::english::{self, VerbForm, is_among};
use crate::analysis::survey::{CardVectors, Survey};
use crate::error::Result;
use crate::model::Embedder;
use crate::text::terms;

const MAX_PARTS: usize = 3;
/// A name gets one part more if, on average, it has left this much unsaid of each skill.
const MUCH_UNSAID: f32 = 0.38;
// These bound the phrases that are embedded for one name.
const MAX_SHARED: usize = 12;
const MAX_LABELS: usize = 10;
/// The most that one phrase says of a skill, which leaves something for a second to add.
const FULL_COVER: f32 = 0.8;
/// The share of a phrase's cover that comes from its meaning, where there is a model.
const MEANING: f32 = 0.65;
/// A phrase with no higher a calibrated cosine than this says nothing of a skill.
const UNRELATED: f32 = 0.2;
/// What is left of a phrase's worth once the name has one of its words.
const REPEATING: f32 = 0.55;

/// A phrase that might be part of a name.
struct NamePart {
    wording: String,
    /// For each skill of the group, how much the phrase says of it, from 0 to 1.
    covers: Vec<f32>,
    /// How well it tells the group from the rest of the library.
    worth: f32,
}

impl NamePart {
    /// `unsaid` is how little the name so far says of each skill.
    fn gain(&self, unsaid: &[f32]) -> f32 {
        self.worth * self.covers.iter().zip(unsaid).map(|(cover, unsaid)| cover * unsaid).sum::<f32>()
    }
}

pub struct Namer<'a> {
    survey: &'a Survey,
    affinities: &'a Affinities,
    cards: &'a CardVectors<'a>,
    embedder: Option<Embedder>,
    phrases: LibraryPhrases,
}

impl<'a> Namer<'a> {
    pub fn new(survey: &'a Survey, affinities: &'a Affinities, cards: &'a CardVectors) -> Result<Self> {
        let phrases = LibraryPhrases::new(survey);
        Ok(Self { survey, affinities, cards, embedder: cards.embedder()?, phrases })
    }

    /// A name such as "SEO, schema and site architecture". The skills are in order.
    pub fn name(&self, skills: &[usize]) -> Result<String> {
        let mut unsaid = vec![1.0; skills.len()];
        let mut candidates: Vec<NamePart> = Vec::new();
        for (mut parts, most) in
            [(self.shared_phrases(skills), MAX_SHARED), (self.labels(skills), MAX_LABELS)]
        {
            parts.retain(|part| candidates.iter().all(|known| known.wording != part.wording));
            parts.sort_by(|a, b| b.gain(&unsaid).total_cmp(&a.gain(&unsaid)));
            candidates.extend(parts.into_iter().take(most));
        }
        if let Some(embedder) = &self.embedder {
            let wordings: Vec<&str> = candidates.iter().map(|part| part.wording.as_str()).collect();
            let likenesses = self.cards.likeness_to(embedder, &wordings, skills)?;
            for (part, likenesses) in candidates.iter_mut().zip(likenesses) {
                for (cover, likeness) in part.covers.iter_mut().zip(likenesses) {
                    *cover =
                        (1.0 - MEANING) * *cover + MEANING * (likeness - UNRELATED).clamp(0.0, FULL_COVER);
                }
            }
        }
        let mut parts: Vec<String> = Vec::new();
        let is_mixed = |unsaid: &[f32]| unsaid.iter().sum::<f32>() > MUCH_UNSAID * unsaid.len() as f32;
        while parts.len() < MAX_PARTS + usize::from(is_mixed(&unsaid)) {
            let gains = candidates.iter().map(|part| part.gain(&unsaid)).enumerate();
            let Some((at, _)) = gains.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let NamePart { wording, covers, .. } = candidates.swap_remove(at);
            unsaid.iter_mut().zip(covers).for_each(|(unsaid, cover)| *unsaid *= 1.0 - cover);
            let said = terms(&wording);
            candidates.retain_mut(|other| {
                let own = terms(&other.wording);
                let shared = own.iter().filter(|term| said.contains(term)).count();
                other.worth *= if shared > 0 { REPEATING } else { 1.0 };
                shared < own.len().min(said.len())
            });
            parts.push(self.spelt(&wording));
        }
        Ok(match parts.split_last() {
            None => "other".to_owned(),
            Some((only, [])) => only.clone(),
            Some((last, others)) => format!("{} and {last}", others.join(", ")),
        })
    }

    /// The phrases that several of the skills have, and most of the library lacks.
    fn shared_phrases(&self, skills: &[usize]) -> Vec<NamePart> {
        let mut uses: BTreeMap<&str, Vec<(usize, &PhraseUse)>> = BTreeMap::new();
        for (place, &skill) in skills.iter().enumerate() {
            self.phrases.of[skill]
                .iter()
                .for_each(|(key, used)| uses.entry(key).or_default().push((place, used)));
        }
        let mut parts = Vec::new();
        for (key, uses) in uses.into_iter().filter(|(_, uses)| uses.len() > 1) {
            let mut wordings: BTreeMap<&str, usize> = BTreeMap::new();
            uses.iter()
                .filter_map(|(_, used)| used.wording.as_deref())
                .for_each(|wording| *wordings.entry(wording).or_default() += 1);
            let Some((wording, _)) = wordings.into_iter().max_by_key(|&(_, count)| count) else { continue };
            let holders = self.phrases.holders[key];
            // A word that much of the library has outside the group does not tell the group from the rest.
            let is_telling = 3 * (holders - uses.len()) <= self.survey.members.len().max(3 * MAX_PARTS);
            let is_reference =
                wording.contains('-') && !self.survey.resolver.candidates("", wording).is_empty();
            if is_telling && !is_reference && self.says_something(wording) {
                let mut covers = vec![0.0; skills.len()];
                uses.iter().for_each(|(place, used)| covers[*place] = FULL_COVER * used.weight);
                // A word that most of the folders have, and few others, is the family's own name.
                let is_family = 2 * covers.iter().filter(|&&cover| cover >= FULL_COVER).count()
                    > skills.len().max(holders);
                let clarity = if is_family { self.clarity(wording).max(0.9) } else { self.clarity(wording) };
                let worth = (uses.len() as f32 / holders as f32).powf(0.2) * clarity;
                parts.push(NamePart { wording: wording.to_owned(), covers, worth });
            }
        }
        parts
    }

    /// Each skill's own name, which says a little of its neighbours too.
    fn labels(&self, skills: &[usize]) -> Vec<NamePart> {
        let part = |(place, &skill): (usize, &usize)| {
            let wording = self.label(skill)?;
            let mut covers = vec![0.0; skills.len()];
            covers[place] = FULL_COVER;
            for (other, weight) in &self.affinities.0[skill] {
                if let Ok(other) = skills.binary_search(other) {
                    covers[other] = (0.1 * weight).min(0.3);
                }
            }
            Some(NamePart { worth: 0.7 * self.clarity(&wording), wording, covers })
        };
        skills.iter().enumerate().filter_map(part).collect()
    }

    /// How much a phrase tells by its shape. Two words tell more than one, and "analyzer" tells little.
    fn clarity(&self, wording: &str) -> f32 {
        if wording.contains(' ') {
            1.0
        } else if self.phrases.proper_names.contains_key(wording) {
            0.9
        } else if english::verb(wording).is_some_and(|(_, form)| form == VerbForm::Plain)
            || wording.ends_with("er")
            || wording.ends_with("or")
        {
            0.35
        } else {
            0.6
        }
    }

    /// A skill's folder as words.
    fn label(&self, skill: usize) -> Option<String> {
        let is_kept = |word: &&str| !is_among(word, SELF_DESCRIPTION) && !is_among(word, "skill skills");
        let words: Vec<&str> =
            self.phrases.folders[skill].iter().map(String::as_str).filter(is_kept).collect();
        let is_phrase =
            words.len() <= MAX_PHRASE_WORDS && !words.iter().any(|word| english::ends_phrase(word));
        Some(words.join(" ")).filter(|label| is_phrase && self.says_something(label))
    }

    /// Whether a phrase has a word that is not vague, and that most of the library lacks.
    fn says_something(&self, wording: &str) -> bool {
        let is_everywhere = |word: &str| {
            let holders = self.phrases.holders.get(&terms(word).join(" "));
            holders.is_some_and(|&holders| 2 * holders > self.survey.members.len().max(4 * MAX_PARTS))
        };
        wording
            .split(' ')
            .any(|word| !english::is_vague(word) && !english::is_praise(word) && !is_everywhere(word))
    }

    fn spelt(&self, phrase: &str) -> String {
        let names = &self.phrases.proper_names;
        phrase
            .split(' ')
            .map(|word| names.get(word).map_or(word, String::as_str))
            .collect::<Vec<_>>()
            .join(" ")
    }
}
