//! What an index adds to a survey: meaning.

use super::{Member, Survey};
use crate::error::Result;
use crate::math::simd::cosine;
use crate::math::{Vector, Workers, nearest_pairs};
use crate::model::{CosineScale, ModelOptions};
use crate::reader::Reader;

/// The card vectors of a survey's skills, so far as an index has them.
pub struct Cards {
    vectors: Vec<Option<Vector>>,
    scale: Option<CosineScale>,
}

impl Cards {
    pub fn new(survey: &Survey, index: Option<&Reader>) -> Result<Self> {
        Self::only(survey, index, |_| true)
    }

    /// Reads only the wanted skills' vectors.
    pub fn only(survey: &Survey, index: Option<&Reader>, is_wanted: impl Fn(usize) -> bool) -> Result<Self> {
        let read = |member: &Member| {
            index.filter(|_| is_wanted(member.number)).map_or(Ok(None), |index| index.card(member.id()))
        };
        let vectors = survey.members.iter().map(read);
        Ok(Self {
            vectors: vectors.collect::<Result<_>>()?,
            scale: index.map(|index| index.store.settings.cosine_scale),
        })
    }

    pub fn cosine(&self, a: usize, b: usize) -> Option<f32> {
        Some(cosine(self.vectors[a].as_ref()?, self.vectors[b].as_ref()?))
    }

    /// The cosine on the model's own scale.
    pub fn likeness(&self, a: usize, b: usize) -> Option<f32> {
        Some(self.scale?.likeness(self.cosine(a, b)?))
    }

    /// Each skill with each of its nearest others, nearest first.
    pub fn nearest(&self) -> Result<Vec<(usize, usize)>> {
        let (skills, vectors): (Vec<usize>, Vec<Vector>) = self
            .vectors
            .iter()
            .enumerate()
            .filter_map(|(skill, vector)| Some((skill, vector.clone()?)))
            .unzip();
        let pairs = nearest_pairs(&vectors, &Workers::new(ModelOptions::default().thread_count())?)?;
        Ok(pairs.into_iter().map(|(a, b)| (skills[a as usize], skills[b as usize])).collect())
    }
}
