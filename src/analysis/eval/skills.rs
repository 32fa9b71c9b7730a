//! How each skill fared, and which are taken for each other.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{Trial, share};

/// How well one skill was chosen. A rate is `None` when no request bears on it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SkillRates {
    /// Its id.
    pub skill: String,
    /// The number of requests that it should answer.
    pub wanted: usize,
    /// The number of those on which it, or another skill that fits, came first.
    pub found: usize,
    /// The number of requests on which it came first and should not have.
    pub taken: usize,
    /// Of the requests on which it came first, the share that were its own.
    pub precision: Option<f64>,
    /// `found` as a share of `wanted`.
    pub recall: Option<f64>,
}

/// A skill whose requests go to another.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Confusion {
    /// The skill that should answer.
    pub wanted: String,
    /// The skill that comes first.
    pub got: String,
    /// The number of such requests.
    pub requests: usize,
}

/// Every skill that a label or a wrong answer names, the one with the most mistakes first.
pub(super) fn skill_rates(trials: &[Trial]) -> Vec<SkillRates> {
    let mut skills: BTreeMap<&str, (SkillRates, usize)> = BTreeMap::new();
    for trial in trials {
        let is_right = trial.rank() == Some(1);
        for id in &trial.request.relevant {
            let (rates, won) = skills.entry(id).or_default();
            rates.wanted += 1;
            rates.found += usize::from(is_right);
            *won += usize::from(trial.rank_of(std::slice::from_ref(id)) == Some(1));
        }
        let is_unwanted = trial.firing > 0 && trial.rank_of(&trial.request.not_relevant) == Some(1);
        if let Some(first) =
            trial.results.first().filter(|_| is_misrouted(trial) || is_unwanted || trial.is_needless_fire())
        {
            skills.entry(&first[0]).or_default().0.taken += 1;
        }
    }
    let complete = |(id, (rates, won)): (&str, (SkillRates, usize))| SkillRates {
        skill: id.to_owned(),
        precision: share(won, won + rates.taken),
        recall: share(rates.found, rates.wanted),
        ..rates
    };
    let mut rates: Vec<SkillRates> = skills.into_iter().map(complete).collect();
    rates.sort_by_key(|rates| Reverse(rates.wanted - rates.found + rates.taken));
    rates
}

/// The pairs, the most confused first.
pub(super) fn confusions(trials: &[Trial]) -> Vec<Confusion> {
    let mut counts: BTreeMap<(&String, &String), usize> = BTreeMap::new();
    for trial in trials.iter().filter(|trial| is_misrouted(trial)) {
        if let Some(first) = trial.results.first() {
            *counts.entry((&trial.request.relevant[0], &first[0])).or_default() += 1;
        }
    }
    let confusion = |((wanted, got), requests): ((&String, &String), usize)| Confusion {
        wanted: wanted.clone(),
        got: got.clone(),
        requests,
    };
    let mut pairs: Vec<Confusion> = counts.into_iter().map(confusion).collect();
    pairs.sort_by_key(|pair| Reverse(pair.requests));
    pairs
}

fn is_misrouted(trial: &Trial) -> bool {
    !trial.request.relevant.is_empty() && !trial.is_first_right()
}
