//! An index as it would be if some cards were different, so that a change can be tried with the real ranker.
//!
//! The overlay lies in memory, and only what a search reads looks at it.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::postings::{FIRST_CHUNK, Segment, SkillPostings};
use super::{Array, SkillRows, Store, StoredExample, StoredVector};
use crate::error::Result;
use crate::math::Vector;
use crate::skill::chunk::Card;

/// What is read in place of the file's own rows.
#[derive(Clone, Default)]
pub(super) struct Overlay {
    lists: HashMap<String, Vec<u8>>,
    /// Whether a term that `lists` lacks is in no skill.
    has_all_lists: bool,
    pub arrays: BTreeMap<Array, Vec<u8>>,
    pub card_vectors: BTreeMap<usize, Vector>,
    pub descriptions: HashMap<u32, String>,
}

impl Overlay {
    /// A term's lists, unless the file's own hold.
    pub fn postings(&self, term: &str) -> Option<Vec<Vec<u8>>> {
        let list = self.lists.get(term);
        let lists = || list.filter(|list| !list.is_empty()).cloned().into_iter().collect();
        (self.has_all_lists || list.is_some()).then(lists)
    }
}

/// A card to put in the place of a skill's own.
pub struct TrialCard {
    pub skill: u32,
    pub card: Card,
    pub vector: Vector,
    pub description: String,
}

impl Store {
    /// The same index, with `new` in the place of the card `old`.
    pub fn with_card(&self, old: &Card, new: TrialCard) -> Result<Self> {
        let mut overlay = (*self.overlay).clone();
        let [before, after] = [old, &new.card].map(|card| self.card_postings(card));
        for term in before.terms().chain(after.terms()).collect::<HashSet<_>>() {
            overlay
                .lists
                .insert(term.to_owned(), after.replacing_card(new.skill, term, &self.postings(term)?));
        }
        let mut rows: Vec<SkillRows> = self.array(Array::SkillRows)?;
        if let Some(rows) = rows.get_mut(new.skill as usize) {
            rows.card_terms = card_terms(&after);
        }
        overlay.arrays.insert(Array::SkillRows, bytemuck::cast_slice(&rows).to_vec());
        overlay.card_vectors.insert(new.skill as usize, new.vector);
        overlay.descriptions.insert(new.skill, new.description);
        Ok(self.with_overlay(overlay))
    }

    /// The same index, with one more example request.
    pub fn with_example(&self, skill: u32, text: &str, vector: &StoredVector) -> Result<Self> {
        let mut overlay = (*self.overlay).clone();
        let records =
            [self.array_bytes(Array::Examples)?, StoredExample::record(skill, text, vector)].concat();
        overlay.arrays.insert(Array::Examples, records);
        Ok(self.with_overlay(overlay))
    }

    /// The same skills with nothing but these cards, which come in order of skill: no bodies and no examples.
    pub fn with_only_cards(&self, cards: Vec<TrialCard>) -> Result<Self> {
        let mut overlay = Overlay { has_all_lists: true, ..Overlay::default() };
        let rows = self.array::<SkillRows>(Array::SkillRows)?.into_iter();
        let mut rows: Vec<_> =
            rows.map(|rows| SkillRows { original: rows.original, ..SkillRows::default() }).collect();
        let mut segment = Segment::default();
        for TrialCard { skill, card, vector, .. } in cards {
            let postings = self.card_postings(&card);
            if let Some(rows) = rows.get_mut(skill as usize) {
                rows.card_terms = card_terms(&postings);
            }
            segment.add(skill, postings);
            overlay.card_vectors.insert(skill as usize, vector);
        }
        overlay.lists = segment.into_lists().into_iter().collect();
        overlay.arrays.insert(Array::SkillRows, bytemuck::cast_slice(&rows).to_vec());
        for array in [Array::ChunkLengths, Array::ChunkSignBits, Array::Examples] {
            overlay.arrays.insert(array, Vec::new());
        }
        Ok(self.with_overlay(overlay))
    }

    fn card_postings(&self, card: &Card) -> SkillPostings {
        SkillPostings::new(self.format, card, std::iter::empty())
    }

    fn with_overlay(&self, overlay: Overlay) -> Self {
        let mut store = self.clone();
        store.overlay = Arc::new(overlay);
        store
    }
}

fn card_terms(postings: &SkillPostings) -> u32 {
    postings.lengths.iter().take(FIRST_CHUNK as usize).sum()
}
