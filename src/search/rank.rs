//! From signals to an answer: cheap signals shortlist, and all of them rank the shortlist.

use super::library::Library;
use super::signals::{Chunks, Signals};
use super::weights::Weights;
use super::{Answer, Hit, Query};
use crate::error::Result;
use crate::math::keep_first;
use crate::store::Store;

/// Skills shortlisted by their cards and words. On the benchmark 48 hold the right one for 97% of requests.
const SHORTLIST: usize = 48;
/// Further skills shortlisted by the meaning of one chunk alone.
const SHORTLIST_BY_SKETCH: usize = 8;

pub struct Ranking<'a> {
    pub store: &'a Store,
    pub library: &'a Library,
    pub weights: &'a Weights,
    pub signals: Signals<'a>,
    /// The skills that the filters allow, in order.
    pub allowed: &'a [usize],
}

struct Candidate {
    skill: usize,
    score: f32,
    chunks: Chunks,
}

impl Ranking<'_> {
    pub fn answer(&self, query: &Query) -> Result<Answer> {
        let mut ranked = Vec::new();
        for skill in self.shortlist(query.limit)? {
            let chunks = self.signals.chunks(skill)?;
            ranked.push(Candidate { skill, score: self.score(skill, &chunks), chunks });
        }
        ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.skill.cmp(&b.skill)));
        let mut answer =
            Answer { query: query.text.clone(), fits: false, results: Vec::new(), evidence: Vec::new() };
        let Some(best) = ranked.first() else { return Ok(answer) };

        let evidence = self.signals.evidence(best.skill, &best.chunks);
        let says_something = query.text.contains(char::is_alphanumeric);
        let [by_all, by_meaning] =
            self.weights.evidence.each_ref().map(|weights| weights.total(&evidence).exp());
        let any_fits = if says_something { 1.0 - (1.0 + by_all + by_meaning).recip() } else { 0.0 };
        answer.fits = any_fits >= self.weights.threshold;
        if query.explain {
            answer.evidence = self.weights.evidence[usize::from(by_meaning > by_all)].parts(&evidence);
        }
        // The weights are fitted so that a score is a log-probability, up to a constant.
        let odds = |candidate: &Candidate| (candidate.score - best.score).exp();
        let total: f32 = ranked.iter().map(odds).sum();
        for candidate in ranked.iter().take(query.limit) {
            answer.results.push(self.hit(candidate, any_fits * odds(candidate) / total, query)?);
        }
        Ok(answer)
    }

    fn score(&self, skill: usize, chunks: &Chunks) -> f32 {
        self.weights.score.total(&self.signals.of_skill(skill, chunks))
    }

    /// Of several copies of a skill, the one that scores best stands for all.
    fn shortlist(&self, wanted: usize) -> Result<Vec<usize>> {
        let (unread, mut by_original) = (Chunks::default(), vec![None; self.library.layouts.len()]);
        for &skill in self.allowed {
            let (score, best) = (self.score(skill, &unread), &mut by_original[self.original(skill)]);
            if best.is_none_or(|(known, _)| score > known) {
                *best = Some((score, skill));
            }
        }
        let mut scored: Vec<(f32, usize)> = by_original.into_iter().flatten().collect();
        let distinct: Vec<usize> = scored.iter().map(|&(_, skill)| skill).collect();
        keep_first(&mut scored, wanted.max(SHORTLIST), |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut shortlist: Vec<usize> = scored.into_iter().map(|(_, skill)| skill).collect();
        if shortlist.len() < distinct.len() {
            shortlist.extend(self.signals.meaning.nearest_by_sketch(&distinct, SHORTLIST_BY_SKETCH)?);
        }
        shortlist.sort_unstable();
        shortlist.dedup();
        Ok(shortlist)
    }

    fn original(&self, skill: usize) -> usize {
        self.library.layouts[skill].original as usize
    }

    fn hit(
        &self,
        Candidate { skill, score, chunks }: &Candidate,
        confidence: f32,
        query: &Query,
    ) -> Result<Hit> {
        let mut passages = Vec::new();
        for place in self.signals.passages(*skill, chunks, query.passages) {
            passages.extend(self.store.passages(self.library.layouts[*skill].first_chunk + place as u32, 1)?);
        }
        let copies = self
            .allowed
            .iter()
            .filter(|&other| other != skill && self.original(*other) == self.original(*skill));
        Ok(Hit {
            summary: self.store.summary(*skill as u32)?,
            score: *score,
            confidence: (confidence * 1e4).round() / 1e4,
            copies: copies.map(|&copy| Ok(self.store.summary(copy as u32)?.id)).collect::<Result<_>>()?,
            related: self.store.related(*skill as u32, query.for_model)?,
            passages,
            signals: if query.explain {
                self.weights.score.parts(&self.signals.of_skill(*skill, chunks))
            } else {
                Vec::new()
            },
        })
    }
}
