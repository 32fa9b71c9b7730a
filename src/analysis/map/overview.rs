//! What a map says of the library as a whole: how its clusters connect, and its worst rivals.

use std::collections::{BTreeMap, HashSet};

use super::ClusterLink;
use super::clusters::NamedCluster;
use super::similarity::Neighbour;
use crate::analysis::overlap::{Pair, PairKind, compare};
use crate::analysis::survey::{CardVectors, Survey};

const MAX_RIVALS: usize = 8;
/// No more of the closest pairs than this are looked at, since each has its bodies compared.
const MAX_COMPARED: usize = 40;

/// The number of links between each two clusters that have any, the most first.
pub fn cluster_links(
    survey: &Survey,
    clusters: &[NamedCluster],
    cluster_of: &[Option<usize>],
) -> Vec<ClusterLink> {
    let mut counts: BTreeMap<(usize, usize), usize> = BTreeMap::new();
    for (from, to, _) in survey.links.pairs() {
        if let Some((a, b)) = cluster_of[from].zip(cluster_of[to]).filter(|(a, b)| a != b) {
            *counts.entry((a.min(b), a.max(b))).or_default() += 1;
        }
    }
    let name = |place: usize| clusters[place].name.clone();
    let mut links: Vec<ClusterLink> =
        counts.into_iter().map(|((a, b), links)| ClusterLink { a: name(a), b: name(b), links }).collect();
    links.sort_by_key(|link| std::cmp::Reverse(link.links));
    links
}

/// The pairs with a mapped skill that most claim each other's requests. No skill or template is named twice.
pub fn worst_rivals(
    survey: &Survey,
    cards: &CardVectors,
    neighbours: &[Vec<Neighbour>],
    cluster_of: &[Option<usize>],
) -> Vec<Pair> {
    let mut closest = Vec::new();
    for (skill, nearest) in neighbours.iter().enumerate().filter(|&(skill, _)| cluster_of[skill].is_some()) {
        let closeness = |other: usize| {
            cards.cosine(skill, other).unwrap_or(0.0) + survey.jaccard(skill, other).value() as f32 / 2.0
        };
        closest.extend(nearest.iter().take(2).map(|other| (closeness(other.skill), skill, other.skill)));
    }
    closest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut named = HashSet::new();
    let fresh = closest.into_iter().filter(|&(_, a, b)| {
        let bodies = [a, b].map(|skill| {
            (survey.members[skill].body_hash, (!survey.members[skill].has_body()).then_some(skill))
        });
        let is_fresh = !bodies.iter().any(|body| named.contains(body));
        named.extend(bodies.into_iter().filter(|_| is_fresh));
        is_fresh
    });
    let pairs = fresh.take(MAX_COMPARED).map(|(_, a, b)| compare(survey, cards, a, b));
    let (mut rivals, mut distinct): (Vec<Pair>, Vec<Pair>) =
        pairs.partition(|pair| pair.kind != PairKind::Distinct);
    // A well-kept library has no true rivals, but its maintainer still wants to know who shares triggers.
    distinct.retain(|pair| pair.shared > 0);
    distinct.iter_mut().for_each(|pair| pair.advice = "leave each shared trigger to one of them");
    rivals.extend(distinct);
    rivals.truncate(MAX_RIVALS);
    rivals
}
