//! Weighing mined phrases by meaning, since a phrase can be unique to a skill and still say nothing of it.

use super::mining::Mined;
use crate::analysis::survey::{CardVectors, Member, Survey};
use crate::error::Result;
use crate::model::Embedder;
use crate::reader::Reader;

/// The most phrases of one kind that are embedded.
const MAX_WEIGHED: usize = 24;
/// A phrase is about a skill from this calibrated cosine with its card, where a typical request has 1.
const LEAST_LIKENESS: f32 = 0.95;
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

    /// Keeps the phrases that are about the skill, the nearest first. It keeps all if the index lacks the skill.
    pub fn weigh(&self, mut mined: Vec<Mined>) -> Result<Vec<Mined>> {
        let Some(embedder) = &self.embedder else { return Ok(mined) };
        mined.truncate(MAX_WEIGHED);
        let texts: Vec<&str> = mined.iter().map(|one| one.text.as_str()).collect();
        let likenesses = self.cards.likeness_to(embedder, &texts, &[self.skill])?.concat();
        let placed = mined.into_iter().zip(likenesses).enumerate();
        let mut kept: Vec<(f32, Mined)> = placed
            .filter(|(_, (_, likeness))| *likeness >= LEAST_LIKENESS)
            .map(|(place, (one, likeness))| (likeness - PLACE_COST * place as f32, one))
            .collect();
        kept.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(kept.into_iter().map(|(_, one)| one).collect())
    }
}
