//! Which skills earn their place, and which requests keep finding none.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::Serialize;
use serde_json::{Value, json};

use super::log::requests_of;
use super::{LoggedRequest, UsageEntry, UsageEvent};
use crate::store::Summary;
use crate::text::{content_words, terms};

/// Requests that share this much of their content words ask for the same thing.
const SAME_WORDS: f64 = 0.5;
/// A request with fewer content words only steers the agent, as "fix it" does.
const FEWEST_WORDS: usize = 2;
/// A request is compared with no more groups than this for each of its words, which bounds the cost of a common one.
const GROUPS_OF_WORD: usize = 64;

#[derive(Serialize)]
pub struct UsageStats {
    /// When the first entry was written, in seconds since 1970.
    pub since: Option<u64>,
    pub requests: usize,
    /// The number of requests that a skill fitted.
    pub fitted: usize,
    /// The skills that were offered or loaded, the most used first.
    pub skills: Vec<SkillUse>,
    /// The ids of the index's other skills.
    pub never_used: Vec<String>,
    /// What was asked more than once with nothing to fit it, the most widely asked first.
    pub unfitted: Vec<UnfittedGroup>,
}

#[derive(Default, Serialize)]
pub struct SkillUse {
    pub id: String,
    /// The number of requests that it was offered for. A conversation is told only the first time.
    pub offered: usize,
    pub loaded: usize,
}

/// Requests in nearly the same words.
#[derive(Serialize)]
pub struct UnfittedGroup {
    /// The first of them.
    pub request: String,
    pub times: usize,
    pub conversations: usize,
    /// The id of the skill that came nearest to the first.
    pub nearest: Option<String>,
}

impl UsageStats {
    pub fn of(entries: Vec<UsageEntry>, library: &[Summary]) -> Self {
        let mut used: BTreeMap<&String, SkillUse> = BTreeMap::new();
        for entry in &entries {
            match &entry.event {
                UsageEvent::Offered { skills, .. } => {
                    skills.iter().for_each(|id| used.entry(id).or_default().offered += 1)
                }
                UsageEvent::Loaded { skill } => used.entry(skill).or_default().loaded += 1,
                UsageEvent::Unfitted { .. } => {}
            }
        }
        let never_used =
            library.iter().map(|skill| &skill.id).filter(|id| !used.contains_key(id)).cloned().collect();
        let mut skills: Vec<SkillUse> =
            used.into_iter().map(|(id, counts)| SkillUse { id: id.clone(), ..counts }).collect();
        skills.sort_by_key(|skill| Reverse((skill.loaded, skill.offered)));
        let since = entries.first().map(|entry| entry.time);
        let requests = requests_of(entries);
        Self {
            since,
            requests: requests.len(),
            fitted: requests.iter().filter(|request| !request.offered.is_empty()).count(),
            skills,
            never_used,
            unfitted: unfitted_groups(&requests),
        }
    }
}

/// Lines for an evaluation: each request that led to a load, with that as its label, and then those that keep
/// finding nothing, for the user to label.
pub fn labelled_lines(entries: Vec<UsageEntry>) -> Vec<Value> {
    let requests = requests_of(entries);
    let mut seen = HashSet::new();
    let loaded = requests
        .iter()
        .filter(|request| !request.loaded.is_empty() && seen.insert((&request.text, &request.loaded)));
    let labelled =
        loaded.map(|request| json!({"query": request.text, "relevant": request.loaded, "kind": "loaded"}));
    let unlabelled = unfitted_groups(&requests).into_iter().map(|group| {
        json!({"query": group.request, "relevant": [], "kind": "unfitted", "times": group.times, "nearest": group.nearest})
    });
    labelled.chain(unlabelled).collect()
}

/// Each request joins the group whose first member is most like it, or starts one.
fn unfitted_groups(requests: &[LoggedRequest]) -> Vec<UnfittedGroup> {
    let mut groups: Vec<(BTreeSet<String>, Vec<&LoggedRequest>)> = Vec::new();
    let mut groups_of_word: HashMap<String, Vec<usize>> = HashMap::new();
    for request in requests.iter().filter(|request| request.offered.is_empty() && request.loaded.is_empty()) {
        let words = BTreeSet::from_iter(terms(&content_words(&request.text).join(" ")));
        if words.len() < FEWEST_WORDS {
            continue;
        }
        let lists = words.iter().filter_map(|word| groups_of_word.get(word));
        let candidates: BTreeSet<usize> =
            lists.flat_map(|list| list.iter().take(GROUPS_OF_WORD)).copied().collect();
        let likeness = |group: usize| {
            let shared = words.intersection(&groups[group].0).count();
            (shared as f64 / (words.len() + groups[group].0.len() - shared) as f64, group)
        };
        match candidates.into_iter().map(likeness).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((share, group)) if share >= SAME_WORDS => groups[group].1.push(request),
            _ => {
                words
                    .iter()
                    .for_each(|word| groups_of_word.entry(word.clone()).or_default().push(groups.len()));
                groups.push((words, vec![request]));
            }
        }
    }
    let summed_up = |(_, members): (_, Vec<&LoggedRequest>)| UnfittedGroup {
        request: members[0].text.clone(),
        times: members.len(),
        conversations: members.iter().map(|request| &request.session).collect::<HashSet<_>>().len(),
        nearest: members[0].nearest.clone(),
    };
    let mut frequent: Vec<_> =
        groups.into_iter().filter(|(_, members)| members.len() > 1).map(summed_up).collect();
    frequent.sort_by_key(|group| Reverse((group.conversations, group.times)));
    frequent
}
