use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::policy::Layer;
use crate::analysis::survey::Survey;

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
    let flag = |(family, skills): (String, Vec<usize>)| {
        let members = || skills.iter().map(|&skill| &survey.members[skill]);
        let [foundational, tactical, advanced] =
            Layer::ALL.map(|layer| members().filter(|member| member.layer() == layer).count());
        let message = format!(
            "the family `{family}` has {foundational} foundational, {tactical} tactical and {advanced} advanced skills"
        );
        let first = &survey.members[skills[0]];
        let flag = RawFinding::new(
            first,
            first.line_of("metadata"),
            message,
            "set `metadata.layer`, and add the skill that is missing",
        )
        .with(&skills[1..])
        .term(&family);
        if members().any(|member| member.declared_layer().is_some()) {
            flag
        } else {
            flag.at_most(Severity::Info)
        }
    };
    survey.families().into_iter().filter(|(_, skills)| !survey.is_layered(skills)).map(flag).collect()
}
