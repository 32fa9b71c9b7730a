use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;
use crate::skill::Provenance;

pub const RULE: Rule = Rule {
    id: "related-self",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "A skill names itself as related.",
    reason: "It takes the place of a real link.",
    bad: "# tea\nmetadata:\n  related-skills: tea",
    good: "# tea\nmetadata:\n  related-skills: mate\n# mate",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let mut findings = Vec::new();
    for link in &survey.links.broken {
        if link.candidates == [link.skill] && link.reference.source == Provenance::Declared {
            let member = &survey.members[link.skill];
            findings.push(RawFinding::on_reference(
                member,
                &link.reference,
                "is this skill itself",
                "remove it",
            ));
        }
    }
    findings
}
