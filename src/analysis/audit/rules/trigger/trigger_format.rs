use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::skill::parse::{SEPARATORS, Value};

pub const RULE: Rule = Rule {
    id: "trigger-format",
    severity: Severity::Error,
    scope: Scope::HouseStyle,
    summary: "Triggers are a list, have an empty item, or stand outside `metadata`.",
    reason: "Routers in this style read `metadata.triggers` as one string and split it on commas.",
    bad: "# tea\nmetadata:\n  triggers: [oolong, sencha]",
    good: "# tea\nmetadata:\n  triggers: oolong, sencha",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let finding = |message, fix| RawFinding::new(member, member.trigger_line(), message, fix);
    let found = match member.root.at("metadata.triggers").map(|node| &node.value) {
        Some(Value::List(_)) => {
            finding("`metadata.triggers` is a list", "write it as one string with commas").fixable()
        }
        Some(Value::Map(_)) => {
            finding("`metadata.triggers` is a mapping", "write its phrases as one string with commas")
        }
        Some(Value::Text { text, .. })
            if text.contains(SEPARATORS) && text.split(SEPARATORS).any(|item| item.trim().is_empty()) =>
        {
            finding("the triggers have an empty item or a trailing comma", "remove the extra comma").fixable()
        }
        None if !member.skill.triggers.is_empty() && !member.has_prose_triggers() => {
            finding("the triggers stand only outside `metadata`", "add them as `metadata.triggers`")
        }
        _ => return Vec::new(),
    };
    vec![found]
}
