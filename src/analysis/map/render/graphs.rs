//! The map for Mermaid and Graphviz. Foundations lie at the bottom, and one-way and dangling links are dashed.

use std::collections::{BTreeMap, HashSet};

use crate::analysis::map::{Map, MappedSkill};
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

/// A skill's number, label and layer.
type GraphNode<'a> = (usize, &'a str, Layer);

/// Nodes go by number, so that no id has to be an identifier.
struct Graph<'a> {
    /// Each cluster's name, with its skills.
    clusters: Vec<(&'a str, Vec<GraphNode<'a>>)>,
    /// Skills outside the map, and names that dangle.
    outside: Vec<(usize, &'a str)>,
    edges: Vec<(usize, usize, EdgeKind)>,
}

impl<'a> Graph<'a> {
    fn new(map: &'a Map) -> Self {
        let skills: Vec<_> = map.clusters.iter().flat_map(|cluster| &cluster.skills).collect();
        let mut numbers: BTreeMap<(bool, &str), usize> =
            skills.iter().enumerate().map(|(at, skill)| ((false, skill.id.as_str()), at)).collect();
        let node = |skill: &'a MappedSkill| {
            (numbers[&(false, skill.id.as_str())], folder_of(&skill.id), skill.layer)
        };
        let clusters = map
            .clusters
            .iter()
            .map(|cluster| (cluster.name.as_str(), cluster.skills.iter().map(node).collect()))
            .collect();
        let (mut outside, mut edges, mut drawn) = (Vec::new(), Vec::new(), HashSet::new());
        let mut number = |dangles: bool, name: &'a str| {
            let next = numbers.len();
            *numbers.entry((dangles, name)).or_insert_with(|| {
                outside.push((next, name));
                next
            })
        };
        for relation in map.clusters.iter().flat_map(|cluster| &cluster.relations) {
            let mut ends = [number(false, &relation.from), number(false, &relation.to)];
            if relation.reciprocal {
                ends.sort_by_key(|&end| skills.get(end).map(|skill| skill.layer));
            }
            if drawn.insert([ends[0].min(ends[1]), ends[0].max(ends[1])]) {
                edges.push((
                    ends[0],
                    ends[1],
                    if relation.reciprocal { EdgeKind::Reciprocal } else { EdgeKind::OneWay },
                ));
            }
        }
        for (first, then) in map.clusters.iter().flat_map(|cluster| &cluster.dependencies) {
            let ends = [number(false, first), number(false, then)];
            edges.extend(drawn.insert([ends[0].min(ends[1]), ends[0].max(ends[1])]).then_some((
                ends[0],
                ends[1],
                EdgeKind::Dependency,
            )));
        }
        for (at, skill) in skills.iter().enumerate() {
            edges.extend(skill.dangling.iter().map(|name| (at, number(true, name), EdgeKind::Dangling)));
        }
        Self { clusters, outside, edges }
    }
}

pub fn mermaid(map: &Map) -> String {
    let (graph, mut lines) = (Graph::new(map), vec!["flowchart BT".to_owned()]);
    for (at, (name, nodes)) in graph.clusters.iter().enumerate() {
        lines.push(format!("  subgraph c{at}[\"{}\"]", markup::mermaid(name)));
        lines.extend(nodes.iter().map(|(node, label, layer)| {
            format!("    n{node}[\"{}<br>({})\"]", markup::mermaid(label), layer.as_str())
        }));
        lines.push("  end".to_owned());
    }
    lines.extend(
        graph.outside.iter().map(|(node, label)| format!("  n{node}([\"{}\"])", markup::mermaid(label))),
    );
    let arrows = ["<-->", "-.->|one-way|", "-.-x|dangling|", "==>|needed by|"];
    lines.extend(
        graph.edges.iter().map(|&(from, to, line)| format!("  n{from} {} n{to}", arrows[line as usize])),
    );
    lines.join("\n") + "\n"
}

pub fn dot(map: &Map) -> String {
    let (graph, mut lines) = (
        Graph::new(map),
        vec!["digraph skills {\n  rankdir=BT;\n  node [shape=box, style=\"rounded,filled\"];".to_owned()],
    );
    for (at, (name, nodes)) in graph.clusters.iter().enumerate() {
        lines.push(format!("  subgraph cluster_{at} {{\n    label={};", markup::dot(name)));
        let colour = |layer: Layer| ["lightblue", "palegreen", "moccasin"][layer as usize];
        lines.extend(nodes.iter().map(|&(node, label, layer)| {
            format!(
                "    n{node} [label={}, tooltip={}, fillcolor={}];",
                markup::dot(label),
                layer.as_str(),
                colour(layer)
            )
        }));
        lines.push("  }".to_owned());
    }
    lines.extend(
        graph
            .outside
            .iter()
            .map(|(node, label)| format!("  n{node} [label={}, style=dashed];", markup::dot(label))),
    );
    let styles = [
        "dir=both",
        "style=dashed, constraint=false",
        "style=dashed, color=red, label=dangling",
        "style=bold",
    ];
    lines.extend(
        graph
            .edges
            .iter()
            .map(|&(from, to, line)| format!("  n{from} -> n{to} [{}];", styles[line as usize])),
    );
    lines.join("\n") + "\n}\n"
}
