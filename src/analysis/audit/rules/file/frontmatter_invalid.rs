use crate::analysis::audit::finding::{RawFinding, Severity, Target};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;
use crate::skill::parse::Fault;

pub const RULE: Rule = Rule {
    id: "frontmatter-invalid",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "The frontmatter is missing, unclosed, unparsable, not a mapping, or repeats a key.",
    reason: "Clients skip such a skill, most of them without a word.",
    bad: "# tea\nname: tea\nname: chai",
    good: "# tea\nname: tea",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let fix =
        "between two `---` lines, write each `key: value` once, lined up, with awkward values in quotes";
    let broken = survey.unusable.iter().enumerate().map(|(at, (skill, _))| {
        RawFinding::about(Target::Unusable(at), skill.line.unwrap_or(1), &skill.reason, fix)
    });
    let repaired = survey.members.iter().flat_map(|member| {
        member
            .notes
            .iter()
            .filter(|note| note.fault == Fault::Invalid)
            .map(move |note| RawFinding::new(member, note.line, &note.message, fix))
    });
    broken.chain(repaired).collect()
}
