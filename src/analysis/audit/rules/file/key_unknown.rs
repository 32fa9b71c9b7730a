use crate::analysis::audit::finding::{RawFinding, Severity, listed};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::skill::keys::SPEC_KEYS;

pub const RULE: Rule = Rule {
    id: "key-unknown",
    severity: Severity::Info,
    scope: Scope::All,
    summary: "A top-level key is not one of the specification's six.",
    reason: "Agents ignore or accept such keys, but uploads to hosted services are refused over them.",
    bad: "# tea\nversion: 2",
    good: "# tea\nmetadata:\n  version: \"2\"",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let unknown: Vec<_> =
        member.root.entries().iter().filter(|entry| !SPEC_KEYS.contains(&entry.key.as_str())).collect();
    let Some(first) = unknown.first() else { return Vec::new() };
    let message = format!("the specification has no key {}", listed(unknown.iter().map(|entry| &entry.key)));
    let fix = "move it under `metadata`, unless your client reads it where it is";
    vec![RawFinding::new(member, first.line, message, fix)]
}
