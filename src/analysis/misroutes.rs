//! Asks skills' own triggers as requests, to find those that go to another skill.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;

use crate::analysis::routing::route;
use crate::analysis::survey::{Member, Survey};
use crate::analysis::triggers::echoes_slug;
use crate::error::Result;
use crate::reader::Reader;
use crate::skill::Trigger;
use crate::skill::chunk::Card;
use crate::text::terms;

/// A skill comes close if it is among this many results.
const NEAR: usize = 3;
/// The most triggers that one round of [`LostTriggers::ask`] tries, so that a list of pairs stays quick.
const MAX_PER_ROUND: usize = 300;

pub type OwnedTrigger<'a> = (&'a Member, &'a Trigger);

/// A trigger that goes to another skill than its own.
pub struct Misroute<'a> {
    pub member: &'a Member,
    pub trigger: &'a Trigger,
    pub winner: String,
    /// Whether its own skill still came close.
    pub is_near: bool,
}

/// The triggers worth asking. More can be said, and with no search, of one that is shared, vetoed or an echo.
pub fn telling<'a>(survey: &Survey, members: impl Iterator<Item = &'a Member>) -> Vec<OwnedTrigger<'a>> {
    let mut triggers = Vec::new();
    for member in members {
        let own = member.scored().filter(|(trigger, calibration)| {
            calibration.passes()
                && survey.skills_with_trigger(&trigger.term) == 1
                && !echoes_slug(&trigger.term, member.folder())
        });
        triggers.extend(own.map(|(trigger, _)| (member, trigger)));
    }
    triggers
}

/// Keeps at most `most` triggers: those whose rarest word the most skills describe themselves with.
pub fn keep_most_doubtful(survey: &Survey, triggers: &mut Vec<OwnedTrigger>, most: usize) {
    if triggers.len() <= most {
        return;
    }
    let mut holders: HashMap<String, usize> = HashMap::new();
    for member in &survey.members {
        for term in terms(&Card::of(&member.skill).text()).into_iter().collect::<HashSet<_>>() {
            *holders.entry(term).or_default() += 1;
        }
    }
    let doubt =
        |trigger: &Trigger| terms(&trigger.term).iter().filter_map(|term| holders.get(term)).min().copied();
    triggers.sort_by_cached_key(|(_, trigger)| Reverse(doubt(trigger)));
    triggers.truncate(most);
    triggers.sort_by_key(|(member, trigger)| (member.number, trigger.line));
}

pub fn misroutes<'a>(index: &Reader, triggers: &[OwnedTrigger<'a>]) -> Result<Vec<Misroute<'a>>> {
    let asked = triggers.par_iter().map(|&(member, trigger)| {
        let (place, winner) = route(index, &trigger.text, member.id(), NEAR)?;
        let winner = winner.filter(|_| place != Some(1));
        Ok(winner.map(|winner| Misroute { member, trigger, winner, is_near: place.is_some() }))
    });
    asked.filter_map(Result::transpose).collect()
}

/// The triggers that skills are known to lose to each other. Without an index, none are.
pub struct LostTriggers<'a> {
    survey: &'a Survey,
    index: Option<&'a Reader>,
    asked: HashSet<(usize, &'a str)>,
    /// By the skill that has them and the skill that wins them.
    lost: BTreeMap<(usize, usize), Vec<String>>,
}

impl<'a> LostTriggers<'a> {
    pub fn new(survey: &'a Survey, index: Option<&'a Reader>) -> Self {
        Self { survey, index, asked: HashSet::new(), lost: BTreeMap::new() }
    }

    /// Asks those of these skills' triggers that have not been asked yet.
    pub fn ask(&mut self, skills: impl IntoIterator<Item = usize>) -> Result<()> {
        let (Some(index), survey) = (self.index, self.survey) else { return Ok(()) };
        let mut seen = HashSet::new();
        let distinct = skills.into_iter().filter(|&skill| seen.insert(skill));
        let mut triggers = telling(survey, distinct.map(|skill| &survey.members[skill]));
        triggers.retain(|(member, trigger)| !self.asked.contains(&(member.number, trigger.term.as_str())));
        keep_most_doubtful(survey, &mut triggers, MAX_PER_ROUND);
        self.asked.extend(triggers.iter().map(|&(member, trigger)| (member.number, trigger.term.as_str())));
        for Misroute { member, trigger, winner, .. } in misroutes(index, &triggers)? {
            if let Some(winner) = survey.number_of(&winner) {
                self.lost.entry((member.number, winner)).or_default().push(trigger.term.clone());
            }
        }
        Ok(())
    }

    /// The triggers of `owner` that go to `winner`.
    pub fn of(&self, owner: usize, winner: usize) -> &[String] {
        self.lost.get(&(owner, winner)).map_or(&[], Vec::as_slice)
    }

    /// The number of triggers that either loses to the other.
    pub fn between(&self, a: usize, b: usize) -> usize {
        self.of(a, b).len() + self.of(b, a).len()
    }

    /// Each skill that loses a trigger, with the one that wins it.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.lost.keys().copied()
    }
}
