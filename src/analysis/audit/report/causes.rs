//! Groups findings by root cause. A real library breaks thousands of rules for only a few reasons.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use super::Audit;
use crate::analysis::audit::{Finding, Severity};

/// A cause stands apart from the rest of its rule only with this many findings.
const MIN_FINDINGS: usize = 5;
/// It also needs this share of the rule's findings, or a rule would split into many small groups.
const MIN_SHARE: f64 = 0.2;

/// The findings of one rule and severity that have one root cause.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RootCause<'a> {
    /// What they have in common. The group without a label holds the rest of the rule's findings.
    pub label: Option<&'a str>,
    /// The findings, of which there is at least one.
    pub findings: Vec<&'a Finding>,
    /// The number of distinct skills that they involve.
    pub skills: usize,
}

impl Audit {
    /// Groups the findings. The most severe come first, and then those that touch the most skills.
    pub fn root_causes(&self) -> Vec<RootCause<'_>> {
        let mut by_rule: BTreeMap<(&str, Severity), Vec<&Finding>> = BTreeMap::new();
        for finding in &self.findings {
            by_rule.entry((finding.rule, finding.severity)).or_default().push(finding);
        }
        let mut causes: Vec<RootCause> = by_rule.values().flat_map(|findings| split(findings)).collect();
        causes.sort_by_key(|cause| Reverse((cause.findings[0].severity, cause.skills)));
        causes
    }
}

fn split<'a>(findings: &[&'a Finding]) -> Vec<RootCause<'a>> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for cause in findings.iter().filter_map(|finding| finding.cause.as_deref()) {
        *counts.entry(cause).or_default() += 1;
    }
    counts.retain(|_, count| *count >= MIN_FINDINGS && *count as f64 >= MIN_SHARE * findings.len() as f64);

    let mut groups: BTreeMap<Option<&str>, Vec<&Finding>> = BTreeMap::new();
    for &finding in findings {
        let label = finding.cause.as_deref().filter(|cause| counts.contains_key(cause));
        groups.entry(label).or_default().push(finding);
    }
    groups
        .into_iter()
        .map(|(label, findings)| {
            let skills: HashSet<&String> = findings.iter().flat_map(|finding| &finding.skills).collect();
            RootCause { label, skills: skills.len(), findings }
        })
        .collect()
}
