//! Asking the real ranker what it would do if a skill read differently, without building another index.

use serde::Serialize;

use crate::error::Result;
use crate::math::{Vector, quantise};
use crate::model::{Embedder, ModelOptions, Role};
use crate::reader::Reader;
use crate::skill::chunk::Card;
use crate::skill::{Problems, Skill};
use crate::store::{StoredVector, TrialCard, VectorOrigin, VectorTable};

/// As many windows of a card as the indexer reads.
const CARD_WINDOWS: usize = 16;

/// What a router can see of each skill.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum View {
    /// All that is indexed, as a search does.
    #[default]
    Whole,
    /// Its name and description alone, as an agent that chooses unaided does.
    Descriptions,
}

impl View {
    /// A handle on the index that searches only what this view holds.
    pub(super) fn of(self, index: &Reader) -> Result<Reader> {
        let store = &index.store;
        if self == Self::Whole {
            return Ok(Reader::on((**store).clone()));
        }
        let mut cards = Vec::new();
        let mut changed = Vec::new();
        for (skill, summary) in (0..).zip(store.summaries()?) {
            let Some(parsed) = index.reparse_skill(skill, &summary.id, &mut Problems::default())? else {
                continue;
            };
            let card = self.card(&parsed.skill);
            if card.text() != Card::of(&parsed.skill).text() {
                changed.push(cards.len());
            }
            let vector = store.vectors(VectorTable::Cards, skill as usize..skill as usize + 1)?;
            cards.push(TrialCard { skill, card, vector, description: summary.description });
        }
        if !changed.is_empty() {
            let embedder = index.embedder(&ModelOptions::default())?;
            let vectors = embedder.workers.map(&changed, |&at| embed(&embedder, &cards[at].card.text()));
            for (at, vector) in changed.into_iter().zip(vectors) {
                cards[at].vector = vector?;
            }
        }
        store.with_only_cards(cards).map(Reader::on)
    }

    fn card(self, skill: &Skill) -> Card {
        let mut skill = skill.clone();
        if self == Self::Descriptions {
            skill.triggers.clear();
            skill.tags.clear();
            skill.anti_triggers.clear();
        }
        Card::of(&skill)
    }
}

/// An index in one view, and its variants.
pub struct Variants {
    /// The index as it stands.
    pub present: Reader,
    view: View,
    embedder: Embedder,
}

impl Variants {
    pub fn new(index: &Reader, view: View) -> Result<Self> {
        Ok(Self { present: view.of(index)?, view, embedder: index.embedder(&ModelOptions::default())? })
    }

    /// The index as it would be with this frontmatter for one of its skills.
    pub fn with(&self, changed: &Skill) -> Result<Reader> {
        let index = &self.present;
        let skill = index.find(&changed.id)?;
        let indexed = index.reparse_skill(skill, &changed.id, &mut Problems::default())?;
        let indexed = indexed.as_ref().map_or(changed, |parsed| &parsed.skill);
        let card = self.view.card(changed);
        let vector = embed(&self.embedder, &card.text())?;
        let new = TrialCard { skill, card, vector, description: changed.description.clone() };
        let mut store = index.store.with_card(&self.view.card(indexed), new)?;
        let added = changed.examples.iter().filter(|text| !indexed.examples.contains(text));
        for text in added.filter(|_| self.view == View::Whole) {
            let origin = VectorOrigin { key: Default::default(), on_gpu: 0 };
            store = store.with_example(
                skill,
                text,
                &StoredVector { origin, values: embed(&self.embedder, text)? },
            )?;
        }
        Ok(Reader::on(store))
    }
}

fn embed(embedder: &Embedder, text: &str) -> Result<Vector> {
    let encoder = &embedder.encoder;
    Ok(quantise(&encoder.run(&encoder.tokenise(text, Role::Passage, CARD_WINDOWS)?)?.vector).0)
}
