//! The last stage of ranking: reading the results from the file.

use super::score::{Ranking, Scored};
use super::signals::{ChunkScores, highest};
use super::stats::CorpusStats;
use super::{Answer, Hit, Query, Reading, Signal};
use crate::error::Result;
use crate::math::keep_first;
use crate::store::Store;

/// When passages are picked, the best chunk's words count this much beside its meaning.
const PASSAGE_WORDS: f32 = 0.7;
/// A further passage is shown if it scores at least this share of the best.
const PASSAGE_SHARE: f32 = 0.7;

pub struct Fetcher<'a> {
    pub store: &'a Store,
    pub stats: &'a CorpusStats,
    /// The skills that the query's filters allow, in order.
    pub allowed: &'a [usize],
    pub query: &'a Query,
}

impl Fetcher<'_> {
    pub fn answer(&self, reading: &Reading, ranking: &Ranking) -> Result<Answer> {
        let judgement = &ranking.judgement;
        let results = ranking.ranked.iter().take(self.query.limit).map(|scored| self.hit(ranking, scored));
        Ok(Answer {
            query: self.query.text.clone(),
            fits: judgement.fits,
            offer_confidence: rounded(judgement.chance_of_offer),
            reading: self.query.explain.then(|| reading.clone()),
            results: results.collect::<Result<_>>()?,
            evidence: if self.query.explain { judgement.evidence.clone() } else { Vec::new() },
        })
    }

    fn hit(&self, ranking: &Ranking, scored: &Scored) -> Result<Hit> {
        // Whichever copy matched best, the result is the one that has the files.
        let original = self.stats.original(scored.skill);
        let skill = if self.allowed.binary_search(&original).is_ok() { original } else { scored.skill };
        let own_chunks = (skill != scored.skill).then(|| ranking.matcher.chunk_scores(skill)).transpose()?;
        let mut passages = Vec::new();
        for place in self.best_chunks(
            skill,
            own_chunks.as_ref().unwrap_or(&scored.chunks),
            ranking.matcher.dense.cards[skill],
        ) {
            passages.extend(self.store.passages(self.stats.skills[skill].first_chunk + place as u32, 1)?);
        }
        let mut copies = Vec::new();
        for &other in self.allowed {
            if other != skill && self.stats.original(other) == self.stats.original(skill) {
                copies.push(self.store.summary(other as u32)?.id);
            }
        }
        Ok(Hit {
            summary: self.store.summary(skill as u32)?,
            score: scored.score,
            confidence: rounded(scored.confidence),
            copies,
            related: self.store.related(skill as u32, self.query.for_model)?,
            passages,
            signals: if self.query.explain { explained(ranking, scored) } else { Vec::new() },
        })
    }

    /// The places of the skill's best chunks, best first. A chunk with no vector means what its `card` does.
    fn best_chunks(&self, skill: usize, chunks: &ChunkScores, card: f32) -> Vec<usize> {
        let best_words = highest(chunks.words.iter().copied()).max(f32::MIN_POSITIVE);
        let mut scored = Vec::new();
        for (place, (&words, &length)) in chunks.words.iter().zip(self.stats.lengths_of(skill)).enumerate() {
            let meaning = chunks.meaning.get(place);
            if length > 0 && (place == 0 || meaning.is_some() || words > 0.0) {
                scored.push((meaning.unwrap_or(&card).max(0.0) + PASSAGE_WORDS * words / best_words, place));
            }
        }
        keep_first(&mut scored, self.query.passages, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let floor = scored.first().map_or(0.0, |best| best.0 * PASSAGE_SHARE);
        scored.into_iter().filter(|&(score, _)| score >= floor).map(|(_, place)| place).collect()
    }
}

fn explained(ranking: &Ranking, scored: &Scored) -> Vec<Signal> {
    let mut parts = ranking.signal_weights.parts(&scored.signals);
    if scored.task_bonus > 0.0 {
        parts.push(Signal { name: "best_for_a_task", value: 1.0, part: scored.task_bonus });
    }
    parts
}

fn rounded(chance: f32) -> f32 {
    (chance * 1e4).round() / 1e4
}
