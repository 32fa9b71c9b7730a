//! Text to search terms: folded, stemmed, without stop words, and with CJK as bigrams.
//!
//! Stored postings depend on these rules, so changing them changes the file format.

use std::cell::RefCell;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

/// Longer runs are hashes and encoded data, which nobody types.
const MAX_WORD_BYTES: usize = 48;
/// Words whose stems each thread remembers.
const STEM_CACHE: usize = 100_000;
const STOP_WORDS: &str = "a about also am an and any are as at be been being but by can could d did do does doing \
    don for from had has have having he her here him his how i if in into is it its just ll m me my of on or our \
    ours please re s she should so some such t than that the their them then there these they this those to too \
    us ve very was we were what when where which while who whom why will with would you your yours";

thread_local! {
    /// `None` marks a stop word.
    static STEMS: RefCell<HashMap<String, Option<String>>> = RefCell::default();
}

pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    each_term(text, |term| terms.push(term.to_owned()));
    terms
}

/// Calls `found` with each term in order.
pub fn each_term(text: &str, mut found: impl FnMut(&str)) {
    let text = fold(text);
    let mut rest = text.as_str();
    while let Some(start) = rest.find(char::is_alphanumeric) {
        let after_dot = rest[..start].ends_with('.');
        rest = &rest[start..];
        let cjk = rest.starts_with(is_cjk);
        let end = rest.find(|c: char| !c.is_alphanumeric() || is_cjk(c) != cjk).unwrap_or(rest.len());
        let (word, after) = rest.split_at(end);
        let mut taken = end;
        if cjk {
            bigrams(word, &mut found);
        } else if after_dot && word == "net" {
            found(".net");
        } else if let Some(length) = symbol_suffix(word, after).or_else(|| version_suffix(word, after)) {
            taken += length;
            found(&rest[..taken]);
        } else if word.len() <= MAX_WORD_BYTES {
            stem(word, &mut found);
            // `node.js` is also `nodejs`, which no graph's nodes are.
            if after.strip_prefix(".js").is_some_and(|next| !next.starts_with(char::is_alphanumeric)) {
                taken += 3;
                stem(&format!("{word}js"), &mut found);
            }
        }
        rest = &rest[taken..];
    }
}

/// Lower case, compatibility forms resolved, and no accents on Latin, Greek or Cyrillic letters.
fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    // Normalising is slow and most text is ASCII, so only the runs between pay for it.
    let mut rest = text;
    while !rest.is_empty() {
        let (plain, after) =
            rest.split_at(rest.bytes().position(|byte| !byte.is_ascii()).unwrap_or(rest.len()));
        let (other, after) =
            after.split_at(after.bytes().position(|byte| byte.is_ascii()).unwrap_or(after.len()));
        folded.push_str(plain);
        let bare = other.nfkd().filter(|c| !('\u{300}'..='\u{36f}').contains(c));
        folded.extend(bare.nfc().flat_map(char::to_lowercase));
        rest = after;
    }
    folded.make_ascii_lowercase();
    folded
}

/// The length of the `++` or `#` in a name like `c++` or `f#`.
fn symbol_suffix(word: &str, after: &str) -> Option<usize> {
    let is_letter = word.len() == 1 && word.starts_with(|c: char| c.is_ascii_lowercase());
    ["++", "#"].into_iter().find(|symbol| is_letter && after.starts_with(symbol)).map(str::len)
}

/// The length of `.11.4` after `3`.
fn version_suffix(word: &str, after: &str) -> Option<usize> {
    if !after.starts_with('.') || !word.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let length =
        after.bytes().take(MAX_WORD_BYTES).take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
    Some(after[..length].trim_end_matches('.').len())
        .filter(|&length| length > 0 && word.len() <= MAX_WORD_BYTES)
}

fn bigrams(run: &str, found: &mut impl FnMut(&str)) {
    let bounds: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
    bounds.windows(bounds.len().min(3)).for_each(|pair| found(&run[pair[0]..pair[pair.len() - 1]]));
}

fn stem(word: &str, found: &mut impl FnMut(&str)) {
    STEMS.with_borrow_mut(|stems| {
        if let Some(known) = stems.get(word) {
            return known.as_deref().into_iter().for_each(found);
        }
        let is_stop = word.len() <= 6 && STOP_WORDS.split(' ').any(|stop| stop == word);
        let stem = (!is_stop).then(|| Stemmer::create(Algorithm::English).stem(word).into_owned());
        stem.as_deref().into_iter().for_each(found);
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
    use super::terms;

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
            assert_eq!(terms(text).join(" "), expected, "{text}");
        }
    }
}
