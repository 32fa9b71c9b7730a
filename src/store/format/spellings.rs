//! The library's own words, unstemmed, which typing slips are corrected against. Format 1 has none.
//!
//! The array is text. Each word comes after a line break, in byte order, with a space and its number of skills.

use foldhash::{HashMap, HashSet};

use crate::math::keep_first;

/// Only the commonest words are kept, which bounds what a search reads. 4,500 skills have about as many.
const MAX_WORDS: usize = 60_000;
const LETTERS: std::ops::RangeInclusive<usize> = 3..=24;
const LETTER_BITS: usize = 5;
const LETTER_MASK: u8 = (1 << LETTER_BITS) - 1;

/// A word's letters as one number, which spares millions of strings on every run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Word(u128);

impl Word {
    fn new(text: &str) -> Option<Self> {
        let add = |number: u128, letter: u8| {
            letter.is_ascii_alphabetic().then(|| number << LETTER_BITS | u128::from(letter & LETTER_MASK))
        };
        LETTERS.contains(&text.len()).then(|| text.bytes().try_fold(0, add))?.map(Self)
    }

    fn lower_case(self) -> String {
        let letters = (0..*LETTERS.end()).rev().map(|at| (self.0 >> (at * LETTER_BITS)) as u8 & LETTER_MASK);
        letters.filter(|&letter| letter > 0).map(|letter| char::from(b'a' + letter - 1)).collect()
    }
}

/// The distinct plain words of one skill's texts.
pub fn words_of<'a>(texts: impl Iterator<Item = &'a str>) -> HashSet<Word> {
    texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric())).filter_map(Word::new).collect()
}

/// The number of skills that use each word.
#[derive(Default)]
pub struct WordCounts(HashMap<Word, u32>);

impl WordCounts {
    pub fn add(&mut self, words: &HashSet<Word>) {
        for &word in words {
            *self.0.entry(word).or_default() += 1;
        }
    }

    pub fn into_records(self) -> impl Iterator<Item = String> {
        let mut words: Vec<_> =
            self.0.into_iter().map(|(word, skills)| (word.lower_case(), skills)).collect();
        keep_first(&mut words, MAX_WORDS, |a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        words.sort_unstable();
        words.into_iter().map(|(word, skills)| format!("\n{word} {skills}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_words_are_counted_once_for_each_skill_in_lower_case() {
        let mut counts = WordCounts::default();
        let longest = "z".repeat(24);
        counts.add(&words_of(["Tea, tea or café? utf8", &longest, &"z".repeat(25)].into_iter()));
        counts.add(&words_of(["TEA-Azure"].into_iter()));
        assert_eq!(counts.into_records().collect::<String>(), format!("\nazure 1\ntea 2\n{longest} 1"));
    }
}
