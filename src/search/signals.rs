//! Puts words and meaning on scales that one set of weights can add up. `weights.rs` names the values.

use super::library::Library;
use super::meaning::Meaning;
use super::words::Words;
use crate::error::Result;
use crate::math::keep_first;

/// Added to the best word score before dividing by it, so that one stray word does not look like a perfect match.
const WEAK_MATCH: f32 = 2.0;
/// Words count in full once the best skill matches this share of the request. Below it the request is in
/// other words than the library's, and what does match is likely chance.
const TRUSTED_SHARE: f32 = 0.25;
/// The most that a body's likeness may trail its card's as evidence: a stub can still fit.
const THIN_BODY: f32 = 0.5;
/// What a chunk's words count for beside its meaning when passages are picked, the best chunk's being 1.
const PASSAGE_WORDS: f32 = 0.7;
/// A further passage is shown if it scores at least this share of the best.
const PASSAGE_SHARE: f32 = 0.7;

/// One request, measured against the library.
pub struct Signals<'a> {
    library: &'a Library,
    words: Words<'a>,
    pub meaning: Meaning<'a>,
    /// What word scores are divided by.
    scale: f32,
    /// From 0 to 1: how much words count at all.
    trust: f32,
    /// A card's vector holds its triggers, so a trigger under test is compared with chunks instead.
    is_trigger: bool,
}

/// One skill's chunks, measured against the request. Only shortlisted skills pay for this.
#[derive(Default)]
pub struct Chunks {
    words: Vec<f32>,
    /// For those that have vectors.
    meaning: Vec<f32>,
}

impl<'a> Signals<'a> {
    pub fn new(
        library: &'a Library,
        words: Words<'a>,
        meaning: Meaning<'a>,
        skills: &[usize],
        is_trigger: bool,
    ) -> Self {
        let best = skills.iter().map(|&skill| words.scores[skill].skill).fold(0.0, f32::max);
        let trust = (best / (TRUSTED_SHARE * words.full_skill_score()).max(f32::MIN_POSITIVE)).min(1.0);
        Self { library, words, meaning, scale: best + WEAK_MATCH, trust, is_trigger }
    }

    pub fn chunks(&self, skill: usize) -> Result<Chunks> {
        let mut meaning = self.meaning.chunks(skill)?;
        let wordless =
            meaning.iter_mut().zip(self.library.lengths_of(skill)).filter(|(_, length)| **length == 0);
        wordless.for_each(|(likeness, _)| *likeness = 0.0);
        Ok(Chunks { words: self.words.chunks(skill), meaning })
    }

    /// Relative to the other skills, for ranking.
    pub fn of_skill(&self, skill: usize, chunks: &Chunks) -> [f32; 9] {
        let (words, scale, trust) = (&self.words.scores[skill], self.scale, self.trust);
        [
            if self.is_trigger { self.chunk_meaning(skill, chunks) } else { self.meaning.cards[skill] },
            self.chunk_meaning(skill, chunks),
            trust * (words.card / scale).sqrt(),
            trust * words.skill / scale,
            trust * words.unweighted / scale,
            trust * highest(&chunks.words) / scale,
            trust * (words.pairs / scale).sqrt(),
            (words.triggers / scale).min(1.0),
            (words.refused / scale).min(1.0),
        ]
    }

    /// Relative to the request alone, for judging whether the best skill fits at all.
    pub fn evidence(&self, skill: usize, chunks: &Chunks) -> [f32; 7] {
        let words = &self.words.scores[skill];
        [
            self.meaning.cards[skill],
            self.chunk_meaning(skill, chunks).max(self.meaning.cards[skill] - THIN_BODY),
            words.card_terms / (self.words.term_count() as f32 + 1.0).sqrt(),
            highest(&chunks.words) / (self.words.full_chunk_score() + 1.0).sqrt(),
            (words.pairs / (self.words.full_skill_score() + 0.5)).sqrt(),
            // In a larger library words are rarer, and some skill comes closer by chance.
            (self.library.layouts.len() as f32).ln(),
            1.0,
        ]
    }

    /// The card stands in where there are no chunk vectors.
    fn chunk_meaning(&self, skill: usize, chunks: &Chunks) -> f32 {
        if chunks.meaning.is_empty() { self.meaning.cards[skill] } else { highest(&chunks.meaning) }
    }

    /// The places of the skill's best chunks, best first.
    pub fn passages(&self, skill: usize, chunks: &Chunks, most: usize) -> Vec<usize> {
        let best_words = highest(&chunks.words).max(f32::MIN_POSITIVE);
        // A chunk with no vector is taken to mean what its card does.
        let meaning = |place: usize| chunks.meaning.get(place).unwrap_or(&self.meaning.cards[skill]).max(0.0);
        let has_match =
            |&place: &usize| place == 0 || place < chunks.meaning.len() || chunks.words[place] > 0.0;
        let lengths = self.library.lengths_of(skill);
        let places = (0..lengths.len()).filter(|&place| lengths[place] > 0).filter(has_match);
        let mut scored: Vec<(f32, usize)> = places
            .map(|place| (meaning(place) + PASSAGE_WORDS * chunks.words[place] / best_words, place))
            .collect();
        keep_first(&mut scored, most, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let floor = scored.first().map_or(0.0, |best| best.0 * PASSAGE_SHARE);
        scored.into_iter().filter(|&(score, _)| score >= floor).map(|(_, place)| place).collect()
    }
}

fn highest(values: &[f32]) -> f32 {
    values.iter().copied().fold(0.0, f32::max)
}
