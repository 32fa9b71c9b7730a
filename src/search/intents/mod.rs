//! The everyday intents of a working session, such as debugging or reviewing changes.
//!
//! A bug report is mostly about the project, so its vector lies nearer to skills on the project's subject than to
//! a debugging skill. Once its intent is recognised, the typical request of that intent can be matched instead.

mod classifier;

pub use self::classifier::LAYERS_READ;
use self::classifier::{CLASSIFIER, Chances};
use super::dense::Dense;
use super::signals::highest;
use crate::math::keep_first;
use crate::model::{CosineScale, ModelInfo};

/// This many of the likeliest intents are compared with the cards.
const COMPARED: usize = 3;
/// A card that is this much further from an intent than the nearest card, in calibrated cosine, does not serve it.
const REACH: f32 = 0.3;
/// A library may have no skill for an intent. From the first cosine to the second, its nearest card grows sure to be one.
const SERVING_COSINES: [f32; 2] = [0.48, 0.62];
/// Log-odds are bounded by adding this to both chances.
const LEAST_CHANCE: f32 = 0.003;

/// What sort of prompt a request is, in any library.
pub struct RequestIntents {
    chances: Chances,
    /// These are the places of the likeliest intents.
    likeliest: Vec<usize>,
    /// This is how far the model could read the ask.
    legibility: f32,
    is_from_vector_alone: bool,
}

/// A request's intents, measured against a library. All is zero for a model that has no classifier.
#[derive(Default)]
pub struct IntentMatch {
    /// These are the log-odds that the request needs any skill.
    pub needs_a_skill: f32,
    /// These are the log-odds that it needs a skill for its subject.
    pub needs_a_specialist: f32,
    /// This is the chance of the likeliest everyday intent.
    pub chance: f32,
    /// This is true of an ask in another language, which the second encoder read.
    pub is_from_vector_alone: bool,
    compared: Vec<ComparedIntent>,
}

struct ComparedIntent {
    chance: f32,
    /// Each card's calibrated cosine with the intent's typical request.
    cards: Vec<f32>,
    nearest: f32,
    /// This is the chance that the nearest card's skill is for this intent.
    is_served: f32,
}

impl RequestIntents {
    /// `states` are the ask's and the background's. Only our own models have a classifier.
    pub fn of(model: &ModelInfo, vector: &[f32], states: [&[f32]; 2], legibility: f32) -> Option<Self> {
        if !model.is_tuned_for_skills() || vector.len() != CLASSIFIER.width() {
            return None;
        }
        let chances = CLASSIFIER.classify(vector, states);
        let mut likeliest: Vec<usize> = (0..chances.intents.len()).collect();
        keep_first(&mut likeliest, COMPARED, |&a, &b| chances.intents[b].total_cmp(&chances.intents[a]));
        Some(Self { chances, likeliest, legibility, is_from_vector_alone: states[0].is_empty() })
    }

    /// The typical request of each of the likeliest intents.
    pub fn centres(&self) -> impl Iterator<Item = Vec<f32>> {
        self.likeliest.iter().map(|&intent| CLASSIFIER.centre(intent).to_vec())
    }

    /// `centres` are those of [`Self::centres`], compared with every card.
    pub fn matched(&self, centres: Vec<Dense>, scale: CosineScale, allowed: &[usize]) -> IntentMatch {
        let [unserved, served] = SERVING_COSINES.map(|cosine| scale.calibrated(cosine));
        let compare = |(&intent, centre): (&usize, Dense)| {
            let nearest = highest(allowed.iter().map(|&skill| centre.cards[skill]));
            ComparedIntent {
                chance: self.chances.intents[intent] * self.legibility,
                cards: centre.cards,
                nearest,
                is_served: ((nearest - unserved) / (served - unserved)).clamp(0.0, 1.0),
            }
        };
        let compared: Vec<ComparedIntent> = self.likeliest.iter().zip(centres).map(compare).collect();
        let log_odds = |chance: f32| ((chance + LEAST_CHANCE) / (1.0 - chance + LEAST_CHANCE)).ln();
        IntentMatch {
            needs_a_skill: log_odds(1.0 - self.chances.talk) * self.legibility,
            needs_a_specialist: log_odds(self.chances.specialist) * self.legibility,
            chance: compared.first().map_or(0.0, |intent| intent.chance),
            is_from_vector_alone: self.is_from_vector_alone,
            compared,
        }
    }
}

impl IntentMatch {
    /// How near a skill's card is to the typical requests, in proportion to their intents' chances.
    pub fn meaning(&self, skill: usize) -> f32 {
        self.compared.iter().map(|intent| intent.chance * intent.cards[skill]).sum()
    }

    /// The chance that the request has an intent that this is the library's skill for.
    pub fn served_by(&self, skill: usize) -> f32 {
        let share = |intent: &ComparedIntent| {
            let closeness = 1.0 - (intent.nearest - intent.cards[skill]) / REACH;
            intent.chance * intent.is_served * closeness.clamp(0.0, 1.0)
        };
        self.compared.iter().map(share).sum()
    }
}
