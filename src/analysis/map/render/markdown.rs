//! The map as a document.

use crate::analysis::map::{ClusterMap, Map, MappedSkill};
use crate::analysis::markup::markdown as text;
use crate::analysis::policy::Layer;

pub fn render(map: &Map) -> String {
    let mut blocks = vec!["# Ecosystem map".to_owned()];
    if map.clusters.len() > 1 {
        let row = |cluster: &ClusterMap| {
            [text(&cluster.name), cluster.skills.len().to_string(), yes_or_no(cluster.publishable).into()]
        };
        blocks.push(table(["Cluster", "Skills", "Publishable"], map.clusters.iter().map(row)));
    }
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
    let purpose = |id: &String| {
        cluster
            .skills
            .iter()
            .find(|skill| skill.id == *id)
            .map_or(String::new(), |skill| format!("**{}**: {}", text(id), text(&skill.purpose)))
    };
    blocks.push(format!("## {}\n\n### Journey: {}", text(&cluster.name), text(&cluster.goal)));
    blocks.push(match (cluster.journey.is_empty(), cluster.dependencies.is_empty()) {
        (true, true) => {
            "Nothing here depends on anything else. Set `metadata.layer` and link the layers to get an order."
                .to_owned()
        }
        (true, false) => {
            "The dependencies form a cycle, so there is no order. `skilldb audit` shows it.".to_owned()
        }
        (false, _) => (1..)
            .zip(&cluster.journey)
            .map(|(step, id)| format!("{step}. {}", purpose(id)))
            .collect::<Vec<_>>()
            .join("\n"),
    });
    let layer = |layer: Layer| {
        let skills: String = cluster
            .skills
            .iter()
            .filter(|skill| skill.layer == layer)
            .map(|skill| format!("\n  - {}", purpose(&skill.id)))
            .collect();
        format!("{}{}", layer.as_str(), if skills.is_empty() { ": none" } else { &skills })
    };
    section(blocks, "### Capabilities", Layer::ALL.into_iter().map(layer));
    blocks.push(format!(
        "### Skills\n\n{}",
        table(
            ["Skill", "Layer", "Related To", "Bridge Domain"],
            cluster.skills.iter().map(|skill| skill_row(skill, cluster))
        )
    ));
    let boundaries = cluster.skills.iter().map(|skill| {
        [text(&skill.id), list(&skill.unique_triggers), list(&skill.contested_triggers), list(&skill.rivals)]
    });
    blocks.push(format!(
        "### Trigger boundaries\n\n{}",
        table(["Skill", "Unique", "Contested", "Merge or state a boundary with"], boundaries)
    ));
    section(
        blocks,
        "### Patterns",
        cluster.patterns.iter().map(|pattern| format!("{}: {}", pattern.kind, list(&pattern.skills))),
    );
    section(
        blocks,
        "### Verdicts",
        cluster
            .verdicts
            .iter()
            .map(|verdict| format!("[{}] {}", if verdict.holds { "x" } else { " " }, verdict.check)),
    );
    let dangles = if cluster.skills.iter().any(|skill| !skill.dangling.is_empty()) {
        " Some links dangle."
    } else {
        ""
    };
    blocks.push(format!("Publishable: **{}**.{dangles}", yes_or_no(cluster.publishable)));
}

fn skill_row(skill: &MappedSkill, cluster: &ClusterMap) -> [String; 4] {
    let related = skill.related.iter().map(|other| {
        let relation = cluster.relations.iter().find(|relation| {
            [(&relation.from, &relation.to), (&relation.to, &relation.from)].contains(&(&skill.id, other))
        });
        relation.map_or(other.clone(), |relation| {
            format!("{other} ({}{})", relation.kind, if relation.reciprocal { "" } else { ", one-way" })
        })
    });
    let related: Vec<String> =
        related.chain(skill.dangling.iter().map(|name| format!("{name} (dangling)"))).collect();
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

/// Nothing, if there are no items.
fn section(blocks: &mut Vec<String>, heading: &str, items: impl Iterator<Item = String>) {
    let items: String = items.map(|item| format!("\n- {item}")).collect();
    blocks.extend((!items.is_empty()).then(|| format!("{heading}\n{items}")));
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
