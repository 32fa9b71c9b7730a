use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;
use crate::skill::Provenance;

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
    let mut findings = Vec::new();
    for (from, to, reference) in survey.links.one_way() {
        let target = &survey.members[to];
        let has_room = survey.has_room_for_back_links(to);
        let fix = if has_room {
            format!("add this skill to the related skills of {}", target.id())
        } else {
            format!("point it at a closer skill: {} cannot link back to all that name it", target.id())
        };
        let predicate = format!("is {}, which does not link back", target.id());
        let mut finding = RawFinding::on_reference(&survey.members[from], reference, predicate, fix);
        finding.fixable = has_room
            && target.in_house_style
            && target.accepts_links()
            && reference.source == Provenance::Declared;
        findings.push(finding.with(&[to]).cause(format!("links to {}", target.id())));
    }
    findings
}
