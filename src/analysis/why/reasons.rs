//! Putting into words what the ranker's signals say of two skills.

use std::collections::HashSet;

use super::{DEPTH, Standing, WhyOptions};
use crate::analysis::english::ends_phrase;
use crate::analysis::routing::stands_for;
use crate::analysis::survey::Member;
use crate::analysis::trial::View;
use crate::search::{Answer, Hit};
use crate::skill::chunk::Card;
use crate::text::{spaced_words, terms, words};

/// A smaller lead in score explains nothing.
const LEAST_LEAD: f32 = 0.3;
const MAX_WORDS: usize = 6;

/// What holds `member` back, the weightiest first. `rival` is the skill that comes first in its place.
pub fn reasons(
    member: &Member,
    rival: Option<&Member>,
    answer: &Answer,
    standing: &Standing,
    options: &WhyOptions,
) -> Vec<String> {
    let view = options.view;
    // Two skills may have one folder's name.
    let are_namesakes = rival.is_some_and(|rival| rival.folder() == member.folder());
    let called = |skill: &Member| if are_namesakes { skill.id() } else { skill.folder() }.to_owned();
    let name = called(member);
    let mut reasons = Vec::new();
    if !member.skill.model_invocable {
        reasons.push(format!("{name} is marked `disable-model-invocation`, so no agent is offered it."));
        if options.hook.is_some() {
            return reasons;
        }
    }
    if standing.reached {
        return reasons;
    }
    let own = Vocabulary::of(member, view);
    let own_hit = answer.results.iter().find(|hit| stands_for(hit, member.id()));
    match (rival, own_hit, answer.results.first()) {
        (Some(rival), Some(own_hit), Some(first)) => {
            let names = [name.clone(), called(rival)];
            let comparison = RivalComparison { request: &answer.query, own: &own, rival, names, view };
            reasons.extend(comparison.leads(first, own_hit));
        }
        (_, None, _) => {
            reasons.push(format!("{name} is not among the {DEPTH} nearest skills, in words or in meaning."))
        }
        _ if standing.rank == Some(1) && answer.fits => {
            reasons.push(
                "A search finds it, but the hook speaks unasked, and so needs more evidence.".to_owned(),
            );
        }
        _ if standing.rank == Some(1) => {
            reasons.push(format!("{name} matches too weakly for a search to say that it fits."));
        }
        _ => {}
    }
    let lacking = quoted_words(&answer.query, |term| !own.card.contains(term) && !own.body.contains(term));
    let place = if view == View::Whole { "SKILL.md" } else { "description" };
    reasons.extend(lacking.map(|words| format!("The {place} of {name} never says {words}.")));
    reasons
}

/// The search terms of a skill.
struct Vocabulary {
    card: HashSet<String>,
    body: HashSet<String>,
    refused: HashSet<String>,
}

impl Vocabulary {
    fn of(member: &Member, view: View) -> Self {
        let card = Card::of(&member.skill);
        let (keywords, body) =
            if view == View::Whole { (card.keywords.as_str(), member.body()) } else { ("", "") };
        Self {
            card: terms(&[card.name.as_str(), &card.purpose, keywords].join("\n")).into_iter().collect(),
            body: terms(body).into_iter().collect(),
            refused: terms(&card.refused).into_iter().collect(),
        }
    }
}

struct RivalComparison<'a> {
    request: &'a str,
    own: &'a Vocabulary,
    rival: &'a Member,
    /// What the skill and its rival are called.
    names: [String; 2],
    view: View,
}

impl RivalComparison<'_> {
    /// One sentence for each kind of signal in which the rival leads, with the size of its lead.
    fn leads(&self, first: &Hit, own_hit: &Hit) -> Vec<String> {
        let Self { request, own, rival, names: [wanted, name], .. } = self;
        let theirs = Vocabulary::of(rival, self.view);
        let on_card = quoted_words(request, |term| theirs.card.contains(term) && !own.card.contains(term));
        let by_words = match on_card {
            Some(words) => format!("{name} describes itself with {words}, and {wanted} does not"),
            None => format!("{name} uses the request's words more"),
        };
        let spaced = spaced_words(request);
        let held = rival.terms().into_iter().find(|term| spaced.contains(&spaced_words(term)));
        let refused = quoted_words(request, |term| own.refused.contains(term) && !own.card.contains(term));
        let kinds = [
            ("words", by_words),
            ("meaning", format!("{name} is nearer to the request in meaning")),
            ("example", format!("{name} has an example request like this one")),
            (
                "trigger",
                format!(
                    "The request holds a trigger of {name}{}",
                    held.map(|term| format!(", `{term}`")).unwrap_or_default()
                ),
            ),
            (
                "refused",
                format!("{wanted} says that it is not for {}", refused.as_deref().unwrap_or("such requests")),
            ),
            ("ruled_out", format!("The request rules out what {wanted} is about")),
            ("technology", format!("The technologies that the request names suit {name} better")),
        ];
        let part = |hit: &Hit, kind: &str| -> f32 {
            hit.signals.iter().filter(|signal| signal.name.contains(kind)).map(|signal| signal.part).sum()
        };
        let mut leads: Vec<(f32, String)> = kinds
            .into_iter()
            .map(|(kind, sentence)| (part(first, kind) - part(own_hit, kind), sentence))
            .collect();
        leads.retain(|(lead, _)| *lead >= LEAST_LEAD);
        leads.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut sentences: Vec<String> =
            leads.into_iter().map(|(lead, sentence)| format!("{sentence} (+{lead:.1}).")).collect();
        if sentences.is_empty() {
            sentences.push(format!("{wanted} is all but level with {name}."));
        }
        sentences
    }
}

/// The request's first few words whose search terms pass the test, in backticks. Those like `each` tell nothing.
fn quoted_words(request: &str, test: impl Fn(&String) -> bool) -> Option<String> {
    let mut seen = HashSet::new();
    let passes = |word: &String| {
        !ends_phrase(word) && terms(word).pop().is_some_and(|term| test(&term) && seen.insert(term))
    };
    let found: Vec<String> =
        words(request).into_iter().filter(passes).take(MAX_WORDS).map(|word| format!("`{word}`")).collect();
    (!found.is_empty()).then(|| found.join(", "))
}
