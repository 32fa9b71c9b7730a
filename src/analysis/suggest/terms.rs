//! The terms that stand for a skill: noun phrases of its text, weighed by its body and by the rest of its library.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::mining::{Mined, Miner, OCCASIONS};
use crate::analysis::english::{self, VerbForm};
use crate::analysis::survey::{PhraseFinder, is_broad_share};
use crate::text::{content_words, spaced_words, words};

const MAX_TERM_WORDS: usize = 3;
/// The most distinct terms that are counted in one body.
const MAX_CANDIDATES: usize = 500;
/// The most other skills that may describe themselves with a term of this one's subject.
const MAX_CLAIMS: usize = 4;
/// A shorter word that is no name has too many meanings to stand alone.
const MIN_LONE_LETTERS: usize = 9;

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
    Name,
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
            Self::Requests | Self::Name | Self::Title => 1.5,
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
            Self::Name => "its name",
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
    /// The terms that stand for this skill and no other, the most telling first.
    ///
    /// Those that `will_be_weighed` by their meaning need less evidence from the body.
    pub fn terms(&self, will_be_weighed: bool) -> Vec<Mined> {
        let mut seen = HashSet::new();
        let mut found = self.found_terms();
        found.sort_by_key(|term| term.is_part);
        found.retain(|term| self.is_term(term) && seen.insert(content_words(&term.text)));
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
        for (at, FoundTerm { text, source, is_part }) in found.iter().enumerate() {
            let is_central = *source == TermSource::Name || self.has_name_word(text);
            let is_lone = !text.contains(' ');
            let has_name = text.split(' ').any(|word| self.is_name(word));
            // The body is the evidence that a run of words is a term, and that a name is more than an aside.
            let is_described = matches!(source, TermSource::FirstSentence | TermSource::Description);
            let has_vague_head = text.rsplit(' ').next().is_some_and(english::is_vague);
            let least_uses = match source {
                TermSource::List | TermSource::Name => 0,
                _ if will_be_weighed && is_described && !is_lone && !has_vague_head => usize::from(*is_part),
                TermSource::Heading => 3,
                _ if is_lone && !is_central => 3,
                TermSource::Occasions => 2,
                TermSource::Title if !is_part => 1,
                _ if *is_part || has_vague_head => 2,
                _ if is_central && is_described => 0,
                TermSource::Requests | TermSource::FirstSentence => 1,
                _ => 2,
            };
            let is_aside = !is_central
                && (*is_part
                    || has_vague_head
                    || matches!(source, TermSource::Heading | TermSource::Occasions)
                    || is_broad_share(holding[at], bodies));
            // The "Native" of "React Native" is no term.
            let is_fragment = *is_part
                && (0..found.len()).any(|longer| {
                    longer != at && stems[longer].contains(&stems[at]) && 3 * uses[longer] >= 2 * uses[at]
                });
            let most_claims =
                if is_central { MAX_CLAIMS } else { usize::from(!is_lone) + usize::from(will_be_weighed) };
            if uses[at] >= least_uses
                && !is_aside
                && !is_fragment
                && (claims[at] <= most_claims || *source == TermSource::Name)
            {
                let score = source.weight() + (1.0 + uses[at].min(12) as f32).ln()
                    - 0.5 * (holding[at].max(1) as f32).ln()
                    - 0.4 * claims[at] as f32
                    + 1.5 * f32::from(is_central)
                    + 0.7 * f32::from(has_name);
                scored.push((score, Mined { text: text.clone(), origin: source.origin(), is_central }));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, mined)| mined).collect()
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
        found.extend(self.name_as_phrase().map(|text| whole(text, TermSource::Name)));
        let sections = &self.member.document.sections;
        if let Some(title) = sections.iter().find_map(|section| section.headings.first()) {
            let in_title = self.noun_phrases(title, TermSource::Title);
            found.extend(in_title.into_iter().filter(|term| self.has_name_word(&term.text)));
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

    /// Its name as words, if its description has them all. Otherwise the name is a label that nobody says.
    fn name_as_phrase(&self) -> Option<String> {
        let described: Vec<&str> = self.purpose.split(|c: char| !c.is_alphanumeric()).collect();
        let words = words(&self.member.skill.name);
        let said = |word: &String| described.iter().copied().find(|token| token.eq_ignore_ascii_case(word));
        let said: Vec<&str> = words.iter().map(said).collect::<Option<_>>()?;
        (said.len() > 1).then(|| self.spelt(said.into_iter()))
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
        for sentence in english::sentences(text) {
            for (place, item) in english::items(sentence).into_iter().enumerate() {
                // What follows "when" is a clause, whose verb would be taken for a noun, unless it opens with a gerund.
                let is_clause =
                    |two: &[&str]| english::is_among(two[0], "when whenever if") && !two[1].ends_with("ing");
                let item = &item[..item.windows(2).position(is_clause).unwrap_or(item.len())];
                for (order, run) in item.split(|word| english::ends_phrase(word)).enumerate() {
                    let opens_sentence = place == 0 && order == 0 && source != TermSource::Title;
                    let is_verb = |word: &&str| match english::verb(word) {
                        Some((_, form)) => run.len() > 2 || opens_sentence || form != VerbForm::Plain,
                        // No list has every verb, and a description mostly opens with one.
                        None if run.len() > 2 && word.ends_with("ing") => !self.has_name_word(word),
                        None => {
                            opens_sentence
                                && (run.len() == 1 || word.ends_with('s'))
                                && !self.has_name_word(word)
                        }
                    };
                    let run = &run[usize::from(run.first().is_some_and(is_verb))..];
                    let is_praise =
                        |at: &usize| english::is_praise(run[*at]) && !self.is_compound(&run[*at..]);
                    let run = &run[(0..run.len()).take_while(is_praise).count()..];
                    for end in 1..=run.len() {
                        // A word that only qualifies the next, like the "rate" of "rate limits", ends no term.
                        let may_end = run
                            .get(end)
                            .is_none_or(|next| english::is_vague(next) || self.is_name(run[end - 1]));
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

    fn is_term(&self, FoundTerm { text, source, .. }: &FoundTerm) -> bool {
        let tokens: Vec<&str> = text.split(' ').collect();
        // A package such as `google/wire` is a name, though it has a slash.
        if tokens.len() == 1 && text.matches('/').count() == 1 {
            return text.split('/').all(|part| english::is_plain(part) && self.is_in_name(part));
        }
        let is_reference =
            |token: &str| token.contains('-') && !self.survey.resolver.candidates("", token).is_empty();
        let is_clean = tokens.len() <= MAX_TERM_WORDS
            && tokens.iter().all(|token| {
                english::is_plain(token) && !english::ends_phrase(token) && !is_reference(token)
            });
        let is_listed = *source == TermSource::List;
        let reads_as_term = match tokens[..] {
            [word] => {
                let is_subject = word.len() >= MIN_LONE_LETTERS && self.is_whole_subject(word);
                word.len() > 2
                    && (is_listed || is_subject || self.is_name(word))
                    && !english::is_everyday_name(word)
                    && !english::is_vague(word)
                    && english::may_be_noun(word)
                    && english::verb(word).is_none()
            }
            [.., head] => {
                let is_version = head.starts_with(char::is_numeric) && !head.contains(char::is_uppercase);
                english::may_be_noun(head)
                    && !is_version
                    && !english::is_among(head, "skill skills guide")
                    && (self.is_name(head) || !english::is_adjective(head))
            }
            [] => false,
        };
        is_clean && reads_as_term && (is_listed || *source == TermSource::Name || self.is_telling(text))
    }
}
