//! Links worth adding. They are advice, and some are wrong.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::Library;
use crate::analysis::repair::{Change, add_links};
use crate::analysis::survey::{MAX_LINKS, MIN_LINKS, Survey};
use crate::error::{Failure, Result};

const MIN_SIMILARITY: f32 = 0.20;

/// Two skills that could name each other.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Proposal {
    /// The id of a skill that has too few links.
    pub a: String,
    /// The id of its neighbour.
    pub b: String,
    /// How near they are; 0.20 is the least.
    pub similarity: f32,
    /// `layering`, `sequencing` or `complementary`.
    pub kind: &'static str,
    /// The concept words that they share.
    pub words: Vec<String>,
}

/// How two skills stand to each other: the first kind that fits.
pub fn relation_kind(survey: &Survey, a: usize, b: usize) -> &'static str {
    match () {
        () if survey
            .links
            .prerequisites
            .iter()
            .any(|&(first, then, _)| (first, then) == (a, b) || (first, then) == (b, a)) =>
        {
            "sequencing"
        }
        () if survey.members[a].layer() != survey.members[b].layer() => "layering",
        () if !survey.concepts().shared(a, b).is_empty() => "complementary",
        () => "tangential",
    }
}

/// The best first, for skills with under two links, never taking either side past four.
pub fn propose(survey: &Survey, neighbours: &[Vec<(usize, f32)>]) -> Vec<Proposal> {
    let mut candidates: Vec<_> = neighbours
        .iter()
        .enumerate()
        .flat_map(|(a, near)| near.iter().map(move |&(b, similarity)| (a, b, similarity)))
        .collect();
    candidates.sort_by(|x, y| y.2.total_cmp(&x.2));
    let mut counts: Vec<usize> = survey.links.outgoing.iter().map(Vec::len).collect();
    let (mut taken, mut proposals) = (std::collections::HashSet::new(), Vec::new());
    for (a, b, similarity) in candidates {
        if similarity < MIN_SIMILARITY
            || counts[a] >= MIN_LINKS
            || counts[b] >= MAX_LINKS
            || survey.links.linked(a, b)
        {
            continue;
        }
        let (first, second, words) = (&survey.members[a], &survey.members[b], survey.concepts().shared(a, b));
        let is_across_domains = first.domain != second.domain && !first.is_own_domain();
        if words.len() > usize::from(is_across_domains)
            && !survey.overlap_too_much(a, b)
            && taken.insert((a.min(b), a.max(b)))
        {
            counts[a] += 1;
            counts[b] += 1;
            let words = words.into_iter().map(str::to_owned).collect();
            proposals.push(Proposal {
                a: first.id().to_owned(),
                b: second.id().to_owned(),
                similarity,
                kind: relation_kind(survey, a, b),
                words,
            });
        }
    }
    proposals
}

/// The edits that write proposed links into the sources.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LinkChanges {
    /// One change for each file.
    pub changes: Vec<Change>,
    /// The proposals that cannot be written both ways.
    pub declined: Vec<Proposal>,
}

impl Library {
    /// The changes that add these links, both ways. They need the sources.
    pub fn link_changes(&self, proposals: &[Proposal]) -> Result<LinkChanges, Failure> {
        let survey = &self.survey;
        let mut declined = Vec::new();
        let mut targets: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for proposal in proposals {
            let a = survey.member(&proposal.a)?;
            let b = survey.member(&proposal.b)?;
            if add_links(survey, a, &[b.number])?.is_some() && add_links(survey, b, &[a.number])?.is_some() {
                targets.entry(a.number).or_default().push(b.number);
                targets.entry(b.number).or_default().push(a.number);
            } else {
                declined.push(proposal.clone());
            }
        }
        let mut changes = Vec::new();
        for (&skill, targets) in &targets {
            changes.extend(add_links(survey, &survey.members[skill], targets)?);
        }
        Ok(LinkChanges { changes, declined })
    }
}
