//! Candidate triggers from what a skill's author and its users wrote.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::actions::{Action, actions};
use crate::analysis::english::{self, VerbForm};
use crate::analysis::survey::{Member, PhraseFinder, Survey};
use crate::text::{collapse, content_words, spaced_words, split_description, words};

const MAX_TERM_WORDS: usize = 3;
/// The most distinct terms that are counted in one body.
const MAX_CANDIDATES: usize = 2000;
/// A word sets a skill apart if at most one description in this many has it.
const RARITY: usize = 12;
/// In a small library, a word that this many descriptions have still does.
const ALWAYS_RARE: usize = 2;

/// A list of terms without quotes, as in "Triggers on caching, Redis and eviction".
static TERM_LIST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:triggers? on|triggered by|mentions?|asks? about|keywords?:)\s+(.+)")
        .expect("a valid pattern")
});

/// Where a term was found. The author's choices come first, and then the users'.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TermSource {
    List,
    Requests,
    Description,
    Tags,
    Heading,
}

pub struct Mined {
    pub text: String,
    pub origin: &'static str,
}

/// One skill's text, beside the rest of its library.
pub struct Miner<'a> {
    survey: &'a Survey,
    member: &'a Member,
    /// Requests that the skill should answer.
    requests: &'a [String],
    /// Its description, less what it is not for.
    purpose: String,
    /// How often its body has each word, by its exact spelling.
    spellings: foldhash::HashMap<&'a str, usize>,
    name_words: Vec<String>,
    /// The number of other skills whose names and descriptions have each word.
    claims: HashMap<String, usize>,
}

impl<'a> Miner<'a> {
    pub fn new(survey: &'a Survey, member: &'a Member, requests: &'a [String]) -> Self {
        let mut spellings = foldhash::HashMap::default();
        for token in member.body().split(|c: char| !c.is_alphanumeric()) {
            *spellings.entry(token).or_default() += 1;
        }
        let mut claims: HashMap<String, usize> = HashMap::new();
        for other in survey.members.iter().filter(|other| other.mirror_key != member.mirror_key) {
            let said = content_words(&format!("{} {}", other.skill.name, other.skill.description));
            for word in said.into_iter().collect::<HashSet<_>>() {
                *claims.entry(word).or_default() += 1;
            }
        }
        let description = collapse(&format!("{}. {}", member.skill.description, member.skill.when_to_use));
        let purpose = split_description(&description).favouring;
        // A sentence that hands over to another skill is about that one.
        let hands_over = |sentence: &&str| sentence.starts_with("For ") || sentence.starts_with("Related");
        let purpose = english::sentences(&purpose)
            .filter(|sentence| !hands_over(sentence))
            .collect::<Vec<_>>()
            .join(". ");
        Self {
            survey,
            member,
            requests,
            purpose,
            spellings,
            name_words: content_words(&member.skill.name),
            claims,
        }
    }

    /// The terms that stand for this skill and no other, the most telling first.
    pub fn terms(&self) -> Vec<Mined> {
        let mut seen = HashSet::new();
        let mut found = self.term_candidates();
        found.retain(|(text, source)| self.is_term(text, *source) && seen.insert(content_words(text)));
        found.truncate(MAX_CANDIDATES);
        // Without its ending, a phrase finds its singular and its plural.
        let stems: Vec<String> = found
            .iter()
            .map(|(text, _)| spaced_words(text).trim_end().trim_end_matches('s').to_owned())
            .collect();
        let finder = PhraseFinder::new(&stems);
        let in_body = finder.counts_in(self.member.body_words());
        let mut in_others = vec![0; found.len()];
        let mut is_from_template = false;
        for other in self.survey.members.iter().filter(|other| other.skill.name != self.member.skill.name) {
            is_from_template |= other.body_hash == self.member.body_hash;
            for phrase in
                finder.found_in(&spaced_words(&format!("{} {}", other.skill.name, other.skill.description)))
            {
                in_others[phrase] += 1;
            }
        }

        let mut scored = Vec::new();
        for (at, (text, source)) in found.into_iter().enumerate() {
            let is_anchored = self.has_name_word(&text);
            let uses = if is_from_template { 0 } else { in_body[at] };
            // The body is the evidence that a run of words is a term, and that a name is more than an aside.
            let least_uses = match source {
                TermSource::List => 0,
                TermSource::Requests => 1,
                TermSource::Description if text.contains(' ') => 2 - usize::from(is_anchored),
                TermSource::Tags => 2,
                TermSource::Description | TermSource::Heading => 3,
            };
            let is_central = is_anchored || source != TermSource::Heading;
            if uses >= least_uses && is_central && in_others[at] <= usize::from(source == TermSource::List) {
                let weight =
                    if source == TermSource::List { 0 } else { uses * (1 + 2 * usize::from(is_anchored)) };
                scored.push((source, std::cmp::Reverse(weight), text));
            }
        }
        scored.sort_by_key(|(source, weight, _)| (*source, *weight));
        let origin = |source| match source {
            TermSource::List | TermSource::Description => "its description",
            TermSource::Requests => "its requests",
            TermSource::Tags => "its tags",
            TermSource::Heading => "a heading",
        };
        scored.into_iter().map(|(source, _, text)| Mined { text, origin: origin(source) }).collect()
    }

    fn term_candidates(&self) -> Vec<(String, TermSource)> {
        let mut found = Vec::new();
        for list in
            english::sentences(&self.purpose).filter_map(|sentence| TERM_LIST.captures(sentence)?.get(1))
        {
            let items = list
                .as_str()
                .split(',')
                .map(|item| item.trim().trim_start_matches("and ").trim_start_matches("or "));
            found.extend(items.map(|item| (item.trim_matches('`').to_owned(), TermSource::List)));
        }
        let mut asked: HashMap<String, usize> = HashMap::new();
        for request in self.requests {
            for phrase in self.noun_phrases(request).into_iter().collect::<HashSet<_>>() {
                *asked.entry(phrase).or_default() += 1;
            }
        }
        let mut repeated: Vec<String> =
            asked.into_iter().filter(|(_, count)| *count > 1).map(|(phrase, _)| phrase).collect();
        repeated.sort();
        found.extend(repeated.into_iter().map(|text| (text, TermSource::Requests)));
        found
            .extend(self.noun_phrases(&self.purpose).into_iter().map(|text| (text, TermSource::Description)));
        found.extend(self.member.skill.tags.iter().map(|tag| (tag.replace('-', " "), TermSource::Tags)));
        let headings =
            self.member.document.sections.iter().filter_map(|section| section.headings.get(1..)?.last());
        let headings = headings.map(|heading| heading.trim_start_matches(|c: char| !c.is_alphabetic()));
        found.extend(headings.map(|heading| (self.spelt(heading.split_whitespace()), TermSource::Heading)));
        found
    }

    /// The runs of words between a text's verbs and small words.
    fn noun_phrases(&self, text: &str) -> Vec<String> {
        let mut found = Vec::new();
        for sentence in english::sentences(text) {
            for (place, item) in english::items(sentence).into_iter().enumerate() {
                for (order, run) in item.split(|word| english::ends_phrase(word)).enumerate() {
                    let opens_sentence = place == 0 && order == 0;
                    let is_verb = |word: &&str| {
                        english::verb(word).is_some_and(|(_, form)| {
                            run.len() > 2 || opens_sentence || form != VerbForm::Plain
                        })
                    };
                    let run = &run[usize::from(run.first().is_some_and(is_verb))..];
                    let run = &run[run.iter().take_while(|word| english::is_praise(word)).count()..];
                    found.push(self.spelt(run.iter().copied()));
                }
            }
        }
        found
    }

    fn is_term(&self, text: &str, source: TermSource) -> bool {
        let tokens: Vec<&str> = text.split(' ').collect();
        let is_clean = tokens.len() <= MAX_TERM_WORDS
            && tokens.iter().all(|token| english::is_plain(token) && !english::ends_phrase(token));
        let is_listed = source == TermSource::List;
        let reads_as_term = match tokens[..] {
            [word] => {
                word.len() > 2
                    && (is_listed || self.is_name(word))
                    && !english::is_everyday_name(word)
                    && !english::is_vague(word)
            }
            [.., head] => english::may_be_noun(head) && (is_listed || !english::is_vague(head)),
            [] => false,
        };
        is_clean && reads_as_term && (is_listed || self.is_telling(text))
    }

    /// The questions that its description and its requests put, those about its own subject first.
    pub fn questions(&self) -> Vec<Mined> {
        let described = actions(&self.purpose).into_iter().map(|action| (action, "its description"));
        let asked =
            self.requests.iter().flat_map(|request| actions(request)).map(|action| (action, "its requests"));
        let mut found: Vec<(Action, &str)> = described.chain(asked).collect();
        found.retain(|(action, _)| {
            let object = action.object.join(" ");
            let says_enough = match &action.object[..] {
                [word] => {
                    !english::is_vague(word) && !english::is_everyday_name(word) && self.has_name_word(word)
                }
                words => {
                    words.iter().any(|word| !english::is_vague(word))
                        && (self.has_name_word(&object) || self.is_telling(&object))
                }
            };
            says_enough
                && self.member.body_words().contains(spaced_words(&object).trim_end().trim_end_matches('s'))
        });
        found.sort_by_key(|(action, _)| !self.has_name_word(&action.object.join(" ")));
        found
            .into_iter()
            .map(|(action, origin)| Mined { text: format!("how do I {}", action.text()), origin })
            .collect()
    }

    /// What people call its subject: the longest part of its name that its text uses as words in a sentence.
    ///
    /// A name like `acme-review-docs` is a label, and nobody asks for "acme review docs".
    pub fn subject(&self) -> Option<String> {
        let parts = words(&self.member.skill.name);
        let described: Vec<Vec<&str>> = english::sentences(&self.purpose).flat_map(english::items).collect();
        let shortest = parts.len().min(2).max(1);
        for run in (shortest..=MAX_TERM_WORDS).rev().flat_map(|length| parts.windows(length)) {
            let mut windows = described.iter().flat_map(|item| item.windows(run.len()));
            let said = windows
                .find(|tokens| tokens.iter().zip(run).all(|(token, part)| token.eq_ignore_ascii_case(part)));
            let phrase = run.join(" ");
            let is_whole = run.len() == parts.len();
            let is_used = said.is_some() || (is_whole && self.member.body().contains(&format!(" {phrase}")));
            let opens_with_verb =
                run.len() > 1 && english::verb(&run[0]).is_some_and(|(_, form)| form == VerbForm::Plain);
            let is_term = !run.iter().any(|word| english::ends_phrase(word))
                && run
                    .last()
                    .is_some_and(|head| english::may_be_noun(head) && (is_whole || !english::is_vague(head)));
            if is_used && is_term && (is_whole || !opens_with_verb) {
                return Some(said.map_or(phrase, |tokens| self.spelt(tokens.iter().copied())));
            }
        }
        None
    }

    /// The question that suits its subject, if any does. Only a product is asked about with "what is".
    pub fn question_about(&self, subject: &str) -> Option<String> {
        let head = subject.rsplit(' ').next()?;
        let opens_with_verb =
            english::verb(subject.split(' ').next()?).is_some_and(|(_, form)| form == VerbForm::Plain);
        let is_activity = ["ing", "tion", "ment", "sis"].iter().any(|ending| head.ends_with(ending));
        if subject.contains(' ') {
            (is_activity || !opens_with_verb).then(|| format!("help with {subject}"))
        } else if self.is_name(subject) {
            Some(format!("what is {subject}"))
        } else {
            (is_activity && !english::is_vague(subject)).then(|| format!("help with {subject}"))
        }
    }

    /// Whether a lone word is an ordinary one in this skill's text, and no name.
    pub fn is_ordinary(&self, word: &str) -> bool {
        let uses = |is_spelling: &dyn Fn(&str) -> bool| -> usize {
            self.spellings.iter().filter(|(spelling, _)| is_spelling(spelling)).map(|(_, count)| count).sum()
        };
        word.chars().all(|c| c.is_ascii_lowercase())
            && 3 * uses(&|spelling| spelling == word) >= uses(&|spelling| spelling.eq_ignore_ascii_case(word))
    }

    /// Whether a word has capitals because it is a name, rather than for emphasis or as a title.
    fn is_name(&self, word: &str) -> bool {
        let first = word.split(|c: char| !c.is_alphanumeric()).next().unwrap_or(word);
        let count = |word: &str| self.spellings.get(word).copied().unwrap_or(0);
        let has_inner_capital =
            first.chars().skip(1).any(char::is_uppercase) && first.contains(char::is_lowercase);
        // In a description, a capital that opens no sentence marks a name.
        let mut mid_sentence =
            english::sentences(&self.purpose).flat_map(|sentence| sentence.split_whitespace().skip(1));
        let is_marked = mid_sentence.any(|token| token.trim_matches(|c: char| !c.is_alphanumeric()) == word);
        let lower = first.to_lowercase();
        first != lower
            && (has_inner_capital
                || (is_marked && 3 * count(first) > count(&lower))
                || count(first) > 2 * count(&lower).max(1))
    }

    /// The words in lower case, but for names.
    fn spelt<'t>(&self, tokens: impl Iterator<Item = &'t str>) -> String {
        let spell = |word: &str| if self.is_name(word) { word.to_owned() } else { word.to_lowercase() };
        tokens.map(spell).collect::<Vec<_>>().join(" ")
    }

    /// Whether the text has a word of the skill's name that most other skills lack.
    fn has_name_word(&self, text: &str) -> bool {
        let most = (self.survey.members.len() / 3).max(ALWAYS_RARE);
        let is_own = |word: &String| {
            self.name_words.contains(word) && !english::is_vague(word) && self.claims_on(word) <= most
        };
        content_words(text).iter().any(is_own)
    }

    /// Whether the text has a word that few other skills describe themselves with.
    fn is_telling(&self, text: &str) -> bool {
        let most = (self.survey.members.len() / RARITY).max(ALWAYS_RARE);
        self.has_name_word(text)
            || content_words(text).iter().any(|word| !english::is_vague(word) && self.claims_on(word) <= most)
    }

    fn claims_on(&self, word: &str) -> usize {
        self.claims.get(word).copied().unwrap_or(0)
    }
}
