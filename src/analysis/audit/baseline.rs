//! Findings that have been accepted, so that an audit fails only on what is new.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::error::{Failure, Remedy, Result};
use crate::files::read_text;
use crate::text::collapse;

/// Accepted findings, known by rule, skills and term. Lines play no part, so edits do not unsettle it.
#[derive(Debug, Deserialize)]
pub struct Baseline {
    findings: BTreeSet<Accepted>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Accepted {
    rule: String,
    skills: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    term: Option<String>,
}

impl Baseline {
    /// Accepts all of these findings.
    pub fn of(findings: &[Finding]) -> Self {
        let accepted = |finding: &Finding| Accepted {
            rule: finding.rule.to_owned(),
            skills: finding.skills.iter().cloned().collect(),
            term: finding.term.clone(),
        };
        Self { findings: findings.iter().map(accepted).collect() }
    }

    /// Reads what `to_json` gave, or the JSON report of an audit.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        serde_json::from_str(&read_text(path)?).map_err(|cause| {
            Failure::input(path, format!("it is not a baseline: {cause}")).with_remedy(Remedy::WriteBaseline)
        })
    }

    /// JSON with a finding on each line, in order, so that its changes are easy to review.
    pub fn to_json(&self) -> String {
        let lines: Vec<String> =
            self.findings.iter().map(|accepted| format!("\n{}", serde_json::json!(accepted))).collect();
        format!("{{\"findings\": [{}\n]}}\n", lines.join(","))
    }

    /// Removes the accepted findings. One that has only lost skills since is still accepted.
    pub fn filter(&self, findings: &mut Vec<Finding>) {
        let mut known: HashMap<_, Vec<&BTreeSet<String>>> = HashMap::new();
        for Accepted { rule, skills, term } in &self.findings {
            skills.iter().for_each(|skill| {
                known
                    .entry((rule.trim(), term.as_deref().map(collapse), skill.as_str()))
                    .or_default()
                    .push(skills)
            });
        }
        findings.retain(|finding| {
            let groups = finding.skills.first().and_then(|first| {
                known.get(&(finding.rule, finding.term.as_deref().map(collapse), first.as_str()))
            });
            !groups
                .into_iter()
                .flatten()
                .any(|group| finding.skills.iter().all(|skill| group.contains(skill)))
        });
    }
}
