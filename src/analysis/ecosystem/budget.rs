//! What a library costs to list in a prompt, and what is lost when an agent cuts the list to fit.

use serde::Serialize;

use crate::analysis::survey::{Member, Survey};
use crate::math::{Jaccard, TriggerSets};
use crate::text::{collapse, content_words};

/// The `- `, `: ` and line end around each entry.
const FRAME_CHARS: usize = 5;
/// Descriptions that share more of their content words than this read as the same.
const SAME: f64 = 0.7;
const MAX_PAIRS_OF_SKILL: usize = 5;

/// A library against a budget, in characters.
#[derive(Clone, Debug, Serialize)]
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
    pub spenders: Vec<Spender>,
    /// Pairs whose descriptions differ, but read as the same once cut.
    pub confused: Vec<(String, String)>,
}

/// One skill's entry in the list.
#[derive(Clone, Debug, Serialize)]
pub struct Spender {
    /// Its id.
    pub id: String,
    /// The entry's length.
    pub characters: usize,
    /// What is left of its description.
    pub kept: String,
}

/// Lists each skill as `- name: description`, and cuts all descriptions to one length until that fits.
pub fn budget(survey: &Survey, budget: usize) -> Budget {
    let members: Vec<&Member> = survey.members.iter().filter(|member| member.skill.model_invocable).collect();
    let whole: Vec<String> = members
        .iter()
        .map(|member| collapse(&format!("{} {}", member.skill.description, member.skill.when_to_use)))
        .collect();
    let lengths: Vec<usize> = whole.iter().map(|description| description.chars().count()).collect();
    let frame = |member: &Member| member.skill.name.chars().count() + FRAME_CHARS;
    let names: usize = members.iter().map(|member| frame(member)).sum();
    let cost = |cap: usize| names + lengths.iter().map(|&length| length.min(cap)).sum::<usize>();
    let caps: Vec<usize> = (1..=lengths.iter().copied().max().unwrap_or(0)).collect();
    let cap = caps.partition_point(|&cap| cost(cap) <= budget);

    let kept: Vec<String> = whole.iter().map(|description| description.chars().take(cap).collect()).collect();
    let words = |text: &String| {
        Vec::from_iter(content_words(text).into_iter().collect::<std::collections::BTreeSet<_>>())
    };
    let sets = TriggerSets::new(&kept.iter().map(words).collect::<Vec<_>>());
    let crowds =
        sets.crowds(MAX_PAIRS_OF_SKILL).flat_map(|crowd| crowd[1..].iter().map(|&other| (crowd[0], other)));
    let pairs =
        crowds.chain(sets.pairs_over(SAME, MAX_PAIRS_OF_SKILL)).map(|(a, b)| (a as usize, b as usize));
    let confused = pairs.filter(|&(a, b)| !Jaccard::of(&words(&whole[a]), &words(&whole[b])).exceeds(SAME));
    let confused = confused.map(|(a, b)| (members[a].id().to_owned(), members[b].id().to_owned())).collect();

    let spender = |((member, length), kept): ((&&Member, &usize), String)| Spender {
        id: member.id().to_owned(),
        characters: frame(member) + length,
        kept,
    };
    let mut spenders: Vec<Spender> = members.iter().zip(&lengths).zip(kept).map(spender).collect();
    spenders.sort_by_key(|spender| std::cmp::Reverse(spender.characters));
    let (total, cut) = (cost(usize::MAX), lengths.iter().filter(|&&length| length > cap).count());
    Budget { budget, total, names, cut_to: (total > budget).then_some(cap), cut, spenders, confused }
}
