use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};

pub const RULE: Rule = Rule {
    id: "spec-compatibility",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "`compatibility` is not text of at most 500 characters.",
    reason: "The Agent Skills specification says so, and validators enforce it.",
    bad: "# tea\ncompatibility: [linux, macos]",
    good: "# tea\ncompatibility: Needs Linux or macOS.",
    check: RuleCheck::Skill(check),
};

const MAX_CHARS: usize = 500;

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let Some(node) = member.root.get("compatibility") else { return Vec::new() };
    let message = match node.text().map(|text| text.trim().chars().count()) {
        None => "`compatibility` is a list or mapping, not text".to_owned(),
        Some(length) if length > MAX_CHARS => {
            format!("`compatibility` has {length} characters, over the limit of {MAX_CHARS}")
        }
        Some(_) => return Vec::new(),
    };
    let fix = "write one short sentence, and move the details to the body";
    vec![RawFinding::new(member, member.line_of("compatibility"), message, fix)]
}
