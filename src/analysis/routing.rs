//! Where the ranker sends a request.

use crate::error::Result;
use crate::reader::Reader;
use crate::search::{Hit, Query};

/// Asks `request` as `query` does, and returns the skill's place among the first `depth` results, from 1, and the
/// winner's id. A skill that the index lacks gets neither.
pub fn route(
    index: &Reader,
    request: &str,
    skill: &str,
    depth: usize,
) -> Result<(Option<usize>, Option<String>)> {
    if index.store.skill_by_id(skill)?.is_none() {
        return Ok((None, None));
    }
    let results = index.search(&Query { limit: depth, passages: 0, ..Query::new(request) })?.results;
    let place = results.iter().position(|hit| stands_for(hit, skill));
    let winner = results.into_iter().next().map(|hit| hit.summary.id);
    Ok((place.map(|at| at + 1), winner))
}

/// Whether a result is this skill or a copy of it.
pub fn stands_for(hit: &Hit, skill: &str) -> bool {
    hit.summary.id == skill || hit.copies.iter().any(|copy| copy == skill)
}
