use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};

pub const RULE: Rule = Rule {
    id: "layer-invalid",
    severity: Severity::Warning,
    scope: Scope::Advice,
    summary: "`metadata.layer` is not foundational, tactical, advanced or emergency.",
    reason: "The layer is then guessed from the folder's name.",
    bad: "# tea\nmetadata:\n  layer: basic",
    good: "# tea\nmetadata:\n  layer: foundational",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let Some(node) = member.root.at("metadata.layer") else { return Vec::new() };
    if member.declared_layer().is_some() {
        return Vec::new();
    }
    let message = format!("`{}` is not a layer", node.flattened());
    vec![RawFinding::new(member, node.line, message, "write foundational, tactical or advanced")]
}
