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
    let flag = |cycle: Vec<usize>| {
        // Layers alone only lead upwards, so some step was declared.
        let is_step = |step: &&(usize, usize, usize)| cycle.windows(2).any(|pair| pair == [step.0, step.1]);
        let &(_, dependant, line) = survey.links.prerequisites.iter().find(is_step)?;
        let others: Vec<usize> = cycle[1..].iter().copied().filter(|&skill| skill != dependant).collect();
        let message = format!("each of these must come before the next: {}", survey.ids(&cycle).join(" -> "));
        Some(
            RawFinding::new(
                &survey.members[dependant],
                line,
                message,
                "remove one dependency, or correct a layer",
            )
            .with(&others),
        )
    };
    survey.links.cycles().into_iter().filter_map(flag).collect()
}
