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
    let in_metadata =
        member.root.get("metadata").into_iter().flat_map(Node::entries).map(|entry| (entry, true));
    let entries = member.root.entries().iter().map(|entry| (entry, false)).chain(in_metadata);
    let typos = entries.filter_map(|(entry, in_metadata)| Some((entry, misspelt(&entry.key, in_metadata)?)));
    typos
        .map(|(entry, meant)| {
            RawFinding::new(
                member,
                entry.line,
                format!("`{}` is not a known key; did you mean `{meant}`?", entry.key),
                format!("rename it to `{meant}`"),
            )
            .term(&entry.key)
        })
        .collect()
}
