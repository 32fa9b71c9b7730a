//! Where the relevant skills came in the results.

use serde::Serialize;

use super::{Trial, share};

/// Every task of a request should have a skill among this many results.
const TASK_DEPTH: usize = 3;

/// How high the relevant skills ranked. A rate is `None` when no request bears on it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RankRates {
    /// The number of all requests.
    pub requests: usize,
    /// The number that have a relevant skill. The hit rates are over these.
    pub queries: usize,
    /// The share with a relevant skill first.
    pub hit_at_1: Option<f64>,
    /// The share with one in the first 5.
    pub hit_at_5: Option<f64>,
    /// The share with one in the first 10.
    pub hit_at_10: Option<f64>,
    /// The mean of 1 / its rank, counting 0 below the first 10.
    pub mrr: Option<f64>,
    /// The share with a relevant or an acceptable skill first.
    pub right_at_1: Option<f64>,
    /// Of the requests with `groups`, the share with a skill of every group in the first three.
    pub all_tasks_at_3: Option<f64>,
    /// Of all requests, the share on which some skill fired.
    pub fire_rate: Option<f64>,
}

impl RankRates {
    pub(super) fn of(all: &[&Trial]) -> Self {
        let labelled: Vec<_> = all.iter().filter(|trial| !trial.request.relevant.is_empty()).collect();
        let ranks: Vec<usize> = labelled.iter().filter_map(|trial| trial.rank()).collect();
        let hit_at = |depth| share(ranks.iter().filter(|&&rank| rank <= depth).count(), labelled.len());
        let reciprocal_ranks = ranks.iter().fold(0.0, |sum, &rank| sum + 1.0 / rank as f64);
        let grouped: Vec<_> = all.iter().filter(|trial| !trial.request.groups.is_empty()).collect();
        let serves_all = |trial: &Trial| {
            trial
                .request
                .groups
                .iter()
                .all(|group| trial.rank_of(group).is_some_and(|rank| rank <= TASK_DEPTH))
        };
        Self {
            requests: all.len(),
            queries: labelled.len(),
            hit_at_1: hit_at(1),
            hit_at_5: hit_at(5),
            hit_at_10: hit_at(10),
            mrr: (!labelled.is_empty()).then(|| reciprocal_ranks / labelled.len() as f64),
            right_at_1: share(labelled.iter().filter(|trial| trial.is_first_right()).count(), labelled.len()),
            all_tasks_at_3: share(grouped.iter().filter(|trial| serves_all(trial)).count(), grouped.len()),
            fire_rate: share(all.iter().filter(|trial| trial.firing > 0).count(), all.len()),
        }
    }
}
