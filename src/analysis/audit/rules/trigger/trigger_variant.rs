use std::collections::{HashMap, HashSet};

use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::analysis::triggers::variant_key;

pub const RULE: Rule = Rule {
    id: "trigger-variant",
    severity: Severity::Info,
    scope: Scope::HouseStyle,
    summary: "A trigger is repeated, or spelled both with and without a hyphen.",
    reason: "It takes one of the eight places and adds nothing. List a pair in `allowed_variants` when \
        both spellings are common.",
    bad: "# tea\nmetadata:\n  triggers: green tea, green-tea",
    good: "# tea\nmetadata:\n  triggers: oolong, sencha, gaiwan, how do i brew tea, help with bitter tea",
    check: RuleCheck::Skill(check),
};

fn check(survey: &Survey, member: &Member) -> Vec<RawFinding> {
    let is_allowed =
        |key: &String| survey.policy.allowed_variants.iter().any(|allowed| variant_key(allowed) == *key);
    let (mut spellings, mut flags) = (HashMap::new(), Vec::new());
    for trigger in &member.skill.triggers {
        let key = variant_key(&trigger.term);
        if let Some(first) = spellings.insert(key.clone(), &trigger.text).filter(|_| !is_allowed(&key)) {
            flags.push(RawFinding::on_trigger(
                member,
                trigger,
                format!("is another spelling of `{first}`"),
                "keep the commoner one",
            ));
        }
    }
    let mut seen = HashSet::new();
    for (text, line) in
        member.written_triggers().into_iter().filter(|(text, _)| !seen.insert(text.to_lowercase()))
    {
        flags.push(
            RawFinding::new(member, line, format!("`{text}` is repeated"), "remove the repeat")
                .term(&text.to_lowercase())
                .fixable(),
        );
    }
    flags
}
