use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::misroutes::{Misroute, OwnedTrigger, keep_most_doubtful, misroutes, telling};
use crate::analysis::survey::Survey;
use crate::error::Result;
use crate::reader::Reader;

pub const RULE: Rule = Rule {
    id: "trigger-misroutes",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "Asked as a request, a trigger goes to another skill.",
    reason: "Someone who types the very trigger gets a rival. It is asked just as `query` would ask it, and is \
        a warning below third place, and otherwise info. One audit asks at most 2,000 triggers, those whose \
        words other skills use most.",
    bad: "\
# tea
---
name: tea
description: Brew tea.
metadata:
  triggers: espresso
---
Steep oolong for three minutes.
# coffee
---
name: coffee
description: Pull an espresso.
---
An espresso takes 25 seconds.",
    good: "\
# tea
---
name: tea
description: Brew tea.
metadata:
  triggers: oolong
---
Steep oolong for three minutes.
# coffee
---
name: coffee
description: Pull an espresso.
---
An espresso takes 25 seconds.",
    check: RuleCheck::Ranked(check),
};

/// Each search takes time in proportion to the library, so their number must not grow with it.
const MAX_TRIED: usize = 2000;

fn candidates(survey: &Survey) -> Vec<OwnedTrigger<'_>> {
    telling(survey, survey.members.iter().filter(|member| survey.is_selected(member.id())))
}

/// The number of triggers that an audit leaves unasked.
pub fn untried(survey: &Survey) -> usize {
    candidates(survey).len().saturating_sub(MAX_TRIED)
}

fn check(survey: &Survey, index: &Reader) -> Result<Vec<RawFinding>> {
    let mut tested = candidates(survey);
    keep_most_doubtful(survey, &mut tested, MAX_TRIED);
    let finding = |Misroute { member, trigger, winner, is_near }| {
        let fix = format!("make it specific to this skill, explain it in the body, or leave it to {winner}");
        let finding = RawFinding::on_trigger(member, trigger, format!("sends the request to {winner}"), fix)
            .with(survey.number_of(&winner).as_slice());
        if is_near { finding.at_most(Severity::Info) } else { finding }
    };
    Ok(misroutes(index, &tested)?.into_iter().map(finding).collect())
}
