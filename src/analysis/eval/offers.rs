//! How the hook's offers fared, prompt by prompt and over whole conversations.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::{Trial, share};
use crate::agent::hook::Conversation;

/// An offer is right if its first skill is relevant or acceptable. A rate is `None` when no prompt bears on it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OfferRates {
    /// The number of prompts on which the hook spoke.
    pub offers: usize,
    /// The number of wrong offers in 100 prompts.
    pub wrong_per_100: Option<f64>,
    /// The share of offers that are right.
    pub precision: Option<f64>,
    /// Of the prompts with a relevant skill, the share that get a right offer.
    pub recall: Option<f64>,
    /// The number of distinct values of `session`.
    pub conversations: usize,
    /// The share of those with no wrong offer.
    pub clean_conversations: Option<f64>,
    /// The number of offers whose first skill had come first earlier in the same conversation.
    pub repeats: usize,
    /// The same prompts in the order of the file, where no conversation is told of a skill twice.
    pub with_memory: ReplayRates,
}

/// What the agent would really be told. A prompt with no `session` is a conversation of its own.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ReplayRates {
    /// The number of prompts on which the hook spoke.
    pub offers: usize,
    /// The number of wrong offers in 100 prompts.
    pub wrong_per_100: Option<f64>,
    /// The share of offers that are right.
    pub precision: Option<f64>,
    /// Of the prompts with a relevant skill, the share whose conversation has been told of one by then.
    pub recall: Option<f64>,
}

impl ReplayRates {
    fn of(trials: &[&Trial]) -> Self {
        let mut conversations: HashMap<String, (Conversation, HashSet<&String>)> = HashMap::new();
        let (mut offers, mut right, mut needy, mut served) = (0, 0, 0, 0);
        for trial in trials {
            let mut own = Default::default();
            let (conversation, told) = match &trial.request.session {
                session if session.is_null() => &mut own,
                session => conversations.entry(session.to_string()).or_default(),
            };
            let news = conversation.news(trial.results.iter().collect(), |ids| &ids[0]);
            offers += usize::from(!news.is_empty());
            right += usize::from(!news.is_empty() && trial.is_first_right());
            told.extend(news.into_iter().flatten());
            needy += usize::from(!trial.request.relevant.is_empty());
            served += usize::from(trial.request.relevant.iter().any(|id| told.contains(id)));
        }
        Self {
            offers,
            wrong_per_100: share(100 * (offers - right), trials.len()),
            precision: share(right, offers),
            recall: share(served, needy),
        }
    }
}

impl OfferRates {
    pub(super) fn of(trials: &[&Trial]) -> Self {
        let offers: Vec<_> = trials.iter().filter(|trial| trial.firing > 0).collect();
        let right = offers.iter().filter(|trial| trial.is_first_right()).count();
        let needy: Vec<_> = trials.iter().filter(|trial| !trial.request.relevant.is_empty()).collect();

        let mut conversations: HashMap<String, Vec<&Trial>> = HashMap::new();
        for trial in trials.iter().filter(|trial| !trial.request.session.is_null()) {
            conversations.entry(trial.request.session.to_string()).or_default().push(trial);
        }
        let mut clean = 0;
        let mut repeats = 0;
        for turns in conversations.values() {
            let mut offered = HashSet::new();
            repeats += turns
                .iter()
                .filter_map(|turn| turn.results.first())
                .filter(|ids| !offered.insert(*ids))
                .count();
            clean += usize::from(turns.iter().all(|turn| turn.firing == 0 || turn.is_first_right()));
        }
        Self {
            offers: offers.len(),
            wrong_per_100: share(100 * (offers.len() - right), trials.len()),
            precision: share(right, offers.len()),
            recall: share(needy.iter().filter(|trial| trial.is_first_right()).count(), needy.len()),
            conversations: conversations.len(),
            clean_conversations: share(clean, conversations.len()),
            repeats,
            with_memory: ReplayRates::of(trials),
        }
    }
}
