//! What a map holds, which is also its JSON.

use serde::Serialize;

use super::patterns::Pattern;
use super::proposals::Proposal;
use crate::analysis::policy::Layer;

/// A library's clusters.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Map {
    /// Whether there are clusters, and every one is publishable.
    pub publishable: bool,
    /// The clusters, in order of name.
    pub clusters: Vec<ClusterMap>,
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
    /// A domain, a family, or a domain and the words that its skills share.
    pub name: String,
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
    /// Whether all five hold and no link dangles.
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
    /// Whether that was guessed from its folder's name.
    pub inferred: bool,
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
