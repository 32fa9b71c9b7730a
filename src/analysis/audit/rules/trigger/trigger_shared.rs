use std::cmp::Reverse;
use std::collections::HashMap;

use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::survey::Survey;
use crate::skill::lies_in;

pub const RULE: Rule = Rule {
    id: "trigger-shared",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "Two or three skills hold one phrase as a trigger, and do not name each other.",
    reason: "Only one of them can get the request, and nothing tells an agent which. It is a warning for a skill \
        that shares several phrases in this way. It is info for one phrase, or between skills whose folders \
        start with the same word.",
    bad: "\
# helper
metadata:
  triggers: brew tea, grind beans, lay the table, wash up
# tea
metadata:
  triggers: brew tea, oolong
# coffee
metadata:
  triggers: grind beans, espresso",
    good: "\
# helper
metadata:
  triggers: lay the table, wash up
# tea
metadata:
  triggers: brew tea, oolong
# coffee
metadata:
  triggers: grind beans, espresso",
    check: RuleCheck::Library(check),
};

fn check(survey: &Survey) -> Vec<RawFinding> {
    // Other rules report a crowded trigger, a linked pair and a pair that overlaps too much.
    let mut strangers = HashMap::new();
    let mut shared = Vec::new();
    for (term, skills) in &survey.postings {
        if !term.contains(' ') || survey.is_crowded(term) {
            continue;
        }
        for (at, &a) in skills.iter().enumerate() {
            for &b in &skills[at + 1..] {
                if *strangers.entry((a, b)).or_insert_with(|| are_strangers(survey, a, b)) {
                    shared.push((term, a, b));
                }
            }
        }
    }
    let first_word = |skill: usize| survey.members[skill].folder().split('-').next();
    let mut taken: HashMap<usize, Vec<&String>> = HashMap::new();
    for &(term, a, b) in shared.iter().filter(|&&(_, a, b)| first_word(a) != first_word(b)) {
        for skill in [a, b] {
            let terms = taken.entry(skill).or_default();
            terms.extend(Some(term).filter(|_| terms.last() != Some(&term)));
        }
    }
    let count = |skill: usize| taken.get(&skill).map_or(0, Vec::len);
    let finding = |(term, a, b): (&String, usize, usize)| {
        let mut pair = [a, b];
        pair.sort_by_key(|&skill| Reverse(count(skill)));
        let [own, other] = pair.map(|skill| &survey.members[skill]);
        let trigger = own.skill.triggers.iter().find(|trigger| trigger.term == *term)?;
        let predicate = format!("is also a trigger of {}, and neither skill names the other", other.id());
        let fix = "leave it to one of them, or say in each description when to use the other";
        let finding = RawFinding::on_trigger(own, trigger, predicate, fix).with(&[other.number]);
        let is_habit = count(own.number) > 1 && first_word(a) != first_word(b);
        Some(if is_habit { finding } else { finding.at_most(Severity::Info) })
    };
    shared.into_iter().filter_map(finding).collect()
}

/// A skill that lies inside another is a part of it, and two of one name are reported as a collision.
fn are_strangers(survey: &Survey, a: usize, b: usize) -> bool {
    let [first, second] = [a, b].map(|skill| &survey.members[skill]);
    !(lies_in(second.id(), first.id())
        || first.skill.name == second.skill.name
        || survey.overlap_too_much(a, b)
        || survey.mentions(a, b)
        || survey.mentions(b, a))
}
