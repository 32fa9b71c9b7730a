//! The terms that stand for a skill: noun phrases of its text, weighed by its body and by the rest of its library.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::mining::{Mined, Miner, NAME, OCCASIONS};
use super::subject::technologies;
use crate::analysis::english::{self, VerbForm};
use crate::analysis::lexicon;
use crate::analysis::survey::{PhraseFinder, is_broad_share};
use crate::text::{content_words, is_stop, spaced_words};

const MAX_TERM_WORDS: usize = 3;
/// The most distinct terms that are counted in one body.
const MAX_CANDIDATES: usize = 500;
/// The most other skills that may describe themselves with a term of this one's subject.
const MAX_CLAIMS: usize = 4;

/// A list of terms without quotes, as in "Triggers on caching, Redis and eviction".
static TERM_LIST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:triggers? on|triggered by|mentions?|asks? about|keywords?:)\s+(.+)")
        .expect("a valid pattern")
});

/// Where a term was found.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TermSource {
    List,
    Requests,
    Title,
    FirstSentence,
    Description,
    Tags,
    Occasions,
    Heading,
}

impl TermSource {
    /// What it adds to a term's score.
    fn weight(self) -> f32 {
        match self {
            Self::List => 2.5,
            Self::Requests | Self::Title => 1.5,
            Self::FirstSentence => 1.0,
            Self::Description | Self::Tags => 0.5,
            Self::Occasions => -0.5,
            Self::Heading => -1.0,
        }
    }

    fn origin(self) -> &'static str {
        match self {
            Self::List | Self::FirstSentence | Self::Description => "its description",
            Self::Requests => "its requests",
            Self::Title => "its title",
            Self::Tags => "its tags",
            Self::Occasions => OCCASIONS,
            Self::Heading => "a heading",
        }
    }
}

struct FoundTerm {
    text: String,
    source: TermSource,
    /// Whether it was cut from a longer run of words, so that only the body can vouch for it.
    is_part: bool,
}

impl Miner<'_> {
    /// Its name as a term, with its product if the name leaves that out.
    pub fn subject(&self) -> Option<Mined> {
        let mut words = self.spoken_name();
        let (first, head) = (words.first()?.clone(), words.last()?.clone());
        // With a product before it, "speech to text" would be a phrase that fits no template.
        let takes_product = !self.has_product(&words.join(" ")) && !words.iter().any(|word| is_stop(word));
        let is_product = |word: &str| self.product.as_ref().is_some_and(|product| product.name == word);
        let is_thing = is_product(&head) || self.is_name(&head) || lexicon::is_noun(&head) || head == "user";
        if let Some(product) = self.product.as_ref().filter(|_| takes_product) {
            let takes_object = words.len() > 1 && self.is_order(&first);
            words.insert(usize::from(takes_object), product.name.clone());
        }
        let says_enough = match (&words[..], &self.product) {
            ([_], Some(product)) => !product.is_shared || content_words(&self.member.skill.name).len() == 1,
            ([word], None) => !lexicon::is_too_common_alone(word) && !english::is_everyday_name(word),
            _ => true,
        };
        (is_thing && says_enough).then(|| Mined { text: words.join(" "), origin: NAME, is_central: true })
    }

    /// The terms that stand for this skill and no other, the most telling first.
    pub fn terms(&self) -> Vec<Mined> {
        let mut seen = HashSet::new();
        let mut found = self.found_terms();
        found.sort_by_key(|term| term.is_part);
        found.retain(|term| self.is_term(&term.text) && seen.insert(content_words(&term.text)));
        found.truncate(MAX_CANDIDATES);
        // Without its ending, a phrase finds its singular and its plural.
        let stem = |term: &FoundTerm| spaced_words(&term.text).trim_end().trim_end_matches('s').to_owned();
        let stems: Vec<String> = found.iter().map(stem).collect();
        let finder = PhraseFinder::new(&stems);
        let uses = finder.counts_in(if self.is_from_template { "" } else { self.member.body_words() });
        let mut claims = vec![0; found.len()];
        for other in self.others() {
            let said = spaced_words(&format!("{} {}", other.skill.name, other.skill.description));
            finder.found_in(&said).into_iter().for_each(|term| claims[term] += 1);
        }
        let (holding, bodies) =
            self.survey.bodies_with(&found.iter().map(|term| term.text.as_str()).collect::<Vec<_>>());

        let mut scored = Vec::new();
        for (at, term) in found.iter().enumerate() {
            // The "Native" of "React Native" is no term.
            let is_fragment = term.is_part
                && (0..found.len()).any(|longer| {
                    longer != at && stems[longer].contains(&stems[at]) && 3 * uses[longer] >= 2 * uses[at]
                });
            if is_fragment || uses[at] < self.least_uses(term) || claims[at] > MAX_CLAIMS {
                continue;
            }
            let is_shared = claims[at] > 1 || is_broad_share(holding[at], bodies);
            if let Some(mined) = self.tied_to_subject(term, is_shared) {
                let score = term.source.weight() + (1.0 + uses[at].min(12) as f32).ln()
                    - 0.5 * (holding[at].max(1) as f32).ln()
                    - 0.4 * claims[at] as f32
                    + 1.0 * f32::from(mined.is_central)
                    + 1.0 * f32::from(self.is_central(&term.text));
                scored.push((score, mined));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, mined)| mined).collect()
    }

    /// How often the body must use a run of words, to show that it is a term and not just the description's wording.
    fn least_uses(&self, FoundTerm { text, source, is_part }: &FoundTerm) -> usize {
        match source {
            TermSource::List | TermSource::Requests => 0,
            TermSource::Heading => 3,
            _ if *is_part || text.rsplit(' ').next().is_some_and(english::is_vague) => 3,
            _ => 2,
        }
    }

    /// The term with the skill's product before it, or as it is if it names the subject or can stand alone.
    ///
    /// One that other skills have a share in cannot.
    fn tied_to_subject(&self, term: &FoundTerm, is_shared: bool) -> Option<Mined> {
        let FoundTerm { text, source, is_part } = term;
        let mined = |text: String, is_central| Some(Mined { text, origin: source.origin(), is_central });
        let words: Vec<&str> = text.split(' ').collect();
        let has_name = words.iter().any(|word| self.is_name(word));
        let is_aside = *is_part || matches!(source, TermSource::Heading | TermSource::Occasions);
        // A product alone says too little where the skill is for one job with it, such as a migration.
        let is_name = |word: &str| self.is_name(word) || self.has_product(word);
        let lacks_job =
            || words.iter().all(|word| is_name(word)) && !self.spoken_name().iter().all(|word| is_name(word));
        let is_stray = || {
            let rest: Vec<&str> = words.iter().copied().filter(|word| !is_name(word)).collect();
            let is_ordinary = |word: &str| lexicon::commonness(word) > 0 && !self.is_in_name(word);
            let is_adjective =
                |word: &str| !lexicon::is_noun(word) && !word.ends_with("ed") && !word.ends_with("ing");
            matches!(rest[..], [word] if is_ordinary(word) && !lexicon::is_plural(word) && !word.ends_with("ing"))
                || rest.iter().any(|word| is_ordinary(word) && is_adjective(word))
        };
        match &self.product {
            Some(_) if lacks_job() => return None,
            // "Pytest fixtures" are things to ask about, where "Pytest gain" is two words that met by chance.
            Some(_) if is_stray() => return None,
            Some(product) if *text == product.name => {
                return mined(text.clone(), true).filter(|_| !product.is_shared);
            }
            Some(_) if self.has_product(text) => {
                return mined(text.clone(), true).filter(|_| words.len() > 1);
            }
            Some(product) if !has_name => {
                // Two words from the middle of a sentence are seldom a topic of the product.
                let is_whole = match words[..] {
                    [word] => lexicon::needs_no_article(word),
                    _ if *source == TermSource::Tags => false,
                    _ => *source == TermSource::List || self.lists(text) || self.name_words_in(text) > 0,
                };
                let fits = words.len() + product.prefix.split(' ').count() <= MAX_TERM_WORDS + 1;
                let suits = is_whole && fits && !is_aside && self.may_follow_product(text, product);
                return mined(format!("{} {text}", product.prefix), true).filter(|_| suits);
            }
            None if words.len() > 1 && self.is_central(text) => return mined(text.clone(), true),
            _ => {}
        }
        let is_asked = matches!(source, TermSource::List | TermSource::Requests);
        let stands_alone = match words[..] {
            // A technology that it only mentions is the subject of other skills.
            [word] => {
                lexicon::commonness(word) == 0
                    && !english::is_everyday_name(word)
                    && technologies(word).count() == 0
                    && (is_asked || (has_name && word.len() > 3 && self.uses(word) > 2))
            }
            _ if is_asked => !words.iter().all(|word| lexicon::is_everyday(word)),
            _ => self.is_jargon(text),
        };
        mined(text.clone(), false).filter(|_| stands_alone && !is_aside && !is_shared)
    }

    fn found_terms(&self) -> Vec<FoundTerm> {
        let whole = |text: String, source| FoundTerm { text, source, is_part: false };
        let mut found = Vec::new();
        for list in
            english::sentences(&self.purpose).filter_map(|sentence| TERM_LIST.captures(sentence)?.get(1))
        {
            let items = list
                .as_str()
                .split(',')
                .map(|item| item.trim().trim_start_matches("and ").trim_start_matches("or "));
            found.extend(items.map(|item| whole(item.trim_matches('`').to_owned(), TermSource::List)));
        }
        found.extend(self.repeated_in_requests().into_iter().map(|text| whole(text, TermSource::Requests)));
        let sections = &self.member.document.sections;
        if let Some(title) = self.title() {
            let in_title = self.noun_phrases(title, TermSource::Title);
            found.extend(in_title.into_iter().filter(|term| self.is_central(&term.text)));
        }
        for (place, sentence) in english::sentences(&self.purpose).enumerate() {
            let source = if place == 0 { TermSource::FirstSentence } else { TermSource::Description };
            found.extend(self.noun_phrases(sentence, source));
        }
        found.extend(self.member.skill.tags.iter().map(|tag| whole(tag.replace('-', " "), TermSource::Tags)));
        found.extend(self.noun_phrases(&self.occasions, TermSource::Occasions));
        for heading in sections.iter().filter_map(|section| section.headings.get(1..)?.last()) {
            let words = heading.trim_start_matches(|c: char| !c.is_alphabetic()).split_whitespace();
            found.push(whole(self.spelt(words), TermSource::Heading));
        }
        found
    }

    fn repeated_in_requests(&self) -> Vec<String> {
        let mut asked: HashMap<String, usize> = HashMap::new();
        for request in self.requests {
            let phrases = self.noun_phrases(request, TermSource::Requests).into_iter();
            for phrase in phrases.filter(|term| !term.is_part).map(|term| term.text).collect::<HashSet<_>>() {
                *asked.entry(phrase).or_default() += 1;
            }
        }
        let mut repeated: Vec<String> =
            asked.into_iter().filter(|(_, count)| *count > 1).map(|(phrase, _)| phrase).collect();
        repeated.sort();
        repeated
    }

    /// The runs of words between a text's verbs and small words, and those of their parts that might stand alone.
    fn noun_phrases(&self, text: &str, source: TermSource) -> Vec<FoundTerm> {
        let mut found = Vec::new();
        // A request is itself a question, and its terms come after the question word.
        let openers = match source {
            TermSource::Requests => "when whenever if",
            _ => "when whenever if that which who whether where why how so",
        };
        for sentence in english::sentences(text) {
            for (place, item) in english::items(sentence).into_iter().enumerate() {
                // What follows "when" is a clause, whose verb would be taken for a noun, unless it opens with a gerund.
                let is_clause = |two: &[&str]| english::is_among(two[0], openers) && !two[1].ends_with("ing");
                let item = &item[..item.windows(2).position(is_clause).unwrap_or(item.len())];
                for (order, run) in item.split(|word| english::ends_phrase(word)).enumerate() {
                    let opens_sentence = place == 0 && order == 0 && source != TermSource::Title;
                    let run = &run[usize::from(self.opens_with_verb(run, opens_sentence))..];
                    let run = &run[self.idle_words(run)..];
                    for end in 1..=run.len() {
                        // A word that only qualifies the next, like the "rate" of "rate limits", ends no term.
                        let may_end = run
                            .get(end)
                            .is_none_or(|next| english::is_vague(next) || self.has_product(run[end - 1]));
                        for start in (end.saturating_sub(MAX_TERM_WORDS)..end).filter(|_| may_end) {
                            let text = self.spelt(run[start..end].iter().copied());
                            found.push(FoundTerm { text, source, is_part: end - start < run.len() });
                        }
                    }
                }
            }
        }
        found
    }

    fn opens_with_verb(&self, run: &[&str], opens_sentence: bool) -> bool {
        let Some(&first) = run.first().filter(|first| !self.is_name(first)) else { return false };
        match english::verb(first) {
            // Most plain verbs are nouns too, as in "design tokens".
            Some((_, VerbForm::Plain)) => {
                opens_sentence || lexicon::is_verb(first) || !lexicon::is_noun(first)
            }
            Some(_) => run.len() > 1 || opens_sentence,
            // No list has every verb, and a description mostly opens with one.
            None => {
                let is_inflected = run.len() > 1 && (first.ends_with("ing") || lexicon::is_plural(first));
                (is_inflected || lexicon::is_verb(first) || (opens_sentence && run.len() == 1))
                    && !self.is_in_name(first)
            }
        }
    }

    /// Whether a run of words has the shape of a noun phrase.
    fn is_term(&self, text: &str) -> bool {
        let tokens: Vec<&str> = text.split(' ').collect();
        let Some((&head, modifiers)) = tokens.split_last() else { return false };
        let is_reference =
            |token: &str| token.contains('-') && !self.survey.resolver.candidates("", token).is_empty();
        let is_clean = |token: &&str| {
            self.is_package(token)
                || (english::is_plain(token) && !english::ends_phrase(token) && !is_reference(token))
        };
        // A plural before another word is a verb, or the subject of one.
        let may_modify = |word: &&str| {
            self.is_name(word)
                || self.is_in_name(word)
                || !(lexicon::is_plural(word)
                    || word.ends_with("ly")
                    || (lexicon::is_verb(word) && !lexicon::is_noun(word)))
        };
        // "Fresh subagent" says no more than "subagent" does.
        let is_padded = matches!(modifiers, [word] if lexicon::commonness(word) > 0
            && !lexicon::is_noun(word)
            && !self.is_name(word)
            && !self.is_in_name(word)
            && self.is_in_name(head));
        // In "planning starts" the last word is a verb.
        let is_clause = english::verb(head).is_some_and(|(_, form)| form == VerbForm::ThirdPerson)
            && modifiers.last().is_some_and(|word| word.ends_with("ing") || lexicon::is_verb(head))
            && !self.is_in_name(head);
        let is_name = (self.is_name(head) && !head.contains('-')) || self.has_product(head);
        tokens.len() <= MAX_TERM_WORDS
            && tokens.iter().all(is_clean)
            && modifiers.iter().all(may_modify)
            && (is_name || (lexicon::is_noun(head) && !head.contains(char::is_numeric)))
            && !english::is_among(head, "skill skills")
            && !english::is_role(head)
            && !is_clause
            && !is_padded
    }
}
