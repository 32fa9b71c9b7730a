use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::audit::spelling::corrections;
use crate::analysis::survey::{BrokenLink, Survey};

pub const RULE: Rule = Rule {
    id: "related-dangling",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "A related skill or dependency matches no skill.",
    reason: "An agent that follows it finds nothing. Under a heading such as \"See also\", which may list tools \
        too, a name counts if it opens an item just as the names of skills do there.",
    bad: "# tea\nmetadata:\n  related-skills: mat\n# mate",
    good: "# tea\nmetadata:\n  related-skills: mate\n# mate",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    on_links(survey, survey.links.broken.iter().filter(|link| link.candidates.is_empty()).collect())
}

pub fn on_links(survey: &Survey, dangling: Vec<&BrokenLink>) -> Vec<RawFinding> {
    let names = survey.members.iter().flat_map(|member| [member.folder(), &member.skill.name]).collect();
    let corrections =
        corrections(&names, &dangling.iter().map(|link| link.reference.text.as_str()).collect());
    let mut findings = Vec::new();
    for link in dangling {
        let name = link.reference.text.as_str();
        let fix = match corrections.get(name) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => {
                "remove it, or name a skill that exists; `skilldb relink` does either everywhere".to_owned()
            }
        };
        let finding =
            RawFinding::on_reference(&survey.members[link.skill], &link.reference, "matches no skill", fix);
        findings.push(finding.cause(format!("`{name}`")));
    }
    findings
}
