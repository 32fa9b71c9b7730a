//! Scoring the ranker, or the hook, on labelled requests.

mod labels;
mod offers;
mod ranks;
mod skills;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

pub(super) use self::labels::read_requests;
use self::labels::read_tests;
pub use self::offers::{OfferRates, ReplayRates};
pub use self::ranks::RankRates;
pub use self::skills::{Confusion, SkillRates};
use super::{Library, View};
use crate::agent::hook::{Hook, HookDecision, HookOptions};
use crate::error::{Failure, Result};
use crate::reader::Reader;
use crate::search::{Hit, Query};
use crate::skill::Problem;
pub(super) use crate::skill::requests::LabelledRequest;
use crate::skill::requests::TestSet;
use crate::store::request_key;

/// This many results are looked at for each request.
const DEPTH: usize = 10;

/// What answers the requests.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Router {
    /// A search. A skill fires when it comes first and `fits` is true.
    #[default]
    Search,
    /// The simulation of a client that loads skills on keywords. A skill fires when any of its triggers matches.
    Probe,
    /// The prompt hook. Its results are the skills that it names, and all of them fire.
    Hook(HookOptions),
}

/// How to read and answer labelled requests.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EvalOptions {
    /// What answers them.
    pub router: Router,
    /// What it sees of each skill.
    pub view: View,
    /// The skill for requests that name none. By default it is the one that their file names or lies beside.
    pub skill: Option<String>,
    /// Rank only the skills below this folder, for requests that name no `under` of their own.
    pub under: Option<String>,
}

/// How well a router did. A rate is `None` when no request bears on it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The rates over all the requests.
    #[serde(flatten)]
    pub rates: EvalRates,
    /// The rates for each `kind` of request.
    pub kinds: BTreeMap<String, EvalRates>,
    /// The number of requests that name a skill that must not fire.
    pub negatives: usize,
    /// The share of those on which it fired.
    pub false_fire_rate: Option<f64>,
    /// The requests on which it fired.
    pub false_fires: Vec<Miss>,
    /// The requests on which a relevant skill was not first.
    pub misses: Vec<Miss>,
    /// For the hook, the prompts whose first offered skill was neither relevant nor acceptable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrong_offers: Option<Vec<Miss>>,
    /// The ids in the labels that are not in the index.
    pub unknown: Vec<String>,
    /// The number of requests that should fire no skill at all.
    pub needing_nothing: usize,
    /// The share of those on which one fired.
    pub needless_fire_rate: Option<f64>,
    /// The requests on which one did.
    pub needless_fires: Vec<Miss>,
    /// Each skill's precision and recall, the one with the most mistakes first.
    pub skills: Vec<SkillRates>,
    /// The skills whose requests go to another, the most confused pair first.
    pub confusions: Vec<Confusion>,
    /// The number of requests that the index has as examples. Each was ranked without itself.
    pub held_out: usize,
    /// The files and entries that were not scored, each with the reason.
    pub passed_over: Vec<Problem>,
}

/// The rates for one set of requests.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EvalRates {
    /// Where the relevant skills came.
    #[serde(flatten)]
    pub ranks: RankRates,
    /// For the hook, how its offers fared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hook: Option<OfferRates>,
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
    /// Whether a search gets it right, since the index has it as an example. It was scored without that example.
    pub mended_by_example: bool,
}

/// What a router made of one request.
struct Trial<'a> {
    request: &'a LabelledRequest,
    /// Each result's id, followed by those of its copies.
    results: Vec<Vec<String>>,
    /// The number of results, from the first, that fire.
    firing: usize,
    /// Whether it misses only because its example was held out.
    mended_by_example: bool,
}

impl Trial<'_> {
    /// The rank, from 1, of the best result that is one of `ids`.
    fn rank_of(&self, ids: &[String]) -> Option<usize> {
        self.results.iter().position(|result| result.iter().any(|id| ids.contains(id))).map(|at| at + 1)
    }

    fn rank(&self) -> Option<usize> {
        self.rank_of(&self.request.relevant).filter(|&rank| rank <= DEPTH)
    }

    fn is_first_right(&self) -> bool {
        self.rank() == Some(1) || self.rank_of(&self.request.acceptable) == Some(1)
    }

    fn is_false_fire(&self) -> bool {
        self.rank_of(&self.request.not_relevant).is_some_and(|rank| rank <= self.firing)
    }

    fn is_needless_fire(&self) -> bool {
        self.request.wants_nothing && self.firing > 0 && !self.is_first_right()
    }

    fn miss(&self) -> Miss {
        Miss {
            query: self.request.query.clone(),
            relevant: self.request.relevant.clone(),
            rank: self.rank(),
            winner: self.results.first().map(|ids| ids[0].clone()),
            mended_by_example: self.mended_by_example,
        }
    }
}

impl Library {
    /// Scores a file of labelled requests, or the tests below a folder. The library needs an index.
    pub fn eval(&self, path: impl AsRef<Path>, options: &EvalOptions) -> Result<Evaluation, Failure> {
        evaluate(self.required_index("an evaluation")?, path.as_ref(), options)
    }
}

pub fn evaluate(index: &Arc<Reader>, path: &Path, options: &EvalOptions) -> Result<Evaluation> {
    let is_hook = matches!(options.router, Router::Hook(_));
    let TestSet { requests, mut passed_over } = read_tests(index, path, options.skill.as_deref(), is_hook)?;
    let unlabelled = requests.iter().filter(|request| !is_hook && !request.is_labelled()).count();
    if unlabelled > 0 {
        passed_over.push(Problem::new(path, None, format!("{unlabelled} of its requests have no label")));
    }
    let with_examples = &Arc::new(options.view.of(index)?);
    let index = &Arc::new(with_examples.holding_out_examples());
    let examples: BTreeSet<_> = index.store.examples()?.into_iter().map(|example| example.key).collect();
    let is_example = |request: &LabelledRequest| examples.contains(&request_key(&request.query));
    let tried = requests.par_iter().map(|request| {
        let mut trial = route(index, request, options)?;
        if trial.rank() != Some(1) && is_example(request) {
            trial.mended_by_example = route(with_examples, request, options)?.rank() == Some(1);
        }
        Ok(trial)
    });
    let trials: Vec<Trial> = tried.collect::<Result<_>>()?;
    let rates = |trials: &[&Trial]| EvalRates {
        ranks: RankRates::of(trials),
        hook: is_hook.then(|| OfferRates::of(trials)),
    };
    let misses = |is_miss: fn(&Trial) -> bool| -> Vec<Miss> {
        trials.iter().filter(|trial| is_miss(trial)).map(Trial::miss).collect()
    };
    let mut by_kind: BTreeMap<&str, Vec<&Trial>> = BTreeMap::new();
    for trial in &trials {
        if let Some(kind) = &trial.request.kind {
            by_kind.entry(kind).or_default().push(trial);
        }
    }
    let negatives = requests.iter().filter(|request| !request.not_relevant.is_empty()).count();
    let false_fires = misses(|trial| trial.is_false_fire());
    let needing_nothing = requests.iter().filter(|request| request.wants_nothing).count();
    let needless_fires = misses(|trial| trial.is_needless_fire());
    Ok(Evaluation {
        rates: rates(&trials.iter().collect::<Vec<_>>()),
        kinds: by_kind.into_iter().map(|(kind, trials)| (kind.to_owned(), rates(&trials))).collect(),
        negatives,
        false_fire_rate: share(false_fires.len(), negatives),
        false_fires,
        misses: misses(|trial| !trial.request.relevant.is_empty() && trial.rank() != Some(1)),
        wrong_offers: is_hook.then(|| misses(|trial| trial.firing > 0 && !trial.is_first_right())),
        unknown: unknown_ids(index, &requests)?,
        needing_nothing,
        needless_fire_rate: share(needless_fires.len(), needing_nothing),
        needless_fires,
        skills: skills::skill_rates(&trials),
        confusions: skills::confusions(&trials),
        held_out: requests.iter().filter(|request| is_example(request)).count(),
        passed_over,
    })
}

fn route<'a>(index: &Arc<Reader>, request: &'a LabelledRequest, options: &EvalOptions) -> Result<Trial<'a>> {
    let under = request.under.clone().or_else(|| options.under.clone());
    let query = Query { limit: DEPTH, passages: 0, under: under.clone(), ..Query::new(&request.query) };
    let ids =
        |hits: Vec<Hit>| hits.into_iter().map(|hit| [vec![hit.summary.id], hit.copies].concat()).collect();
    let mut fits = None;
    let results: Vec<Vec<String>> = match &options.router {
        Router::Probe => index.probe(&query)?.into_iter().map(|firing| vec![firing.id]).collect(),
        Router::Search => {
            let answer = index.search(&query)?;
            fits = Some(answer.fits);
            ids(answer.results)
        }
        Router::Hook(hook) => {
            let hook = HookOptions { under: under.or_else(|| hook.under.clone()), ..hook.clone() };
            match Hook::with_reader(index.clone(), hook).decide(&request.query)? {
                HookDecision::Offer(hits) => ids(hits),
                _ => Vec::new(),
            }
        }
    };
    Ok(Trial { request, firing: fits.map_or(results.len(), usize::from), results, mended_by_example: false })
}

fn unknown_ids(index: &Reader, requests: &[LabelledRequest]) -> Result<Vec<String>> {
    let mut unknown: BTreeSet<&String> = requests.iter().flat_map(LabelledRequest::ids).collect();
    for skill in index.skills(None, None)? {
        unknown.remove(&skill.id);
    }
    Ok(unknown.into_iter().cloned().collect())
}

fn share(count: usize, of: usize) -> Option<f64> {
    (of > 0).then(|| count as f64 / of as f64)
}
