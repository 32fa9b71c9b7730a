use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::skill::keys::misspelt;
use crate::skill::parse::Node;

pub const RULE: Rule = Rule {
    id: "key-typo",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "A key looks like a misspelling of a known one.",
    reason: "Clients ignore a key that they do not know, so the setting is lost.",
    bad: "# tea\nlicence: MIT",
    good: "# tea\nlicense: MIT",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let metadata = member.root.get("metadata").map_or(&[][..], Node::entries);
    let mut findings = Vec::new();
    for (entries, in_metadata) in [(member.root.entries(), false), (metadata, true)] {
        for entry in entries {
            if let Some(meant) = misspelt(&entry.key, in_metadata) {
                let message = format!("`{}` is not a known key; did you mean `{meant}`?", entry.key);
                let fix = format!("rename it to `{meant}`");
                findings.push(RawFinding::new(member, entry.line, message, fix).term(&entry.key));
            }
        }
    }
    findings
}
