use crate::analysis::audit::finding::{RawFinding, Severity, listed};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::analysis::triggers::{MIN_PASS_RATE, pass_rate};

pub const RULE: Rule = Rule {
    id: "calibration-failed",
    severity: Severity::Error,
    scope: Scope::HouseStyle,
    summary: "Under three quarters of the triggers pass calibration.",
    reason: "The set as a whole will misfire.",
    bad: "# tea\nmetadata:\n  triggers: oolong, code, data",
    good: "# tea\nmetadata:\n  triggers: oolong, sencha, gaiwan, how do i brew tea, help with bitter tea",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let rate = pass_rate(member.calibrations.iter());
    if rate >= MIN_PASS_RATE || member.calibrations.is_empty() {
        return Vec::new();
    }
    let failed = member.scored().filter(|(_, calibration)| !calibration.passes());
    let failed = listed(failed.map(|(trigger, _)| &trigger.text));
    let message = format!("the pass rate is {rate:.3}, under {MIN_PASS_RATE}, because of {failed}");
    vec![RawFinding::on_triggers(
        member,
        message,
        format!("redraft them with `skilldb suggest {}`", member.id()),
    )]
}
