//! What a map says of the library as a whole: how its clusters connect, and its worst rivals.

use std::collections::{BTreeMap, HashSet};

use super::ClusterLink;
use super::clusters::NamedCluster;
use super::similarity::Neighbour;
use crate::analysis::misroutes::LostTriggers;
use crate::analysis::overlap::{Pair, PairKind, compare, compete};
use crate::analysis::survey::{CardVectors, Survey};
use crate::error::Result;
use crate::reader::Reader;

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
    index: Option<&Reader>,
    cards: &CardVectors,
    neighbours: &[Vec<Neighbour>],
    cluster_of: &[Option<usize>],
) -> Result<Vec<Pair>> {
    let mapped = || (0..neighbours.len()).filter(|&skill| cluster_of[skill].is_some());
    let mut lost = LostTriggers::new(survey, index);
    lost.ask(mapped())?;
    let nearest =
        mapped().flat_map(|skill| neighbours[skill].iter().take(2).map(move |other| (skill, other.skill)));
    let sharing = survey.postings.iter().filter(|(term, _)| !survey.is_crowded(term));
    let sharing = sharing.flat_map(|(_, skills)| skills.windows(2).map(|pair| (pair[0], pair[1])));
    let sharing = sharing.filter(|&(a, b)| cluster_of[a].or(cluster_of[b]).is_some());
    let scored = |(a, b): (usize, usize)| {
        let closeness = cards.cosine(a, b).unwrap_or(0.0) + survey.jaccard(a, b).value() as f32 / 2.0;
        // A pair that competes must not be passed over for a closer one that does not.
        (closeness + f32::from(compete(survey, cards, &lost, a, b)), a, b)
    };
    let mut closest: Vec<_> = nearest.chain(sharing).chain(lost.pairs()).map(scored).collect();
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
    let pairs = fresh.take(MAX_COMPARED).map(|(_, a, b)| compare(survey, cards, &lost, a, b));
    Ok(pairs.filter(|pair| pair.kind != PairKind::Distinct).take(MAX_RIVALS).collect())
}
