use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;

pub const RULE: Rule = Rule {
    id: "related-tangential",
    severity: Severity::Info,
    scope: Scope::Advice,
    summary: "Two linked skills have no concept word in common.",
    reason: "The link may be left over from a bulk edit.",
    bad: "\
# tea
metadata:
  related-skills: taxes
description: Steep leaves.
# taxes
description: File returns.",
    good: "\
# tea
metadata:
  related-skills: mate
description: Steep leaves.
# mate
description: Dry leaves.",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let unrelated = survey.links.pairs().filter(|&(a, b, _)| !survey.concepts().share_a_word(a, b));
    unrelated
        .map(|(a, b, reference)| {
            RawFinding::on_reference(
                &survey.members[a],
                reference,
                "has no concept word in common with this skill",
                "check that the link helps a reader",
            )
            .with(&[b])
        })
        .collect()
}
