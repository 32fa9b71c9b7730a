use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;
use crate::skill::{Provenance, Reference};

pub const RULE: Rule = Rule {
    id: "related-not-reciprocal",
    severity: Severity::Warning,
    scope: Scope::Advice,
    summary: "A skill names another that does not name it back.",
    reason: "An agent can follow the link in only one direction.",
    bad: "# tea\nmetadata:\n  related-skills: mate\n# mate",
    good: "# tea\nmetadata:\n  related-skills: mate\n# mate\nmetadata:\n  related-skills: tea",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let flag = |(from, to, reference): (usize, usize, &Reference)| {
        let (source, target) = (&survey.members[from], &survey.members[to]);
        let flag = |fix| {
            RawFinding::on_reference(
                source,
                reference,
                format!("is {}, which does not link back", target.id()),
                fix,
            )
        };
        let flag = if survey.has_room_for_back_links(to) {
            RawFinding {
                fixable: target.in_house_style
                    && target.accepts_links()
                    && reference.source == Provenance::Declared,
                ..flag(format!("add this skill to the related skills of {}", target.id()))
            }
        } else {
            flag(format!("point it at a closer skill: {} cannot link back to all that name it", target.id()))
        };
        flag.with(&[to]).cause(format!("links to {}", target.id()))
    };
    survey.links.one_way().map(flag).collect()
}
