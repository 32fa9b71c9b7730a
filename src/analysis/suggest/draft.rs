//! What `suggest` is told, and the report that it gives.

use std::path::PathBuf;

use serde::Serialize;

use crate::agent::usage::UsageLog;
use crate::analysis::policy::Audience;
use crate::text::Tier;

/// What is known about the skill to draft triggers for. An existing skill needs nothing but `skill`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SuggestOptions {
    /// An existing skill's id, name or folder.
    pub skill: Option<String>,
    /// Its name as people write it.
    pub name: Option<String>,
    /// Terms that a practitioner would type.
    pub terms: Vec<String>,
    /// What people do with it: a verb and its object, or a bare verb, which takes the name.
    pub actions: Vec<String>,
    /// What people want help with.
    pub concerns: Vec<String>,
    /// The names of those who ask for it.
    pub audiences: Vec<String>,
    /// Phrases for its business value, or for an adjacent task.
    pub phrases: Vec<String>,
    /// Test files, or folders with some, to draw on and to check the draft with. By default, the sources.
    pub tests: Vec<PathBuf>,
    /// A log whose requests to draw on, where the skill was loaded for them.
    pub usage: Option<UsageLog>,
}

/// A calibrated set of triggers.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Draft {
    /// The skill's id, unless it is new.
    pub skill: Option<String>,
    /// Its name.
    pub name: String,
    /// The set, technical triggers first.
    pub triggers: Vec<DraftTrigger>,
    /// Its overlap with every linked skill and any other that was over the limit, highest first.
    pub overlaps: Vec<DraftOverlap>,
    /// The share of the set that passes calibration.
    pub pass_rate: f64,
    /// Candidates that were turned down.
    pub rejected: Vec<RejectedTrigger>,
    /// Good candidates that the set did not need, or had no room for.
    pub overflow: Vec<String>,
    /// Triggers that the skill has now, and that the draft leaves out.
    pub removed: Vec<String>,
    /// Those of them that its description quotes, where they stay for an agent to read.
    pub still_quoted: Vec<String>,
    /// Whether it has 5 to 8 triggers, or more that its author wrote, and three quarters pass.
    pub approved: bool,
    /// Whether it has both tiers, names its subject, overlaps no linked skill too much, and makes routing no worse.
    ///
    /// It is approved too, except that three triggers are enough for a skill outside the house style.
    pub ready: bool,
    /// What keeps it from being ready.
    pub missing: Vec<String>,
    /// Lesser advice, with the errors and warnings that writing a ready draft would add to an audit.
    pub notes: Vec<String>,
    /// The line to paste under `metadata`.
    pub frontmatter: String,
    /// Whether each related skill links back.
    pub links: Vec<DraftLink>,
    /// Who would use which triggers.
    pub audiences: Vec<Audience>,
}

/// One trigger of a draft.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DraftTrigger {
    /// The trigger as it is to be written.
    pub text: String,
    /// Whether it is technical or conversational.
    pub tier: Tier,
    /// Its calibration score, from 0 to 1; 0.5 passes.
    pub score: f64,
    /// What raised or lowered the score.
    pub reasons: Vec<String>,
    /// Where it came from.
    pub origin: &'static str,
    /// The skill that the ranker sends it to, where an index has the skill. A ready draft counts as written.
    pub routes_to: Option<String>,
}

/// A draft's overlap with one other skill.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DraftOverlap {
    /// The other skill's id.
    pub skill: String,
    /// Whether the two are linked.
    pub linked: bool,
    /// Jaccard overlap before any trigger was replaced or dropped.
    pub before: f64,
    /// Jaccard overlap now.
    pub jaccard: f64,
    /// Whether that is over the limit.
    pub exceeds: bool,
    /// The triggers that both have.
    pub shared: Vec<String>,
    /// Those that only the draft has.
    pub unique: Vec<String>,
    /// Each trigger that gave way, with what replaced it, if anything did.
    pub replacements: Vec<(String, Option<String>)>,
}

/// A candidate that was turned down.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RejectedTrigger {
    /// The candidate.
    pub text: String,
    /// Why it was turned down.
    pub reason: String,
}

/// One of the skill's related skills.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DraftLink {
    /// Its id.
    pub skill: String,
    /// Whether it names this skill too.
    pub links_back: bool,
}

impl Draft {
    pub(super) fn reject(&mut self, text: &str, reason: &str) {
        if self.rejected.iter().all(|known| known.text != text) {
            self.rejected.push(RejectedTrigger { text: text.to_owned(), reason: reason.to_owned() });
        }
    }
}
