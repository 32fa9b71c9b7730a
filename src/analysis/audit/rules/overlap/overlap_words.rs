use std::collections::HashSet;

use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;
use crate::text::content_words;

pub const RULE: Rule = Rule {
    id: "overlap-words",
    severity: Severity::Info,
    scope: Scope::All,
    summary: "A trigger shares over a quarter of its content words with a linked skill's triggers.",
    reason: "The phrases differ, but requests may not.",
    bad: "\
# sencha
metadata:
  triggers: green tea
  related-skills: mate
# mate
metadata:
  triggers: green leaves",
    good: "\
# sencha
metadata:
  triggers: green tea
  related-skills: mate
# mate
metadata:
  triggers: yerba",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    let pairs = survey.links.pairs();
    pairs
        .filter_map(|(a, b, _)| on_shared_words(survey, a, b).or_else(|| on_shared_words(survey, b, a)))
        .collect()
}

/// Finds the first trigger of `own` that shares too many words with the triggers of `other`.
fn on_shared_words(survey: &Survey, own: usize, other: usize) -> Option<RawFinding> {
    let theirs: HashSet<String> = survey.members[other].terms().into_iter().flat_map(content_words).collect();
    let member = &survey.members[own];
    let trigger = member.skill.triggers.iter().find(|trigger| {
        let words = content_words(&trigger.term);
        4 * words.iter().filter(|word| theirs.contains(*word)).count() > words.len()
    })?;
    let message =
        format!("shares words with the triggers of the linked skill {}", survey.members[other].id());
    Some(
        RawFinding::on_trigger(member, trigger, message, "prefer words that only this skill uses")
            .with(&[other]),
    )
}
