use unicode_normalization::UnicodeNormalization;

use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};

pub const RULE: Rule = Rule {
    id: "name-mismatch",
    severity: Severity::Info,
    scope: Scope::All,
    summary: "`name` differs from the folder's name.",
    reason: "The specification wants them equal, and clients disagree on which one to use.",
    bad: "# tea\nname: chai",
    good: "# tea\nname: tea",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let name = &member.skill.name;
    let folder = member.folder();
    if name.nfkc().eq(folder.nfkc()) {
        return Vec::new();
    }
    let message = format!("the name `{name}` differs from the folder `{folder}`");
    vec![RawFinding::new(member, member.line_of("name"), message, "rename one of them")]
}
