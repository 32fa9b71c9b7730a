//! What the skills' bodies have in common.

use std::collections::HashMap;

use aho_corasick::AhoCorasick;

use super::{Member, Survey};
use crate::text::spaced_words;

/// Distinct bodies needed before a word's share of them means anything.
const MIN_BODIES: usize = 20;

impl Survey {
    /// The groups of skills whose bodies are the same, but for their names.
    pub fn duplicate_bodies(&self) -> impl Iterator<Item = Vec<usize>> {
        let groups = self.grouped(|member| (!member.body().trim().is_empty()).then_some(member.body_hash));
        groups.into_values().filter(|skills| skills.len() > 1)
    }

    /// Whether a trigger of this library is one plain word that over a fifth of the bodies use.
    pub fn is_broad(&self, term: &str) -> bool {
        let find = || {
            let words: Vec<&str> = self
                .holders
                .keys()
                .map(String::as_str)
                .filter(|term| term.chars().all(char::is_alphabetic))
                .collect();
            let (counts, bodies) = self.bodies_holding(&words);
            words
                .into_iter()
                .zip(counts)
                .filter(|&(_, count)| is_broad_share(count, bodies))
                .map(|(word, _)| word.to_owned())
                .collect()
        };
        self.broad.get_or_init(find).contains(term)
    }

    /// For each phrase, the number of distinct bodies that contain it; and the number of distinct bodies.
    pub fn bodies_holding(&self, phrases: &[&str]) -> (Vec<usize>, usize) {
        let distinct: HashMap<[u8; 16], &Member> =
            self.members.iter().rev().map(|member| (member.body_hash, member)).collect();
        let mut counts = vec![0; phrases.len()];
        if let Ok(finder) = AhoCorasick::new(phrases.iter().map(|phrase| spaced_words(phrase))) {
            for member in distinct.values() {
                let found: foldhash::HashSet<usize> = finder
                    .find_overlapping_iter(member.body_words())
                    .map(|found| found.pattern().as_usize())
                    .collect();
                found.into_iter().for_each(|phrase| counts[phrase] += 1);
            }
        }
        (counts, distinct.len())
    }
}

pub fn is_broad_share(holding: usize, bodies: usize) -> bool {
    bodies >= MIN_BODIES && 5 * holding > bodies
}
