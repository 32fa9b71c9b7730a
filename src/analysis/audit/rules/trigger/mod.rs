//! Rules about the triggers of one skill.

pub mod calibration_failed;
pub mod tier_minimum;
pub mod tier_missing;
pub mod trigger_broad;
pub mod trigger_crowded;
pub mod trigger_format;
pub mod trigger_generic;
pub mod trigger_grammar;
pub mod trigger_identifier;
pub mod trigger_misroutes;
pub mod trigger_missing;
pub mod trigger_shared;
pub mod trigger_slug_echo;
pub mod trigger_synonym;
pub mod trigger_too_few;
pub mod trigger_too_long;
pub mod trigger_too_many;
pub mod trigger_variant;
