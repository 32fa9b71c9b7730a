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
    let fault = match member
        .root
        .get("compatibility")
        .map(|node| node.text().map(|text| text.trim().chars().count()))
    {
        Some(None) => "`compatibility` is a list or mapping, not text".to_owned(),
        Some(Some(length)) if length > MAX_CHARS => {
            format!("`compatibility` has {length} characters, over the limit of {MAX_CHARS}")
        }
        _ => return Vec::new(),
    };
    vec![RawFinding::new(
        member,
        member.line_of("compatibility"),
        fault,
        "write one short sentence, and move the details to the body",
    )]
}
