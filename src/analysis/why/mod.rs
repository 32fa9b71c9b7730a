//! Why a request does not reach a skill, and which small changes would bring it there.

mod edits;
mod reasons;

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use self::edits::{ProposedEdit, proposed_edits};
use super::Library;
use super::checks::{Checks, RouteChange};
use super::repair::{self, Change};
use super::routing::stands_for;
use super::trial::{Variants, View};
use crate::agent::hook::{HookOptions, prompt};
use crate::error::{Failure, Result};
use crate::reader::Reader;
use crate::search::{Answer, Query};
use crate::skill::Problem;
use crate::store::request_key;

/// A skill's rank is looked for among this many results.
const DEPTH: usize = 40;

/// Which request should reach which skill.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WhyOptions {
    /// The skill's id, name or folder.
    pub skill: String,
    /// The request.
    pub request: String,
    /// What the router sees.
    pub view: View,
    /// Test files, or folders with some, whose requests a change should not break. By default, the sources.
    pub tests: Vec<PathBuf>,
    /// With these, the request is a prompt, and reaches the skill only if this hook would offer it.
    pub hook: Option<HookOptions>,
    /// The numbers of the skills that the hook's agent would load, where that is known.
    pub(crate) only: Option<Arc<[u32]>>,
}

impl WhyOptions {
    /// Asks about this skill and this request, as a search sees them.
    pub fn new(skill: impl Into<String>, request: impl Into<String>) -> Self {
        Self {
            skill: skill.into(),
            request: request.into(),
            view: View::default(),
            tests: Vec::new(),
            hook: None,
            only: None,
        }
    }

    fn query(&self) -> Result<Query> {
        let query = match &self.hook {
            Some(hook) => {
                let passed_over =
                    |reason| Failure::invalid(format!("the hook passes over this prompt: {reason}"));
                hook.query(prompt::request(&self.request).map_err(passed_over)?, self.only.clone())
            }
            None => Query::new(&self.request),
        };
        Ok(Query { limit: DEPTH, passages: 0, explain: true, ..query })
    }
}

/// Where a request goes, why, and what would change that.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The id of the skill that should answer.
    pub skill: String,
    /// The request.
    pub query: String,
    /// What the router saw.
    pub view: View,
    /// If the hook was the judge, the chance that an offer must be over.
    pub offer_threshold: Option<f32>,
    /// How the skill stands now.
    #[serde(flatten)]
    pub standing: Standing,
    /// What holds it back, the weightiest first.
    pub reasons: Vec<String>,
    /// The changes that were tried, the best first.
    pub changes: Vec<TriedChange>,
    /// The number of other requests that each change that mends it was checked on.
    pub checked: usize,
    /// The changes that could not be made safely, each with its reason.
    pub declined: Vec<Problem>,
}

/// Where a skill comes for a request.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Whether it comes first and, for a search, is said to fit or, for the hook, is offered.
    pub reached: bool,
    /// Its rank, from 1, if it is in the first 40.
    pub rank: Option<usize>,
    /// The estimated chance that it is the skill for the request.
    pub confidence: f32,
    /// The skill that comes first.
    pub winner: Option<String>,
    /// That skill's confidence.
    pub winner_confidence: f32,
    /// The estimated chance that the skill that comes first would be a right offer.
    pub offer_confidence: f32,
}

/// A change to one file, and what the ranker then does.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TriedChange {
    /// `example`, `trigger`, `description`, `boundary` or `rival-trigger`.
    pub kind: &'static str,
    /// What it does, in a few words.
    pub summary: String,
    /// How the skill would stand.
    #[serde(flatten)]
    pub standing: Standing,
    /// The other requests that would go wrong. They are asked only if the change mends this one.
    pub breaks: Vec<RouteChange>,
    /// The other requests that would come right.
    pub also_mends: Vec<RouteChange>,
    /// Whether the library's sources have the file, without which the edit cannot be applied.
    pub writable: bool,
    /// The edit.
    pub change: Change,
    #[serde(skip)]
    is_last_resort: bool,
}

impl Diagnosis {
    /// The best change, if it mends the request and breaks no more requests than it mends.
    pub fn best(&self) -> Option<&TriedChange> {
        self.changes
            .first()
            .filter(|best| best.standing.reached && best.breaks.len() <= 1 + best.also_mends.len())
    }
}

impl Library {
    /// Says why a request goes elsewhere, and tries changes with the real ranker. The library needs an index.
    pub fn why(&self, options: &WhyOptions) -> Result<Diagnosis, Failure> {
        let WhyOptions { request, view, hook, .. } = options;
        if !request.contains(char::is_alphanumeric) {
            return Err(Failure::invalid("the request has no words"));
        }
        let index = self.required_index("tracing a request")?;
        let member = self.survey.member(&options.skill)?;
        let number = index.find(member.id())?;
        let variants = Variants::new(index, *view)?;
        let query = options.query()?;
        // The hook reads only the person's own words.
        let request = &query.text;
        let filtered = index.store.filtered(query.domain.as_deref(), query.under.as_deref())?;
        if filtered.is_some_and(|left| !left.contains(&number)) {
            return Err(Failure::invalid(format!(
                "the hook's --domain or --under leaves {} out",
                member.id()
            )));
        }
        let offer_threshold = hook.as_ref().map(|hook| hook.threshold(index)).transpose()?;
        let ask = |index: &Reader| {
            let answer = index.search(&query)?;
            let is_enough = match offer_threshold {
                Some(threshold) => answer.offer_confidence > threshold,
                None => answer.fits || *view == View::Descriptions,
            };
            Ok::<_, Failure>((Standing::of(member.id(), &answer, is_enough), answer))
        };
        let (standing, answer) = ask(&variants.present)?;
        let rival = standing.winner.as_ref().filter(|_| standing.rank != Some(1));
        let rival = rival.and_then(|id| self.survey.number_of(id)).map(|rival| &self.survey.members[rival]);
        let mut diagnosis = Diagnosis {
            skill: member.id().to_owned(),
            query: request.clone(),
            view: *view,
            offer_threshold,
            reasons: reasons::reasons(member, rival, &answer, &standing, options),
            standing,
            changes: Vec::new(),
            checked: 0,
            declined: Vec::new(),
        };
        if diagnosis.standing.reached || (query.for_model && !member.skill.model_invocable) {
            return Ok(diagnosis);
        }

        let mut checks =
            Checks::near(&self.survey, &variants.present, self.test_requests(&options.tests)?, request)?;
        checks.retain(|other| request_key(other) != request_key(request));
        diagnosis.checked = checks.len();
        // Each list holds alternatives of one kind, and the first that mends the request stands for them all.
        for alternatives in proposed_edits(&self.survey, member, rival, request, *view) {
            let mut best: Option<TriedChange> = None;
            for ProposedEdit { kind, summary, member, edit, is_last_resort } in alternatives {
                let (change, changed) = match repair::edit(&self.survey, member, &edit, &summary)? {
                    Ok(edited) => edited,
                    Err(reason) => {
                        diagnosis.declined.push(Problem::new(
                            &member.path,
                            None,
                            format!("cannot {summary}: {reason}"),
                        ));
                        break;
                    }
                };
                let variant = variants.with(&changed)?;
                let (standing, _) = ask(&variant)?;
                let (breaks, also_mends) =
                    if standing.reached { checks.changed_by(&variant)? } else { Default::default() };
                let writable = self.survey.has_sources && !member.is_fetched;
                let tried = TriedChange {
                    kind,
                    summary,
                    standing,
                    breaks,
                    also_mends,
                    writable,
                    change,
                    is_last_resort,
                };
                if tried.standing.reached {
                    best = Some(tried);
                    break;
                }
                best.get_or_insert(tried);
            }
            diagnosis.changes.extend(best);
        }
        diagnosis.changes.sort_by_key(|tried| {
            let TriedChange { standing, breaks, also_mends, writable, is_last_resort, .. } = tried;
            (
                !standing.reached,
                !writable,
                *is_last_resort,
                breaks.len(),
                Reverse(also_mends.len()),
                Reverse((100.0 * standing.confidence) as u8),
            )
        });
        Ok(diagnosis)
    }
}

impl Standing {
    /// `is_enough` says whether the first result is good enough to be acted on.
    fn of(skill: &str, answer: &Answer, is_enough: bool) -> Self {
        let place = answer.results.iter().position(|hit| stands_for(hit, skill));
        let winner = answer.results.first();
        Self {
            reached: place == Some(0) && is_enough,
            rank: place.map(|at| at + 1),
            confidence: place.map_or(0.0, |at| answer.results[at].confidence),
            winner: winner.map(|hit| hit.summary.id.clone()),
            winner_confidence: winner.map_or(0.0, |hit| hit.confidence),
            offer_confidence: answer.offer_confidence,
        }
    }
}
