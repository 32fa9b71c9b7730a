use crate::analysis::audit::finding::{RawFinding, Severity, listed};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;

pub const RULE: Rule = Rule {
    id: "body-duplicate",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "Several skills have the same body, but for their own names.",
    reason: "They were stamped from a template, and teach an agent nothing of their subjects.",
    bad: "# tea\n---\nname: tea\n---\nDo the tea task.\n# mate\n---\nname: mate\n---\nDo the mate task.",
    good: "# tea\n---\nname: tea\n---\nSteep it.\n# mate\n---\nname: mate\n---\nFill the gourd.",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    // Copies under one name are a name collision already.
    let has_several_names = |skills: &Vec<usize>| {
        skills.iter().any(|&skill| survey.members[skill].skill.name != survey.members[skills[0]].skill.name)
    };
    let flag = |skills: Vec<usize>| {
        let first = &survey.members[skills[0]];
        let message = format!("{} skills have the same body: {}", skills.len(), listed(survey.ids(&skills)));
        RawFinding::new(
            first,
            first.body_line(),
            message,
            "write each one's own instructions, or merge them into one skill",
        )
        .with(&skills[1..])
    };
    survey.duplicate_bodies().filter(has_several_names).map(flag).collect()
}
