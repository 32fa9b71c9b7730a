use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::analysis::triggers::Penalty;

pub const RULE: Rule = Rule {
    id: "trigger-too-long",
    severity: Severity::Warning,
    scope: Scope::HouseStyle,
    summary: "A trigger has over 6 words.",
    reason: "Nobody repeats a long phrase word for word.",
    bad: "# tea\nmetadata:\n  triggers: how do i brew a really good cup",
    good: "# tea\nmetadata:\n  triggers: oolong, sencha, gaiwan, how do i brew tea, help with bitter tea",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let fix = "cut it down to the words that matter";
    RawFinding::on_each_penalty(member, Penalty::Long, "has over 6 words", fix)
}
