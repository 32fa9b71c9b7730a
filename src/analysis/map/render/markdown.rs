//! The map as a document.

use std::collections::HashMap;

use crate::analysis::map::{ClusterMap, Map, MappedSkill, Relation};
use crate::analysis::markup::markdown as text;
use crate::analysis::policy::Layer;

const MAX_CLUSTER_LINKS: usize = 10;

pub fn render(map: &Map) -> String {
    let mut blocks = vec!["# Ecosystem map".to_owned()];
    if map.clusters.len() > 1 {
        let row = |cluster: &ClusterMap| {
            [text(&cluster.name), cluster.skills.len().to_string(), yes_or_no(cluster.publishable).into()]
        };
        blocks.push(table(["Cluster", "Skills", "Publishable"], map.clusters.iter().map(row)));
    }
    let links = map.cluster_links.iter().take(MAX_CLUSTER_LINKS);
    section(
        &mut blocks,
        "## Links between clusters",
        links.map(|link| format!("{} ↔ {}: {}", text(&link.a), text(&link.b), link.links)),
    );
    let rivals =
        map.rivals.iter().map(|pair| format!("{} and {}: {}", text(&pair.a), text(&pair.b), pair.advice));
    section(&mut blocks, "## Worst rivals", rivals);
    let capabilities = map.capabilities.iter().map(|capability| match capability.skills.len() {
        0 => format!("{}: **no skill fires**", text(&capability.text)),
        1 => format!("{}: {}", text(&capability.text), list(&capability.skills)),
        _ => format!("{}: **several fire**: {}", text(&capability.text), list(&capability.skills)),
    });
    section(&mut blocks, "## Capabilities, by keyword simulation", capabilities);
    map.clusters.iter().for_each(|cluster| add_cluster(&mut blocks, cluster));
    let proposals = map.proposals.iter().map(|link| {
        format!(
            "{} and {} ({}, {:.2}): {}",
            text(&link.a),
            text(&link.b),
            link.kind,
            link.similarity,
            list(&link.words)
        )
    });
    section(
        &mut blocks,
        "## Proposed links\n\nSome will be wrong. `--apply-links` writes them all, both ways.",
        proposals,
    );
    section(&mut blocks, "## Still under two links", map.gaps.iter().map(|id| text(id)));
    blocks.join("\n\n") + "\n"
}

fn add_cluster(blocks: &mut Vec<String>, cluster: &ClusterMap) {
    blocks.push(format!("## {}\n\n### Journey: {}", text(&cluster.name), text(&cluster.goal)));
    blocks.push(journey(cluster));
    section(blocks, "### Capabilities", Layer::ALL.into_iter().map(|layer| layer_item(cluster, layer)));

    let mut relations: RelationsByPair = HashMap::new();
    for relation in &cluster.relations {
        relations.insert((&relation.from, &relation.to), relation);
        relations.insert((&relation.to, &relation.from), relation);
    }
    let rows = cluster.skills.iter().map(|skill| skill_row(skill, &relations));
    blocks.push(format!("### Skills\n\n{}", table(["Skill", "Layer", "Related To", "Bridge Domain"], rows)));

    let rows = cluster.skills.iter().map(|skill| {
        [text(&skill.id), list(&skill.unique_triggers), list(&skill.contested_triggers), list(&skill.rivals)]
    });
    let header = ["Skill", "Unique", "Contested", "Merge or state a boundary with"];
    blocks.push(format!("### Trigger boundaries\n\n{}", table(header, rows)));

    let patterns =
        cluster.patterns.iter().map(|pattern| format!("{}: {}", pattern.kind, list(&pattern.skills)));
    section(blocks, "### Patterns", patterns);
    let verdicts = cluster.verdicts.iter().map(|verdict| {
        let tick = if verdict.holds { "x" } else { " " };
        let weight = if verdict.holds || verdict.required { "" } else { " (advice)" };
        let next = verdict.next.as_ref().map(|next| format!(". {}", text(next))).unwrap_or_default();
        format!("[{tick}] {}{weight}{next}", verdict.check)
    });
    section(blocks, "### Verdicts", verdicts);
    let dangles = cluster.skills.iter().any(|skill| !skill.dangling.is_empty());
    let remark =
        if dangles { " Some links dangle: `skilldb relink` renames or removes each everywhere." } else { "" };
    blocks.push(format!("Publishable: **{}**.{remark}", yes_or_no(cluster.publishable)));
}

fn journey(cluster: &ClusterMap) -> String {
    if cluster.dependencies.is_empty() {
        return "Nothing here depends on anything else. Set `metadata.layer` and link the layers to get an order."
            .to_owned();
    }
    if cluster.journey.is_empty() {
        return "The dependencies form a cycle, so there is no order. `skilldb audit` shows it.".to_owned();
    }
    let skills: HashMap<&String, &MappedSkill> =
        cluster.skills.iter().map(|skill| (&skill.id, skill)).collect();
    let steps = cluster.journey.iter().filter_map(|id| skills.get(id));
    let lines: Vec<String> =
        (1..).zip(steps).map(|(step, skill)| format!("{step}. {}", purpose(skill))).collect();
    lines.join("\n")
}

fn layer_item(cluster: &ClusterMap, layer: Layer) -> String {
    let in_layer = cluster.skills.iter().filter(|skill| skill.layer == layer);
    let skills: String = in_layer.map(|skill| format!("\n  - {}", purpose(skill))).collect();
    format!("{}{}", layer.as_str(), if skills.is_empty() { ": none" } else { &skills })
}

fn purpose(skill: &MappedSkill) -> String {
    format!("**{}**: {}", text(&skill.id), text(&skill.purpose))
}

type RelationsByPair<'a> = HashMap<(&'a str, &'a str), &'a Relation>;

fn skill_row(skill: &MappedSkill, relations: &RelationsByPair) -> [String; 4] {
    let mut related = Vec::new();
    for other in &skill.related {
        related.push(match relations.get(&(skill.id.as_str(), other.as_str())) {
            Some(relation) if relation.reciprocal => format!("{other} ({})", relation.kind),
            Some(relation) => format!("{other} ({}, one-way)", relation.kind),
            None => other.clone(),
        });
    }
    related.extend(skill.dangling.iter().map(|name| format!("{name} (dangling)")));
    let candidates = skill
        .bridge_candidates
        .iter()
        .filter(|domain| !skill.bridges.contains(domain))
        .map(|domain| format!("{domain} (candidate)"));
    let layer = format!("{}{}", skill.layer.as_str(), if skill.inferred { " (inferred)" } else { "" });
    [
        text(&skill.id),
        layer,
        list(&related),
        list(&skill.bridges.iter().cloned().chain(candidates).collect::<Vec<_>>()),
    ]
}

/// Adds a heading with its list, unless there are no items.
fn section(blocks: &mut Vec<String>, heading: &str, items: impl Iterator<Item = String>) {
    let items: String = items.map(|item| format!("\n- {item}")).collect();
    if !items.is_empty() {
        blocks.push(format!("{heading}\n{items}"));
    }
}

fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: String = rows.map(|row| format!("\n| {} |", row.join(" | "))).collect();
    format!("| {} |\n|{}{rows}", header.join(" | "), "---|".repeat(N))
}

fn list(items: &[String]) -> String {
    if items.is_empty() { "-".to_owned() } else { text(&items.join(", ")) }
}

fn yes_or_no(answer: bool) -> &'static str {
    if answer { "yes" } else { "no" }
}
