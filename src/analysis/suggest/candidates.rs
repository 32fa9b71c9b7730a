//! The candidates for each tier, in order of preference.

use std::collections::{BTreeSet, HashSet};

use super::meaning::CardMeaning;
use super::mining::{Mined, Miner, NAME};
use super::{Draft, MIN_OUTSIDE_STYLE, SuggestOptions};
use crate::analysis::english;
use crate::analysis::policy::{Audience, Profile};
use crate::analysis::purpose::Purposes;
use crate::analysis::routing::route;
use crate::analysis::survey::{Member, Survey, is_broad_share};
use crate::analysis::triggers::{
    Calibration, Calibrator, MIN_CONVERSATIONAL, Penalty, echoes_slug, variant_key,
};
use crate::error::Result;
use crate::reader::Reader;
use crate::skill::parse::SEPARATORS;
use crate::text::{Tier, collapse, content_words, template_subject, terms};

/// The most mined candidates of one kind that are tried, since each costs a search.
const MAX_TRIED: usize = 30;
/// A skill comes close if it is among this many results.
const NEAR: usize = 2;
// These are the most of each kind that are kept, which leaves room for the others in a set of eight.
const MAX_MINED_TERMS: usize = 4;
const MAX_ASIDES: usize = 2;
const MAX_MINED_QUESTIONS: usize = 2;
const MAX_ACTIONS: usize = 2;
const MAX_CONCERNS: usize = 2;

/// How firmly a candidate holds its place in a draft.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// It was mined or made from a template, and only fills a gap.
    Filler,
    /// The author or the user wrote it.
    Written,
    /// The skill has it, and the ranker sends it there.
    Working,
}

#[derive(Clone)]
pub struct TriggerCandidate {
    pub text: String,
    pub origin: &'static str,
    pub calibration: Calibration,
    pub claim: Claim,
}

impl TriggerCandidate {
    pub fn term(&self) -> String {
        self.text.to_lowercase()
    }

    pub fn is_template(&self) -> bool {
        template_subject(&self.term()).is_some()
    }
}

pub struct Candidates<'a> {
    survey: &'a Survey,
    index: Option<&'a Reader>,
    member: Option<&'a Member>,
    calibrator: &'a Calibrator<'a>,
    draft: &'a mut Draft,
    seen: HashSet<String>,
    pub technical: Vec<TriggerCandidate>,
    pub conversational: Vec<TriggerCandidate>,
    /// Mined terms, for replacing shared ones.
    pub mined: Vec<String>,
    /// The candidate that names the skill's subject, if nothing that was written does.
    pub subject: Option<String>,
    /// Whether no candidate names it, and too few were written to speak for it.
    pub lacks_subject: bool,
}

impl<'a> Candidates<'a> {
    /// Those that are turned down will be noted in `draft`.
    pub fn new(
        survey: &'a Survey,
        index: Option<&'a Reader>,
        member: Option<&'a Member>,
        calibrator: &'a Calibrator,
        draft: &'a mut Draft,
    ) -> Self {
        let (technical, conversational, mined) = Default::default();
        Self {
            survey,
            index,
            member,
            calibrator,
            draft,
            seen: HashSet::new(),
            technical,
            conversational,
            mined,
            subject: None,
            lacks_subject: false,
        }
    }

    /// Collects the candidates. `requests` are some that the skill should answer.
    pub fn gather(mut self, options: &SuggestOptions, requests: &[String]) -> Result<Self> {
        let name = self.draft.name.replace(['-', '_'], " ");
        for term in options.terms.iter().chain(self.audiences().iter().flat_map(|audience| &audience.terms)) {
            self.offer(term, "supplied", Claim::Written);
        }
        let Some(member) = self.member else {
            self.offer(&name.to_lowercase(), NAME, Claim::Written);
            self.add_supplied_phrases(options, &name, true);
            return Ok(self);
        };
        if options.name.is_some() {
            self.offer(&name.to_lowercase(), NAME, Claim::Written);
        }
        let purposes = Purposes::new(self.survey);
        let miner = Miner::new(self.survey, member, requests, purposes.texts[member.number].clone());
        let meaning = self.index.map(|index| CardMeaning::new(self.survey, index, member)).transpose()?;
        self.add_existing(member, &miner, &purposes, meaning.as_ref())?;
        self.add_supplied_phrases(options, &name, options.name.is_some());
        self.add_from_text(&miner, meaning.as_ref())?;
        Ok(self)
    }

    /// Adds the fillers, those that name the skill's subject first.
    fn add_from_text(&mut self, miner: &Miner, meaning: Option<&CardMeaning>) -> Result<()> {
        let weighed = |mined| -> Result<(Vec<Mined>, Vec<Mined>)> {
            let mined = match meaning {
                Some(meaning) => meaning.weigh(mined, miner)?,
                None => mined,
            };
            Ok(mined.into_iter().partition(|one| one.is_central))
        };
        let (mut terms, other_terms) = weighed(miner.terms())?;
        let (questions, other_questions) = weighed(miner.questions())?;
        let mut subject = miner.subject();
        if let Some(name) = &subject
            && let Some(fault) = miner.fault_of_name(&name.text, meaning)?
        {
            self.draft.reject(&name.text, fault);
            terms.retain(|term| !term.text.eq_ignore_ascii_case(&name.text));
            subject = None;
        }
        let general = subject.as_ref().map(|subject| miner.general_questions(subject)).unwrap_or_default();
        terms.splice(..0, subject.clone());
        self.mined = terms.iter().chain(&other_terms).map(|mined| mined.text.clone()).collect();

        let names_subject = |one: &TriggerCandidate| one.claim > Claim::Filler && miner.is_central(&one.text);
        let is_named = self.technical.iter().chain(&self.conversational).any(names_subject);
        let written = self.technical.len() + self.conversational.len();
        let kept = self.add_mined(terms, MAX_MINED_TERMS)?;
        let pleas = subject.iter().chain(&kept).filter_map(|term| miner.plea_about(term)).collect();
        self.subject = kept.into_iter().next().map(|term| term.text).filter(|_| !is_named);
        self.lacks_subject = !is_named && self.subject.is_none() && written < MIN_OUTSIDE_STYLE;
        self.add_mined(other_terms, MAX_ASIDES)?;
        self.add_mined(questions, MAX_MINED_QUESTIONS)?;
        self.add_mined(general, 1)?;
        // A second plea only repeats a term, so it is left to the style that asks for two phrases.
        let in_house_style = self.member.is_some_and(|member| member.in_house_style);
        self.add_mined(pleas, if in_house_style { MIN_CONVERSATIONAL } else { 1 })?;
        self.add_mined(other_questions, 1)?;
        if self.technical.len() + self.conversational.len() < MIN_OUTSIDE_STYLE {
            self.add_mined(Vec::from_iter(subject.and_then(|subject| miner.definition(&subject))), 1)?;
        }
        Ok(())
    }

    /// The audiences that the settings give the skill, each with its own words.
    fn audiences(&self) -> &'a [Audience] {
        self.member.map_or(&[], |member| &member.settings.audiences)
    }

    /// Adds the triggers that the skill declares, and the phrases that its text quotes as triggers.
    fn add_existing(
        &mut self,
        member: &Member,
        miner: &Miner,
        purposes: &Purposes,
        meaning: Option<&CardMeaning>,
    ) -> Result<()> {
        const SMALL_TALK: &str = "people say this about anything";
        let keeps_wording = self.survey.policy.profile == Profile::Auto;
        let declared: Vec<&str> = member.declared_triggers().map(|trigger| trigger.text.as_str()).collect();
        let (holding, bodies) = self.survey.bodies_with(&declared);
        for (text, holding) in declared.into_iter().zip(holding) {
            let term = text.to_lowercase();
            let works = self.routes_here(text)?;
            let is_one_word = term.chars().all(char::is_alphabetic);
            let fault = match works {
                _ if purposes.is_boilerplate(member, text) => {
                    Some("many skills put these words around their names")
                }
                _ if miner.is_small_talk(text, works, meaning)? => Some(SMALL_TALK),
                Some(true) => None,
                _ if member.quotes(text) || member.is_called(&term.replace(' ', "-")) => None,
                _ if self.survey.is_crowded(&term) => Some("crowded"),
                _ if is_one_word && is_broad_share(holding, bodies) => Some("broad"),
                _ if is_one_word && (english::is_vague(&term) || !english::may_be_noun(&term)) => {
                    Some("vague")
                }
                Some(false) if miner.is_ordinary(&term) => {
                    Some("an ordinary word that goes to another skill")
                }
                _ => None,
            };
            let mut calibration = member.calibrate(text, &self.survey.policy);
            if keeps_wording && calibration.has(Penalty::Grammar) {
                calibration = self.calibrator.score_as(text, true);
            }
            match fault {
                Some(fault) => self.draft.reject(text, fault),
                None => _ = self.consider(text, "existing", calibration, Claim::of(works)),
            }
        }
        for quoted in member.quoted_phrases() {
            // A list of triggers has no way to hold a comma, and the words are the same without it.
            let text = collapse(&quoted.replace(SEPARATORS, " "));
            let works = self.routes_here(&text)?;
            let is_small_talk = miner.is_small_talk(quoted, works, meaning)?;
            if let Some(fault) = miner.fault_of_quoted(quoted).or(is_small_talk.then_some(SMALL_TALK)) {
                self.draft.reject(quoted, fault);
                continue;
            }
            let calibration = member.calibrate(&text, &self.survey.policy);
            self.consider(&text, "its own words", calibration, Claim::of(works));
        }
        Ok(())
    }

    /// With `asks_by_name`, the name is one that people say, and so it fills templates too.
    fn add_supplied_phrases(&mut self, options: &SuggestOptions, name: &str, asks_by_name: bool) {
        for action in options.actions.iter().take(MAX_ACTIONS) {
            let has_object = action.trim().contains(' ') || name.is_empty();
            let object = if has_object { String::new() } else { name.to_lowercase() };
            self.offer(&format!("how do I {action} {object}"), "supplied", Claim::Written);
        }
        // Nobody asks "what is grafana dashboards".
        let is_plural = name.contains(' ') && name.ends_with('s') && !name.ends_with("ss");
        let first = if is_plural { "help with" } else { "what is" };
        for (at, opener) in [first, "best practices for"].into_iter().enumerate() {
            if let Some(concern) = options.concerns.get(at) {
                self.offer(&format!("help with {concern}"), "supplied", Claim::Written);
            }
            if asks_by_name && !name.is_empty() {
                self.offer(&format!("{opener} {name}"), NAME, Claim::Filler);
            }
        }
        for phrase in
            options.phrases.iter().chain(self.audiences().iter().flat_map(|audience| &audience.phrases))
        {
            if phrase.split_whitespace().count() < 2 {
                self.draft.reject(phrase, "a phrase needs two words");
            } else {
                self.consider(phrase, "supplied", self.calibrator.score_as(phrase, true), Claim::Written);
            }
        }
        let unused =
            options.actions.iter().skip(MAX_ACTIONS).chain(options.concerns.iter().skip(MAX_CONCERNS));
        unused.for_each(|extra| self.draft.reject(extra, "only two actions and two concerns are used"));
    }

    /// Adds up to `most` that say something new, and that the ranker does not send elsewhere.
    ///
    /// One that names the skill's subject need only come close, since declaring it is what would win it.
    fn add_mined(&mut self, mined: Vec<Mined>, most: usize) -> Result<Vec<Mined>> {
        let mut kept = Vec::new();
        for Mined { text, origin, is_central } in mined.into_iter().take(MAX_TRIED) {
            if kept.len() < most
                && self.is_new(&text, origin != NAME)
                && self.comes_within(&text, if is_central { NEAR } else { 1 })? != Some(false)
                && self.offer(&text, origin, Claim::Filler)
            {
                kept.push(Mined { text, origin, is_central });
            }
        }
        Ok(kept)
    }

    /// Whether mined text says something that no other skill's trigger, and no candidate of its tier, already does.
    ///
    /// A term that `may_be_clipped` is not new if another has all its words, as "Go data structures" has those of "Go data".
    fn is_new(&self, text: &str, may_be_clipped: bool) -> bool {
        let term = text.to_lowercase();
        let is_question = template_subject(&term).is_some();
        let among = if is_question { &self.conversational } else { &self.technical };
        let stems = |text: &str| -> BTreeSet<String> {
            let mut words = content_words(text);
            words.retain(|word| !english::is_vague(word));
            words.iter().flat_map(|word| terms(word)).collect()
        };
        let own = stems(text);
        let repeats = |other: &TriggerCandidate| {
            let theirs = stems(&other.text);
            if is_question {
                theirs == own && other.term().split(' ').next() == term.split(' ').next()
            } else {
                theirs == own || (may_be_clipped && theirs.is_superset(&own))
            }
        };
        let is_own = self.member.is_some_and(|member| member.terms().contains(&term.as_str()));
        !among.iter().any(repeats) && self.survey.skills_with_trigger(&term) <= usize::from(is_own)
    }

    /// Whether the ranker sends this request to the skill. That is unknown unless an index has the skill.
    fn routes_here(&self, text: &str) -> Result<Option<bool>> {
        self.comes_within(text, 1)
    }

    fn comes_within(&self, text: &str, depth: usize) -> Result<Option<bool>> {
        let Some((index, member)) = self.index.zip(self.member) else { return Ok(None) };
        route(index, text, member.id(), depth).map(|(place, winner)| winner.map(|_| place.is_some()))
    }

    fn offer(&mut self, text: &str, origin: &'static str, claim: Claim) -> bool {
        self.consider(text, origin, self.calibrator.score(&collapse(text)), claim)
    }

    fn consider(&mut self, text: &str, origin: &'static str, calibration: Calibration, claim: Claim) -> bool {
        let text = collapse(text);
        let key = variant_key(&text);
        if text.is_empty() || self.seen.contains(&key) {
            return false;
        }
        let is_too_long = calibration.has(Penalty::Long)
            && (claim == Claim::Filler
                || origin == "supplied"
                || self.survey.policy.profile != Profile::Auto);
        let fault = if !calibration.passes() || is_too_long {
            calibration.reasons().join(", ")
        } else if echoes_slug(&text, self.calibrator.own_names[0]) && origin != "its own words" {
            "echoes the folder's name".to_owned()
        } else if text.contains(SEPARATORS) {
            "a comma or semicolon would split it".to_owned()
        } else {
            let tier = if calibration.tier == Tier::Technical {
                &mut self.technical
            } else {
                &mut self.conversational
            };
            tier.push(TriggerCandidate { text, origin, calibration, claim });
            return self.seen.insert(key);
        };
        self.draft.reject(&text, &fault);
        false
    }
}

impl Claim {
    /// The claim of a trigger that the skill has, by whether the ranker sends it there.
    fn of(works: Option<bool>) -> Self {
        if works == Some(true) { Self::Working } else { Self::Written }
    }
}
