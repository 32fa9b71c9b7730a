//! The candidates for each tier, in order of preference.

use std::collections::HashSet;

use super::mining;
use super::{Draft, SuggestOptions};
use crate::analysis::policy::Audience;
use crate::analysis::routing::route;
use crate::analysis::survey::{Member, Survey, is_broad_share};
use crate::analysis::triggers::{Calibration, Calibrator, MIN_TECHNICAL, Penalty, echoes_slug, variant_key};
use crate::error::Result;
use crate::reader::Reader;
use crate::text::{Tier, collapse, content_words, template_subject, words};

/// The most mined candidates of one kind that are tried, since each costs a search.
const MAX_TRIED: usize = 30;
// These are the most of each kind that are kept, which leaves room for the others in a set of eight.
const MAX_MINED_TERMS: usize = 4;
const MAX_ACTIONS: usize = 2;
const MAX_CONCERNS: usize = 2;

#[derive(Clone)]
pub struct TriggerCandidate {
    pub text: String,
    pub origin: &'static str,
    pub calibration: Calibration,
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
    seen: HashSet<String>,
    pub technical: Vec<TriggerCandidate>,
    pub conversational: Vec<TriggerCandidate>,
    /// Mined terms, for replacing shared ones.
    pub mined: Vec<String>,
}

impl<'a> Candidates<'a> {
    /// Collects the candidates, and notes in `draft` those that are turned down.
    pub fn gather(
        survey: &'a Survey,
        index: Option<&'a Reader>,
        member: Option<&'a Member>,
        calibrator: &'a Calibrator,
        options: &SuggestOptions,
        draft: &mut Draft,
    ) -> Result<Self> {
        let mut candidates = Self {
            survey,
            index,
            member,
            calibrator,
            seen: HashSet::new(),
            technical: Vec::new(),
            conversational: Vec::new(),
            mined: Vec::new(),
        };
        let name = draft.name.replace(['-', '_'], " ");
        candidates.add_technical(options, &name, draft)?;
        candidates.add_conversational(options, &name, draft)?;
        Ok(candidates)
    }

    /// The audiences that the settings give the skill, each with its own words.
    fn audiences(&self) -> &'a [Audience] {
        self.member.map_or(&[], |member| &member.settings.audiences)
    }

    fn existing(&self) -> impl Iterator<Item = (&'a str, Tier)> + use<'a> {
        self.member
            .into_iter()
            .flat_map(Member::scored)
            .map(|(trigger, calibration)| (trigger.text.as_str(), calibration.tier))
    }

    fn add_technical(&mut self, options: &SuggestOptions, name: &str, draft: &mut Draft) -> Result<()> {
        for term in options.terms.iter().chain(self.audiences().iter().flat_map(|audience| &audience.terms)) {
            self.offer(term, "supplied", draft);
        }
        self.offer(&name.to_lowercase(), "its name", draft);
        let Some(member) = self.member else { return Ok(()) };
        let existing: Vec<&str> =
            self.existing().filter(|(_, tier)| *tier == Tier::Technical).map(|(text, _)| text).collect();
        let (holding, bodies) = self.survey.bodies_with(&existing);
        for (term, holding) in existing.into_iter().zip(holding) {
            if self.seen.contains(&variant_key(term)) {
                continue;
            }
            if self.survey.is_crowded(&term.to_lowercase()) {
                draft.reject(term, "crowded");
            } else if term.chars().all(char::is_alphabetic) && is_broad_share(holding, bodies) {
                draft.reject(term, "broad");
            } else if member.has_prose_triggers() && !self.leads_back(term)? {
                draft.reject(term, "goes to another skill");
            } else {
                self.offer(term, "existing", draft);
            }
        }

        let mined = mining::terms(self.survey, member);
        self.mined = mined.iter().map(|mined| mined.text.clone()).collect();
        let mut kept = 0;
        for mined in mined.iter().take(MAX_TRIED) {
            // A name that the description lacks is often a detail, so it only fills a gap.
            let is_needed =
                mined.is_central || (self.index.is_some() && self.technical.len() < MIN_TECHNICAL);
            if kept < MAX_MINED_TERMS
                && is_needed
                && self.is_new(&mined.text, &self.technical)
                && self.leads_back(&mined.text)?
            {
                kept += usize::from(self.offer(&mined.text, mined.origin, draft));
            }
        }
        Ok(())
    }

    fn add_conversational(&mut self, options: &SuggestOptions, name: &str, draft: &mut Draft) -> Result<()> {
        for (text, _) in self.existing().filter(|(_, tier)| *tier == Tier::Conversational) {
            self.offer(text, "existing", draft);
        }
        let with_object = |action: &String| {
            if action.trim().contains(' ') || name.is_empty() {
                action.clone()
            } else {
                format!("{action} {}", name.to_lowercase())
            }
        };
        for action in options.actions.iter().take(MAX_ACTIONS) {
            self.offer(&format!("how do I {}", with_object(action)), "supplied", draft);
        }
        for action in self
            .member
            .filter(|_| options.actions.is_empty())
            .map(mining::actions)
            .unwrap_or_default()
            .iter()
            .take(MAX_TRIED)
        {
            let phrase = format!("how do I {action}");
            if self.how_count() < MAX_ACTIONS
                && self.is_new(action, &self.conversational)
                && self.leads_back(&phrase)?
            {
                self.offer(&phrase, "its description", draft);
            }
        }
        let subject = match self.member.filter(|_| options.name.is_none()) {
            Some(member) => mining::subject(self.survey, member),
            None => Some(name.to_owned()).filter(|name| !name.is_empty()),
        };
        // Nobody asks "what is grafana dashboards".
        let is_plural = |subject: &String| {
            subject.contains(' ') && content_words(subject).last() != words(subject).last()
        };
        let first = if subject.as_ref().is_some_and(is_plural) { "help with" } else { "what is" };
        for (at, opener) in [first, "best practices for"].into_iter().enumerate() {
            if let Some(concern) = options.concerns.get(at) {
                self.offer(&format!("help with {concern}"), "supplied", draft);
            }
            if let Some(subject) = &subject {
                self.offer(&format!("{opener} {subject}"), "its name", draft);
            }
        }
        for phrase in
            options.phrases.iter().chain(self.audiences().iter().flat_map(|audience| &audience.phrases))
        {
            if phrase.split_whitespace().count() < 2 {
                draft.reject(phrase, "a phrase needs two words");
            } else {
                self.consider(phrase, "supplied", self.calibrator.score_as(phrase, true), draft);
            }
        }
        let unused =
            options.actions.iter().skip(MAX_ACTIONS).chain(options.concerns.iter().skip(MAX_CONCERNS));
        unused.for_each(|extra| draft.reject(extra, "only two actions and two concerns are used"));
        Ok(())
    }

    fn how_count(&self) -> usize {
        self.conversational.iter().filter(|candidate| candidate.term().starts_with("how do i ")).count()
    }

    /// Whether mined text says something that no other skill's trigger, and no candidate in `among`, already does.
    fn is_new(&self, text: &str, among: &[TriggerCandidate]) -> bool {
        let own_words = content_words(text);
        // A phrase that only adds a word to another fires on nothing more.
        let repeats = |candidate: &TriggerCandidate| {
            let theirs = content_words(&candidate.text);
            let (short, long) =
                if theirs.len() < own_words.len() { (&theirs, &own_words) } else { (&own_words, &theirs) };
            short.len() >= long.len().min(2) && short.iter().all(|word| long.contains(word))
        };
        let own = self.member.is_some_and(|member| member.terms().contains(&text.to_lowercase().as_str()));
        !among.iter().any(repeats)
            && self.survey.skills_with_trigger(&text.to_lowercase()) <= usize::from(own)
    }

    /// Whether the ranker sends this request to the skill. Without an index, that is assumed.
    fn leads_back(&self, text: &str) -> Result<bool> {
        let Some((index, member)) = self.index.zip(self.member) else { return Ok(true) };
        route(index, text, member.id(), 1).map(|(place, winner)| place.is_some() || winner.is_none())
    }

    fn offer(&mut self, text: &str, origin: &'static str, draft: &mut Draft) -> bool {
        self.consider(text, origin, self.calibrator.score(&collapse(text)), draft)
    }

    fn consider(
        &mut self,
        text: &str,
        origin: &'static str,
        calibration: Calibration,
        draft: &mut Draft,
    ) -> bool {
        let text = collapse(text);
        if text.is_empty() || !self.seen.insert(variant_key(&text)) {
            return false;
        }
        let fault = if !calibration.passes() || calibration.has(Penalty::Long) {
            calibration.reasons().join(", ")
        } else if echoes_slug(&text, self.calibrator.own_names[0]) {
            "echoes the folder's name".to_owned()
        } else if text.contains(crate::skill::parse::SEPARATORS) {
            "a comma or semicolon would split it".to_owned()
        } else {
            let tier = if calibration.tier == Tier::Technical {
                &mut self.technical
            } else {
                &mut self.conversational
            };
            tier.push(TriggerCandidate { text, origin, calibration });
            return true;
        };
        draft.reject(&text, &fault);
        false
    }
}
