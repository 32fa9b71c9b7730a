use rayon::prelude::*;

use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::routing::route_trigger;
use crate::analysis::survey::Survey;
use crate::analysis::triggers::echoes_slug;
use crate::error::Result;
use crate::reader::Reader;

pub const RULE: Rule = Rule {
    id: "trigger-misroutes",
    severity: Severity::Warning,
    scope: Scope::All,
    summary: "Asked as a request, a trigger goes to another skill.",
    reason: "The skill says less about it than a rival does, so it wins only on the exact words. This runs \
        the real ranker, with no credit for holding the trigger. It is a warning below third place, \
        and otherwise info.",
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

/// A skill that is still among this many results is only noted.
const NEAR: usize = 3;

fn check(survey: &Survey, index: &Reader) -> Result<Vec<RawFinding>> {
    // Other rules say more about a trigger that is shared, vetoed or an echo.
    let triggers = survey
        .members
        .iter()
        .flat_map(|member| member.scored().map(move |(trigger, calibration)| (member, trigger, calibration)));
    let tested: Vec<_> = triggers
        .filter(|(member, trigger, calibration)| {
            calibration.passes()
                && survey.skills_with_trigger(&trigger.term) == 1
                && !echoes_slug(&trigger.term, member.folder())
                && survey.is_selected(member.id())
        })
        .collect();
    let findings = tested.par_iter().map(|&(member, trigger, _)| {
        let (place, winner) = route_trigger(index, &trigger.text, member.id(), NEAR)?;
        let Some(winner) = winner.filter(|_| place != Some(1)) else { return Ok(None) };
        let fix = format!("make it specific to this skill, explain it in the body, or leave it to {winner}");
        let finding = RawFinding::on_trigger(member, trigger, format!("sends the request to {winner}"), fix)
            .with(survey.number_of(&winner).as_slice());
        Ok(Some(if place.is_some() { finding.at_most(Severity::Info) } else { finding }))
    });
    findings.filter_map(Result::transpose).collect()
}
