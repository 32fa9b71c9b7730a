//! The little grammar that drafting and naming need: verbs, and the words that end a phrase or say nothing.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::text::{TASK_VERBS, is_stop};

/// Words, beside the stop words, at which a noun phrase ends.
const PHRASE_ENDS: &str = "about above across after against all also among any around asks based before behind \
    below between beyond both but covers during each either etc even every has have if include includes including \
    inside instead its like mentions more most need needs no not off once one only onto other out outside over per plus \
    rather requiring says so some someone such toward towards than their them then these they those through triggers two under \
    until up upon user users versus via vs want wants was were whether while who whose will within without";
/// Praise and filler that may stand before a noun, and that nobody asks with.
const PRAISE: &str = "accurate actionable advanced appropriate basic beautiful better clean clear common complete \
    complex comprehensive concise consistent core correct current custom detailed different effective efficient \
    entire essential excellent existing expert fast flexible full general good great high-quality idiomatic \
    intelligent key large main matching modern multiple new official optimal own powerful production-grade \
    production-ready professional proper pure real relevant reliable rich right robust same scalable several \
    simple single smart specific standard structured systematic various wide";
/// Nouns that fit any subject.
const VAGUE: &str = "action activity advice app application approach area aspect base capability case change code \
    component concept content context decision detail development element error example feature file framework \
    functionality fundamental guidance guide guideline idea implementation information input issue item key \
    knowledge level library logic management method mode need operation option output overview part pattern \
    phase platform point practice principle problem process project purpose question reference request \
    requirement resource result rule scenario section service set setup skill solution source step stuff summary \
    support system task technique term thing time tip tool topic type usage value version way work workflow";
/// Names that turn up in any library, and so stand for no one skill.
const EVERYDAY_NAMES: &str = "ai api apis ci cd claude cli cpu css csv english github html http https id ide \
    javascript json linux llm llms macos markdown mcp os python readme rest sdk skill sql typescript ui url \
    urls ux windows xml yaml";
/// The people that a skill plays, who are no subject to ask about.
const ROLES: &str = "advisor analyst architect assistant coach coder consultant developer engineer expert guide \
    mentor specialist strategist";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VerbForm {
    Plain,
    ThirdPerson,
    Gerund,
}

static VERB_FORMS: LazyLock<HashMap<String, (&str, VerbForm)>> = LazyLock::new(|| {
    let mut forms = HashMap::new();
    for verb in TASK_VERBS.split_whitespace().chain(include_str!("verbs.txt").split_whitespace()) {
        let (stem, last) = verb.split_at(verb.len() - 1);
        let third = [format!("{verb}s"), format!("{verb}es"), format!("{stem}ies")];
        let gerund = [format!("{verb}{last}ing"), format!("{}ing", verb.trim_end_matches('e'))];
        forms.extend(third.map(|form| (form, (verb, VerbForm::ThirdPerson))));
        forms.extend(gerund.map(|form| (form, (verb, VerbForm::Gerund))));
        forms.insert(verb.to_owned(), (verb, VerbForm::Plain));
    }
    forms
});

/// The verb that this word may be a form of.
pub fn verb(word: &str) -> Option<(&'static str, VerbForm)> {
    VERB_FORMS.get(&word.to_lowercase()).copied()
}

/// The verb that a word such as "generator" or "formatter" is made from.
pub fn agent_verb(word: &str) -> Option<&'static str> {
    let stem = word.strip_suffix("er").or_else(|| word.strip_suffix("or")).filter(|stem| stem.is_ascii())?;
    let spellings = [stem, &format!("{stem}e"), &stem[..stem.len().saturating_sub(1)]];
    spellings.into_iter().filter_map(verb).find(|(_, form)| *form == VerbForm::Plain).map(|(verb, _)| verb)
}

/// "a" or "an". Initials are read letter by letter.
pub fn article_for(word: &str) -> &'static str {
    let lower = word.to_lowercase();
    let has_vowel = if word.contains(char::is_lowercase) {
        lower.starts_with(['a', 'e', 'i', 'o', 'u'])
            && !["us", "uni", "ut"].iter().any(|u| lower.starts_with(u))
    } else {
        lower.starts_with(['a', 'e', 'f', 'h', 'i', 'l', 'm', 'n', 'o', 'r', 's', 'x'])
    };
    if has_vowel { "an" } else { "a" }
}

pub fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| word.eq_ignore_ascii_case(listed))
}

pub fn ends_phrase(word: &str) -> bool {
    is_stop(&word.to_lowercase()) || is_among(word, PHRASE_ENDS)
}

pub fn is_praise(word: &str) -> bool {
    is_among(word, PRAISE)
}

pub fn is_role(word: &str) -> bool {
    is_among(word, ROLES)
}

pub fn is_vague(word: &str) -> bool {
    let singulars = [
        Some(word.to_owned()),
        word.strip_suffix('s').map(str::to_owned),
        word.strip_suffix("es").map(str::to_owned),
    ];
    let from_ies = word.strip_suffix("ies").map(|stem| format!("{stem}y"));
    singulars.into_iter().chain([from_ies]).flatten().any(|form| is_among(&form, VAGUE))
}

pub fn is_everyday_name(word: &str) -> bool {
    is_among(word, EVERYDAY_NAMES)
}

/// Whether a word can end a noun phrase, as far as its ending tells.
pub fn may_be_noun(word: &str) -> bool {
    let is_modifier =
        word.len() > 5 && ["ly", "ed", "ous", "ful", "less"].iter().any(|ending| word.ends_with(ending));
    !is_modifier && !is_praise(word) && !ends_phrase(word)
}

/// Whether a word's ending makes it likelier to be an adjective than a noun.
pub fn is_adjective(word: &str) -> bool {
    word.len() > 5 && ["al", "ive", "ble", "ic"].iter().any(|ending| word.ends_with(ending))
}

/// Whether a token is one word or name, with nothing of code or markup in it.
pub fn is_plain(token: &str) -> bool {
    token.starts_with(char::is_alphanumeric)
        && token.contains(char::is_alphabetic)
        && token.ends_with(|c: char| c.is_alphanumeric() || "+#".contains(c))
        && token.chars().all(|c| c.is_alphanumeric() || "-.+#".contains(c))
}

/// A sentence's parts between commas, brackets, "and" and "or", as tokens.
pub fn items(sentence: &str) -> Vec<Vec<&str>> {
    let mut items = Vec::new();
    for part in sentence.split([',', ';', ':', '(', ')', '—', '–', '"', '“', '”']) {
        let tokens: Vec<&str> = part.split_whitespace().map(|token| token.trim_matches(['`', '*'])).collect();
        let joined = tokens.split(|token| is_among(token, "and or and/or & - --"));
        items.extend(joined.filter(|item| !item.is_empty()).map(<[&str]>::to_vec));
    }
    items
}

pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(". ").flat_map(|part| part.split(['\n', '?', '!']));
    parts.map(|sentence| sentence.trim().trim_end_matches('.'))
}
