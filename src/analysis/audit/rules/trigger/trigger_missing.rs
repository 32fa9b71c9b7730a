use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};

pub const RULE: Rule = Rule {
    id: "trigger-missing",
    severity: Severity::Error,
    scope: Scope::Advice,
    summary: "The skill has no triggers.",
    reason: "It can then be found only by its description.",
    bad: "# tea\nname: tea",
    good: "# tea\nmetadata:\n  triggers: oolong, sencha, gaiwan, how do i brew tea, help with bitter tea",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    if !member.skill.triggers.is_empty() {
        return Vec::new();
    }
    let fix = format!("draft some with `skilldb suggest {}`", member.id());
    vec![RawFinding::new(member, member.trigger_line(), "the skill has no triggers", fix)]
}
