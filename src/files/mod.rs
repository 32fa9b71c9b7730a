//! How any file is read and written.

mod access;
mod paths;
mod read;
mod write;

pub use paths::lies_below;
pub use read::{open_regular, read_at_most, read_found_text, read_text};
pub use write::{Content, Destination, INDEX_APPLICATION_ID, PENDING_PREFIX, PendingFile, write};
