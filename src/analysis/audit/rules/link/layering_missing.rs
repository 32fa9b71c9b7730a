use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::policy::Layer;
use crate::analysis::survey::{Member, Survey};

pub const RULE: Rule = Rule {
    id: "layering-missing",
    severity: Severity::Warning,
    scope: Scope::Advice,
    summary: "A family lacks a foundational skill, or two tactical ones.",
    reason: "Newcomers need somewhere to start and somewhere to go next. It is only info where no member \
        declares a layer.",
    bad: "# hot/tea-green\nmetadata:\n  layer: tactical\n# hot/tea-black\n# hot/tea-white\n# cold/juice",
    good: "\
# hot/tea-green
metadata:
  layer: foundational
# hot/tea-black
# hot/tea-white
# cold/juice",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let mut findings = Vec::new();
    for (family, skills) in survey.families().into_iter().filter(|(_, skills)| !survey.is_layered(skills)) {
        let members: Vec<&Member> = skills.iter().map(|&skill| &survey.members[skill]).collect();
        let [foundational, tactical, advanced] =
            Layer::ALL.map(|layer| members.iter().filter(|member| member.layer() == layer).count());
        let message = format!(
            "the family `{family}` has {foundational} foundational, {tactical} tactical and {advanced} advanced skills"
        );
        let fix = "set `metadata.layer`, and add the skill that is missing";
        let uses_layers = members.iter().any(|member| member.declared_layer().is_some());
        let severity = if uses_layers { Severity::Warning } else { Severity::Info };
        let finding = RawFinding::new(members[0], members[0].line_of("metadata"), message, fix);
        findings.push(finding.with(&skills[1..]).term(&family).at_most(severity));
    }
    findings
}
