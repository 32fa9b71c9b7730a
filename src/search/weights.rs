//! The fitted weights in `models/ranker.json`, which `scripts/fit_ranker.py` writes.

use std::collections::HashMap;

use serde::Deserialize;

use super::Signal;
use crate::store::EmbedLevel;

/// The names of a skill's signals, in the order in which `signals.rs` gives their values.
const SCORE: [&str; 9] = [
    "meaning_of_card",
    "meaning_of_chunk",
    "words_on_card",
    "words_in_skill",
    "words_unweighted",
    "words_in_chunk",
    "words_paired",
    "whole_trigger",
    "refused",
];
/// The same for the evidence that the best skill fits.
const EVIDENCE: [&str; 7] = [
    "meaning_of_card",
    "meaning_of_chunk",
    "words_on_card",
    "words_in_chunk",
    "words_paired",
    "library_size",
    "constant",
];

pub struct Weights {
    pub score: WeightedSum<{ SCORE.len() }>,
    /// Log-odds that the skill fits, on all the evidence and on meaning alone. Their odds add up.
    pub evidence: [WeightedSum<{ EVIDENCE.len() }>; 2],
    /// The chance above which `fits` is true.
    pub threshold: f32,
}

pub struct WeightedSum<const N: usize>([(&'static str, f32); N]);

#[derive(Deserialize)]
struct Fitted {
    score: HashMap<String, f32>,
    evidence: [HashMap<String, f32>; 2],
    threshold: f32,
}

impl Weights {
    /// Each level has its own, since more vectors make a close one likelier by chance.
    pub fn for_level(level: EmbedLevel) -> Self {
        let levels: HashMap<EmbedLevel, Fitted> =
            serde_json::from_str(include_str!("../../models/ranker.json")).expect("the weights are valid");
        let Fitted { score, evidence, threshold } = &levels[&level];
        Self {
            score: WeightedSum(SCORE.map(|name| (name, score[name]))),
            evidence: evidence
                .each_ref()
                .map(|weights| WeightedSum(EVIDENCE.map(|name| (name, weights[name])))),
            threshold: *threshold,
        }
    }
}

impl<const N: usize> WeightedSum<N> {
    pub fn total(&self, values: &[f32; N]) -> f32 {
        self.0.iter().zip(values).map(|((_, weight), value)| weight * value).sum()
    }

    pub fn parts(&self, values: &[f32; N]) -> Vec<Signal> {
        // Adding zero turns -0 into 0.
        self.0
            .iter()
            .zip(values)
            .map(|(&(name, weight), &value)| Signal { name, value, part: weight * value + 0.0 })
            .collect()
    }
}
