use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};

pub const RULE: Rule = Rule {
    id: "spec-body-length",
    severity: Severity::Info,
    scope: Scope::All,
    summary: "The body is over 500 lines.",
    reason: "An agent reads all of it each time that the skill loads.",
    bad: "# tea\n---\nname: tea\n---\n(600 lines)",
    good: "# tea\n---\nname: tea\n---\nSee references/varieties.md.",
    check: RuleCheck::Skill(check),
};

const MAX_LINES: usize = 500;

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let lines = member.body().lines().count();
    if lines <= MAX_LINES {
        return Vec::new();
    }
    let message = format!("the body has {lines} lines; the specification advises under {MAX_LINES}");
    vec![RawFinding::new(member, 1, message, "move reference material to files that the body points to")]
}
