//! The signals that come from shared words: BM25 over several views of a skill.
//!
//! Cards and whole skills are scored for the entire library, chunks only for a shortlist.

use super::library::{CARD_BOOST, Library, card_length, skill_length};
use super::lookup::{Lists, Lookup};
use crate::store::postings::{Entries, FIRST_CHUNK, read_list};

/// BM25's two parameters: how soon repeats stop counting, and how much length is held against a text.
#[derive(Clone, Copy)]
struct Bm25 {
    k1: f32,
    b: f32,
}

const CARD: Bm25 = Bm25 { k1: 1.2, b: 0.75 };
const SKILL: Bm25 = Bm25 { k1: 3.0, b: 0.9 };
const CHUNK: Bm25 = Bm25 { k1: 1.0, b: 0.5 };
const PAIR: Bm25 = Bm25 { k1: 1.0, b: 0.9 };

impl Bm25 {
    /// From 0 towards 1 as the count grows. `length` is relative to the mean.
    fn saturate(self, count: f32, length: f32) -> f32 {
        count / (count + self.k1 * (1.0 - self.b + self.b * length))
    }
}

fn idf(holders: usize, of: usize) -> f32 {
    (1.0 + (of.saturating_sub(holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln()
}

/// How often one skill holds a term or pair.
#[derive(Clone, Copy, Default)]
struct Counts {
    card: f32,
    body: f32,
}

impl Counts {
    fn add(&mut self, unit: u32, count: usize) {
        *if unit < FIRST_CHUNK { &mut self.card } else { &mut self.body } += count as f32;
    }

    fn boosted(self) -> f32 {
        CARD_BOOST * self.card + self.body
    }
}

struct Term<'a> {
    /// By skill.
    holders: Vec<(usize, Counts, Entries<'a>)>,
    among_skills: f32,
    among_chunks: f32,
}

/// How well one skill's words match, before any scaling.
#[derive(Clone, Copy, Default)]
pub struct Scores {
    pub card: f32,
    pub skill: f32,
    /// `skill`, with every term counting the same.
    pub unweighted: f32,
    pub pairs: f32,
    pub triggers: f32,
    pub refused: f32,
    /// The number of the request's terms on its card.
    pub card_terms: f32,
}

/// One request's word scores.
pub struct Words<'a> {
    library: &'a Library,
    terms: Vec<Term<'a>>,
    /// Skills whose cards are read as if the request were not among their triggers.
    withheld: Vec<usize>,
    /// For each skill.
    pub scores: Vec<Scores>,
}

impl<'a> Words<'a> {
    pub fn score(lookup: &'a Lookup, library: &'a Library, is_trigger: bool) -> Self {
        let mut words = Self {
            library,
            terms: Vec::new(),
            withheld: Vec::new(),
            scores: vec![Scores::default(); library.layouts.len()],
        };
        if let Some((_, lists)) =
            lookup.phrases.iter().find(|(terms, _)| is_trigger && terms.len() == lookup.length)
        {
            words.withheld = words.holders(lists).map(|(skill, _)| skill).collect();
        }
        lookup
            .lists
            .iter()
            .zip(&lookup.refusals)
            .for_each(|(lists, refusals)| words.add_term(lists, refusals));
        lookup.pairs.iter().for_each(|&(first, second)| words.add_pair(first, second));
        lookup
            .phrases
            .iter()
            .filter(|_| !is_trigger)
            .for_each(|(terms, lists)| words.add_trigger(terms, lists));
        words
    }

    /// The request's distinct terms, those that no skill holds included.
    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// What a skill would score that matched every term in full.
    pub fn full_skill_score(&self) -> f32 {
        self.terms.iter().map(|term| term.among_skills).sum()
    }

    /// What a chunk would score that matched every term in full.
    pub fn full_chunk_score(&self) -> f32 {
        self.terms.iter().map(|term| term.among_chunks).sum()
    }

    fn holders(&self, lists: &'a Lists) -> impl Iterator<Item = (usize, Entries<'a>)> + use<'a> {
        let skills = self.library.layouts.len();
        lists
            .iter()
            .flat_map(|list| read_list(list))
            .map(|(skill, entries)| (skill as usize, entries))
            .filter(move |(skill, _)| *skill < skills)
    }

    fn credited(&self, skill: usize, counts: Counts) -> Counts {
        let is_withheld = self.withheld.binary_search(&skill).is_ok();
        Counts { card: (counts.card - f32::from(is_withheld)).max(0.0), ..counts }
    }

    fn relative_length(&self, skill: usize) -> f32 {
        skill_length(&self.library.layouts[skill]) / self.library.mean_skill_length
    }

    fn add_term(&mut self, lists: &'a Lists, refusals: &'a Lists) {
        let (library, mut chunks) = (self.library, 0);
        let count = |(skill, entries): (usize, Entries<'a>)| {
            let mut counts = Counts::default();
            for (unit, positions) in entries.clone() {
                counts.add(unit, positions.len());
                chunks += usize::from(unit >= FIRST_CHUNK);
            }
            (skill, self.credited(skill, counts), entries)
        };
        let holders: Vec<_> = self.holders(lists).map(count).collect();
        let among_skills = idf(holders.len(), library.layouts.len());
        let among_cards =
            idf(holders.iter().filter(|(_, counts, _)| counts.card > 0.0).count(), library.layouts.len());
        for &(skill, counts, _) in &holders {
            let in_skill = SKILL.saturate(counts.boosted(), self.relative_length(skill));
            let scores = &mut self.scores[skill];
            scores.card += among_cards
                * CARD.saturate(counts.card, card_length(&library.layouts[skill]) / library.mean_card_length);
            scores.card_terms += counts.card.min(1.0);
            scores.skill += among_skills * in_skill;
            scores.unweighted += in_skill;
        }
        self.holders(refusals).for_each(|(skill, _)| self.scores[skill].refused += among_skills);
        self.terms.push(Term {
            holders,
            among_skills,
            among_chunks: idf(chunks, library.chunk_lengths.len()),
        });
    }

    fn add_pair(&mut self, first: usize, second: usize) {
        let mut seconds = self.terms[second].holders.iter().peekable();
        let mut found = Vec::new();
        for (skill, _, entries) in &self.terms[first].holders {
            while seconds.next_if(|(other, ..)| other < skill).is_some() {}
            if let Some((_, _, following)) = seconds.next_if(|(other, ..)| other == skill) {
                found.extend(
                    Some((
                        *skill,
                        self.credited(*skill, side_by_side(entries.clone(), following.clone())).boosted(),
                    ))
                    .filter(|&(_, count)| count > 0.0),
                );
            }
        }
        let rarity = idf(found.len(), self.library.layouts.len());
        for (skill, count) in found {
            self.scores[skill].pairs += rarity * PAIR.saturate(count, self.relative_length(skill));
        }
    }

    /// A trigger that many skills hold says less about each.
    fn add_trigger(&mut self, terms: &[usize], lists: &'a Lists) {
        let rarity: f32 = terms.iter().map(|&term| self.terms[term].among_skills).sum();
        let share = (self.holders(lists).count() as f32).recip();
        self.holders(lists).for_each(|(skill, _)| self.scores[skill].triggers += rarity * share);
    }

    /// BM25 for each of a skill's chunks.
    pub fn chunks(&self, skill: usize) -> Vec<f32> {
        let lengths = self.library.lengths_of(skill);
        let mut scores = vec![0.0; lengths.len()];
        for term in &self.terms {
            let Ok(at) = term.holders.binary_search_by_key(&skill, |holder| holder.0) else { continue };
            for (unit, positions) in term.holders[at].2.clone() {
                if let Some(chunk) = unit
                    .checked_sub(FIRST_CHUNK)
                    .map(|chunk| chunk as usize)
                    .filter(|&chunk| chunk < lengths.len())
                {
                    let length = f32::from(lengths[chunk]) / self.library.mean_chunk_length;
                    scores[chunk] += term.among_chunks * CHUNK.saturate(positions.len() as f32, length);
                }
            }
        }
        scores
    }
}

/// How often a term of `firsts` stands directly before one of `seconds`.
fn side_by_side(firsts: Entries, mut seconds: Entries) -> Counts {
    let (mut counts, mut next) = (Counts::default(), seconds.next());
    for (unit, positions) in firsts {
        while next.is_some_and(|(other, _)| other < unit) {
            next = seconds.next();
        }
        match next {
            Some((other, following)) if other == unit => counts
                .add(unit, positions.iter().filter(|at| following.contains(&at.wrapping_add(1))).count()),
            Some(_) => {}
            None => break,
        }
    }
    counts
}
