use crate::analysis::audit::finding::{RawFinding, Severity, listed};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;

pub const RULE: Rule = Rule {
    id: "trigger-crowded",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "Over 3 skills hold one trigger.",
    reason: "It fires them all, so it chooses none.",
    bad: "\
# assam
metadata:
  triggers: tea
# matcha
metadata:
  triggers: tea
# oolong
metadata:
  triggers: tea
# sencha
metadata:
  triggers: tea",
    good: "\
# assam
metadata:
  triggers: assam tea
# matcha
metadata:
  triggers: matcha tea
# oolong
metadata:
  triggers: oolong tea
# sencha
metadata:
  triggers: sencha tea",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let mut findings = Vec::new();
    for (term, skills) in survey.postings.iter().filter(|(term, _)| survey.is_crowded(term)) {
        let first = &survey.members[skills[0]];
        let Some(trigger) = first.skill.triggers.iter().find(|trigger| trigger.term == *term) else {
            continue;
        };
        let predicate = format!("is held by {} skills: {}", skills.len(), listed(survey.ids(skills)));
        let fix = "leave it to the one skill that it fits best, and narrow it in the others";
        findings.push(RawFinding::on_trigger(first, trigger, predicate, fix).with(&skills[1..]));
    }
    findings
}
