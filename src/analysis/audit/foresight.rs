//! What the audit would newly find once some changes were made.

use std::collections::HashMap;
use std::path::Path;

use super::{Baseline, Finding, Severity, run_rules};
use crate::analysis::{Change, Library};
use crate::error::{Failure, Result};

impl Library {
    /// The errors and warnings that these changes would add to an audit. The rules that need an index are not run.
    ///
    /// A safe change can add some: it may restore links, or bring a skill under the house style.
    pub fn findings_added_by(&self, changes: &[Change]) -> Result<Vec<Finding>, Failure> {
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let survey = &self.survey;
        let changed: HashMap<&Path, &str> =
            changes.iter().map(|change| (change.path.as_path(), change.text())).collect();
        let texts = survey.members.iter().map(|member| {
            changed.get(member.path.as_path()).copied().unwrap_or(&member.document.text).to_owned()
        });
        let is_wanted = |rule: &super::Rule| rule.severity > Severity::Info || survey.policy.strict_spec;
        let mut added = run_rules(&survey.with_texts(texts.collect())?, None, is_wanted)?;
        added.retain(|finding| {
            finding.severity > Severity::Info && finding.skills.iter().any(|id| survey.is_selected(id))
        });
        if !added.is_empty() {
            Baseline::of(&run_rules(survey, None, is_wanted)?).filter(&mut added);
        }
        Ok(added)
    }
}
