//! Text to search terms: folded, stemmed, and without function words.
//!
//! Stored postings depend on these rules, so changing them changes the file format. This file has the rules of
//! format 1, which reads all text as English, and CJK as bigrams. `multilingual` has those of format 2.

mod multilingual;
mod scan;
mod unspaced;

use std::cell::RefCell;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

pub use self::multilingual::{TermSide, each_term_in_any_language, terms};
use self::scan::{Piece, Spacing, each_piece};
use super::language::ENGLISH_FUNCTION_WORDS;

/// Words whose stems each thread remembers.
const STEM_CACHE: usize = 100_000;

thread_local! {
    /// `None` marks a function word.
    static STEMS: RefCell<HashMap<String, Option<String>>> = RefCell::default();
}

/// Calls `found` with each term of format 1, in order.
pub fn each_english_term(text: &str, mut found: impl FnMut(&str)) {
    let spacing =
        |c: char| c.is_alphanumeric().then(|| if is_cjk(c) { Spacing::Unspaced } else { Spacing::Spaced });
    each_piece(&fold(text), spacing, |piece| match piece {
        Piece::Symbol(symbol) => found(symbol),
        Piece::Word(word) => english_stem(word, &mut found),
        Piece::Unspaced(run) => bigrams(run).for_each(&mut found),
    });
}

/// Lower case, compatibility forms resolved, and no accents on Latin, Greek or Cyrillic letters.
fn fold(text: &str) -> String {
    lower_case_with(text, |other, folded| {
        let bare = other.nfkd().filter(|c| !('\u{300}'..='\u{36f}').contains(c));
        folded.extend(bare.nfc().flat_map(char::to_lowercase));
    })
}

/// Normalising is slow and most text is ASCII, so only the runs between go through `fold_other`.
fn lower_case_with(text: &str, fold_other: impl Fn(&str, &mut String)) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut rest = text;
    while !rest.is_empty() {
        let (plain, after) =
            rest.split_at(rest.bytes().position(|byte| !byte.is_ascii()).unwrap_or(rest.len()));
        let (other, after) =
            after.split_at(after.bytes().position(|byte| byte.is_ascii()).unwrap_or(after.len()));
        folded.push_str(plain);
        fold_other(other, &mut folded);
        rest = after;
    }
    folded.make_ascii_lowercase();
    folded
}

/// Each pair of neighbouring characters, or the only character.
fn bigrams(run: &str) -> impl Iterator<Item = &str> {
    let starts = run.char_indices().map(|(at, _)| at);
    starts.clone().zip(starts.skip(2).chain([run.len()])).map(|(start, end)| &run[start..end])
}

/// Calls `found` with the word's stem, unless it is a function word.
fn english_stem(word: &str, mut found: impl FnMut(&str)) {
    STEMS.with_borrow_mut(|stems| {
        if let Some(known) = stems.get(word) {
            return known.as_deref().into_iter().for_each(found);
        }
        let is_stop = word.len() <= 6 && ENGLISH_FUNCTION_WORDS.split(' ').any(|stop| stop == word);
        let stem = (!is_stop).then(|| Stemmer::create(Algorithm::English).stem(word).into_owned());
        stem.as_deref().into_iter().for_each(&mut found);
        if stems.len() >= STEM_CACHE {
            stems.clear();
        }
        stems.insert(word.to_owned(), stem);
    });
}

/// Scripts that are written without spaces, and Hangul, whose words take suffixes.
pub(super) fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

#[cfg(test)]
mod tests {
    use super::each_english_term;

    #[test]
    fn splits_folds_and_stems() {
        for (text, expected) in [
            ("How do I rotate the Certificates?", "rotat certif"),
            ("C++, C#, C and .NET or a net", "c++ c# c .net net"),
            ("Node.js, package.json", "node nodej packag json"),
            ("ci/cd multi_agent don't", "ci cd multi agent"),
            ("Python 3.11.4.", "python 3.11.4"),
            ("Café cafe\u{301} ＣＡＦＥ", "cafe cafe cafe"),
            ("用SQL数据库", "用 sql 数据 据库"),
            ("\"* AND (", ""),
        ] {
            let mut terms = Vec::new();
            each_english_term(text, |term| terms.push(term.to_owned()));
            assert_eq!(terms.join(" "), expected, "{text}");
        }
    }
}
