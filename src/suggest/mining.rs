//! Candidate triggers from a skill's own text: terms from its body, and actions from its description.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::survey::{Member, Survey};
use crate::text::{collapse, content_words, is_stop, spaced_words, split_description};

const MAX_TERM_TOKENS: usize = 3;
/// Distinct terms counted in one body.
const MAX_CANDIDATES: usize = 2000;
/// With `how do I` before it, an action of three words makes the six that a trigger may have.
const MAX_OBJECT_TOKENS: usize = 2;
/// Verbs that open a task. Only these make an action, since a wrong guess reads as nonsense.
const VERBS: &str = include_str!("verbs.txt");
/// Words, beside the stop words, at which a verb's object ends.
const OBJECT_ENDS: &str = "about across after against all before between but each if including like not over so such than then through under via while within without";

pub struct Mined {
    pub text: String,
    pub origin: &'static str,
    /// Whether the name or description has all of its words.
    pub is_central: bool,
}

/// The body's distinctive headings, bold spans and capitalised names, the most telling first.
pub fn terms(survey: &Survey, member: &Member) -> Vec<Mined> {
    let is_copy =
        |other: &Member| other.body_hash == member.body_hash && other.skill.name != member.skill.name;
    if survey.members.iter().any(is_copy) {
        return Vec::new();
    }
    let mut seen = HashSet::new();
    let mut found = spans(member.body());
    found.retain(|(text, _)| is_term(text) && seen.insert(spaced_words(text)));
    found.truncate(MAX_CANDIDATES);
    let (holding, _) =
        survey.bodies_holding(&found.iter().map(|(text, _)| text.as_str()).collect::<Vec<_>>());

    let skills = survey.members.len();
    let central: HashSet<String> =
        content_words(&format!("{} {}", member.skill.name, member.skill.description)).into_iter().collect();
    let mut scored = Vec::new();
    for ((text, origin), holding) in found.into_iter().zip(holding) {
        let occurrences = member.body_words().matches(spaced_words(&text).trim_end()).count();
        if occurrences >= 2 && (1..=(skills / 20).max(3)).contains(&holding) {
            let score = (1.0 + (occurrences as f64).ln()) * (1.0 + skills as f64 / holding as f64).ln();
            let is_central = content_words(&text).iter().all(|word| central.contains(word));
            scored.push((score, Mined { text, origin, is_central }));
        }
    }
    scored.sort_by(|a, b| b.1.is_central.cmp(&a.1.is_central).then(b.0.total_cmp(&a.0)));
    scored.into_iter().map(|(_, mined)| mined).collect()
}

/// Headings, bold spans and tokens with two capitals, outside code.
fn spans(markdown: &str) -> Vec<(String, &'static str)> {
    let (mut found, mut open, mut in_code) = (Vec::new(), Vec::<String>::new(), false);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Start(Tag::Heading { .. } | Tag::Strong) => open.push(String::new()),
            Event::End(TagEnd::Heading(_)) => found.extend(open.pop().map(|text| (text, "a heading"))),
            Event::End(TagEnd::Strong) => found.extend(open.pop().map(|text| (text, "bold text"))),
            Event::Text(text) | Event::Code(text) if !in_code => {
                open.last_mut().into_iter().for_each(|span| span.push_str(&text));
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
    let forms = verb_forms();
    let purpose =
        split_description(&format!("{}. {}", member.skill.description, member.skill.when_to_use)).favouring;
    let sentences =
        member.skill.triggers.iter().map(|trigger| trigger.text.as_str()).chain(purpose.split(". "));
    let mut found = Vec::new();
    for clause in sentences
        .flat_map(|sentence| sentence.split([',', ';', ':', '(', ')', '"', '“', '”', '—', '–', '\n']))
    {
        let tokens: Vec<&str> = clause.trim_end_matches(['.', ' ']).split_whitespace().collect();
        for (at, token) in tokens.iter().enumerate() {
            let Some(verb) = forms.get(&token.to_lowercase()) else { continue };
            let before = at.checked_sub(1).map(|before| tokens[before].to_lowercase());
            let after_cue = before.as_deref().is_some_and(|word| ["to", "when", "for"].contains(&word));
            // Elsewhere most of these verbs are as likely nouns, as in "tables, test data and logs".
            let opens_sentence =
                at == 0 && (token.starts_with(char::is_uppercase) || member.terms().contains(&clause));
            let is_gerund = token.ends_with("ing") && before.is_none_or(|word| word == "and" || word == "or");
            if after_cue || opens_sentence || is_gerund {
                found.extend(object(&tokens[at + 1..]).map(|object| format!("{verb} {object}")));
            }
        }
    }
    found
}

/// Each verb under its plain, `-s` and `-ing` forms.
fn verb_forms() -> HashMap<String, &'static str> {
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
    VERBS.split_whitespace().flat_map(forms).collect()
}

/// The noun phrase that opens `tokens`, if it is short enough to be kept whole.
fn object(tokens: &[&str]) -> Option<String> {
    let article =
        tokens.first().filter(|first| ["a", "an", "the", "my"].contains(&first.to_lowercase().as_str()));
    let ends = |token: &&&str| {
        is_stop(&token.to_lowercase()) || OBJECT_ENDS.split(' ').any(|end| token.eq_ignore_ascii_case(end))
    };
    let rest = &tokens[usize::from(article.is_some())..];
    let mut words: Vec<&str> = rest.iter().take_while(|token| !ends(token)).copied().collect();
    // In "fast and safe builds" the object has not ended yet.
    let is_cut = words.len() == 1 && matches!(rest.get(1), Some(&("and" | "or")));
    if is_cut || words.is_empty() || words.len() > MAX_OBJECT_TOKENS || !is_term(&words.join(" ")) {
        return None;
    }
    words.splice(..0, article.copied().filter(|_| words.len() < MAX_OBJECT_TOKENS));
    Some(lower_plain_words(&words.join(" ")))
}
