//! What a map holds, which is also its JSON.

use serde::Serialize;

use super::patterns::Pattern;
use super::proposals::Proposal;
use crate::analysis::Pair;
use crate::analysis::policy::Layer;

/// A library's clusters.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Map {
    /// Whether there are clusters, and every one is publishable.
    pub publishable: bool,
    /// The clusters, in order of name.
    pub clusters: Vec<ClusterMap>,
    /// The pairs of clusters that have links between them, those with the most first.
    pub cluster_links: Vec<ClusterLink>,
    /// The pairs of skills that most claim each other's requests, worst first.
    pub rivals: Vec<Pair>,
    /// Links worth adding, best first.
    pub proposals: Vec<Proposal>,
    /// The skills that would still have under two links after those.
    pub gaps: Vec<String>,
    /// The capabilities that were asked about.
    pub capabilities: Vec<Capability>,
}

/// One cluster.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClusterMap {
    /// A domain, or a few phrases that say what its skills are about.
    pub name: String,
    /// In a large library, the wider subject that it shares with other clusters.
    pub area: Option<String>,
    /// The clusters that are most like it, the nearest first.
    pub nearest: Vec<String>,
    /// What the journey leads to.
    pub goal: String,
    /// The longest path through its dependencies; empty if it has none, or a cycle.
    pub journey: Vec<String>,
    /// Its skills, in order of id.
    pub skills: Vec<MappedSkill>,
    /// The linked pairs that have a skill in it.
    pub relations: Vec<Relation>,
    /// Each prerequisite with its dependant.
    pub dependencies: Vec<(String, String)>,
    /// The shapes that its skills form.
    pub patterns: Vec<Pattern>,
    /// The five checks.
    pub verdicts: Vec<Verdict>,
    /// Whether all the required ones hold and no link dangles.
    pub publishable: bool,
}

/// One skill on a map.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MappedSkill {
    /// Its id.
    pub id: String,
    /// The first sentence of its description.
    pub purpose: String,
    /// Its layer.
    pub layer: Layer,
    /// Whether that was inferred rather than declared.
    pub inferred: bool,
    /// What it was inferred from.
    pub inferred_from: Option<String>,
    /// The skills that it names.
    pub related: Vec<String>,
    /// The names that it gives which resolve to no one skill.
    pub dangling: Vec<String>,
    /// The domains that it says it bridges to.
    pub bridges: Vec<String>,
    /// Domains that its links or triggers suggest it bridges to.
    pub bridge_candidates: Vec<String>,
    /// The triggers that no other skill has.
    pub unique_triggers: Vec<String>,
    /// The triggers that others have too.
    pub contested_triggers: Vec<String>,
    /// Skills with too many of its triggers, its name or its body: merge them, or state a boundary.
    pub rivals: Vec<String>,
    /// The four skills nearest to it, linked or not.
    pub nearest: Vec<String>,
}

/// A linked pair.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Relation {
    /// A skill that names the other.
    pub from: String,
    /// The skill that it names.
    pub to: String,
    /// Whether that names it back.
    pub reciprocal: bool,
    /// `sequencing`, `layering`, `complementary` or `tangential`.
    pub kind: &'static str,
}

/// One check of a cluster.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// What should hold.
    pub check: &'static str,
    /// Whether it does.
    pub holds: bool,
    /// Whether it must. A check of the house style is only advice where no skill uses that style.
    pub required: bool,
    /// What to do, unless it holds.
    pub next: Option<String>,
}

/// Two clusters whose skills name each other.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClusterLink {
    /// The name of one.
    pub a: String,
    /// The name of the other.
    pub b: String,
    /// The number of linked pairs with a skill in each.
    pub links: usize,
}

/// Something that exactly one skill should do.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Capability {
    /// The capability as it was given.
    pub text: String,
    /// The mapped skills that the probe fires for it.
    pub skills: Vec<String>,
}
