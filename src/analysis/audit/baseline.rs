//! Findings that have been accepted, so that an audit fails only on what is new.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Audit, Finding, Rule, Severity};
use crate::analysis::Library;
use crate::error::{Failure, Remedy, Result};
use crate::files::read_text;
use crate::text::collapse;

/// Accepted findings, known by rule, skills and term. Lines play no part, so edits do not unsettle it.
///
/// A finding that has become more severe is no longer accepted.
#[derive(Clone, Debug, Deserialize)]
pub struct Baseline {
    findings: BTreeSet<Accepted>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Accepted {
    rule: String,
    skills: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    term: Option<String>,
    /// The baselines of release 0.1 have none, and accept any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    severity: Option<Severity>,
}

impl Baseline {
    /// Accepts all of these findings.
    pub fn of(findings: &[Finding]) -> Self {
        let accepted = |finding: &Finding| Accepted {
            rule: finding.rule.to_owned(),
            skills: finding.skills.iter().cloned().collect(),
            term: finding.term.clone(),
            severity: Some(finding.severity),
        };
        Self { findings: findings.iter().map(accepted).collect() }
    }

    /// Reads what `to_json` gave, or the JSON report of an audit.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Failure> {
        let path = path.as_ref();
        serde_json::from_str(&read_text(path)?).map_err(|cause| {
            Failure::input(path, format!("it is not a baseline: {cause}")).with_remedy(Remedy::WriteBaseline)
        })
    }

    /// Writes JSON with a finding on each line, in order, so that its changes are easy to review.
    pub fn to_json(&self) -> String {
        let lines: Vec<String> =
            self.findings.iter().map(|accepted| format!("\n{}", serde_json::json!(accepted))).collect();
        format!("{{\"findings\": [{}\n]}}\n", lines.join(","))
    }

    /// Says how it seems to have been written with other sources than this audit's, if it does.
    pub fn mismatch(&self, library: &Library, audit: &Audit) -> Option<String> {
        let ids: HashSet<&str> = library.survey.names().map(|(id, _)| id).collect();
        let named: BTreeSet<&String> = self.findings.iter().flat_map(|accepted| &accepted.skills).collect();
        let unknown: Vec<_> = named.iter().filter(|id| !ids.contains(id.as_str())).collect();
        if 2 * unknown.len() > named.len() {
            return Some(format!(
                "{} of the {} skills that it names are not in this library, such as {}; \
                 was it written with another root?",
                unknown.len(),
                named.len(),
                unknown[0]
            ));
        }
        let needs_index = |id: &str| Rule::named(id).is_ok_and(Rule::needs_index);
        let ranked = audit.findings.iter().find(|finding| needs_index(finding.rule))?;
        (!self.findings.iter().any(|accepted| needs_index(&accepted.rule))).then(|| {
            format!(
                "it has no finding of the rules that need an index, such as {}; was it written without one?",
                ranked.rule
            )
        })
    }

    /// Removes the accepted findings. One that has only lost skills since is still accepted.
    pub(crate) fn filter(&self, findings: &mut Vec<Finding>) {
        let mut groups: HashMap<_, Vec<&Accepted>> = HashMap::new();
        for accepted @ Accepted { rule, skills, term, .. } in &self.findings {
            for skill in skills {
                let key = (rule.trim(), term.as_deref().map(collapse), skill.as_str());
                groups.entry(key).or_default().push(accepted);
            }
        }
        let is_accepted = |finding: &Finding| {
            let term = finding.term.as_deref().map(collapse);
            // A group that covers the finding is listed under each of its skills, so the shortest list will do.
            let lengths = finding
                .skills
                .iter()
                .map(|skill| groups.get(&(finding.rule, term.clone(), skill.as_str())).map_or(0, Vec::len));
            let Some((_, rarest)) = lengths.zip(&finding.skills).min() else { return false };
            let mut candidates = groups.get(&(finding.rule, term, rarest.as_str())).into_iter().flatten();
            candidates.any(|group| {
                group.severity.is_none_or(|severity| finding.severity <= severity)
                    && finding.skills.iter().all(|skill| group.skills.contains(skill))
            })
        };
        findings.retain(|finding| !is_accepted(finding));
    }
}
