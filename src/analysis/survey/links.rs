//! The graph of related skills, and the graph of what builds on what.

use std::collections::BTreeSet;

use petgraph::prelude::DiGraphMap;

use super::Member;
use crate::analysis::policy::Layer;
use crate::skill::{Provenance, Reference, Resolver};

/// The most skills that one should name as related.
pub const MAX_LINKS: usize = 4;
pub const MIN_LINKS: usize = 2;
/// Higher-layer neighbours that make a foundational skill a hub.
const HUB_SPOKES: usize = 3;

/// A reference that makes no edge.
pub struct Stray {
    pub skill: usize,
    pub reference: Reference,
    /// None if it dangles, several if it is ambiguous, or the skill itself.
    pub candidates: Vec<usize>,
}

#[derive(Default)]
pub struct Links {
    /// For each skill, the distinct others that it names, with the reference that first does.
    pub outgoing: Vec<Vec<(usize, Reference)>>,
    pub incoming: Vec<Vec<usize>>,
    pub strays: Vec<Stray>,
    /// Declared dependencies: the prerequisite, the dependant, and the dependant's line.
    pub prerequisites: Vec<(usize, usize, usize)>,
    layers: Vec<Layer>,
}

impl Links {
    pub(super) fn new(members: &[Member], resolver: &Resolver) -> Self {
        let mut links = Self {
            outgoing: vec![Vec::new(); members.len()],
            incoming: vec![Vec::new(); members.len()],
            ..Self::default()
        };
        for (skill, member) in members.iter().enumerate() {
            links.layers.push(member.layer());
            let resolve = |text: &str| -> Vec<usize> {
                resolver
                    .candidates(member.id(), text)
                    .iter()
                    .take(MAX_LINKS + 1)
                    .map(|&found| found as usize)
                    .collect()
            };
            for reference in &member.skill.references {
                match resolve(&reference.text)[..] {
                    [target] if target != skill => links.add(skill, target, reference),
                    _ if reference.tentative => {}
                    ref candidates => links.strays.push(Stray {
                        skill,
                        reference: reference.clone(),
                        candidates: candidates.to_vec(),
                    }),
                }
            }
            for (text, line) in member.prerequisites() {
                match resolve(&text)[..] {
                    [prerequisite] => links.prerequisites.push((prerequisite, skill, line)),
                    ref candidates => {
                        let reference =
                            Reference { text, line, source: Provenance::Declared, tentative: false };
                        links.strays.push(Stray { skill, reference, candidates: candidates.to_vec() });
                    }
                }
            }
        }
        links
    }

    fn add(&mut self, from: usize, to: usize, reference: &Reference) {
        if !self.names(from, to) {
            self.outgoing[from].push((to, reference.clone()));
            self.incoming[to].push(from);
        }
    }

    pub fn names(&self, from: usize, to: usize) -> bool {
        self.outgoing[from].iter().any(|(target, _)| *target == to)
    }

    pub fn linked(&self, a: usize, b: usize) -> bool {
        self.names(a, b) || self.names(b, a)
    }

    /// Whether either names the other in its frontmatter.
    pub fn declared_between(&self, a: usize, b: usize) -> bool {
        let declares = |from: usize, to| {
            self.outgoing[from]
                .iter()
                .any(|(target, reference)| *target == to && reference.source == Provenance::Declared)
        };
        declares(a, b) || declares(b, a)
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
        let spokes = || {
            self.neighbours(skill)
                .into_iter()
                .filter(|&other| self.layers[other] > Layer::Foundational)
                .count()
        };
        self.layers[skill] == Layer::Foundational && spokes() >= HUB_SPOKES
    }

    /// From prerequisite to dependant, and from the lower layer to the higher in each linked pair.
    pub fn dependencies(&self) -> DiGraphMap<usize, ()> {
        let upwards =
            |(a, b, _): (usize, usize, _)| if self.layers[a] < self.layers[b] { (a, b) } else { (b, a) };
        let layered = self.pairs().filter(|&(a, b, _)| self.layers[a] != self.layers[b]).map(upwards);
        self.prerequisites
            .iter()
            .map(|&(prerequisite, dependant, _)| (prerequisite, dependant))
            .chain(layered)
            .collect()
    }

    /// One shortest cycle from each knot in the dependencies, its first skill repeated at the end.
    pub fn cycles(&self) -> Vec<Vec<usize>> {
        let graph = self.dependencies();
        let through = |start: usize| {
            let back = |next| petgraph::algo::astar(&graph, next, |node| node == start, |_| 1, |_| 0);
            let (_, path) = graph.neighbors(start).filter_map(back).min()?;
            Some([vec![start], path].concat())
        };
        let knots = petgraph::algo::kosaraju_scc(&graph)
            .into_iter()
            .filter(|knot| knot.len() > 1 || graph.contains_edge(knot[0], knot[0]));
        let mut cycles: Vec<_> = knots.filter_map(|knot| through(*knot.iter().min()?)).collect();
        cycles.sort();
        cycles
    }
}
