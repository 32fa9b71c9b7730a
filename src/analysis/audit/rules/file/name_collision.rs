use crate::analysis::audit::finding::{RawFinding, Severity, listed};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;

pub const RULE: Rule = Rule {
    id: "name-collision",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "Several skills have one `name`.",
    reason: "Routers keep one skill for each name, and drop the others.",
    bad: "# green/brew\nname: brew\n# black/brew\nname: brew",
    good: "# green/brew\nname: green-brew\n# black/brew\nname: black-brew",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let mut flags = Vec::new();
    for (name, skills) in survey
        .grouped(|member| Some(member.skill.name.clone()))
        .into_iter()
        .filter(|(_, skills)| skills.len() > 1)
    {
        let (first, ids) = (&survey.members[skills[0]], survey.ids(&skills));
        let flag = |message: String, fix| {
            RawFinding::new(first, first.line_of("name"), message, fix).with(&skills[1..]).term(&name)
        };
        flags.push(if skills.iter().all(|&skill| survey.members[skill].mirror_key == first.mirror_key) {
            // Whichever copy a router keeps, nothing is lost.
            flag(
                format!("{} are copies of one skill, all named `{name}`", listed(ids)),
                "keep one and link to it, or exclude the mirror",
            )
            .at_most(Severity::Warning)
            .cause("copies")
        } else {
            flag(
                format!("{} are all named `{name}`, so a router keeps only one", listed(ids)),
                "give each a name of its own",
            )
        });
    }
    flags
}
