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
    let selves =
        survey.links.strays.iter().filter(|stray| {
            stray.candidates == [stray.skill] && stray.reference.source == Provenance::Declared
        });
    selves
        .map(|stray| {
            RawFinding::on_reference(
                &survey.members[stray.skill],
                &stray.reference,
                "is this skill itself",
                "remove it",
            )
        })
        .collect()
}
