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
    let keys = listed(unknown.iter().map(|entry| &entry.key));
    let flag = |line| {
        RawFinding::new(
            member,
            line,
            format!("the specification has no key {keys}"),
            "move it under `metadata`, unless your client reads it where it is",
        )
    };
    unknown.first().map(|first| flag(first.line)).into_iter().collect()
}
