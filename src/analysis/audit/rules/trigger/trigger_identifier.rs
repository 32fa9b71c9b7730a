use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::analysis::triggers::Penalty;

pub const RULE: Rule = Rule {
    id: "trigger-identifier",
    severity: Severity::Error,
    scope: Scope::HouseStyle,
    summary: "A trigger is a class name, a path or another identifier.",
    reason: "People describe what they want, and seldom type a name from the code. List a real exception \
        in `vocabulary`.",
    bad: "# tea\nmetadata:\n  triggers: oolong, TeaPotController",
    good: "# tea\nmetadata:\n  triggers: oolong, sencha, gaiwan, how do i brew tea, help with bitter tea",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let fix = "use the words that people say for it, or list it in `vocabulary`";
    RawFinding::on_each_penalty(member, Penalty::Identifier, "looks like an identifier in code", fix)
}
