use crate::analysis::audit::finding::{RawFinding, Severity, listed};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;

pub const RULE: Rule = Rule {
    id: "name-collision",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "Several skills have one `name`.",
    reason: "Routers keep one skill for each name, and drop the others.",
    bad: "\
# green/brew
name: brew
description: Brew green tea.
# black/brew
name: brew
description: Brew black tea.",
    good: "# green/brew\nname: green-brew\n# black/brew\nname: black-brew",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let mut findings = Vec::new();
    // Clients call a plugin's skill `plugin:name`.
    for ((name, _), skills) in survey
        .grouped(|member| Some((member.skill.name.clone(), member.plugin.clone())))
        .into_iter()
        .filter(|(_, skills)| skills.len() > 1)
    {
        let first = &survey.members[skills[0]];
        let ids = listed(survey.ids(&skills));
        let line = first.line_of("name");
        let finding = if skills.iter().all(|&skill| survey.members[skill].mirror_key == first.mirror_key) {
            // Whichever copy a router keeps, nothing is lost.
            let message = format!("{ids} are copies of one skill, all named `{name}`");
            RawFinding::new(first, line, message, "keep one and link to it, or exclude the mirror")
                .at_most(Severity::Warning)
                .cause("copies")
        } else {
            let message = format!("{ids} are all named `{name}`, so a router keeps only one");
            RawFinding::new(first, line, message, "give each a name of its own")
        };
        findings.push(finding.with(&skills[1..]).term(&name));
    }
    findings
}
