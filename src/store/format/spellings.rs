//! The library's own words, unstemmed, which typing slips are corrected against. Format 1 has none.
//!
//! The array is text. Each word comes after a line break, in byte order, with a space and its number of skills.

use foldhash::{HashMap, HashSet};

use crate::math::keep_first;

/// Only the commonest words are kept, which bounds what a search reads. 4,500 skills have about as many.
const MAX_WORDS: usize = 60_000;
const LETTERS: std::ops::RangeInclusive<usize> = 3..=24;

/// The distinct plain words of one skill's texts, in lower case.
pub fn words_of<'a>(texts: impl Iterator<Item = &'a str>) -> HashSet<String> {
    let written: HashSet<&str> = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric())).collect();
    let is_plain =
        |word: &&str| LETTERS.contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_alphabetic());
    written.into_iter().filter(is_plain).map(str::to_ascii_lowercase).collect()
}

/// The number of skills that use each word.
#[derive(Default)]
pub struct WordCounts(HashMap<String, u32>);

impl WordCounts {
    pub fn add(&mut self, words: HashSet<String>) {
        for word in words {
            *self.0.entry(word).or_default() += 1;
        }
    }

    pub fn into_records(self) -> impl Iterator<Item = String> {
        let mut words: Vec<(String, u32)> = self.0.into_iter().collect();
        keep_first(&mut words, MAX_WORDS, |a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        words.sort_unstable();
        words.into_iter().map(|(word, skills)| format!("\n{word} {skills}"))
    }
}
