//! The trigger method's arithmetic, apart from any library: its settings, calibration and the probe.

mod calibration;
mod policy;
mod probe;

pub use calibration::{
    Calibration, Calibrator, MAX_TRIGGERS, MIN_CONVERSATIONAL, MIN_PASS_RATE, MIN_TECHNICAL, MIN_TRIGGERS,
    Penalty, echoes_slug, pass_rate, replacement, variant_key,
};
pub use policy::{Audience, Layer, Policy, Profile, SkillPolicy, Suppression};
pub use probe::{Firing, probe};
