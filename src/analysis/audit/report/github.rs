//! Findings as the workflow commands that GitHub Actions turns into annotations.

use super::{Audit, message_with_fix};
use crate::analysis::audit::{Finding, Severity};

/// GitHub shows this many annotations of each level for a step, and silently drops the rest.
const SHOWN_PER_LEVEL: usize = 10;

impl Audit {
    /// One line for each finding. If GitHub will not show them all, a last line gives the totals.
    pub fn github_annotations(&self) -> Vec<String> {
        let mut lines: Vec<String> = self.findings.iter().map(annotation).collect();
        let counts = [Severity::Error, Severity::Warning, Severity::Info].map(|level| self.count(level));
        if counts.iter().any(|&count| count > SHOWN_PER_LEVEL) {
            let [errors, warnings, notices] = counts;
            lines.push(format!(
                "::notice title=skilldb audit::{} findings in total (errors: {errors}, warnings: {warnings}, \
                 notices: {notices}). GitHub shows {SHOWN_PER_LEVEL} of each; the step's log has them all.",
                self.findings.len()
            ));
        }
        lines
    }
}

fn annotation(finding: &Finding) -> String {
    let level = if finding.severity == Severity::Info { "notice" } else { finding.severity.as_str() };
    let file = escaped(finding.file.trim_start_matches("./")).replace(':', "%3A").replace(',', "%2C");
    let message = escaped(&message_with_fix(finding));
    format!("::{level} file={file},line={},title={}::{message}", finding.line, finding.rule)
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
