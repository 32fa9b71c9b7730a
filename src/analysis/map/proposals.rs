//! Links worth adding. They are advice, and some are wrong.

use std::collections::HashSet;

use serde::Serialize;

use super::similarity::Neighbour;
use crate::analysis::Library;
use crate::analysis::policy::Layer;
use crate::analysis::repair::{Repairs, link_pairs};
use crate::analysis::survey::{MAX_LINKS, MIN_LINKS, Survey};
use crate::error::{Failure, Result};

/// Skills that are less alike than this are not proposed.
const MIN_SIMILARITY: f32 = 0.20;

/// Two skills that could name each other.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Proposal {
    /// The id of a skill that has too few links.
    pub a: String,
    /// The id of its neighbour.
    pub b: String,
    /// How alike they are, which is at least 0.20.
    pub similarity: f32,
    /// `layering`, `sequencing` or `complementary`.
    pub kind: &'static str,
    /// The concept words that they share.
    pub words: Vec<String>,
}

/// How two skills stand to each other: the first kind that fits.
pub fn relation_kind(survey: &Survey, layers: &[Layer], a: usize, b: usize) -> &'static str {
    if survey.links.are_sequenced(a, b) {
        "sequencing"
    } else if layers[a] != layers[b] {
        "layering"
    } else if survey.concepts().share_a_word(a, b) {
        "complementary"
    } else {
        "tangential"
    }
}

/// Proposes links for skills with under two, best first, and never takes either side past four.
pub fn propose(survey: &Survey, layers: &[Layer], neighbours: &[Vec<Neighbour>]) -> Vec<Proposal> {
    let mut candidates: Vec<(usize, Neighbour)> = Vec::new();
    for (skill, near) in neighbours.iter().enumerate() {
        candidates.extend(
            near.iter().filter(|other| other.similarity >= MIN_SIMILARITY).map(|&other| (skill, other)),
        );
    }
    candidates.sort_by(|(_, x), (_, y)| y.similarity.total_cmp(&x.similarity));
    let mut link_counts: Vec<usize> = survey.links.outgoing.iter().map(Vec::len).collect();
    let mut proposed = HashSet::new();
    let mut proposals = Vec::new();
    for (a, Neighbour { skill: b, similarity }) in candidates {
        if link_counts[a] >= MIN_LINKS || link_counts[b] >= MAX_LINKS || survey.links.linked(a, b) {
            continue;
        }
        let first = &survey.members[a];
        let second = &survey.members[b];
        let words: Vec<String> = survey.concepts().shared(a, b).map(str::to_owned).collect();
        // Across domains, one word in common is often chance.
        let least_words = if first.domain != second.domain && !first.is_own_domain() { 2 } else { 1 };
        if words.len() >= least_words
            && !survey.overlap_too_much(a, b)
            && proposed.insert((a.min(b), a.max(b)))
        {
            link_counts[a] += 1;
            link_counts[b] += 1;
            proposals.push(Proposal {
                a: first.id().to_owned(),
                b: second.id().to_owned(),
                similarity,
                kind: relation_kind(survey, layers, a, b),
                words,
            });
        }
    }
    proposals
}

impl Library {
    /// The changes that add these links, both ways. They need the sources.
    pub fn link_changes(&self, proposals: &[Proposal]) -> Result<Repairs, Failure> {
        let mut pairs = Vec::new();
        for proposal in proposals {
            pairs.push((self.survey.member(&proposal.a)?.number, self.survey.member(&proposal.b)?.number));
        }
        link_pairs(&self.survey, &pairs)
    }
}
