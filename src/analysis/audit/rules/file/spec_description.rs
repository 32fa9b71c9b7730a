use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::skill::parse::Node;

pub const RULE: Rule = Rule {
    id: "spec-description",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "`description` is missing, or over 1,024 characters.",
    reason: "It is all that an agent sees when it chooses a skill. Clients skip a skill without one, and \
        refuse or cut a longer one.",
    bad: "# tea\ndescription:",
    good: "# tea\ndescription: Brew tea. Use when asked about steeping.",
    check: RuleCheck::Skill(check),
};

const MAX_CHARS: usize = 1024;

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let finding =
        |message: String, fix| vec![RawFinding::new(member, member.line_of("description"), message, fix)];
    match member.root.get("description").and_then(Node::text).map_or(0, |text| text.trim().chars().count()) {
        _ if member.document.body_start == 0 => Vec::new(),
        0 => finding(
            "there is no `description` that is text".into(),
            "say in a sentence or two what the skill does and when to use it",
        ),
        length if length > MAX_CHARS => finding(
            format!("`description` has {length} characters, over the limit of {MAX_CHARS}"),
            "keep the purpose and the occasions, and move the rest to the body",
        ),
        _ => Vec::new(),
    }
}
