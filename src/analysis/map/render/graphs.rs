//! The map for Mermaid and Graphviz. Foundations lie at the bottom, and one-way and dangling links are dashed.

use std::collections::{HashMap, HashSet};

use crate::analysis::map::Map;
use crate::analysis::markup;
use crate::analysis::policy::Layer;
use crate::skill::folder_of;

#[derive(Clone, Copy)]
enum EdgeKind {
    Reciprocal,
    OneWay,
    Dangling,
    Dependency,
}

/// A dangling name is another node than a skill that happens to have it as its id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum NodeKey<'a> {
    Skill(&'a str),
    Dangling(&'a str),
}

/// A skill that is on the map.
struct GraphNode<'a> {
    number: usize,
    label: &'a str,
    layer: Layer,
}

/// Nodes go by number, so that no id has to be an identifier.
#[derive(Default)]
struct Graph<'a> {
    /// Each cluster's name, with its skills.
    clusters: Vec<(&'a str, Vec<GraphNode<'a>>)>,
    /// The skills outside the map and the names that dangle, each with its number.
    outside: Vec<(usize, &'a str)>,
    edges: Vec<(usize, usize, EdgeKind)>,
    numbers: HashMap<NodeKey<'a>, usize>,
    /// The pairs of nodes that have an edge, lower number first.
    joined: HashSet<(usize, usize)>,
}

impl<'a> Graph<'a> {
    fn new(map: &'a Map) -> Self {
        let mut graph = Self::default();
        let mut skills = Vec::new();
        for cluster in &map.clusters {
            let mut nodes = Vec::new();
            for skill in &cluster.skills {
                graph.numbers.insert(NodeKey::Skill(&skill.id), skills.len());
                nodes.push(GraphNode {
                    number: skills.len(),
                    label: folder_of(&skill.id),
                    layer: skill.layer,
                });
                skills.push(skill);
            }
            graph.clusters.push((&cluster.name, nodes));
        }
        for relation in map.clusters.iter().flat_map(|cluster| &cluster.relations) {
            let mut ends = [&relation.from, &relation.to].map(|id| graph.number(NodeKey::Skill(id)));
            if relation.reciprocal {
                // An edge that points upwards puts the lower layer at the bottom.
                ends.sort_by_key(|&end| skills.get(end).map(|skill| skill.layer));
            }
            graph.join(ends, if relation.reciprocal { EdgeKind::Reciprocal } else { EdgeKind::OneWay });
        }
        for (first, then) in map.clusters.iter().flat_map(|cluster| &cluster.dependencies) {
            let ends = [first, then].map(|id| graph.number(NodeKey::Skill(id)));
            graph.join(ends, EdgeKind::Dependency);
        }
        for (from, skill) in skills.iter().enumerate() {
            for name in &skill.dangling {
                let to = graph.number(NodeKey::Dangling(name));
                graph.edges.push((from, to, EdgeKind::Dangling));
            }
        }
        graph
    }

    /// Finds a node's number, and adds the node outside the clusters if it is new.
    fn number(&mut self, key: NodeKey<'a>) -> usize {
        let (NodeKey::Skill(label) | NodeKey::Dangling(label)) = key;
        let next = self.numbers.len();
        *self.numbers.entry(key).or_insert_with(|| {
            self.outside.push((next, label));
            next
        })
    }

    /// Adds an edge, unless the two nodes have one already.
    fn join(&mut self, [from, to]: [usize; 2], kind: EdgeKind) {
        if self.joined.insert((from.min(to), from.max(to))) {
            self.edges.push((from, to, kind));
        }
    }
}

pub fn mermaid(map: &Map) -> String {
    let graph = Graph::new(map);
    let mut text = "flowchart BT\n".to_owned();
    for (cluster, (name, nodes)) in graph.clusters.iter().enumerate() {
        text += &format!("  subgraph c{cluster}[\"{}\"]\n", markup::mermaid(name));
        for GraphNode { number, label, layer } in nodes {
            text += &format!("    n{number}[\"{}<br>({})\"]\n", markup::mermaid(label), layer.as_str());
        }
        text += "  end\n";
    }
    for (number, label) in graph.outside {
        text += &format!("  n{number}([\"{}\"])\n", markup::mermaid(label));
    }
    for (from, to, kind) in graph.edges {
        let arrow = match kind {
            EdgeKind::Reciprocal => "<-->",
            EdgeKind::OneWay => "-.->|one-way|",
            EdgeKind::Dangling => "-.-x|dangling|",
            EdgeKind::Dependency => "==>|needed by|",
        };
        text += &format!("  n{from} {arrow} n{to}\n");
    }
    text
}

pub fn dot(map: &Map) -> String {
    let graph = Graph::new(map);
    let mut text =
        "digraph skills {\n  rankdir=BT;\n  node [shape=box, style=\"rounded,filled\"];\n".to_owned();
    for (cluster, (name, nodes)) in graph.clusters.iter().enumerate() {
        text += &format!("  subgraph cluster_{cluster} {{\n    label={};\n", markup::dot(name));
        for GraphNode { number, label, layer } in nodes {
            let colour = match layer {
                Layer::Foundational => "lightblue",
                Layer::Tactical => "palegreen",
                Layer::Advanced => "moccasin",
            };
            let label = markup::dot(label);
            text +=
                &format!("    n{number} [label={label}, tooltip={}, fillcolor={colour}];\n", layer.as_str());
        }
        text += "  }\n";
    }
    for (number, label) in graph.outside {
        text += &format!("  n{number} [label={}, style=dashed];\n", markup::dot(label));
    }
    for (from, to, kind) in graph.edges {
        let style = match kind {
            EdgeKind::Reciprocal => "dir=both",
            EdgeKind::OneWay => "style=dashed, constraint=false",
            EdgeKind::Dangling => "style=dashed, color=red, label=dangling",
            EdgeKind::Dependency => "style=bold",
        };
        text += &format!("  n{from} -> n{to} [{style}];\n");
    }
    text + "}\n"
}
