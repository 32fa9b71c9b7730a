//! The first stage of ranking: reading a request as a person would, before anything is looked up.
//!
//! These rules are for English. Other text passes through them unchanged, apart from its pastes.

mod exclusions;
mod paste;
mod spelling;
mod tasks;

use std::borrow::Cow;

pub use self::spelling::Speller;
use crate::text::{terms, with_identifiers_spaced};

/// This many bytes are read from each end of a longer text, for its words.
pub const WORD_BYTES: usize = 4096;
/// The encoder reads less, since its time grows with the text and the middle of a long ask adds little.
const ASK_MEANING_BYTES: usize = 768;
const BACKGROUND_MEANING_BYTES: usize = 320;
/// An ask with fewer terms than this, such as "why?" or "fix this", takes its subject from the error beside it.
const VAGUE_TERMS: usize = 4;

/// A request in its parts, as the ranker read it.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// What the person wants done, with typing slips mended, and without pastes or what it rules out.
    pub ask: String,
    /// What was pasted or listed beside the ask, with an error's telling line first.
    pub background: String,
    /// What the person does not want.
    pub ruled_out: String,
    /// The two halves of an ask that may hold two tasks. Otherwise it is empty.
    pub tasks: Vec<String>,
}

impl Reading {
    /// Reads `text`. `correct` mends the typing slips in what the person typed.
    pub(crate) fn read<E>(text: &str, correct: impl FnOnce(&str) -> Result<String, E>) -> Result<Self, E> {
        let text = ends(text, 4 * WORD_BYTES);
        let message = paste::split(&text);
        let typed = correct(&ends(&message.ask, WORD_BYTES))?;
        let (mut ask, ruled_out) = exclusions::split(&typed);
        let tasks = tasks::split(&ask).map_or_else(Vec::new, |halves| halves.map(str::to_owned).into());
        let error = message.error.unwrap_or_default();
        let background = format!("{error}\n{}", ends(&message.rest, WORD_BYTES / 4)).trim().to_owned();
        let ask_terms = terms(&ask).len();
        if ask_terms < VAGUE_TERMS && !error.is_empty() {
            ask = format!("{ask}\n{error}");
        } else if ask_terms == 0 && !background.is_empty() {
            ask = format!("{ask}\n{background}");
        }
        Ok(Self { ask, background, ruled_out, tasks })
    }

    /// Takes the whole text for the ask.
    pub(super) fn verbatim(text: &str) -> Self {
        Self { ask: ends(text, WORD_BYTES).into_owned(), ..Self::default() }
    }

    /// The texts to embed: the ask, then each task, then the background if there is one.
    pub(super) fn texts_to_embed(&self) -> Vec<String> {
        let asks = [&self.ask].into_iter().chain(&self.tasks).map(|ask| ends(ask, ASK_MEANING_BYTES));
        let background = &self.background[..self.background.floor_char_boundary(BACKGROUND_MEANING_BYTES)];
        asks.chain((!background.is_empty()).then(|| background.into()))
            .map(|text| with_identifiers_spaced(&text).into_owned())
            .collect()
    }
}

/// The first and last `bytes` of a text.
pub fn ends(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= 2 * bytes {
        return text.into();
    }
    let start = &text[..text.floor_char_boundary(bytes)];
    let end = &text[text.ceil_char_boundary(text.len() - bytes)..];
    format!("{start}\n{end}").into()
}

/// A text's words in lower case, with their apostrophes dropped so that "don't" and "dont" are one.
fn plain_words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"'’".contains(c));
    words.map(|word| word.replace(['\'', '’'], "").to_lowercase()).filter(|word| !word.is_empty()).collect()
}

/// Whether `word` is in a list that is written with spaces between.
fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Whether an order may start with this word.
fn is_verb(word: &str) -> bool {
    const EVERYDAY: &str = "make set get give show tell help put turn take look see try cut move port hook wire \
        explain figure work go do let lets speed rewrite redo sort split outline list pull push bump ask keep use \
        switch replace swap tidy polish shrink sketch spin stand map break walk teach come think pick";
    is_among(word, crate::text::TASK_VERBS) || is_among(word, EVERYDAY)
}

#[cfg(test)]
mod tests {
    use super::Reading;

    fn read(text: &str) -> Reading {
        Reading::read(text, |typed| Ok::<_, ()>(typed.to_owned())).unwrap()
    }

    #[test]
    fn only_a_vague_ask_takes_on_the_error() {
        let log =
            "12:01 start worker=3\n12:02 fetch rows=90\n12:03 ERROR: deadlock detected\n12:04 stop code=1";
        assert_eq!(read(&format!("why?\n{log}")).ask, "why?\n12:03 ERROR: deadlock detected");
        let request = read(&format!("Write me a regular expression for these times\n{log}"));
        assert_eq!(request.ask, "Write me a regular expression for these times");
        assert!(request.background.starts_with("12:03 ERROR"));
        assert!(read(log).ask.contains("deadlock"));
    }
}
