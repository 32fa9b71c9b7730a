//! Scoring the ranker on labelled requests.

mod labels;

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::Serialize;

pub use self::labels::{Case, read_cases};
use crate::error::Result;
use crate::reader::Reader;
use crate::search::Query;

/// Results looked at for each request.
const DEPTH: usize = 10;

/// How well the ranker did. A rate is `None` when no request bears on it.
#[derive(Clone, Debug, Serialize)]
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
    /// The share of those on which it fired.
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

/// What answers the requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line calls it"))]
pub enum Router {
    /// `Index::search`. A skill fires when it comes first and `fits` is true.
    Ranker,
    /// `Index::probe`. A skill fires when any of its triggers matches.
    Probe,
}

/// Runs every case through the router.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line calls it"))]
pub fn evaluate(index: &Reader, cases: &[Case], router: Router) -> Result<Evaluation> {
    let outcomes: Vec<(Miss, bool)> =
        cases.par_iter().map(|case| judge(index, case, router)).collect::<Result<_>>()?;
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
fn judge(index: &Reader, case: &Case, router: Router) -> Result<(Miss, bool)> {
    let query = Query { limit: DEPTH, under: case.under.clone(), ..Query::new(&case.query) };
    // Each result's id with its copies', and how many of the results fire.
    let (results, firing): (Vec<Vec<String>>, usize) = if router == Router::Probe {
        (index.probe(&query)?.into_iter().map(|firing| vec![firing.id]).collect(), usize::MAX)
    } else {
        let answer = index.search(&query)?;
        (
            answer.results.into_iter().map(|hit| [vec![hit.summary.id], hit.copies].concat()).collect(),
            answer.fits.into(),
        )
    };
    let place = |labels: &[String]| results.iter().position(|ids| ids.iter().any(|id| labels.contains(id)));
    let rank = place(&case.relevant).filter(|&at| at < DEPTH).map(|at| at + 1);
    let winner = results.first().map(|ids| ids[0].clone());
    Ok((
        Miss { query: case.query.clone(), relevant: case.relevant.clone(), rank, winner },
        place(&case.not_relevant).is_some_and(|at| at < firing),
    ))
}
