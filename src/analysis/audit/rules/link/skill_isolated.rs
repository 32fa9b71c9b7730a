use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};

pub const RULE: Rule = Rule {
    id: "skill-isolated",
    severity: Severity::Warning,
    scope: Scope::Advice,
    summary: "No link leads to or from the skill.",
    reason: "An agent in a neighbouring skill never learns of it.",
    bad: "# tea\n# mate",
    good: "# tea\nmetadata:\n  related-skills: mate\n# mate\nmetadata:\n  related-skills: tea",
    check: RuleCheck::Skill(check),
};

fn check(survey: &Survey, member: &Member) -> Vec<RawFinding> {
    if !survey.links.is_isolated(member.number) || survey.members.len() == 1 {
        return Vec::new();
    }
    let fix = "link it both ways with two neighbours; `skilldb map` proposes some";
    vec![RawFinding::on_links(member, "no link leads to or from this skill", fix)]
}
