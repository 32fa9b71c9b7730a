//! What a rule raises, and what the audit reports once scope and settings have had their say.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::analysis::survey::Member;
use crate::analysis::triggers::Penalty;
use crate::skill::{Provenance, Reference, Trigger};

/// The most items that a message names. The rest are only counted.
const MAX_LISTED: usize = 8;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Advice.
    Info,
    /// Likely to do harm.
    Warning,
    /// Fails the audit.
    Error,
}

impl Severity {
    /// Its name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// One breach of one rule.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's id.
    pub rule: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// The ids of the skills involved. The file is the first one's.
    pub skills: Vec<String>,
    /// The file: on disk for sources, and below the root for an index.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: String,
    /// Whether `skilldb audit --fix` can do that.
    pub fixable: bool,
    /// The trigger, reference or key that it is about.
    pub term: Option<String>,
    /// The text of the line.
    pub evidence: String,
    /// What it shares with other findings of its rule that have the same root cause.
    pub cause: Option<String>,
}

/// The skill that a finding is about, by its place in one of the survey's two lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Member(usize),
    Unusable(usize),
}

/// A finding as a rule raises it, before the profile and the settings have had their say.
pub struct RawFinding {
    pub target: Target,
    pub others: Vec<usize>,
    pub line: usize,
    pub message: String,
    pub fix: String,
    pub fixable: bool,
    pub term: Option<String>,
    pub cause: Option<String>,
    /// The most severe that it may be, whatever its rule allows.
    pub ceiling: Severity,
}

impl RawFinding {
    pub fn about(target: Target, line: usize, message: impl Display, fix: impl Display) -> Self {
        Self {
            target,
            others: Vec::new(),
            line,
            message: message.to_string(),
            fix: fix.to_string(),
            fixable: false,
            term: None,
            cause: None,
            ceiling: Severity::Error,
        }
    }

    pub fn new(member: &Member, line: usize, message: impl Display, fix: impl Display) -> Self {
        Self::about(Target::Member(member.number), line, message, fix)
    }

    /// `predicate` follows the trigger in the message.
    pub fn on_trigger(
        member: &Member,
        trigger: &Trigger,
        predicate: impl Display,
        fix: impl Display,
    ) -> Self {
        Self::new(member, trigger.line, format!("`{}` {predicate}", trigger.text), fix)
            .term(&trigger.term)
            .resting_on(trigger.source)
    }

    /// One finding for each trigger whose calibration has the penalty.
    pub fn on_each_penalty(member: &Member, penalty: Penalty, predicate: &str, fix: &str) -> Vec<Self> {
        let penalised = member.scored().filter(|(_, calibration)| calibration.has(penalty));
        penalised.map(|(trigger, _)| Self::on_trigger(member, trigger, predicate, fix)).collect()
    }

    pub fn on_triggers(member: &Member, message: impl Display, fix: impl Display) -> Self {
        let source = if member.has_prose_triggers() { Provenance::Prose } else { Provenance::Declared };
        Self::new(member, member.trigger_line(), message, fix).resting_on(source)
    }

    /// `predicate` follows the reference in the message.
    pub fn on_reference(
        member: &Member,
        reference: &Reference,
        predicate: impl Display,
        fix: impl Display,
    ) -> Self {
        Self::new(member, reference.line, format!("`{}` {predicate}", reference.text), fix)
            .term(&reference.text)
            .resting_on(reference.source)
    }

    /// A finding about how many links a skill has. Links that stand below the frontmatter would explain it.
    pub fn on_links(member: &Member, message: impl Display, fix: impl Display) -> Self {
        match member.stranded().into_iter().find(|(_, text)| text.trim_start().starts_with("related-skills:"))
        {
            Some((line, _)) => {
                Self::new(member, line, message, "move `related-skills` above the closing `---`")
                    .cause("stranded links; see frontmatter-stranded")
                    .fixable()
            }
            None => Self::new(member, member.link_line(), message, fix),
        }
    }

    pub fn with(self, others: &[usize]) -> Self {
        Self { others: others.to_vec(), ..self }
    }

    pub fn term(self, term: &str) -> Self {
        Self { term: Some(term.to_owned()), ..self }
    }

    pub fn cause(self, cause: impl Into<String>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    pub fn fixable(self) -> Self {
        Self { fixable: true, ..self }
    }

    pub fn at_most(self, severity: Severity) -> Self {
        Self { ceiling: self.ceiling.min(severity), ..self }
    }

    /// Prose may have been misread, so it never fails an audit.
    fn resting_on(self, source: Provenance) -> Self {
        if source == Provenance::Prose { self.at_most(Severity::Warning) } else { self }
    }
}

/// The first few items in backticks, and a count of the rest.
pub fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    listed_of(items.iter(), items.len())
}

/// Does the same as [`listed`], and reads no more of the `total` items than it names.
pub fn listed_of(items: impl Iterator<Item = impl Display>, total: usize) -> String {
    let named: Vec<String> = items.take(MAX_LISTED).map(|item| format!("`{item}`")).collect();
    match total.saturating_sub(named.len()) {
        0 if named.is_empty() => "none".to_owned(),
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
