//! Divides a library into clusters small enough to draw.
//!
//! A small domain is one cluster. A large one gives up its families, and the rest of it is grouped by
//! nearness, as is a flat library. Connected components would not do: one bulk edit joins hundreds of skills.

use std::collections::{BTreeMap, HashMap};

use petgraph::unionfind::UnionFind;

use crate::analysis::survey::Survey;

const MIN_SKILLS: usize = 3;
const MAX_SKILLS: usize = 30;
/// The size that groups by nearness stop growing at.
const GROUP_SKILLS: usize = 16;

/// Each skill is in exactly one, and each has a name of its own.
pub fn clusters(survey: &Survey, neighbours: &[Vec<(usize, f32)>]) -> BTreeMap<String, Vec<usize>> {
    let (mut named, mut strays) = (Vec::new(), Vec::new());
    let families = survey.families();
    for (domain, mut skills) in survey.grouped(|member| Some(member.domain.clone())) {
        if skills.len() < MIN_SKILLS {
            strays.extend(skills);
        } else if skills.len() <= MAX_SKILLS {
            named.push((domain, skills));
        } else {
            let own = families.iter().filter(|(_, members)| {
                survey.members[members[0]].domain == domain && members.len() <= MAX_SKILLS
            });
            for (family, members) in own {
                skills.retain(|skill| !members.contains(skill));
                named.push((family.clone(), members.clone()));
            }
            named.extend(
                by_nearness(survey, &skills, neighbours)
                    .into_iter()
                    .map(|(topic, group)| (format!("{domain}/{topic}"), group)),
            );
        }
    }
    strays.sort_unstable();
    named.extend(by_nearness(survey, &strays, neighbours));
    let mut clusters = BTreeMap::new();
    for (name, skills) in named {
        let spellings = [name.clone()].into_iter().chain((2..).map(|count| format!("{name}-{count}")));
        let free = spellings.into_iter().find(|name| !clusters.contains_key(name)).unwrap_or_default();
        clusters.insert(free, skills);
    }
    clusters
}

/// Joins the nearest pairs first, while the group stays small. Skills left over go under `other`.
fn by_nearness(
    survey: &Survey,
    skills: &[usize],
    neighbours: &[Vec<(usize, f32)>],
) -> Vec<(String, Vec<usize>)> {
    let place = |skill: usize| skills.binary_search(&skill).ok();
    let near = |(at, &skill): (usize, &usize)| {
        neighbours[skill].iter().filter_map(move |&(other, similarity)| Some((at, place(other)?, similarity)))
    };
    let mut pairs: Vec<_> = skills.iter().enumerate().flat_map(near).filter(|pair| pair.2 > 0.0).collect();
    pairs.sort_by(|a, b| b.2.total_cmp(&a.2));
    let (mut sets, mut sizes) = (UnionFind::<usize>::new(skills.len()), vec![1; skills.len()]);
    for (a, b, _) in pairs {
        let (own, theirs) = (sizes[sets.find_mut(a)], sizes[sets.find_mut(b)]);
        // A scrap may join a full group rather than be left over.
        let most = if own.min(theirs) < MIN_SKILLS { MAX_SKILLS } else { GROUP_SKILLS.min(skills.len() / 3) };
        if own + theirs <= most && sets.union(a, b) {
            sizes[sets.find_mut(a)] = own + theirs;
        }
    }
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    skills
        .iter()
        .enumerate()
        .for_each(|(at, &skill)| groups.entry(sets.find_mut(at)).or_default().push(skill));
    let (groups, scraps): (Vec<_>, Vec<_>) =
        groups.into_values().partition(|group| group.len() >= MIN_SKILLS);
    let mut scraps = scraps.concat();
    scraps.sort_unstable();
    let others = scraps.chunks(MAX_SKILLS).map(|group| ("other".to_owned(), group.to_vec()));
    groups.into_iter().map(|group| (topic(survey, &group), group)).chain(others).collect()
}

/// The two words that best stand for the group, taken from its folders' names where they can be.
fn topic(survey: &Survey, group: &[usize]) -> String {
    let mut scores: HashMap<String, f32> = HashMap::new();
    for &skill in group {
        let concepts = &survey.concepts().0[skill];
        for word in crate::text::words(survey.members[skill].folder()) {
            let weight = crate::text::content_words(&word).first().and_then(|concept| concepts.get(concept));
            *scores.entry(word).or_default() += weight.map_or(0.1, |weight| weight.sqrt());
        }
    }
    let mut ranked = Vec::from_iter(scores);
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    ranked.into_iter().take(2).map(|(word, _)| word).collect::<Vec<_>>().join("+")
}
