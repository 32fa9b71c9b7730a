//! What the audit and the maps ask of an index.

use std::collections::BTreeSet;

use super::Index;
use crate::error::Result;
use crate::record::{Jaccard, Layout, Passage, Vector};
use crate::search::Query;
use crate::simd::cosine;
use crate::store::{Array, Vectors};
use crate::text::{is_negative_heading, template_subject, terms};

/// Chunks of each skill that are compared when looking for the most alike.
const MAX_COMPARED: u32 = 200;

impl Index {
    /// Asks a trigger as a request, with no credit for holding it. Gives the skill's place among the
    /// first `depth` results, and the winner. A skill that the index lacks gets neither.
    pub(crate) fn route_trigger(
        &self,
        trigger: &str,
        skill: &str,
        depth: usize,
    ) -> Result<(Option<usize>, Option<String>)> {
        if self.store.skill_by_id(skill)?.is_none() {
            return Ok((None, None));
        }
        let results = self
            .search(&Query {
                limit: depth,
                is_trigger: true,
                ..Query::new(template_subject(&trigger.to_lowercase()).unwrap_or(trigger))
            })?
            .results;
        let place = results
            .iter()
            .position(|hit| hit.summary.id == skill || hit.copies.iter().any(|copy| copy == skill));
        Ok((place.map(|at| at + 1), results.into_iter().next().map(|hit| hit.summary.id)))
    }

    /// The card vector of the skill with this id, if the index has it.
    pub(crate) fn card(&self, id: &str) -> Result<Option<Vector>> {
        let row = self.store.skill_by_id(id)?.map(|number| number as usize);
        row.map(|row| self.store.vectors(Vectors::Cards, row..row + 1)).transpose()
    }

    /// The passage of each skill that is most like one of the other's: by meaning where both have vectors, else by words.
    pub(crate) fn most_alike(&self, a: &str, b: &str) -> Result<Option<[Passage; 2]>> {
        let layouts: Vec<Layout> = self.store.array(Array::Layouts)?;
        let side = |id: &str| -> Result<Vec<(Passage, Option<Vector>, Vec<String>)>> {
            let Some(layout) = self.store.skill_by_id(id)?.and_then(|number| layouts.get(number as usize))
            else {
                return Ok(Vec::new());
            };
            let first = layout.first_vector as usize;
            let vectors = self.store.vectors(Vectors::Chunks, first..first + layout.vectors as usize)?;
            let mut vectors = vectors.chunks(self.store.settings.model.dimensions).map(<[i8]>::to_vec);
            let passages =
                self.store.passages(layout.first_chunk, layout.chunks.min(MAX_COMPARED))?.into_iter();
            // What a skill is not for has no words, and must not count as alike.
            let words = |passage: &Passage| {
                if passage.heading.split(" > ").any(is_negative_heading) {
                    Vec::new()
                } else {
                    Vec::from_iter(BTreeSet::from_iter(terms(&passage.text)))
                }
            };
            Ok(passages
                .map(|passage| (words(&passage), vectors.next(), passage))
                .filter(|(words, ..)| !words.is_empty())
                .map(|(words, vector, passage)| (passage, vector, words))
                .collect())
        };
        let (first, second) = (side(a)?, side(b)?);
        let by_meaning =
            [&first, &second].iter().all(|side| side.iter().any(|(_, vector, _)| vector.is_some()));
        let scored =
            first.iter().flat_map(|own| second.iter().map(move |other| (own, other))).map(|(own, other)| {
                match (&own.1, &other.1) {
                    (Some(a), Some(b)) => (f64::from(cosine(a, b)), own, other),
                    _ => (
                        if by_meaning { f64::MIN } else { Jaccard::of(&own.2, &other.2).value() },
                        own,
                        other,
                    ),
                }
            });
        Ok(scored.min_by(|x, y| y.0.total_cmp(&x.0)).map(|(_, own, other)| [own.0.clone(), other.0.clone()]))
    }

    /// Each of a skill's files with its text.
    pub(crate) fn texts(&self, id: &str) -> Result<Vec<(String, String)>> {
        self.store
            .files(self.find(id)?)?
            .into_iter()
            .map(|file| Ok((file.path.clone(), self.store.file_text(&file)?)))
            .collect()
    }
}
