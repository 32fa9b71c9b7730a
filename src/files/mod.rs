//! How any file is read and written.

mod read;

pub use read::{read_at_most, read_text};
