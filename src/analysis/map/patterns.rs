//! The shapes in a cluster's links, and its user journey.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use petgraph::prelude::DiGraphMap;
use serde::Serialize;

use crate::analysis::policy::Layer;
use crate::analysis::survey::{BRIDGE_TRIGGERS, Member, Survey};

/// More inbound links than this, to a skill that is no hub, are usually left by a bulk edit.
const SINK_LINKS: usize = 8;

/// A shape that some skills form.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pattern {
    /// `layered defence`, `hub and spoke`, `cross-domain bridge` or `link sink`.
    pub kind: &'static str,
    /// A chain from the bottom up; a hub and then its spokes; or the one bridge or sink.
    pub skills: Vec<String>,
}

pub fn patterns(survey: &Survey, layers: &[Layer], skills: &[usize]) -> Vec<Pattern> {
    let mut found = Vec::new();
    let mut add = |kind, skills: &[usize]| found.push(Pattern { kind, skills: survey.owned_ids(skills) });
    for &skill in skills {
        let member = &survey.members[skill];
        let neighbours = survey.links.neighbours(skill);
        let [foundational, tactical, advanced] = Layer::ALL.map(|layer| -> Vec<usize> {
            neighbours.iter().copied().filter(|&other| layers[other] == layer).collect()
        });
        if layers[skill] == Layer::Tactical
            && let (Some(&below), Some(&above)) = (foundational.first(), advanced.first())
        {
            add("layered defence", &[below, skill, above]);
        }
        if survey.links.is_hub_in(layers, skill) {
            add("hub and spoke", &[vec![skill], tactical, advanced].concat());
        } else if survey.links.incoming[skill].len() > SINK_LINKS {
            add("link sink", &[skill]);
        }
        let domains = survey.bridged_domains(member);
        if !domains.is_empty()
            && domains.iter().all(|(_, terms)| terms.triggers_of(member) >= BRIDGE_TRIGGERS)
        {
            add("cross-domain bridge", &[skill]);
        }
    }
    found.sort_by_key(|pattern| pattern.kind);
    found
}

/// The other domains that a skill links into, or shares two uncrowded triggers with.
pub fn bridge_candidates(survey: &Survey, member: &Member) -> Vec<String> {
    if member.is_own_domain() {
        return Vec::new();
    }
    let domain_of = |skill: usize| survey.members[skill].domain.as_str();
    let mut shared_triggers: BTreeMap<&str, usize> = BTreeMap::new();
    for term in member.terms().into_iter().filter(|term| !survey.is_crowded(term)) {
        let skills = survey.postings.get(term).into_iter().flatten();
        for domain in BTreeSet::from_iter(skills.map(|&skill| domain_of(skill))) {
            *shared_triggers.entry(domain).or_default() += 1;
        }
    }
    shared_triggers.retain(|_, count| *count >= BRIDGE_TRIGGERS);
    let mut domains: BTreeSet<&str> = shared_triggers.into_keys().collect();
    domains.extend(survey.links.outgoing[member.number].iter().map(|&(target, _)| domain_of(target)));
    domains.remove(member.domain.as_str());
    domains.into_iter().map(str::to_owned).collect()
}

/// The longest path through a cluster's dependencies, and of equals the first by id.
///
/// It is empty if there are no dependencies, or if they form a cycle.
pub fn journey(dependencies: &DiGraphMap<usize, ()>) -> Vec<usize> {
    let Ok(order) = petgraph::algo::toposort(dependencies, None) else { return Vec::new() };
    // For each skill, this is the length of the longest path that starts there.
    let mut lengths: HashMap<usize, usize> = HashMap::new();
    for &skill in order.iter().rev() {
        let rest = dependencies.neighbors(skill).map(|next| lengths[&next]).max();
        lengths.insert(skill, 1 + rest.unwrap_or(0));
    }
    let merit = |skill: &usize| (lengths[skill], Reverse(*skill));
    let start = order.into_iter().max_by_key(merit);
    std::iter::successors(start, |&skill| dependencies.neighbors(skill).max_by_key(merit)).collect()
}

#[cfg(test)]
mod tests {
    use super::journey;

    #[test]
    fn the_journey_is_the_first_of_the_longest_paths() {
        let edges = [(0, 9), (2, 3), (3, 6), (1, 5), (5, 6), (1, 4), (4, 7)];
        assert_eq!(journey(&edges.into_iter().collect()), [1, 4, 7]);
        assert!(journey(&[(0, 1), (1, 0)].into_iter().collect()).is_empty());
    }
}
