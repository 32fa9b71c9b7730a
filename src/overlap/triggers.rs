//! Jaccard overlap between trigger sets. Identical sets are one group, so clones cost linear time.

use foldhash::HashMap;

use super::NEIGHBOURS;
use crate::embed::Workers;

/// The most pairs over the limit that are kept for one skill.
const MAX_OVER_LIMIT: usize = 500;
/// Groups that one worker takes at a time.
const BATCH: usize = 256;

/// Whether Jaccard is above 0.30, in whole numbers so that exactly 0.30 passes.
fn over_limit(shared: u32, union: u32) -> bool {
    10 * shared > 3 * union
}

struct Group {
    /// Sorted term numbers.
    terms: Vec<u32>,
    skills: Vec<u32>,
}

pub struct TriggerSets {
    groups: Vec<Group>,
    group_of: Vec<usize>,
    /// The groups that hold each term.
    holders: Vec<Vec<usize>>,
}

type PairsAndCuts = (Vec<(u32, u32)>, Vec<(u32, usize)>);

impl TriggerSets {
    pub fn new(triggers: &[Vec<String>]) -> Self {
        let mut sets = Self { groups: Vec::new(), group_of: Vec::new(), holders: Vec::new() };
        let (mut term_numbers, mut group_numbers) = (HashMap::default(), HashMap::default());
        for (skill, triggers) in (0..).zip(triggers) {
            let number = |term| {
                let next = term_numbers.len() as u32;
                *term_numbers.entry(term).or_insert(next)
            };
            let mut terms: Vec<u32> = triggers.iter().map(number).collect();
            terms.sort_unstable();
            sets.holders.resize(term_numbers.len(), Vec::new());
            let group = *group_numbers.entry(terms.clone()).or_insert(sets.groups.len());
            if group == sets.groups.len() {
                terms.iter().for_each(|&term| sets.holders[term as usize].push(group));
                sets.groups.push(Group { terms, skills: Vec::new() });
            }
            sets.groups[group].skills.push(skill);
            sets.group_of.push(group);
        }
        sets
    }

    /// The sizes of two skills' intersection and union.
    pub fn compare(&self, a: u32, b: u32) -> (u32, u32) {
        let [a, b] = [a, b].map(|skill| &self.groups[self.group_of[skill as usize]].terms);
        let shared = a.iter().filter(|term| b.binary_search(term).is_ok()).count();
        (shared as u32, (a.len() + b.len() - shared) as u32)
    }

    /// Each skill's nearest neighbours and pairs over the limit, and the skills for which those were cut.
    pub fn closest_pairs(&self, workers: &Workers) -> PairsAndCuts {
        let batches: Vec<&[Group]> = self.groups.chunks(BATCH).collect();
        let found = workers.map(&batches, |batch| {
            let (mut counts, mut found) = (vec![0; self.groups.len()], PairsAndCuts::default());
            batch.iter().for_each(|group| self.add_closest(group, &mut counts, &mut found));
            found
        });
        let (pairs, cuts): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        (pairs.into_iter().flatten().collect(), cuts.concat())
    }

    /// `counts` is all zeros before and after.
    fn add_closest(&self, group: &Group, counts: &mut [u32], (pairs, cuts): &mut PairsAndCuts) {
        let mut touched = Vec::new();
        for &other in group.terms.iter().flat_map(|&term| &self.holders[term as usize]) {
            if counts[other] == 0 {
                touched.push(other);
            }
            counts[other] += 1;
        }
        let measure = |other: usize| {
            let shared = std::mem::take(&mut counts[other]);
            (other, shared, (group.terms.len() + self.groups[other].terms.len()) as u32 - shared)
        };
        let mut rivals: Vec<(usize, u32, u32)> = touched.into_iter().map(measure).collect();
        let over = rivals.iter().filter(|&&(_, shared, union)| over_limit(shared, union));
        // Each skill is among its own rivals.
        let over = over.map(|&(other, ..)| self.groups[other].skills.len()).sum::<usize>().saturating_sub(1);
        let wanted = over.clamp(NEIGHBOURS, MAX_OVER_LIMIT);

        let best_first =
            |a: &(usize, u32, u32), b: &(usize, u32, u32)| (b.1 * a.2).cmp(&(a.1 * b.2)).then(a.0.cmp(&b.0));
        if rivals.len() > wanted + 1 {
            rivals.select_nth_unstable_by(wanted, best_first);
            rivals.truncate(wanted + 1);
        }
        rivals.sort_unstable_by(best_first);
        for &skill in &group.skills {
            let others = rivals.iter().flat_map(|&(other, ..)| &self.groups[other].skills);
            pairs.extend(others.filter(|&&other| other != skill).take(wanted).map(|&other| (skill, other)));
            if over > wanted {
                cuts.push((skill, over - wanted));
            }
        }
    }
}
