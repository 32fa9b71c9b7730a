//! Rules about related skills, dependencies and layers.

pub mod bridge_unbalanced;
pub mod dependency_cycle;
pub mod layer_invalid;
pub mod layering_missing;
pub mod related_ambiguous;
pub mod related_dangling;
pub mod related_not_reciprocal;
pub mod related_self;
pub mod related_tangential;
pub mod related_too_few;
pub mod related_too_many;
pub mod skill_isolated;
