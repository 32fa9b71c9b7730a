//! What the audit, the maps and `merge` ask of an index.

use std::collections::BTreeSet;

use super::Reader;
use crate::error::Result;
use crate::math::simd::cosine;
use crate::math::{Jaccard, Vector};
use crate::search::Query;
use crate::skill::Document;
use crate::skill::identity::ContentKey;
use crate::skill::parse::{self, Parsed};
use crate::store::{Array, Passage, SkillRows, StoredFile, VectorTable};
use crate::text::{is_negative_heading, template_subject, terms};

/// Chunks of each skill that are compared when looking for the most alike.
const MAX_COMPARED: u32 = 200;

struct Comparable {
    passage: Passage,
    vector: Option<Vector>,
    /// Distinct.
    terms: Vec<String>,
}

impl Reader {
    /// A stored `SKILL.md`, read again as the skill `id`.
    pub(crate) fn parsed(&self, id: &str, file: StoredFile) -> Result<Parsed> {
        let parsed = parse::skill(id, file.path.clone(), self.store.file_text(&file)?);
        let mut parsed = parsed.map_err(|note| self.store.damaged(format!("{id}: {}", note.message)))?;
        parsed.document.encoding = file.encoding;
        Ok(parsed)
    }

    /// The same for another of its Markdown files.
    pub(crate) fn supporting(&self, file: StoredFile) -> Result<Document> {
        let document = parse::supporting(file.path.clone(), self.store.file_text(&file)?);
        let document =
            document.map_err(|note| self.store.damaged(format!("{}: {}", file.path, note.message)))?;
        Ok(Document { encoding: file.encoding, ..document })
    }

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
        row.map(|row| self.store.vectors(VectorTable::Cards, row..row + 1)).transpose()
    }

    /// The passage of each skill that is most like one of the other's: by meaning where both have vectors, else by words.
    pub(crate) fn most_alike(&self, a: &str, b: &str) -> Result<Option<[Passage; 2]>> {
        let (first, second) = (self.comparable(a)?, self.comparable(b)?);
        let by_meaning = [&first, &second].iter().all(|side| side.iter().any(|chunk| chunk.vector.is_some()));
        let likeness = |own: &Comparable, other: &Comparable| match (&own.vector, &other.vector) {
            (Some(a), Some(b)) => f64::from(cosine(a, b)),
            _ if by_meaning => f64::MIN,
            _ => Jaccard::of(&own.terms, &other.terms).value(),
        };
        let scored =
            first.iter().flat_map(|own| second.iter().map(move |other| (likeness(own, other), own, other)));
        Ok(scored
            .min_by(|x, y| y.0.total_cmp(&x.0))
            .map(|(_, own, other)| [own.passage.clone(), other.passage.clone()]))
    }

    /// A skill's chunks, less those that say what it is not for.
    fn comparable(&self, id: &str) -> Result<Vec<Comparable>> {
        let layouts: Vec<SkillRows> = self.store.array(Array::SkillRows)?;
        let Some(layout) = self.store.skill_by_id(id)?.and_then(|number| layouts.get(number as usize)) else {
            return Ok(Vec::new());
        };
        let first = layout.first_vector as usize;
        let vectors = self.store.vectors(VectorTable::Chunks, first..first + layout.vectors as usize)?;
        let mut vectors = vectors.chunks(self.store.settings.model.dimensions).map(<[i8]>::to_vec);
        let chunk = |passage: Passage| Comparable {
            terms: Vec::from_iter(BTreeSet::from_iter(terms(&passage.text))),
            vector: vectors.next(),
            passage,
        };
        let chunks =
            self.store.passages(layout.first_chunk, layout.chunks.min(MAX_COMPARED))?.into_iter().map(chunk);
        Ok(chunks.filter(|chunk| !chunk.passage.heading.split(" > ").any(is_negative_heading)).collect())
    }

    /// A hash of a skill's Markdown and, `with_bundle`, of its other files and their run bits.
    pub(crate) fn content_hash(&self, id: &str, with_bundle: bool) -> Result<ContentKey> {
        let number = self.find(id)?;
        let mut key = ContentKey::default();
        for file in self.store.files(number)? {
            key.add_text(&file.path, &self.store.file_text(&file)?);
        }
        for entry in self.store.bundle(number)?.into_iter().filter(|_| with_bundle) {
            key.add_bundled(&entry.path, entry.executable, entry.hash);
        }
        Ok(key)
    }
}
