//! Ranking documents, and placing them among the skills of an answer.
//!
//! Documents have their own posting lists, lengths and sign bits, so skills score the same with or without them.
//! A skill is chosen as a whole, but a question is answered by a passage, so here it is passages that are ranked.

use super::lexical::Lexical;
use super::lookup::{AskedTerm, Lookup};
use super::signals::highest;
use super::stats::CorpusStats;
use super::{Answer, Hit, Query, Signal, WORD_BYTES, ends};
use crate::error::Result;
use crate::math::simd::{cosines, hamming_distances};
use crate::math::{keep_first, quantise};
use crate::store::{Array, Store, VectorTable, sign_bits};
use crate::text::with_identifiers_spaced;

/// This many documents are shortlisted by words, and as many by meaning.
const SHORTLIST: usize = 40;
/// The best chunk by words is looked for in this many documents.
const SEARCHED_BY_CHUNK: usize = 400;
/// The encoder reads this many bytes from each end of a request.
const MEANING_BYTES: usize = 768;
/// This is added to a full word score before dividing by it, so that one common word is no perfect match.
const WEAK_MATCH: f32 = 2.0;

/// What is measured of a passage, with its weight in the log-odds that the passage is the answer.
const WEIGHTS: [(&str, f32); 5] = [
    ("meaning_of_chunk", 5.0),
    ("meaning_of_card", 1.5),
    ("words_in_chunk", 14.0),
    ("words_in_document", 5.0),
    ("words_paired", 2.0),
];
/// A passage with this score is as likely as not to answer the request.
const EVEN_ODDS: f32 = 11.0;
/// Skills' confidences are rounded to this.
const LEAST_CONFIDENCE: f32 = 1e-4;

/// What ranking needs in memory about every document.
pub struct DocumentIndex {
    stats: CorpusStats,
    sign_bits: Vec<u8>,
    /// The rows of skills come before those of documents in each table.
    first_entry: usize,
    first_chunk: usize,
    first_vector: usize,
}

struct ScoredPassage {
    document: usize,
    /// Its place among the document's chunks. A document with no text has only its card.
    chunk: Option<usize>,
    values: [f32; WEIGHTS.len()],
    score: f32,
}

/// The form of a request that is embedded. Typos are mended against skills' words, so it is read as it was typed.
pub fn text_to_embed(query: &Query) -> String {
    with_identifiers_spaced(&ends(&query.text, MEANING_BYTES)).into_owned()
}

impl DocumentIndex {
    pub fn load(store: &Store, skills: &CorpusStats) -> Result<Self> {
        Ok(Self {
            stats: CorpusStats::of(store, Array::DocumentRows, Array::DocumentChunkLengths)?,
            sign_bits: store.array(Array::DocumentSignBits)?,
            first_entry: skills.skills.len(),
            first_chunk: skills.chunk_lengths.len(),
            first_vector: skills.chunk_vectors,
        })
    }

    /// The best documents for a request whose text has this vector, best first. A score is a log-odds.
    pub fn search(&self, store: &Store, query: &Query, vector: &[f32]) -> Result<Vec<Hit>> {
        let count = self.stats.skills.len();
        let allowed: Vec<usize> = match query.filtered(store)? {
            Some(entries) => {
                entries.iter().filter_map(|&entry| (entry as usize).checked_sub(self.first_entry)).collect()
            }
            None => (0..count).collect(),
        };
        let allowed: Vec<usize> = allowed.into_iter().filter(|&document| document < count).collect();
        let terms = AskedTerm::all_in(&ends(&query.text, WORD_BYTES), store);
        let lookup = Lookup::new(&terms.iter().map(AskedTerm::in_documents).collect::<Vec<_>>(), store)?;
        let lexical = Lexical::score(&lookup, &self.stats, false);
        let search =
            DocumentSearch { index: self, store, query, lexical, vector: quantise(vector).0, allowed };
        let mut passages = Vec::new();
        for document in search.shortlist()? {
            passages.extend(search.passages(document)?);
        }
        passages.sort_by(|a, b| b.score.total_cmp(&a.score));
        search.hits(&passages)
    }
}

struct DocumentSearch<'a> {
    index: &'a DocumentIndex,
    store: &'a Store,
    query: &'a Query,
    lexical: Lexical<'a>,
    vector: Vec<i8>,
    /// The documents that the query's filters allow, in order.
    allowed: Vec<usize>,
}

/// The `count` of the documents with the highest scores.
fn best(documents: &[usize], count: usize, score: impl Fn(usize) -> f32) -> Vec<usize> {
    let mut scored: Vec<(f32, usize)> =
        documents.iter().map(|&document| (score(document), document)).collect();
    keep_first(&mut scored, count, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    scored.into_iter().map(|(_, document)| document).collect()
}

impl DocumentSearch<'_> {
    /// The documents worth reading the vectors of. The first of several copies stands for all.
    fn shortlist(&self) -> Result<Vec<usize>> {
        let stats = &self.index.stats;
        let mut seen = vec![false; stats.skills.len()];
        let mut distinct = self.allowed.clone();
        distinct.retain(|&document| !std::mem::replace(&mut seen[stats.original(document)], true));
        let count = SHORTLIST.max(self.query.limit);
        let by_words =
            best(&distinct, SEARCHED_BY_CHUNK.max(count), |document| self.lexical.scores[document].skill);
        let mut shortlist =
            best(&by_words, count, |document| highest(self.lexical.chunks(document).into_iter()));
        if stats.chunk_vectors == 0 {
            let cards = self.similarities(VectorTable::Cards, self.index.first_entry, stats.skills.len())?;
            shortlist.extend(best(&distinct, count, |document| cards[document]));
        } else {
            let mut distances = Vec::new();
            hamming_distances(&sign_bits(&self.vector), &self.index.sign_bits, &mut distances);
            if distances.len() != stats.chunk_vectors {
                return Err(self.store.damaged("its sign bits do not match its vectors"));
            }
            shortlist.extend(best(&distinct, count, |document| {
                let rows = &stats.skills[document];
                let own = &distances[rows.first_vector as usize..][..rows.vectors as usize];
                -f32::from(own.iter().copied().min().unwrap_or(u16::MAX))
            }));
        }
        shortlist.sort_unstable();
        shortlist.dedup();
        Ok(shortlist)
    }

    /// Scores each of a document's chunks. One with no vector means what the card does.
    fn passages(&self, document: usize) -> Result<Vec<ScoredPassage>> {
        let rows = &self.index.stats.skills[document];
        let card = self.similarities(VectorTable::Cards, self.index.first_entry + document, 1)?[0];
        let first_vector = self.index.first_vector + rows.first_vector as usize;
        let meaning = self.similarities(VectorTable::Chunks, first_vector, rows.vectors as usize)?;
        let words = self.lexical.chunks(document);
        let whole = &self.lexical.scores[document];
        let chunk_scale = self.lexical.full_chunk_score() + WEAK_MATCH;
        let scale = self.lexical.full_skill_score() + WEAK_MATCH;
        let scored = |chunk: Option<usize>| {
            let values = [
                chunk.and_then(|chunk| meaning.get(chunk)).copied().unwrap_or(card),
                card,
                chunk.map_or(whole.card, |chunk| words[chunk]) / chunk_scale,
                whole.skill / scale,
                whole.pairs / scale,
            ];
            let score = values.iter().zip(WEIGHTS).map(|(value, (_, weight))| value * weight).sum();
            ScoredPassage { document, chunk, values, score }
        };
        Ok(if words.is_empty() {
            vec![scored(None)]
        } else {
            (0..words.len()).map(Some).map(scored).collect()
        })
    }

    fn similarities(&self, table: VectorTable, first: usize, count: usize) -> Result<Vec<f32>> {
        let mut found = Vec::with_capacity(count);
        cosines(&self.vector, &self.store.vectors(table, first..first + count)?, &mut found);
        Ok(found.into_iter().map(|cosine| self.store.settings.cosine_scale.calibrated(cosine)).collect())
    }

    /// Groups the passages, which come best first. A document shows a further one only if it is among the best of all.
    fn hits(&self, passages: &[ScoredPassage]) -> Result<Vec<Hit>> {
        let Query { limit, passages: most, .. } = *self.query;
        let mut groups: Vec<Vec<&ScoredPassage>> = Vec::new();
        for (rank, passage) in passages.iter().enumerate() {
            match groups.iter().position(|group| group[0].document == passage.document) {
                Some(at) if rank < limit.max(most) => groups[at].push(passage),
                None if groups.len() < limit => groups.push(vec![passage]),
                _ => {}
            }
        }
        let top = passages.first().map_or(0.0, |best| best.score);
        let total_odds: f32 = groups.iter().map(|group| (group[0].score - top).exp()).sum();
        let chance = (1.0 + (EVEN_ODDS - top).exp()).recip();
        groups
            .iter()
            .map(|group| self.hit(group, chance * (group[0].score - top).exp() / total_odds))
            .collect()
    }

    fn hit(&self, group: &[&ScoredPassage], confidence: f32) -> Result<Hit> {
        let DocumentIndex { stats, first_entry, first_chunk, .. } = self.index;
        let ScoredPassage { document, values, score, .. } = *group[0];
        let summary = |document: usize| self.store.summary((first_entry + document) as u32);
        let mut passages = Vec::new();
        for chunk in group.iter().filter_map(|passage| passage.chunk).take(self.query.passages) {
            let number = first_chunk + stats.skills[document].first_chunk as usize + chunk;
            passages.extend(self.store.passages(number as u32, 1)?);
        }
        let is_copy =
            |&&other: &&usize| other != document && stats.original(other) == stats.original(document);
        let signal = |(value, (name, weight))| Signal { name, value, part: value * weight };
        Ok(Hit {
            summary: summary(document)?,
            score,
            confidence,
            copies: self
                .allowed
                .iter()
                .filter(is_copy)
                .map(|&other| Ok(summary(other)?.id))
                .collect::<Result<_>>()?,
            related: Vec::new(),
            passages,
            signals: values.into_iter().zip(WEIGHTS).map(signal).filter(|_| self.query.explain).collect(),
        })
    }
}

/// Places documents among the skills of an answer by their confidence. The skills keep their scores and order.
pub fn mingle(answer: &mut Answer, documents: Vec<Hit>, limit: usize) {
    // A skill's score is the logarithm of its confidence, plus a constant for the request.
    let constant =
        answer.results.first().map_or(0.0, |best| best.score - best.confidence.max(LEAST_CONFIDENCE).ln());
    let Some((top_score, top_confidence)) = documents.first().map(|best| (best.score, best.confidence))
    else {
        return;
    };
    let mut top = constant + top_confidence.max(f32::MIN_POSITIVE).ln();
    // A skill that fits stays first, so that adding documents never takes an agent's skill away.
    if let Some(skill) = answer.results.first().filter(|_| answer.fits) {
        top = top.min(skill.score - LEAST_CONFIDENCE);
    }
    for mut hit in documents {
        let shift = top - top_score;
        hit.score += shift;
        hit.confidence = (hit.confidence / LEAST_CONFIDENCE).round() * LEAST_CONFIDENCE;
        if !hit.signals.is_empty() {
            hit.signals.push(Signal { name: "beside_skills", value: 1.0, part: shift });
        }
        answer.results.push(hit);
    }
    answer.fits |= top_score >= EVEN_ODDS && answer.results.first().is_none_or(|skill| top >= skill.score);
    answer.results.sort_by(|a, b| b.score.total_cmp(&a.score));
    answer.results.truncate(limit);
}
