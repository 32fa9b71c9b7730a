//! The ecosystem map: for each cluster, its layers, relations, journey, boundaries and verdicts.

mod clusters;
mod grouping;
mod layers;
mod naming;
mod overview;
mod patterns;
mod phrases;
mod proposals;
mod render;
mod similarity;
mod types;
mod verdicts;

use std::collections::{HashMap, HashSet};

use petgraph::prelude::DiGraphMap;

use self::clusters::{NamedCluster, clusters};
use self::layers::Layers;
pub use self::patterns::Pattern;
use self::patterns::{bridge_candidates, journey, patterns};
pub use self::proposals::Proposal;
use self::proposals::{propose, relation_kind};
use self::similarity::{Neighbour, neighbours};
pub use self::types::{Capability, ClusterLink, ClusterMap, Map, MappedSkill, Relation, Verdict};
use crate::analysis::Library;
use crate::analysis::survey::{CardVectors, MAX_LINKS, MIN_LINKS, Member, Survey};
use crate::error::{Failure, Result};
use crate::search::probe;
use crate::text::{clipped, collapse};

/// The most rivals that are listed for one skill.
const MAX_RIVALS: usize = 10;
const MAX_PURPOSE_CHARS: usize = 140;

/// What to map.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MapOptions {
    /// A cluster, domain, family or folder, or skills separated by commas. Without one, every cluster.
    pub cluster: Option<String>,
    /// What the journey leads to.
    pub goal: Option<String>,
    /// Things that exactly one skill should do.
    pub capabilities: Vec<String>,
}

impl Library {
    /// Maps the library. With an index, meaning helps to cluster skills and to propose links.
    pub fn map(&self, options: &MapOptions) -> Result<Map, Failure> {
        let survey = &self.survey;
        let cards = CardVectors::new(survey, self.index())?;
        let neighbours = neighbours(survey, &cards)?;
        let layers = Layers::new(survey);
        let chosen = chosen_clusters(survey, &cards, &neighbours, options.cluster.as_deref())?;
        let members: Vec<&Member> =
            chosen.iter().flat_map(|cluster| &cluster.skills).map(|&skill| &survey.members[skill]).collect();
        let mut cluster_of = vec![None; survey.members.len()];
        for (place, cluster) in chosen.iter().enumerate() {
            cluster.skills.iter().for_each(|&skill| cluster_of[skill] = Some(place));
        }

        let mapped: HashSet<&str> = members.iter().map(|member| member.id()).collect();
        let mut proposals = propose(survey, &layers.of, &neighbours);
        proposals
            .retain(|proposal| mapped.contains(proposal.a.as_str()) || mapped.contains(proposal.b.as_str()));

        let worst_rivals = overview::worst_rivals(survey, self.index(), &cards, &neighbours, &cluster_of)?;
        let edges = edges_by_cluster(survey, &layers, &cluster_of, chosen.len());
        let mapper = Mapper {
            survey,
            clusters: &chosen,
            layers,
            neighbours,
            rivals: rivals(survey),
            on_cycles: survey.links.cycles().into_iter().flatten().collect(),
        };
        let mut clusters = Vec::new();
        for (cluster, edges) in chosen.iter().zip(edges) {
            clusters.push(mapper.cluster(cluster, &edges, options.goal.as_ref().unwrap_or(&cluster.name)));
        }
        Ok(Map {
            publishable: !clusters.is_empty() && clusters.iter().all(|cluster| cluster.publishable),
            clusters,
            cluster_links: overview::cluster_links(survey, &chosen, &cluster_of),
            rivals: worst_rivals,
            gaps: gaps(survey, &members, &proposals),
            capabilities: capabilities(&members, &options.capabilities),
            proposals,
        })
    }
}

/// Every cluster, or only the one that was asked for.
fn chosen_clusters(
    survey: &Survey,
    cards: &CardVectors,
    neighbours: &[Vec<Neighbour>],
    wanted: Option<&str>,
) -> Result<Vec<NamedCluster>> {
    let Some(name) = wanted else { return clusters(survey, cards, neighbours) };
    let skills = match survey.cluster_or_skills(name) {
        Ok(skills) => skills,
        Err(unknown) => {
            let is_named = |cluster: &NamedCluster| cluster.name.to_lowercase() == name.to_lowercase();
            clusters(survey, cards, neighbours)?.into_iter().find(is_named).ok_or(unknown)?.skills
        }
    };
    Ok(vec![NamedCluster { name: name.to_owned(), area: None, skills, nearest: Vec::new() }])
}

#[derive(Clone, Default)]
struct ClusterEdges {
    /// The linked pairs with at least one skill in the cluster.
    links: Vec<(usize, usize)>,
    /// The dependencies with both skills in it.
    dependencies: DiGraphMap<usize, ()>,
}

/// Hands each edge of the library to its clusters, in one pass.
fn edges_by_cluster(
    survey: &Survey,
    layers: &Layers,
    cluster_of: &[Option<usize>],
    clusters: usize,
) -> Vec<ClusterEdges> {
    let mut edges = vec![ClusterEdges::default(); clusters];
    for (from, to, _) in survey.links.pairs() {
        let other_cluster = cluster_of[to].filter(|_| cluster_of[to] != cluster_of[from]);
        for cluster in cluster_of[from].into_iter().chain(other_cluster) {
            edges[cluster].links.push((from, to));
        }
    }
    for (first, then, _) in survey.links.dependencies(&layers.of).all_edges() {
        if let Some(cluster) = cluster_of[first].filter(|_| cluster_of[first] == cluster_of[then]) {
            edges[cluster].dependencies.add_edge(first, then, ());
        }
    }
    edges
}

/// The ids of the skills that would have too few links even with the proposals.
fn gaps(survey: &Survey, members: &[&Member], proposals: &[Proposal]) -> Vec<String> {
    let mut proposed: HashMap<&str, usize> = HashMap::new();
    for id in proposals.iter().flat_map(|proposal| [&proposal.a, &proposal.b]) {
        *proposed.entry(id).or_default() += 1;
    }
    let lacking = members.iter().filter(|member| {
        survey.links.outgoing[member.number].len() + proposed.get(member.id()).unwrap_or(&0) < MIN_LINKS
    });
    lacking.map(|member| member.id().to_owned()).collect()
}

fn capabilities(members: &[&Member], texts: &[String]) -> Vec<Capability> {
    let triggers: Vec<(String, String)> = members
        .iter()
        .flat_map(|member| member.terms().into_iter().map(|term| (member.id().to_owned(), term.to_owned())))
        .collect();
    texts
        .iter()
        .map(|text| Capability {
            text: text.clone(),
            skills: probe(text, &triggers).into_iter().map(|firing| firing.id).collect(),
        })
        .collect()
}

/// For each skill, the first few that share too many of its triggers, its name or its body.
fn rivals(survey: &Survey) -> Vec<Vec<usize>> {
    let overlapping = survey.sets.pairs_over(survey.policy.jaccard_limit, MAX_RIVALS);
    let mut pairs: Vec<(usize, usize)> =
        overlapping.into_iter().map(|(a, b)| (a as usize, b as usize)).collect();
    let by_name = survey.grouped(|member| Some(member.skill.name.clone())).into_values();
    for group in by_name.chain(survey.duplicate_bodies()) {
        pairs.extend(group[1..].iter().map(|&skill| (group[0], skill)));
    }
    let mut rivals = vec![Vec::new(); survey.members.len()];
    for (own, other) in pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
        if rivals[own].len() < MAX_RIVALS && !rivals[own].contains(&other) {
            rivals[own].push(other);
        }
    }
    rivals
}

/// What is known of the whole library while its clusters are described.
struct Mapper<'a> {
    survey: &'a Survey,
    clusters: &'a [NamedCluster],
    layers: Layers,
    neighbours: Vec<Vec<Neighbour>>,
    rivals: Vec<Vec<usize>>,
    on_cycles: HashSet<usize>,
}

impl Mapper<'_> {
    fn cluster(&self, cluster: &NamedCluster, edges: &ClusterEdges, goal: &str) -> ClusterMap {
        let NamedCluster { name, area, skills, nearest } = cluster;
        let survey = self.survey;
        let id = |skill: usize| survey.members[skill].id().to_owned();
        let relations = edges.links.iter().map(|&(from, to)| Relation {
            from: id(from),
            to: id(to),
            reciprocal: survey.links.names(to, from),
            kind: relation_kind(survey, &self.layers.of, from, to),
        });
        let mapped: Vec<MappedSkill> =
            skills.iter().map(|&skill| self.skill(&survey.members[skill])).collect();
        let verdicts = verdicts::verdicts(survey, &self.layers, &self.on_cycles, skills, &edges.links);
        ClusterMap {
            name: name.clone(),
            area: area.clone(),
            nearest: nearest.iter().map(|&(other, _)| self.clusters[other].name.clone()).collect(),
            goal: goal.to_owned(),
            journey: survey.owned_ids(&journey(&edges.dependencies)),
            relations: relations.collect(),
            dependencies: edges
                .dependencies
                .all_edges()
                .map(|(first, then, _)| (id(first), id(then)))
                .collect(),
            patterns: patterns(survey, &self.layers.of, skills),
            publishable: verdicts.iter().all(|verdict| verdict.holds || !verdict.required)
                && mapped.iter().all(|skill| skill.dangling.is_empty()),
            verdicts,
            skills: mapped,
        }
    }

    fn skill(&self, member: &Member) -> MappedSkill {
        let survey = self.survey;
        let number = member.number;
        let id = |skill: usize| survey.members[skill].id().to_owned();
        let (contested_triggers, unique_triggers) = member
            .terms()
            .into_iter()
            .map(str::to_owned)
            .partition(|term| survey.skills_with_trigger(term) > 1);
        let dangling = survey.links.broken_in(number).filter(|link| link.candidates.len() != 1);
        MappedSkill {
            id: id(number),
            purpose: purpose(&member.skill.description),
            layer: self.layers.of[number],
            inferred: self.layers.reasons[number].is_some(),
            inferred_from: self.layers.reasons[number].clone(),
            related: survey.links.outgoing[number].iter().map(|&(target, _)| id(target)).collect(),
            dangling: dangling.map(|link| link.reference.text.clone()).collect(),
            bridges: member.bridges(),
            bridge_candidates: bridge_candidates(survey, member),
            unique_triggers,
            contested_triggers,
            rivals: self.rivals[number].iter().copied().map(id).collect(),
            nearest: self.neighbours[number].iter().take(MAX_LINKS).map(|other| id(other.skill)).collect(),
        }
    }
}

/// The first sentence of a description.
fn purpose(description: &str) -> String {
    let description = collapse(description);
    let sentence = description.split_inclusive(". ").next().unwrap_or_default();
    clipped(sentence.trim_end(), MAX_PURPOSE_CHARS)
}
