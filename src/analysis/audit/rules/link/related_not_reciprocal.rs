use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{MAX_LINKS, Survey};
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
            format!(
                "linking back to every skill that names it would take {} past {MAX_LINKS} links: link back \
                 if this is one of its closest, or else point this link at another skill",
                target.id()
            )
        };
        let predicate = if reference.text == target.id() {
            "does not link back to this skill".to_owned()
        } else {
            format!("({}) does not link back to this skill", target.id())
        };
        let mut finding = RawFinding::on_reference(&survey.members[from], reference, predicate, fix);
        finding.fixable = has_room
            && target.in_house_style
            && target.accepts_links()
            && reference.source == Provenance::Declared;
        findings.push(finding.with(&[to]).cause(format!("links to {}", target.id())));
    }
    findings
}
