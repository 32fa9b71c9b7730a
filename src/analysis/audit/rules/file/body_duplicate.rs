use crate::analysis::audit::finding::{RawFinding, Severity, listed};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;

pub const RULE: Rule = Rule {
    id: "body-duplicate",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "Several skills have the same body, but for their own names or their titles.",
    reason: "They were cloned or stamped from a template, and teach an agent nothing of their subjects.",
    bad: "# tea\n---\nname: tea\n---\nDo the tea task.\n# mate\n---\nname: mate\n---\nDo the mate task.",
    good: "# tea\n---\nname: tea\n---\nSteep it.\n# mate\n---\nname: mate\n---\nFill the gourd.",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let mut findings = Vec::new();
    for skills in survey.duplicate_bodies() {
        let first = &survey.members[skills[0]];
        // Copies under one name are a name collision already.
        if skills.iter().any(|&skill| survey.members[skill].skill.name != first.skill.name) {
            let message =
                format!("{} skills have the same body: {}", skills.len(), listed(survey.ids(&skills)));
            let fix = "write each one's own instructions, or merge them into one skill";
            findings.push(RawFinding::new(first, first.body_line(), message, fix).with(&skills[1..]));
        }
    }
    findings
}
