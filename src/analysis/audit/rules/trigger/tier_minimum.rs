use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::analysis::triggers::{MIN_CONVERSATIONAL, MIN_TECHNICAL};
use crate::text::Tier;

pub const RULE: Rule = Rule {
    id: "tier-minimum",
    severity: Severity::Info,
    scope: Scope::Advice,
    summary: "The skill has under 3 technical or under 2 conversational triggers.",
    reason: "One phrasing for a tier misses most of the ways to ask.",
    bad: "# tea\nmetadata:\n  triggers: oolong, sencha, gaiwan, how do i brew tea",
    good: "# tea\nmetadata:\n  triggers: oolong, sencha, gaiwan, how do i brew tea, help with bitter tea",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let technical = member.tier_count(Tier::Technical);
    let conversational = member.tier_count(Tier::Conversational);
    let fix = match (technical, conversational) {
        _ if member.settings.single_vocabulary => return Vec::new(),
        (1..MIN_TECHNICAL, 1..) => "find more of its vocabulary, or merge it into a neighbour",
        (1.., 1..MIN_CONVERSATIONAL) => "add a `how do I ...` or `help with ...` phrase",
        _ => return Vec::new(),
    };
    let message = format!(
        "it has {technical} technical and {conversational} conversational triggers; {MIN_TECHNICAL} and {MIN_CONVERSATIONAL} are the least"
    );
    vec![RawFinding::on_triggers(member, message, fix).cause(format!("in {}", member.domain))]
}
