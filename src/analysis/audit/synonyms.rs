//! The pairs of triggers that may mean the same, found in time that grows as their number does.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::math::simd::cosine;
use crate::math::{Vector, Workers, nearest_pairs};

/// Up to this many vectors are each compared with all the others.
const MAX_COMPARED: usize = 3000;

/// Each vector with its nearest others, lower number first.
///
/// A larger set is halved along its widest direction until the parts are small, so a few pairs are missed.
pub fn near_pairs(vectors: &[Vector], workers: &Workers) -> Result<BTreeSet<(usize, usize)>> {
    let mut pairs = BTreeSet::new();
    let mut parts = vec![Vec::from_iter(0..vectors.len())];
    while let Some(mut part) = parts.pop() {
        if part.len() <= MAX_COMPARED {
            let own: Vec<Vector> = part.iter().map(|&at| vectors[at].clone()).collect();
            let found =
                nearest_pairs(&own, workers)?.into_iter().map(|(a, b)| (part[a as usize], part[b as usize]));
            pairs.extend(found.map(|(a, b)| (a.min(b), a.max(b))));
            continue;
        }
        let likeness = |a: usize, b: usize| (cosine(&vectors[a], &vectors[b]) * 1e6) as i32;
        let farthest =
            |from: usize| part.iter().copied().min_by_key(|&other| likeness(from, other)).unwrap_or(from);
        let one_end = farthest(part[0]);
        let other_end = farthest(one_end);
        part.sort_by_cached_key(|&at| likeness(at, one_end) - likeness(at, other_end));
        let half = part.split_off(part.len() / 2);
        parts.extend([part, half]);
    }
    Ok(pairs)
}
