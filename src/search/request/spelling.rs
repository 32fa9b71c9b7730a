//! Correcting typing slips against the library's own words.
//!
//! A word is doubted only if neither the library nor the encoder's vocabulary knows it.

use std::cmp::Reverse;

use crate::error::Result;
use crate::search::technologies::is_technology;
use crate::store::Store;

/// Shorter words have too many neighbours to choose from.
const MIN_LETTERS: usize = 4;
/// From this length on, one letter may have been typed for another. In short words that is mostly another word.
const REPLACEMENT_LETTERS: usize = 6;
/// From this length on, a word may have two slips.
const TWO_SLIP_LETTERS: usize = 8;
const MAX_LETTERS: usize = 24;
/// A request with more unknown words than this is in another language, or is not prose.
const MAX_DOUBTED: usize = 12;

/// The words that corrections are made from.
pub struct Speller {
    /// The library's words, a line each, in order. After a space comes the number of skills that use the word.
    library: String,
    line_starts: Vec<usize>,
    /// The encoder's tokens, a line each. Its whole words stand in for a dictionary of English.
    vocabulary: String,
}

impl Speller {
    pub fn load(store: &Store) -> Result<Self> {
        let library = store.spellings()?;
        let line_starts = library.match_indices('\n').map(|(at, _)| at + 1).collect();
        Ok(Self { library, line_starts, vocabulary: crate::model::vocabulary_lines(store)? })
    }

    /// `speller` is called only if some word is missing from the library.
    pub fn correct<'a>(text: &str, store: &Store, speller: impl Fn() -> Result<&'a Self>) -> Result<String> {
        let mut corrected = String::with_capacity(text.len());
        let mut doubted = 0;
        for piece in text.split_inclusive(|c: char| c.is_whitespace() || c == '-') {
            let word = piece.trim_matches(|c: char| c.is_whitespace() || "-.,:;!?()\"'".contains(c));
            let lower = word.to_ascii_lowercase();
            if !is_typed_word(word) || doubted > MAX_DOUBTED || is_in_library(&lower, store)? {
                corrected.push_str(piece);
                continue;
            }
            doubted += 1;
            match speller()?.correction(&lower) {
                Some(correction) => corrected.push_str(&piece.replacen(word, &correction, 1)),
                None => corrected.push_str(piece),
            }
        }
        Ok(if doubted > MAX_DOUBTED { text.to_owned() } else { corrected })
    }

    fn correction(&self, word: &str) -> Option<String> {
        if self.is_english(word) || is_technology(word) {
            return None;
        }
        let nearest = self.nearest(word);
        match nearest {
            Some((1, near)) => Some(near.to_owned()),
            _ => self.two_words(word).or(nearest.map(|(_, near)| near.to_owned())),
        }
    }

    fn is_english(&self, word: &str) -> bool {
        let stems = ["", "s", "ed", "ing", "ly"].into_iter().filter_map(|ending| word.strip_suffix(ending));
        stems
            .filter(|stem| stem.len() >= MIN_LETTERS)
            .any(|stem| self.vocabulary.contains(&format!("\n{stem}\n")))
    }

    /// The library's word with the fewest slips between it and `word`, and their number. The commoner wins a tie.
    fn nearest(&self, word: &str) -> Option<(usize, &str)> {
        let most_slips = if word.len() >= TWO_SLIP_LETTERS { 2 } else { 1 };
        // People seldom miss the first letter, unless they swap it with the second.
        let candidates = self
            .starting_with(&word[..1])
            .chain(self.starting_with(&word[1..2]).filter(|(known, _)| known.get(1..2) == Some(&word[..1])));
        candidates
            .filter(|(known, _)| known.len().abs_diff(word.len()) <= most_slips)
            .filter(|(known, _)| word.len() >= REPLACEMENT_LETTERS || strsim::hamming(known, word) != Ok(1))
            .map(|(known, skills)| (strsim::osa_distance(word, known), Reverse(skills), known))
            .min()
            .filter(|&(slips, ..)| slips <= most_slips)
            .map(|(slips, _, known)| (slips, known))
    }

    /// Mends a missing space.
    fn two_words(&self, word: &str) -> Option<String> {
        let skills = |part: &str| {
            self.starting_with(part).next().filter(|(known, _)| *known == part).map(|found| found.1)
        };
        let halves = (3..word.len() - 2).map(|at| word.split_at(at));
        let (_, first, second) = halves
            .filter_map(|(first, second)| Some((skills(first)?.min(skills(second)?), first, second)))
            .max()?;
        Some(format!("{first} {second}"))
    }

    /// The library's words that start with `prefix`, each with its number of skills.
    fn starting_with<'a>(&'a self, prefix: &str) -> impl Iterator<Item = (&'a str, u32)> {
        let first = self.line_starts.partition_point(|&start| &self.library[start..] < prefix);
        let start = self.line_starts.get(first).map_or(self.library.len(), |&start| start);
        let lines = self.library[start..].lines().take_while(move |line| line.starts_with(prefix));
        lines
            .filter_map(|line| line.split_once(' '))
            .map(|(word, skills)| (word, skills.parse().unwrap_or(0)))
    }
}

/// Names in code, paths and abbreviations in capitals are left as they are.
fn is_typed_word(word: &str) -> bool {
    let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
    (MIN_LETTERS..=MAX_LETTERS).contains(&word.len())
        && word.bytes().all(|letter| letter.is_ascii_alphabetic())
        && capitals <= 2 * usize::from(word.starts_with(char::is_uppercase))
}

fn is_in_library(word: &str, store: &Store) -> Result<bool> {
    store.format.terms(word).first().map_or(Ok(true), |term| store.has_term(term))
}
