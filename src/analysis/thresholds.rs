//! Every threshold of the analysis that depends on the model.
//!
//! Each is a calibrated cosine, which puts all models on one scale: unrelated texts get 0, and a request and
//! its answer get 1.

use crate::model::ModelInfo;

pub struct Thresholds {
    /// Two cards this close describe one job, so `alike-unlinked` wants the skills to name each other.
    pub alike_cards: f32,
    /// Two triggers this close mean the same, for `trigger-synonym`.
    pub synonymous_triggers: f32,
    /// Two cards this close make `overlap` call their skills rivals.
    pub rival_cards: f32,
    /// Two cards this close are on one subject, which raises `trigger-synonym` from info to a warning.
    pub related_cards: f32,
    /// Any two cards of one library tend to be this close, so the map gives credit only for more.
    pub typical_cards: f32,
}

/// These were tuned by reading what the stock MiniLM finds in real libraries, and serve any model but the default.
/// With that model, 1.95 is a cosine of about 0.85, and 1.6 one of about 0.7.
const FALLBACK: Thresholds = Thresholds {
    alike_cards: 1.95,
    synonymous_triggers: 1.95,
    rival_cards: 1.6,
    related_cards: 1.2,
    typical_cards: 0.5,
};

/// Each of these passes as many pairs of real skills or triggers as its fallback does with the stock MiniLM.
const TUNED: Thresholds = Thresholds {
    alike_cards: 1.84,
    synonymous_triggers: 1.78,
    rival_cards: 1.54,
    related_cards: 1.21,
    typical_cards: 0.48,
};

impl Thresholds {
    /// Without a model there are no cosines, so any thresholds will do.
    pub fn of(model: Option<&ModelInfo>) -> &'static Self {
        if model.is_some_and(ModelInfo::is_tuned_for_skills) { &TUNED } else { &FALLBACK }
    }
}
