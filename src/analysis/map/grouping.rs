//! Dividing a weighted graph into small groups, by average linkage and then by moving single nodes.

use std::collections::{BTreeMap, BinaryHeap};

/// Fewer nodes than this make no group of their own, if they have any neighbour.
const MIN_GROUP: usize = 3;
/// Two groups join while the weight between them, for each pair of nodes, is at least this over the size limit.
const LEAST_DENSITY: f32 = 1.8;
/// The passes in which each node moves to the group that pulls it most.
const PASSES: usize = 3;

/// For each node, the weight of its edge to each neighbour. It is symmetric.
pub struct Affinities(pub Vec<BTreeMap<usize, f32>>);

impl Affinities {
    pub fn new(nodes: usize) -> Self {
        Self(vec![BTreeMap::new(); nodes])
    }

    pub fn add(&mut self, a: usize, b: usize, weight: f32) {
        if a != b && weight > 0.0 {
            *self.0[a].entry(b).or_default() += weight;
            *self.0[b].entry(a).or_default() += weight;
        }
    }

    /// Adds a node's edges to its nearest others, which come best first, with weights that fall with their rank.
    pub fn add_ranked(&mut self, node: usize, nearest: &[(usize, f32)], ranks: usize) {
        let Some(&(_, best)) = nearest.first().filter(|(_, best)| *best > 0.0) else { return };
        for (rank, &(other, similarity)) in nearest.iter().take(ranks).enumerate() {
            self.add(node, other, (1.0 - rank as f32 / ranks as f32) * similarity / best);
        }
    }

    /// Groups these nodes, which are in order. Groups stop joining at `limit` nodes, and single nodes at a quarter more.
    pub fn groups(&self, nodes: &[usize], limit: usize) -> Vec<Vec<usize>> {
        // From here on, a node is known by its place in `nodes`.
        let within = |node: &usize| {
            self.0[*node]
                .iter()
                .filter_map(|(other, &weight)| Some((nodes.binary_search(other).ok()?, weight)))
                .collect()
        };
        let edges: Vec<BTreeMap<usize, f32>> = nodes.iter().map(within).collect();
        let mut group_of = joined(edges.clone(), limit);
        let mut sizes = vec![0; nodes.len()];
        group_of.iter().for_each(|&group| sizes[group] += 1);
        for node in (0..PASSES).flat_map(|_| 0..nodes.len()) {
            sizes[group_of[node]] -= 1;
            let mut pulls: BTreeMap<usize, f32> = BTreeMap::new();
            for (&other, weight) in &edges[node] {
                *pulls.entry(group_of[other]).or_default() += weight;
            }
            pulls.retain(|&group, _| (MIN_GROUP - 1..limit + limit / 4).contains(&sizes[group]));
            let strength = |(group, pull): &(usize, f32)| pull / (sizes[*group] as f32).sqrt();
            if let Some((group, _)) = pulls.into_iter().max_by(|a, b| strength(a).total_cmp(&strength(b))) {
                group_of[node] = group;
            }
            sizes[group_of[node]] += 1;
        }
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (&node, group) in nodes.iter().zip(group_of) {
            groups.entry(group).or_default().push(node);
        }
        groups.into_values().collect()
    }
}

/// Joins the most densely connected groups first, and returns each node's group.
fn joined(mut edges: Vec<BTreeMap<usize, f32>>, limit: usize) -> Vec<usize> {
    let mut groups: Vec<Vec<usize>> = (0..edges.len()).map(|node| vec![node]).collect();
    // Positive floats order as their bits do. An entry is stale once either group has changed in size.
    let entry = |groups: &[Vec<usize>], a: usize, b: usize, weight: f32| {
        let sizes = [groups[a].len(), groups[b].len()];
        let density = weight / (sizes[0] * sizes[1]) as f32;
        let may_join = sizes[0] + sizes[1] <= limit && density >= LEAST_DENSITY / limit as f32;
        may_join.then_some((density.to_bits(), a, b, sizes))
    };
    let mut queue = BinaryHeap::new();
    for (a, own) in edges.iter().enumerate() {
        queue.extend(own.range(a..).filter_map(|(&b, &weight)| entry(&groups, a, b, weight)));
    }
    while let Some((_, a, b, sizes)) = queue.pop() {
        if sizes != [groups[a].len(), groups[b].len()] {
            continue;
        }
        let absorbed = std::mem::take(&mut groups[b]);
        groups[a].extend(absorbed);
        for (other, weight) in std::mem::take(&mut edges[b]) {
            edges[other].remove(&b);
            if other != a {
                *edges[a].entry(other).or_default() += weight;
                *edges[other].entry(a).or_default() += weight;
            }
        }
        queue.extend(edges[a].iter().filter_map(|(&other, &weight)| entry(&groups, a, other, weight)));
    }
    let mut group_of = vec![0; groups.len()];
    for (group, nodes) in groups.iter().enumerate() {
        nodes.iter().for_each(|&node| group_of[node] = group);
    }
    group_of
}
