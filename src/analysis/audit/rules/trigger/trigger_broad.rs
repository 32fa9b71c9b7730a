use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{Member, Survey};

pub const RULE: Rule = Rule {
    id: "trigger-broad",
    severity: Severity::Info,
    scope: Scope::All,
    summary: "A one-word trigger occurs in over a fifth of the library's bodies.",
    reason: "A word that so many skills use cannot pick out one. The rule needs 20 distinct bodies.",
    bad: "\
# tea
metadata:
  triggers: oolong, example
# other-{1..20}
---
name: other-{n}
---
Here is example number {n}.",
    good: "\
# tea
metadata:
  triggers: oolong, sencha
# other-{1..20}
---
name: other-{n}
---
Here is example number {n}.",
    check: RuleCheck::Skill(check),
};

fn check(survey: &Survey, member: &Member) -> Vec<RawFinding> {
    let mut findings = Vec::new();
    for trigger in &member.skill.triggers {
        let term = &trigger.term;
        if !survey.policy.is_generic(term)
            && !term.eq_ignore_ascii_case(member.folder())
            && survey.is_broad(term)
        {
            let predicate = "occurs in over a fifth of the library's skills";
            findings.push(RawFinding::on_trigger(
                member,
                trigger,
                predicate,
                "add a word that narrows it, or drop it",
            ));
        }
    }
    findings
}
