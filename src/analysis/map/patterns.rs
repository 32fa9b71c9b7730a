//! The shapes in a cluster's links, and its user journey.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::Direction;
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

pub fn patterns(survey: &Survey, skills: &[usize]) -> Vec<Pattern> {
    let in_layer = |skill: usize, layer| {
        survey
            .links
            .neighbours(skill)
            .into_iter()
            .filter(move |&other| survey.members[other].layer() == layer)
    };
    let mut found = Vec::new();
    let mut add = |kind, skills: &[usize]| {
        found.push(Pattern { kind, skills: survey.ids(skills).into_iter().map(str::to_owned).collect() })
    };
    for &skill in skills {
        let member = &survey.members[skill];
        if let Some((below, above)) =
            in_layer(skill, Layer::Foundational).next().zip(in_layer(skill, Layer::Advanced).next())
            && member.layer() == Layer::Tactical
        {
            add("layered defence", &[below, skill, above]);
        }
        if survey.links.is_hub(skill) {
            add(
                "hub and spoke",
                &[skill]
                    .into_iter()
                    .chain(in_layer(skill, Layer::Tactical))
                    .chain(in_layer(skill, Layer::Advanced))
                    .collect::<Vec<_>>(),
            );
        } else if survey.links.incoming[skill].len() > SINK_LINKS {
            add("link sink", &[skill]);
        }
        let joined = member.bridges();
        if !joined.is_empty()
            && survey.bridge_sides(member, &joined).iter().all(|&(_, count)| count >= BRIDGE_TRIGGERS)
        {
            add("cross-domain bridge", &[skill]);
        }
    }
    found.sort_by_key(|pattern| pattern.kind);
    found
}

/// The other domains that a skill links into, or shares two uncrowded triggers with.
pub fn bridge_candidates(survey: &Survey, member: &Member) -> Vec<String> {
    let domain = |&skill: &usize| survey.members[skill].domain.as_str();
    let mut shared: BTreeMap<&str, usize> = BTreeMap::new();
    for holders in member
        .terms()
        .into_iter()
        .filter(|term| !survey.is_crowded(term))
        .filter_map(|term| survey.holders.get(term))
    {
        holders
            .iter()
            .map(domain)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .for_each(|domain| *shared.entry(domain).or_default() += 1);
    }
    let by_triggers =
        shared.into_iter().filter(|&(_, count)| count >= BRIDGE_TRIGGERS).map(|(domain, _)| domain);
    let domains: BTreeSet<&str> = survey.links.outgoing[member.number]
        .iter()
        .map(|(target, _)| domain(target))
        .chain(by_triggers)
        .collect();
    let is_real = |other: &&str| *other != member.domain && !member.is_own_domain();
    domains.into_iter().filter(is_real).map(str::to_owned).collect()
}

/// The longest path through a cluster's dependencies; of equals, the first by id. Empty if there is none, or a cycle.
pub fn journey(dependencies: &DiGraphMap<usize, ()>) -> Vec<usize> {
    let Ok(order) = petgraph::algo::toposort(dependencies, None) else { return Vec::new() };
    let longer = |a: &&Vec<usize>, b: &&Vec<usize>| b.len().cmp(&a.len()).then(a.cmp(b));
    let mut paths: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for skill in order {
        let best = dependencies
            .neighbors_directed(skill, Direction::Incoming)
            .map(|before| &paths[&before])
            .min_by(longer);
        paths.insert(skill, best.into_iter().flatten().copied().chain([skill]).collect());
    }
    paths.values().min_by(longer).cloned().unwrap_or_default()
}
