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
    let (name, folder) = (&member.skill.name, member.folder());
    let flag = || {
        RawFinding::new(
            member,
            member.line_of("name"),
            format!("the name `{name}` differs from the folder `{folder}`"),
            "rename one of them",
        )
    };
    name.nfkc().ne(folder.nfkc()).then(flag).into_iter().collect()
}
