use std::collections::BTreeSet;

use crate::analysis::audit::finding::{RawFinding, Severity, listed};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::{BRIDGE_TRIGGERS, Member, Survey};
use crate::text::template_subject;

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
    let joined = member.bridges();
    let sides = if joined.is_empty() { Vec::new() } else { survey.bridge_sides(member, &joined) };
    let flag = |(domain, count): (String, usize)| {
        let terms: BTreeSet<&str> = survey
            .domain_vocabulary(&domain, member)
            .into_iter()
            .filter(|term| template_subject(term).is_none())
            .collect();
        let fix = if terms.is_empty() {
            "name a domain that has skills, or list its terms under `[domains]`".to_owned()
        } else {
            format!("add a trigger with one of its terms: {}", listed(terms))
        };
        RawFinding::new(
            member,
            member.line_of("metadata.bridges"),
            format!("{count} of its triggers speak to the domain `{domain}`, which needs {BRIDGE_TRIGGERS}"),
            fix,
        )
        .term(&domain)
    };
    sides.into_iter().filter(|&(_, count)| count < BRIDGE_TRIGGERS).map(flag).collect()
}
