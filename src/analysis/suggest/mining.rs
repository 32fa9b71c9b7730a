//! TriggerCandidate triggers from a skill's own text: terms from its body, and actions from its description.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::analysis::survey::{Member, PhraseFinder, Survey};
use crate::text::{collapse, is_stop, spaced_words, split_description};

const MAX_TERM_TOKENS: usize = 3;
/// The most distinct terms that are counted in one body.
const MAX_CANDIDATES: usize = 2000;
/// A term is distinctive if at most one body in this many has it.
const RARITY: usize = 20;
/// In a small library, a term that this many bodies have still is.
const ALWAYS_RARE: usize = 3;
/// With `how do I` before it, an action of three words makes the six that a trigger may have.
const MAX_OBJECT_TOKENS: usize = 2;
/// Words, beside the stop words, at which a noun phrase ends: links, filler and praise.
const PHRASE_ENDS: &str = "about across after against all also any asks before between but covers each if including like \
    mentions need needs not over so such than their then through triggers under user users via want wants while within without \
    complete comprehensive effective efficient establishing full matching modern no own providing pure rich robust wide";

pub struct Mined {
    pub text: String,
    pub origin: &'static str,
    /// Whether the description has it too.
    pub is_central: bool,
}

/// The distinctive terms of its description and body, the most telling first.
pub fn terms(survey: &Survey, member: &Member) -> Vec<Mined> {
    let is_copy =
        |other: &Member| other.body_hash == member.body_hash && other.skill.name != member.skill.name;
    if survey.members.iter().any(is_copy) {
        return Vec::new();
    }
    let purpose = purpose(member);
    let mut seen = HashSet::new();
    let found = noun_phrases(&purpose).into_iter().chain(spans(member.body()));
    let found: Vec<(String, &str)> = found
        .filter(|(text, _)| is_term(text) && seen.insert(spaced_words(text)))
        .take(MAX_CANDIDATES)
        .collect();
    let texts: Vec<&str> = found.iter().map(|(text, _)| text.as_str()).collect();
    let (bodies, _) = survey.bodies_with(&texts);

    let phrases: Vec<String> = texts.iter().map(|text| spaced_words(text)).collect();
    let finder = PhraseFinder::new(&phrases);
    let in_purpose = finder.found_in(&spaced_words(&purpose));
    // A term that another skill describes itself with would take that skill's requests.
    let others = survey.members.iter().filter(|other| other.mirror_key != member.mirror_key);
    let claimed: HashSet<usize> =
        others.flat_map(|other| finder.found_in(&spaced_words(&other.skill.description))).collect();
    // Without its last space, a phrase also finds its plural.
    let stems: Vec<&str> = phrases.iter().map(|phrase| phrase.trim_end()).collect();
    let in_body = PhraseFinder::new(&stems).counts_in(member.body_words());
    let spellings = Spellings::of(member.body());

    let skills = survey.members.len();
    let most_bodies = (skills / RARITY).max(ALWAYS_RARE);
    let mut scored = Vec::new();
    for (at, (text, origin)) in found.into_iter().enumerate() {
        let is_central = in_purpose.contains(&at);
        let occurrences = in_body[at] + usize::from(is_central);
        // Outside the description a phrase is mostly a section's title, and a lone plain word is vague anywhere.
        let reads_as_term = if text.contains(' ') { is_central } else { spellings.is_name(&text) };
        if reads_as_term
            && !claimed.contains(&at)
            && occurrences >= 2
            && (1..=most_bodies).contains(&bodies[at])
        {
            let tf_idf = (1.0 + (occurrences as f64).ln()) * (1.0 + skills as f64 / bodies[at] as f64).ln();
            scored.push((tf_idf, Mined { text, origin, is_central }));
        }
    }
    scored.sort_by(|(a_score, a), (b_score, b)| {
        b.is_central.cmp(&a.is_central).then(b_score.total_cmp(a_score))
    });
    scored.into_iter().map(|(_, mined)| mined).collect()
}

fn purpose(member: &Member) -> String {
    split_description(&format!("{}. {}", member.skill.description, member.skill.when_to_use)).favouring
}

fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let parts = text
        .split(". ")
        .flat_map(|sentence| sentence.split([',', ';', ':', '(', ')', '"', '“', '”', '—', '–', '\n']));
    parts.map(|clause| clause.trim_end_matches(['.', ' ']))
}

/// How often a body has each word, by its exact spelling.
struct Spellings<'a>(foldhash::HashMap<&'a str, usize>);

impl<'a> Spellings<'a> {
    fn of(body: &'a str) -> Self {
        let mut counts = foldhash::HashMap::default();
        for token in body.split(|c: char| !c.is_alphanumeric() && c != '-') {
            *counts.entry(token).or_default() += 1;
        }
        Self(counts)
    }

    fn count(&self, word: &str) -> usize {
        self.0.get(word).copied().unwrap_or(0)
    }

    /// Whether a word has capitals because it is a name, rather than for emphasis or as a title.
    fn is_name(&self, word: &str) -> bool {
        let lower = word.to_lowercase();
        let is_plural_acronym =
            word.strip_suffix('s').is_some_and(|stem| stem.chars().all(char::is_uppercase));
        let is_title =
            word.contains('-') && word.split('-').all(|part| part.chars().skip(1).all(char::is_lowercase));
        word != lower && !is_plural_acronym && !is_title && self.count(word) > 2 * self.count(&lower)
    }
}

/// The runs of words between a description's stop words and verbs, and the names in it.
fn noun_phrases(description: &str) -> Vec<(String, &'static str)> {
    let mut found = Vec::new();
    for clause in clauses(description) {
        let tokens: Vec<&str> = clause.split_whitespace().collect();
        for run in tokens.split(|token| ends_phrase(token)) {
            let run = if run.first().is_some_and(|first| VERB_FORMS.contains_key(&first.to_lowercase())) {
                &run[1..]
            } else {
                run
            };
            found.extend((run.len() > 1).then(|| lower_plain_words(&run.join(" "))));
        }
        let is_capitalised = |token: &&str| {
            token.contains(char::is_uppercase) && !VERB_FORMS.contains_key(&token.to_lowercase())
        };
        let alone = tokens
            .chunk_by(|a, b| is_capitalised(a) && is_capitalised(b))
            .filter(|run| run.len() == 1 && is_capitalised(&run[0]));
        found.extend(alone.map(|run| run[0].to_owned()));
    }
    found.into_iter().map(|text| (text, "its description")).collect()
}

/// What people call its subject: the longest part of its name that its description uses as words.
///
/// A name like `acme-review-docs` is a label, and `what is acme review docs` is nothing that anyone asks.
pub fn subject(survey: &Survey, member: &Member) -> Option<String> {
    let parts: Vec<&str> = member.skill.name.split(['-', '_', ' ']).collect();
    // The whole of a short name will do if the body speaks of it in a sentence.
    let whole = parts.join(" ");
    if parts.len() == 1 || (is_term(&whole) && member.body().contains(&whole.to_lowercase())) {
        return Some(whole);
    }
    let purpose = purpose(member);
    let said: Vec<Vec<&str>> = clauses(&purpose).map(|clause| clause.split_whitespace().collect()).collect();
    let spellings = Spellings::of(member.body());
    let longest_first = (1..=MAX_TERM_TOKENS).rev().flat_map(|length| parts.windows(length));
    for run in longest_first {
        let mut windows = said.iter().flat_map(|clause| clause.windows(run.len()));
        let found = windows
            .find(|tokens| tokens.iter().zip(run).all(|(token, part)| token.eq_ignore_ascii_case(part)));
        let Some(found) = found.map(|tokens| tokens.join(" ")) else { continue };
        let is_verb =
            VERB_FORMS.get(&run[0].to_lowercase()).is_some_and(|verb| verb.eq_ignore_ascii_case(run[0]));
        if is_term(&found)
            && !is_verb
            && (run.len() > 1 || (spellings.is_name(&found) && !names_another_skill(survey, member, run[0])))
        {
            return Some(found);
        }
    }
    None
}

/// A word that other skills are named for too, like `api`, is not this one's subject.
fn names_another_skill(survey: &Survey, member: &Member, word: &str) -> bool {
    let others = survey.members.iter().filter(|other| other.skill.name != member.skill.name);
    others
        .flat_map(|other| other.skill.name.split(['-', '_', ' ']))
        .any(|part| part.eq_ignore_ascii_case(word))
}

fn ends_phrase(token: &str) -> bool {
    is_stop(&token.to_lowercase())
        || PHRASE_ENDS.split_whitespace().any(|end| token.eq_ignore_ascii_case(end))
}

/// Headings, bold spans and tokens with two capitals, outside code.
fn spans(markdown: &str) -> Vec<(String, &'static str)> {
    let mut found = Vec::new();
    let mut open: Vec<String> = Vec::new();
    let mut in_code = false;
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Start(Tag::Heading { .. } | Tag::Strong) => open.push(String::new()),
            Event::End(TagEnd::Heading(_)) => found.extend(open.pop().map(|text| (text, "a heading"))),
            Event::End(TagEnd::Strong) => found.extend(open.pop().map(|text| (text, "bold text"))),
            Event::Text(text) | Event::Code(text) if !in_code => {
                if let Some(span) = open.last_mut() {
                    span.push_str(&text);
                }
                let capitalised = text
                    .split_whitespace()
                    .filter(|token| token.chars().filter(|c| c.is_uppercase()).count() >= 2);
                found.extend(capitalised.map(|token| (token.to_owned(), "a name in the body")));
            }
            _ => {}
        }
    }
    let tidy = |text: &str| {
        collapse(
            text.trim_start_matches(|c: char| !c.is_alphabetic())
                .trim_end_matches(|c: char| !c.is_alphanumeric()),
        )
    };
    found.into_iter().map(|(text, origin)| (lower_plain_words(&tidy(&text)), origin)).collect()
}

/// `Rate Limits` becomes `rate limits`; `PromQL` stays.
fn lower_plain_words(text: &str) -> String {
    let word = |word: &str| {
        if word.chars().skip(1).any(char::is_uppercase) { word.to_owned() } else { word.to_lowercase() }
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

fn is_term(text: &str) -> bool {
    let is_word = |token: &str| {
        !is_stop(&token.to_lowercase())
            && token.starts_with(char::is_alphanumeric)
            && token.chars().all(|c| c.is_alphanumeric() || c == '-')
    };
    text.chars().count() > 2 && text.split(' ').count() <= MAX_TERM_TOKENS && text.split(' ').all(is_word)
}

/// The verb-and-object phrases in its triggers and description, those in the author's own order.
pub fn actions(member: &Member) -> Vec<String> {
    let purpose = purpose(member);
    let mut found = Vec::new();
    for clause in member.skill.triggers.iter().map(|trigger| trigger.text.as_str()).chain(clauses(&purpose)) {
        let tokens: Vec<&str> = clause.split_whitespace().collect();
        for (at, token) in tokens.iter().enumerate() {
            let Some(verb) = VERB_FORMS.get(&token.to_lowercase()) else { continue };
            let before = at.checked_sub(1).map(|before| tokens[before].to_lowercase());
            let after_cue = before.as_deref().is_some_and(|word| ["to", "when", "for"].contains(&word));
            // Elsewhere most of these verbs are as likely nouns, as in "tables, test data and logs".
            let opens_sentence =
                at == 0 && (token.starts_with(char::is_uppercase) || member.terms().contains(&clause));
            let is_gerund = token.ends_with("ing")
                && token.starts_with(char::is_lowercase)
                && before.is_none_or(|word| word == "and" || word == "or");
            if after_cue || opens_sentence || is_gerund {
                found.extend(object(&tokens[at + 1..]).map(|object| format!("{verb} {object}")));
            }
        }
    }
    found
}

/// Each verb under its plain, `-s` and `-ing` forms.
static VERB_FORMS: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let forms = |verb: &'static str| {
        let (stem, last) = verb.split_at(verb.len() - 1);
        let written = [
            verb.to_owned(),
            format!("{verb}s"),
            format!("{verb}es"),
            format!("{stem}ies"),
            format!("{verb}ing"),
            format!("{verb}{last}ing"),
            format!("{}ing", verb.trim_end_matches('e')),
        ];
        written.map(|form| (form, verb))
    };
    crate::text::TASK_VERBS.split_whitespace().flat_map(forms).collect()
});

/// The noun phrase that opens `tokens`, if it is short enough to be kept whole.
fn object(tokens: &[&str]) -> Option<String> {
    let article =
        tokens.first().filter(|first| ["a", "an", "the", "my"].contains(&first.to_lowercase().as_str()));
    let rest = &tokens[usize::from(article.is_some())..];
    let mut words: Vec<&str> =
        rest.iter().take(MAX_OBJECT_TOKENS + 1).take_while(|token| !ends_phrase(token)).copied().collect();
    // In "fast and safe builds" the object has not ended yet.
    let is_cut = words.len() == 1 && matches!(rest.get(1), Some(&("and" | "or")));
    if is_cut || words.is_empty() || words.len() > MAX_OBJECT_TOKENS || !is_term(&words.join(" ")) {
        return None;
    }
    words.splice(..0, article.copied().filter(|_| words.len() < MAX_OBJECT_TOKENS));
    Some(lower_plain_words(&words.join(" ")))
}
