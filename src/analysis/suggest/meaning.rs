//! Weighing mined phrases by meaning, since a phrase can be unique to a skill and still say nothing of it.

use super::mining::{Mined, Miner};
use crate::analysis::survey::{CardVectors, Member, Survey};
use crate::error::Result;
use crate::model::Embedder;
use crate::reader::Reader;

/// The most phrases of one kind that are embedded.
const MAX_WEIGHED: usize = 24;
// These are calibrated cosines with the skill's card, where a typical request has 1.
/// A phrase that does not name the skill's product is about the skill from here on.
const LEAST_LIKENESS: f32 = 1.0;
/// Below this, a phrase has little to do with the skill, whatever it names.
const FAR: f32 = 0.6;
/// What each place down the miner's own order costs.
const PLACE_COST: f32 = 0.03;

pub struct CardMeaning<'a> {
    cards: CardVectors<'a>,
    embedder: Option<Embedder>,
    skill: usize,
}

impl<'a> CardMeaning<'a> {
    pub fn new(survey: &Survey, index: &'a Reader, member: &Member) -> Result<Self> {
        let skill = member.number;
        let cards = CardVectors::of(survey, Some(index), [skill])?;
        let embedder = if cards.cosine(skill, skill).is_some() { cards.embedder()? } else { None };
        Ok(Self { cards, embedder, skill })
    }

    pub fn is_far(&self, phrase: &str) -> Result<bool> {
        self.is_below(phrase, FAR)
    }

    /// Whether a phrase says less of the skill than a typical request for it does.
    pub fn is_general(&self, phrase: &str) -> Result<bool> {
        self.is_below(phrase, LEAST_LIKENESS)
    }

    fn is_below(&self, phrase: &str, likeness: f32) -> Result<bool> {
        let Some(embedder) = &self.embedder else { return Ok(false) };
        Ok(self.cards.likeness_to(embedder, &[phrase], &[self.skill])?[0][0] < likeness)
    }

    /// Keeps the phrases that are about the skill, the nearest first. It keeps all if the index lacks the skill.
    pub fn weigh(&self, mut mined: Vec<Mined>, miner: &Miner) -> Result<Vec<Mined>> {
        let Some(embedder) = &self.embedder else { return Ok(mined) };
        mined.truncate(MAX_WEIGHED);
        let texts: Vec<&str> = mined.iter().map(|one| one.text.as_str()).collect();
        let likenesses = self.cards.likeness_to(embedder, &texts, &[self.skill])?.concat();
        let placed = mined.into_iter().zip(likenesses).enumerate();
        let mut kept: Vec<(f32, Mined)> = placed
            .filter(|(_, (one, likeness))| {
                *likeness >= if miner.has_product(&one.text) { FAR } else { LEAST_LIKENESS }
            })
            .map(|(place, (one, likeness))| (likeness - PLACE_COST * place as f32, one))
            .collect();
        kept.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(kept.into_iter().map(|(_, one)| one).collect())
    }
}
