use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::skill::keys;
use crate::skill::parse::{Node, Value};

pub const RULE: Rule = Rule {
    id: "spec-types",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "`metadata` is not a map of strings, or `allowed-tools` or `argument-hint` is not a string.",
    reason: "The Agent Skills specification asks for strings. Most clients accept more, so it is \
        info, but some refuse a skill whose `argument-hint` is a list, as `[file]` is without quotes.",
    bad: "# tea\nallowed-tools: [Read, Grep]",
    good: "# tea\nallowed-tools: Read Grep",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let metadata = member.root.get("metadata");
    let values = metadata
        .into_iter()
        .flat_map(Node::entries)
        .map(|entry| (format!("metadata.{}", entry.key), &entry.node));
    let tools = member.root.get("allowed-tools").map(|node| ("allowed-tools".to_owned(), node));
    let nested = values.chain(tools).filter(|(_, node)| matches!(node.value, Value::List(_) | Value::Map(_)));
    let mut findings: Vec<RawFinding> = nested
        .map(|(key, node)| {
            let finding = RawFinding::new(
                member,
                node.line,
                format!("`{key}` is not a string"),
                "write it as one string",
            )
            .term(&key);
            // In the house style, `trigger-format` is the finding that this repair counts for.
            let is_joined =
                key == keys::HOUSE_TRIGGERS && matches!(node.value, Value::List(_)) && !member.in_house_style;
            if is_joined { finding.fixable() } else { finding }
        })
        .collect();
    if let Some(node) = metadata.filter(|node| !matches!(node.value, Value::Map(_))) {
        findings.push(RawFinding::new(
            member,
            node.line,
            "`metadata` is not a mapping",
            "put `key: value` lines below it",
        ));
    }
    let mut findings: Vec<RawFinding> =
        findings.into_iter().map(|finding| finding.at_most(Severity::Info)).collect();
    if let Some(node) = member.root.get("argument-hint").filter(|node| node.text().is_none()) {
        let message = "`argument-hint` is not a string, and some clients refuse that";
        findings.push(RawFinding::new(member, node.line, message, "put it in quotes").term("argument-hint"));
    }
    findings
}
