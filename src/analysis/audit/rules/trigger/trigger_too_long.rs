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
    let found = member.scored().filter(|(_, calibration)| calibration.has(Penalty::Long));
    found
        .map(|(trigger, _)| {
            RawFinding::on_trigger(
                member,
                trigger,
                "has over 6 words",
                "cut it down to the words that matter",
            )
        })
        .collect()
}
