//! What an index adds to a survey: the vector of each skill's card, which stands for its meaning.

use super::Survey;
use crate::analysis::thresholds::Thresholds;
use crate::error::Result;
use crate::math::simd::cosine;
use crate::math::{Vector, Workers, nearest_among, nearest_pairs, quantise};
use crate::model::{CosineScale, Embedder, ModelOptions, Role};
use crate::reader::Reader;
use crate::store::VectorTable;

/// The card vectors of a survey's skills, so far as an index has them.
pub struct CardVectors<'a> {
    index: Option<&'a Reader>,
    /// The number of skills in the survey.
    skills: usize,
    vectors: foldhash::HashMap<usize, Vector>,
    scale: Option<CosineScale>,
    pub thresholds: &'static Thresholds,
}

impl<'a> CardVectors<'a> {
    pub fn new(survey: &Survey, index: Option<&'a Reader>) -> Result<Self> {
        Self::of(survey, index, 0..survey.members.len())
    }

    /// Reads only these skills' vectors.
    pub fn of(
        survey: &Survey,
        index: Option<&'a Reader>,
        skills: impl IntoIterator<Item = usize>,
    ) -> Result<Self> {
        let mut vectors = foldhash::HashMap::default();
        if let Some(index) = index {
            for skill in skills {
                vectors.extend(card_vector(index, survey.members[skill].id())?.map(|vector| (skill, vector)));
            }
        }
        Ok(Self {
            index,
            skills: survey.members.len(),
            vectors,
            thresholds: Thresholds::of(index.map(|index| &index.settings().model)),
            scale: index.map(|index| index.store.settings.cosine_scale),
        })
    }

    pub fn cosine(&self, a: usize, b: usize) -> Option<f32> {
        Some(cosine(self.vectors.get(&a)?, self.vectors.get(&b)?))
    }

    /// The cosine on the scale that all models share, which `thresholds.rs` describes.
    pub fn calibrated_cosine(&self, a: usize, b: usize) -> Option<f32> {
        Some(self.scale?.calibrated(self.cosine(a, b)?))
    }

    /// The model that made the vectors, if there is an index.
    pub fn embedder(&self) -> Result<Option<Embedder>> {
        self.index.map(|index| index.embedder(&ModelOptions::default())).transpose()
    }

    /// For each text, its calibrated cosine with each skill's card, or 0 where the index lacks the skill.
    pub fn likeness_to(
        &self,
        embedder: &Embedder,
        texts: &[&str],
        skills: &[usize],
    ) -> Result<Vec<Vec<f32>>> {
        let row = |vector: Vector| {
            let likeness = |skill| Some(self.scale?.calibrated(cosine(&vector, self.vectors.get(skill)?)));
            skills.iter().map(|skill| likeness(skill).unwrap_or(0.0)).collect()
        };
        Ok(embedder.embed(texts, Role::Query)?.iter().map(|text| row(quantise(&text.vector).0)).collect())
    }

    /// Each skill with each of its nearest others, nearest first.
    pub fn nearest(&self) -> Result<Vec<(usize, usize)>> {
        let mut skills: Vec<usize> = self.vectors.keys().copied().collect();
        skills.sort_unstable();
        let vectors: Vec<Vector> = skills.iter().map(|skill| self.vectors[skill].clone()).collect();
        let pairs = match self.index {
            // The index stored the nearest pairs of these very skills, which saves comparing all with all.
            Some(index)
                if skills.len() == self.skills && index.store.skill_count()? as usize == self.skills =>
            {
                nearest_among(&vectors, &index.store.overlap_pairs()?)
            }
            _ => nearest_pairs(&vectors, &Workers::new(ModelOptions::default().thread_count())?)?,
        };
        Ok(pairs.into_iter().map(|(a, b)| (skills[a as usize], skills[b as usize])).collect())
    }
}

/// The card vector of the skill with this id, if the index has it.
fn card_vector(index: &Reader, id: &str) -> Result<Option<Vector>> {
    let row = index.store.skill_by_id(id)?.map(|number| number as usize);
    row.map(|row| index.store.vectors(VectorTable::Cards, row..row + 1)).transpose()
}
