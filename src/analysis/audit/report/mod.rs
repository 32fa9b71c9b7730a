//! An audit's result, and the forms that it takes for people and for other programs.

mod causes;
mod github;
mod sarif;

use serde::Serialize;

pub use self::causes::RootCause;
use super::{Baseline, Finding, Severity};
use crate::analysis::survey::Survey;

/// What an audit found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// The totals.
    pub summary: AuditSummary,
    /// The findings, in order of rule.
    pub findings: Vec<Finding>,
}

/// The totals of an audit. They leave out the findings that a baseline accepts.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct AuditSummary {
    /// The number of skills that were reported on.
    pub skills: usize,
    /// The number of those that cannot be read as skills, and that an index leaves out.
    pub unreadable: usize,
    /// The number of errors.
    pub errors: usize,
    /// The number of warnings.
    pub warnings: usize,
    /// The number of findings that are only advice.
    pub infos: usize,
    /// The number of findings that a baseline accepts.
    pub accepted: usize,
    /// The number of findings that the safe repairs would mend.
    pub fixable: usize,
    /// The number of skills that the house-style rules were not applied to.
    pub outside_house_style: usize,
    /// Whether the rules that need the ranker could run.
    pub with_index: bool,
    /// The number of triggers that `trigger-misroutes` had no time to ask.
    pub untried_triggers: usize,
}

impl Audit {
    pub(super) fn new(findings: Vec<Finding>, survey: &Survey, with_index: bool) -> Self {
        let summary = AuditSummary {
            skills: survey.selected_count(),
            unreadable: survey.unusable().filter(|id| survey.is_selected(id)).count(),
            outside_house_style: survey.outside_house_style(),
            with_index,
            ..AuditSummary::default()
        };
        let mut audit = Self { summary, findings };
        audit.recount();
        audit
    }

    /// Whether no finding is an error.
    pub fn passes(&self) -> bool {
        self.passes_at(Severity::Error)
    }

    /// Whether no finding is as severe as this.
    pub fn passes_at(&self, severity: Severity) -> bool {
        let AuditSummary { errors, warnings, infos, .. } = self.summary;
        match severity {
            Severity::Error => errors == 0,
            Severity::Warning => errors + warnings == 0,
            Severity::Info => errors + warnings + infos == 0,
        }
    }

    /// Removes the findings that the baseline accepts, and totals those that are left.
    pub fn accept(&mut self, baseline: &Baseline) {
        let before = self.findings.len();
        baseline.filter(&mut self.findings);
        self.summary.accepted += before - self.findings.len();
        self.recount();
    }

    fn recount(&mut self) {
        self.summary.errors = self.count(Severity::Error);
        self.summary.warnings = self.count(Severity::Warning);
        self.summary.infos = self.count(Severity::Info);
        self.summary.fixable = self.findings.iter().filter(|finding| finding.fixable).count();
    }

    fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

/// A finding's message and its fix, for the formats that have one field for both.
fn message_with_fix(finding: &Finding) -> String {
    format!("{}. Fix: {}", finding.message, finding.fix)
}
