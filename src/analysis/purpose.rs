//! What each skill says of itself: its description, less what speaks of other skills and what a generator wrote.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;

use super::english::{self, is_among};
use super::survey::{Member, Survey};
use crate::text::{clipped, collapse, spaced_words, split_description, template_subject};

/// No more of a description is read.
const MAX_CHARS: usize = 2048;
/// Words that this many skills have are boilerplate: a run of `RUN_WORDS`, or a whole text around their own names.
const MIN_HOLDERS: usize = 8;
const RUN_WORDS: usize = 5;

/// What ends a sentence or an aside.
static CLAUSE_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"[.;]["'”]? | \(|\)[., ]"#).expect("a valid pattern"));

pub struct Purposes {
    /// There is one for each skill.
    pub texts: Vec<String>,
    /// The number of skills that have each frame in their descriptions or triggers.
    frames: HashMap<String, usize>,
}

impl Purposes {
    pub fn new(survey: &Survey) -> Self {
        let mut purposes = Self { texts: Vec::new(), frames: HashMap::default() };
        for member in &survey.members {
            let name = spaced_words(member.folder());
            let texts = member.terms().into_iter().chain([member.skill.description.as_str()]);
            for frame in texts.filter_map(|text| frame(text, &name)) {
                *purposes.frames.entry(frame).or_default() += 1;
            }
        }
        let own = |member: &Member| {
            let is_generated = purposes.is_boilerplate(member, &member.skill.description);
            if is_generated { String::new() } else { clauses(survey, member).0 }
        };
        purposes.texts = without_common_runs(&survey.members.iter().map(own).collect::<Vec<_>>());
        purposes
    }

    /// Whether many skills put the words of this text around their names.
    pub fn is_boilerplate(&self, member: &Member, text: &str) -> bool {
        let holders = frame(text, &spaced_words(member.folder())).and_then(|frame| self.frames.get(&frame));
        holders.is_some_and(|&count| count >= MIN_HOLDERS)
    }
}

/// What a description says that the skill is for, and apart from that, its clauses that hand over to other skills.
pub fn clauses(survey: &Survey, member: &Member) -> (String, String) {
    let texts = [member.skill.description.trim_end().trim_end_matches('.'), &member.skill.when_to_use];
    let text = split_description(&clipped(&collapse(&texts.join(". ")), MAX_CHARS)).favouring;
    let (mut own, mut others) = (String::new(), String::new());
    let mut start = 0;
    for end in CLAUSE_END.find_iter(&text).map(|found| found.end()).chain([text.len()]) {
        let clause = &text[start..end];
        if start > 0 && hands_over(survey, member, clause) {
            others += clause;
            own += ". ";
        } else {
            own += clause;
        }
        start = end;
    }
    (own, others)
}

fn hands_over(survey: &Survey, member: &Member, clause: &str) -> bool {
    let words: Vec<&str> =
        clause.split_whitespace().map(|token| token.trim_matches(|c: char| !c.is_alphanumeric())).collect();
    let is_another_skill = |word: &str| {
        let named = survey.resolver.candidates(member.id(), word);
        !named.is_empty() && !member.is_called(word)
    };
    // A name of one word is too often just a word, unless the clause ends with it.
    let points_away = |at: usize| {
        words[at.saturating_sub(2)..at].iter().any(|cue| is_among(cue, "use see prefer try run to by"))
            && (words[at].contains('-') || (at + 1 == words.len() && is_among(words[at - 1], "use see")))
            && is_another_skill(words[at])
    };
    ["For ", "Related", "See ", "Pairs "].iter().any(|opener| clause.trim_start().starts_with(opener))
        || (words.contains(&"instead") && !clause.contains("instead of"))
        || (0..words.len()).any(points_away)
}

/// The text with a gap for the name. The name alone, or in a template that takes a noun, has no frame.
fn frame(text: &str, name: &str) -> Option<String> {
    let spaced = spaced_words(text);
    let is_sound = spaced == name
        || (!spaced.starts_with(" how ") && template_subject(spaced.trim()) == Some(name.trim()));
    (!is_sound && spaced.contains(name)).then(|| spaced.replace(name, " _ "))
}

/// Each text with a mark in the place of each word that it shares in a run with many others.
///
/// Small words stay, since they show the grammar of what follows.
fn without_common_runs(texts: &[String]) -> Vec<String> {
    let tokens: Vec<Vec<&str>> = texts.iter().map(|text| text.split_whitespace().collect()).collect();
    let mut counts: HashMap<&[&str], usize> = HashMap::default();
    for distinct in tokens.iter().collect::<HashSet<_>>() {
        distinct.windows(RUN_WORDS).for_each(|run| *counts.entry(run).or_default() += 1);
    }
    let cleaned = |tokens: &Vec<&str>| {
        let mut kept = tokens.clone();
        let common = tokens.windows(RUN_WORDS).enumerate().filter(|(_, run)| counts[run] >= MIN_HOLDERS);
        for at in common.flat_map(|(start, _)| start..start + RUN_WORDS) {
            if !english::ends_phrase(tokens[at]) && !is_among(tokens[at], "skill ask asked want") {
                kept[at] = if tokens[at].ends_with('.') { "." } else { "," };
            }
        }
        kept.join(" ")
    };
    tokens.iter().map(cleaned).collect()
}
