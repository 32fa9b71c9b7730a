//! The library's other requests, on which a change is checked.

use std::collections::HashSet;

use rayon::prelude::*;
use serde::Serialize;

use crate::analysis::routing::stands_for;
use crate::analysis::survey::Survey;
use crate::error::Result;
use crate::reader::Reader;
use crate::search::{Query, WORD_BYTES, ends};
use crate::skill::requests::LabelledRequest;
use crate::store::request_key;

/// The most test requests and examples that are asked. Those of the skills nearest to the request come first.
const MAX_TESTS: usize = 400;
/// A skill counts as near if it is among this many results.
const DEPTH: usize = 40;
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
    /// Each request, with how it fares now.
    requests: Vec<(Routed, LabelledRequest)>,
}

impl Checks {
    /// Asks the tests, the examples, and the triggers of the skills that are nearest to the text `subject`.
    pub fn near(
        survey: &Survey,
        index: &Reader,
        mut requests: Vec<LabelledRequest>,
        subject: &str,
    ) -> Result<Self> {
        let answer =
            index.search(&Query { limit: DEPTH, passages: 0, ..Query::new(ends(subject, WORD_BYTES)) })?;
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
        let mut seen = HashSet::new();
        requests.retain(|request| {
            let key = request_key(&request.query);
            seen.insert((key, request.relevant.clone(), request.not_relevant.clone()))
        });
        let asked = requests.into_par_iter().map(|request| Ok((routed(index, &request)?, request)));
        Ok(Self { requests: asked.collect::<Result<_>>()? })
    }

    /// Also asks these requests, which should reach `skill`.
    pub fn add(&mut self, index: &Reader, skill: &str, queries: &[String]) -> Result<()> {
        self.retain(|known| !queries.iter().any(|query| query.eq_ignore_ascii_case(known)));
        for request in queries.iter().map(|query| own(skill, query)) {
            self.requests.push((routed(index, &request)?, request));
        }
        Ok(())
    }

    pub fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.requests.retain(|(_, request)| is_kept(&request.query));
    }

    pub fn len(&self) -> usize {
        self.requests.len()
    }

    /// The requests that go wrong in this variant of the index, and those that come right.
    pub fn changed_by(&self, variant: &Reader) -> Result<(Vec<RouteChange>, Vec<RouteChange>)> {
        let (mut broken, mut mended) = (Vec::new(), Vec::new());
        let after: Vec<Routed> =
            self.requests.par_iter().map(|(_, request)| routed(variant, request)).collect::<Result<_>>()?;
        for (((was, was_right), request), (now, is_right)) in self.requests.iter().zip(after) {
            if *was_right != is_right {
                let change = RouteChange { query: request.query.clone(), was: was.clone(), now };
                if is_right { &mut mended } else { &mut broken }.push(change);
            }
        }
        Ok((broken, mended))
    }
}

fn own(skill: &str, query: &str) -> LabelledRequest {
    LabelledRequest {
        query: query.to_owned(),
        relevant: vec![skill.to_owned()],
        ..LabelledRequest::default()
    }
}

fn routed(index: &Reader, request: &LabelledRequest) -> Result<Routed> {
    let answer = index.search(&Query { limit: 1, passages: 0, ..Query::new(&request.query) })?;
    let first = answer.results.first();
    let is_among = |ids: &[String]| first.is_some_and(|hit| ids.iter().any(|id| stands_for(hit, id)));
    let is_unwanted = answer.fits && (request.wants_nothing || is_among(&request.not_relevant));
    let is_right = is_among(&request.acceptable)
        || (!is_unwanted && (request.relevant.is_empty() || is_among(&request.relevant)));
    Ok((first.map(|hit| hit.summary.id.clone()), is_right))
}
