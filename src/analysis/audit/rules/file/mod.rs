//! Rules about a skill's file: its frontmatter, its name and its body.

pub mod body_duplicate;
pub mod description_cut;
pub mod description_vague;
pub mod frontmatter_invalid;
pub mod frontmatter_stranded;
pub mod key_typo;
pub mod key_unknown;
pub mod lenient_only;
pub mod name_collision;
pub mod name_mismatch;
pub mod spec_body_length;
pub mod spec_compatibility;
pub mod spec_description;
pub mod spec_name;
pub mod spec_types;
