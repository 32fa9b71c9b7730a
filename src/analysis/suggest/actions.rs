//! What people do with a skill, as a verb and its whole object, from its "use when" clauses and from requests.
//!
//! A phrase is left out wherever its reading is in doubt, since a missing trigger costs less than a garbled one.

use crate::analysis::english::{self, VerbForm, is_among};
use crate::analysis::lexicon;

/// With `how do I` before them, this many words make the six that a trigger may have.
const MAX_WORDS: usize = 3;
/// The longest object of an order.
const MAX_ORDERED_WORDS: usize = 4;

/// A verb in its plain form, with its object.
pub struct Action {
    verb: String,
    article: Option<&'static str>,
    /// The object without its article.
    pub object: Vec<String>,
}

impl Action {
    /// A verb with the object that a skill's name gives it, and the article that this needs.
    pub fn on(verb: &str, object: &[String]) -> Option<Self> {
        let head = object.last()?;
        let is_counted = !lexicon::needs_no_article(head) && lexicon::commonness(head) > 0;
        let article = is_counted.then(|| english::article_for(&object[0]));
        let is_clean = !object.iter().any(|word| english::ends_phrase(word))
            && (is_counted || lexicon::needs_no_article(head));
        is_clean.then(|| Self { verb: verb.to_owned(), article, object: object.to_vec() })
    }

    pub fn has_article(&self) -> bool {
        self.article.is_some()
    }

    /// Puts a name before the object.
    pub fn qualify(&mut self, name: &str) {
        self.object.splice(..0, name.split(' ').map(str::to_owned));
        self.match_article();
    }

    /// The number of words that it has too many for a trigger.
    pub fn excess(&self) -> usize {
        let length = self.verb.split(' ').count() + usize::from(self.article.is_some()) + self.object.len();
        length.saturating_sub(MAX_WORDS)
    }

    /// Takes words from the front of the object.
    pub fn drop_first(&mut self, count: usize) {
        self.object.drain(..count.min(self.object.len()));
        self.match_article();
    }

    fn match_article(&mut self) {
        if let (Some("a" | "an"), Some(first)) = (self.article, self.object.first()) {
            self.article = Some(english::article_for(first));
        }
    }

    /// The action as one would order it, which leaves room for a longer object than a question does.
    pub fn order(&self) -> Option<String> {
        let fits = self.article.is_none() && self.object.len() <= MAX_ORDERED_WORDS;
        fits.then(|| format!("{} {}", self.verb, self.object.join(" ")))
    }

    pub fn question(&self) -> String {
        let words = ["how do I", &self.verb].into_iter().chain(self.article);
        words.chain(self.object.iter().map(String::as_str)).collect::<Vec<_>>().join(" ")
    }
}

/// The actions in a text, in its own order.
pub fn actions(text: &str) -> Vec<Action> {
    let mut found = Vec::new();
    let is_list = text.contains('\n');
    for sentence in english::sentences(text) {
        let items = english::items(sentence);
        // The form that the verbs of the present list have, as in "when writing tests, fixing bugs or ...".
        let mut listed: Option<VerbForm> = None;
        for (place, item) in items.iter().enumerate() {
            let opens = english::verb(item[0]).filter(|&(_, form)| place == 0 || listed == Some(form));
            // A gerund that opens a sentence may be a noun, as in "Testing patterns for React".
            let opens = opens.filter(|&(_, form)| place > 0 || form != VerbForm::Gerund || is_list);
            let cued = (1..item.len()).find_map(|at| Some((at, cued_verb(&item[..at], item[at])?)));
            let Some((at, (verb, form))) = cued.or(opens.map(|verb| (0, verb))) else {
                // Most plain verbs are nouns too, so only a list of gerunds goes on after something else.
                let is_cue = matches!(item[..], [.., last] if is_among(last, "when whenever for"));
                let has_gerund = item.windows(2).any(|two| two[0] == "when" && two[1].ends_with("ing"));
                let goes_on = is_cue || has_gerund || listed == Some(VerbForm::Gerund);
                listed = goes_on.then_some(VerbForm::Gerund);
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
        ["a", rest @ ..] => (Some("a"), rest),
        ["an", rest @ ..] => (Some("an"), rest),
        ["the", rest @ ..] => (Some("the"), rest),
        ["my" | "your" | "their", rest @ ..] => (Some("my"), rest),
        _ => (None, rest),
    };
    let (object, after) =
        rest.split_at(rest.iter().position(|word| english::ends_phrase(word)).unwrap_or(rest.len()));
    let head = *object.last()?;
    let is_whole = match after.first() {
        // These carry the point, as in "convert images to text".
        Some(next) => !is_among(next, "of to into onto as from between against"),
        // In "REST and GraphQL APIs" the first object has not ended yet.
        None => is_last || head.ends_with('s') || (object.len() > 1 && article.is_some()),
    };
    // In "generate reports showing trends" the object ends before the second verb.
    let has_verb =
        object[..object.len() - 1].windows(2).any(|two| two[0].ends_with('s') && two[1].ends_with("ing"));
    let is_clean =
        object.iter().all(|word| english::is_plain(word)) && english::may_be_noun(head) && !has_verb;
    (is_whole && is_clean).then(|| Action {
        verb,
        article,
        object: object.iter().map(|&word| word.to_owned()).collect(),
    })
}
