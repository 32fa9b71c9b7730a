//! The questions that can be put with a skill's words, where they are grammatical.

use super::actions::{Action, actions};
use super::mining::{Mined, Miner, NAME, OCCASIONS};
use super::subject::technologies;
use crate::analysis::english::{self, VerbForm, is_among};
use crate::analysis::lexicon;
use crate::text::{content_words, words};

/// A description with one of these offers advice on how a thing is done well.
const ADVICE: [&str; 5] = ["best practice", "conventions", "guidelines", "idiomatic", "patterns"];

impl Miner<'_> {
    /// The `how do I` questions of its description, its name, its triggers, its requests and its occasions.
    pub fn questions(&self) -> Vec<Mined> {
        let found = |text, origin| actions(text).into_iter().map(move |action| (action, origin));
        let all = found(&self.purpose, "its description")
            .chain(self.action_in_name().map(|action| (action, NAME)))
            .chain(self.member.skill.triggers.iter().flat_map(|own| found(&own.text, "its triggers")))
            .chain(self.requests.iter().flat_map(|request| found(request, "its requests")))
            .chain(found(&self.occasions, OCCASIONS));
        all.filter_map(|(action, origin)| self.question(action, origin)).collect()
    }

    /// The action that its name says, as `fix-grammar`, `executing-plans` and `logo-designer` do.
    fn action_in_name(&self) -> Option<Action> {
        let name = self.spoken_name();
        let ((first, after), (last, before)) = (name.split_first()?, name.split_last()?);
        if self.is_order(first) {
            return Action::on(first, after);
        }
        if let Some((verb, VerbForm::Gerund)) = english::verb(first) {
            // "Testing patterns" are not patterns that are tested.
            let is_object = lexicon::is_verb(first) && !english::is_vague(last);
            return Action::on(verb, after).filter(|_| is_object);
        }
        // A "web search researcher" does not research searches, so the description has to agree.
        let (verb, head) = (english::agent_verb(last)?, content_words(before.last()?));
        let said = words(&self.purpose);
        let takes_it = |at: usize| {
            let goes_on = |word: &&String| !english::ends_phrase(word) || is_among(word, "a an the and or");
            english::verb(&said[at]).is_some_and(|(found, _)| found == verb)
                && said[at + 1..].iter().take_while(goes_on).any(|word| content_words(word) == head)
        };
        Action::on(verb, before).filter(|_| (0..said.len()).any(takes_it))
    }

    fn question(&self, mut action: Action, origin: &'static str) -> Option<Mined> {
        let words: Vec<&str> = action.object.iter().map(String::as_str).collect();
        action.drop_first(self.idle_words(&words));
        let excess = action.excess();
        if excess > 0
            && origin != OCCASIONS
            && let Some(text) = action.order().filter(|_| self.is_whole_topic(&action.object))
        {
            return Some(Mined { text, origin, is_central: true });
        }
        // A long object still says the same without its first words, if the rest is a term of the subject.
        action.drop_first(excess);
        let (first, head) = (action.object.first()?.clone(), action.object.last()?.clone());
        let object = action.object.join(" ");
        let is_grammatical = self.is_name(&head)
            || (lexicon::is_noun(&head) && (action.has_article() || self.needs_no_article(&object)));
        let is_attested = self.uses(&object) > 0 || (excess == 0 && origin != OCCASIONS);
        // What is left of "Amazon Web Services" is no name.
        let splits_name = excess > 0 && self.is_name(&first) && !self.has_product(&object);
        if !is_grammatical || !is_attested || splits_name {
            return None;
        }
        let is_central = match &self.product {
            Some(product) if self.has_product(&object) => !product.is_shared || object != product.name,
            Some(product) => {
                let is_plain = !action.object.iter().any(|word| self.is_name(word));
                action.qualify(&product.prefix);
                let is_said =
                    self.says(&action.object.join(" ")) && self.may_follow_product(&object, product);
                if !is_plain || !is_said || action.excess() > 0 {
                    return None;
                }
                true
            }
            None => self.is_central(&object) && (first != head || self.is_whole_subject(&head)),
        };
        let stands_alone = first != head && excess == 0 && origin != OCCASIONS && self.is_jargon(&object);
        (is_central || stands_alone).then(|| Mined { text: action.question(), origin, is_central })
    }

    /// Whether an object is a noun phrase that needs no article, and has two words of the skill's name.
    fn is_whole_topic(&self, object: &[String]) -> bool {
        let (text, head) = (object.join(" "), object.last().map_or("", String::as_str));
        self.name_words_in(&text) > 1 && lexicon::is_noun(head) && self.needs_no_article(&text)
    }

    /// "help with" and a term of its subject.
    pub fn plea_about(&self, term: &Mined) -> Option<Mined> {
        let words: Vec<&str> = term.text.split(' ').collect();
        let (first, head) = (words[0], *words.last()?);
        let is_name = self.is_name(head) || self.product.as_ref().is_some_and(|own| own.name.ends_with(head));
        let has_verb = self.is_order(first)
            || (english::verb(first).is_some() && is_name && first != head && !self.is_name(first))
            || words[1..]
                .iter()
                .any(|word| english::verb(word).is_some() && !lexicon::is_noun(word) && !is_name);
        let reads_well =
            (is_name || self.needs_no_article(&term.text) || (first != head && lexicon::is_noun(head)))
                && !has_verb
                && !words.iter().any(|word| english::ends_phrase(word) && *word != "and")
                && english::agent_verb(head).is_none()
                && !english::is_role(head);
        (term.is_central && term.text.is_ascii() && reads_well)
            .then(|| Mined { text: format!("help with {}", term.text), ..*term })
    }

    /// The questions that suit a whole subject: how to use a product, and how a thing is done well.
    pub fn general_questions(&self, subject: &Mined) -> Vec<Mined> {
        // A law or a standard is not something that one uses.
        let is_tool =
            |name: &str| technologies(name).count() > 0 || self.member.body_words().contains(" install ");
        let is_product = self
            .product
            .as_ref()
            .is_some_and(|product| product.name == subject.text && is_tool(&product.name));
        let purpose = english::sentences(&self.purpose).next().unwrap_or_default().to_lowercase();
        let is_advice = ADVICE.iter().any(|word| purpose.contains(word) && !subject.text.contains(word))
            && self.plea_about(subject).is_some();
        let openers = [(is_product, "how do I use"), (is_advice, "best practices for")];
        let suited = openers.into_iter().filter(|(suits, _)| *suits);
        suited.map(|(_, opener)| Mined { text: format!("{opener} {}", subject.text), ..*subject }).collect()
    }

    /// "what is" and its subject, if its text speaks of that as one named thing or one practice.
    pub fn definition(&self, subject: &Mined) -> Option<Mined> {
        let text = &subject.text;
        let (front, head) = text.rsplit_once(' ').unwrap_or(("", text));
        let is_practice = !front.is_empty() && lexicon::needs_no_article(head) && !lexicon::is_plural(head);
        let is_counted = self.says(&format!("{} {text}", english::article_for(text)));
        let has_verb = front.split(' ').any(|word| word.ends_with("ing"));
        let is_one_thing = (is_practice && !is_counted) || (self.is_name(head) && !lexicon::is_plural(head));
        (is_one_thing && !has_verb && self.says(text) && self.plea_about(subject).is_some())
            .then(|| Mined { text: format!("what is {text}"), ..*subject })
    }

    /// Whether a noun phrase can stand bare, by its last word or because its description has it so.
    fn needs_no_article(&self, phrase: &str) -> bool {
        let head = phrase.rsplit(' ').next().unwrap_or(phrase);
        let is_said_bare = |item: Vec<&str>| {
            let object = item.get(1..).unwrap_or_default();
            let length = object.iter().position(|word| english::ends_phrase(word)).unwrap_or(object.len());
            english::verb(item[0]).is_some()
                && object[..length].last().is_some_and(|last| last.eq_ignore_ascii_case(head))
        };
        lexicon::needs_no_article(head)
            || (lexicon::commonness(head) == 0
                && english::sentences(&self.purpose).flat_map(english::items).any(is_said_bare))
    }
}
