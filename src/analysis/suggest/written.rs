//! The faults for which a phrase that the author wrote is left out of a draft.

use super::meaning::CardMeaning;
use super::mining::Miner;
use crate::analysis::english::{self, is_among};
use crate::analysis::lexicon;
use crate::error::Result;
use crate::skill::parse::SEPARATORS;
use crate::text::{is_stop, spaced_words, terms, words};

/// An unquoted item of a list with more words than this describes an occasion, and nobody would type it.
const MAX_LISTED_WORDS: usize = 6;
/// More everyday words than this can make a phrase that is particular.
const MAX_EVERYDAY_WORDS: usize = 2;
/// Words that mark a quotation as what someone types or sees.
const CUES: &str = "ask asks asked asking say says said mention mentions request requests user users trigger triggers \
    like such error errors message";

impl Miner<'_> {
    /// Why a phrase that its text gives as a trigger is not one that anybody would type for it.
    pub fn fault_of_quoted(&self, phrase: &str) -> Option<&'static str> {
        let tokens: Vec<&str> = phrase.split(' ').collect();
        let is_clause = tokens.len() > MAX_LISTED_WORDS || (tokens.len() > 3 && tokens[0].ends_with("ing"));
        let opening = tokens[..tokens.len().min(2)].join(" ");
        let text = &self.member.skill.description;
        let is_unquoted = text.match_indices(&opening).map(|(at, _)| text[..at].ends_with(' ')).min();
        let is_blank = |token: &&str| {
            let is_bracketed =
                token.starts_with(['[', '<', '{']) && token[1..].starts_with(char::is_lowercase);
            is_bracketed
                || ["X", "Y", "Z", "N"].contains(&token.trim_end_matches("'s"))
                || ["NNN", "XXX"].iter().any(|blank| token.contains(blank))
                || token.contains('…')
                || token.contains("...")
        };
        // These are the quotes of `a "telephone game" of hand-offs`, and not those of `a "disk full" error`.
        let is_figure = text.split_once(&format!(" \"{phrase}\" ")).is_some_and(|(before, after)| {
            (before.ends_with(" a") || before.ends_with(" an"))
                && !["error", "message", "warning", "request"].iter().any(|noun| after.starts_with(noun))
        });
        let is_choice = |token: &&str| {
            token.matches('/').count() > 1
                && token.split('/').all(|word| word.starts_with(char::is_lowercase) && !word.contains('.'))
        };
        let has_choices = phrase.contains("/ ")
            || (tokens.len() > 1 && tokens.iter().any(is_choice))
            || (is_unquoted == Some(true) && tokens.contains(&"or"));
        let spaced = spaced_words(phrase);
        if is_clause && is_unquoted == Some(true) {
            Some("it describes an occasion, and nobody would type it")
        } else if tokens.len() > 1 && tokens.iter().any(is_blank) {
            Some("it has a blank to fill in")
        } else if is_figure {
            Some("its description only uses it as a figure of speech")
        } else if !spaced_words(text).contains(&spaced) && self.is_remark(phrase) {
            Some("its body quotes this, but not as something that people ask")
        } else if is_among(tokens[tokens.len() - 1], "a an the to of about for from with")
            && !is_among(tokens[0], "what who which where")
        {
            Some("it stops short of its object")
        } else if has_choices || phrase.contains('|') || phrase.matches(SEPARATORS).count() > 1 {
            Some("it lists several things")
        } else if self.handed_over.contains(&spaced) && !spaced_words(&self.purpose).contains(&spaced) {
            Some("its description gives this to another skill")
        } else {
            None
        }
    }

    /// Whether its occasions quote a phrase in passing, as in `Thinking "skip it just this once"? Stop.`
    fn is_remark(&self, phrase: &str) -> bool {
        let is_request = |line: &str| {
            let rest = words(&line.replace(phrase, ""));
            rest.is_empty()
                || line.matches(['"', '“', '”']).count() > 2
                || rest.iter().any(|word| is_among(word, CUES))
        };
        self.occasions.lines().find(|line| line.contains(phrase)).is_some_and(|line| !is_request(line))
    }

    /// Whether a phrase is one that people say about anything, such as "done" or "what am I missing".
    ///
    /// `works` tells whether the ranker sends it to the skill.
    pub fn is_small_talk(
        &self,
        phrase: &str,
        works: Option<bool>,
        meaning: Option<&CardMeaning>,
    ) -> Result<bool> {
        let said: Vec<String> = words(phrase)
            .into_iter()
            .filter(|word| !is_stop(word) && !is_among(word, "am isn doesn don won t s"))
            .collect();
        let is_lone = !phrase.contains(' ');
        let name = terms(&self.member.skill.name);
        let is_everyday = said.len() <= MAX_EVERYDAY_WORDS
            && phrase.chars().all(|c| c.is_ascii_alphabetic() || " '".contains(c))
            && said.iter().all(|word| {
                if is_lone {
                    lexicon::is_too_common_alone(word)
                        || (lexicon::commonness(word) > 0
                            && !lexicon::is_noun(word)
                            && english::verb(word).is_some())
                } else {
                    lexicon::is_everyday(word)
                }
            })
            && !phrase.split(' ').any(|word| self.is_name(word) && !is_among(word, "I he"))
            && !self.member.is_called(&phrase.to_lowercase().replace(' ', "-"));
        // The "calendar" of `full-calendar` is any calendar.
        let is_clipped_name = is_lone
            && self.is_in_name(phrase)
            && lexicon::commonness(phrase) > 0
            && !lexicon::needs_no_article(phrase)
            && !self.member.is_called(&phrase.to_lowercase())
            && self.product.as_ref().is_none_or(|product| !product.name.eq_ignore_ascii_case(phrase));
        let is_in_name = terms(phrase).iter().any(|term| name.contains(term));
        let is_plain = phrase.is_ascii() && !phrase.contains(char::is_uppercase);
        let is_doubtful = is_plain && if is_lone { !lexicon::is_rare(phrase) } else { works == Some(false) };
        Ok(match meaning {
            _ if is_lone && (is_everyday || is_clipped_name) => {
                said.is_empty() || !self.is_whole_subject(phrase)
            }
            Some(meaning) if (is_everyday || is_doubtful) && !is_in_name => meaning.is_far(phrase)?,
            _ => false,
        })
    }
}
