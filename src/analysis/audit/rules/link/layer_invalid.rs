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
    let invalid = member.root.at("metadata.layer").filter(|_| member.declared_layer().is_none());
    invalid
        .map(|node| {
            RawFinding::new(
                member,
                node.line,
                format!("`{}` is not a layer", node.flattened()),
                "write foundational, tactical or advanced",
            )
        })
        .into_iter()
        .collect()
}
