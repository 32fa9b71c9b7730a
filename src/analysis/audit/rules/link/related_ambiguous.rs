use crate::analysis::audit::finding::{RawFinding, Severity, listed};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;

pub const RULE: Rule = Rule {
    id: "related-ambiguous",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "A related skill or dependency matches several skills equally.",
    reason: "An agent cannot tell which is meant.",
    bad: "# tea\nmetadata:\n  related-skills: brew\n# green/brew\n# black/brew",
    good: "# tea\nmetadata:\n  related-skills: green/brew\n# green/brew\n# black/brew",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let ambiguous = survey.links.strays.iter().filter(|stray| stray.candidates.len() > 1);
    ambiguous
        .map(|stray| {
            RawFinding::on_reference(
                &survey.members[stray.skill],
                &stray.reference,
                format!("could be {}", listed(survey.ids(&stray.candidates))),
                "write the whole id",
            )
        })
        .collect()
}
