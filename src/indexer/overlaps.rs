//! The sparse overlap matrices: which pairs of skills are kept, and their three measures.

use crate::error::Result;
use crate::math::simd::cosine;
use crate::math::{EarlierNeighbours, TriggerSets, Vector, Workers, nearest_since};
use crate::store::OverlapRow;

pub struct OverlapMatrices<'a> {
    sets: TriggerSets,
    cards: &'a [Vector],
    pairs: Vec<(u32, u32)>,
    /// Skills with more pairs over the Jaccard limit than are kept, and how many more.
    pub cuts: Vec<(u32, usize)>,
}

impl<'a> OverlapMatrices<'a> {
    /// Keeps every linked pair, each skill's nearest neighbours, and its pairs over the Jaccard limit.
    pub fn find(
        triggers: &[Vec<String>],
        cards: &'a [Vector],
        earlier: &EarlierNeighbours,
        linked: Vec<(u32, u32)>,
        workers: &Workers,
    ) -> Result<Self> {
        let sets = TriggerSets::new(triggers);
        let (mut pairs, cuts) = sets.closest_pairs(workers);
        pairs.extend(nearest_since(cards, earlier, workers)?);
        pairs.extend(linked);
        pairs.retain(|(a, b)| a != b);
        pairs.iter_mut().for_each(|pair| *pair = (pair.0.min(pair.1), pair.0.max(pair.1)));
        pairs.sort_unstable();
        pairs.dedup();
        Ok(Self { sets, cards, pairs, cuts })
    }

    /// The pairs with their measures, in order of `a` and then `b`.
    pub fn rows(&self) -> impl Iterator<Item = OverlapRow> {
        self.pairs.iter().map(|&(a, b)| OverlapRow {
            a,
            b,
            jaccard: self.sets.compare(a, b),
            cosine: cosine(&self.cards[a as usize], &self.cards[b as usize]),
        })
    }
}
