//! The ecosystem map: for each cluster, its layers, relations, journey, boundaries and verdicts.

mod clusters;
mod patterns;
mod proposals;
mod render;
mod similarity;
mod types;

use std::collections::BTreeMap;

use petgraph::prelude::DiGraphMap;

use self::clusters::clusters;
pub use self::patterns::Pattern;
use self::patterns::{bridge_candidates, journey, patterns};
pub use self::proposals::{LinkChanges, Proposal};
use self::proposals::{propose, relation_kind};
use self::similarity::neighbours;
pub use self::types::{Capability, ClusterMap, Map, MappedSkill, Relation, Verdict};
use crate::analysis::Library;
use crate::analysis::survey::{CardVectors, MAX_LINKS, MIN_LINKS, Member, Survey};
use crate::error::{Failure, Result};
use crate::reader::Reader;
use crate::search::probe;
use crate::text::{clipped, collapse};

/// Pairs of one skill that are listed as needing a boundary.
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
        map(&self.survey, self.index(), options)
    }
}

fn map(survey: &Survey, index: Option<&Reader>, options: &MapOptions) -> Result<Map> {
    let neighbours = neighbours(survey, &CardVectors::new(survey, index)?)?;
    let mut chosen = clusters(survey, &neighbours);
    if let Some(name) = &options.cluster {
        let skills = survey.cluster_or_skills(name).or_else(|unknown| chosen.remove(name).ok_or(unknown))?;
        chosen = BTreeMap::from([(name.clone(), skills)]);
    }
    let mapper = Mapper {
        survey,
        rivals: rivals(survey),
        neighbours,
        dependencies: survey.links.dependencies(),
        cycles: survey.links.cycles().concat(),
    };
    let members: Vec<&Member> = chosen.values().flatten().map(|&skill| &survey.members[skill]).collect();
    let is_mapped = |id: &str| options.cluster.is_none() || members.iter().any(|member| member.id() == id);
    let mut proposals = propose(survey, &mapper.neighbours);
    proposals.retain(|proposal| is_mapped(&proposal.a) || is_mapped(&proposal.b));
    let proposed = |member: &Member| {
        proposals.iter().filter(|proposal| proposal.a == member.id() || proposal.b == member.id()).count()
    };
    let gaps = members
        .iter()
        .filter(|member| survey.links.outgoing[member.number].len() + proposed(member) < MIN_LINKS)
        .map(|member| member.id().to_owned())
        .collect();

    let triggers: Vec<_> = members
        .iter()
        .flat_map(|member| member.terms().into_iter().map(|term| (member.id().to_owned(), term.to_owned())))
        .collect();
    let capability = |text: &String| Capability {
        text: text.clone(),
        skills: probe(text, &triggers).into_iter().map(|firing| firing.id).collect(),
    };
    let clusters: Vec<ClusterMap> = chosen
        .iter()
        .map(|(name, skills)| mapper.cluster(name, skills, options.goal.as_ref().unwrap_or(name)))
        .collect();
    let publishable = clusters.iter().all(|cluster| cluster.publishable);
    Ok(Map {
        publishable,
        clusters,
        gaps,
        capabilities: options.capabilities.iter().map(capability).collect(),
        proposals,
    })
}

/// For each skill, the first few that claim the same ground.
fn rivals(survey: &Survey) -> Vec<Vec<usize>> {
    let mut rivals = vec![Vec::new(); survey.members.len()];
    let mut add = |a: usize, b: usize| {
        for (own, other) in [(a, b), (b, a)] {
            if own != other && rivals[own].len() < MAX_RIVALS && !rivals[own].contains(&other) {
                rivals[own].push(other);
            }
        }
    };
    survey
        .sets
        .pairs_over(survey.policy.jaccard_limit, MAX_RIVALS)
        .into_iter()
        .for_each(|(a, b)| add(a as usize, b as usize));
    let by_name = survey.grouped(|member| Some(member.skill.name.clone())).into_values();
    for group in by_name.chain(survey.duplicate_bodies()) {
        group.iter().for_each(|&skill| add(group[0], skill));
    }
    rivals
}

struct Mapper<'a> {
    survey: &'a Survey,
    neighbours: Vec<Vec<(usize, f32)>>,
    rivals: Vec<Vec<usize>>,
    dependencies: DiGraphMap<usize, ()>,
    /// The skills on any cycle.
    cycles: Vec<usize>,
}

impl Mapper<'_> {
    /// `skills` is sorted.
    fn cluster(&self, name: &str, skills: &[usize], goal: &str) -> ClusterMap {
        let (survey, links) = (self.survey, &self.survey.links);
        let has = |skill: usize| skills.binary_search(&skill).is_ok();
        let pairs: Vec<(usize, usize)> = links
            .pairs()
            .map(|(from, to, _)| (from, to))
            .filter(|&(from, to)| has(from) || has(to))
            .collect();
        let inner: DiGraphMap<usize, ()> = self
            .dependencies
            .all_edges()
            .filter(|&(first, then, _)| has(first) && has(then))
            .map(|(first, then, _)| (first, then))
            .collect();
        let verdicts = [
            (
                "every skill has two or more links",
                skills.iter().all(|&skill| links.outgoing[skill].len() >= MIN_LINKS),
            ),
            ("all links are reciprocal", pairs.iter().all(|&(from, to)| links.names(to, from))),
            ("no dependencies form a cycle", !self.cycles.iter().any(|&skill| has(skill))),
            ("no linked pair overlaps too much", !pairs.iter().any(|&(a, b)| survey.overlap_too_much(a, b))),
            ("it has a foundational skill and two tactical ones", survey.is_layered(skills)),
        ];
        let id = |skill: usize| survey.members[skill].id().to_owned();
        let relation = |&(from, to): &(usize, usize)| Relation {
            from: id(from),
            to: id(to),
            reciprocal: links.names(to, from),
            kind: relation_kind(survey, from, to),
        };
        let mapped: Vec<MappedSkill> =
            skills.iter().map(|&skill| self.skill(&survey.members[skill])).collect();
        ClusterMap {
            name: name.to_owned(),
            goal: goal.to_owned(),
            journey: journey(&inner).into_iter().map(id).collect(),
            relations: pairs.iter().map(relation).collect(),
            dependencies: inner.all_edges().map(|(first, then, _)| (id(first), id(then))).collect(),
            patterns: patterns(survey, skills),
            publishable: verdicts.iter().all(|&(_, holds)| holds)
                && mapped.iter().all(|skill| skill.dangling.is_empty()),
            verdicts: verdicts.into_iter().map(|(check, holds)| Verdict { check, holds }).collect(),
            skills: mapped,
        }
    }

    fn skill(&self, member: &Member) -> MappedSkill {
        let (survey, number) = (self.survey, member.number);
        let id = |skill: usize| survey.members[skill].id().to_owned();
        let (contested_triggers, unique_triggers) =
            member.terms().into_iter().map(str::to_owned).partition(|term| survey.holder_count(term) > 1);
        let dangling =
            survey.links.strays.iter().filter(|stray| stray.skill == number && stray.candidates.len() != 1);
        MappedSkill {
            id: id(number),
            purpose: purpose(&member.skill.description),
            layer: member.layer(),
            inferred: member.declared_layer().is_none(),
            related: survey.links.outgoing[number].iter().map(|&(target, _)| id(target)).collect(),
            dangling: dangling.map(|stray| stray.reference.text.clone()).collect(),
            bridges: member.bridges(),
            bridge_candidates: bridge_candidates(survey, member),
            unique_triggers,
            contested_triggers,
            rivals: self.rivals[number].iter().copied().map(id).collect(),
            nearest: self.neighbours[number].iter().take(MAX_LINKS).map(|&(other, _)| id(other)).collect(),
        }
    }
}

fn purpose(description: &str) -> String {
    clipped(
        collapse(description).split_inclusive(". ").next().unwrap_or_default().trim_end(),
        MAX_PURPOSE_CHARS,
    )
}
