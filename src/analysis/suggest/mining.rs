//! One skill's text beside its library, and the questions that can be put with its words.

use std::collections::{HashMap, HashSet};

use super::actions::{Action, actions};
use crate::analysis::english::{self, VerbForm};
use crate::analysis::survey::{Member, Survey};
use crate::skill::parse;
use crate::text::{clipped, collapse, content_words, spaced_words, split_description};

/// A word sets a skill apart if at most one description in this many has it.
const RARITY: usize = 12;
/// In a small library, a word that this many descriptions have still does.
const ALWAYS_RARE: usize = 2;
/// No more of a description, or of a "When to use" section, is mined.
const MAX_MINED_CHARS: usize = 3000;
/// Words are looked for together in this much of a body.
const MAX_SEARCHED_BYTES: usize = 1 << 17;
/// The endings of nouns that need no article, as in "help with caching".
const BARE_ENDINGS: [&str; 9] = ["s", "ing", "tion", "sion", "ment", "ity", "ance", "ence", "ery"];

/// The origin of what comes from a "When to use" section.
pub const OCCASIONS: &str = "when to use it";

pub struct Mined {
    pub text: String,
    pub origin: &'static str,
    /// Whether it has a telling word of the skill's name.
    pub is_central: bool,
}

/// One skill's text, beside the rest of its library.
pub struct Miner<'a> {
    pub(super) survey: &'a Survey,
    pub(super) member: &'a Member,
    /// Requests that the skill should answer.
    pub(super) requests: &'a [String],
    /// Its description, less what it is not for.
    pub(super) purpose: String,
    /// The text under its "When to use" heading.
    pub(super) occasions: String,
    /// Whether another skill has its body, which then says nothing of this one.
    pub(super) is_from_template: bool,
    /// How often its body has each word, by its exact spelling.
    spellings: foldhash::HashMap<&'a str, usize>,
    /// The words of its description that open no sentence, as they are spelt.
    mid_sentence: HashSet<String>,
    name_words: Vec<String>,
    /// The number of other skills whose names and descriptions have each word.
    claims: HashMap<String, usize>,
}

impl<'a> Miner<'a> {
    /// A description that `is_boilerplate` is not mined.
    pub fn new(survey: &'a Survey, member: &'a Member, requests: &'a [String], is_boilerplate: bool) -> Self {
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
        let purpose = split_description(&clipped(&description, MAX_MINED_CHARS)).favouring;
        // A sentence that hands over to another skill is about that one.
        let is_own = |sentence: &&str| !sentence.starts_with("For ") && !sentence.starts_with("Related");
        let sentences: Vec<&str> = english::sentences(&purpose).filter(is_own).collect();
        let later_tokens = sentences.iter().flat_map(|sentence| sentence.split_whitespace().skip(1));
        let bare = |token: &str| token.trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
        let is_twin =
            |other: &Member| other.body_hash == member.body_hash && other.skill.name != member.skill.name;
        let is_from_template = survey.members.iter().any(is_twin);
        let occasions = if is_from_template { String::new() } else { parse::occasions(&member.document) };
        Self {
            survey,
            member,
            requests,
            purpose: if is_boilerplate { String::new() } else { sentences.join(". ") },
            occasions: clipped(&occasions, MAX_MINED_CHARS),
            is_from_template,
            spellings,
            mid_sentence: later_tokens.map(bare).collect(),
            name_words: content_words(&member.skill.name),
            claims,
        }
    }

    /// The questions that its description, its requests and its occasions put, those about its own subject first.
    pub fn questions(&self) -> Vec<Mined> {
        let requests = self.requests.iter().map(|request| (request.as_str(), "its requests"));
        let texts = [(self.purpose.as_str(), "its description")].into_iter().chain(requests);
        let mut found = Vec::new();
        for (text, origin) in texts.chain([(self.occasions.as_str(), OCCASIONS)]) {
            found.extend(actions(text).into_iter().filter_map(|action| self.question(action, origin)));
        }
        found.sort_by_key(|mined| !mined.is_central);
        found
    }

    fn question(&self, mut action: Action, origin: &'static str) -> Option<Mined> {
        let words: Vec<&str> = action.object.iter().map(String::as_str).collect();
        let is_praise = |at: &usize| english::is_praise(words[*at]) && !self.is_compound(&words[*at..]);
        let praise = (0..words.len()).take_while(is_praise).count();
        action.drop_first(praise);
        // A long object still says the same without its first words, if the rest is a term of the subject.
        let excess = action.excess();
        action.drop_first(excess);
        let words: Vec<&str> = action.object.iter().map(String::as_str).collect();
        let object = words.join(" ");
        let is_central = self.has_name_word(&object);
        let says_enough = match words[..] {
            [] => false,
            [word] => {
                is_central
                    && !english::is_everyday_name(word)
                    && (self.is_name(word) || self.is_whole_subject(word))
            }
            [.., head] => is_central || (!english::is_vague(head) && self.is_telling(&object)),
        };
        let least_uses = if excess > 0 || origin == OCCASIONS { 1 } else { usize::from(!is_central) };
        let is_aside = !is_central && (excess > 0 || origin == OCCASIONS);
        (says_enough && !is_aside && self.uses(&object) >= least_uses).then(|| Mined {
            text: action.question(),
            origin,
            is_central,
        })
    }

    /// "help with" and a term of its subject, where that is grammatical.
    pub fn plea_about(&self, term: &Mined) -> Option<Mined> {
        let words: Vec<&str> = term.text.split(' ').collect();
        let head = *words.last()?;
        let opens_with_verb = english::verb(words[0]).is_some_and(|(_, form)| form == VerbForm::Plain);
        let is_bare = BARE_ENDINGS.iter().any(|ending| head.ends_with(ending)) || self.is_said_bare(&words);
        let reads_well = (self.is_name(head) || is_bare || head.contains('/'))
            && (!opens_with_verb || head.ends_with("ing"));
        let is_subject = words.iter().all(|word| self.is_in_name(word) || self.is_name(word))
            || words.iter().filter(|word| self.is_in_name(word)).count() > 1;
        (term.is_central && is_subject && reads_well && term.text.is_ascii())
            .then(|| Mined { text: format!("help with {}", term.text), ..*term })
    }

    /// Whether its description has these words as a whole object with no article, as in "Brew green tea".
    fn is_said_bare(&self, words: &[&str]) -> bool {
        english::sentences(&self.purpose).flat_map(english::items).any(|item| {
            let object = item.get(1..).unwrap_or_default();
            let length = object.iter().position(|word| english::ends_phrase(word)).unwrap_or(object.len());
            english::verb(item[0]).is_some()
                && object[..length].join(" ").eq_ignore_ascii_case(&words.join(" "))
        })
    }

    /// The library's skills, but for this one and its namesakes.
    pub(super) fn others(&self) -> impl Iterator<Item = &Member> {
        self.survey.members.iter().filter(|other| other.skill.name != self.member.skill.name)
    }

    /// How often its body has a phrase, in the singular or the plural.
    fn uses(&self, phrase: &str) -> usize {
        let body = self.member.body_words();
        let searched = &body[..body.floor_char_boundary(MAX_SEARCHED_BYTES)];
        searched.matches(spaced_words(phrase).trim_end().trim_end_matches('s')).count()
    }

    /// Whether the first two words belong together, as in "smart contracts".
    pub(super) fn is_compound(&self, words: &[&str]) -> bool {
        words.len() > 1 && self.uses(&words[..2].join(" ")) > 2
    }

    pub(super) fn is_in_name(&self, text: &str) -> bool {
        content_words(text).iter().all(|word| self.name_words.contains(word))
    }

    /// Whether a word is all that the skill's name says of its subject.
    pub(super) fn is_whole_subject(&self, word: &str) -> bool {
        let said =
            self.name_words.iter().filter(|own| !english::is_vague(own) && english::verb(own).is_none());
        said.eq(&content_words(word))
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
    pub(super) fn is_name(&self, word: &str) -> bool {
        let first = word.split(|c: char| !c.is_alphanumeric()).next().unwrap_or(word);
        let count = |word: &str| self.spellings.get(word).copied().unwrap_or(0);
        let has_inner_capital =
            first.chars().skip(1).any(char::is_uppercase) && first.contains(char::is_lowercase);
        // In a description, a capital that opens no sentence marks a name.
        let is_marked = self.mid_sentence.contains(word);
        let is_initials = is_marked && (2..=3).contains(&first.len()) && !first.contains(char::is_lowercase);
        let lower = first.to_lowercase();
        first != lower
            && (has_inner_capital
                || (is_initials && !english::is_praise(first))
                || (is_marked && self.is_whole_subject(word))
                || (is_marked && 3 * count(first) > count(&lower))
                || count(first) > 2 * count(&lower).max(1))
    }

    /// The words in lower case, but for names.
    pub(super) fn spelt<'t>(&self, tokens: impl Iterator<Item = &'t str>) -> String {
        let spell = |word: &str| if self.is_name(word) { word.to_owned() } else { word.to_lowercase() };
        tokens.map(spell).collect::<Vec<_>>().join(" ")
    }

    /// Whether the text has a word of the skill's name that most other skills lack.
    pub(super) fn has_name_word(&self, text: &str) -> bool {
        let most = (self.survey.members.len() / 3).max(ALWAYS_RARE);
        let is_own = |word: &String| {
            self.name_words.contains(word) && !english::is_vague(word) && self.claims_on(word) <= most
        };
        content_words(text).iter().any(is_own)
    }

    /// Whether the text has a word that few other skills describe themselves with.
    pub(super) fn is_telling(&self, text: &str) -> bool {
        let most = (self.survey.members.len() / RARITY).max(ALWAYS_RARE);
        self.has_name_word(text)
            || content_words(text).iter().any(|word| !english::is_vague(word) && self.claims_on(word) <= most)
    }

    fn claims_on(&self, word: &str) -> usize {
        self.claims.get(word).copied().unwrap_or(0)
    }
}
