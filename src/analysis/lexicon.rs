//! What kind of word a word is, and how common, from the counts in `models/lexicon.txt`.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::english::{self, VerbForm, is_among};

/// A word that this percentage of libraries use says nothing of a skill's subject.
const EVERYDAY: u8 = 75;
/// One that this percentage use has too many meanings to be a trigger by itself.
const COMMON: u8 = 50;
/// One that fewer use belongs to a trade.
const RARE: u8 = 15;
/// Adverbs and the like, which end phrases as nouns do.
const NO_NOUNS: &str = "again alone back done down early first here last later next now there together too";
/// The endings of nouns that need no article, as in "help with caching".
const MASS_ENDINGS: [&str; 9] = ["ing", "tion", "ment", "ity", "ance", "ence", "ery", "ogy", "ware"];

/// Each word's percentage of libraries, and its kinds.
static WORDS: LazyLock<HashMap<&str, (u8, &str)>> = LazyLock::new(|| {
    let entry = |line: &'static str| {
        let (word, rest) = line.split_once(' ')?;
        let (share, kinds) = rest.split_once(' ')?;
        Some((word, (share.parse().ok()?, kinds)))
    };
    include_str!("../../models/lexicon.txt").lines().filter_map(entry).collect()
});

fn entry(word: &str) -> Option<(u8, &'static str)> {
    WORDS.get(word.to_lowercase().as_str()).copied()
}

fn has_kind(word: &str, kind: char) -> Option<bool> {
    entry(word).map(|(_, kinds)| kinds.contains(kind))
}

/// The percentage of libraries that write a word in lower case. It is 0 for names and for rare words.
pub fn commonness(word: &str) -> u8 {
    entry(word).map_or(0, |(share, _)| share)
}

pub fn is_everyday(word: &str) -> bool {
    commonness(word) >= EVERYDAY || english::ends_phrase(word) || is_among(word, "am he she him her his us")
}

pub fn is_rare(word: &str) -> bool {
    commonness(word) < RARE
}

pub fn is_too_common_alone(word: &str) -> bool {
    commonness(word) >= COMMON || is_everyday(word)
}

/// Whether a word can end a noun phrase. One that is not listed is judged by its ending.
pub fn is_noun(word: &str) -> bool {
    let is_activity = word.ends_with("ing") && !is_verb(word) && !is_everyday(word);
    english::may_be_noun(word)
        && !is_among(word, NO_NOUNS)
        && (is_activity || has_kind(word, 'n').unwrap_or(!english::is_adjective(word) && !word.contains('-')))
}

/// Whether a word mostly takes an object.
pub fn is_verb(word: &str) -> bool {
    has_kind(word, 'v')
        .unwrap_or_else(|| english::verb(word).is_some_and(|(_, form)| form != VerbForm::Gerund))
}

pub fn is_plural(word: &str) -> bool {
    word.len() > 3 && word.ends_with('s') && !["ss", "us", "is", "ics"].iter().any(|end| word.ends_with(end))
}

/// Whether a noun can stand with no article: a plural, or one that is not counted.
pub fn needs_no_article(word: &str) -> bool {
    is_plural(word)
        || word.ends_with("ing")
        || word.ends_with("ics")
        || has_kind(word, 'm').unwrap_or_else(|| MASS_ENDINGS.iter().any(|ending| word.ends_with(ending)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_nouns_from_the_words_around_them() {
        let kept = |test: fn(&str) -> bool, words: &'static str| {
            words.split(' ').filter(|word| test(word)).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(
            kept(is_noun, "layout rigorous fixtures validate gaiwan published"),
            "layout fixtures gaiwan"
        );
        assert_eq!(kept(needs_no_article, "logo security fixtures changelog"), "security fixtures");
        assert_eq!(kept(is_everyday, "done pricing strategy he Kubernetes"), "done strategy he");
    }
}
