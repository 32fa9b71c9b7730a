//! Jaccard overlap between trigger sets. Identical sets are one group, so clones cost linear time.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::NEIGHBOURS;
use crate::math::{Jaccard, Workers, keep_first};

/// The most pairs over the limit that are kept for one skill.
const MAX_OVER_LIMIT: usize = 500;
/// Groups that one worker takes at a time.
const BATCH: usize = 256;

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

    pub fn compare(&self, a: u32, b: u32) -> Jaccard {
        let [a, b] = [a, b].map(|skill| &self.groups[self.group_of[skill as usize]].terms);
        let shared = a.iter().filter(|term| b.binary_search(term).is_ok()).count();
        Jaccard { shared: shared as u32, union: (a.len() + b.len() - shared) as u32 }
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

    /// The groups that share a term with `group`, itself included. `counts` is all zeros before and after.
    fn rivals(&self, group: &Group, counts: &mut [u32]) -> Vec<Rival> {
        let mut touched = Vec::new();
        for &other in group.terms.iter().flat_map(|&term| &self.holders[term as usize]) {
            if counts[other] == 0 {
                touched.push(other);
            }
            counts[other] += 1;
        }
        let measure = |other: usize| {
            let shared = std::mem::take(&mut counts[other]);
            let union = (group.terms.len() + self.groups[other].terms.len()) as u32 - shared;
            Rival { group: other, jaccard: Jaccard { shared, union } }
        };
        touched.into_iter().map(measure).collect()
    }

    fn add_closest(&self, group: &Group, counts: &mut [u32], (pairs, cuts): &mut PairsAndCuts) {
        let mut rivals = self.rivals(group, counts);
        let over = rivals.iter().filter(|rival| rival.jaccard.exceeds(Jaccard::LIMIT));
        // Each skill is among its own rivals.
        let over = over.map(|rival| self.groups[rival.group].skills.len()).sum::<usize>().saturating_sub(1);
        // Too many clones to list are one group: each is paired with the first few, which stand for the rest.
        let is_crowd = group.skills.len() > MAX_OVER_LIMIT + 1;
        let wanted = if is_crowd { NEIGHBOURS } else { over.clamp(NEIGHBOURS, MAX_OVER_LIMIT) };
        keep_first(&mut rivals, wanted + 1, Rival::best_first);
        for &skill in &group.skills {
            let others = rivals.iter().flat_map(|rival| &self.groups[rival.group].skills);
            pairs.extend(others.filter(|&&other| other != skill).take(wanted).map(|&other| (skill, other)));
            if over > wanted {
                cuts.push((skill, over - wanted));
            }
        }
    }

    /// The skills of each identical set that more than `most` hold.
    pub fn crowds(&self, most: usize) -> impl Iterator<Item = &[u32]> {
        self.groups
            .iter()
            .filter(move |group| group.skills.len() > most && !group.terms.is_empty())
            .map(|group| group.skills.as_slice())
    }

    /// Each skill's `most` worst pairs over `limit`, lower number first. A crowd's first skill stands for it.
    pub fn pairs_over(&self, limit: f64, most: usize) -> Vec<(u32, u32)> {
        let speakers = |group: usize| {
            let skills = &self.groups[group].skills;
            if skills.len() > most { &skills[..1] } else { skills }
        };
        let (mut counts, mut pairs) = (vec![0; self.groups.len()], Vec::new());
        for (number, group) in self.groups.iter().enumerate() {
            let mut rivals = self.rivals(group, &mut counts);
            rivals.retain(|rival| rival.jaccard.exceeds(limit));
            keep_first(&mut rivals, most + 1, Rival::best_first);
            for &skill in speakers(number) {
                let others =
                    rivals.iter().flat_map(|rival| speakers(rival.group)).filter(|&&other| other != skill);
                pairs.extend(others.take(most).map(|&other| (skill.min(other), skill.max(other))));
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }
}

struct Rival {
    group: usize,
    jaccard: Jaccard,
}

impl Rival {
    fn best_first(a: &Self, b: &Self) -> Ordering {
        b.jaccard.value().total_cmp(&a.jaccard.value()).then(a.group.cmp(&b.group))
    }
}
