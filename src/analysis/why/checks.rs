//! The library's other requests, on which a change is checked.

use std::collections::HashSet;

use rayon::prelude::*;
use serde::Serialize;

use super::WhyOptions;
use crate::analysis::Library;
use crate::analysis::routing::stands_for;
use crate::error::Result;
use crate::reader::Reader;
use crate::search::{Answer, Query};
use crate::skill::requests::LabelledRequest;
use crate::store::request_key;

/// The most test requests and examples that are asked. Those of the skills nearest to the request come first.
const MAX_TESTS: usize = 400;
/// Triggers are asked too, for this many of the nearest skills.
const NEAREST_SKILLS: usize = 8;
const MAX_TRIGGERS_OF_SKILL: usize = 12;

/// Another request whose answer a change would alter.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RouteChange {
    /// The request.
    pub query: String,
    /// The skill that comes first now.
    pub was: Option<String>,
    /// The skill that would.
    pub now: Option<String>,
}

/// The winner for one request, and whether its labels are met.
type Routed = (Option<String>, bool);

pub struct Checks {
    requests: Vec<LabelledRequest>,
    present: Vec<Routed>,
}

impl Checks {
    /// `answer` is the one to the request that is being mended.
    pub fn gather(library: &Library, index: &Reader, options: &WhyOptions, answer: &Answer) -> Result<Self> {
        let survey = &library.survey;
        let own = |id: &str, query: &str| LabelledRequest {
            query: query.to_owned(),
            relevant: vec![id.to_owned()],
            ..LabelledRequest::default()
        };
        let mut requests = library.test_requests(&options.tests)?;
        for member in &survey.members {
            let examples = member.skill.examples.iter().chain(&member.settings.examples);
            requests.extend(examples.map(|text| own(member.id(), text)));
        }
        let nearness = |id: &String| answer.results.iter().position(|hit| stands_for(hit, id));
        requests.sort_by_cached_key(|request| request.ids().filter_map(nearness).min().unwrap_or(usize::MAX));
        requests.truncate(MAX_TESTS);

        let nearest =
            answer.results.iter().take(NEAREST_SKILLS).filter_map(|hit| survey.number_of(&hit.summary.id));
        for member in nearest.map(|skill| &survey.members[skill]) {
            let telling = member.terms().into_iter().filter(|term| survey.skills_with_trigger(term) == 1);
            requests.extend(telling.take(MAX_TRIGGERS_OF_SKILL).map(|term| own(member.id(), term)));
        }
        let mended = request_key(&options.request);
        let mut seen = HashSet::new();
        requests.retain(|request| {
            let key = request_key(&request.query);
            key != mended && seen.insert((key, request.relevant.clone(), request.not_relevant.clone()))
        });
        Ok(Self { present: outcomes(index, &requests)?, requests })
    }

    pub fn len(&self) -> usize {
        self.requests.len()
    }

    /// The requests that go wrong in this variant of the index, and those that come right.
    pub fn changed_by(&self, variant: &Reader) -> Result<(Vec<RouteChange>, Vec<RouteChange>)> {
        let (mut broken, mut mended) = (Vec::new(), Vec::new());
        let pairs = self.present.iter().zip(outcomes(variant, &self.requests)?);
        for (request, ((was, was_right), (now, is_right))) in self.requests.iter().zip(pairs) {
            if *was_right != is_right {
                let change = RouteChange { query: request.query.clone(), was: was.clone(), now };
                if is_right { &mut mended } else { &mut broken }.push(change);
            }
        }
        Ok((broken, mended))
    }
}

fn outcomes(index: &Reader, requests: &[LabelledRequest]) -> Result<Vec<Routed>> {
    let outcome = |request: &LabelledRequest| {
        let answer = index.search(&Query { limit: 1, passages: 0, ..Query::new(&request.query) })?;
        let first = answer.results.first();
        let is_among = |ids: &[String]| first.is_some_and(|hit| ids.iter().any(|id| stands_for(hit, id)));
        let is_unwanted = answer.fits && (request.wants_nothing || is_among(&request.not_relevant));
        let is_right = is_among(&request.acceptable)
            || (!is_unwanted && (request.relevant.is_empty() || is_among(&request.relevant)));
        Ok((first.map(|hit| hit.summary.id.clone()), is_right))
    };
    requests.par_iter().map(outcome).collect()
}
