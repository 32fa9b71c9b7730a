//! The rules, one to a file. A rule's file is also its page in the manual and its test.
//!
//! To add a rule, write its file in the family that it belongs to, and name it there and in [`RULES`].

mod file;
mod link;
mod overlap;
mod trigger;

pub use self::link::related_dangling;
pub use self::trigger::trigger_misroutes;
use super::rule::Rule;

/// Every rule, in the order of the manual and of an audit's findings.
pub const RULES: &[Rule] = &[
    file::frontmatter_invalid::RULE,
    file::frontmatter_stranded::RULE,
    file::lenient_only::RULE,
    file::description_cut::RULE,
    file::spec_name::RULE,
    file::spec_description::RULE,
    file::description_vague::RULE,
    file::spec_compatibility::RULE,
    file::spec_types::RULE,
    file::spec_body_length::RULE,
    file::key_unknown::RULE,
    file::key_typo::RULE,
    file::name_collision::RULE,
    file::name_mismatch::RULE,
    file::body_duplicate::RULE,
    trigger::trigger_format::RULE,
    trigger::trigger_missing::RULE,
    trigger::trigger_too_few::RULE,
    trigger::trigger_too_many::RULE,
    trigger::tier_missing::RULE,
    trigger::tier_minimum::RULE,
    trigger::trigger_generic::RULE,
    trigger::trigger_identifier::RULE,
    trigger::trigger_grammar::RULE,
    trigger::trigger_too_long::RULE,
    trigger::calibration_failed::RULE,
    trigger::trigger_variant::RULE,
    trigger::trigger_slug_echo::RULE,
    trigger::trigger_broad::RULE,
    trigger::trigger_crowded::RULE,
    trigger::trigger_shared::RULE,
    trigger::trigger_misroutes::RULE,
    trigger::trigger_synonym::RULE,
    overlap::overlap_jaccard::RULE,
    overlap::overlap_shared_terms::RULE,
    overlap::overlap_words::RULE,
    overlap::alike_unlinked::RULE,
    link::related_dangling::RULE,
    link::related_ambiguous::RULE,
    link::related_self::RULE,
    link::related_not_reciprocal::RULE,
    link::skill_isolated::RULE,
    link::related_too_few::RULE,
    link::related_too_many::RULE,
    link::related_tangential::RULE,
    link::dependency_cycle::RULE,
    link::layering_missing::RULE,
    link::layer_invalid::RULE,
    link::bridge_unbalanced::RULE,
];
