//! What a library costs to list in a prompt, and what is lost when an agent cuts the list to fit.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;

use crate::agent::listing::{Listed, Listing};
use crate::analysis::Library;
use crate::analysis::survey::Member;
use crate::math::{Jaccard, TriggerSets};
use crate::skill::discover::installed::Client;
use crate::skill::folder_of;
use crate::text::{collapse, content_words};

/// The characters of the `- `, the `: ` and the line end around each entry.
const FRAME_CHARS: usize = 5;
/// Descriptions that share more of their content words than this read as the same.
const SAME_WORDS: f64 = 0.7;
/// The most pairs that are listed for one skill, so that a family of look-alikes does not flood the report.
const MAX_PAIRS_OF_SKILL: usize = 5;

/// A typical length for the path of an agent's folder of skills, such as `/home/NAME/.gemini/skills/`.
const FOLDER_CHARS: usize = 28;

/// A library against a budget, in characters.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Budget {
    /// The budget.
    pub budget: usize,
    /// The cost of listing every name and description whole.
    pub total: usize,
    /// The cost of the names alone.
    pub names: usize,
    /// The length that every description must be cut to, if the total is over the budget.
    pub cut_to: Option<usize>,
    /// The number of descriptions that are longer than that.
    pub cut: usize,
    /// Every skill, the costliest first.
    pub spenders: Vec<BudgetEntry>,
    /// Pairs whose descriptions differ, but read as the same once cut.
    pub confused: Vec<(String, String)>,
    /// What each real client would list, by its own rules and its own budget.
    pub agents: Vec<Listing>,
}

/// One skill's entry in the list.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BudgetEntry {
    /// Its id.
    pub id: String,
    /// The entry's length.
    pub characters: usize,
    /// What is left of its description.
    pub kept: String,
}

impl Library {
    /// Lists each skill as `- name: description`, and cuts all descriptions to one length until the list
    /// fits in `budget` characters. Skills that only a user may start are not listed.
    pub fn budget(&self, budget: usize) -> Budget {
        let members: Vec<&Member> =
            self.survey.members.iter().filter(|member| member.skill.model_invocable).collect();
        let whole: Vec<String> = members
            .iter()
            .map(|member| collapse(&format!("{} {}", member.skill.description, member.skill.when_to_use)))
            .collect();
        let lengths: Vec<usize> = whole.iter().map(|description| description.chars().count()).collect();
        let names: usize = members.iter().map(|member| name_cost(member)).sum();
        let total = names + lengths.iter().sum::<usize>();
        let cap = longest_that_fits(&lengths, budget.saturating_sub(names));
        let kept: Vec<String> =
            whole.iter().map(|description| description.chars().take(cap).collect()).collect();

        let confused = confused_pairs(&whole, &kept)
            .into_iter()
            .map(|(a, b)| (members[a].id().to_owned(), members[b].id().to_owned()))
            .collect();
        let mut spenders = Vec::new();
        for ((member, length), kept) in members.iter().zip(&lengths).zip(kept) {
            spenders.push(BudgetEntry {
                id: member.id().to_owned(),
                characters: name_cost(member) + length,
                kept,
            });
        }
        spenders.sort_by_key(|entry| Reverse(entry.characters));
        let cut = lengths.iter().filter(|&&length| length > cap).count();
        let agents = Client::ALL.into_iter().filter_map(|client| self.listing(client)).collect();
        Budget {
            budget,
            total,
            names,
            cut_to: (total > budget).then_some(cap),
            cut,
            spenders,
            confused,
            agents,
        }
    }

    /// As if each skill were installed in the client's own folder.
    fn listing(&self, client: Client) -> Option<Listing> {
        let mut skills: Vec<_> = self.survey.members.iter().map(|member| &member.skill).collect();
        skills.sort_by_key(|skill| &skill.name);
        let listed = skills.into_iter().map(|skill| {
            let path = folder_of(&skill.id).len() + "/SKILL.md".len();
            Listed {
                name_chars: skill.name.chars().count(),
                description_chars: collapse(&format!("{} {}", skill.description, skill.when_to_use))
                    .chars()
                    .count(),
                path_chars: (path, FOLDER_CHARS + path),
                model_invocable: skill.model_invocable,
                can_hide: true,
            }
        });
        Listing::of(client, listed.collect())
    }
}

fn name_cost(member: &Member) -> usize {
    member.skill.name.chars().count() + FRAME_CHARS
}

/// The greatest length that the descriptions can be cut to and still take at most `room` characters in all.
fn longest_that_fits(lengths: &[usize], mut room: usize) -> usize {
    let mut lengths = lengths.to_vec();
    lengths.sort_unstable();
    for (whole_ones, &length) in lengths.iter().enumerate() {
        let equal_share = room / (lengths.len() - whole_ones);
        if length > equal_share {
            return equal_share;
        }
        room -= length;
    }
    lengths.last().copied().unwrap_or(0)
}

/// The pairs of descriptions that read as the same once cut, but not when whole.
fn confused_pairs(whole: &[String], kept: &[String]) -> Vec<(usize, usize)> {
    let distinct_words = |text: &String| BTreeSet::from_iter(content_words(text));
    let kept_words: Vec<Vec<String>> = kept.iter().map(|text| Vec::from_iter(distinct_words(text))).collect();
    let sets = TriggerSets::new(&kept_words);
    let mut pairs = Vec::new();
    for identical in sets.crowds(MAX_PAIRS_OF_SKILL) {
        pairs.extend(identical[1..].iter().map(|&other| (identical[0], other)));
    }
    pairs.extend(sets.pairs_over(SAME_WORDS, MAX_PAIRS_OF_SKILL));

    let whole_words: Vec<BTreeSet<String>> = whole.iter().map(distinct_words).collect();
    let pairs = pairs.into_iter().map(|(a, b)| (a as usize, b as usize));
    pairs
        .filter(|&(a, b)| {
            let shared = whole_words[a].intersection(&whole_words[b]).count();
            let union = whole_words[a].len() + whole_words[b].len() - shared;
            !Jaccard { shared: shared as u32, union: union as u32 }.exceeds(SAME_WORDS)
        })
        .collect()
}
