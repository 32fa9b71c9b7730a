//! The ecosystem map: for each cluster, its layers, relations, journey, boundaries and verdicts.

mod clusters;
mod patterns;
mod proposals;
mod render;
mod similarity;
mod types;

use std::collections::{BTreeMap, HashMap, HashSet};

use petgraph::prelude::DiGraphMap;

use self::clusters::clusters;
pub use self::patterns::Pattern;
use self::patterns::{bridge_candidates, journey, patterns};
pub use self::proposals::Proposal;
use self::proposals::{propose, relation_kind};
use self::similarity::{Neighbour, neighbours};
pub use self::types::{Capability, ClusterMap, Map, MappedSkill, Relation, Verdict};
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
        let neighbours = neighbours(survey, &CardVectors::new(survey, self.index())?)?;
        let chosen = chosen_clusters(survey, &neighbours, options.cluster.as_deref())?;
        let members: Vec<&Member> = chosen.values().flatten().map(|&skill| &survey.members[skill]).collect();

        let mapped: HashSet<&str> = members.iter().map(|member| member.id()).collect();
        let mut proposals = propose(survey, &neighbours);
        proposals
            .retain(|proposal| mapped.contains(proposal.a.as_str()) || mapped.contains(proposal.b.as_str()));

        let mapper = Mapper {
            survey,
            neighbours,
            rivals: rivals(survey),
            on_cycles: survey.links.cycles().into_iter().flatten().collect(),
        };
        let mut clusters = Vec::new();
        for ((name, skills), edges) in chosen.iter().zip(edges_by_cluster(survey, &chosen)) {
            clusters.push(mapper.cluster(name, skills, &edges, options.goal.as_ref().unwrap_or(name)));
        }
        Ok(Map {
            publishable: !clusters.is_empty() && clusters.iter().all(|cluster| cluster.publishable),
            clusters,
            gaps: gaps(survey, &members, &proposals),
            capabilities: capabilities(&members, &options.capabilities),
            proposals,
        })
    }
}

/// Every cluster, or only the one that was asked for.
fn chosen_clusters(
    survey: &Survey,
    neighbours: &[Vec<Neighbour>],
    wanted: Option<&str>,
) -> Result<BTreeMap<String, Vec<usize>>> {
    let Some(name) = wanted else { return Ok(clusters(survey, neighbours)) };
    let skills = match survey.cluster_or_skills(name) {
        Ok(skills) => skills,
        Err(unknown) => clusters(survey, neighbours).remove(name).ok_or(unknown)?,
    };
    Ok(BTreeMap::from([(name.to_owned(), skills)]))
}

#[derive(Clone, Default)]
struct ClusterEdges {
    /// The linked pairs with at least one skill in the cluster.
    links: Vec<(usize, usize)>,
    /// The dependencies with both skills in it.
    dependencies: DiGraphMap<usize, ()>,
}

/// Hands each edge of the library to its clusters, in one pass.
fn edges_by_cluster(survey: &Survey, clusters: &BTreeMap<String, Vec<usize>>) -> Vec<ClusterEdges> {
    let mut cluster_of = vec![None; survey.members.len()];
    for (cluster, skills) in clusters.values().enumerate() {
        for &skill in skills {
            cluster_of[skill] = Some(cluster);
        }
    }
    let mut edges = vec![ClusterEdges::default(); clusters.len()];
    for (from, to, _) in survey.links.pairs() {
        let other_cluster = cluster_of[to].filter(|_| cluster_of[to] != cluster_of[from]);
        for cluster in cluster_of[from].into_iter().chain(other_cluster) {
            edges[cluster].links.push((from, to));
        }
    }
    for (first, then, _) in survey.links.dependencies().all_edges() {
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
    neighbours: Vec<Vec<Neighbour>>,
    rivals: Vec<Vec<usize>>,
    on_cycles: HashSet<usize>,
}

impl Mapper<'_> {
    fn cluster(&self, name: &str, skills: &[usize], edges: &ClusterEdges, goal: &str) -> ClusterMap {
        let survey = self.survey;
        let id = |skill: usize| survey.members[skill].id().to_owned();
        let relations = edges.links.iter().map(|&(from, to)| Relation {
            from: id(from),
            to: id(to),
            reciprocal: survey.links.names(to, from),
            kind: relation_kind(survey, from, to),
        });
        let mapped: Vec<MappedSkill> =
            skills.iter().map(|&skill| self.skill(&survey.members[skill])).collect();
        let verdicts = self.verdicts(skills, &edges.links);
        ClusterMap {
            name: name.to_owned(),
            goal: goal.to_owned(),
            journey: survey.owned_ids(&journey(&edges.dependencies)),
            relations: relations.collect(),
            dependencies: edges
                .dependencies
                .all_edges()
                .map(|(first, then, _)| (id(first), id(then)))
                .collect(),
            patterns: patterns(survey, skills),
            publishable: verdicts.iter().all(|verdict| verdict.holds)
                && mapped.iter().all(|skill| skill.dangling.is_empty()),
            verdicts,
            skills: mapped,
        }
    }

    fn verdicts(&self, skills: &[usize], pairs: &[(usize, usize)]) -> Vec<Verdict> {
        let survey = self.survey;
        vec![
            Verdict {
                check: "every skill has two or more links",
                holds: skills.iter().all(|&skill| survey.links.outgoing[skill].len() >= MIN_LINKS),
            },
            Verdict {
                check: "all links are reciprocal",
                holds: pairs.iter().all(|&(from, to)| survey.links.names(to, from)),
            },
            Verdict {
                check: "no dependencies form a cycle",
                holds: !skills.iter().any(|skill| self.on_cycles.contains(skill)),
            },
            Verdict {
                check: "no linked pair overlaps too much",
                holds: !pairs.iter().any(|&(a, b)| survey.overlap_too_much(a, b)),
            },
            Verdict {
                check: "it has a foundational skill and two tactical ones",
                holds: survey.is_layered(skills),
            },
        ]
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
            layer: member.layer(),
            inferred: member.declared_layer().is_none(),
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
