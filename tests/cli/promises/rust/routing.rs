//! Testing and mending routes, since release 0.2.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use skilldb::analysis::{
    Change, Confusion, Diagnosis, EvalOptions, EvalRates, Evaluation, Miss, OfferRates, RankRates,
    ReplayRates, RouteChange, Router, SkillRates, Standing, TriedChange, View, WhyOptions,
};
use skilldb::{Failure, HookOptions, Library, Problem};

use super::{Plain, written};

implement!([Plain] for
    Confusion, Diagnosis, EvalOptions, EvalRates, Evaluation, Miss, OfferRates, RankRates, ReplayRates,
    RouteChange, Router, SkillRates, Standing, TriedChange, View, WhyOptions);
implement!([Copy] for View);
implement!([Default] for EvalOptions, Router, SkillRates, Standing, View);
implement!([Eq] for View);
implement!([Serialize] for
    Confusion, Diagnosis, EvalRates, Evaluation, Miss, OfferRates, RankRates, ReplayRates, RouteChange,
    SkillRates, Standing, TriedChange, View);

fields!(Confusion { wanted: String, got: String, requests: usize });
fields!(Diagnosis {
    skill: String, query: String, view: View, offer_threshold: Option<f32>, standing: Standing,
    reasons: Vec<String>, changes: Vec<TriedChange>, checked: usize, declined: Vec<Problem>
});
fields!(EvalOptions { router: Router, view: View, skill: Option<String>, under: Option<String> });
fields!(EvalRates { ranks: RankRates, hook: Option<OfferRates> });
fields!(Evaluation {
    rates: EvalRates, kinds: BTreeMap<String, EvalRates>, negatives: usize, false_fire_rate: Option<f64>,
    false_fires: Vec<Miss>, misses: Vec<Miss>, wrong_offers: Option<Vec<Miss>>, unknown: Vec<String>,
    needing_nothing: usize, needless_fire_rate: Option<f64>, needless_fires: Vec<Miss>,
    skills: Vec<SkillRates>, confusions: Vec<Confusion>, held_out: usize, passed_over: Vec<Problem>
});
fields!(Miss {
    query: String, relevant: Vec<String>, rank: Option<usize>, winner: Option<String>,
    mended_by_example: bool
});
fields!(OfferRates {
    offers: usize, wrong_per_100: Option<f64>, precision: Option<f64>, recall: Option<f64>,
    conversations: usize, clean_conversations: Option<f64>, repeats: usize, with_memory: ReplayRates
});
fields!(RankRates {
    requests: usize, queries: usize, hit_at_1: Option<f64>, hit_at_5: Option<f64>, hit_at_10: Option<f64>,
    mrr: Option<f64>, right_at_1: Option<f64>, all_tasks_at_3: Option<f64>, fire_rate: Option<f64>
});
fields!(ReplayRates {
    offers: usize, wrong_per_100: Option<f64>, precision: Option<f64>, recall: Option<f64>
});
fields!(RouteChange { query: String, was: Option<String>, now: Option<String> });
fields!(SkillRates {
    skill: String, wanted: usize, found: usize, taken: usize, precision: Option<f64>, recall: Option<f64>
});
fields!(Standing {
    reached: bool, rank: Option<usize>, confidence: f32, winner: Option<String>, winner_confidence: f32,
    offer_confidence: f32
});
fields!(TriedChange {
    kind: &'static str, summary: String, standing: Standing, breaks: Vec<RouteChange>,
    also_mends: Vec<RouteChange>, writable: bool, change: Change
});
fields!(WhyOptions {
    skill: String, request: String, view: View, tests: Vec<PathBuf>, hook: Option<HookOptions>
});

numbered!(View: Whole, Descriptions);

const _: fn(&Library, &WhyOptions) -> Result<Diagnosis, Failure> = Library::why;
const _: fn(&Diagnosis) -> Option<&TriedChange> = Diagnosis::best;
const _: [Router; 2] = [Router::Search, Router::Probe];
const _: fn(HookOptions) -> Router = Router::Hook;

#[expect(dead_code, reason = "it only has to compile")]
fn generic_calls(
    path: impl AsRef<Path>,
    skill: impl Into<String>,
    request: impl Into<String>,
    library: &Library,
    options: &EvalOptions,
) {
    let _: WhyOptions = WhyOptions::new(skill, request);
    let _: Result<Evaluation, Failure> = library.eval(path, options);
}

#[test]
fn the_enums_keep_their_names_and_defaults() {
    assert_eq!(written([View::Whole, View::Descriptions]), ["whole", "descriptions"]);
    assert_eq!(View::default(), View::Whole);
    assert!(matches!(Router::default(), Router::Search));
}
