//! What people do with a skill, as a verb and its whole object, from its "use when" clauses and from requests.
//!
//! A phrase is left out wherever its reading is in doubt, since a missing trigger costs less than a garbled one.

use crate::analysis::english::{self, VerbForm, is_among};

/// With `how do I` before them, this many words make the six that a trigger may have.
const MAX_WORDS: usize = 3;

/// A verb in its plain form, with its object.
pub struct Action {
    pub verb: String,
    /// The object without its article.
    pub object: Vec<String>,
    article: Option<String>,
}

impl Action {
    pub fn text(&self) -> String {
        let words = [&self.verb].into_iter().chain(&self.article).chain(&self.object);
        words.map(String::as_str).collect::<Vec<_>>().join(" ")
    }
}

/// The actions in a text, in its own order.
pub fn actions(text: &str) -> Vec<Action> {
    let mut found = Vec::new();
    for sentence in english::sentences(text) {
        let items = english::items(sentence);
        // The form that the verbs of the present list have, as in "when writing tests, fixing bugs or ...".
        let mut listed: Option<VerbForm> = None;
        for (place, item) in items.iter().enumerate() {
            let opens = english::verb(item[0]).filter(|&(_, form)| {
                if place == 0 { form != VerbForm::Gerund } else { listed == Some(form) }
            });
            let cued = (1..item.len()).find_map(|at| Some((at, cued_verb(&item[..at], item[at])?)));
            let Some((at, (verb, form))) = cued.or(opens.map(|verb| (0, verb))) else {
                // Most plain verbs are nouns too, so only a list of gerunds goes on after something else.
                listed = listed.filter(|&form| form == VerbForm::Gerund);
                continue;
            };
            listed = Some(form);
            let next_is_verb =
                |next: &Vec<&str>| english::verb(next[0]).is_some_and(|(_, next)| next == form);
            found.extend(action(verb, &item[at + 1..], items.get(place + 1).is_none_or(next_is_verb)));
        }
    }
    found
}

/// The verb that `word` is, if the words before it call for one.
fn cued_verb(before: &[&str], word: &str) -> Option<(&'static str, VerbForm)> {
    let (verb, form) = english::verb(word)?;
    let is_cued = match (form, before) {
        (VerbForm::Plain, [.., wish, "to"]) => {
            is_among(wish, "want wants ask asks asked need needs how trying skill use")
        }
        (VerbForm::Plain, [.., "do" | "can", "I" | "i" | "we"] | [.., "help" | "Help", "me"]) => true,
        (VerbForm::Gerund, [.., cue]) if is_among(cue, "when whenever") => true,
        (VerbForm::Gerund, [.., "user" | "you", "is" | "are"]) => true,
        (VerbForm::Gerund, [.., cue, "for"]) => is_among(cue, "use skill guide guidance"),
        _ => false,
    };
    is_cued.then_some((verb, form))
}

/// `is_last` says that no further noun follows these tokens, with which they might share their head.
fn action(verb: &str, tokens: &[&str], is_last: bool) -> Option<Action> {
    let (verb, rest) = match tokens {
        [particle @ ("up" | "out" | "down" | "back"), rest @ ..] => (format!("{verb} {particle}"), rest),
        _ => (verb.to_owned(), tokens),
    };
    let (article, rest) = match rest {
        [article @ ("a" | "an" | "the" | "my"), rest @ ..] => (Some(*article), rest),
        ["your" | "their", rest @ ..] => (Some("my"), rest),
        _ => (None, rest),
    };
    let (phrase, after) =
        rest.split_at(rest.iter().position(|word| english::ends_phrase(word)).unwrap_or(rest.len()));
    let object = &phrase[phrase.iter().take_while(|word| english::is_praise(word)).count()..];
    let head = *object.last()?;
    let is_whole = match after.first() {
        // These carry the point, as in "convert images to text".
        Some(next) => !is_among(next, "of to into as from between"),
        // In "REST and GraphQL APIs" the first object has not ended yet.
        None => is_last || head.ends_with('s') || (object.len() > 1 && article.is_some()),
    };
    let is_clean = object.iter().all(|word| english::is_plain(word)) && english::may_be_noun(head);
    let length = verb.split(' ').count() + usize::from(article.is_some()) + object.len();
    let article = article.map(|article| match article {
        "a" | "an" if object.len() < phrase.len() => {
            if object[0].to_lowercase().starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" }
        }
        other => other,
    });
    (is_whole && is_clean && length <= MAX_WORDS).then(|| Action {
        verb,
        object: object.iter().map(|&word| word.to_owned()).collect(),
        article: article.map(str::to_owned),
    })
}
