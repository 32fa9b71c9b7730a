//! How text is read as words. Writing and querying share these definitions.

mod decode;
mod identifiers;
#[cfg(feature = "mcp")]
mod json;
mod language;
mod legible;
mod negation;
mod phrase;
mod terms;

pub use decode::{ByteForm, Decoded, decode, decode_exactly};
pub use identifiers::{with_identifiers_spaced, with_identifiers_spelt_out};
#[cfg(feature = "mcp")]
pub use json::without_lone_surrogates;
use language::TextLanguage;
pub use legible::{Legible, Literacy, is_foreign};
pub use negation::{is_negative_heading, split_body, split_description};
pub use phrase::{
    Tier, clipped, collapse, content_words, is_stop, spaced_words, template_subject, tier, words,
};
pub use terms::{TermSide, each_english_term, each_term_in_any_language, terms};

/// The verbs that name a task, with white space between them.
pub const TASK_VERBS: &str = include_str!("verbs.txt");
