use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;

pub const RULE: Rule = Rule {
    id: "dependency-cycle",
    severity: Severity::Error,
    scope: Scope::All,
    summary: "Skills depend on each other in a circle.",
    reason: "There is then no order to learn them in. Related skills may form circles; only `depends-on` \
        and layers count.",
    bad: "# tea\nmetadata:\n  depends-on: kettle\n# kettle\nmetadata:\n  depends-on: tea",
    good: "# tea\nmetadata:\n  depends-on: kettle\n# kettle",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let mut findings = Vec::new();
    for cycle in survey.links.cycles() {
        // Layers alone only lead upwards, so some step of a cycle was declared.
        let Some(step) = survey.links.first_prerequisite_on(&cycle) else { continue };
        let others: Vec<usize> =
            cycle[1..].iter().copied().filter(|&skill| skill != step.dependant).collect();
        let message = format!("each of these must come before the next: {}", survey.ids(&cycle).join(" -> "));
        let fix = "remove one dependency, or correct a layer";
        findings
            .push(RawFinding::new(&survey.members[step.dependant], step.line, message, fix).with(&others));
    }
    findings
}
