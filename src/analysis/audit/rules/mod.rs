//! The rules, one to a file. A rule's file is also its page in the manual and its test.

mod alike_unlinked;
mod body_duplicate;
mod bridge_unbalanced;
mod calibration_failed;
mod dependency_cycle;
mod description_cut;
mod frontmatter_invalid;
mod frontmatter_stranded;
mod key_typo;
mod key_unknown;
mod layer_invalid;
mod layering_missing;
mod lenient_only;
mod name_collision;
mod name_mismatch;
mod overlap_jaccard;
mod overlap_shared_terms;
mod overlap_words;
mod related_ambiguous;
mod related_dangling;
mod related_not_reciprocal;
mod related_self;
mod related_tangential;
mod related_too_few;
mod related_too_many;
mod skill_isolated;
mod spec_body_length;
mod spec_compatibility;
mod spec_description;
mod spec_name;
mod spec_types;
mod tier_minimum;
mod tier_missing;
mod trigger_broad;
mod trigger_crowded;
mod trigger_format;
mod trigger_generic;
mod trigger_grammar;
mod trigger_identifier;
mod trigger_misroutes;
mod trigger_missing;
mod trigger_slug_echo;
mod trigger_synonym;
mod trigger_too_few;
mod trigger_too_long;
mod trigger_too_many;
mod trigger_variant;

use super::rule::Rule;

/// In the manual's order: files, triggers, overlap, links.
pub const RULES: &[Rule] = &[
    frontmatter_invalid::RULE,
    frontmatter_stranded::RULE,
    lenient_only::RULE,
    description_cut::RULE,
    spec_name::RULE,
    spec_description::RULE,
    spec_compatibility::RULE,
    spec_types::RULE,
    spec_body_length::RULE,
    key_unknown::RULE,
    key_typo::RULE,
    name_collision::RULE,
    name_mismatch::RULE,
    body_duplicate::RULE,
    trigger_format::RULE,
    trigger_missing::RULE,
    trigger_too_few::RULE,
    trigger_too_many::RULE,
    tier_missing::RULE,
    tier_minimum::RULE,
    trigger_generic::RULE,
    trigger_identifier::RULE,
    trigger_grammar::RULE,
    trigger_too_long::RULE,
    calibration_failed::RULE,
    trigger_variant::RULE,
    trigger_slug_echo::RULE,
    trigger_broad::RULE,
    trigger_crowded::RULE,
    trigger_misroutes::RULE,
    trigger_synonym::RULE,
    overlap_jaccard::RULE,
    overlap_shared_terms::RULE,
    overlap_words::RULE,
    alike_unlinked::RULE,
    related_dangling::RULE,
    related_ambiguous::RULE,
    related_self::RULE,
    related_not_reciprocal::RULE,
    skill_isolated::RULE,
    related_too_few::RULE,
    related_too_many::RULE,
    related_tangential::RULE,
    dependency_cycle::RULE,
    layering_missing::RULE,
    layer_invalid::RULE,
    bridge_unbalanced::RULE,
];
