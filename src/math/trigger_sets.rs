//! Jaccard overlap between sets of terms, exactly, without comparing every pair that shares a common term.
//!
//! Identical sets are one *group*. Groups of one size with the same common terms are one *class*: a set
//! that shares no rare term with them overlaps them all equally, so it is compared with the class once.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::NEIGHBOURS;
use crate::math::{Jaccard, Workers, keep_first};

/// The most pairs over the limit that are kept for one skill.
const MAX_OVER_LIMIT: usize = 500;
/// The groups that one worker takes at a time.
const BATCH: usize = 256;
/// A term that more groups than this have is common. The value changes only the speed.
const MAX_RARE: usize = 32;

struct Group {
    /// Sorted term numbers.
    terms: Vec<u32>,
    skills: Vec<u32>,
    class: usize,
}

struct Class {
    /// The sorted numbers of the common terms.
    common_terms: Vec<u32>,
    /// The number of terms in each group, rare ones included.
    size: usize,
    groups: Vec<usize>,
    skills: usize,
}

#[derive(Default)]
pub struct TriggerSets {
    groups: Vec<Group>,
    classes: Vec<Class>,
    group_of: Vec<usize>,
    /// The groups that have each term.
    group_postings: Vec<Vec<usize>>,
    /// The classes that have each term, if it is a common one.
    class_postings: Vec<Vec<usize>>,
}

type PairsAndCuts = (Vec<(u32, u32)>, Vec<(u32, usize)>);

/// A group or a class, by its number, with its overlap.
#[derive(Clone, Copy)]
struct Rival {
    number: usize,
    jaccard: Jaccard,
}

impl Rival {
    fn best_first(a: &Self, b: &Self) -> Ordering {
        b.jaccard.value().total_cmp(&a.jaccard.value()).then(a.number.cmp(&b.number))
    }
}

/// All that overlaps one group by over a limit, the group itself included.
struct Rivals {
    /// The groups that share a rare term with it, in order.
    groups: Vec<Rival>,
    /// The classes that common terms alone bring over the limit, in order.
    classes: Vec<Rival>,
}

impl TriggerSets {
    pub fn new(triggers: &[Vec<String>]) -> Self {
        let mut sets = Self::default();
        let mut term_numbers = HashMap::default();
        let mut group_numbers = HashMap::default();
        for (skill, triggers) in (0..).zip(triggers) {
            let mut terms = Vec::new();
            for term in triggers {
                let next = term_numbers.len() as u32;
                terms.push(*term_numbers.entry(term).or_insert(next));
            }
            terms.sort_unstable();
            sets.group_postings.resize(term_numbers.len(), Vec::new());
            let group = *group_numbers.entry(terms.clone()).or_insert(sets.groups.len());
            if group == sets.groups.len() {
                terms.iter().for_each(|&term| sets.group_postings[term as usize].push(group));
                sets.groups.push(Group { terms, skills: Vec::new(), class: 0 });
            }
            sets.groups[group].skills.push(skill);
            sets.group_of.push(group);
        }
        sets.form_classes();
        sets
    }

    fn form_classes(&mut self) {
        self.class_postings = vec![Vec::new(); self.group_postings.len()];
        let mut class_numbers = HashMap::default();
        for (number, group) in self.groups.iter_mut().enumerate() {
            let mut common_terms = group.terms.clone();
            common_terms.retain(|&term| self.group_postings[term as usize].len() > MAX_RARE);
            let size = group.terms.len();
            group.class = *class_numbers.entry((common_terms.clone(), size)).or_insert(self.classes.len());
            if group.class == self.classes.len() {
                common_terms.iter().for_each(|&term| self.class_postings[term as usize].push(group.class));
                self.classes.push(Class { common_terms, size, groups: Vec::new(), skills: 0 });
            }
            self.classes[group.class].groups.push(number);
            self.classes[group.class].skills += group.skills.len();
        }
    }

    pub fn compare(&self, a: u32, b: u32) -> Jaccard {
        let [a, b] = [a, b].map(|skill| &self.groups[self.group_of[skill as usize]].terms);
        overlap(a, b, b.len())
    }

    /// Each skill's nearest neighbours and pairs over the limit, and the skills for which those were cut.
    pub fn closest_pairs(&self, workers: &Workers) -> PairsAndCuts {
        let batches: Vec<&[Group]> = self.groups.chunks(BATCH).collect();
        let found = workers.map(&batches, |batch| {
            let mut found = PairsAndCuts::default();
            batch.iter().for_each(|group| self.add_closest(group, &mut found));
            found
        });
        let (pairs, cuts): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        (pairs.concat(), cuts.concat())
    }

    fn add_closest(&self, group: &Group, (pairs, cuts): &mut PairsAndCuts) {
        let rivals = self.rivals(group, 0.0);
        // Each skill is among its own rivals.
        let over = self.skills_over(&rivals, Jaccard::LIMIT).saturating_sub(1);
        // When there are too many clones to list, each is paired with the first few, which stand for the rest.
        let is_crowd = group.skills.len() > MAX_OVER_LIMIT + 1;
        let wanted = if is_crowd { NEIGHBOURS } else { over.clamp(NEIGHBOURS, MAX_OVER_LIMIT) };
        let best = self.best_groups(rivals, wanted + 1);
        for &skill in &group.skills {
            let others = best.iter().flat_map(|rival| &self.groups[rival.number].skills);
            pairs.extend(others.filter(|&&other| other != skill).take(wanted).map(|&other| (skill, other)));
            if over > wanted {
                cuts.push((skill, over - wanted));
            }
        }
    }

    /// The skills of each identical set that more than `most` have.
    pub fn crowds(&self, most: usize) -> impl Iterator<Item = &[u32]> {
        self.groups
            .iter()
            .filter(move |group| group.skills.len() > most && !group.terms.is_empty())
            .map(|group| group.skills.as_slice())
    }

    /// Each skill's `most` worst pairs over `limit`, lower number first.
    ///
    /// Where more than `most` skills have one identical set, only the first of them is paired.
    pub fn pairs_over(&self, limit: f64, most: usize) -> Vec<(u32, u32)> {
        let representatives = |group: usize| {
            let skills = &self.groups[group].skills;
            if skills.len() > most { &skills[..1] } else { skills }
        };
        let mut pairs = Vec::new();
        for (number, group) in self.groups.iter().enumerate() {
            let best = self.best_groups(self.rivals(group, limit), most + 1);
            for &skill in representatives(number) {
                let others = best.iter().flat_map(|rival| representatives(rival.number));
                let others = others.filter(|&&other| other != skill).take(most);
                pairs.extend(others.map(|&other| (skill.min(other), skill.max(other))));
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    fn rivals(&self, group: &Group, limit: f64) -> Rivals {
        // This is prefix filtering: if sharing n terms is too few, a rival shares more than the n commonest.
        let size = group.terms.len() as u32;
        let too_few =
            (1..=size).take_while(|&shared| !Jaccard { shared, union: size }.exceeds(limit)).count();
        let mut terms = group.terms.clone();
        terms.sort_by_key(|&term| self.group_postings[term as usize].len());
        terms.truncate(terms.len() - too_few);

        let mut groups = Vec::new();
        let mut classes = Vec::new();
        for term in terms.into_iter().map(|term| term as usize) {
            if self.group_postings[term].len() > MAX_RARE {
                classes.extend(&self.class_postings[term]);
            } else {
                groups.extend(&self.group_postings[term]);
            }
        }
        Rivals {
            groups: over_limit(groups, limit, |other| {
                let terms = &self.groups[other].terms;
                overlap(&group.terms, terms, terms.len())
            }),
            classes: over_limit(classes, limit, |class| {
                let Class { common_terms, size, .. } = &self.classes[class];
                overlap(&group.terms, common_terms, *size)
            }),
        }
    }

    fn skills_over(&self, rivals: &Rivals, limit: f64) -> usize {
        let classes = rivals.classes.iter().filter(|rival| rival.jaccard.exceeds(limit));
        let classes: Vec<usize> = classes.map(|rival| rival.number).collect();
        let groups = rivals.groups.iter().filter(|rival| rival.jaccard.exceeds(limit));
        let outside_those = groups
            .map(|rival| &self.groups[rival.number])
            .filter(|group| classes.binary_search(&group.class).is_err());
        classes.iter().map(|&class| self.classes[class].skills).sum::<usize>()
            + outside_those.map(|group| group.skills.len()).sum::<usize>()
    }

    /// The `count` groups that overlap most, and of equals the first.
    fn best_groups(&self, rivals: Rivals, count: usize) -> Vec<Rival> {
        let mut best = rivals.groups.clone();
        let is_listed =
            |group: usize| rivals.groups.binary_search_by_key(&group, |rival| rival.number).is_ok();
        for class in &rivals.classes {
            let groups = self.classes[class.number].groups.iter().filter(|&&group| !is_listed(group));
            best.extend(groups.take(count).map(|&number| Rival { number, jaccard: class.jaccard }));
        }
        keep_first(&mut best, count, Rival::best_first);
        best
    }
}

/// `theirs` holds those terms of a set of `their_size` that may be shared. Both lists are sorted.
fn overlap(own: &[u32], theirs: &[u32], their_size: usize) -> Jaccard {
    let [fewer, more] = if own.len() < theirs.len() { [own, theirs] } else { [theirs, own] };
    let shared = fewer.iter().filter(|term| more.binary_search(term).is_ok()).count();
    Jaccard { shared: shared as u32, union: (own.len() + their_size - shared) as u32 }
}

fn over_limit(mut numbers: Vec<usize>, limit: f64, measure: impl Fn(usize) -> Jaccard) -> Vec<Rival> {
    // The numbers come in sorted runs, which the stable sort merges.
    numbers.sort();
    numbers.dedup();
    let rivals = numbers.into_iter().map(|number| Rival { number, jaccard: measure(number) });
    rivals.filter(|rival| rival.jaccard.exceeds(limit)).collect()
}

#[cfg(test)]
mod tests {
    use super::{Jaccard, Rival, TriggerSets};

    #[test]
    fn rivals_are_those_that_comparing_every_pair_finds() {
        // Term (m, r) is had by one skill in m, so the terms range from common to rare.
        let terms_of = |skill: usize| -> Vec<String> {
            let moduli = [1, 2, 3, 7, 31, 97, 140]
                .into_iter()
                .filter(|modulus| !(skill / 3 + modulus).is_multiple_of(5));
            moduli.map(|modulus| format!("{modulus}:{}", skill % modulus)).collect()
        };
        let triggers: Vec<Vec<String>> = (0..400).map(|skill| terms_of(skill % 350)).collect();
        let sets = TriggerSets::new(&triggers);
        for group in &sets.groups {
            let with =
                |skill: u32| Jaccard::of(&triggers[group.skills[0] as usize], &triggers[skill as usize]);
            let over = (0..400).filter(|&skill| with(skill).exceeds(Jaccard::LIMIT)).count();
            assert_eq!(sets.skills_over(&sets.rivals(group, 0.0), Jaccard::LIMIT), over);
            let all = sets.groups.iter().enumerate();
            let mut all: Vec<Rival> =
                all.map(|(number, other)| Rival { number, jaccard: with(other.skills[0]) }).collect();
            all.sort_by(Rival::best_first);
            for limit in [0.0, 0.3, 0.7] {
                let expected = all.iter().filter(|rival| rival.jaccard.exceeds(limit)).take(12);
                let found = sets.best_groups(sets.rivals(group, limit), 12);
                assert!(found.iter().map(|rival| rival.number).eq(expected.map(|rival| rival.number)));
            }
        }
    }
}
