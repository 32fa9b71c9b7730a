//! Every threshold of the analysis that depends on the model.
//!
//! Each is a calibrated cosine, which puts all models on one scale: unrelated texts get 0, and a request and
//! its answer get 1. They were tuned by reading what all-MiniLM-L6-v2 finds in real libraries, and reach
//! other models through that calibration alone, so check them whenever the default model changes.

/// Two cards this close describe one job, so `alike-unlinked` wants the skills to name each other.
/// With MiniLM it is a cosine of about 0.85.
pub const ALIKE_CARDS: f32 = 1.95;

/// Two triggers this close mean the same, for `trigger-synonym`. With MiniLM it is a cosine of about 0.85.
pub const SYNONYMOUS_TRIGGERS: f32 = 1.95;

/// Two cards this close make `overlap` call their skills rivals. With MiniLM it is a cosine of about 0.7.
pub const RIVAL_CARDS: f32 = 1.6;

/// Two cards this close are on one subject, which raises `trigger-synonym` from info to a warning.
pub const RELATED_CARDS: f32 = 1.2;

/// Any two cards of one library tend to be this close, so the map gives credit only for more.
pub const TYPICAL_CARDS: f32 = 0.5;
