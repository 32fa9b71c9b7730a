//! Triggers as the trigger method sees them: whole words, unstemmed.

use unicode_normalization::UnicodeNormalization;

use super::terms::is_cjk;

const STOP: [&str; 44] = [
    "a",
    "an",
    "and",
    "are",
    "as",
    "at",
    "be",
    "best",
    "by",
    "can",
    "do",
    "does",
    "for",
    "from",
    "help",
    "how",
    "i",
    "in",
    "into",
    "is",
    "it",
    "me",
    "my",
    "of",
    "on",
    "or",
    "our",
    "practices",
    "should",
    "that",
    "the",
    "this",
    "to",
    "use",
    "using",
    "we",
    "what",
    "when",
    "where",
    "which",
    "why",
    "with",
    "you",
    "your",
];
const TEMPLATES: [&str; 4] = ["how do i ", "help with ", "what is ", "best practices for "];
const OPENERS: [&str; 9] = ["how", "what", "why", "when", "where", "which", "can", "should", "help"];

/// The two kinds of trigger that a set needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub enum Tier {
    /// A term that a practitioner types.
    #[serde(rename = "T")]
    Technical,
    /// A phrase that anyone might say.
    #[serde(rename = "C")]
    Conversational,
}

impl Tier {
    /// `T` or `C`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Technical => "T",
            Self::Conversational => "C",
        }
    }
}

/// `term` is in lower case; `own_names` are the skill's folder and name.
pub fn tier(term: &str, own_names: [&str; 2]) -> Tier {
    let tokens: Vec<&str> = term.split_whitespace().collect();
    let reads_as_speech = (tokens.len() >= 2 && OPENERS.contains(&tokens[0]))
        || (tokens.len() >= 4 && tokens.iter().any(|token| STOP.contains(token)));
    let is_own_name = || own_names.iter().any(|name| words(name) == words(term));
    if template_subject(term).is_some() || (reads_as_speech && !is_own_name()) {
        Tier::Conversational
    } else {
        Tier::Technical
    }
}

/// What follows the opener, if the lower-case `term` is a template phrase.
pub fn template_subject(term: &str) -> Option<&str> {
    TEMPLATES.iter().find_map(|opener| term.strip_prefix(opener))
}

pub fn is_stop(word: &str) -> bool {
    STOP.contains(&word)
}

/// Words less the stop words, and less a plural `s`.
pub fn content_words(text: &str) -> Vec<String> {
    let singular = |mut word: String| {
        if word.chars().count() > 3 && word.ends_with('s') && !word.ends_with("ss") {
            word.pop();
        }
        word
    };
    words(text).into_iter().filter(|word| !is_stop(word)).map(singular).collect()
}

/// The words with a space on each side of each, so that one text contains another's as a substring.
pub fn spaced_words(text: &str) -> String {
    let mut spaced = String::from(" ");
    for line in text.lines() {
        if line.is_ascii() {
            let runs = line.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
            runs.for_each(|run| spaced.extend([run, " "]));
        } else {
            words(line).iter().for_each(|word| spaced.extend([word, " "]));
        }
    }
    spaced.make_ascii_lowercase();
    spaced
}

/// Trims, makes each run of whitespace one space, and composes accents.
pub fn collapse(text: &str) -> String {
    let spaced = text.split_whitespace().collect::<Vec<_>>().join(" ");
    // Nearly all text is composed already, and checking that is far quicker than composing it.
    if unicode_normalization::is_nfc(&spaced) { spaced } else { spaced.nfc().collect() }
}

/// The first `limit` characters, with a mark if there were more.
pub fn clipped(text: &str, limit: usize) -> String {
    text.char_indices()
        .nth(limit)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", text[..end].trim_end()))
}

/// Lower-case runs of letters and digits, with CJK as bigrams.
pub fn words(text: &str) -> Vec<String> {
    let chars: Vec<char> = text.nfc().flat_map(char::to_lowercase).collect();
    let runs = chars.chunk_by(|&a, &b| a.is_alphanumeric() && b.is_alphanumeric() && is_cjk(a) == is_cjk(b));
    let runs = runs.filter(|run| run[0].is_alphanumeric());
    runs.flat_map(|run| run.windows(if is_cjk(run[0]) { run.len().min(2) } else { run.len() }))
        .map(String::from_iter)
        .collect()
}
