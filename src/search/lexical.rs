//! The scores that come from shared words: BM25 over several views of a skill.
//!
//! Cards and whole skills are scored for the entire library, and chunks only for a shortlist.

use super::lookup::{Lists, Lookup};
use super::stats::{CARD_BOOST, CorpusStats};
use crate::store::postings::{Entries, FIRST_CHUNK, read_list};

/// BM25's two parameters.
#[derive(Clone, Copy)]
struct Bm25 {
    /// The higher it is, the longer repeats of a term go on counting.
    k1: f32,
    /// From 0 to 1, this is how much a text's length is held against it.
    b: f32,
}

/// Cards take the textbook values. The others were chosen by a search on authors' test requests.
const CARD: Bm25 = Bm25 { k1: 1.2, b: 0.75 };
/// A whole skill repeats its subject many times, and a long one mentions everything once.
const SKILL: Bm25 = Bm25 { k1: 3.0, b: 0.9 };
/// Chunks are short and alike in length.
const CHUNK: Bm25 = Bm25 { k1: 1.0, b: 0.5 };
/// One use of a pair of terms already says most of what it can.
const PAIR: Bm25 = Bm25 { k1: 1.0, b: 0.9 };

impl Bm25 {
    /// The result goes from 0 towards 1 as the count grows. `length` is relative to the mean.
    fn saturate(self, count: f32, length: f32) -> f32 {
        count / (count + self.k1 * (1.0 - self.b + self.b * length))
    }
}

/// The inverse document frequency of a term that `texts` of `all` hold.
fn idf(texts: usize, all: usize) -> f32 {
    (1.0 + (all.saturating_sub(texts) as f32 + 0.5) / (texts as f32 + 0.5)).ln()
}

/// How often one skill holds a term or a pair.
#[derive(Clone, Copy, Default)]
struct TermCounts {
    card: f32,
    body: f32,
}

impl TermCounts {
    fn add(&mut self, unit: u32, count: usize) {
        if unit < FIRST_CHUNK {
            self.card += count as f32;
        } else {
            self.body += count as f32;
        }
    }

    fn boosted(self) -> f32 {
        CARD_BOOST * self.card + self.body
    }
}

/// One of the request's distinct terms.
struct QueryTerm<'a> {
    /// The skills that hold it, in order.
    postings: Vec<(usize, Entries<'a>)>,
    skill_idf: f32,
    chunk_idf: f32,
}

impl<'a> QueryTerm<'a> {
    fn entries(&self, skill: usize) -> Entries<'a> {
        let found = self.postings.binary_search_by_key(&skill, |(skill, _)| *skill);
        found.map(|at| self.postings[at].1.clone()).unwrap_or_default()
    }
}

/// How well one skill's words match, before any scaling.
#[derive(Clone, Copy, Default)]
pub struct WordScores {
    pub card: f32,
    pub skill: f32,
    /// This is `skill` with every term counting the same.
    pub unweighted: f32,
    pub pairs: f32,
    pub triggers: f32,
    /// This counts the terms that the skill says that it is not for.
    pub refused: f32,
    /// The number of the request's terms on its card.
    pub card_terms: f32,
}

/// One text's word scores.
pub struct Lexical<'a> {
    stats: &'a CorpusStats,
    lookup: &'a Lookup,
    terms: Vec<QueryTerm<'a>>,
    /// When a trigger is under test, these skills hold it, and their cards are read as if they did not.
    withheld: Vec<usize>,
    /// There is one for each skill.
    pub scores: Vec<WordScores>,
}

impl<'a> Lexical<'a> {
    pub fn score(lookup: &'a Lookup, stats: &'a CorpusStats, is_trigger: bool) -> Self {
        let scores = vec![WordScores::default(); stats.skills.len()];
        let mut lexical = Self { stats, lookup, terms: Vec::new(), withheld: Vec::new(), scores };
        if is_trigger
            && let Some((_, lists)) = lookup.phrases.iter().find(|(terms, _)| terms.len() == lookup.length)
        {
            lexical.withheld = lexical.postings(lists).map(|(skill, _)| skill).collect();
        }
        for lists in &lookup.lists {
            lexical.add_term(lists);
        }
        for (term, lists) in lookup.refusals.iter().enumerate() {
            for (skill, _) in lexical.postings(lists) {
                lexical.scores[skill].refused += lexical.terms[term].skill_idf;
            }
        }
        for &(first, second) in &lookup.pairs {
            lexical.add_pair(first, second);
        }
        if !is_trigger {
            for (terms, lists) in &lookup.phrases {
                lexical.add_trigger(terms, lists);
            }
        }
        lexical
    }

    /// The request's distinct terms, with those that no skill holds.
    pub fn terms(&self) -> &[String] {
        &self.lookup.terms
    }

    /// What a skill would score that matched every term in full.
    pub fn full_skill_score(&self) -> f32 {
        self.terms.iter().map(|term| term.skill_idf).sum()
    }

    /// What a chunk would score that matched every term in full.
    pub fn full_chunk_score(&self) -> f32 {
        self.terms.iter().map(|term| term.chunk_idf).sum()
    }

    /// The skill that alone holds every term of a request of one or two terms, if there is one.
    pub fn sole_holder(&self) -> Option<usize> {
        let first = self.terms.first()?.postings.first()?.0;
        let original = self.stats.original(first);
        let is_its_alone = |term: &QueryTerm| {
            !term.postings.is_empty()
                && term.postings.iter().all(|&(skill, _)| self.stats.original(skill) == original)
        };
        (self.terms.len() <= 2 && self.terms.iter().all(is_its_alone)).then_some(original)
    }

    /// The summed idf of the terms that the skill's card or its first `chunks` chunks hold.
    pub fn covered(&self, skill: usize, chunks: usize) -> f32 {
        let is_covered = |term: &&QueryTerm| {
            term.entries(skill)
                .next()
                .is_some_and(|(unit, _)| (unit as usize) < FIRST_CHUNK as usize + chunks)
        };
        self.terms.iter().filter(is_covered).map(|term| term.skill_idf).sum()
    }

    /// BM25 for each of a skill's chunks.
    pub fn chunks(&self, skill: usize) -> Vec<f32> {
        let lengths = self.stats.lengths_of(skill);
        let mut scores = vec![0.0; lengths.len()];
        for term in &self.terms {
            for (unit, positions) in term.entries(skill) {
                let Some(chunk) = unit.checked_sub(FIRST_CHUNK) else { continue };
                let Some(&length) = lengths.get(chunk as usize) else { continue };
                let length = f32::from(length) / self.stats.mean_chunk_length;
                scores[chunk as usize] += term.chunk_idf * CHUNK.saturate(positions.len() as f32, length);
            }
        }
        scores
    }

    fn postings(&self, lists: &'a Lists) -> impl Iterator<Item = (usize, Entries<'a>)> + use<'a> {
        let skills = self.stats.skills.len();
        let postings = lists.iter().flat_map(|list| read_list(list));
        postings.map(|(skill, entries)| (skill as usize, entries)).filter(move |(skill, _)| *skill < skills)
    }

    /// Takes away the one use on the card that a trigger under test accounts for.
    fn credited(&self, skill: usize, counts: TermCounts) -> TermCounts {
        let is_withheld = self.withheld.binary_search(&skill).is_ok();
        TermCounts { card: (counts.card - f32::from(is_withheld)).max(0.0), ..counts }
    }

    fn add_term(&mut self, lists: &'a Lists) {
        let stats = self.stats;
        let mut postings: Vec<_> = self.postings(lists).collect();
        // A skill may hold both a term and its variant, which covers the term's uses too.
        postings.sort_by_key(|&(skill, _)| skill);
        postings.dedup_by_key(|&mut (skill, _)| skill);
        let mut counted = Vec::with_capacity(postings.len());
        let mut chunks = 0;
        for (skill, entries) in &postings {
            let mut counts = TermCounts::default();
            for (unit, positions) in entries.clone() {
                counts.add(unit, positions.len());
                chunks += usize::from(unit >= FIRST_CHUNK);
            }
            counted.push((*skill, self.credited(*skill, counts)));
        }
        let skill_idf = idf(postings.len(), stats.skills.len());
        let card_idf =
            idf(counted.iter().filter(|(_, counts)| counts.card > 0.0).count(), stats.skills.len());
        for (skill, counts) in counted {
            let in_skill = SKILL.saturate(counts.boosted(), stats.relative_skill_length(skill));
            let scores = &mut self.scores[skill];
            scores.card += card_idf * CARD.saturate(counts.card, stats.relative_card_length(skill));
            scores.card_terms += counts.card.min(1.0);
            scores.skill += skill_idf * in_skill;
            scores.unweighted += in_skill;
        }
        self.terms.push(QueryTerm { postings, skill_idf, chunk_idf: idf(chunks, stats.chunk_lengths.len()) });
    }

    fn add_pair(&mut self, first: usize, second: usize) {
        let mut seconds = self.terms[second].postings.iter().peekable();
        let mut found = Vec::new();
        for (skill, entries) in &self.terms[first].postings {
            while seconds.next_if(|(other, _)| other < skill).is_some() {}
            if let Some((_, following)) = seconds.next_if(|(other, _)| other == skill) {
                let count = self.credited(*skill, side_by_side(entries.clone(), following.clone())).boosted();
                if count > 0.0 {
                    found.push((*skill, count));
                }
            }
        }
        let pair_idf = idf(found.len(), self.stats.skills.len());
        for (skill, count) in found {
            self.scores[skill].pairs +=
                pair_idf * PAIR.saturate(count, self.stats.relative_skill_length(skill));
        }
    }

    /// A trigger that many skills hold says less about each.
    fn add_trigger(&mut self, terms: &[usize], lists: &'a Lists) {
        let trigger_idf: f32 = terms.iter().map(|&term| self.terms[term].skill_idf).sum();
        let share = (self.postings(lists).count() as f32).recip();
        for (skill, _) in self.postings(lists) {
            self.scores[skill].triggers += trigger_idf * share;
        }
    }
}

/// How often a term of `firsts` stands directly before one of `seconds`.
fn side_by_side(firsts: Entries, seconds: Entries) -> TermCounts {
    let mut counts = TermCounts::default();
    let mut seconds = seconds.peekable();
    for (unit, positions) in firsts {
        while seconds.next_if(|&(other, _)| other < unit).is_some() {}
        match seconds.peek() {
            Some(&(other, following)) if other == unit => {
                counts
                    .add(unit, positions.iter().filter(|at| following.contains(&at.wrapping_add(1))).count());
            }
            Some(_) => {}
            None => break,
        }
    }
    counts
}
