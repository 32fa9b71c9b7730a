//! The five checks of a cluster, each with what to do when it fails.

use std::collections::HashSet;

use super::Verdict;
use super::layers::Layers;
use crate::analysis::policy::Layer;
use crate::analysis::survey::{MIN_LINKS, Survey};

/// The most skills or pairs that a next step names.
const MAX_NAMED: usize = 4;

/// `pairs` are the linked pairs that have a skill in the cluster.
pub fn verdicts(
    survey: &Survey,
    layers: &Layers,
    on_cycles: &HashSet<usize>,
    skills: &[usize],
    pairs: &[(usize, usize)],
) -> Vec<Verdict> {
    let name = |skill: usize| survey.members[skill].folder().to_owned();
    let skills_where =
        |test: &dyn Fn(usize) -> bool| named(skills.iter().copied().filter(|&skill| test(skill)).map(name));
    let few = skills_where(&|skill| survey.links.outgoing[skill].len() < MIN_LINKS);
    let one_way = pairs.iter().filter(|&&(from, to)| !survey.links.names(to, from));
    let one_way = named(one_way.map(|&(from, to)| format!("{} to {}", name(to), name(from))));
    let overlapping = pairs.iter().filter(|&&(a, b)| survey.overlap_too_much(a, b));
    let overlapping = named(overlapping.map(|&(a, b)| format!("{} with {}", name(a), name(b))));
    let cyclic = skills_where(&|skill| on_cycles.contains(&skill));

    // As in the audit, the house style binds only those who use it.
    let in_style = skills.iter().any(|&skill| survey.members[skill].in_house_style);
    let verdict =
        |check, required, next: Option<String>| Verdict { check, holds: next.is_none(), required, next };
    vec![
        verdict(
            "every skill has two or more links",
            in_style,
            few.map(|few| format!("Add related skills to {few}.")),
        ),
        verdict(
            "all links are reciprocal",
            in_style,
            one_way.map(|links| format!("Link back from {links}, or drop the first link.")),
        ),
        verdict(
            "no dependencies form a cycle",
            true,
            cyclic.map(|skills| format!("Remove a `depends-on`, or correct a layer, among {skills}.")),
        ),
        verdict(
            "no linked pair overlaps too much",
            true,
            overlapping.map(|pairs| format!("Narrow the shared triggers of {pairs}, or merge them.")),
        ),
        verdict(
            "it has a foundational skill and two tactical ones",
            in_style,
            layering(survey, layers, skills),
        ),
    ]
}

fn layering(survey: &Survey, layers: &Layers, skills: &[usize]) -> Option<String> {
    if layers.are_filled(skills) {
        return None;
    }
    if skills.iter().any(|&skill| layers.of[skill] == Layer::Foundational) {
        return Some(
            "Set `metadata.layer: tactical` on two skills for everyday work, or write them.".to_owned(),
        );
    }
    let most_named = skills.iter().rev().max_by_key(|&&skill| survey.links.incoming[skill].len())?;
    let start = survey.members[*most_named].folder();
    Some(format!(
        "Set `metadata.layer: foundational` on the skill to start with, perhaps {start}, or write one."
    ))
}

/// The first few, and a count of the rest.
fn named(mut items: impl Iterator<Item = String>) -> Option<String> {
    let first: Vec<String> = items.by_ref().take(MAX_NAMED).collect();
    match items.count() {
        _ if first.is_empty() => None,
        0 => Some(first.join(", ")),
        more => Some(format!("{} and {more} more", first.join(", "))),
    }
}
