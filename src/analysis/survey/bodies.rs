//! What the skills' bodies have in common.

use std::collections::{HashMap, HashSet};

use petgraph::unionfind::UnionFind;

use super::{Member, PhraseFinder, Survey};
use crate::text::spaced_words;

/// A word's share of the bodies means little until there are this many distinct ones.
const MIN_BODIES: usize = 20;

impl Survey {
    /// The groups of skills whose bodies are the same, but for their names.
    pub fn duplicate_bodies(&self) -> impl Iterator<Item = Vec<usize>> {
        let groups = self.grouped(|member| member.has_body().then_some(member.body_hash));
        groups.into_values().filter(|skills| skills.len() > 1)
    }

    /// Whether a trigger of this library is one plain word that over a fifth of the bodies use.
    pub fn is_broad(&self, term: &str) -> bool {
        self.broad.get_or_init(|| self.broad_triggers()).contains(term)
    }

    fn broad_triggers(&self) -> HashSet<String> {
        let terms = self.postings.keys().map(String::as_str);
        let words: Vec<&str> = terms.filter(|term| term.chars().all(char::is_alphabetic)).collect();
        let (counts, bodies) = self.bodies_with(&words);
        let broad = words.into_iter().zip(counts).filter(|&(_, count)| is_broad_share(count, bodies));
        broad.map(|(word, _)| word.to_owned()).collect()
    }

    /// Counts the distinct bodies that contain each phrase, and the distinct bodies in all.
    pub fn bodies_with(&self, phrases: &[&str]) -> (Vec<usize>, usize) {
        let spaced: Vec<String> = phrases.iter().map(|phrase| spaced_words(phrase)).collect();
        let finder = PhraseFinder::new(&spaced);
        let mut counts = vec![0; phrases.len()];
        let mut bodies = HashSet::new();
        for member in self.members.iter().filter(|member| bodies.insert(member.body_hash)) {
            for phrase in finder.found_in(member.body_words()) {
                counts[phrase] += 1;
            }
        }
        (counts, bodies.len())
    }
}

/// Gives one `body_hash` to all the skills that a template or a pasted body connects.
pub(super) fn join_clones(members: &mut [Member]) {
    let mut groups = UnionFind::new(members.len());
    let mut first = HashMap::new();
    for (number, member) in members.iter().enumerate() {
        for key in [(false, Some(member.body_hash)), (true, member.clone_key)] {
            if key.1.is_some() {
                groups.union(number, *first.entry(key).or_insert(number));
            }
        }
    }
    for (number, leader) in groups.into_labeling().into_iter().enumerate() {
        members[number].body_hash = members[leader].body_hash;
    }
}

pub fn is_broad_share(containing: usize, bodies: usize) -> bool {
    bodies >= MIN_BODIES && 5 * containing > bodies
}
