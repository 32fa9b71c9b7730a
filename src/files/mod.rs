//! How any file is read and written.

mod access;
mod read;
mod write;

pub use read::{read_at_most, read_found_text, read_text};
#[cfg(feature = "cli")]
pub use write::write;
pub use write::{Content, Destination, INDEX_APPLICATION_ID, PendingFile};
