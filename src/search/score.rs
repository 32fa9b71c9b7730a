//! The third stage of ranking: ordering the shortlist by all its signals.

use std::cmp::Ordering;

use super::judge::Judgement;
use super::profile::Profiles;
use super::retrieve::shortlist;
use super::signals::{ChunkScores, Matcher, Signals};
use super::weights::{LinearModel, Weights};
use crate::error::Result;

/// The halves of a request are two tasks if their calibrated cosine is below this. One task told twice is above.
const TWO_TASKS_COSINE: f32 = 0.8;
/// A half's best skill comes forward only with at least this confidence.
const TASK_CONFIDENCE: f32 = 0.05;

/// A shortlisted skill.
pub struct Scored {
    pub skill: usize,
    /// The weights are fitted so that this is a log-probability, up to a constant.
    pub score: f32,
    /// This part of the score was added because it is the best skill for one of two tasks.
    pub task_bonus: f32,
    /// This is the chance that it is the skill for the request.
    pub confidence: f32,
    pub signals: Signals,
    pub chunks: ChunkScores,
}

/// The shortlist for one ask, best first, with the verdict on its best skill.
pub struct Ranking<'a> {
    pub matcher: Matcher<'a>,
    /// These are the signals' weights for this sort of request.
    pub signal_weights: LinearModel<Signals>,
    pub ranked: Vec<Scored>,
    pub judgement: Judgement,
}

/// What every ranking of one request shares.
pub struct Scorer<'a> {
    pub weights: &'a Weights,
    pub profiles: &'a Profiles,
    /// The skills that the query's filters allow, in order.
    pub allowed: &'a [usize],
}

impl Scorer<'_> {
    /// Ranks at least `wanted` skills for the whole ask. Each task's best skill comes straight after the first.
    pub fn rank<'a>(&self, whole: Matcher<'a>, halves: Vec<Matcher>, wanted: usize) -> Result<Ranking<'a>> {
        let mut winners = Vec::new();
        if wanted > 1 && are_two_tasks(&halves) {
            for half in halves {
                let best = self.rank_ask(half, 1, &[])?.ranked.into_iter().next();
                winners.extend(best.filter(|best| best.confidence >= TASK_CONFIDENCE));
            }
        }
        let mut ranking = self.rank_ask(whole, wanted, &winners)?;
        let stats = ranking.matcher.stats;
        if let [first, others @ ..] = &mut ranking.ranked[..]
            && let Some(runner_up) = others.first()
        {
            let raised = first.score.midpoint(runner_up.score);
            for winner in &winners {
                let is_winner =
                    |other: &&mut Scored| stats.original(other.skill) == stats.original(winner.skill);
                if let Some(other) = others.iter_mut().find(is_winner) {
                    other.task_bonus += raised - other.score;
                    other.score = raised;
                    other.confidence = other.confidence.max(winner.confidence);
                }
            }
            others.sort_by(best_first);
        }
        Ok(ranking)
    }

    /// The `winners` of the ask's halves are ranked even if its own shortlist lacks them.
    fn rank_ask<'a>(&self, matcher: Matcher<'a>, wanted: usize, winners: &[Scored]) -> Result<Ranking<'a>> {
        let signal_weights = self.weights.for_request(&matcher.traits);
        let mut skills = shortlist(&matcher, &signal_weights, self.allowed, wanted)?;
        for winner in winners {
            if skills
                .iter()
                .all(|&skill| matcher.stats.original(skill) != matcher.stats.original(winner.skill))
            {
                skills.push(winner.skill);
            }
        }
        let mut ranked = Vec::new();
        for skill in skills {
            let chunks = matcher.chunk_scores(skill)?;
            let signals = matcher.signals(skill, &chunks, &*self.profiles.get(skill)?);
            let score = signal_weights.total(&signals);
            ranked.push(Scored { skill, score, task_bonus: 0.0, confidence: 0.0, signals, chunks });
        }
        ranked.sort_by(best_first);
        let best_score = ranked.first().map_or(0.0, |best| best.score);
        let total_odds: f32 = ranked.iter().map(|scored| (scored.score - best_score).exp()).sum();
        let judgement = Judgement::on(&ranked, total_odds.recip(), &matcher, self.weights);
        for scored in &mut ranked {
            scored.confidence = judgement.chance_of_fit * (scored.score - best_score).exp() / total_odds;
        }
        Ok(Ranking { matcher, signal_weights, ranked, judgement })
    }
}

fn best_first(a: &Scored, b: &Scored) -> Ordering {
    b.score.total_cmp(&a.score).then(a.skill.cmp(&b.skill))
}

fn are_two_tasks(halves: &[Matcher]) -> bool {
    matches!(halves, [first, second] if first.dense.similarity_to(&second.dense) < TWO_TASKS_COSINE)
}
