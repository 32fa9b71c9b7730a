use crate::analysis::audit::finding::{Flag, Severity};
use crate::analysis::audit::rule::{Check, Rule, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::analysis::triggers::MAX_TRIGGERS;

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
    check: Check::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<Flag> {
    let count = member.skill.triggers.len();
    let flag = || {
        Flag::on_triggers(
            member,
            format!("the skill has {count} triggers, over {MAX_TRIGGERS}"),
            "keep the most telling ones, or split the skill",
        )
    };
    (count > MAX_TRIGGERS).then(flag).into_iter().collect()
}
