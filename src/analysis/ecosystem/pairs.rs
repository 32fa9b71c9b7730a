//! Pairs of skills that may compete, with the evidence and what to do. Any pair can be asked for.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use crate::analysis::survey::{Cards, Member, Survey};
use crate::error::{Failure, Result};
use crate::math::keep_first;
use crate::reader::Reader;
use crate::store::Passage;

/// The share of three-word runs that two bodies must have in common to be near-copies.
const NEAR_COPY: f64 = 0.5;
/// Shorter bodies, like `TODO`, are equal by chance.
const MIN_BODY_BYTES: usize = 20;
/// The likeness of two cards at which their skills compete. With MiniLM it is a cosine of about 0.7.
const RIVAL_LIKENESS: f32 = 1.6;

/// What two skills are to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kinship {
    /// Their bodies are the same, but for their names.
    Copies,
    /// Their bodies are mostly the same.
    NearCopies,
    /// They say different things and claim the same requests.
    Rivals,
    /// Neither gets in the other's way.
    Distinct,
}

/// Two skills compared.
#[derive(Clone, Debug, Serialize)]
pub struct Pair {
    /// One's id.
    pub a: String,
    /// The other's.
    pub b: String,
    /// The overlap of their triggers.
    pub jaccard: f64,
    /// The cosine of their cards, where there is an index.
    pub cosine: Option<f32>,
    /// The number of triggers that both have.
    pub shared: u32,
    /// Those triggers.
    pub shared_triggers: Vec<String>,
    /// The triggers that only `a` has, and those that only `b` has.
    pub unique_triggers: [Vec<String>; 2],
    /// Whether `a` names `b` in its links or text, and whether `b` names `a`.
    pub names_other: [bool; 2],
    /// What they are to each other.
    pub kind: Kinship,
    /// What to do.
    pub advice: &'static str,
    /// From `pair` with an index: the most alike passage of each.
    pub passages: Option<[Passage; 2]>,
}

/// Every cell of the overlap matrices for some skills.
#[derive(Clone, Debug, Serialize)]
pub struct Matrix {
    /// The rows, and the columns.
    pub skills: Vec<String>,
    /// The overlap of triggers.
    pub jaccard: Vec<Vec<f64>>,
    /// The number of shared triggers.
    pub shared: Vec<Vec<u32>>,
    /// The cosine of the cards, where there is an index.
    pub cosine: Vec<Vec<Option<f32>>>,
}

/// The worst pairs of the library, or of one skill: those over the Jaccard limit, then the most alike.
pub fn worst_pairs(
    survey: &Survey,
    index: Option<&Reader>,
    skill: Option<&str>,
    limit: usize,
) -> Result<Vec<Pair>> {
    let cards = Cards::new(survey, index)?;
    let candidates: BTreeSet<(usize, usize)> = match skill.map(|skill| survey.member(skill)).transpose()? {
        Some(member) => (0..survey.members.len())
            .filter(|&other| other != member.number)
            .map(|other| (member.number, other))
            .collect(),
        None => {
            let sharing =
                survey.sets.pairs_over(0.0, limit.min(50)).into_iter().map(|(a, b)| (a as usize, b as usize));
            sharing.chain(cards.nearest()?).map(|(a, b)| (a.min(b), a.max(b))).collect()
        }
    };
    let badness = |(a, b): (usize, usize)| {
        let jaccard = survey.jaccard(a, b);
        let over = if jaccard.exceeds(survey.policy.jaccard_limit) { jaccard.value() } else { 0.0 };
        ((a, b), over, cards.cosine(a, b).map_or(jaccard.value(), f64::from))
    };
    let mut ranked: Vec<_> =
        candidates.into_iter().map(badness).filter(|&(_, _, alike)| alike > 0.0).collect();
    keep_first(&mut ranked, limit, |x, y| y.1.total_cmp(&x.1).then(y.2.total_cmp(&x.2)).then(x.0.cmp(&y.0)));
    Ok(ranked.into_iter().map(|((a, b), ..)| compare(survey, &cards, a, b)).collect())
}

/// One pair, with its most alike passages.
pub fn pair(survey: &Survey, index: Option<&Reader>, a: &str, b: &str) -> Result<Pair> {
    let (a, b) = (survey.member(a)?, survey.member(b)?);
    if a.number == b.number {
        return Err(Failure::invalid(format!("both names mean {}; name two skills", a.id())));
    }
    let passages = index.map(|index| index.most_alike(a.id(), b.id())).transpose()?.flatten();
    let cards = Cards::only(survey, index, |skill| skill == a.number || skill == b.number)?;
    Ok(Pair { passages, ..compare(survey, &cards, a.number, b.number) })
}

/// The matrices for these skills: ids, or the names of domains, families or folders.
pub fn matrix(survey: &Survey, index: Option<&Reader>, cluster: &[String]) -> Result<Matrix> {
    let skills =
        cluster.iter().map(|name| survey.cluster_or_skills(name)).collect::<Result<Vec<_>>>()?.concat();
    let cards = Cards::only(survey, index, |skill| skills.contains(&skill))?;
    let sets: Vec<Vec<_>> =
        skills.iter().map(|&a| skills.iter().map(|&b| survey.jaccard(a, b)).collect()).collect();
    Ok(Matrix {
        skills: survey.ids(&skills).into_iter().map(str::to_owned).collect(),
        jaccard: sets.iter().map(|row| row.iter().map(|cell| cell.value()).collect()).collect(),
        shared: sets.iter().map(|row| row.iter().map(|cell| cell.shared).collect()).collect(),
        cosine: skills.iter().map(|&a| skills.iter().map(|&b| cards.cosine(a, b)).collect()).collect(),
    })
}

fn compare(survey: &Survey, cards: &Cards, a: usize, b: usize) -> Pair {
    let (first, second, jaccard) = (&survey.members[a], &survey.members[b], survey.jaccard(a, b));
    let (too_many_triggers, names_other) =
        (jaccard.exceeds(survey.policy.jaccard_limit), [survey.mentions(a, b), survey.mentions(b, a)]);
    let (kind, advice) = match () {
        () if first.body_hash == second.body_hash && first.body().trim().len() >= MIN_BODY_BYTES => {
            (Kinship::Copies, "merge: keep one, or give each its own instructions")
        }
        () if shared_runs(first, second) >= NEAR_COPY => {
            (Kinship::NearCopies, "merge: keep one, with what differs as a section or a reference file")
        }
        () if too_many_triggers => (
            Kinship::Rivals,
            "state a boundary: narrow the shared triggers, and say in each description when to use the other",
        ),
        () if cards.likeness(a, b).is_none_or(|likeness| likeness < RIVAL_LIKENESS) => {
            (Kinship::Distinct, "leave them as they are")
        }
        () if names_other == [true; 2] => {
            (Kinship::Rivals, "state a boundary: say in each description when to use the other")
        }
        () => (Kinship::Rivals, "link them both ways, and say in each description when to use the other"),
    };
    let owned = |terms: Vec<&str>| terms.into_iter().map(str::to_owned).collect();
    let ((shared, only_first), (_, only_second)) = (survey.split_terms(a, b), survey.split_terms(b, a));
    Pair {
        a: first.id().to_owned(),
        b: second.id().to_owned(),
        jaccard: jaccard.value(),
        cosine: cards.cosine(a, b).map(|cosine| (cosine * 1e4).round() / 1e4),
        shared: jaccard.shared,
        shared_triggers: owned(shared),
        unique_triggers: [owned(only_first), owned(only_second)],
        names_other,
        kind,
        advice,
        passages: None,
    }
}

/// The Jaccard overlap of the bodies' three-word runs.
fn shared_runs(a: &Member, b: &Member) -> f64 {
    let [a, b] = [a, b].map(|member| member.body_words().split_whitespace().collect::<Vec<_>>());
    let [a, b]: [HashSet<&[&str]>; 2] = [&a, &b].map(|words| words.windows(3).collect());
    let shared = a.intersection(&b).count();
    shared as f64 / (a.len() + b.len() - shared).max(1) as f64
}
