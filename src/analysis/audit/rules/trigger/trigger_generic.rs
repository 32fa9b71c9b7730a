use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::analysis::triggers::Penalty;

pub const RULE: Rule = Rule {
    id: "trigger-generic",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "A trigger is a word such as `code`, `data` or `deploy`.",
    reason: "It fires on requests about anything.",
    bad: "# tea\nmetadata:\n  triggers: oolong, data",
    good: "# tea\nmetadata:\n  triggers: oolong, sencha, gaiwan, how do i brew tea, help with bitter tea",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let fix = "say what kind, or drop it";
    RawFinding::on_each_penalty(member, Penalty::Generic, "fits requests on any subject", fix)
}
