//! Scoring the ranker on labelled requests.

mod labels;

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::Serialize;

pub use self::labels::{Case, read_cases};
use crate::error::Result;
use crate::reader::Index;
use crate::search::{Answer, Hit, Query};

/// Results looked at for each request.
const DEPTH: usize = 10;

/// How well the ranker did. A rate is `None` when no request bears on it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// Requests that have a relevant skill. The rates are over these.
    pub queries: usize,
    /// The share with a relevant skill first.
    pub hit_at_1: Option<f64>,
    /// The share with one in the first 5.
    pub hit_at_5: Option<f64>,
    /// The share with one in the first 10.
    pub hit_at_10: Option<f64>,
    /// The mean of 1 / its rank, counting 0 below the first 10.
    pub mrr: Option<f64>,
    /// Requests that name a skill that must not fire.
    pub negatives: usize,
    /// The share of those on which it came first and `fits` was true.
    pub false_fire_rate: Option<f64>,
    /// Those requests.
    pub false_fires: Vec<Miss>,
    /// The requests on which a relevant skill was not first.
    pub misses: Vec<Miss>,
    /// Ids in the labels that are not in the index.
    pub unknown: Vec<String>,
}

/// A request that went to the wrong skill.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Miss {
    /// The request.
    pub query: String,
    /// The skills that fit it.
    pub relevant: Vec<String>,
    /// The best one's rank, if it is in the first 10.
    pub rank: Option<usize>,
    /// The skill that came first.
    pub winner: Option<String>,
}

/// Runs every case through the ranker.
pub fn evaluate(index: &Index, cases: &[Case]) -> Result<Evaluation> {
    let search = |case: &Case| {
        index.search(&Query { limit: DEPTH, under: case.under.clone(), ..Query::new(&case.query) })
    };
    let outcomes: Vec<(Miss, bool)> =
        cases.par_iter().map(|case| Ok(judge(case, &search(case)?))).collect::<Result<_>>()?;
    let ranked: Vec<&Miss> =
        outcomes.iter().map(|(outcome, _)| outcome).filter(|outcome| !outcome.relevant.is_empty()).collect();
    let share = |sum: f64, of: usize| (of > 0).then(|| sum / of as f64);
    let ranks = || ranked.iter().filter_map(|outcome| outcome.rank);
    let hit_at = |depth| share(ranks().filter(|&rank| rank <= depth).count() as f64, ranked.len());
    let false_fires: Vec<Miss> =
        outcomes.iter().filter(|(_, fired)| *fired).map(|(outcome, _)| outcome.clone()).collect();
    let negatives = cases.iter().filter(|case| !case.not_relevant.is_empty()).count();

    let mut unknown: BTreeSet<&String> =
        cases.iter().flat_map(|case| case.relevant.iter().chain(&case.not_relevant)).collect();
    for skill in index.skills(None, None)? {
        unknown.remove(&skill.id);
    }
    Ok(Evaluation {
        queries: ranked.len(),
        hit_at_1: hit_at(1),
        hit_at_5: hit_at(5),
        hit_at_10: hit_at(10),
        mrr: share(ranks().fold(0.0, |sum, rank| sum + 1.0 / rank as f64), ranked.len()),
        negatives,
        false_fire_rate: share(false_fires.len() as f64, negatives),
        false_fires,
        misses: ranked
            .iter()
            .filter(|outcome| outcome.rank != Some(1))
            .map(|&outcome| outcome.clone())
            .collect(),
        unknown: unknown.into_iter().cloned().collect(),
    })
}

/// Where the request went, and whether that was a false fire.
fn judge(case: &Case, answer: &Answer) -> (Miss, bool) {
    let is_among =
        |hit: &Hit, ids: &[String]| ids.iter().any(|id| *id == hit.summary.id || hit.copies.contains(id));
    let rank = answer.results.iter().position(|hit| is_among(hit, &case.relevant)).map(|at| at + 1);
    let first = answer.results.first();
    let outcome = Miss {
        query: case.query.clone(),
        relevant: case.relevant.clone(),
        rank,
        winner: first.map(|hit| hit.summary.id.clone()),
    };
    (outcome, answer.fits && first.is_some_and(|hit| is_among(hit, &case.not_relevant)))
}
