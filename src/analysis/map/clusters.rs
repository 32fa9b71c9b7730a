//! Divides a library into clusters small enough to draw.
//!
//! A small domain is one cluster. A large one gives up its families, and the rest of it is grouped by
//! similarity, as is a flat library. Connected components would not do: one bulk edit joins hundreds of skills.

use std::collections::{BTreeMap, HashMap, HashSet};

use petgraph::unionfind::UnionFind;

use super::similarity::Neighbour;
use crate::analysis::survey::Survey;
use crate::text::{content_words, words};

/// Fewer skills than this cannot fill the layers, so they make no cluster of their own.
const MIN_SKILLS: usize = 3;
/// More skills than this do not fit one screen.
const MAX_SKILLS: usize = 30;
/// Groups by similarity stop growing at this size, which leaves room for stragglers to join.
const GROUP_SKILLS: usize = 16;
/// The words in the name of a group.
const TOPIC_WORDS: usize = 2;
/// What a word of a folder's name scores for the topic when it is no concept word.
const COMMON_WORD_SCORE: f32 = 0.1;

type NamedGroup = (String, Vec<usize>);

/// Puts each skill in exactly one cluster, and gives each cluster a name of its own.
pub fn clusters(survey: &Survey, neighbours: &[Vec<Neighbour>]) -> BTreeMap<String, Vec<usize>> {
    let mut families: HashMap<&str, Vec<NamedGroup>> = HashMap::new();
    for (name, skills) in survey.families().into_iter().filter(|(_, skills)| skills.len() <= MAX_SKILLS) {
        families.entry(&survey.members[skills[0]].domain).or_default().push((name, skills));
    }
    let mut groups = Vec::new();
    let mut from_tiny_domains = Vec::new();
    for (domain, mut skills) in survey.grouped(|member| Some(member.domain.clone())) {
        if skills.len() < MIN_SKILLS {
            from_tiny_domains.extend(skills);
        } else if skills.len() <= MAX_SKILLS {
            groups.push((domain, skills));
        } else {
            let families = families.remove(domain.as_str()).unwrap_or_default();
            let in_families: HashSet<&usize> = families.iter().flat_map(|(_, skills)| skills).collect();
            skills.retain(|skill| !in_families.contains(skill));
            groups.extend(families);
            for (topic, group) in by_similarity(survey, &skills, neighbours) {
                groups.push((format!("{domain}/{topic}"), group));
            }
        }
    }
    from_tiny_domains.sort_unstable();
    groups.extend(by_similarity(survey, &from_tiny_domains, neighbours));
    with_unique_names(groups)
}

/// Numbers the second and later groups of one name, as in `other-2`.
fn with_unique_names(groups: Vec<NamedGroup>) -> BTreeMap<String, Vec<usize>> {
    let mut clusters = BTreeMap::new();
    let mut last_numbers: HashMap<String, usize> = HashMap::new();
    for (name, skills) in groups {
        let number = last_numbers.entry(name.clone()).or_insert(1);
        let mut unique = name.clone();
        while clusters.contains_key(&unique) {
            *number += 1;
            unique = format!("{name}-{number}");
        }
        clusters.insert(unique, skills);
    }
    clusters
}

/// Joins the most alike pairs first, while the group stays small. Skills left over go under `other`.
fn by_similarity(survey: &Survey, skills: &[usize], neighbours: &[Vec<Neighbour>]) -> Vec<NamedGroup> {
    // Within this function, a skill is known by its place in `skills`.
    let mut pairs = Vec::new();
    for (own, &skill) in skills.iter().enumerate() {
        for neighbour in neighbours[skill].iter().filter(|neighbour| neighbour.similarity > 0.0) {
            if let Ok(other) = skills.binary_search(&neighbour.skill) {
                pairs.push((neighbour.similarity, own, other));
            }
        }
    }
    pairs.sort_by(|(a, ..), (b, ..)| b.total_cmp(a));

    let mut sets = UnionFind::<usize>::new(skills.len());
    let mut sizes = vec![1; skills.len()];
    for (_, a, b) in pairs {
        let own = sizes[sets.find_mut(a)];
        let theirs = sizes[sets.find_mut(b)];
        // One or two skills may join a full group rather than be left over.
        let most = if own.min(theirs) < MIN_SKILLS { MAX_SKILLS } else { GROUP_SKILLS.min(skills.len() / 3) };
        if own + theirs <= most && sets.union(a, b) {
            sizes[sets.find_mut(a)] = own + theirs;
        }
    }
    let mut by_root: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (place, &skill) in skills.iter().enumerate() {
        by_root.entry(sets.find_mut(place)).or_default().push(skill);
    }

    let mut groups = Vec::new();
    let mut left_over = Vec::new();
    for group in by_root.into_values() {
        if group.len() >= MIN_SKILLS {
            groups.push((topic(survey, &group), group));
        } else {
            left_over.extend(group);
        }
    }
    left_over.sort_unstable();
    groups.extend(left_over.chunks(MAX_SKILLS).map(|group| ("other".to_owned(), group.to_vec())));
    groups
}

/// The words of the group's folders that best stand for it.
fn topic(survey: &Survey, group: &[usize]) -> String {
    let mut scores: HashMap<String, f32> = HashMap::new();
    for &skill in group {
        let concepts = &survey.concepts().weights[skill];
        for word in words(survey.members[skill].folder()) {
            let weight = content_words(&word).first().and_then(|concept| concepts.get(concept));
            *scores.entry(word).or_default() += weight.map_or(COMMON_WORD_SCORE, |weight| weight.sqrt());
        }
    }
    let mut ranked = Vec::from_iter(scores);
    ranked.sort_by(|(a, a_score), (b, b_score)| b_score.total_cmp(a_score).then_with(|| a.cmp(b)));
    ranked.into_iter().take(TOPIC_WORDS).map(|(word, _)| word).collect::<Vec<_>>().join("+")
}
