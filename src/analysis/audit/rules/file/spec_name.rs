use unicode_normalization::UnicodeNormalization;

use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::skill::parse::Node;

pub const RULE: Rule = Rule {
    id: "spec-name",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "`name` is missing or breaks the Agent Skills specification.",
    reason: "It must be 1 to 64 lower-case letters, digits and single inner hyphens. Some clients silently \
        refuse anything else.",
    bad: "# tea\nname: Tea Brewing",
    good: "# tea\nname: tea",
    check: RuleCheck::Skill(check),
};

const MAX_CHARS: usize = 64;

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    if member.document.body_start == 0 {
        return Vec::new();
    }
    let name: String =
        member.root.get("name").and_then(Node::text).unwrap_or_default().trim().nfkc().collect();
    let fault = match name.chars().count() {
        0 => "there is no `name`".to_owned(),
        length if length > MAX_CHARS => {
            format!("`name` has {length} characters, over the limit of {MAX_CHARS}")
        }
        _ if name != name.to_lowercase() || name.contains(|c: char| !c.is_alphanumeric() && c != '-') => {
            format!("the name `{name}` is not only lower-case letters, digits and hyphens")
        }
        _ if name.split('-').any(str::is_empty) => {
            format!("the name `{name}` starts or ends with a hyphen, or doubles one")
        }
        _ => return Vec::new(),
    };
    let folder = member.folder().to_lowercase();
    let parts: Vec<&str> =
        folder.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    let proper: String = parts.join("-").chars().take(MAX_CHARS).collect();
    vec![RawFinding::new(
        member,
        member.line_of("name"),
        fault,
        format!("write `name: {}`", proper.trim_end_matches('-')),
    )]
}
