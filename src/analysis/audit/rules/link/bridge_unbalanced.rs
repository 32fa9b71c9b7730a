use crate::analysis::audit::finding::{RawFinding, Severity, listed_of};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{BRIDGE_TRIGGERS, Member, Survey};

pub const RULE: Rule = Rule {
    id: "bridge-unbalanced",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "A declared bridge has under 2 triggers for one of its domains.",
    reason: "Only one of its two audiences will find it.",
    bad: "\
# hot/iced-tea
metadata:
  triggers: oolong tea, oolong pot
  bridges: cold
# hot/tea
metadata:
  triggers: oolong
# cold/juice
metadata:
  triggers: ice",
    good: "\
# hot/iced-tea
metadata:
  triggers: oolong tea, oolong pot, ice cubes, crushed ice
  bridges: cold
# hot/tea
metadata:
  triggers: oolong
# cold/juice
metadata:
  triggers: ice",
    check: RuleCheck::Skill(check),
};

fn check(survey: &Survey, member: &Member) -> Vec<RawFinding> {
    let mut findings = Vec::new();
    for (domain, terms) in survey.bridged_domains(member) {
        let count = terms.triggers_of(member);
        if count >= BRIDGE_TRIGGERS {
            continue;
        }
        let message =
            format!("{count} of its triggers speak to the domain `{domain}`, which needs {BRIDGE_TRIGGERS}");
        let fix = match terms.suggestions_for(member) {
            (_, 0) => "name a domain that has skills, or list its terms under `[domains]`".to_owned(),
            (terms, total) => format!("add a trigger with one of its terms: {}", listed_of(terms, total)),
        };
        findings
            .push(RawFinding::new(member, member.line_of("metadata.bridges"), message, fix).term(&domain));
    }
    findings
}
