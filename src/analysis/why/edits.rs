//! The small edits that might bring a request to its skill.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::analysis::repair::Edit;
use crate::analysis::survey::{Member, PhraseFinder, Survey};
use crate::analysis::trial::View;
use crate::search::{WORD_BYTES, ends};
use crate::skill::keys;
use crate::text::{collapse, spaced_words, terms};

/// The most phrases of a request that are tried.
const MAX_PHRASES: usize = 3;
const MAX_PHRASE_WORDS: usize = 3;
/// A longer request would crowd a description.
const MAX_QUOTED_CHARS: usize = 120;

pub struct ProposedEdit<'a> {
    pub kind: &'static str,
    pub summary: String,
    /// The skill whose file it changes.
    pub member: &'a Member,
    pub edit: Edit,
    /// Whether any other change that mends the request is better.
    pub is_last_resort: bool,
}

/// For each kind of edit, its alternatives from the smallest up.
pub fn proposed_edits<'a>(
    survey: &Survey,
    member: &'a Member,
    rival: Option<&'a Member>,
    request: &str,
    view: View,
) -> Vec<Vec<ProposedEdit<'a>>> {
    let request = collapse(request);
    let phrases = key_phrases(survey, member, rival, &request);
    let sentence = |kind, member: &'a Member, sentence: String| ProposedEdit {
        kind,
        summary: format!("end the description of {} with: {sentence}", member.id()),
        member,
        edit: Edit::ExtendDescription(sentence),
        is_last_resort: false,
    };
    let also = |phrase| sentence("description", member, format!("Also use for {phrase}."));
    let mut descriptions: Vec<ProposedEdit> = phrases.iter().map(also).collect();
    if request.chars().count() <= MAX_QUOTED_CHARS && !request.contains('"') {
        let quoting = sentence("description", member, format!("Use for requests such as \"{request}\"."));
        // An example does the same without adding to what an agent reads in every request.
        descriptions.push(ProposedEdit { is_last_resort: view == View::Whole, ..quoting });
    }
    let mut kinds = vec![descriptions];
    if let Some(rival) = rival {
        let name = survey.reference_to(rival, member.number);
        let boundaries = phrases.iter().map(|phrase| format!("Not for {phrase}; use {name} instead."));
        kinds.push(boundaries.map(|text| sentence("boundary", rival, text)).collect());
    }
    if view == View::Descriptions {
        return kinds;
    }

    if let Some(present) = house_triggers(member) {
        let add = |phrase: &String| ProposedEdit {
            kind: "trigger",
            summary: format!("add the trigger `{phrase}`"),
            member,
            edit: Edit::SetTriggers([&present[..], std::slice::from_ref(phrase)].concat()),
            is_last_resort: false,
        };
        kinds.push(phrases.iter().map(add).collect());
    }
    if let Some((rival, present)) = rival.and_then(|rival| Some((rival, house_triggers(rival)?))) {
        let spaced = spaced_words(&request);
        let held =
            present.iter().filter(|trigger| present.len() > 1 && spaced.contains(&spaced_words(trigger)));
        let remove = |trigger: &String| ProposedEdit {
            kind: "rival-trigger",
            summary: format!("take the trigger `{trigger}` from {}", rival.id()),
            member: rival,
            edit: Edit::SetTriggers(present.iter().filter(|other| *other != trigger).cloned().collect()),
            is_last_resort: false,
        };
        kinds.push(held.take(MAX_PHRASES).map(remove).collect());
    }
    let summary = "add the request as an example".to_owned();
    kinds.push(vec![ProposedEdit {
        kind: "example",
        summary,
        member,
        edit: Edit::AddExample(request),
        is_last_resort: false,
    }]);
    kinds
}

fn house_triggers(member: &Member) -> Option<Vec<String>> {
    member.root.at(keys::HOUSE_TRIGGERS)?;
    Some(member.written_triggers().into_iter().map(|(text, _)| text).collect())
}

/// The request's phrases that the skill's body uses and its description lacks, the most telling first.
///
/// A phrase that the body uses too is a term of the subject, and not just the way that one person put it.
fn key_phrases(survey: &Survey, member: &Member, rival: Option<&Member>, request: &str) -> Vec<String> {
    let request = ends(request, WORD_BYTES);
    let tokens: Vec<&str> = request.split_inclusive([' ', ',', '?', '!', ';', ':', '(', ')', '"']).collect();
    let is_word = |token: &str| {
        token.starts_with(char::is_alphabetic)
            && token.ends_with(char::is_alphanumeric)
            && !terms(token).is_empty()
    };
    let described = spaced_words(&format!("{} {}", member.skill.description, member.terms().join(", ")));
    let mut seen = HashSet::new();
    let mut phrases = Vec::new();
    for run in (1..=MAX_PHRASE_WORDS).flat_map(|length| tokens.windows(length)) {
        let phrase = run.concat().trim_end_matches(|c: char| !c.is_alphanumeric()).to_owned();
        // A lone word is a term only if it is written as a name.
        let is_term = run.len() > 1 || phrase.chars().skip(1).any(char::is_uppercase);
        let spaced = spaced_words(&phrase);
        if is_term
            && phrase.split(' ').all(is_word)
            && !phrase.contains([',', ';', ':', '"', '(', ')'])
            && !described.contains(&spaced)
            && member.calibrator(&survey.policy).score(&phrase).passes()
            && seen.insert(spaced)
        {
            phrases.push(phrase);
        }
    }
    let finder = PhraseFinder::new(&phrases.iter().map(|phrase| spaced_words(phrase)).collect::<Vec<_>>());
    let own = finder.counts_in(member.body_words());
    let theirs = finder.counts_in(rival.map_or("", Member::body_words));
    let mut telling: Vec<usize> = (0..phrases.len()).filter(|&at| own[at] > theirs[at]).collect();
    telling.sort_by_key(|&at| Reverse((own[at] - theirs[at]) * phrases[at].split(' ').count()));
    telling.into_iter().take(MAX_PHRASES).map(|at| phrases[at].clone()).collect()
}
