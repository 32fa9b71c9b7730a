//! What a rule is.

use serde::{Serialize, Serializer};

use super::finding::{RawFinding, Severity};
use crate::analysis::survey::{Member, Survey};
use crate::error::Result;
use crate::reader::Reader;

/// One check, with its page in the manual.
///
/// Each example is a small library, in the notation that the manual's page of rules explains.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Rule {
    /// Its stable name.
    pub id: &'static str,
    /// The most severe that its findings get.
    pub severity: Severity,
    /// When it fires.
    pub summary: &'static str,
    /// Why that matters.
    pub reason: &'static str,
    /// An example that it fires on.
    pub bad: &'static str,
    /// An example that it does not.
    pub good: &'static str,
    #[serde(skip)]
    pub(super) scope: Scope,
    #[serde(rename = "needs_index", serialize_with = "is_ranked")]
    pub(super) check: RuleCheck,
}

/// What a rule does with a skill that is not in the house style.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Treats it like any other, since the harm is real.
    All,
    /// Gives its finding as info.
    Advice,
    /// Leaves it alone.
    HouseStyle,
}

/// The function that applies a rule.
pub enum RuleCheck {
    /// It is called for each skill.
    Skill(fn(&Survey, &Member) -> Vec<RawFinding>),
    /// It is called once.
    Library(fn(&Survey) -> Vec<RawFinding>),
    /// It is called once, and only where there is an index.
    Ranked(fn(&Survey, &Reader) -> Result<Vec<RawFinding>>),
}

fn is_ranked<S: Serializer>(check: &RuleCheck, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(matches!(check, RuleCheck::Ranked(_)))
}

impl Rule {
    /// Whether it runs only where there is an index.
    pub fn needs_index(&self) -> bool {
        matches!(self.check, RuleCheck::Ranked(_))
    }

    /// Which skills it applies to under the `auto` profile, and what it needs, in a sentence or two.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line calls it"))]
    pub(crate) fn applies_to(&self) -> String {
        let skills = match self.scope {
            Scope::All => "Applies to every skill.",
            Scope::Advice => "Applies to skills in the house style; for others it is info.",
            Scope::HouseStyle => "Applies only to skills in the house style.",
        };
        format!("{skills}{}", if self.needs_index() { " Needs an index." } else { "" })
    }
}
