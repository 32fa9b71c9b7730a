use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};

pub const RULE: Rule = Rule {
    id: "frontmatter-stranded",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "Keys stand just below the closing `---`.",
    reason: "They are body text there, so no client reads them.",
    bad: "# tea\n---\nname: tea\n---\nlicense: MIT",
    good: "# tea\n---\nname: tea\nlicense: MIT\n---",
    check: RuleCheck::Skill(check),
};

fn check(_: &Survey, member: &Member) -> Vec<RawFinding> {
    let flag = |&(line, text): &(usize, &str)| {
        let key = text.split(':').next().unwrap_or(text).trim();
        RawFinding::new(
            member,
            line,
            format!("`{key}` stands below the closing `---`, where no client reads it"),
            "move it above the fence",
        )
        .fixable()
    };
    member.stranded().first().map(flag).into_iter().collect()
}
