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
    let found = member.scored().filter(|(_, calibration)| calibration.has(Penalty::Generic));
    found
        .map(|(trigger, _)| {
            RawFinding::on_trigger(
                member,
                trigger,
                "fits requests on any subject",
                "say what kind, or drop it",
            )
        })
        .collect()
}
