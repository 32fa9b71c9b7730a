//! How text is read as words. Writing and querying share these definitions.

mod decode;
mod negation;
mod phrase;
mod terms;

pub use decode::{decode, read_text};
pub use negation::{is_negative_heading, split_body, split_description};
pub use phrase::{collapse, tier};
pub use terms::{each_term, terms};
