//! The graph of related skills, and the graph of what builds on what.

use std::collections::BTreeSet;

use foldhash::HashMap;
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::prelude::DiGraphMap;
use petgraph::visit::{EdgeFiltered, EdgeRef};

use super::Member;
use super::listed::missing_skills;
use crate::analysis::policy::Layer;
use crate::skill::{Provenance, Reference, Resolution, Resolver};

/// The most skills that one should name as related, since a long list gives no direction.
pub const MAX_LINKS: usize = 4;
/// The fewest, since a skill with one link is nearly a dead end.
pub const MIN_LINKS: usize = 2;
/// A foundational skill is a hub once it has this many neighbours in higher layers.
const HUB_SPOKES: usize = 3;
/// The most skills that are kept as what an ambiguous reference may mean.
const MAX_CANDIDATES: usize = 5;

/// A reference that makes no edge.
pub struct BrokenLink {
    pub skill: usize,
    pub reference: Reference,
    /// There are none if it dangles and several if it is ambiguous. A single one is the skill itself.
    pub candidates: Vec<usize>,
}

/// A declared dependency.
pub struct Prerequisite {
    /// The skill to learn first.
    pub first: usize,
    pub dependant: usize,
    /// The line in the dependant's file that declares it.
    pub line: usize,
}

#[derive(Default)]
pub struct Links {
    /// For each skill, the distinct others that it names, with the reference that first does.
    pub outgoing: Vec<Vec<(usize, Reference)>>,
    pub incoming: Vec<Vec<usize>>,
    /// The references that make no edge, in order of skill.
    pub broken: Vec<BrokenLink>,
    /// Where each edge was written, by source and target.
    provenance: HashMap<(usize, usize), Provenance>,
    prerequisites: Vec<Prerequisite>,
    /// The place in `prerequisites` of each, by prerequisite and dependant.
    prerequisite_places: HashMap<(usize, usize), usize>,
    /// The skills that depend on another, or that another depends on.
    sequenced: foldhash::HashSet<usize>,
    /// What each skill declares, or its folder's name suggests. The audit goes by no weaker evidence.
    layers: Vec<Layer>,
}

impl Links {
    pub(super) fn new(members: &[Member], resolver: &Resolver) -> Self {
        let mut links = Self {
            outgoing: vec![Vec::new(); members.len()],
            incoming: vec![Vec::new(); members.len()],
            layers: members.iter().map(Member::layer).collect(),
            ..Self::default()
        };
        let missing = missing_skills(members, resolver);
        for (skill, member) in members.iter().enumerate() {
            for reference in &member.skill.references {
                match resolver.resolve(skill as u32, reference) {
                    Resolution::Link(target) => links.add(skill, target as usize, reference),
                    Resolution::Faulty(candidates) => links.add_broken(skill, reference.clone(), candidates),
                    Resolution::NotASkill if missing.contains(&(skill, reference.text.as_str())) => {
                        links.add_broken(skill, reference.clone(), &[]);
                    }
                    Resolution::NotASkill => {}
                }
            }
            for (text, line) in member.prerequisites() {
                let candidates = resolver.candidates(member.id(), &text);
                if let [first] = *candidates {
                    let first = first as usize;
                    links.prerequisite_places.entry((first, skill)).or_insert(links.prerequisites.len());
                    links.sequenced.extend([first, skill]);
                    links.prerequisites.push(Prerequisite { first, dependant: skill, line });
                } else {
                    let reference = Reference { text, line, source: Provenance::Declared, tentative: false };
                    links.add_broken(skill, reference, candidates);
                }
            }
        }
        links
    }

    fn add_broken(&mut self, skill: usize, reference: Reference, candidates: &[u32]) {
        let candidates = candidates.iter().take(MAX_CANDIDATES).map(|&found| found as usize).collect();
        self.broken.push(BrokenLink { skill, reference, candidates });
    }

    fn add(&mut self, from: usize, to: usize, reference: &Reference) {
        if !self.names(from, to) {
            self.provenance.insert((from, to), reference.source);
            self.outgoing[from].push((to, reference.clone()));
            self.incoming[to].push(from);
        }
    }

    pub fn names(&self, from: usize, to: usize) -> bool {
        self.provenance.contains_key(&(from, to))
    }

    pub fn linked(&self, a: usize, b: usize) -> bool {
        self.names(a, b) || self.names(b, a)
    }

    /// Whether either names the other in its frontmatter.
    pub fn declared_between(&self, a: usize, b: usize) -> bool {
        [(a, b), (b, a)].iter().any(|edge| self.provenance.get(edge) == Some(&Provenance::Declared))
    }

    pub fn broken_in(&self, skill: usize) -> impl Iterator<Item = &BrokenLink> {
        let first = self.broken.partition_point(|link| link.skill < skill);
        self.broken[first..].iter().take_while(move |link| link.skill == skill)
    }

    /// Whether either declares that it depends on the other.
    pub fn are_sequenced(&self, a: usize, b: usize) -> bool {
        [(a, b), (b, a)].iter().any(|edge| self.prerequisite_places.contains_key(edge))
    }

    pub fn is_in_a_sequence(&self, skill: usize) -> bool {
        self.sequenced.contains(&skill)
    }

    /// Of the steps of a path that were declared as dependencies, the one that was declared first.
    pub fn first_prerequisite_on(&self, path: &[usize]) -> Option<&Prerequisite> {
        let places = path.windows(2).filter_map(|step| self.prerequisite_places.get(&(step[0], step[1])));
        places.min().map(|&place| &self.prerequisites[place])
    }

    /// Each edge's source, target and reference, by source.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize, &Reference)> {
        self.outgoing
            .iter()
            .enumerate()
            .flat_map(|(from, targets)| targets.iter().map(move |(to, reference)| (from, *to, reference)))
    }

    pub fn one_way(&self) -> impl Iterator<Item = (usize, usize, &Reference)> {
        self.edges().filter(|&(from, to, _)| !self.names(to, from))
    }

    /// One edge for each linked pair.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize, &Reference)> {
        self.edges().filter(|&(from, to, _)| from < to || !self.names(to, from))
    }

    /// The skills linked with it either way.
    pub fn neighbours(&self, skill: usize) -> BTreeSet<usize> {
        self.outgoing[skill]
            .iter()
            .map(|(target, _)| *target)
            .chain(self.incoming[skill].iter().copied())
            .collect()
    }

    pub fn is_isolated(&self, skill: usize) -> bool {
        self.outgoing[skill].is_empty() && self.incoming[skill].is_empty()
    }

    pub fn is_hub(&self, skill: usize) -> bool {
        self.is_hub_in(&self.layers, skill)
    }

    pub fn is_hub_in(&self, layers: &[Layer], skill: usize) -> bool {
        if layers[skill] != Layer::Foundational {
            return false;
        }
        let spokes = self.neighbours(skill).into_iter().filter(|&other| layers[other] > Layer::Foundational);
        spokes.count() >= HUB_SPOKES
    }

    /// Edges run from prerequisite to dependant, and from the lower layer to the higher in each linked pair.
    pub fn dependencies(&self, layers: &[Layer]) -> DiGraphMap<usize, ()> {
        let mut graph: DiGraphMap<usize, ()> =
            self.prerequisites.iter().map(|step| (step.first, step.dependant)).collect();
        for (a, b, _) in self.pairs() {
            if layers[a] < layers[b] {
                graph.add_edge(a, b, ());
            } else if layers[b] < layers[a] {
                graph.add_edge(b, a, ());
            }
        }
        graph
    }

    /// One cycle from each strongly connected component of the dependencies that has any.
    ///
    /// It is a shortest one through the component's first skill, which is repeated at its end.
    pub fn cycles(&self) -> Vec<Vec<usize>> {
        let graph = self.dependencies(&self.layers);
        let mut cycles = Vec::new();
        for component in kosaraju_scc(&graph) {
            let component = BTreeSet::from_iter(component);
            let Some(&start) = component.first() else { continue };
            let inside = EdgeFiltered::from_fn(&graph, |edge| component.contains(&edge.target()));
            let successors = graph.neighbors(start).filter(|next| component.contains(next));
            let ways_back =
                successors.filter_map(|next| astar(&inside, next, |node| node == start, |_| 1, |_| 0));
            if let Some((_, path)) = ways_back.min() {
                cycles.push([vec![start], path].concat());
            }
        }
        cycles.sort();
        cycles
    }
}
