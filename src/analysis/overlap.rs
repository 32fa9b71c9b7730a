//! Pairs of skills that may compete, with the evidence and what to do. Any pair can be asked for.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use crate::analysis::misroutes::LostTriggers;
use crate::analysis::passages::most_alike;
use crate::analysis::survey::{CardVectors, Member, Survey};
use crate::analysis::{Library, markup};
use crate::error::{Failure, Result};
use crate::math::keep_first;
use crate::reader::Reader;
use crate::store::Passage;

/// The share of three-word runs that two bodies must have in common to be near-copies.
const NEAR_COPY: f64 = 0.5;
/// Shorter bodies, like `TODO`, are equal by chance.
const MIN_BODY_BYTES: usize = 20;
/// The most pairs by shared triggers that one skill puts forward for the list of the worst.
const MAX_PAIRS_OF_SKILL: usize = 50;

/// What two skills are to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PairKind {
    /// Their bodies are the same, but for their names or titles.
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
#[non_exhaustive]
pub struct Pair {
    /// The id of one skill.
    pub a: String,
    /// The id of the other.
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
    /// The triggers of `a` that the ranker sends to `b`, and those of `b` that it sends to `a`. They need an index.
    pub lost_triggers: [Vec<String>; 2],
    /// Whether `a` names `b` in its links or text, and whether `b` names `a`.
    pub names_other: [bool; 2],
    /// What they are to each other.
    pub kind: PairKind,
    /// What to do.
    pub advice: &'static str,
    /// The most alike passage of each, which only [`Library::compare`] with an index finds.
    pub passages: Option<[Passage; 2]>,
}

/// Every cell of the overlap matrices for some skills.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Matrix {
    /// The ids of the rows, which are also those of the columns.
    pub skills: Vec<String>,
    /// The overlap of triggers.
    pub jaccard: Vec<Vec<f64>>,
    /// The number of shared triggers.
    pub shared: Vec<Vec<u32>>,
    /// The cosine of the cards, where there is an index.
    pub cosine: Vec<Vec<Option<f32>>>,
}

/// What the cells of a matrix hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// The overlap of triggers.
    Jaccard,
    /// The number of shared triggers.
    Shared,
    /// The cosine of the cards. The cells are empty where there is no index.
    Cosine,
}

impl Library {
    /// The worst pairs of the library, or of one skill.
    ///
    /// Those over the Jaccard limit come first, then the other copies and rivals, and each group by likeness.
    pub fn overlaps(&self, skill: Option<&str>, limit: usize) -> Result<Vec<Pair>, Failure> {
        let survey = &self.survey;
        let cards = CardVectors::new(survey, self.index())?;
        let mut lost = LostTriggers::new(survey, self.index());
        let mut candidates = BTreeSet::new();
        if let Some(skill) = skill {
            let own = survey.member(skill)?.number;
            lost.ask([own])?;
            candidates
                .extend((0..survey.members.len()).filter(|&other| other != own).map(|other| (own, other)));
        } else {
            lost.ask(0..survey.members.len())?;
            let sharing = survey.sets.pairs_over(0.0, limit.min(MAX_PAIRS_OF_SKILL));
            candidates.extend(sharing.into_iter().map(|(a, b)| (a as usize, b as usize)));
            let close = cards.nearest()?.into_iter().chain(lost.pairs());
            candidates.extend(close.map(|(a, b)| (a.min(b), a.max(b))));
            // The trigger sets leave copies out, so without an index nothing else would pair them.
            let mirrors = survey.grouped(|member| Some(member.mirror_key)).into_values();
            for copies in mirrors.chain(survey.duplicate_bodies()) {
                candidates.extend(copies[1..].iter().map(|&copy| (copies[0], copy)));
            }
        }
        let worst = |candidates: Vec<(usize, usize)>, lost: &LostTriggers| {
            let mut ranked: Vec<ScoredPair> =
                candidates.into_iter().map(|(a, b)| ScoredPair::new(survey, &cards, lost, a, b)).collect();
            ranked.retain(|pair| pair.competes || pair.similarity > 0.0);
            keep_first(&mut ranked, limit, ScoredPair::worst_first);
            ranked.into_iter().map(|pair| (pair.a, pair.b)).collect::<Vec<_>>()
        };
        let listed = worst(Vec::from_iter(candidates), &lost);
        // The first round may have passed over some triggers of the skills that are listed.
        lost.ask(listed.iter().flat_map(|&(a, b)| [a, b]))?;
        Ok(worst(listed, &lost).into_iter().map(|(a, b)| compare(survey, &cards, &lost, a, b)).collect())
    }

    /// Compares any two skills. With an index, it also finds their most alike passages.
    pub fn compare(&self, a: &str, b: &str) -> Result<Pair, Failure> {
        let survey = &self.survey;
        let a = survey.member(a)?;
        let b = survey.member(b)?;
        if a.number == b.number {
            return Err(Failure::invalid(format!("both names mean {}; name two skills", a.id())));
        }
        let passages = match self.index() {
            Some(index) => most_alike(survey, &index.store, a, b)?,
            None => None,
        };
        let cards = CardVectors::of(survey, self.index(), [a.number, b.number])?;
        let mut lost = LostTriggers::new(survey, self.index());
        lost.ask([a.number, b.number])?;
        Ok(Pair { passages, ..compare(survey, &cards, &lost, a.number, b.number) })
    }

    /// Compares every pair of a domain, family or folder, or of skills separated by commas.
    pub fn overlap_matrix(&self, cluster: &str) -> Result<Matrix, Failure> {
        Matrix::of(&self.survey, self.index(), &self.survey.cluster_or_skills(cluster)?)
    }
}

impl Matrix {
    pub(super) fn of(survey: &Survey, index: Option<&Reader>, skills: &[usize]) -> Result<Self> {
        let cards = CardVectors::of(survey, index, skills.iter().copied())?;
        let mut matrix = Self {
            skills: survey.owned_ids(skills),
            jaccard: Vec::new(),
            shared: Vec::new(),
            cosine: Vec::new(),
        };
        for &a in skills {
            let overlaps: Vec<_> = skills.iter().map(|&b| survey.jaccard(a, b)).collect();
            matrix.jaccard.push(overlaps.iter().map(|overlap| overlap.value()).collect());
            matrix.shared.push(overlaps.iter().map(|overlap| overlap.shared).collect());
            matrix.cosine.push(skills.iter().map(|&b| cards.cosine(a, b)).collect());
        }
        Ok(matrix)
    }

    /// Writes one measure as CSV, with the ids in the first row and the first column.
    pub fn to_csv(&self, measure: Measure) -> String {
        let ids: Vec<String> = self.skills.iter().map(|id| markup::csv(id)).collect();
        let mut text = format!("skill,{}\n", ids.join(","));
        for (row, id) in ids.iter().enumerate() {
            let cells: Vec<String> = (0..ids.len()).map(|column| self.cell(measure, row, column)).collect();
            text += &format!("{id},{}\n", cells.join(","));
        }
        text
    }

    fn cell(&self, measure: Measure, row: usize, column: usize) -> String {
        match measure {
            Measure::Jaccard => format!("{:.4}", self.jaccard[row][column]),
            Measure::Shared => self.shared[row][column].to_string(),
            Measure::Cosine => {
                self.cosine[row][column].map_or(String::new(), |cosine| format!("{cosine:.4}"))
            }
        }
    }
}

/// A candidate for the list of the worst pairs.
struct ScoredPair {
    a: usize,
    b: usize,
    /// The overlap of their triggers if it is over the limit, and otherwise 0.
    excess: f64,
    /// Whether they are copies or rivals.
    competes: bool,
    /// The cosine of their cards or, without an index, the overlap of their triggers.
    similarity: f64,
}

impl ScoredPair {
    fn new(survey: &Survey, cards: &CardVectors, lost: &LostTriggers, a: usize, b: usize) -> Self {
        let jaccard = survey.jaccard(a, b);
        let excess = if jaccard.exceeds(survey.policy.jaccard_limit) { jaccard.value() } else { 0.0 };
        let competes = compete(survey, cards, lost, a, b);
        Self { a, b, excess, competes, similarity: cards.cosine(a, b).map_or(jaccard.value(), f64::from) }
    }

    fn worst_first(&self, other: &Self) -> std::cmp::Ordering {
        (other.excess.total_cmp(&self.excess))
            .then(other.competes.cmp(&self.competes))
            .then(other.similarity.total_cmp(&self.similarity))
            .then((self.a, self.b).cmp(&(other.a, other.b)))
    }
}

/// Whether two skills are copies or rivals. It is far quicker than [`compare`], which reads their bodies.
pub(super) fn compete(survey: &Survey, cards: &CardVectors, lost: &LostTriggers, a: usize, b: usize) -> bool {
    survey.overlap_too_much(a, b)
        || share_a_rare_trigger(survey, a, b)
        || lost.between(a, b) > 0
        || are_copies(&survey.members[a], &survey.members[b])
        || cards.calibrated_cosine(a, b) >= Some(cards.thresholds.rival_cards)
}

pub(super) fn compare(survey: &Survey, cards: &CardVectors, lost: &LostTriggers, a: usize, b: usize) -> Pair {
    let jaccard = survey.jaccard(a, b);
    let names_other = [survey.mentions(a, b), survey.mentions(b, a)];
    let (kind, advice) = diagnose(survey, cards, lost, [a, b], names_other);
    let (shared, only_first) = survey.split_terms(a, b);
    let (_, only_second) = survey.split_terms(b, a);
    let owned = |terms: Vec<&str>| terms.into_iter().map(str::to_owned).collect();
    Pair {
        a: survey.members[a].id().to_owned(),
        b: survey.members[b].id().to_owned(),
        jaccard: jaccard.value(),
        cosine: cards.cosine(a, b).map(|cosine| (cosine * 1e4).round() / 1e4),
        shared: jaccard.shared,
        shared_triggers: owned(shared),
        unique_triggers: [owned(only_first), owned(only_second)],
        lost_triggers: [lost.of(a, b).to_vec(), lost.of(b, a).to_vec()],
        names_other,
        kind,
        advice,
        passages: None,
    }
}

/// Says what two skills are to each other, and what to do about it.
fn diagnose(
    survey: &Survey,
    cards: &CardVectors,
    lost: &LostTriggers,
    [a, b]: [usize; 2],
    names_other: [bool; 2],
) -> (PairKind, &'static str) {
    let first = &survey.members[a];
    let second = &survey.members[b];
    let cosine = cards.calibrated_cosine(a, b);
    let are_alike = cosine >= Some(cards.thresholds.rival_cards);
    if are_copies(first, second) {
        (PairKind::Copies, "merge: keep one, or give each its own instructions")
    } else if are_near_copies(first, second) {
        (PairKind::NearCopies, "merge: keep one, with what differs as a section or a reference file")
    } else if survey.overlap_too_much(a, b) {
        let advice =
            "state a boundary: narrow the shared triggers, and say in each description when to use the other";
        (PairKind::Rivals, advice)
    } else if are_alike && names_other == [true; 2] {
        (PairKind::Rivals, "state a boundary: say in each description when to use the other")
    } else if are_alike {
        (PairKind::Rivals, "link them both ways, and say in each description when to use the other")
    } else if share_a_rare_trigger(survey, a, b) {
        (PairKind::Rivals, "leave each shared trigger to one of them")
    } else if lost.between(a, b) > 0 {
        (
            PairKind::Rivals,
            "reword or drop each trigger that goes to the other, or ask `skilldb why` for a mend",
        )
    } else if cosine >= Some(cards.thresholds.related_cards) && names_other == [false; 2] {
        let advice = "they are on one subject: say in each description when to use the other, \
            and test real requests with `skilldb eval`";
        (PairKind::Distinct, advice)
    } else if survey.jaccard(a, b).shared > 0 {
        (PairKind::Distinct, "they share only triggers that many skills have, which `skilldb audit` lists")
    } else if cosine.is_none() {
        (PairKind::Distinct, "they share no trigger; with an index, their meanings are compared too")
    } else {
        (PairKind::Distinct, "leave them as they are")
    }
}

/// A trigger that many skills have is a fault of its own, and does not make each two of them rivals.
fn share_a_rare_trigger(survey: &Survey, a: usize, b: usize) -> bool {
    survey.split_terms(a, b).0.iter().any(|term| !survey.is_crowded(term))
}

fn are_copies(a: &Member, b: &Member) -> bool {
    a.body_hash == b.body_hash && a.body().trim().len() >= MIN_BODY_BYTES
}

/// Compares the bodies by the Jaccard overlap of their shingles, which are runs of three words.
fn are_near_copies(a: &Member, b: &Member) -> bool {
    let mut bodies = [a, b].map(|member| member.body_words().split_whitespace().collect::<Vec<_>>());
    bodies.sort_by_key(Vec::len);
    let short: HashSet<&[&str]> = bodies[0].windows(3).collect();
    let mut long = HashSet::new();
    for shingle in bodies[1].windows(3) {
        long.insert(shingle);
        // From here on, sharing all of the short body would still be too little.
        if (short.len() as f64) < NEAR_COPY * long.len() as f64 {
            return false;
        }
    }
    let shared = short.intersection(&long).count();
    shared as f64 / (short.len() + long.len() - shared).max(1) as f64 >= NEAR_COPY
}
