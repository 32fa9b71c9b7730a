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
    let mut findings = Vec::new();
    let mut spellings = HashMap::new();
    for trigger in &member.skill.triggers {
        let key = variant_key(&trigger.term);
        if let Some(other) = spellings.insert(key.clone(), &trigger.text)
            && !survey.policy.allowed_variants.iter().any(|allowed| variant_key(allowed) == key)
        {
            let predicate = format!("is another spelling of `{other}`");
            findings.push(RawFinding::on_trigger(member, trigger, predicate, "keep the commoner one"));
        }
    }
    let mut seen = HashSet::new();
    for (text, line) in member.written_triggers() {
        let term = text.to_lowercase();
        if !seen.insert(term.clone()) {
            let finding = RawFinding::new(member, line, format!("`{text}` is repeated"), "remove the repeat");
            findings.push(finding.term(&term).fixable());
        }
    }
    findings
}
