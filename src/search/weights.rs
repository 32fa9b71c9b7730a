//! The fitted weights in `models/rankers/`, which `training/fit_ranker.py` writes.
//!
//! Weights belong to a model, since they say how far its vectors can be trusted beside words.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::path::PathBuf;

use serde::Deserialize;

use super::Signal;
use super::judge::Evidence;
use super::signals::{RequestTraits, Signals};
use super::trees::BoostedTrees;
use crate::error::{Failure, Result};
use crate::files::read_text;
use crate::store::{EmbedLevel, Settings};

/// These serve the default model and the multilingual one.
const TUNED: &str = include_str!("../../models/rankers/skills.json");
/// These serve any other model. They were fitted on the stock MiniLM, and cosines are calibrated for each model.
const FALLBACK: &str = include_str!("../../models/rankers/fallback.json");
/// This environment variable names a file of weights to use instead, as fitting and other models need.
const WEIGHTS_VARIABLE: &str = "SKILLDB_RANKER";

/// A struct of named measurements.
pub trait Features {
    const NAMES: &[&str];
    /// The values come in the order of the names.
    fn values(&self) -> impl Iterator<Item = f32>;
}

/// Defines a struct of `f32` fields that implements [`Features`], so that weights find their fields by name.
macro_rules! features {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: f32,)+
        }

        impl $crate::search::weights::Features for $name {
            const NAMES: &[&str] = &[$(stringify!($field)),+];

            fn values(&self) -> impl Iterator<Item = f32> {
                [$(self.$field),+].into_iter()
            }
        }
    };
}
pub(super) use features;

/// A weight for each of the features `F`. In a file it is a map by name, where a missing name weighs nothing.
#[derive(Deserialize)]
#[serde(try_from = "HashMap<String, f32>", bound = "")]
pub struct LinearModel<F: Features>(Vec<f32>, PhantomData<F>);

impl<F: Features> TryFrom<HashMap<String, f32>> for LinearModel<F> {
    type Error = String;

    fn try_from(mut by_name: HashMap<String, f32>) -> Result<Self, String> {
        let weights = F::NAMES.iter().map(|&name| by_name.remove(name).unwrap_or(0.0)).collect();
        match by_name.keys().min() {
            Some(unknown) => Err(format!("nothing is called {unknown:?}")),
            None => Ok(Self(weights, PhantomData)),
        }
    }
}

impl<F: Features> LinearModel<F> {
    pub fn total(&self, features: &F) -> f32 {
        self.0.iter().zip(features.values()).map(|(weight, value)| weight * value).sum()
    }

    pub fn parts(&self, features: &F) -> Vec<Signal> {
        let terms = F::NAMES.iter().zip(&self.0).zip(features.values());
        // Adding zero turns -0 into 0.
        terms.map(|((&name, weight), value)| Signal { name, value, part: weight * value + 0.0 }).collect()
    }
}

/// A yes-or-no decision. There may be several ways to a yes, such as by words or by meaning, and their odds add up.
#[derive(Deserialize)]
pub struct Decision {
    log_odds: Vec<LinearModel<Evidence>>,
    /// These add to the log-odds of every way.
    #[serde(default)]
    trees: BoostedTrees<Evidence>,
    /// The answer is yes from this chance on.
    pub threshold: f32,
}

impl Decision {
    pub fn chance(&self, evidence: &Evidence) -> f32 {
        let odds: f32 = self.log_odds.iter().map(|model| model.total(evidence).exp()).sum();
        1.0 - (1.0 + odds * self.trees.total(evidence).exp()).recip()
    }

    /// The parts of the strongest way to a yes.
    pub fn parts(&self, evidence: &Evidence) -> Vec<Signal> {
        let strongest = self.log_odds.iter().max_by(|a, b| a.total(evidence).total_cmp(&b.total(evidence)));
        strongest.map(|model| model.parts(evidence)).unwrap_or_default()
    }
}

/// All that was fitted for one model at one level of embedding.
#[derive(Deserialize)]
pub struct Weights {
    /// These give each signal's weight from the request's traits, by the signal's name.
    score: HashMap<String, LinearModel<RequestTraits>>,
    pub fits: Decision,
    pub offer: Decision,
}

#[derive(Deserialize)]
struct WeightsFile {
    /// Each level has its own, since more vectors make a close one likelier by chance.
    levels: HashMap<EmbedLevel, Weights>,
}

impl Weights {
    pub fn for_index(settings: &Settings) -> Result<Self> {
        if let Some(path) =
            std::env::var_os(WEIGHTS_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from)
        {
            return Self::parse(&read_text(&path)?, settings.embed)
                .map_err(|cause| Failure::input(&path, cause));
        }
        let text = if settings.model.is_tuned_for_skills() { TUNED } else { FALLBACK };
        Ok(Self::parse(text, settings.embed).expect("the shipped weights are valid"))
    }

    fn parse(text: &str, level: EmbedLevel) -> Result<Self, String> {
        let mut file: WeightsFile = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
        let weights =
            file.levels.remove(&level).ok_or("it has no weights for the index's level of embedding")?;
        match weights.score.keys().find(|name| !Signals::NAMES.contains(&name.as_str())) {
            Some(unknown) => Err(format!("no signal is called {unknown:?}")),
            None => Ok(weights),
        }
    }

    /// How much each signal counts for this sort of request.
    pub fn for_request(&self, traits: &RequestTraits) -> LinearModel<Signals> {
        let weight = |name: &&str| {
            let fitted = self.score.get(*name).map_or(0.0, |model| model.total(traits));
            // An unusual request may carry a weight past zero, and a match must never count against a skill.
            let is_match = name.starts_with("meaning") || name.starts_with("words");
            if is_match { fitted.max(0.0) } else { fitted }
        };
        LinearModel(Signals::NAMES.iter().map(weight).collect(), PhantomData)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_weights_cover_every_level_and_a_misspelt_name_is_refused() {
        for text in [TUNED, FALLBACK] {
            for level in [EmbedLevel::Cards, EmbedLevel::Skill, EmbedLevel::All] {
                assert_eq!(Weights::parse(text, level).err(), None);
            }
        }
        let misspelt = FALLBACK.replace("words_paired", "words_pared");
        assert!(
            Weights::parse(&misspelt, EmbedLevel::Cards).is_err_and(|cause| cause.contains("words_pared"))
        );
    }
}
