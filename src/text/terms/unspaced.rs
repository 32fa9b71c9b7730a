//! Terms for the scripts that put no spaces between words, which ICU's dictionaries cut.

use icu_segmenter::WordSegmenter;
use icu_segmenter::options::WordBreakInvariantOptions;

use super::{TermSide, bigrams, is_cjk};
use crate::text::language::is_function_word_of_its_script;

/// The dictionaries' search slows on a long run, which prose never has, so one is cut at this length.
const MAX_RUN_BYTES: usize = 600;

/// Thai, Lao, Burmese and Khmer.
pub fn is_south_east_asian(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

/// Calls `found` with each term of a run of letters, and its variants.
pub fn each_term(run: &str, side: TermSide, found: &mut impl FnMut(&str, &[String])) {
    let segmenter = WordSegmenter::new_dictionary(WordBreakInvariantOptions::default());
    let mut rest = run;
    while !rest.is_empty() {
        let (part, after) = rest.split_at(rest.floor_char_boundary(MAX_RUN_BYTES));
        rest = after;
        let bounds: Vec<usize> = segmenter.segment_str(part).collect();
        for &[start, end] in bounds.array_windows() {
            let word = &part[start..end];
            if is_function_word_of_its_script(word) {
                continue;
            }
            if !word.starts_with(is_cjk) {
                found(word, &[]);
                continue;
            }
            // Pairs of characters match however a compound is cut, and whatever suffix a Korean word takes.
            let mut variants = match side {
                TermSide::Library => other_cuts(word, part[end..].chars().next()),
                TermSide::Request => Vec::new(),
            };
            bigrams(word).for_each(|pair| found(pair, &std::mem::take(&mut variants)));
        }
    }
}

/// A request may hold one character of a word, or cut a compound elsewhere than the library's text did.
fn other_cuts(word: &str, next: Option<char>) -> Vec<String> {
    let is_kana = |c: &char| ('\u{3040}'..='\u{30ff}').contains(c);
    let characters = word.chars().filter(|c| c.len_utf8() < word.len() && !is_kana(c));
    let across = word.chars().last().zip(next).map(|(last, next)| format!("{last}{next}"));
    characters.map(String::from).chain(across).collect()
}
