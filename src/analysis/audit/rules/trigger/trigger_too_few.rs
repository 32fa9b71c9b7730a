use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::analysis::triggers::MIN_TRIGGERS;

pub const RULE: Rule = Rule {
    id: "trigger-too-few",
    severity: Severity::Warning,
    scope: Scope::Advice,
    summary: "The skill has 1 to 4 triggers.",
    reason: "So few cannot cover both how experts ask and how everyone else does. A skill configured as \
        `single_vocabulary` may have 3.",
    bad: "# tea\nmetadata:\n  triggers: oolong, sencha",
    good: "# tea\nmetadata:\n  triggers: oolong, sencha, gaiwan, how do i brew tea, help with bitter tea",
    check: RuleCheck::Skill(check),
};

/// A skill with one vocabulary needs only one tier, and so this many triggers.
const SINGLE_VOCABULARY: usize = 3;

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let count = member.skill.triggers.len();
    let least = if member.settings.single_vocabulary { SINGLE_VOCABULARY } else { MIN_TRIGGERS };
    if count == 0 || count >= least {
        return Vec::new();
    }
    let message = format!("the skill has {count} of at least {least} triggers");
    vec![RawFinding::on_triggers(
        member,
        message,
        format!("draft more with `skilldb suggest {}`", member.id()),
    )]
}
