use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::policy::Profile;
use crate::analysis::survey::{Member, Survey};
use crate::analysis::triggers::MAX_TRIGGERS;
use crate::skill::Trigger;

pub const RULE: Rule = Rule {
    id: "trigger-too-many",
    severity: Severity::Warning,
    scope: Scope::Advice,
    summary: "The skill has over 8 triggers.",
    reason: "Each one more is another chance to fire wrongly, and a long list often means two skills in \
        one.",
    bad: "\
# tea
metadata:
  triggers: oolong, sencha, gaiwan, how do i brew tea, help with bitter tea, assam, matcha, rooibos, puer",
    good: "# tea\nmetadata:\n  triggers: oolong, sencha, gaiwan, how do i brew tea, help with bitter tea",
    check: RuleCheck::Skill(check),
};

fn check(survey: &Survey, member: &Member) -> Vec<RawFinding> {
    let count = member.skill.triggers.len();
    // Declaring the phrases that its description quotes adds no chance to fire.
    let is_added = |trigger: &&Trigger| {
        survey.policy.profile != Profile::Auto || member.has_prose_triggers() || !member.quotes(&trigger.text)
    };
    if count <= MAX_TRIGGERS || member.skill.triggers.iter().filter(is_added).count() <= MAX_TRIGGERS {
        return Vec::new();
    }
    let message = format!("the skill has {count} triggers, over {MAX_TRIGGERS}");
    vec![RawFinding::on_triggers(member, message, "keep the most telling ones, or split the skill")]
}
