//! What a library's maintainers can set about the audit, as `skilldb.toml` holds it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::math::Jaccard;

/// A library's own settings for the audit. [`Policy::read`] takes these and the rest from a `skilldb.toml`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Policy {
    /// Which skills the house-style rules apply to.
    pub profile: Profile,
    /// Whether to fail on all that the Agent Skills specification forbids, even where clients accept it.
    pub strict_spec: bool,
    /// The most that two trigger sets may overlap: 0.30 or less.
    pub jaccard_limit: f64,
    /// Known terms. They score higher, are never taken for identifiers, and replace shared triggers.
    pub vocabulary: Vec<String>,
    /// More words that are too generic to be triggers.
    pub(crate) generic: Vec<String>,
    /// More phrases that count as one term.
    pub(crate) compounds: Vec<String>,
    /// Triggers whose hyphenated and spaced spellings are both common.
    pub(crate) allowed_variants: Vec<String>,
    /// Each domain's own terms, for judging bridges.
    pub(crate) domains: BTreeMap<String, Vec<String>>,
    /// Settings for single skills, by id.
    pub(crate) skills: BTreeMap<String, SkillPolicy>,
    /// Findings not to report.
    pub(crate) suppress: Vec<Suppression>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            profile: Profile::Auto,
            strict_spec: false,
            jaccard_limit: Jaccard::LIMIT,
            vocabulary: Vec::new(),
            generic: Vec::new(),
            compounds: Vec::new(),
            allowed_variants: Vec::new(),
            domains: BTreeMap::new(),
            skills: BTreeMap::new(),
            suppress: Vec::new(),
        }
    }
}

impl Policy {
    /// The example requests that it gives, by skill id, for [`BuildOptions`](crate::BuildOptions).
    pub fn examples(&self) -> BTreeMap<String, Vec<String>> {
        let given = self.skills.iter().filter(|(_, settings)| !settings.examples.is_empty());
        given.map(|(id, settings)| (id.clone(), settings.examples.clone())).collect()
    }
}

/// Which skills the house-style rules apply to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Profile {
    /// Those that already use the style. The others are read for triggers and links in prose.
    Auto,
    /// All, on declared triggers and links alone.
    TwoTier,
}

/// Settings for one skill. They win over its own `metadata`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SkillPolicy {
    /// Its subject has one vocabulary for everyone, so three triggers of one tier will do.
    pub single_vocabulary: bool,
    /// Its layer.
    pub layer: Option<Layer>,
    /// The skills to learn first.
    pub depends_on: Vec<String>,
    /// The other domains that it joins its own to.
    pub bridges: Vec<String>,
    /// Who asks for it, and in what words.
    pub audiences: Vec<Audience>,
    /// Requests that it is meant to answer.
    pub examples: Vec<String>,
}

/// One row of an audience map.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Audience {
    /// Who they are.
    pub name: String,
    /// The technical terms that they use.
    pub terms: Vec<String>,
    /// The phrases that they say.
    pub phrases: Vec<String>,
}

impl Audience {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}

/// A finding that is known and accepted.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suppression {
    /// The rule's id.
    pub rule: String,
    /// A skill's id, or a folder of skills. Without one, every skill.
    pub skill: Option<String>,
    /// Only the finding about this term.
    pub term: Option<String>,
    /// Why it is accepted.
    pub reason: String,
}

/// How far into its subject a skill lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Layer {
    /// Core concepts and set-up.
    Foundational,
    /// Workflows, tuning and integration.
    Tactical,
    /// Troubleshooting and recovery.
    #[serde(alias = "emergency")]
    Advanced,
}

impl Layer {
    /// The layers from the bottom up.
    pub(crate) const ALL: [Self; 3] = [Self::Foundational, Self::Tactical, Self::Advanced];

    /// Its name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Foundational => "foundational",
            Self::Tactical => "tactical",
            Self::Advanced => "advanced",
        }
    }
}
