use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::analysis::triggers::Penalty;

pub const RULE: Rule = Rule {
    id: "trigger-grammar",
    severity: Severity::Warning,
    scope: Scope::HouseStyle,
    summary: "A conversational trigger fits none of the four templates.",
    reason: "Invented phrasing matches only its author. The templates are `how do I`, `help with`, `what \
        is` and `best practices for`.",
    bad: "# tea\nmetadata:\n  triggers: oolong, why is my tea bitter",
    good: "# tea\nmetadata:\n  triggers: oolong, sencha, gaiwan, how do i brew tea, help with bitter tea",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let fix = "start it with `how do I`, `help with`, `what is` or `best practices for`";
    RawFinding::on_each_penalty(member, Penalty::Grammar, "fits none of the templates", fix)
}
