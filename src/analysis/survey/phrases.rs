//! Finds many phrases in one pass over a text.

use aho_corasick::AhoCorasick;

/// Looks for phrases, which it knows by their places in the list that it was given.
pub struct PhraseFinder {
    /// There is none if the phrases take gigabytes, and then nothing is found.
    automaton: Option<AhoCorasick>,
    phrases: usize,
}

impl PhraseFinder {
    pub fn new(phrases: &[impl AsRef<[u8]>]) -> Self {
        Self { automaton: AhoCorasick::new(phrases).ok(), phrases: phrases.len() }
    }

    /// The phrases that the text contains.
    pub fn found_in(&self, text: &str) -> foldhash::HashSet<usize> {
        self.matches(text).map(|found| found.pattern().as_usize()).collect()
    }

    /// Counts each phrase. Different phrases may overlap, but two occurrences of one may not.
    pub fn counts_in(&self, text: &str) -> Vec<usize> {
        let mut counts = vec![0; self.phrases];
        let mut ends = vec![0; self.phrases];
        for found in self.matches(text) {
            let phrase = found.pattern().as_usize();
            if found.start() >= ends[phrase] {
                counts[phrase] += 1;
                ends[phrase] = found.end();
            }
        }
        counts
    }

    fn matches(&self, text: &str) -> impl Iterator<Item = aho_corasick::Match> {
        self.automaton.iter().flat_map(move |automaton| automaton.find_overlapping_iter(text))
    }
}
