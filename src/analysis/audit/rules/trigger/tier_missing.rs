use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::text::Tier;

pub const RULE: Rule = Rule {
    id: "tier-missing",
    severity: Severity::Warning,
    scope: Scope::Advice,
    summary: "The skill has no technical trigger, or no conversational one.",
    reason: "Practitioners type terms; everyone else describes a task.",
    bad: "# tea\nmetadata:\n  triggers: oolong, sencha, gaiwan",
    good: "# tea\nmetadata:\n  triggers: oolong, sencha, gaiwan, how do i brew tea, help with bitter tea",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let (message, fix) = match (member.tier_count(Tier::Technical), member.tier_count(Tier::Conversational)) {
        _ if member.settings.single_vocabulary => return Vec::new(),
        (1.., 0) => {
            ("there is no conversational trigger", "add two such as `how do I ...` and `help with ...`")
        }
        (0, 1..) => ("there is no technical trigger", "add three terms that a practitioner would type"),
        _ => return Vec::new(),
    };
    vec![RawFinding::on_triggers(member, message, fix).cause(format!("in {}", member.domain))]
}
