use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};
use crate::skill::parse::Fault;

pub const RULE: Rule = Rule {
    id: "description-cut",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "A ` #` cuts the description or the triggers short.",
    reason: "YAML takes the rest of the line for a comment, and reports nothing.",
    bad: "# tea\ndescription: Post the rota to #kitchen",
    good: "# tea\ndescription: \"Post the rota to #kitchen\"",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let cuts = member.notes.iter().filter(|note| note.fault == Fault::LostText);
    cuts.map(|note| RawFinding {
        fixable: note.repair.is_some(),
        ..RawFinding::new(member, note.line, &note.message, "put the whole value in quotes")
    })
    .collect()
}
