use crate::analysis::audit::finding::{RawFinding, Severity, listed};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;

pub const RULE: Rule = Rule {
    id: "related-ambiguous",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "A related skill or dependency matches several skills equally.",
    reason: "An agent cannot tell which is meant.",
    bad: "# tea\nmetadata:\n  related-skills: brew\n# green/brew\ndescription: Brew sencha.\n# black/brew\ndescription: Brew assam.",
    good: "# tea\nmetadata:\n  related-skills: green/brew\n# green/brew\ndescription: Brew sencha.\n# black/brew\ndescription: Brew assam.",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let mut findings = Vec::new();
    for link in survey.links.broken.iter().filter(|link| link.candidates.len() > 1) {
        let predicate = format!("could be {}", listed(survey.ids(&link.candidates)));
        let member = &survey.members[link.skill];
        findings.push(RawFinding::on_reference(member, &link.reference, predicate, "write the whole id"));
    }
    findings
}
