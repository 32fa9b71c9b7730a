//! The second stage of ranking: narrowing the library to a shortlist.

use super::Query;
use super::signals::{Matcher, Signals};
use super::weights::LinearModel;
use crate::error::Result;
use crate::math::keep_first;
use crate::store::Store;

/// This many skills are shortlisted by their cards and words. They hold the right one for 97% of authors' requests.
const SHORTLIST: usize = 48;
/// This many more are shortlisted by the meaning of one chunk alone.
const SHORTLIST_BY_CHUNK: usize = 8;

/// The skills that the query's filters leave, in order.
pub fn allowed(store: &Store, query: &Query, count: usize) -> Result<Vec<usize>> {
    let filtered = query.filtered(store)?;
    let barred = if query.for_model { store.user_only()? } else { Vec::new() };
    let skills = filtered.unwrap_or_else(|| (0..count as u32).collect()).into_iter();
    let offered = skills.filter(|skill| barred.binary_search(skill).is_err());
    Ok(offered.map(|skill| skill as usize).filter(|&skill| skill < count).collect())
}

/// At least `wanted` of the `allowed` skills, in order. Of several copies of a skill, the best stands for all.
pub fn shortlist(
    matcher: &Matcher,
    weights: &LinearModel<Signals>,
    allowed: &[usize],
    wanted: usize,
) -> Result<Vec<usize>> {
    let mut best_copies: Vec<Option<(f32, usize)>> = vec![None; matcher.stats.skills.len()];
    for &skill in allowed {
        let score = weights.total(&matcher.cheap_signals(skill));
        let best = &mut best_copies[matcher.stats.original(skill)];
        if best.is_none_or(|(known, _)| score > known) {
            *best = Some((score, skill));
        }
    }
    let mut scored: Vec<(f32, usize)> = best_copies.into_iter().flatten().collect();
    let distinct: Vec<usize> = scored.iter().map(|&(_, skill)| skill).collect();
    keep_first(&mut scored, wanted.max(SHORTLIST), |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let mut shortlist: Vec<usize> = scored.into_iter().map(|(_, skill)| skill).collect();
    if shortlist.len() < distinct.len() {
        shortlist.extend(matcher.dense.nearest_by_sign_bits(&distinct, SHORTLIST_BY_CHUNK)?);
    }
    shortlist.sort_unstable();
    shortlist.dedup();
    Ok(shortlist)
}
