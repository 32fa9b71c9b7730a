use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use crate::analysis::audit::finding::{RawFinding, Severity};
use crate::analysis::audit::rule::{Rule, RuleCheck, Scope};
use crate::analysis::routing::route;
use crate::analysis::survey::{Member, Survey};
use crate::analysis::triggers::echoes_slug;
use crate::error::Result;
use crate::reader::Reader;
use crate::skill::Trigger;
use crate::skill::chunk::Card;
use crate::text::terms;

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

/// A skill that is still among this many results is only noted.
const NEAR: usize = 3;

/// Each search takes time in proportion to the library, so their number must not grow with it.
const MAX_TRIED: usize = 2000;

/// The triggers worth asking. Other rules say more about one that is shared, vetoed or an echo.
fn candidates(survey: &Survey) -> Vec<(&Member, &Trigger)> {
    let mut candidates = Vec::new();
    for member in survey.members.iter().filter(|member| survey.is_selected(member.id())) {
        let telling = member.scored().filter(|(trigger, calibration)| {
            calibration.passes()
                && survey.skills_with_trigger(&trigger.term) == 1
                && !echoes_slug(&trigger.term, member.folder())
        });
        candidates.extend(telling.map(|(trigger, _)| (member, trigger)));
    }
    candidates
}

/// The number of triggers that an audit leaves unasked.
pub fn untried(survey: &Survey) -> usize {
    candidates(survey).len().saturating_sub(MAX_TRIED)
}

/// Keeps the triggers whose rarest word the most skills describe themselves with.
fn keep_most_doubtful(survey: &Survey, candidates: &mut Vec<(&Member, &Trigger)>) {
    let mut holders: HashMap<String, usize> = HashMap::new();
    for member in &survey.members {
        for term in terms(&Card::of(&member.skill).text()).into_iter().collect::<HashSet<_>>() {
            *holders.entry(term).or_default() += 1;
        }
    }
    let doubt =
        |trigger: &Trigger| terms(&trigger.term).iter().filter_map(|term| holders.get(term)).min().copied();
    candidates.sort_by_cached_key(|(_, trigger)| Reverse(doubt(trigger)));
    candidates.truncate(MAX_TRIED);
    candidates.sort_by_key(|(member, trigger)| (member.number, trigger.line));
}

fn check(survey: &Survey, index: &Reader) -> Result<Vec<RawFinding>> {
    let mut tested = candidates(survey);
    if tested.len() > MAX_TRIED {
        keep_most_doubtful(survey, &mut tested);
    }
    let findings = tested.par_iter().map(|&(member, trigger)| {
        let (place, winner) = route(index, &trigger.text, member.id(), NEAR)?;
        let Some(winner) = winner.filter(|_| place != Some(1)) else { return Ok(None) };
        let fix = format!("make it specific to this skill, explain it in the body, or leave it to {winner}");
        let finding = RawFinding::on_trigger(member, trigger, format!("sends the request to {winner}"), fix)
            .with(survey.number_of(&winner).as_slice());
        Ok(Some(if place.is_some() { finding.at_most(Severity::Info) } else { finding }))
    });
    findings.filter_map(Result::transpose).collect()
}
