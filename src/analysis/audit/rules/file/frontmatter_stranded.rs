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
    let Some(&(line, text)) = member.stranded().first() else { return Vec::new() };
    let key = text.split(':').next().unwrap_or(text).trim();
    let message = format!("`{key}` stands below the closing `---`, where no client reads it");
    vec![RawFinding::new(member, line, message, "move it above the fence").fixable()]
}
