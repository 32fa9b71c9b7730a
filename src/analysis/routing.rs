//! Where the ranker sends a trigger that is asked as a request.

use crate::error::Result;
use crate::reader::Reader;
use crate::search::Query;
use crate::text::template_subject;

/// Asks a trigger as a request, with no credit for holding it.
///
/// Returns the skill's place among the first `depth` results, from 1, and the winner's id. A skill that
/// the index lacks gets neither.
pub fn route_trigger(
    index: &Reader,
    trigger: &str,
    skill: &str,
    depth: usize,
) -> Result<(Option<usize>, Option<String>)> {
    if index.store.skill_by_id(skill)?.is_none() {
        return Ok((None, None));
    }
    let term = trigger.to_lowercase();
    let request = template_subject(&term).unwrap_or(trigger);
    let query = Query { limit: depth, passages: 0, is_trigger: true, ..Query::new(request) };
    let results = index.search(&query)?.results;
    let place =
        results.iter().position(|hit| hit.summary.id == skill || hit.copies.iter().any(|copy| copy == skill));
    let winner = results.into_iter().next().map(|hit| hit.summary.id);
    Ok((place.map(|at| at + 1), winner))
}
